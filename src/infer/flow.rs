//! Branches, loops and early exits.

use super::machine::{Flow, Locals, Machine};
use super::symbol::Symbol;
use super::value::{Entry, Presence, TextPart, Value};
use super::{Branch, Guard, Kind, Taint};
use crate::base::Name;
use crate::base::source::Span;
use crate::ir::{Arm, Expr, ExprKind, Loop, Operator, Style, Target};
use crate::redis::pattern::Nature;

/// A loop over at most this many known items runs once for each.
const MAX_UNROLLED: usize = 12;

impl Machine<'_> {
    pub fn leave(&mut self, flow: Flow) -> Value {
        let frame = self.frame_mut();
        if frame.flow == Flow::Normal {
            frame.flow = flow;
            frame.exits += u32::from(flow != Flow::Raise);
            if flow == Flow::Break {
                frame.breaks.push(frame.locals.clone());
            }
        }
        Value::Never
    }

    fn open_branch(&mut self, branch: Branch) -> u32 {
        self.run.trace.branches.push(branch);
        self.run.trace.branches.len() as u32 - 1
    }

    fn guarded<T>(&mut self, guard: Guard, presence: Presence, work: impl FnOnce(&mut Self) -> T) -> T {
        let began = self.tick();
        self.run.guards.push(guard);
        self.run.regions.push((began, presence));
        let result = work(self);
        self.run.regions.pop();
        result
    }

    /// Does work that may not happen, and that assigns no local.
    pub fn maybe<T>(&mut self, cause: Option<Taint>, work: impl FnOnce(&mut Self) -> T) -> T {
        self.within(
            Branch { live_arms: vec![0, 1], reply: cause.map(|taint| taint.call), ..Branch::default() },
            Presence::Maybe,
            work,
        )
    }

    /// Does work that happens as often as an entry of this presence does.
    pub fn as_often<T>(&mut self, presence: Presence, work: impl FnOnce(&mut Self) -> T) -> T {
        match presence {
            Presence::Once => work(self),
            Presence::Maybe => self.maybe(None, work),
            // Rules take a loop to run at least once, so it has no other arm.
            Presence::Many(turns) => {
                self.within(Branch { live_arms: vec![0], repeats: Some(turns), ..Branch::default() }, presence, work)
            }
        }
    }

    fn within<T>(&mut self, branch: Branch, presence: Presence, work: impl FnOnce(&mut Self) -> T) -> T {
        let (depth, branch) = (self.run.guards.len(), self.open_branch(branch));
        let result = self.guarded(Guard { branch, arm: 0 }, presence, work);
        self.run.guards.truncate(depth);
        result
    }

    /// Runs each arm from the same state, and joins the states of those that go on.
    pub fn fork(&mut self, arms: usize, branch: Branch, mut run_arm: impl FnMut(&mut Self, usize) -> Value) -> Value {
        let (depth, exits_before) = (self.run.guards.len(), self.frame().exits);
        let catches = branch.catches;
        let branch = self.open_branch(branch);
        let mut before = std::mem::take(&mut self.frame_mut().locals);
        let (mut result, mut joined, mut exit) = (Value::Never, None::<Locals>, Flow::Raise);
        let (mut survivors, mut unbroken) = (Vec::new(), Vec::new());
        for arm in 0..arms {
            let guard = Guard { branch, arm: arm as u16 };
            let exits = self.frame().exits;
            self.frame_mut().locals = if arm + 1 == arms { std::mem::take(&mut before) } else { before.clone() };
            let value = self.guarded(guard, Presence::Maybe, |machine| run_arm(machine, arm));
            let frame = self.frame_mut();
            let (flow, locals) = (std::mem::replace(&mut frame.flow, Flow::Normal), std::mem::take(&mut frame.locals));
            let has_exit = frame.exits != exits;
            if (flow != Flow::Raise || has_exit) && !(catches && arm > 0) {
                self.run.trace.branches[branch as usize].live_arms.push(guard.arm);
            }
            if catches && arm == 0 {
                before.merge(locals.clone());
            }
            exit = exit.min(flow);
            if flow == Flow::Normal || (joined.is_none() && arm + 1 == arms) {
                match &mut joined {
                    Some(joined) => joined.merge(locals),
                    None => joined = Some(locals),
                }
            }
            if flow == Flow::Normal {
                result = result.join(value);
                survivors.push(self.run.guards.split_off(depth));
                unbroken.extend((!has_exit).then_some(guard));
            }
            self.run.guards.truncate(depth);
        }
        let frame = self.frame_mut();
        (frame.locals, frame.flow) = (joined.unwrap_or(before), if arms == 0 { Flow::Normal } else { exit });
        if frame.exits != exits_before && frame.flow == Flow::Normal {
            self.continue_after_exit(survivors, unbroken);
        }
        result
    }

    /// What follows an early exit runs only on the arms that did not take it.
    fn continue_after_exit(&mut self, mut survivors: Vec<Vec<Guard>>, unbroken: Vec<Guard>) {
        if survivors.len() == 1 {
            self.run.guards.append(&mut survivors[0]);
        } else {
            let branch = self.open_branch(Branch { live_arms: vec![0, 1], implied_by: unbroken, ..Branch::default() });
            self.run.guards.push(Guard { branch, arm: 0 });
        }
    }

    /// Does `work` for each alternative of a value, as the arms of one branch.
    pub fn for_each(&mut self, value: &Value, mut work: impl FnMut(&mut Self, &Value) -> Value) -> Value {
        match value.alternatives() {
            [] => Value::Never,
            [single] => work(self, single),
            several => {
                let branch =
                    self.open_branch(Branch { live_arms: (0..several.len() as u16).collect(), ..Branch::default() });
                let depth = self.run.guards.len();
                let results = several.iter().enumerate().map(|(arm, alternative)| {
                    self.run.guards.push(Guard { branch, arm: arm as u16 });
                    let result = work(self, alternative);
                    self.run.guards.truncate(depth);
                    result
                });
                Value::any_of(results.collect::<Vec<_>>())
            }
        }
    }

    pub fn branch(&mut self, condition: &Expr, then: &Expr, otherwise: &Expr) -> Value {
        let tested = self.eval(condition);
        if self.frame().flow != Flow::Normal {
            return Value::Never;
        }
        if let Some(truth) = self.truth(&tested).filter(|_| !self.is_in_root() || is_plain(condition)) {
            return self.eval(if truth { then } else { otherwise });
        }
        // A guard that only raises needs no second state.
        if is_only_raise(then) && matches!(otherwise.kind, ExprKind::None) {
            self.narrow(condition, false);
            return Value::None;
        }
        let branch = Branch { reply: tested.taint().map(|taint| taint.call), ..Branch::default() };
        self.fork(2, branch, |machine, arm| {
            machine.narrow(condition, arm == 0);
            machine.eval(if arm == 0 { then } else { otherwise })
        })
    }

    /// In a root, a branch that is pruned by mistake would lose its calls altogether.
    fn is_in_root(&self) -> bool {
        !self.run.is_muted && self.run.frames.len() == 2
    }

    /// Drops the alternatives of a local that a condition rules out.
    fn narrow(&mut self, condition: &Expr, truth: bool) {
        match &condition.kind {
            ExprKind::Not(inner) => self.narrow(inner, !truth),
            ExprKind::Present(inner) if truth => self.keep(inner, |value| !value.is_absent()),
            ExprKind::Name(_) | ExprKind::Assign(..) => self.keep(condition, |value| value.truth() != Some(!truth)),
            ExprKind::Call(call)
                if let (ExprKind::Name(callee), [subject, class]) = (&call.callee.kind, call.arguments.as_slice())
                    && callee == "isinstance" =>
            {
                self.narrow_by_class(&subject.value, &class.value, truth);
            }
            ExprKind::Binary(operator, left, right) => match operator {
                Operator::And | Operator::Or if truth == (*operator == Operator::And) => {
                    self.narrow(left, truth);
                    self.narrow(right, truth);
                }
                Operator::Equal if matches!(right.kind, ExprKind::None) => {
                    self.keep(left, |value| value.is_absent() == truth)
                }
                _ => {}
            },
            _ => {}
        }
    }

    fn narrow_by_class(&mut self, subject: &Expr, class: &Expr, truth: bool) {
        let ExprKind::Name(name) = &subject.kind else { return };
        let (Some(value), class) = (self.frame().locals.get(name).cloned(), self.eval(class)) else { return };
        let class = self.force(&class);
        let narrowed = match &class {
            Value::Class(class) if truth => self.as_instance(&value, class.class).0,
            _ => Value::any_of(
                value
                    .alternatives()
                    .iter()
                    .filter(|it| self.is_instance(it, &class) != Some(!truth))
                    .cloned()
                    .collect::<Vec<_>>(),
            ),
        };
        if !matches!(narrowed, Value::Never) {
            self.frame_mut().locals.set(name, narrowed);
        }
    }

    fn keep(&mut self, subject: &Expr, fits: impl Fn(&Value) -> bool) {
        let name = match &subject.kind {
            ExprKind::Name(name) => name,
            ExprKind::Assign(target, _) if let Target::Name(name) = &**target => name,
            _ => return,
        };
        let locals = &mut self.frame_mut().locals;
        if let Some(kept) =
            locals.get(name).map(|value| value.filter(fits)).filter(|kept| !matches!(kept, Value::Never))
        {
            locals.set(name, kept);
        }
    }

    pub fn cases(&mut self, subject: &Expr, arms: &[Arm]) -> Value {
        let value = self.eval(subject);
        let mut possible = Vec::new();
        let mut is_exhausted = self.language() == crate::base::Language::Rust;
        for arm in arms {
            let fits = self
                .assign(&arm.target, &value, subject.span)
                .filter(|_| !self.is_in_root() || !matches!(arm.target, Target::Variant(..)));
            possible.extend((fits != Some(false)).then_some(arm));
            if fits == Some(true) && arm.guard.is_none() {
                is_exhausted = true;
                break;
            }
        }
        let run_arm = |machine: &mut Self, arm: &Arm| {
            machine.assign(&arm.target, &value, subject.span);
            match arm.guard.as_ref().and_then(|guard| machine.eval(guard).truth()) {
                Some(false) if possible.len() > 1 => machine.leave(Flow::Raise),
                _ => machine.eval(&arm.body),
            }
        };
        match possible.as_slice() {
            [] => self.unknown(),
            [only] if is_exhausted => run_arm(self, only),
            _ => {
                let branch = Branch { reply: value.taint().map(|taint| taint.call), ..Branch::default() };
                self.fork(possible.len() + usize::from(!is_exhausted), branch, |machine, arm| {
                    possible.get(arm).map_or(Value::None, |arm| run_arm(machine, arm))
                })
            }
        }
    }

    pub fn attempt(&mut self, body: &Expr, handlers: &[Expr], finally: Option<&Expr>) -> Value {
        let result = match handlers.len() {
            0 => self.eval(body),
            count => self.fork(count + 1, Branch { catches: true, ..Branch::default() }, |machine, arm| {
                // An error is no path, so a `return` in its handler makes nothing after it conditional.
                let exits = machine.frame().exits;
                let value = machine.eval(if arm == 0 { body } else { &handlers[arm - 1] });
                if arm > 0 {
                    machine.frame_mut().exits = exits;
                }
                value
            }),
        };
        if let Some(finally) = finally {
            let flow = std::mem::replace(&mut self.frame_mut().flow, Flow::Normal);
            self.discard(finally);
            self.frame_mut().flow = self.frame().flow.max(flow);
        }
        result
    }

    pub fn repeat(&mut self, repeat: &Loop, span: Span) -> Value {
        let turns = match &repeat.over {
            Some((_, items)) => {
                let items = self.eval(items);
                let turns = self.turns(&items);
                if turns.is_empty() && self.is_in_root() {
                    vec![Entry::item(self.unknown(), Presence::Many(None))]
                } else {
                    turns
                }
            }
            None => vec![Entry::item(Value::None, Presence::Many(None))],
        };
        for Entry { value, presence, .. } in turns {
            let (breaks, exits) = (self.frame().breaks.len(), self.frame().exits);
            let before = (presence != Presence::Once).then(|| self.frame().locals.clone());
            let is_repeated = matches!(presence, Presence::Many(_));
            let accumulators = if is_repeated { repeat.accumulators.as_slice() } else { &[] };
            let widened: Vec<_> = accumulators.iter().filter_map(|name| self.widen(name, &value)).collect();
            let depth = self.run.guards.len();
            self.as_often(presence, |machine| {
                if let Some((target, _)) = &repeat.over {
                    machine.assign(target, &value, span);
                }
                machine.discard(&repeat.body);
            });
            self.run.guards.truncate(depth);
            let frame = self.frame_mut();
            let left: Vec<_> = frame.breaks.drain(breaks..).collect();
            if frame.flow >= Flow::Return && left.is_empty() && before.is_none() {
                return Value::Never;
            }
            (frame.flow, frame.exits) = (Flow::Normal, exits);
            left.into_iter().chain(before).for_each(|locals| frame.locals.merge(locals));
            widened.into_iter().for_each(|(name, value)| frame.locals.set(name, value));
        }
        self.unknown()
    }

    /// The turns of a loop over `items`: one for each known item, or one for them all.
    pub fn turns(&mut self, items: &Value) -> Vec<Entry> {
        let entries = self.entries(items);
        if entries.len() <= 1 || (entries.len() <= MAX_UNROLLED && !self.is_far_out_of_steps()) {
            return entries;
        }
        let turns = entries.iter().all(|entry| entry.presence == Presence::Once).then_some(entries.len() as u64);
        vec![Entry::item(Value::any_of(entries.into_iter().map(|entry| entry.value)), Presence::Many(turns))]
    }

    /// Gives a local that grows in a loop the value that it has on any turn.
    fn widen<'n>(&mut self, name: &'n Name, item: &Value) -> Option<(&'n Name, Value)> {
        let value = self.frame().locals.get(name)?.clone();
        let unknown =
            Symbol { taint: value.taint(), is_input: value.is_input(), ..self.fresh(crate::ir::written_name(name)) };
        let widened = match &value {
            Value::List(_) | Value::Map(_) => return None,
            Value::Text(parts) => {
                // Text that grows in a loop is as often respelt, a character at a time, as made of a list.
                let is_setting = item
                    .as_symbol()
                    .is_some_and(|it| it.nature == Nature::Config || super::naming::is_config(&it.name));
                let nature = if is_setting { Nature::Config } else { Nature::Varying };
                let rest = Symbol { nature, is_wide: true, ..unknown };
                let rest = TextPart::Value(rest.into(), Style::default(), Name::default());
                Value::Text(parts.iter().cloned().chain([rest]).collect())
            }
            Value::Int(..) => unknown.of_kind(Kind::Int).into(),
            _ => unknown.into(),
        };
        self.frame_mut().locals.set(name, widened.clone());
        Some((name, widened))
    }
}

/// Whether a condition reads only names and constants.
fn is_plain(condition: &Expr) -> bool {
    match &condition.kind {
        ExprKind::Not(inner) | ExprKind::Matches(inner, _) => is_plain(inner),
        ExprKind::Binary(_, left, right) => is_plain(left) && is_plain(right),
        ExprKind::Call(_) | ExprKind::Attribute(..) | ExprKind::Index(..) => false,
        _ => true,
    }
}

fn is_only_raise(body: &Expr) -> bool {
    let is_bare =
        |statement: &Expr| matches!(&statement.kind, ExprKind::Raise(error) if matches!(error.kind, ExprKind::None));
    matches!(&body.kind, ExprKind::Block(statements) if matches!(statements.as_slice(), [only] if is_bare(only)))
}
