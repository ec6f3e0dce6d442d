//! Grows the leads to a fixpoint.
//!
//! Each round runs its tasks on the leads as they stood when it began. A task or a lookup is done again if it asked
//! about a lead that has changed since, so the last word on a root is what the final leads would give.

use std::collections::BTreeMap;
use std::mem::take;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::crew::Crew;
use super::reach::{Reach, Task, UNREACHED};
use super::roots::{Carried, Outcome, Root};
use super::runner::{Adoption, Attempt, Revision, Runner};
use crate::index::Program;
use crate::infer::eval::InContext;
use crate::infer::guess;
use crate::infer::interp::Engine;
use crate::infer::limits::{LAST_HOPS, MAX_HOPS, RARE_FILES};
use crate::infer::state::{self, Changes, Leads, Needs, Opening};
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
    pub current: FxHashMap<Task, Needs>,
    /// Where the last run of each root put clients.
    pub carried: FxHashMap<ItemId, Carried>,
    /// The loose clients that this round has found.
    adoptions: Vec<Adoption>,
    /// Those of the roots, without their lookups.
    pub steps: u64,
    /// The roots of which it is not yet known whether they count.
    undecided: Vec<ItemId>,
    /// Whether stale tasks are to be done again, which a provisional answer does without.
    is_settling: bool,
}

impl Explorer {
    /// Does the pending tasks and all that they lead to.
    pub fn explore(&mut self, crew: &mut Crew) {
        while !self.reach.pending.is_empty() && !crew.should_stop() {
            self.round(crew);
        }
    }

    /// Explores until every task is as the final leads would have it.
    pub fn settle(&mut self, crew: &mut Crew) {
        self.is_settling = true;
        loop {
            self.explore(crew);
            if crew.should_stop() {
                break;
            }
            // Whether a root counts depends on its callees' outcomes, which may have changed without it.
            let is_in_doubt =
                |(root, outcome): &(&ItemId, &Outcome)| !outcome.routes.is_empty() && !self.counted.contains(root);
            self.undecided = self.outcomes.iter().filter(is_in_doubt).map(|(&root, _)| root).collect();
            crew.runner.search.program().sort_by_name(&mut self.undecided);
            self.round(crew);
            self.reach.pending.extend(self.reach.hops.keys().filter(|task| !self.current.contains_key(task)).cloned());
            if self.reach.pending.is_empty() {
                break;
            }
        }
        self.is_settling = false;
    }

    fn round(&mut self, crew: &mut Crew) {
        let (program, leads) = (crew.runner.search.program(), Arc::new(self.reach.leads.clone()));
        let mut tasks = self.next_tasks(program);
        while !tasks.is_empty() && !crew.should_stop() {
            let roots = self.run_roots(crew, &leads, &tasks);
            for (task, hops) in tasks {
                if crew.should_stop() {
                    break;
                }
                let needs = self.attempt(&mut crew.runner, &leads, task.item(), |this, engine| match &task {
                    Task::Function(item) => {
                        roots.get(item).into_iter().for_each(|root| this.absorb(engine, root, hops))
                    }
                    name => this.examine(engine, name, hops),
                });
                let known = self.current.entry(task).or_default();
                *known = state::joined(known, &needs);
            }
            // Names are followed at once, but a function waits for the leads that made it worth running.
            tasks = self.reach.take_pending(program, |task| !matches!(task, Task::Function(_)));
        }
        for root in take(&mut self.undecided) {
            self.attempt(&mut crew.runner, &leads, root, |this, engine| this.decide(engine, root));
        }

        let changes = state::changes(&leads, &self.reach.leads);
        let changes = crew.revise(Revision { leads: leads.clone(), adoptions: take(&mut self.adoptions), changes });
        if changes.is_none() {
            self.current.clear();
        }
        self.outdate(&leads, &changes.unwrap_or_default());
    }

