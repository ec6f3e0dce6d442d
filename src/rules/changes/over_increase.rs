use crate::base::source::Span;
use crate::base::wording::bytes;
use crate::keyspace::Key;
use crate::project::config::Increase;
use crate::rules::context::Context;
use crate::rules::finding::Finding;

/// What a change adds in keys that have a count, and the most that it may add.
pub(crate) struct Addition<'a> {
    pub bytes: i128,
    pub money: Option<f64>,
    /// The key that adds most, and how much.
    pub dearest: (&'a Key, u64),
    pub limit: Increase,
    /// None for a limit from the command line.
    pub set_at: Option<Span>,
}

pub(in crate::rules) fn check(context: &Context, addition: &Addition) -> Option<Finding> {
    let monthly = |amount: f64| format!("{} a month", context.config.currency.show(amount));
    let (added, limit) = match addition.limit {
        Increase::Bytes(most) => (bytes(u64::try_from(addition.bytes).ok().filter(|&it| it > most)?), bytes(most)),
        Increase::MoneyPerMonth(most) => (monthly(addition.money.filter(|&it| it > most)?), monthly(most)),
    };
    let (key, own) = addition.dearest;
    let finding = context
        .on(key, format!("this change adds {added}, and `max-increase` is {limit}"))
        .label(format!("`{}` adds the most, {}", key.pattern, bytes(own)))
        .help(format!("shorten the TTL or the contents of `{}`, which adds the most; or raise the limit", key.pattern));
    Some(addition.set_at.into_iter().fold(finding, |finding, span| finding.related(span, "the limit")))
}
