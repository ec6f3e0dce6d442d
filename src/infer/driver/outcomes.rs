//! Joins what the roots found, keeping each function only in the contexts of its callers.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::roots::Explorer;
use crate::base::source::Span;
use crate::index::Program;
use crate::infer::guess;
use crate::ir::ItemId;
use crate::trace::{Access, Inference, Trace};

impl Explorer {
    pub fn inference(&self, program: &Program) -> Inference {
        let project = &program.project;
        let mut outcomes: Vec<_> = self.outcomes.iter().filter(|(_, it)| !it.trace.accesses.is_empty()).collect();
        // A caller enters whatever its callees do, so callers come first.
        outcomes.sort_by_key(|(root, outcome)| {
            (std::cmp::Reverse(outcome.entered.len()), project.path(root.file), root.index)
        });
        let (mut covered, mut own) = (FxHashSet::default(), FxHashSet::default());
        let (mut kept, mut called) = (Vec::new(), Vec::new());
        for (&root, outcome) in outcomes {
            if covered.contains(&root) && !self.standing.contains(&root) {
                called.push(&*outcome.trace);
            } else {
                covered.extend(outcome.entered.iter().map(|&function| program.outermost(function)));
                own.insert(root);
                kept.push((project.order(program.item(root).span), outcome.trace.clone()));
            }
        }
        // A caller may know the receiver that a key seemed to escape to.
        let is_alone = |root: &ItemId| !covered.contains(root) || self.standing.contains(root) || own.contains(root);
        let escapes = self.outcomes.iter().filter(|(root, _)| is_alone(root)).flat_map(|(_, it)| it.escapes.clone());
        kept.sort_by_key(|(place, _)| *place);
        let mut traces = kept.into_iter().map(|(_, trace)| trace).collect();
        add_dormant(&mut traces, called);
        Inference { traces, escapes: escapes.collect(), failures: self.failures.clone(), guesses: &guess::GUESSES }
    }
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
            traces.push(Arc::new(Trace { accesses, branches: trace.branches.clone(), is_partial: true }));
        }
    }
}
