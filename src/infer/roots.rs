//! Runs the roots, and queues what each turns out to lead to.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Trace;
use super::machine::{MAX_STEPS, Machine, Run};
use super::reach::{LAST_HOPS, Reach, Task};
use super::value::{ItemId, Value};
use crate::base::source::FileId;
use crate::ir::ItemKind;
use crate::redis::pattern::Pattern;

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
    deferred: BTreeMap<ItemId, u8>,
    /// Functions that some caller did not follow.
    pub standing: FxHashSet<ItemId>,
    pub failures: Vec<(FileId, String)>,
}

impl Explorer {
    pub fn seeded(machine: &mut Machine) -> Self {
        let mut explorer = Self::default();
        explorer.reach.seed(machine);
        explorer
    }

    /// Returns the number of steps that it took.
    pub fn explore(&mut self, machine: &mut Machine) -> u64 {
        let mut steps = 0;
        while !(machine.settings.is_cancelled)() {
            let Some((task, hops)) = self.next() else { break };
            let (Task::Function(item) | Task::Binding(item, _) | Task::Class(item)) = task;
            if catch_unwind(AssertUnwindSafe(|| self.perform(machine, &task, hops))).is_err() {
                machine.recover();
                self.failures.push((item.file, "keylint failed while analysing it, which is a bug".to_owned()));
            }
            steps += std::mem::take(&mut machine.task_steps);
        }
        steps
    }

    fn perform(&mut self, machine: &mut Machine, task: &Task, hops: u8) {
        match task {
            Task::Binding(scope, name) => self.reach.examine_binding(machine, *scope, name, hops),
            Task::Class(class) => self.reach.examine_class(machine, *class, hops),
            Task::Function(root) => {
                let is_new_decorator = !self.effective.contains(root)
                    && machine.separately(*root, true, |machine| machine.has_redis_decorator(*root)).0;
                if self.stale.remove(root) || is_new_decorator || !self.outcomes.contains_key(root) {
                    self.run(machine, *root, hops);
                }
                self.spread(machine, *root, hops);
            }
        }
    }

    fn run(&mut self, machine: &mut Machine, root: ItemId, hops: u8) {
        let ((result_distance, escapes, carried), run) = machine.separately(root, false, |machine| {
            let result = if root.index == 0 { self.run_body(machine, root) } else { machine.run_function(root, None) };
            machine.finish_builders();
            let escapes = std::mem::take(&mut machine.run.escapes);
            let escapes: Vec<_> = escapes
                .iter()
                .flat_map(|key| machine.render(key))
                .map(|it| it.pattern)
                .filter(Pattern::has_text)
                .collect();
            let stores = std::mem::take(&mut machine.run.notes.stores)
                .into_iter()
                .map(|(owner, name, value)| (Some(owner), name, value));
            let loose = std::mem::take(&mut machine.run.notes.loose_stores)
                .into_iter()
                .map(|(name, value)| (None, name, value));
            let carried: Vec<_> = stores
                .chain(loose)
                .filter_map(|(owner, name, value)| Some((owner, name, self.reach.distance(machine, &value)?, value)))
                .collect();
            // A decorator may reach Redis itself, or hand a client to what it wraps.
            let is_decorator = matches!(result, Value::Function(_))
                && (machine.run.has_passed_client || !machine.run.trace.accesses.is_empty());
            (self.reach.distance(machine, &result).or(is_decorator.then_some(0)), escapes, carried)
        });
        for (owner, name, distance, value) in carried {
            match owner {
                Some(owner) => {
                    machine.hot_fields.extend((distance == 0).then(|| (machine.unit_of(owner.file), name.clone())));
                    self.reach.expose(machine, owner, &name, hops + distance);
                }
                None if distance == 0 => self.expose_loose(machine, root.file, &name, &value, hops),
                None => {}
            }
        }
        let Run { mut trace, mut entered, effective, mut passed_over, cut_offs, is_open, .. } = run;
        let steps = machine.task_steps;
        if steps > MAX_STEPS {
            self.failures
                .push((root.file, format!("needs more than {MAX_STEPS} steps of analysis; part of it was checked")));
        }
        trace.is_partial = !cut_offs.is_empty() || steps > MAX_STEPS;
        if !is_open && !trace.accesses.is_empty() && trace.accesses.iter().all(|access| access.key.has_text()) {
            machine.economy.closed.insert(root);
        }
        entered.sort();
        entered.dedup();
        passed_over.sort();
        passed_over.dedup();
        let called = entered.iter().chain(&passed_over).chain(&cut_offs).chain(&effective);
        let mut met: Vec<_> = called.map(|&function| machine.outermost(function)).collect();
        met.sort();
        met.dedup();
        passed_over.into_iter().for_each(|callee| self.passed_over.entry(callee).or_default().push(root));
        for function in effective.into_iter().map(|function| machine.outermost(function)).collect::<Vec<_>>() {
            self.note_effective(machine, function, hops);
        }
        self.standing.extend(cut_offs);
        if !self.effective.contains(&root) && result_distance.is_none() {
            machine.hot.remove(&root);
        }
        let trace = Arc::new(if trace.accesses.is_empty() { Trace::default() } else { trace });
        self.outcomes.insert(root, Outcome { trace, entered, met, escapes, is_open, result_distance });
    }

