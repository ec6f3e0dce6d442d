use crate::base::wording;
use crate::keyspace::fan_out::FanOut;
use crate::project::config::Config;
use crate::project::config::rule_options::{NumberOption, RuleOption};
use crate::rules::context::Context;
use crate::rules::finding::Finding;
use crate::rules::grading::IfUnknown;
use crate::rules::remedy;

pub(in crate::rules) static OPTIONS: &[RuleOption] = &[RuleOption::Number(&MIN_KEYS)];
static MIN_KEYS: NumberOption =
    NumberOption::count("min-keys", 3, "The fewest Strings of one entity that are reported.");

/// Few keys that live no longer than this exist at once.
const BRIEF_MILLIS: u64 = 300_000;

pub(in crate::rules) fn check(context: &Context) -> Vec<Finding> {
    groups(context).iter().filter_map(|group| report(context, group)).collect()
}

pub(in crate::rules) fn groups<'a>(context: &Context<'a>) -> Vec<FanOut<'a>> {
    context.keyspace.fan_outs(context.config, fewest_strings(context.config))
}

/// How many Strings of one entity make a fan-out.
pub(crate) fn fewest_strings(config: &Config) -> usize {
    config.number(&MIN_KEYS).max(2) as usize
}

fn report(context: &Context, group: &FanOut) -> Option<Finding> {
    let (first, first_field) = group.members.first()?;
    let (now, merged) = group.estimates(context.schema);
    let cost = context.saving(first, &now, &[merged], "as one Hash")?;
    let fields: Vec<_> = group.members.iter().map(|(_, field)| field).collect();
    let how = remedy::library_of(first)
        .map_or("declare".to_owned(), |library| format!("use {} to write", remedy::method(library, "HSET")));
    let expiry = if first.lifetime.expires() { ", and give it one TTL" } else { "" };
    let finding = context.on(first, format!("`{}` is spread over {} String keys", group.entity, fields.len()));
    let finding = group.members.iter().fold(finding, |finding, (key, field)| finding.related(key.home(), field));
    let help = format!(
        "{how} one Hash, `{}`, with the fields {}{expiry}; `keylint migrate` moves the stored keys",
        group.entity,
        wording::listed(&fields)
    );
    let is_brief = first.lifetime.expires() && first.ttl_millis.is_some_and(|millis| millis <= BRIEF_MILLIS);
    Some(
        finding
            .label(first_field)
            .help(help)
            .cost(Some(cost))
            .by_count(&first.evidence.keys, IfUnknown::Warn)
            .unless_in_database(first)
            .info_if(is_brief && first.declaration.is_none()),
    )
}
