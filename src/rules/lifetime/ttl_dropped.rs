use std::sync::Arc;

use crate::keyspace::evidence::Reason;
use crate::keyspace::{Key, Use};
use crate::redis::commands::{Effect, Flags};
use crate::redis::pattern::Nature;
use crate::rules::context::Context;
use crate::rules::finding::Finding;
use crate::rules::ordering;
use crate::rules::remedy;
use crate::trace::Access;

pub(in crate::rules) fn check(context: &Context) -> Vec<Finding> {
    let findings = context.traced().filter_map(|key| {
        let dropping = key.writers().filter_map(|write| Some((write, dropped_ttl(context, key, write)?)));
        let (write, setter) = dropping.min_by_key(|(write, _)| write.trace.cut_for(write).is_some())?;
        let library = write.call.library;
        let help = match write.call.command.name {
            "SET" if library.is_cache() => format!("write it with {}", remedy::set_with_ttl(library)),
            "SET" => format!(
                "write it with {}, or keep the TTL with {}",
                remedy::set_with_ttl(library),
                remedy::keep_ttl(library)
            ),
            _ => remedy::expire_after(write),
        };
        let (command, pattern) = (write.call.command.name, &key.pattern);
        let message = match write.key.holes().any(|hole| hole.nature == Nature::Random) {
            true => format!("this {command} makes `{pattern}` without the TTL that its other writes give it"),
            false => format!("this {command} clears the TTL of `{pattern}`"),
        };
        let finding = context.at(key, write, message);
        let finding = finding
            .label("the key then lives for ever")
            .related(setter.anchor, "the key gets its TTL here")
            .because(Reason::new(setter.anchor, "the key gets its TTL here"));
        Some(
            finding
                .help(help)
                .cost(context.leak(&[key]))
                .unless_behind(key.sight_gap().or(write.trace.cut_for(write)), context.project),
        )
    });
    findings.collect()
}

/// The use that gives the TTL which this write takes away for good.
pub(super) fn dropped_ttl<'a>(context: &Context, key: &'a Key, write: &Use) -> Option<&'a Use> {
    let clears = write.effect == Effect::Replace
        || (write.is("RENAME") && write.effect == Effect::Receive && is_renamed_without_ttl(context, write));
    let is_offered = context.keyspace.is_ttl_offered(write);
    // A key that has just been seen to be new has no TTL to clear, nor has one that gets it last.
    let is_new = ordering::deciders(write).any(|it| it.call.command.is_counter())
        || ordering::follows_miss(write)
        || key.evidence.clean_up.is_retired;
    let keeps =
        write.call.ttl.given().is_some() || write.call.flags.intersects(Flags::KEEPTTL | Flags::NX | Flags::UNKNOWN);
    if !clears || keeps || is_offered || is_new || key.is_released || is_restored(write) {
        return None;
    }
    // A caller that writes with a TTL on one branch and without on another has chosen to.
    let is_other_branch =
        |it: &Use| Arc::ptr_eq(&it.trace, &write.trace) && it.key.same_instance(&write.key) && is_chosen(write, it);
    let is_setter = |it: &&Use| {
        it.sets_first_ttl()
            && (it.effect.creates()
                || it.trace.before(it).any(|earlier| earlier.creates() && earlier.call.site != write.call.site))
    };
    let setters: Vec<_> = key
        .live()
        .filter(is_setter)
        .filter(|it| !it.call.rivals(&write.call) && !it.call.may_be_elsewhere(&write.call) && write.is_certain)
        .collect();
    // So has a function that holds both writes, even where each caller takes only one.
    if setters.iter().any(|it| {
        it.call.site != write.call.site
            && it.call.function == write.call.function
            && it.effect.creates()
            && !Arc::ptr_eq(&it.trace, &write.trace)
            && write.anchor == write.call.site
    }) {
        return None;
    }
    let is_sure = |it: &&&Use| it.key_ttl().is_some_and(|ttl| !ttl.is_optional) && !has_ttl_switch(key, it);
    setters.iter().find(is_sure).copied().filter(|_| !setters.iter().any(|it| is_other_branch(it)))
}

/// Whether the TTL comes back, or the key goes, on every path after the write or on those that the caller chooses.
fn is_restored(write: &Use) -> bool {
    let later: Vec<_> =
        write.trace.after(write).filter(|it| it.sets_first_ttl() || it.effect == Effect::Delete).collect();
    let calls: Vec<_> = later.iter().map(|it| &*it.call).collect();
    let is_optional = |it: &&Access| it.effect == Effect::Expire && !write.trace.decides(&write.call, &it.call);
    !later.is_empty() && (write.trace.always_meets(&write.call, &calls) || later.iter().any(is_optional))
}

fn is_chosen(write: &Use, other: &Access) -> bool {
    let parts_ways = |own: &&crate::trace::Guard| {
        other.call.guards.iter().any(|guard| guard.branch == own.branch && guard.arm != own.arm)
    };
    write
        .call
        .guards
        .iter()
        .find(parts_ways)
        .is_some_and(|&guard| write.trace.branch(guard).reply != Some(write.call.order))
}

/// Whether the writer that gives a TTL also has a branch that gives none, so that a key without one is expected.
fn has_ttl_switch(key: &Key, setter: &Use) -> bool {
    key.writers().any(|it| {
        Arc::ptr_eq(&it.trace, &setter.trace)
            && it.key_ttl().is_none()
            && it.effect == Effect::Replace
            && is_chosen(it, setter)
    })
}

fn is_renamed_without_ttl(context: &Context, rename: &Use) -> bool {
    let source = rename.call.keys.first().map(|(pattern, _)| pattern.identity());
    context.keys().any(|key| Some(key.pattern.identity()) == source && key.lifetime == crate::keyspace::Lifetime::Never)
}
