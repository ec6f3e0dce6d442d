//! Grows the leads to a fixpoint.
//!
//! Each round runs its tasks on the leads as they stood when it began. A task or a lookup is done again if it asked
//! about a lead that has changed since, so the last word on a root is what the final leads would give.

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;
use std::mem::take;
use std::panic::{AssertUnwindSafe, catch_unwind};

use rustc_hash::{FxHashMap, FxHashSet};

use super::exploration::Settings;
use super::follow_policy::judge;
use super::reach::{Reach, Task, UNREACHED};
use super::roots::{self, Carried, Outcome};
use crate::index::{Program, Search};
use crate::infer::eval::InContext;
use crate::infer::guess;
use crate::infer::interp::{self, Engine, Facts, Known};
use crate::infer::limits::{LAST_HOPS, MAX_HOPS, RARE_FILES};
use crate::infer::state::{Changes, LeadReader, Leads, LooseClients, Mode, Needs, Opening};
use crate::ir::ItemId;
use crate::trace::Access;

#[derive(Default)]
pub(super) struct Explorer {
    pub reach: Reach,
    pub outcomes: BTreeMap<ItemId, Outcome>,
    /// The roots that add something to what the functions they call do alone.
    pub counted: FxHashSet<ItemId>,
    /// The items at which a task panicked.
    pub failures: FxHashSet<ItemId>,
    /// The tasks that would come out the same on the present leads, with what they asked about.
    current: FxHashMap<Task, Needs>,
    /// The roots of which it is not yet known whether they count.
    undecided: Vec<ItemId>,
    /// Whether stale tasks are to be done again, which a provisional answer does without.
    is_settling: bool,
}

impl Explorer {
    /// Does the pending tasks and all that they lead to. Returns the number of steps that it took.
    pub fn explore(&mut self, search: &Search, settings: Settings, loose: &mut LooseClients, known: &mut Known) -> u64 {
        let mut steps = 0;
        while !self.reach.pending.is_empty() && !(settings.is_cancelled)() {
            steps += self.round(search, settings, loose, known);
        }
        steps
    }

    /// Explores until every task is as the final leads would have it.
    pub fn settle(&mut self, search: &Search, settings: Settings, loose: &mut LooseClients, known: &mut Known) -> u64 {
        let mut steps = 0;
        self.is_settling = true;
        loop {
            steps += self.explore(search, settings, loose, known);
            // Whether a root counts depends on its callees' outcomes, which may have changed without it.
            let is_in_doubt =
                |(root, outcome): &(&ItemId, &Outcome)| !outcome.routes.is_empty() && !self.counted.contains(root);
            self.undecided = self.outcomes.iter().filter(is_in_doubt).map(|(&root, _)| root).collect();
            search.program().sort_by_name(&mut self.undecided);
            steps += self.round(search, settings, loose, known);
            self.reach.pending.extend(self.reach.hops.keys().filter(|task| !self.current.contains_key(task)).cloned());
            if self.reach.pending.is_empty() || (settings.is_cancelled)() {
                self.is_settling = false;
                return steps;
            }
        }
    }

    fn round(&mut self, search: &Search, settings: Settings, loose: &mut LooseClients, known: &mut Known) -> u64 {
        let (leads, loose_clients) = (self.reach.leads.clone(), loose.clone());
        let facts =
            Facts { search, wrappers: settings.wrappers, policy: judge, leads: &leads, loose_clients: &loose_clients };
        let mut interpreter = interp::engine(facts, known);
        let engine = &mut interpreter;

        let mut steps = 0;
        let mut tasks = self.next_tasks(search.program());
        while !tasks.is_empty() {
            for (task, hops) in tasks.into_iter().take_while(|_| !(settings.is_cancelled)()) {
                steps += self.attempt(engine, task.item(), |this, engine| this.perform(engine, &task, hops, loose));
                self.current.insert(task, engine.take_needs());
            }
            // Names are followed at once, but a function waits for the leads that made it worth running.
            tasks = self.reach.take_pending(search.program(), |task| !matches!(task, Task::Function(_)));
        }
        for root in take(&mut self.undecided) {
            self.attempt(engine, root, |this, engine| this.decide(engine, root));
        }
        engine.take_needs();
        drop(interpreter);

        let mut changes = LeadReader::new(&leads, &loose_clients, &known.queries.log).changes(&self.reach.leads, loose);

        if !changes.is_empty() && !known.revise(&mut changes) {
            self.current.clear();
        }
        self.outdate(&leads, &changes);
        steps
    }

