//! Branches, loops and early exits.

use super::Interpreter;
use crate::base::Name;
use crate::base::source::Span;
use crate::infer::domain::{Entry, Presence, Symbol, TextPart, Value};
use crate::infer::eval::{InContext, MakesValues, TakesPaths};
use crate::infer::guess;
use crate::infer::redis;
use crate::infer::state::{Flow, Locals, Role};
use crate::ir::Node;
use crate::ir::{Arm, Expr, ExprKind, Loop, Operator, Target, written_name};
use crate::redis::pattern::Nature;
use crate::trace::{Branch, Guard, Kind};

impl Interpreter<'_> {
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

    /// Runs each arm from the same state, and joins the states of those that go on.
    pub fn fork(&mut self, arms: usize, branch: Branch, mut run_arm: impl FnMut(&mut Self, usize) -> Value) -> Value {
        let (depth, exits_before) = (self.run.recorder.guards.len(), self.frame().exits);
        let catches = branch.catches;
        let branch = self.open_branch(branch);
        let mut before = std::mem::take(&mut self.frame_mut().locals);
        let (mut result, mut joined, mut exit) = (Value::Never, None::<Locals>, Flow::Raise);
        let (mut survivors, mut unbroken) = (Vec::new(), Vec::new());
        for arm in 0..arms {
            let guard = Guard { branch, arm: arm as u16 };
            let exits = self.frame().exits;
            self.frame_mut().locals = if arm + 1 == arms { std::mem::take(&mut before) } else { before.clone() };
            let value = self.guarded(guard, Presence::Maybe, |this| run_arm(this, arm));
            let frame = self.frame_mut();
            let (flow, locals) = (std::mem::replace(&mut frame.flow, Flow::Normal), std::mem::take(&mut frame.locals));
            let has_exit = frame.exits != exits;
            if (flow != Flow::Raise || has_exit) && !(catches && arm > 0) {
                self.run.recorder.trace.branches[branch as usize].live_arms.push(guard.arm);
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
                survivors.push(self.run.recorder.guards.split_off(depth));
                if !has_exit {
                    unbroken.push(guard);
                }
            }
            self.run.recorder.guards.truncate(depth);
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
            self.run.recorder.guards.append(&mut survivors[0]);
        } else {
            let branch = self.open_branch(Branch {
                live_arms: smallvec::smallvec![0, 1],
                implied_by: unbroken,
                ..Branch::default()
            });
            self.run.recorder.guards.push(Guard { branch, arm: 0 });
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
        let tests_cluster = self.is_recording()
            && condition.has(
                |node| matches!(node, Node::Expr(it) if it.last_name().is_some_and(|name| redis::names_cluster(name))),
            );
        let is_negated = matches!(&condition.kind, ExprKind::Not(inner) if !matches!(inner.kind, ExprKind::Not(_) | ExprKind::Binary(..)));
        let reply = tested.taint().map(|taint| taint.call);
        let expects_one = reply.is_some() && compares_with_one(condition);
        let branch = Branch { reply, is_negated, expects_one, tests_cluster, ..Branch::default() };
        let value = self.fork(2, branch, |this, arm| {
            this.narrow(condition, arm == 0);
            this.eval(if arm == 0 { then } else { otherwise })
        });
        self.keep_raised_flag(condition, then);
        value
    }

    /// Whether this is the code of a root itself, where a branch that is pruned by mistake loses its calls altogether.
    pub fn is_in_root(&self) -> bool {
        self.is_recording() && self.frame().role == Role::Entry
    }

    pub fn cases(&mut self, subject: &Expr, arms: &[Arm]) -> Value {
        let value = self.eval(subject);
        let mut possible = Vec::new();
        let mut is_exhausted = self.semantics().is_match_exhaustive;
        for arm in arms {
            let fits = self
                .assign(&arm.target, &value, subject.span)
                .filter(|_| !self.is_in_root() || !matches!(arm.target, Target::Variant(..)));
            if fits != Some(false) {
                possible.push(arm);
            }
            if fits == Some(true) && arm.guard.is_none() {
                is_exhausted = true;
                break;
            }
        }
        let run_arm = |this: &mut Self, arm: &Arm| {
            this.assign(&arm.target, &value, subject.span);
            match arm.guard.as_ref().and_then(|guard| this.eval(guard).truth()) {
                Some(false) if possible.len() > 1 => this.leave(Flow::Raise),
                _ => this.eval(&arm.body),
            }
        };
        match possible.as_slice() {
            [] => self.unknown(),
            [only] if is_exhausted => run_arm(self, only),
            _ => {
                let branch = Branch { reply: value.taint().map(|taint| taint.call), ..Branch::default() };
                self.fork(possible.len() + usize::from(!is_exhausted), branch, |this, arm| {
                    possible.get(arm).map_or(Value::None, |arm| run_arm(this, arm))
                })
            }
        }
    }

    pub fn attempt(&mut self, body: &Expr, handlers: &[Expr], finally: Option<&Expr>) -> Value {
        let result = match handlers.len() {
            0 => self.eval(body),
            count => self.fork(count + 1, Branch { catches: true, ..Branch::default() }, |this, arm| {
                // An error is no path, so a `return` in its handler makes nothing after it conditional.
                let exits = this.frame().exits;
                let value = this.eval(if arm == 0 { body } else { &handlers[arm - 1] });
                if arm > 0 {
                    this.frame_mut().exits = exits;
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
            let depth = self.run.recorder.guards.len();
            self.as_often(presence, |this| {
                if let Some((target, _)) = &repeat.over {
                    this.assign(target, &value, span);
                }
                this.discard(&repeat.body);
            });
            self.run.recorder.guards.truncate(depth);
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

    /// Gives a local that grows in a loop the value that it has on any turn.
    fn widen<'n>(&mut self, name: &'n Name, item: &Value) -> Option<(&'n Name, Value)> {
        let value = self.frame().locals.get(name)?.clone();
        let unknown = Symbol { taint: value.taint(), inputs: value.inputs(), ..self.fresh(written_name(name)) };
        let widened = match &value {
            Value::List(_) | Value::Map(_) => return None,
            Value::Text(parts) => {
                // It is not taken for a joined list: a loop may just as well be copying a text character by character.
                let is_setting =
                    item.as_symbol().is_some_and(|it| it.nature == Nature::Config || guess::is_config(&it.name));
                let nature = if is_setting { Nature::Config } else { Nature::Varying };
                let rest = Symbol { nature, is_wide: true, ..unknown };
                let rest = TextPart::plain(rest.into());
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

fn compares_with_one(condition: &Expr) -> bool {
    let is_one = |it: &Expr| matches!(it.kind, ExprKind::Int(1));
    match &condition.kind {
        ExprKind::Binary(Operator::Equal, left, right) => is_one(left) || is_one(right),
        ExprKind::Matches(..) => condition.has(|node| matches!(node, Node::Target(Target::Equals(it)) if is_one(it))),
        _ => false,
    }
}

fn is_only_raise(body: &Expr) -> bool {
    matches!(&body.kind, ExprKind::Raise(error) if matches!(error.kind, ExprKind::None | ExprKind::Name(_)))
}
