//! Runs the roots, and queues what each turns out to lead to.

use std::collections::BTreeMap;
use std::mem::take;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::follow_policy::Policy;
use super::reach::{Reach, Task};
use crate::base::Name;
use crate::base::source::FileId;
use crate::infer::domain::Value;
use crate::infer::eval::InContext;
use crate::infer::interp::Engine;
use crate::infer::limits::{LAST_HOPS, MAX_TASK_STEPS};
use crate::infer::redis;
use crate::infer::state::{Mode, Observations, Run};
use crate::ir::{Item, ItemId, ItemKind};
use crate::redis::pattern::Pattern;
use crate::trace::Trace;

pub(super) struct Outcome {
    pub trace: Arc<Trace>,
    /// The functions that were followed to their end.
    pub entered: Vec<ItemId>,
    /// The outermost functions that were called, followed or not, in order.
    pub met: Vec<ItemId>,
    pub escapes: Vec<Pattern>,
    is_open: bool,
    /// How many more hops away the users of its result are, if that is a carrier.
    result_distance: Option<u8>,
}

#[derive(Default)]
pub(super) struct Explorer {
    pub reach: Reach,
    pub outcomes: BTreeMap<ItemId, Outcome>,
    /// For each function, the roots that did not think it worth following.
    pub passed_over: FxHashMap<ItemId, Vec<ItemId>>,
    pub effective: FxHashSet<ItemId>,
    pub stale: FxHashSet<ItemId>,
    /// Roots to run again once the queue is empty, when more is known.
    reruns: BTreeMap<ItemId, u8>,
    /// Functions that some caller did not follow.
    pub standing: FxHashSet<ItemId>,
    pub failures: Vec<(FileId, String)>,
}

impl Explorer {
    /// Returns the number of steps that it took.
    pub fn explore(&mut self, engine: &mut dyn Engine, policy: &Policy, is_cancelled: &dyn Fn() -> bool) -> u64 {
        let mut steps = 0;
        while !is_cancelled() {
            let Some((task, hops)) = self.next() else { break };
            let (Task::Function(item) | Task::Binding(item, _) | Task::Class(item)) = task;
            if catch_unwind(AssertUnwindSafe(|| self.perform(engine, policy, &task, hops))).is_err() {
                // The runs that it interrupted are forgotten.
                *engine.run_mut() = Run::default();
                self.failures.push((item.file, "keylint failed while analysing it, which is a bug".to_owned()));
            }
            steps += take(&mut engine.run_mut().task_steps);
        }
        steps
    }

    fn perform(&mut self, engine: &mut dyn Engine, policy: &Policy, task: &Task, hops: u8) {
        match task {
            Task::Binding(scope, name) => self.reach.examine_binding(engine, *scope, name, hops),
            Task::Class(class) => self.reach.examine_class(engine, *class, hops),
            Task::Function(root) => {
                let is_new_decorator = !self.effective.contains(root)
                    && engine.separately(*root, Mode::Lookup, |engine| engine.has_redis_decorator(*root)).0;
                if self.stale.remove(root) || is_new_decorator || !self.outcomes.contains_key(root) {
                    self.run_root(engine, policy, *root, hops);
                }
                self.spread(engine, *root, hops);
            }
        }
    }

    fn run_root(&mut self, engine: &mut dyn Engine, policy: &Policy, root: ItemId, hops: u8) {
        let ((result_distance, escapes, carried), run) = engine.separately(root, Mode::Record, |engine| {
            let result = if root.is_file() { self.run_body(engine, root) } else { engine.run_root(root) };
            redis::finish_builders(engine);
            let escapes = take(&mut engine.recorder().escapes);
            let escapes: Vec<_> = escapes
                .iter()
                .flat_map(|key| redis::render(engine, key))
                .map(|it| it.pattern)
                .filter(Pattern::has_text)
                .collect();
            let stores = take(&mut engine.observations().notes.stores)
                .into_iter()
                .map(|(owner, name, value)| (Some(owner), name, value));
            let loose =
                take(&mut engine.observations().loose_stores).into_iter().map(|(name, value)| (None, name, value));
            let carried: Vec<_> = stores
                .chain(loose)
                .filter_map(|(owner, name, value)| Some((owner, name, self.reach.distance(engine, &value)?, value)))
                .collect();
            // A decorator may reach Redis itself, or hand a client to what it wraps.
            let is_decorator = matches!(result, Value::Function(_))
                && (engine.observations().has_passed_client || !engine.recorder().trace.accesses.is_empty());
            (self.reach.distance(engine, &result).or(is_decorator.then_some(0)), escapes, carried)
        });
        for (owner, name, distance, value) in carried {
            match owner {
                Some(owner) => {
                    if distance == 0 {
                        let package = engine.search().package_of(owner.file);
                        engine.leads_mut().client_fields.insert((package, name.clone()));
                    }
                    self.reach.expose(engine, owner, &name, hops + distance);
                }
                None if distance == 0 => self.expose_loose(engine, root.file, &name, &value, hops),
                None => {}
            }
        }
        let (mut trace, is_abandoned) = (run.recorder.trace, engine.run().is_abandoned());
        let Observations { mut entered, effective, mut passed_over, cut_offs, is_open, .. } = run.observations;
        if is_abandoned {
            self.failures.push((
                root.file,
                format!("needs more than {MAX_TASK_STEPS} steps of analysis; part of it was checked"),
            ));
        }
        trace.is_partial = !cut_offs.is_empty() || is_abandoned;
        if !is_open && !trace.accesses.is_empty() && trace.accesses.iter().all(|access| access.key.has_text()) {
            policy.closed.borrow_mut().insert(root);
        }
        entered.sort();
        entered.dedup();
        passed_over.sort();
        passed_over.dedup();
        let called = entered.iter().chain(&passed_over).chain(&cut_offs).chain(&effective);
        let mut met: Vec<_> = called.map(|&function| engine.program().outermost(function)).collect();
        met.sort();
        met.dedup();
        passed_over.into_iter().for_each(|callee| self.passed_over.entry(callee).or_default().push(root));
        for function in effective.into_iter().map(|function| engine.program().outermost(function)).collect::<Vec<_>>() {
            self.note_effective(engine, function, hops);
        }
        self.standing.extend(cut_offs);
        if !self.effective.contains(&root) && result_distance.is_none() {
            engine.leads_mut().functions.remove(&root);
        }
        let trace = Arc::new(if trace.accesses.is_empty() { Trace::default() } else { trace });
        self.outcomes.insert(root, Outcome { trace, entered, met, escapes, is_open, result_distance });
    }

