//! Brings an exploration up to date after an edit, by running again only the roots that met an edited function.
//!
//! What the edit does to the value of a field or a parameter elsewhere is not followed, so the result is provisional.

use std::mem::take;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::client::Client;
use super::edit::Edit;
use super::machine::Machine;
use super::reach::Task;
use super::roots::Explorer;
use super::search::Unit;
use super::value::{ItemId, Value};
use crate::base::Name;
use crate::clients::Library;
use crate::index::filter::WordHash;

/// What a machine has learnt about which code reaches Redis, without the values that tie it to one program.
#[derive(Default)]
pub(crate) struct Exploration {
    explorer: Explorer,
    hot: FxHashSet<ItemId>,
    closed: FxHashSet<ItemId>,
    hot_names: FxHashSet<(Unit, WordHash)>,
    hot_fields: FxHashSet<(Unit, Name)>,
    methods: FxHashMap<(Unit, Name), Vec<ItemId>>,
    loose: Vec<((Unit, Name), Library)>,
    /// What the last full run took.
    pub steps: u64,
}

impl Exploration {
    pub(super) fn of(explorer: Explorer, machine: &mut Machine, steps: u64) -> Self {
        let library = |value: &Value| if let Value::Client(client) = value { Some(client.library) } else { None };
        let loose = machine.receivers.loose.drain().filter_map(|(name, value)| Some((name, value.find(1, &library)?)));
        Self {
            explorer,
            loose: loose.collect(),
            hot: take(&mut machine.hot),
            closed: take(&mut machine.economy.closed),
            hot_names: take(&mut machine.hot_names),
            hot_fields: take(&mut machine.hot_fields),
            methods: take(&mut machine.receivers.methods),
            steps,
        }
    }

    /// Teaches a new machine, and returns the explorer with the affected roots in its queue.
    pub(super) fn resume(self, machine: &mut Machine, edit: &Edit) -> Explorer {
        let Self { mut explorer, hot, closed, hot_names, hot_fields, mut methods, loose, .. } = self;
        let affected: Vec<_> = explorer
            .outcomes
            .iter()
            .filter(|(_, outcome)| edit.before.iter().any(|function| outcome.met.binary_search(function).is_ok()))
            .filter_map(|(&root, _)| edit.item(root))
            .collect();
        explorer.follow(edit);
        methods.values_mut().for_each(|known| *known = moved(take(known), edit));
        (machine.hot, machine.economy.closed) = (moved(hot, edit), moved(closed, edit));
        (machine.hot_names, machine.hot_fields, machine.receivers.methods) = (hot_names, hot_fields, methods);
        machine.receivers.loose.extend(loose.into_iter().map(|(name, it)| (name, Value::Client(Client::new(it)))));
        for root in edit.after.iter().copied().chain(affected) {
            machine.economy.closed.remove(&root);
            machine.hot.insert(root);
            let hops = *explorer.reach.queued.entry(Task::Function(root)).or_insert(0);
            if explorer.stale.insert(root) {
                explorer.reach.queue.push_back((Task::Function(root), hops));
            }
        }
        explorer
    }
}

impl Explorer {
    fn follow(&mut self, edit: &Edit) {
        let outcomes = take(&mut self.outcomes).into_iter().filter_map(|(root, mut outcome)| {
            (outcome.entered, outcome.met) = (moved(outcome.entered, edit), moved(outcome.met, edit));
            if !outcome.trace.accesses.is_empty() {
                outcome.trace = Arc::new(edit.trace(&outcome.trace));
            }
            Some((edit.item(root)?, outcome))
        });
        self.outcomes = outcomes.collect();
        let callees = take(&mut self.passed_over).into_iter();
        self.passed_over =
            callees.filter_map(|(callee, roots)| Some((edit.item(callee)?, moved(roots, edit)))).collect();
        (self.effective, self.standing) =
            (moved(take(&mut self.effective), edit), moved(take(&mut self.standing), edit));
        self.failures.retain(|(file, _)| *file != edit.file);
        self.reach.follow(edit);
    }
}

fn moved<C: IntoIterator<Item = ItemId> + FromIterator<ItemId>>(items: C, edit: &Edit) -> C {
    items.into_iter().filter_map(|item| edit.item(item)).collect()
}
