//! Steps into the project's functions with the caller's values, or stands in for those that are not followed.

use std::rc::Rc;
use std::sync::Arc;

use super::Interpreter;
use crate::base::source::Span;
use crate::infer::domain::{Argument, CallRecord, Closure, Entry, Presence, Site, Symbol, Value, named, with_unit_of};
use crate::infer::eval::{InContext, MakesValues, Verdict};
use crate::infer::guess;
use crate::infer::limits::MAX_CALL_DEPTH;
use crate::infer::state::{Flow, Role};
use crate::ir::{Expr, ExprKind, Function, ItemId, ParameterKind, Protocol};
use crate::lang;

impl Interpreter<'_> {
    pub fn code_of(&self, closure: &Closure) -> Option<Arc<Function>> {
        closure.code.clone().or_else(|| self.program.function(closure.item?).cloned())
    }

    pub fn call_closure(&mut self, closure: &Closure, mut arguments: Vec<Argument>, site: &Site) -> Value {
        closure.was_called.set(true);
        if let Some(receiver) = &closure.receiver {
            arguments.insert(0, Argument::new(receiver.clone(), Span::default()));
        }
        if let Some(item) = closure.item {
            if let Some(decorated) = closure.code.is_none().then(|| self.decorated(item, closure)).flatten() {
                return self.call(&decorated, arguments, site);
            }
            self.note_call(item, &arguments);
            match self.policy.judge(self, item, &arguments, site) {
                Verdict::Follow if let Some(result) = self.defer_call(closure, &arguments, site) => return result,
                Verdict::Follow => {}
                Verdict::PassOver => {
                    self.run.observations.passed_over.push(item);
                    return self.unfollowed(closure, &arguments, site);
                }
                Verdict::Summarised(result) => {
                    let result = self.generalised(&result, 1);
                    self.cut_off(item, closure);
                    return self.as_returned(result, self.code_of(closure).as_deref(), closure.home);
                }
            }
        }
        self.follow_call(closure, arguments, site)
    }

    pub fn follow_call(&mut self, closure: &Closure, arguments: Vec<Argument>, site: &Site) -> Value {
        let is_recursive =
            closure.item.is_some() && self.run.stack.frames.iter().any(|frame| frame.function == closure.item);
        let is_cut_off = self.run.stack.frames.len() > MAX_CALL_DEPTH
            || (self.run.is_far_out_of_steps() && self.frame().role != Role::Base && closure.item.is_some());
        match self.code_of(closure).filter(|_| !is_recursive && !is_cut_off) {
            Some(function) => self.enter(closure, &function, arguments, site),
            None => {
                if let Some(item) = closure.item.filter(|_| is_cut_off) {
                    self.cut_off(item, closure);
                }
                self.unfollowed(closure, &arguments, site)
            }
        }
    }

    fn cut_off(&mut self, item: ItemId, closure: &Closure) {
        if self.leads.functions.contains(&item) {
            self.run.observations.cut_offs.push(item);
        }
        // An instance whose method was not followed may have any of its fields changed.
        if let Some(Value::Object(object)) = &closure.receiver
            && object.created.is_some_and(|created| !self.is_shared(created))
        {
            object
                .fields
                .borrow_mut()
                .retain(|(_, value)| !value.is_constant() || value.as_literal().is_some_and(|text| !text.is_empty()));
        }
    }

    fn unfollowed(&mut self, closure: &Closure, arguments: &[Argument], site: &Site) -> Value {
        let name = closure.item.map(|item| self.program.item(item).name.clone()).unwrap_or_default();
        for argument in arguments {
            if !site.is_used && !guess::is_common_method(&name) {
                self.note_change(&argument.value);
            }
            if let Value::List(sequence) | Value::Map(sequence) = &argument.value
                && sequence.entries.borrow().is_empty()
            {
                let entry = Entry { key: self.unknown(), value: self.unknown(), presence: Presence::Many(None) };
                self.add(sequence, entry);
            }
        }
        let result = Value::from(Symbol::derived(&name, arguments.iter().map(|argument| &argument.value)));
        // It is not worth parsing just for its annotation.
        let function = (site.is_used && !lang::semantics(closure.language).is_lowered_lazily)
            .then(|| self.code_of(closure))
            .flatten();
        self.as_returned(result, function.as_deref(), closure.home)
    }

    fn as_returned(&mut self, result: Value, function: Option<&Function>, home: ItemId) -> Value {
        let Some(function) = function else { return result };
        let result = match &function.returns {
            Some(declared) => self.declared(Some(result), declared, home),
            None => result,
        };
        with_unit_of(&function.name, result)
    }

    fn enter(&mut self, closure: &Closure, function: &Function, arguments: Vec<Argument>, site: &Site) -> Value {
        let (guards, cut_offs, steps) =
            (self.run.recorder.guards.len(), self.run.observations.cut_offs.len(), self.run.steps);
        self.push_frame(closure.home, closure.language);
        self.frame_mut().locals.0.reserve(closure.captured.len() + function.parameters.len() + 4);
        self.frame_mut().locals.0.extend_from_slice(&closure.captured);
        let values = self.match_arguments(function, &arguments);
        for (parameter, value) in function.parameters.iter().zip(values) {
            let value = match &parameter.annotation {
                Some(declared) if matches!(parameter.kind, ParameterKind::Plain | ParameterKind::KeywordOnly) => {
                    self.passed_as(value, declared, closure.home)
                }
                _ => value,
            };
            self.frame_mut().locals.set(&parameter.name, named(&parameter.name, &value));
        }
        let is_item = closure.item.is_some() && self.frame().role == Role::Callee;
        let frame = self.frame_mut();
        frame.function = closure.item;
        frame.receiver = arguments.first().map(|first| first.value.clone());
        let passed = arguments.into_iter().skip(usize::from(closure.receiver.is_some())).collect();
        frame.call = is_item.then(|| Rc::new(CallRecord { site: site.span(), arguments: passed }));

        let last = if function.returns_body { self.eval(&function.body) } else { self.run_statement(&function.body) };
        self.run.recorder.guards.truncate(guards);
        let Some(frame) = self.run.stack.frames.pop() else { return Value::Never };
        if self.run.observations.cut_offs.len() == cut_offs {
            self.run.observations.entered.extend(closure.item);
        }
        let result = match (frame.yielded, frame.returned.join(last)) {
            (Some(yielded), _) => Value::List(yielded),
            (None, Value::Never) if lang::semantics(closure.language).are_errors_values => Value::Failure,
            (None, Value::Never) => Value::None,
            (None, result) => result,
        };
        // An abstract method says nothing of what its overrides return.
        let result = if result.is_absent() && frame.flow == Flow::Raise { self.unknown() } else { result };
        let result = self.as_returned(result, Some(function), closure.home);
        if let (Some(Value::Object(object)), true) = (&frame.receiver, Protocol::Text.is(&function.name)) {
            self.note_rendering(object.id, &result);
        }
        if let Some(item) = closure.item {
            self.policy.remember(self, item, self.run.steps - steps, &result);
        }
        result
    }

    fn run_statement(&mut self, body: &Expr) -> Value {
        match &body.kind {
            ExprKind::Block(statements) => {
                for statement in statements {
                    self.discard(statement);
                    if self.frame().flow != Flow::Normal {
                        return Value::Never;
                    }
                }
            }
            _ => self.discard(body),
        }
        Value::None
    }

    /// What a result has in common with those of other calls: its classes and its clients.
    fn generalised(&mut self, result: &Value, depth: u8) -> Value {
        let unknown = self.fresh("value");
        let kinds = result.alternatives().iter().map(|value| match value {
            Value::Object(object) => self.instance_for(&unknown, object.class),
            Value::Client(_) | Value::Script(..) | Value::Class(_) | Value::Function(_) => value.clone(),
            Value::List(items) if depth > 0 => {
                let entries = items
                    .snapshot()
                    .into_iter()
                    .map(|entry| Entry { value: self.generalised(&entry.value, depth - 1), ..entry });
                let entries: Vec<_> = entries.collect();
                if entries.iter().all(|entry| entry.value.as_symbol().is_some())
                    && (entries.len() < 2 || !items.is_exact())
                {
                    unknown.clone().into()
                } else {
                    Value::List(self.sequence(entries))
                }
            }
            Value::Symbol(symbol) => {
                Symbol { format: symbol.format, is_wide: symbol.is_wide, unit: symbol.unit, ..unknown.clone() }.into()
            }
            _ => unknown.clone().into(),
        });
        match Value::any_of(kinds.collect::<Vec<_>>()) {
            Value::Never => unknown.into(),
            general => general,
        }
    }
}
