//! A whole exploration, which can be brought up to date after an edit by running again only the roots that met an
//! edited function.
//!
//! What the edit does to the value of a field or a parameter elsewhere is not followed, so that result is provisional.

use std::mem::take;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::follow_policy::Policy;
use super::reach::Task;
use super::roots::{Explorer, Outcome};
use crate::base::Name;
use crate::clients::Library;
use crate::index::{Edit, PackageId, Program, Search, WordHash};
use crate::infer::domain::{Client, Value};
use crate::infer::interp::{self, Engine};
use crate::infer::limits::INSTANT_STEPS;
use crate::infer::state::Leads;
use crate::ir::ItemId;
use crate::project::config::Wrapper;
use crate::trace::Inference;

#[derive(Clone, Copy)]
pub(crate) struct Settings<'a> {
    pub wrappers: &'a [Wrapper],
    /// Runs every function of every file, where the default is to follow names outward from Redis code.
    pub is_eager: bool,
    /// Polled between roots; once it is true, the result is incomplete and meant to be thrown away.
    pub is_cancelled: &'a (dyn Fn() -> bool + Sync),
}

/// What has been learnt about which code reaches Redis, without the values that tie it to one interpreter.
#[derive(Default)]
pub(crate) struct Exploration {
    explorer: Explorer,
    closed: FxHashSet<ItemId>,
    functions: FxHashSet<ItemId>,
    names: FxHashSet<(PackageId, WordHash)>,
    client_fields: FxHashSet<(PackageId, Name)>,
    methods: FxHashMap<(PackageId, Name), Vec<ItemId>>,
    loose_clients: Vec<((PackageId, Name), Library)>,
    /// What the last full run took.
    steps: u64,
}

/// Given an earlier exploration and the edit since, the result is quick and provisional.
pub(crate) fn infer(
    program: &Program,
    settings: Settings,
    earlier: Option<(Exploration, Edit)>,
) -> (Inference, Exploration) {
    let (search, policy) = (Search::new(program), Policy::default());
    let full_steps = earlier.as_ref().map(|(exploration, _)| exploration.steps);
    let (mut explorer, leads) =
        earlier.map(|(exploration, edit)| exploration.resume(&policy, &edit)).unwrap_or_default();
    let mut engine = interp::engine(&search, settings.wrappers, &policy, leads);
    if full_steps.is_none() {
        explorer.reach.seed(&mut engine, settings.is_eager);
    }
    let steps = explorer.explore(&mut engine, &policy, settings.is_cancelled);
    let inference = explorer.inference(program);
    (inference, Exploration::of(explorer, take(engine.leads_mut()), &policy, full_steps.unwrap_or(steps)))
}

impl Exploration {
    /// Whether a full run takes long enough for an editor to want a provisional answer first.
    pub fn is_slow(&self) -> bool {
        self.steps > INSTANT_STEPS
    }

    fn of(explorer: Explorer, leads: Leads, policy: &Policy, steps: u64) -> Self {
        let Leads { functions, names, client_fields, loose_clients, methods } = leads;
        let library = |value: &Value| value.as_client().map(|client| client.library);
        let loose_clients =
            loose_clients.into_iter().filter_map(|(name, value)| Some((name, value.find(1, &library)?))).collect();
        Self { explorer, closed: policy.closed.take(), functions, names, client_fields, methods, loose_clients, steps }
    }

    /// The explorer, with the affected roots in its queue.
    fn resume(self, policy: &Policy, edit: &Edit) -> (Explorer, Leads) {
        let Self { mut explorer, closed, functions, names, client_fields, mut methods, loose_clients, .. } = self;
        let met_edit =
            |outcome: &Outcome| edit.before.iter().any(|function| outcome.met.binary_search(function).is_ok());
        let affected = explorer.outcomes.iter().filter(|(_, outcome)| met_edit(outcome));
        let affected: Vec<_> = affected.filter_map(|(&root, _)| edit.item(root)).collect();
        explorer.follow_edit(edit);
        methods.values_mut().for_each(|known| *known = moved(take(known), edit));
        let loose_clients =
            loose_clients.into_iter().map(|(name, library)| (name, Value::Client(Client::new(library)))).collect();
        let mut leads = Leads { functions: moved(functions, edit), names, client_fields, loose_clients, methods };
        policy.closed.replace(moved(closed, edit));
        for root in edit.after.iter().copied().chain(affected) {
            policy.closed.borrow_mut().remove(&root);
            leads.functions.insert(root);
            let hops = *explorer.reach.queued.entry(Task::Function(root)).or_insert(0);
            if explorer.stale.insert(root) {
                explorer.reach.queue.push_back((Task::Function(root), hops));
            }
        }
        (explorer, leads)
    }
}

impl Explorer {
    fn follow_edit(&mut self, edit: &Edit) {
        let outcomes = take(&mut self.outcomes).into_iter().filter_map(|(root, mut outcome)| {
            (outcome.entered, outcome.met) = (moved(outcome.entered, edit), moved(outcome.met, edit));
            if !outcome.trace.accesses.is_empty() {
                outcome.trace = Arc::new(outcome.trace.after_edit(edit));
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
        self.reach.follow_edit(edit);
    }
}

pub(super) fn moved<C: IntoIterator<Item = ItemId> + FromIterator<ItemId>>(items: C, edit: &Edit) -> C {
    items.into_iter().filter_map(|item| edit.item(item)).collect()
}