    fn expose_loose(&mut self, engine: &mut dyn Engine, file: FileId, name: &Name, value: &Value, hops: u8) {
        for function in self.reach.expose_loose(engine, file, name, value) {
            self.rerun(function, hops);
        }
    }

    /// Runs the top-level statements that matter, and every assignment to a name that is assigned more than once.
    fn run_body(&self, engine: &mut dyn Engine, file: ItemId) -> Value {
        let chosen = self.reach.statements.get(&file.file).cloned().unwrap_or_default();
        let mut assigned: FxHashMap<&str, usize> = FxHashMap::default();
        engine.program().children(file).for_each(|(_, item)| *assigned.entry(&item.name).or_default() += 1);
        let is_wanted = |(id, item): &(ItemId, &Item)| {
            chosen.contains(&id.index) || item.kind == ItemKind::Assignment && assigned[item.name.as_str()] > 1
        };
        let statements: Vec<_> = engine.program().children(file).filter(is_wanted).map(|(id, _)| id).collect();
        engine.run_statements(file, &statements);
        Value::None
    }

    fn note_effective(&mut self, engine: &mut dyn Engine, function: ItemId, hops: u8) {
        if !self.effective.insert(function) {
            return;
        }
        let (search, leads) = (engine.search(), engine.leads_mut());
        leads.functions.insert(function);
        leads.add_name(search, function);
        if search.program().owner(function).is_some() {
            leads.add_method(search, function);
        }
        if !self.reach.queued.contains_key(&Task::Function(function)) {
            self.reach.push(engine, Task::Function(function), hops);
        }
        for caller in self.passed_over.remove(&function).unwrap_or_default() {
            self.rerun(caller, hops);
        }
    }

    fn rerun(&mut self, root: ItemId, hops: u8) {
        if root.is_file() {
            self.reach.stale_bodies.insert(root.file);
        } else {
            self.reruns.entry(root).or_insert(hops);
        }
    }

    /// The next task: a queued one, else a root that passed over what has since turned out to matter, else a module body.
    fn next(&mut self) -> Option<(Task, u8)> {
        if let Some(next) = self.reach.queue.pop_front() {
            return Some(next);
        }
        let (root, hops) = self
            .reruns
            .pop_first()
            .or_else(|| Some((ItemId { file: self.reach.stale_bodies.pop_first()?, index: 0 }, 0)))?;
        self.stale.insert(root);
        Some((Task::Function(root), self.reach.queued.get(&Task::Function(root)).copied().unwrap_or(hops)))
    }

    /// Looks for the callers of a function if they can say more than it does alone.
    fn spread(&mut self, engine: &mut dyn Engine, root: ItemId, hops: u8) {
        let Some(outcome) = self.outcomes.get(&root).filter(|_| !root.is_file()) else { return };
        // What comes after a write, such as its EXPIRE, may be in the caller even if the key is not.
        let is_direct = outcome.trace.accesses.iter().any(|access| {
            access.call.via.iter().all(|call| Some(*call) == access.call.script)
                && (access.is_open || !access.effect.reads())
        });
        match outcome.result_distance.into_iter().chain(outcome.is_open.then_some(1)).min() {
            Some(distance) => self.reach.expose_item(engine, root, hops + distance),
            None if is_direct => self.reach.expose_item(engine, root, LAST_HOPS),
            None => {}
        }
    }
}
