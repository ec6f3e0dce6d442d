//! Joins what the roots found, keeping each function only in the contexts of its callers.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::reach::{Task, UNREACHED};
use super::roots::Outcome;
use super::rounds::Explorer;
use crate::base::source::Span;
use crate::index::Program;
use crate::infer::guess;

use crate::ir::ItemId;
use crate::redis::commands::Effect;
use crate::trace::{Access, Cause, Gap, Inference, Trace};

impl Explorer {
    pub fn inference(&self, program: &Program) -> Inference {
        let mut counted: Vec<_> = self.outcomes.iter().filter(|(root, _)| self.counted.contains(root)).collect();
        // A caller enters whatever its callees do, so callers come first.
        counted.sort_by_cached_key(|&(&root, outcome)| (Reverse(outcome.entered.len()), program.name_order(root)));
        // A caller that adds nothing is left out, and does not make its callees stand either.
        let standing: FxHashSet<_> = counted.iter().flat_map(|(_, outcome)| &outcome.cut_offs).collect();
        let (mut covered, mut own) = (FxHashSet::<ItemId>::default(), FxHashSet::default());
        let (mut kept, mut called, mut gaps) = (Vec::new(), Vec::new(), Vec::new());
        for (root, outcome) in counted.into_iter().filter(|(_, outcome)| !outcome.trace.accesses.is_empty()) {
            if covered.contains(root) && !standing.contains(root) {
                called.push(&*outcome.trace);
            } else {
                covered.extend(&outcome.entered);
                own.insert(root);
                let apart = self.gaps_apart(outcome);
                gaps.extend(apart.iter().cloned());
                kept.push(match apart.is_empty() {
                    true => outcome.trace.clone(),
                    false => Arc::new(Trace {
                        cuts: [outcome.trace.cuts.clone(), apart].concat(),
                        ..Trace::clone(&outcome.trace)
                    }),
                });
            }
        }
        add_dormant(&mut kept, called);

        // A caller may know the receiver that a key seemed to be handed to.
        let is_alone = |root: &ItemId| {
            !covered.contains(root) && self.reach.hops[&Task::Function(*root)] != UNREACHED || own.contains(root)
        };
        let alone = || self.outcomes.iter().filter(|(root, _)| is_alone(root)).map(|(_, outcome)| outcome);
        let failures = self.failures.iter().map(|&item| Gap::at(program.item(item).span, Cause::Failure));
        let unsought = self.counted.iter().filter(|root| !covered.contains(root) || own.contains(root));
        let unsought = unsought.filter(|&&root| self.has_unsought_callers(program, root));
        gaps.extend(unsought.map(|&root| Gap::at(program.item(root).span, Cause::Callers)));
        gaps.extend(self.reach.gaps(program));
        Inference {
            traces: kept,
            gaps: alone().flat_map(|outcome| outcome.gaps.clone()).chain(failures).chain(gaps).collect(),
            released: alone().flat_map(|outcome| outcome.released.clone()).collect(),
            sightings: Vec::new(),
            libraries: Default::default(),
            guesses: &guess::GUESSES,
        }
    }

    /// Whether callers decide a key of this function, and a limit has kept them from being looked for.
    fn has_unsought_callers(&self, program: &Program, root: ItemId) -> bool {
        let Some(opening) = self.outcomes.get(&root).and_then(|outcome| outcome.opening) else { return false };
        !opening.is_near() && !self.reach.leads.carriers.contains(&root)
            || opening.indirection == 0
                && self.reach.too_common.contains(&(program.parent(root), program.item(root).name.clone()))
    }

    /// The calls that were left apart, where the callee expires a key that the caller writes, or the other way round.
    fn gaps_apart(&self, caller: &Outcome) -> Vec<Gap> {
        if caller.apart.is_empty() {
            return Vec::new();
        }
        let own: FxHashSet<_> =
            writes_and_expiries(caller).map(|access| (access.key.identity(), access.creates())).collect();
        let gap = |&(span, callee): &(Span, ItemId)| {
            let (mut reached, mut waiting, mut shared) =
                (FxHashSet::from_iter([callee]), vec![callee], BTreeMap::new());
            while let Some(function) = waiting.pop().filter(|_| !own.is_empty()) {
                let Some(outcome) = self.outcomes.get(&function) else { continue };
                let paired = writes_and_expiries(outcome)
                    .filter(|access| own.contains(&(access.key.identity(), !access.creates())));
                shared.extend(paired.map(|access| (access.key.identity(), access.key.clone())));
                waiting.extend(outcome.cut_offs.iter().filter(|&&inner| reached.insert(inner)));
            }
            (!shared.is_empty()).then(|| Gap { span, cause: Cause::Apart, keys: shared.into_values().collect() })
        };
        caller.apart.iter().filter_map(gap).collect()
    }
}

fn writes_and_expiries(outcome: &Outcome) -> impl Iterator<Item = &Access> {
    outcome
        .trace
        .accesses
        .iter()
        .filter(|access| (access.creates() || access.effect == Effect::Expire) && access.key.has_text())
}

/// Keeps the accesses of called functions that no caller reaches: a branch that none takes, a subclass that none uses.
fn add_dormant(traces: &mut Vec<Arc<Trace>>, called: Vec<&Trace>) {
    let mut seen: FxHashMap<Span, FxHashSet<String>> = FxHashMap::default();
    for access in traces.iter().flat_map(|trace| &trace.accesses) {
        seen.entry(access.call.site).or_default().insert(access.key.identity());
    }
    // A key that callers do use, but never bring to this call, must not get this call's TTL.
    let live: FxHashSet<_> = seen.values().flatten().cloned().collect();
    for trace in called {
        let is_new = |access: &&Access| match seen.get(&access.call.site) {
            Some(patterns) => {
                let identity = access.key.identity();
                let is_others_ttl = access.sets_first_ttl() && live.contains(&identity);
                !access.is_open && access.key.has_text() && !patterns.contains(&identity) && !is_others_ttl
            }
            None => true,
        };
        let mut accesses: Vec<_> = trace.accesses.iter().filter(is_new).cloned().collect();
        for access in &mut accesses {
            access.is_dormant = true;
            seen.entry(access.call.site).or_default().insert(access.key.identity());
        }
        if !accesses.is_empty() {
            traces.push(Arc::new(Trace {
                accesses,
                branches: trace.branches.clone(),
                cuts: trace.cuts.clone(),
                ..Trace::default()
            }));
        }
    }
}