    fn expose_loose(&mut self, machine: &mut Machine, file: FileId, name: &crate::base::Name, value: &Value, hops: u8) {
        for function in self.reach.expose_loose(machine, file, name, value) {
            self.rerun(function, hops);
        }
    }

    /// Runs the top-level statements that matter, and every assignment to a name that is assigned more than once.
    fn run_body(&self, machine: &mut Machine, file: ItemId) -> Value {
        let chosen = self.reach.statements.get(&file.file).cloned().unwrap_or_default();
        let mut assigned: FxHashMap<&str, usize> = FxHashMap::default();
        machine.children(file).for_each(|(_, item)| *assigned.entry(&item.name).or_default() += 1);
        machine.push_frame(file, machine.module(file).language);
        for (id, item) in machine.children(file) {
            let is_reassigned = item.kind == ItemKind::Assignment && assigned[item.name.as_str()] > 1;
            if let Some(statement) =
                (chosen.contains(&id.index) || is_reassigned).then(|| machine.statement(id)).flatten()
            {
                machine.discard(statement);
                machine.frame_mut().flow = super::machine::Flow::Normal;
            }
        }
        Value::None
    }

    fn note_effective(&mut self, machine: &mut Machine, function: ItemId, hops: u8) {
        if !self.effective.insert(function) {
            return;
        }
        machine.hot.insert(function);
        machine.heat_name(function);
        if machine.owner(function).is_some() {
            machine.index_method(function);
        }
        if !self.reach.queued.contains_key(&Task::Function(function)) {
            self.reach.push(machine, Task::Function(function), hops);
        }
        for caller in self.passed_over.remove(&function).unwrap_or_default() {
            self.rerun(caller, hops);
        }
    }

    fn rerun(&mut self, root: ItemId, hops: u8) {
        if root.index == 0 {
            self.reach.stale_bodies.insert(root.file);
        } else {
            self.deferred.entry(root).or_insert(hops);
        }
    }

    /// The next task: a queued one, else a root that passed over what has since turned out to matter, else a module body.
    fn next(&mut self) -> Option<(Task, u8)> {
        if let Some(next) = self.reach.queue.pop_front() {
            return Some(next);
        }
        let (root, hops) = self
            .deferred
            .pop_first()
            .or_else(|| Some((ItemId { file: self.reach.stale_bodies.pop_first()?, index: 0 }, 0)))?;
        self.stale.insert(root);
        Some((Task::Function(root), self.reach.queued.get(&Task::Function(root)).copied().unwrap_or(hops)))
    }

    /// Looks for the callers of a function if they can say more than it does alone.
    fn spread(&mut self, machine: &mut Machine, root: ItemId, hops: u8) {
        let Some(outcome) = self.outcomes.get(&root).filter(|_| root.index != 0) else { return };
        // What comes after a write, such as its EXPIRE, may be in the caller even if the key is not.
        let is_direct = outcome.trace.accesses.iter().any(|access| {
            access.call.via.iter().all(|call| Some(*call) == access.call.script)
                && (access.is_open || !access.effect.reads())
        });
        match outcome.result_distance.into_iter().chain(outcome.is_open.then_some(1)).min() {
            Some(distance) => self.reach.expose_item(machine, root, hops + distance),
            None if is_direct => self.reach.expose_item(machine, root, LAST_HOPS),
            None => {}
        }
    }
}
