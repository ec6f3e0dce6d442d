//! What a condition says about the locals in the code that it guards.

use super::Interpreter;
use crate::infer::domain::Symbol;
use crate::infer::domain::Value;
use crate::infer::eval::{Depth, InContext};
use crate::infer::models;
use crate::ir::{Expr, ExprKind, Operator, Target};
use crate::redis::pattern::Nature;

impl Interpreter<'_> {
    /// Drops the alternatives of a local that a condition rules out.
    pub fn narrow(&mut self, condition: &Expr, truth: bool) {
        match &condition.kind {
            ExprKind::Not(inner) => self.narrow(inner, !truth),
            ExprKind::Present(inner) if truth => self.keep(inner, |value| !value.is_absent()),
            ExprKind::Name(_) | ExprKind::Assign(..) => self.keep(condition, |value| value.truth() != Some(!truth)),
            ExprKind::Call(call)
                if let (ExprKind::Name(callee), [subject, class]) = (&call.callee.kind, call.arguments.as_slice())
                    && models::tests_class(self.language(), callee) =>
            {
                self.narrow_by_class(&subject.value, &class.value, truth);
            }
            ExprKind::Binary(operator, left, right) => match operator {
                Operator::And | Operator::Or if truth == (*operator == Operator::And) => {
                    self.narrow(left, truth);
                    self.narrow(right, truth);
                }
                Operator::In if truth => self.keep_within(left, right),
                Operator::Equal if matches!(right.kind, ExprKind::None) => {
                    self.keep(left, |value| value.is_absent() == truth)
                }
                _ => {}
            },
            _ => {}
        }
    }

    /// After `if not self.done: ...; self.done = True` the flag is up, whichever way the branch went.
    pub fn keep_raised_flag(&mut self, condition: &Expr, then: &Expr) {
        let (ExprKind::Not(tested), ExprKind::Block(steps)) = (&condition.kind, &then.kind) else { return };
        let ExprKind::Attribute(holder, flag) = &tested.kind else { return };
        let (ExprKind::Name(holder), Some(ExprKind::Assign(target, value))) =
            (&holder.kind, steps.iter().rev().map(|step| &step.kind).find(|it| !matches!(it, ExprKind::None)))
        else {
            return;
        };
        if let (Target::Attribute(base, name), ExprKind::Bool(true)) = (&**target, &value.kind)
            && name == flag
            && matches!(&base.kind, ExprKind::Name(own) if own == holder)
            && let Some(Value::Object(object)) = self.frame().locals.get(holder).cloned()
        {
            self.set_field(&object, flag, Value::Bool(true));
        }
    }

    /// A value that has been found in a list of the source is one of a few.
    fn keep_within(&mut self, subject: &Expr, container: &Expr) {
        let (ExprKind::Name(name), ExprKind::Name(_) | ExprKind::List(_)) = (&subject.kind, &container.kind) else {
            return;
        };
        let Some(symbol) = self.frame().locals.get(name).and_then(Value::as_symbol).cloned() else { return };
        if let Value::List(items) | Value::Map(items) = self.eval(container)
            && items.is_exact()
            && !items.entries.borrow().is_empty()
        {
            let count = Some(items.entries.borrow().len() as u64);
            self.frame_mut()
                .locals
                .set(name, Symbol { nature: Nature::Finite, count, ..Symbol::clone(&symbol) }.into());
        }
    }

    fn narrow_by_class(&mut self, subject: &Expr, class: &Expr, truth: bool) {
        let ExprKind::Name(name) = &subject.kind else { return };
        let (Some(value), class) = (self.frame().locals.get(name).cloned(), self.eval(class)) else { return };
        let class = self.resolve(Depth::Class, &class);
        let narrowed = match &class {
            Value::Class(class) if truth => self.as_instance(&value, class.class).0,
            _ => Value::any_of(
                value
                    .alternatives()
                    .iter()
                    .filter(|it| models::is_instance(self, it, &class) != Some(!truth))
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
}
