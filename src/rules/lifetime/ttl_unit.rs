use crate::keyspace::{Key, Use};
use crate::redis::commands::TtlForm;
use crate::rules::context::Context;
use crate::rules::finding::Finding;
use crate::trace::{GivenTtl, Unit};

/// A number of seconds from here on is a date after 2001 rather than a length of time.
const TIMESTAMP_SECONDS: i64 = 1_000_000_000;
/// No one means this as a date: it is in the first year of the epoch.
const YEAR_SECONDS: i64 = 366 * 86_400;
/// People write the largest 32-bit number, or all nines, for "as good as for ever".
const LATEST_MEANT_SECONDS: i64 = 2_000_000_000;

pub(in crate::rules) fn check(context: &Context) -> Vec<Finding> {
    let findings = context.traced().filter_map(|key| {
        let of_library = key.uses.iter().filter(|it| it.call.model.is_some());
        key.live().chain(of_library).find_map(|it| report(context, key, it))
    });
    findings.collect()
}

fn report(context: &Context, key: &Key, it: &Use) -> Option<Finding> {
    let ttl = it.call.ttl.given()?;
    let (meant, witness) = meaning(ttl).map(|form| (form, None)).or_else(|| other_use(it, ttl))?;
    let effect = match (meant, ttl.form) {
        (meant, read) if meant == read => return None,
        (TtlForm::AtSeconds | TtlForm::AtMillis, TtlForm::Seconds) | (TtlForm::AtMillis, _) => {
            "so the key lives for decades or more"
        }
        (TtlForm::AtSeconds, TtlForm::Millis) => "so the key lives about three weeks, whatever the date",
        (_, TtlForm::AtSeconds | TtlForm::AtMillis) => "so the key is deleted at once",
        (TtlForm::Millis, _) => "so the key lives a thousand times too long",
        (TtlForm::Seconds, _) => "so the key expires a thousand times too soon",
    };
    let message =
        format!("the TTL of `{}` is {}, but is read as {}, {effect}", key.pattern, describe(meant), describe(ttl.form));
    let finding = context
        .at(key, it, message)
        .label(format!("read as {}", describe(ttl.form)))
        .related(ttl.span, describe(meant));
    let finding = witness.into_iter().fold(finding, |finding, span| {
        finding.related(span, format!("the same value is used as {} here", describe(meant)))
    });
    Some(finding.help(match it.call.model {
        Some(title) => format!("convert the value, since {title} takes {}", describe(ttl.form)),
        None => format!("convert the value, or use {}", spelling(meant)),
    }))
}

fn meaning(ttl: &GivenTtl) -> Option<TtlForm> {
    match (ttl.unit, ttl.number, ttl.form) {
        (Unit::Seconds, ..) => Some(TtlForm::Seconds),
        (Unit::Millis, ..) => Some(TtlForm::Millis),
        (Unit::AtSeconds, ..) => Some(TtlForm::AtSeconds),
        (Unit::AtMillis, ..) => Some(TtlForm::AtMillis),
        (Unit::Unknown, Some(TIMESTAMP_SECONDS..LATEST_MEANT_SECONDS), TtlForm::Seconds) => Some(TtlForm::AtSeconds),
        (Unit::Unknown, Some(2..YEAR_SECONDS), TtlForm::AtSeconds) => Some(TtlForm::Seconds),
        _ => None,
    }
    // A name such as `expires_secs` gives the scale, but may hold a date as well as a length.
    .filter(|&meant| {
        !matches!((meant, ttl.form), (TtlForm::Seconds, TtlForm::AtSeconds) | (TtlForm::Millis, TtlForm::AtMillis))
            || ttl.number.is_some()
    })
}

/// One unknown value that is given as seconds here and as milliseconds earlier cannot be right both times.
fn other_use(it: &Use, ttl: &GivenTtl) -> Option<(TtlForm, Option<crate::base::source::Span>)> {
    let is_unknown = ttl.number.is_none() && ttl.unit == Unit::Unknown;
    let earlier = it.trace.accesses.iter().take_while(|other| is_unknown && other.call.order < it.call.order);
    let same_value =
        earlier.filter(|other| !it.trace.excludes(&it.call, &other.call)).filter_map(|other| other.call.ttl.given());
    let other =
        same_value.into_iter().find(|other| other.id == ttl.id && other.form != ttl.form && other.span != ttl.span)?;
    Some((other.form, Some(other.span)))
}

fn describe(form: TtlForm) -> &'static str {
    match form {
        TtlForm::Seconds => "a length in seconds",
        TtlForm::Millis => "a length in milliseconds",
        TtlForm::AtSeconds => "a Unix time in seconds",
        TtlForm::AtMillis => "a Unix time in milliseconds",
    }
}

fn spelling(form: TtlForm) -> &'static str {
    match form {
        TtlForm::Seconds => "EXPIRE or SET's EX",
        TtlForm::Millis => "PEXPIRE or SET's PX",
        TtlForm::AtSeconds => "EXPIREAT or SET's EXAT",
        TtlForm::AtMillis => "PEXPIREAT or SET's PXAT",
    }
}
