use crate::base::wording::duration;
use crate::keyspace::Use;
use crate::project::config::rule_options::{NumberOption, RuleOption};
use crate::redis::commands::DataType;
use crate::rules::context::Context;
use crate::rules::finding::Finding;

pub(in crate::rules) static OPTIONS: &[RuleOption] = &[RuleOption::Number(&MIN_RATIO)];
static MIN_RATIO: NumberOption =
    NumberOption::count("min-ratio", 10, "How many times longer one TTL must be than another.");

pub(in crate::rules) fn check(context: &Context) -> Vec<Finding> {
    let findings = context.stored().filter(|key| key.is(DataType::Hash)).filter_map(|key| {
        let timed: Vec<_> = key
            .writers()
            .filter_map(|write| Some((write, write.trace.after(write).find_map(|later| later.key_ttl())?.millis?)))
            .collect();
        let differs = |(a, a_millis): &(&Use, u64), (b, b_millis): &(&Use, u64)| {
            let shares_field =
                a.call.fields.iter().any(|own| b.call.fields.iter().any(|other| own.name.may_overlap(&other.name)));
            !shares_field
                && *a_millis.max(b_millis) / (*a_millis.min(b_millis)).max(1) >= context.config.number(&MIN_RATIO)
        };
        let (first, second) =
            timed.iter().find_map(|first| Some((first, timed.iter().find(|second| differs(first, second))?)))?;
        let help = match context.store(key).model.release.has_field_ttl() {
            true => "give the short-lived fields a TTL of their own with HEXPIRE, or move them to another key",
            false => "move the short-lived fields to a key of their own",
        };
        let message = format!(
            "fields of `{}` are written with TTLs of {} and {}, and the last one applies to all",
            key.pattern,
            duration(first.1),
            duration(second.1)
        );
        let finding = context.at(key, first.0, message).label(format!("meant to last {}", duration(first.1)));
        Some(finding.related(second.0.anchor, format!("meant to last {}", duration(second.1))).help(help))
    });
    findings.collect()
}
