use std::sync::Arc;

use crate::keyspace::evidence::{Reason, Runs};
use crate::keyspace::{Key, Use};
use crate::redis::commands::{Effect, Flags};
use crate::rules::context::Context;
use crate::rules::finding::Finding;
use crate::rules::remedy;
use crate::trace::{Access, Ttl};

pub(in crate::rules) fn check(context: &Context) -> Vec<Finding> {
    let findings = context.traced().filter_map(|key| {
        let (take, release) = endless_lock(context, key)?;
        let finding = context.at(
            key,
            take,
            format!("the lock `{}` never expires, so if its holder dies it is held for good", key.pattern),
        );
        let help = match release {
            None => "pass a `timeout` that is longer than the work takes".to_owned(),
            Some(_) => format!("take it with {}, with NX", remedy::set_with_ttl(take.call.library)),
        };
        let finding = release.into_iter().fold(finding, |finding, it| {
            finding.because(Reason::new(it.anchor, "it is released here, so it is not meant to stay"))
        });
        let finding = if take.call.ttl == Ttl::None { finding.within_wrapper(take, take) } else { finding };
        let finding = match sweep(context, key) {
            Some(it) => finding.because(Reason::new(it.anchor, "all of them are cleared here")).info_if(true),
            None => finding,
        };
        Some(
            finding
                .label("taken here with no TTL")
                .help(help)
                .unless_behind(key.sight_gap().filter(|_| release.is_some()), context.project),
        )
    });
    findings.collect()
}

/// The use that takes a lock with no expiry, and the delete that releases it unless the client's own lock does.
pub(super) fn endless_lock<'k>(context: &Context, key: &'k Key) -> Option<(&'k Use, Option<&'k Use>)> {
    let is_extended = key.uses.iter().any(|it| it.effect == Effect::Expire);
    key.writers().find_map(|take| {
        let is_plain = (take.is("SET") || take.is("SETNX"))
            && take.call.flags.contains(Flags::NX)
            && !take.call.flags.contains(Flags::UNKNOWN);
        if !is_plain || take.key_ttl().is_some() || is_extended || context.keyspace.is_ttl_offered(take) {
            return None;
        }
        if take.call.spelling == "lock" {
            let is_probe =
                context.program.function_at(take.call.site).is_some_and(|it| context.program.only_probes_lock(it));
            return (!is_probe).then_some((take, None));
        }
        // SETNX also gives a value its default, which a delete elsewhere does not make a lock.
        let is_named_so = key.hints.is_lock
            || context
                .program
                .function_at(take.call.site)
                .is_some_and(|it| (context.guesses.is_lock)(&context.program.item(it).name));
        let follows = |it: &Use| take.trace.after(take).any(|later| later.call.site == it.call.site);
        let release = key.uses.iter().find(|it| it.effect == Effect::Delete && (is_named_so || follows(it)))?;
        // A lock whose value is its deadline is taken over with GETSET once that has passed. Others are at once.
        let is_taken_over = key.uses.iter().any(|it| it.is("GETSET"))
            || take.trace.after(take).any(|later| later.effect == Effect::Replace && overrides(take, later));
        (!is_taken_over).then_some((take, Some(release)))
    })
}

/// Whether a later write is sent depending on whether the lock was free, and takes no heed of its holder.
fn overrides(take: &Use, later: &Access) -> bool {
    !later.call.flags.intersects(Flags::NX | Flags::XX)
        && later.key_ttl().is_none()
        && take.trace.decides(&take.call, &later.call)
}

/// A delete of every lock that a search finds, whoever holds it, is how the service recovers from a crash.
fn sweep<'k>(context: &Context<'k>, key: &'k Key) -> Option<&'k Use> {
    let uses = || context.keyspace.around(key).filter(|it| it.hints.runs == Runs::Normally);
    let is_found_by = |delete: &Use, search: &Use| {
        search.effect == Effect::Glob
            && Arc::ptr_eq(&search.trace, &delete.trace)
            && delete.key.identity() == search.key.identity()
    };
    uses().find(|it| it.effect == Effect::Delete && uses().any(|search| is_found_by(it, search)))
}