    /// A root that has run before waits until nothing new is left, and a long one until the short ones have settled.
    /// Each then runs again less often.
    fn next_tasks(&mut self, program: &Program) -> Vec<(Task, u8)> {
        let outcomes = &self.outcomes;
        let turn = |task: &Task| match task {
            Task::Function(root) => outcomes.get(root).map_or(0, |outcome| 1 + u8::from(outcome.is_long)),
            _ => 0,
        };
        if self.reach.pending.iter().map(turn).min() == Some(2) && self.is_settling {
            let stale = self.reach.hops.keys().filter(|task| turn(task) < 2 && !self.current.contains_key(task));
            self.reach.pending.extend(stale.cloned());
        }
        let first = self.reach.pending.iter().map(turn).min();
        self.reach.take_pending(program, |task| Some(turn(task)) == first)
    }

    /// Notes which tasks might come out otherwise, now that the leads have grown from `before`.
    fn outdate(&mut self, before: &Leads, changes: &Changes) {
        self.current.retain(|_, needs| !needs.iter().any(|need| changes.contains(need)));
        let added: FxHashSet<_> = self.reach.leads.functions.difference(&before.functions).collect();
        let misled =
            self.outcomes.iter().filter(|(_, outcome)| outcome.passed_over.iter().any(|callee| added.contains(callee)));
        self.reach.pending.extend(misled.map(|(&root, _)| Task::Function(root)));
    }

