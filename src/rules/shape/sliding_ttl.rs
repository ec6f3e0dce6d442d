use crate::keyspace::Use;
use crate::redis::commands::DataType;
use crate::redis::commands::{Effect, Flags, TtlForm};
use crate::redis::pattern::Population;
use crate::rules::context::Context;
use crate::rules::finding::Finding;
use crate::rules::grading::IfUnknown;
use crate::trace::Access;

pub(in crate::rules) fn check(context: &Context) -> Vec<Finding> {
    let findings = context.stored().filter_map(|key| {
        let (evidence, growth) = (&key.evidence, key.evidence.growth.as_ref()?);
        // Deleting the whole key to invalidate it leaves the TTL as its only bound the rest of the time.
        let is_invalidated = !key.is_family()
            && evidence.clean_up.drain.is_none()
            && !evidence.clean_up.is_cut_back
            && evidence.clean_up.delete.is_some()
            && key.is(DataType::Hash)
            && key.declaration.is_none();
        let (write, renewal) = growth
            .writes
            .iter()
            .find_map(|write| Some((write, renewal_of(write)?)))
            .filter(|_| !growth.is_bounded || is_invalidated)?;
        let finding = context.at(
            key,
            write,
            format!("each write to `{}` renews its TTL, so while it is busy it never expires", key.pattern),
        );
        let once =
            if context.has_expire_options(key) { "set the TTL only once, with EXPIRE's NX option; or " } else { "" };
        let finding = finding
            .label("it grows here")
            .related(renewal.anchor, "and the TTL starts again here")
            .help(format!("{once}put the hour or day in the key; or trim it on each write"));
        let finding = evidence
            .clean_up
            .dismissed
            .iter()
            .take(1)
            .cloned()
            .fold(finding.cost(context.growth(key)), Finding::because);
        // The key of one user or one job falls idle sooner or later. One that all of them share does not.
        let falls_idle = evidence.keys.is_large() == Some(true)
            || evidence.keys.is_large().is_none()
                && key
                    .pattern
                    .holes()
                    .last()
                    .is_some_and(|hole| (context.guesses.population_named)(&hole.name) != Population::Few);
        Some(
            finding
                .by_count(&growth.elements, IfUnknown::Warn)
                .info_if(falls_idle)
                .unless_behind(key.sight_gap(), context.project),
        )
    });
    findings.collect()
}

fn renewal_of(write: &Use) -> Option<&Access> {
    write.trace.after(write).find(|later| {
        let is_relative = later.key_ttl().is_some_and(|ttl| matches!(ttl.form, TtlForm::Seconds | TtlForm::Millis));
        let is_once = later.call.flags.intersects(Flags::NX | Flags::LT | Flags::UNKNOWN);
        // `if ttl:` renews it whenever there is one, but a test of a reply may mean to set it once.
        let is_conditional = later
            .call
            .guards
            .iter()
            .any(|guard| !write.call.guards.contains(guard) && write.trace.branch(*guard).reply.is_some());
        later.effect == Effect::Expire && is_relative && !is_once && !is_conditional
    })
}
