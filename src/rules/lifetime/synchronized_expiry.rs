use crate::keyspace::Use;
use crate::rules::context::Context;
use crate::rules::finding::Finding;

/// Fewer keys than this expire together harmlessly.
const MANY_KEYS: u64 = 100;

pub(in crate::rules) fn check(context: &Context) -> Vec<Finding> {
    let is_in_bulk =
        |it: &&Use| it.trace.loops(&it.call).iter().any(|turns| turns.is_none_or(|turns| turns >= MANY_KEYS));
    let findings = context.stored().filter(|key| key.is_family()).filter_map(|key| {
        let it = key.live().filter(|it| it.key_ttl().is_some_and(|ttl| ttl.number.is_some())).find(is_in_bulk)?;
        let finding = context.at(
            key,
            it,
            format!("a loop gives every `{}` the same TTL, so they all expire at once", key.pattern),
        );
        Some(finding.help("add a random tenth or so to each TTL"))
    });
    findings.collect()
}