    /// Does some work in a run of its own, so that a panic in it spoils nothing else. Returns its steps.
    fn attempt<'p>(
        &mut self,
        engine: &mut dyn Engine<'p>,
        item: ItemId,
        work: impl FnOnce(&mut Self, &mut dyn Engine<'p>),
    ) -> u64 {
        let run = || engine.separately(item, item, Mode::Record, |engine| work(self, engine)).1.steps;
        catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|_| {
            engine.recover();
            self.failures.insert(item);
            0
        })
    }

    fn perform(&mut self, engine: &mut dyn Engine, task: &Task, hops: u8, loose: &mut LooseClients) {
        match *task {
            Task::Binding(..) | Task::Class(_) if hops == UNREACHED => {}
            Task::Binding(scope, ref name) => {
                engine.aside(scope, |engine| self.reach.examine_binding(engine, scope, name, hops))
            }
            Task::Class(class) => engine.aside(class, |engine| self.reach.examine_class(engine, class, hops)),
            Task::Function(root) => {
                let (outcome, carried) = roots::run(engine, &self.reach, root);
                if self.counted.contains(&root) || !outcome.routes.is_empty() || outcome.opening.is_some() {
                    self.undecided.push(root);
                }
                self.outcomes.insert(root, outcome);
                if hops != UNREACHED {
                    self.follow_clients(engine, root, carried, hops, loose);
                }
            }
        }
    }

    fn follow_clients(
        &mut self,
        engine: &mut dyn Engine,
        root: ItemId,
        carried: Carried,
        hops: u8,
        loose: &mut LooseClients,
    ) {
        let search = engine.search();
        for (owner, name, distance) in carried.stores {
            if distance == 0 {
                self.reach.leads.client_fields.insert((search.package_of(owner.file), name.clone()));
            }
            self.reach.expose(engine, owner, &name, hops + distance);
        }
        carried.outside.iter().for_each(|path| self.reach.expose_outside(search, path));
        for (name, client) in carried.loose {
            let is_telling = guess::mentions_redis(&name) || !search.is_widespread(root.file, &name, RARE_FILES);
            if is_telling && let Entry::Vacant(slot) = loose.entry((search.package_of(root.file), name.clone())) {
                slot.insert(client.present());
                self.reach.expose_loose(search, root.file, &name, hops);
            }
        }
        if let Some(distance) = carried.result {
            if hops + distance <= MAX_HOPS {
                self.reach.leads.functions.insert(root);
                self.reach.leads.givers.insert(root);
                if let Some(client) = carried.given {
                    self.reach.leads.given.entry(root).or_insert(client);
                }
            }
            self.reach.expose_item(engine, root, hops + distance);
        }
    }

    /// A root that only calls functions which do the same alone does not count, or the whole application would.
    fn decide(&mut self, engine: &mut dyn Engine, root: ItemId) {
        let outcome = &self.outcomes[&root];
        let mut done_alone = FxHashMap::default();
        let place = |access: &Access| (access.call.site, access.key.identity());
        let adds = |(route, access): (&Option<ItemId>, &Access)| {
            route.is_none_or(|callee| {
                let places =
                    || Some(self.outcomes.get(&callee)?.trace.accesses.iter().map(place).collect::<FxHashSet<_>>());
                self.reach.leads.carriers.contains(&callee)
                    || done_alone
                        .entry(callee)
                        .or_insert_with(places)
                        .as_ref()
                        .is_some_and(|alone| !alone.contains(&place(access)))
            })
        };
        let is_open = outcome.opening.is_some_and(Opening::is_near);
        if is_open || self.counted.contains(&root) || outcome.routes.iter().zip(&outcome.trace.accesses).any(adds) {
            return self.count(engine, root);
        }
        let has_run = |callee: &ItemId| self.outcomes.contains_key(callee) || self.failures.contains(callee);
        let unrun: Vec<_> = outcome.routes.iter().flatten().copied().filter(|callee| !has_run(callee)).collect();
        if !unrun.is_empty() {
            self.undecided.push(root);
        }
        unrun.into_iter().for_each(|callee| self.reach.push(Task::Function(callee), UNREACHED));
    }

    fn count(&mut self, engine: &mut dyn Engine, root: ItemId) {
        let (search, outcome) = (engine.search(), &self.outcomes[&root]);
        self.counted.insert(root);
        for &function in &outcome.effective {
            let is_new = self.counted.insert(function) | self.reach.leads.functions.insert(function);
            self.reach.leads.add_name(search, function);
            if search.program().owner(function).is_some() {
                self.reach.leads.add_method(search, function);
            }
            if is_new && function != root
                || self.reach.hops.get(&Task::Function(function)).is_none_or(|&hops| hops > LAST_HOPS)
            {
                self.reach.push(Task::Function(function), LAST_HOPS);
            }
        }
        if root.is_file() {
            return;
        }
        if !outcome.trace.accesses.is_empty() {
            self.reach.leads.standalone.insert(root);
        }
        // What comes after a write, such as its EXPIRE, may be in the caller even if the key is not.
        let is_direct = |access: &Access| {
            access.call.via.iter().all(|call| Some(*call) == access.call.script)
                && (access.is_open || !access.effect.reads())
        };
        // So may the read that a saved document was made from.
        let reads_nothing = outcome.trace.accesses.iter().all(|access| !access.effect.reads());
        let saves_document = |access: &Access| {
            reads_nothing
                && access.creates()
                && access.call.values.iter().any(|value| value.format.is_some() && value.taint.is_none())
        };
        if outcome.is_heavy {
            self.reach.leads.heavy.insert(root);
        }
        if let Some(opening) = outcome.opening {
            let known = self.reach.leads.open.entry(root).or_insert(opening);
            *known = Opening {
                inputs: known.inputs | opening.inputs,
                indirection: known.indirection.min(opening.indirection),
                hops: known.hops.min(opening.hops),
            };
        }
        if let Some(opening) = outcome.opening.filter(|opening| opening.is_near()) {
            self.reach.expose_item(engine, root, opening.hops);
        } else if outcome.trace.accesses.iter().any(|access| is_direct(access) || saves_document(access)) {
            self.reach.expose_item(engine, root, LAST_HOPS);
        }
    }
}