    /// Brings the outcomes of these tasks' roots up to date. Returns the roots, but for those that panicked.
    fn run_roots(&mut self, crew: &mut Crew, leads: &Arc<Leads>, tasks: &[(Task, u8)]) -> FxHashMap<ItemId, Root> {
        let (mut roots, mut stale) = (FxHashMap::default(), Vec::new());
        for (task, _) in tasks {
            let &Task::Function(item) = task else { continue };
            let statements = self.reach.statements.get(&item.file).filter(|_| item.is_file());
            let root = Root { item, statements: statements.cloned().unwrap_or_default() };
            // A file may have gained statements.
            if item.is_file() || !self.current.contains_key(task) || self.failures.contains(&item) {
                stale.push(root.clone());
            }
            roots.insert(item, root);
        }
        let items: Vec<_> = stale.iter().map(|root| root.item).collect();
        for (item, run) in items.into_iter().zip(crew.run(leads, stale)) {
            let Some(Attempt { result, steps, needs }) = run else { continue };
            self.steps += steps;
            self.current.insert(Task::Function(item), needs);
            if let Some((outcome, carried)) = result {
                self.outcomes.insert(item, outcome);
                self.carried.insert(item, carried);
            } else {
                self.failures.insert(item);
                roots.remove(&item);
            }
        }
        roots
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

    /// Returns what the work asked about.
    fn attempt(
        &mut self,
        runner: &mut Runner,
        leads: &Leads,
        item: ItemId,
        work: impl FnOnce(&mut Self, &mut dyn Engine),
    ) -> Needs {
        let Attempt { result, needs, .. } = runner.attempt(leads, item, |engine| work(self, engine));
        if result.is_none() {
            self.failures.insert(item);
        }
        needs
    }

    fn examine(&mut self, engine: &mut dyn Engine, task: &Task, hops: u8) {
        engine.aside(task.item(), |engine| match *task {
            _ if hops == UNREACHED => {}
            Task::Binding(scope, ref name) => self.reach.examine_binding(engine, scope, name, hops),
            _ => self.reach.examine_class(engine, task.item(), hops),
        })
    }

    /// Draws leads from the latest run of a root.
    fn absorb(&mut self, engine: &mut dyn Engine, root: &Root, hops: u8) {
        let outcome = &self.outcomes[&root.item];
        if self.counted.contains(&root.item) || !outcome.routes.is_empty() || outcome.opening.is_some() {
            self.undecided.push(root.item);
        }
        if hops != UNREACHED {
            self.follow_clients(engine, root, hops);
        }
    }

    fn follow_clients(&mut self, engine: &mut dyn Engine, source: &Root, hops: u8) {
        let (root, leads) = (source.item, &self.reach.leads);
        let Carried { result, is_decorator, given, stores, mut loose, outside } = self.carried[&root].clone();
        let result = result.distance(leads).or(is_decorator.then_some(0));
        let stores: Vec<_> =
            stores.into_iter().filter_map(|(owner, name, it)| Some((owner, name, it.distance(leads)?))).collect();
        loose.retain(|(_, _, it)| it.distance(leads) == Some(0));

        let search = engine.search();
        for (owner, name, distance) in stores {
            if distance == 0 {
                self.reach.leads.client_fields.insert((search.package_of(owner.file), name.clone()));
            }
            self.reach.expose(engine, owner, &name, hops + distance);
        }
        outside.iter().for_each(|path| self.reach.expose_outside(search, path));
        for (position, name, _) in loose {
            let is_telling = guess::mentions_redis(&name) || !search.is_widespread(root.file, &name, RARE_FILES);
            let key = (search.package_of(root.file), name.clone());
            if is_telling && self.reach.leads.loose.insert(key.clone()) {
                self.adoptions.push(Adoption { key, root: source.clone(), position });
                self.reach.expose_loose(search, root.file, &name, hops);
            }
        }
        if let Some(distance) = result {
            if hops + distance <= MAX_HOPS {
                self.reach.leads.functions.insert(root);
                self.reach.leads.givers.insert(root);
                if let Some(client) = given {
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
