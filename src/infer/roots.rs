//! Runs the roots, and keeps each function only in the contexts of its callers.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use rustc_hash::{FxHashMap, FxHashSet};

use super::machine::{MAX_STEPS, Machine, Run};
use super::reach::{LAST_HOPS, Reach, Task};
use super::value::{ItemId, Value};
use super::{Inference, Trace};
use crate::ir::ItemKind;
use crate::pattern::Pattern;
use crate::source::{FileId, Span};

struct Outcome {
    trace: Trace,
    entered: Vec<ItemId>,
    escapes: Vec<Pattern>,
    is_open: bool,
    /// How many more hops away the users of its result are, if that is a carrier.
    result_distance: Option<u8>,
}

#[derive(Default)]
struct Explorer {
    reach: Reach,
    outcomes: BTreeMap<ItemId, Outcome>,
    /// For each function, the roots that did not think it worth following.
    passed_over: FxHashMap<ItemId, Vec<ItemId>>,
    effective: FxHashSet<ItemId>,
    stale: FxHashSet<ItemId>,
    /// Roots to run again once the queue is empty, when more is known.
    deferred: BTreeMap<ItemId, u8>,
    /// Functions that some caller did not follow.
    standing: FxHashSet<ItemId>,
    failures: Vec<(FileId, String)>,
}

pub(super) fn explore(machine: &mut Machine) -> Inference {
    let mut explorer = Explorer::default();
    explorer.reach.seed(machine);
    while !(machine.settings.is_cancelled)() {
        let Some((task, hops)) = explorer.next() else { break };
        let (Task::Function(item) | Task::Binding(item, _) | Task::Class(item)) = task;
        if catch_unwind(AssertUnwindSafe(|| explorer.perform(machine, &task, hops))).is_err() {
            machine.recover();
            explorer.failures.push((item.file, "keylint failed while analysing it, which is a bug".to_owned()));
        }
    }
    explorer.finish(machine)
}

impl Explorer {
    fn perform(&mut self, machine: &mut Machine, task: &Task, hops: u8) {
        machine.task_steps = 0;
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
        let Run { mut trace, mut entered, effective, passed_over, cut_offs, is_open, .. } = run;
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
        passed_over.into_iter().for_each(|callee| self.passed_over.entry(callee).or_default().push(root));
        for function in effective.into_iter().map(|function| machine.outermost(function)).collect::<Vec<_>>() {
            self.note_effective(machine, function, hops);
        }
        self.standing.extend(cut_offs);
        if !self.effective.contains(&root) && result_distance.is_none() {
            machine.hot.remove(&root);
        }
        self.outcomes.insert(root, Outcome { trace, entered, escapes, is_open, result_distance });
    }

    fn expose_loose(&mut self, machine: &mut Machine, file: FileId, name: &crate::ir::Name, value: &Value, hops: u8) {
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

    fn finish(self, machine: &Machine) -> Inference {
        let project = &machine.program.project;
        let mut outcomes: Vec<_> = self.outcomes.into_iter().collect();
        let mut inference = Inference { failures: self.failures, ..Inference::default() };
        let escapes: Vec<_> = outcomes.iter_mut().map(|(root, it)| (*root, std::mem::take(&mut it.escapes))).collect();
        outcomes.retain(|(_, outcome)| !outcome.trace.accesses.is_empty());
        // A caller enters whatever its callees do, so callers come first.
        outcomes.sort_by_key(|(root, outcome)| {
            (std::cmp::Reverse(outcome.entered.len()), project.path(root.file), root.index)
        });
        let mut covered = FxHashSet::default();
        let mut own = FxHashSet::default();
        let (mut kept, mut called) = (Vec::new(), Vec::new());
        for (root, outcome) in outcomes {
            if covered.contains(&root) && !self.standing.contains(&root) {
                called.push(outcome.trace);
            } else {
                covered.extend(outcome.entered.iter().map(|&function| machine.outermost(function)));
                own.insert(root);
                kept.push((project.order(machine.item(root).span), outcome.trace));
            }
        }
        // A caller may know the receiver that a key seemed to escape to.
        let is_alone = |root: &ItemId| !covered.contains(root) || self.standing.contains(root) || own.contains(root);
        inference.escapes = escapes.into_iter().filter(|(root, _)| is_alone(root)).flat_map(|(_, keys)| keys).collect();
        kept.sort_by_key(|(place, _)| *place);
        inference.traces = kept.into_iter().map(|(_, trace)| trace).collect();
        add_dormant(&mut inference.traces, called);
        inference
    }
}

/// Keeps the accesses of called functions that no caller reaches: a branch that none takes, a subclass that none uses.
fn add_dormant(traces: &mut Vec<Trace>, called: Vec<Trace>) {
    let mut seen: FxHashMap<Span, FxHashSet<String>> = FxHashMap::default();
    for access in traces.iter().flat_map(|trace| &trace.accesses) {
        seen.entry(access.call.site).or_default().insert(access.key.identity());
    }
    // Where callers take other keys to a call and not one that they use, its TTL is not for that key.
    let live: FxHashSet<_> = seen.values().flatten().cloned().collect();
    for mut trace in called {
        let is_new = |access: &super::Access| match seen.get(&access.call.site) {
            Some(patterns) => {
                let identity = access.key.identity();
                let is_others_ttl = access.sets_first_ttl() && live.contains(&identity);
                !access.is_open && access.key.has_text() && !patterns.contains(&identity) && !is_others_ttl
            }
            None => true,
        };
        trace.accesses.retain(is_new);
        for access in &mut trace.accesses {
            access.is_dormant = true;
            seen.entry(access.call.site).or_default().insert(access.key.identity());
        }
        traces.extend((!trace.accesses.is_empty()).then_some(Trace { is_partial: true, ..trace }));
    }
}
