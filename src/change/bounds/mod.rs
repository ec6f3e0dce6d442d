//! The writes that had a TTL, a trim or a cap in the revision, and have lost it.

mod ledger;

use rustc_hash::FxHashSet;

use self::ledger::{Entry, Ledger};
use super::trees::{Tree, Trees};
use super::{Base, KeyChanges};
use crate::base::source::Span;
use crate::keyspace::{Bound, Cover};
use crate::redis::commands::Effect;
use crate::rules::Loss;
use crate::trace::{Cause, Gap};

struct Comparison<'e, 'a> {
    base: &'a Base,
    new: &'e Ledger<'a>,
    /// The limits that only the revision has, and those that only the working tree has.
    gone: Vec<&'e Entry<'a>>,
    fresh: Vec<&'e Entry<'a>>,
}

/// Each with the position of its analysis.
pub(super) fn losses<'a>(trees: Trees<'a>, keys: &KeyChanges) -> Vec<(usize, Loss<'a>)> {
    let old = Ledger::of(trees, Tree::Old, &|key| keys.successor(&key.pattern).identity());
    let new = Ledger::of(trees, Tree::New, &|key| key.pattern.identity());
    let limits = ledger::pair(&old.limits, &new.limits);
    // An old call that a new caller reaches is no new limit.
    let known: FxHashSet<_> = old.limits.iter().map(|it| (&it.name, it.function(), &it.code)).collect();
    let unpaired = limits.pairs().filter_map(|(old, new)| old.is_none().then_some(new));
    let comparison = Comparison {
        base: trees.base,
        new: &new,
        gone: limits.gone().map(|(_, it)| it).collect(),
        fresh: unpaired.filter(|it| !known.contains(&(&it.name, it.function(), &it.code))).collect(),
    };
    let writes = ledger::pair(&old.writes, &new.writes);
    let of_bound = |bound: Bound| {
        let own = writes.pairs().filter_map(|(old, new)| comparison.of_write(old?, new, bound));
        own.chain(comparison.gone.iter().filter_map(|limit| comparison.of_limit(limit, bound))).collect::<Vec<_>>()
    };
    Bound::ALL.into_iter().flat_map(of_bound).collect()
}

impl<'e, 'a> Comparison<'e, 'a> {
    /// The loss of a bound that went with the write.
    fn of_write(&self, old: &Entry, new: &Entry<'a>, bound: Bound) -> Option<(usize, Loss<'a>)> {
        if new.access.cover(bound) >= old.access.cover(bound) {
            return None;
        }
        let bounding = old.access.bounding(bound);
        let limit = self.gone.iter().find(|it| it.name == old.name && bounding.iter().any(|own| it.is_of(own)))?;
        // Where the callers have changed too, one that has gone may be paired with a stranger.
        let is_bounded_for_others = || {
            let mut others = self.writes_of(new).filter(|it| it.access.call.site == new.access.call.site);
            others.any(|it| it.access.cover(bound) != Cover::None)
        };
        if old.route != new.route && is_bounded_for_others() {
            return None;
        }
        let is_shared = limit.function() == old.function() && limit.access.call.via == old.access.call.via;
        let (project, loss) = self.loss(limit, new, bound)?;
        Some((project, Loss { is_shared: is_shared && !is_bounded_for_others(), gap: new_gap(old, new), ..loss }))
    }

    /// The loss of a bound that was set apart from any write, as by a job that trims or by the step that ends a task.
    fn of_limit(&self, limit: &Entry, bound: Bound) -> Option<(usize, Loss<'a>)> {
        let access = limit.access;
        let is_apart = !access.creates() && access.trace.before(access).all(|it| !it.creates());
        if !is_apart || !access.sets(bound) || limit.name.is_empty() {
            return None;
        }
        let left: Vec<_> = self.new.limits.iter().filter(|it| it.name == limit.name && it.access.sets(bound)).collect();
        // A function that goes whole takes away one way for the key to end, and the need for it too.
        let is_cut_out =
            self.still_exists(limit) && left.iter().all(|it| it.anchor_function() != limit.anchor_function());
        let relies =
            |it: &&Entry| !it.access.is_dormant && it.access.creates() && it.access.cover(bound) == Cover::None;
        let write = self.writes_of(limit).find(relies).filter(|_| left.is_empty() || is_cut_out)?;
        let (project, loss) = self.loss(limit, write, bound)?;
        let gap = write.key.gaps.last().filter(|_| write.key.gaps.len() > limit.key.gaps.len()).cloned();
        Some((project, Loss { gap, ..loss }))
    }

    fn loss(&self, limit: &Entry, write: &Entry<'a>, bound: Bound) -> Option<(usize, Loss<'a>)> {
        let takes_over = |it: &&Entry| {
            let is_near = it.route.iter().any(|function| write.route.contains(function))
                || it.function().file == write.function().file;
            let is_same_key = match (it.name.is_empty(), write.name.is_empty()) {
                (false, false) => it.key.pattern.may_overlap(&write.key.pattern),
                _ => is_near,
            };
            is_same_key && (bound == Bound::Trim || it.access.effect != Effect::Shrink || it.access.sets(Bound::Trim))
        };
        if self.fresh.iter().any(takes_over) {
            return None;
        }
        let (project, call) = (limit.analysis.project(), &limit.access.call);
        let loss = Loss {
            key: write.key,
            write: write.access,
            bound,
            command: call.command.name,
            was_at: format!("{}:{}", project.path(call.site.file), project.start(call.site).line),
            millis: call.ttl.given().and_then(|ttl| ttl.millis),
            is_shared: false,
            gap: None,
        };
        Some((write.project, loss))
    }

    fn writes_of(&self, other: &Entry) -> impl Iterator<Item = &'e Entry<'a>> {
        self.new.writes.iter().filter(move |it| it.name == other.name)
    }

    fn still_exists(&self, limit: &Entry) -> bool {
        let function = limit.anchor_function();
        self.writes_of(limit).next().zip(function.names.first()).is_some_and(|(write, name)| {
            let program = &write.analysis.program;
            let mut files = program.files().filter(|&file| program.mentions(file, name));
            files.any(|file| self.base.mirror(program.project.file(file).location()) == function.file)
        })
    }
}

/// A gap that the revision did not have, to behind which the bound may have moved.
fn new_gap(old: &Entry, new: &Entry) -> Option<Gap> {
    let mut before: Vec<_> = gaps_near(old).iter().map(|gap| gap.cause).collect();
    gaps_near(new).into_iter().find(|gap| {
        before.iter().position(|&cause| cause == gap.cause).map(|position| before.swap_remove(position)).is_none()
    })
}

/// Inference keeps no gap for a key that is unknown or one plain word, so those that are handed on are found by their text.
fn gaps_near(entry: &Entry) -> Vec<Gap> {
    let (program, access) = (&entry.analysis.program, entry.access);
    let is_followed = |call: &Span| {
        let mut routes = access.trace.accesses.iter().flat_map(|it| it.call.route());
        routes.any(|span| span.file == call.file && span.end == call.end)
    };
    let handed = program.calls_given(access.key_span).into_iter().filter(|call| !is_followed(call));
    entry.key.gaps.iter().cloned().chain(handed.map(|call| Gap::at(call, Cause::HandedKey))).collect()
}
