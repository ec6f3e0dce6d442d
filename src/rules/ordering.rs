//! Questions about the order of the commands in one trace.

use crate::keyspace::Use;
use crate::redis::commands::Effect;
use crate::trace::{Access, Call};

/// Whether a write is only what happens where a script on the same key is not run.
pub(super) fn stands_in_for_script(write: &Use) -> bool {
    // Only a branch can keep two calls apart.
    let is_alternative = |it: &Access| it.effect == Effect::Script && write.trace.excludes(&it.call, &write.call);
    !write.call.guards.is_empty() && write.trace.accesses_to(&write.key).any(is_alternative)
}

/// Whether two commands travel to the server together.
pub(super) fn go_together(a: &Call, b: &Call) -> bool {
    a.batch.is_some() && a.batch.map(|batch| batch.id) == b.batch.map(|batch| batch.id)
}

/// The earlier commands on the same key whose replies decide whether this one is sent.
pub(super) fn deciders(it: &Use) -> impl Iterator<Item = &Access> {
    it.trace
        .before(it)
        .take_while(|_| !it.call.guards.is_empty())
        .filter(|earlier| it.trace.decides(&earlier.call, &it.call))
}

/// Whether a command is sent only after the key was found to be missing.
pub(super) fn follows_miss(it: &Use) -> bool {
    deciders(it).filter(|earlier| earlier.is("EXISTS")).any(|check| {
        let mut branches = it.call.guards.iter().filter(|guard| guard.arm == 0).map(|&guard| it.trace.branch(guard));
        branches.any(|branch| branch.is_negated && branch.reply == Some(check.call.order))
    })
}
