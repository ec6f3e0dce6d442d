//! Evaluates expressions.

use std::rc::Rc;

use super::Interpreter;
use crate::base::Name;
use crate::infer::domain::{Closure, Entry, Presence, Symbol, Value, agreed, flag, hash, with_fallback, with_unit_of};
use crate::infer::eval::{InContext, MakesValues, TakesPaths};
use crate::infer::state::{Flow, Role};
use crate::infer::{guess, models, redis};
use crate::ir::{Expr, ExprKind, ItemId, ItemKind, Operator, Target};
use crate::trace::Cause;

impl Interpreter<'_> {
    pub fn eval(&mut self, expr: &Expr) -> Value {
        self.run.step();
        if self.run.is_abandoned() {
            return self.unknown();
        }
        let value = match &expr.kind {
            ExprKind::None => Value::None,
            ExprKind::Bool(flag) => Value::Bool(*flag),
            ExprKind::Int(number) => Value::int(*number),
            ExprKind::Float(number) => Value::Float(*number),
            ExprKind::Template(pieces) => self.template(pieces),
            ExprKind::Name(name) => with_unit_of(name, self.name(name)),
            ExprKind::Attribute(base, name) => {
                let base = self.eval(base);
                with_unit_of(name, self.attribute(&base, name, expr.span))
            }
            ExprKind::Call(call) => self.call_expr(call, expr.span, true, Name::default()),
            ExprKind::Binary(operator @ (Operator::And | Operator::Or), left, right) => {
                self.logical(*operator, left, right)
            }
            ExprKind::Binary(operator, left, right) => {
                let (a, b) = (self.eval(left), self.eval(right));
                self.binary(*operator, (&a, left), (&b, right), expr.span)
            }
            ExprKind::Not(inner) => {
                let value = self.eval(inner);
                flag(self.truth(&value).map(|truth| !truth), &value)
            }
            ExprKind::Block(statements) => self.block(statements),
            ExprKind::If(condition, then, otherwise) => self.branch(condition, then, otherwise),
            ExprKind::Assign(target, value) => {
                let value = self.eval(value);
                if !matches!(value, Value::Never) {
                    self.assign(target, &value, expr.span);
                }
                value
            }
            _ => self.eval_rare(expr),
        };
        self.note_value(expr.span, &value);
        value
    }

    /// Kept apart so that the common path has a small stack frame.
    #[inline(never)]
    fn eval_rare(&mut self, expr: &Expr) -> Value {
        match &expr.kind {
            ExprKind::Opaque(parts) => {
                let values: Vec<_> = parts.iter().map(|part| self.eval(part)).collect();
                // As in a macro that could not be expanded.
                if values.iter().any(Value::holds_client) {
                    let texts = values.iter().filter(|value| matches!(value, Value::Text(_))).cloned().collect();
                    self.lose_track(expr.span, Cause::HandedClient, texts);
                }
                let id = self.fresh("").id;
                Symbol { id, ..Symbol::derived("value", &values) }.into()
            }
            ExprKind::Index(base, index) => {
                let (base, key) = (self.eval(base), self.eval(index));
                self.index(&base, &key, expr.span)
            }
            ExprKind::Slice(base, start, stop) => {
                let base = self.eval(base);
                let [start, stop] = [start, stop].map(|bound| bound.as_ref().map(|bound| self.eval(bound)));
                self.slice(&base, start.as_ref(), stop.as_ref())
            }
            ExprKind::Range(start, end) => {
                let bounds = [self.eval(start), self.eval(end)];
                models::numbers_in(self, &bounds)
            }
            ExprKind::Command(words) => {
                let words = self.arguments(words);
                redis::typed_command(self, &words, expr.span)
            }
            ExprKind::List(items) => {
                let items = self.arguments(items).into_iter();
                Value::List(self.sequence(items.map(|item| Entry::item(item.value, item.presence)).collect()))
            }
            ExprKind::Map(entries) => self.map_literal(entries),
            ExprKind::Construct(construct) => self.construct_literal(construct),
            ExprKind::Present(inner) => {
                let value = self.eval(inner);
                flag(agreed(value.alternatives().iter().map(is_present)), &value)
            }
            ExprKind::Matches(subject, target) => {
                let value = self.eval(subject);
                flag(self.assign(target, &value, expr.span), &value)
            }
            ExprKind::Match(subject, arms) => self.cases(subject, arms),
            ExprKind::Loop(repeat) => self.repeat(repeat, expr.span),
            ExprKind::Try(body, handlers, finally) => self.attempt(body, handlers, finally.as_deref()),
            ExprKind::Global(names) => {
                self.frame_mut().globals.extend(names.iter().cloned());
                Value::None
            }
            ExprKind::Nonlocal(names) => {
                self.frame_mut().nonlocals.extend(names.iter().cloned());
                Value::None
            }
            ExprKind::Return(value) => {
                let value = self.eval(value);
                let frame = self.frame_mut();
                frame.returned = std::mem::take(&mut frame.returned).join(value);
                self.leave(Flow::Return)
            }
            ExprKind::Raise(error) => {
                // Building an error is never of interest, unless it reads a key on the way.
                if !matches!(error.kind, ExprKind::Call(_)) || self.is_recording() {
                    let losses = self.run.recorder.losses.len();
                    self.discard(error);
                    // An error only reports the key that it is given.
                    let reported = self.run.recorder.losses.split_off(losses);
                    self.run.recorder.losses.extend(reported.into_iter().filter(|loss| loss.cause != Cause::HandedKey));
                }
                self.leave(Flow::Raise)
            }
            ExprKind::Break => self.leave(Flow::Break),
            ExprKind::Yield(value) => self.produce(value),
            ExprKind::Unwrap(inner) => {
                let value = self.eval(inner);
                let none = value.filter(|it| matches!(it, Value::None) && self.returns_failures());
                self.unwrapped(&value).join(none)
            }
            ExprKind::Given(inner) => {
                let value = self.eval(inner);
                self.map_symbols(&value, |_, symbol| Some(Symbol { is_present: true, ..Symbol::clone(symbol) }.into()))
            }
            ExprKind::Failure(error) => {
                self.discard(error);
                Value::Failure
            }
            ExprKind::Closure(code) => self.capture(Closure { code: Some(code.clone()), ..self.closure_here() }),
            ExprKind::Item(index) => self.define(ItemId { index: *index, ..self.frame().home }),
            ExprKind::Import(dots, path) => self.import(*dots, path),
            ExprKind::Include(path) => {
                let path = self.eval(path);
                redis::script_file(self, &path).unwrap_or_else(|| self.unknown())
            }
            ExprKind::Typed(value, declared) => {
                let value = value.as_ref().map(|value| self.eval(value));
                self.declared(value, declared, self.frame().home)
            }
            _ => self.unknown(),
        }
    }

    /// Whether the present function gives a value or an error. It then leaves early only on a failure, not on a none.
    fn returns_failures(&self) -> bool {
        let declared = self.frame().function.and_then(|item| self.program.function(item)?.returns.as_ref());
        declared.is_some_and(|it| guess::is_result_type(it.name()))
    }

    /// Evaluates an expression whose value nothing uses.
    pub fn discard(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Call(call) => drop(self.call_expr(call, expr.span, false, Name::default())),
            ExprKind::Unwrap(inner) => self.discard(inner),
            ExprKind::Assign(target, value) if matches!(**target, Target::Ignore) => self.discard(value),
            _ => drop(self.eval(expr)),
        }
    }

    fn block(&mut self, statements: &[Expr]) -> Value {
        let Some((last, others)) = statements.split_last() else { return Value::None };
        for statement in others {
            self.discard(statement);
            if self.frame().flow != Flow::Normal {
                return Value::Never;
            }
        }
        self.eval(last)
    }

    fn logical(&mut self, operator: Operator, left: &Expr, right: &Expr) -> Value {
        let first = self.eval(left);
        let decides = operator == Operator::Or;
        match self.truth(&first) {
            Some(truth) if truth == decides => first,
            Some(_) => self.eval(right),
            None => {
                let second = self.maybe(first.taint(), |this| this.eval(right));
                match first.filter(|value| value.truth() != Some(!decides)) {
                    _ if !decides && self.truth(&second) == Some(false) => second,
                    // `a and b` is `a` only where that is false, which no key or TTL is.
                    _ if !decides => Value::Bool(false).join(second.clone()).join(taint_only(&first, &second)),
                    kept => with_fallback(kept, second),
                }
            }
        }
    }

    fn produce(&mut self, value: &Expr) -> Value {
        let value = self.eval(value);
        let presence = self.presence_since(self.frame().started);
        let yielded = self.frame().yielded.clone().unwrap_or_else(|| self.sequence(Vec::new()));
        yielded.entries.borrow_mut().push(Entry::item(value, presence));
        self.frame_mut().yielded = Some(yielded);
        self.unknown()
    }

    fn map_literal(&mut self, written: &[(Option<Expr>, Expr)]) -> Value {
        let mut entries = Vec::new();
        for (key, value) in written {
            let (key, value) = (key.as_ref().map(|key| self.eval(key)), self.eval(value));
            match key {
                Some(key) => entries.push(Entry { key, value, presence: Presence::Once }),
                None => entries.extend(self.pairs(&value)),
            }
        }
        Value::Map(self.sequence(entries))
    }

    fn closure_here(&self) -> Closure {
        let frame = self.frame();
        let captured = frame.locals.0.as_slice().into();
        Closure {
            item: None,
            code: None,
            home: frame.home,
            language: frame.language,
            captured,
            outer: Some(frame.started),
            receiver: None,
            was_called: Rc::default(),
        }
    }

    fn capture(&mut self, closure: Closure) -> Value {
        if self.frame().role != Role::Callee {
            self.run.stack.closures.push(closure.clone());
        }
        closure.into()
    }

    fn define(&mut self, item: ItemId) -> Value {
        let is_nested = self.program.item(self.program.parent(item)).kind == ItemKind::Function;
        if self.program.item(item).kind == ItemKind::Function && is_nested {
            return self.capture(Closure { item: Some(item), home: item, ..self.closure_here() });
        }
        // Nothing else runs the methods of a class that a function makes.
        if is_nested && self.is_in_root() {
            let methods = self
                .program
                .children(item)
                .filter(|(_, member)| member.kind == ItemKind::Function)
                .map(|(method, _)| method);
            let mut methods: Vec<_> = methods.collect();
            self.program.sort_by_name(&mut methods);
            let instance = Value::Object(self.any_instance(item, hash(item)));
            let closures: Vec<_> = methods
                .into_iter()
                .map(|method| Closure {
                    item: Some(method),
                    home: method,
                    receiver: Some(instance.clone()),
                    ..self.closure_here()
                })
                .collect();
            self.run.stack.closures.extend(closures);
        }
        self.definition(item)
    }
}

/// An unknown flag if only `first` comes from a reply, so that a condition made of both still shows that.
fn taint_only(first: &Value, second: &Value) -> Value {
    if first.taint().is_some() && second.taint().is_none() { flag(None, first) } else { Value::Never }
}

fn is_present(value: &Value) -> Option<bool> {
    match value {
        Value::Bool(flag) => Some(*flag),
        Value::Symbol(_) | Value::External(_) => None,
        other => Some(!other.is_absent()),
    }
}
