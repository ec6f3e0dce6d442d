//! Steps into the project's functions with the caller's values, or stands in for those that are not followed.

use std::rc::Rc;
use std::sync::Arc;

use super::Interpreter;
use crate::base::source::Span;
use crate::infer::domain::{
    Argument, CallRecord, Closure, DeferredCallee, Entry, Inputs, Origin, Presence, Site, Symbol, Value, keys_among,
    named, with_unit_of,
};
use crate::infer::eval::{Eval, InContext, MakesCalls, MakesValues, Verdict};
use crate::infer::guess;
use crate::infer::limits::MAX_CALL_DEPTH;
use crate::infer::state::{Flow, Role, Run};
use crate::ir::{Expr, ExprKind, Function, ItemId, ParameterKind, Protocol};
use crate::lang;
use crate::trace::Cause;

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
            // A function that is checked alone is checked with its decorators.
            if closure.code.is_none()
                && self.has_redis_decorator(item)
                && self.leads().is_heavy(item)
                && let Verdict::Apart(inputs) = (self.facts.policy)(self, item, &arguments, site)
            {
                self.run.observations.passed_over.push(item);
                return self.leave_apart(item, closure, &arguments, site, inputs);
            }
            if let Some(decorated) = closure.code.is_none().then(|| self.decorated(item, closure)).flatten() {
                return self.call(&decorated, arguments, site);
            }
            self.note_call(item, &arguments);
            let verdict = (self.facts.policy)(self, item, &arguments, site);
            if !matches!(verdict, Verdict::Follow) {
                self.run.observations.passed_over.push(item);
            }
            match verdict {
                Verdict::Follow if let Some(result) = self.defer_call(closure, &arguments, site) => return result,
                Verdict::Follow => {}
                Verdict::PassOver => return self.unfollowed(closure, &arguments, site, None),

                Verdict::Apart(inputs) => return self.leave_apart(item, closure, &arguments, site, inputs),
                Verdict::Gives(client) => return client,
                Verdict::PutOff => return self.put_off(closure, &arguments, site),
                Verdict::Repeat => {
                    if self.leads().has_function(item) && self.run.recorder.trace.cuts.is_empty() {
                        self.cut_trace(site.span(), Cause::Steps, Vec::new());
                    }
                    return self.unfollowed(closure, &arguments, site, None);
                }
            }
        }
        self.follow_call(closure, arguments, site)
    }

    pub fn follow_call(&mut self, closure: &Closure, arguments: Vec<Argument>, site: &Site) -> Value {
        let Some(function) = self.code_of(closure) else { return self.unfollowed(closure, &arguments, site, None) };
        if self.run.stack.frames.iter().any(|frame| frame.function.is_some() && frame.function == closure.item) {
            let keys = keys_among(&arguments);
            if !keys.is_empty() && closure.item.is_some_and(|item| self.leads().opening(item).is_some()) {
                self.lose_track(
                    site.span(),
                    Cause::Recursion,
                    keys.into_iter().filter(|key| !self.was_passed(key)).collect(),
                );
            }
            return self.unfollowed(closure, &arguments, site, None);
        }
        if self.run.stack.frames.len() > MAX_CALL_DEPTH {
            return self.cut_off(closure, &arguments, site, Cause::CallDepth);
        }
        if self.run.is_far_out_of_steps() && self.frame().role != Role::Base && closure.item.is_some() {
            return self.cut_off(closure, &arguments, site, Cause::Steps);
        }
        self.enter(closure, &function, arguments, site)
    }

    /// Whether some call on the way here was given this value.
    fn was_passed(&self, value: &Value) -> bool {
        self.run
            .stack
            .frames
            .iter()
            .flat_map(|frame| &frame.call)
            .flat_map(|call| &call.arguments)
            .any(|it| it.value.is(value))
    }

    /// Stands in for a call that a limit keeps from being followed.
    fn cut_off(&mut self, closure: &Closure, arguments: &[Argument], site: &Site, cause: Cause) -> Value {
        let lead = closure.item.filter(|&item| self.leads().has_function(item));
        self.run.observations.passed_over.extend(closure.item);
        if lead.is_some_and(|lead| self.leads().is_closed(lead)) {
            self.cut_trace(site.span(), cause, Vec::new());
        } else if lead.is_some() || arguments.iter().any(|argument| argument.value.holds_client()) {
            self.cut_trace(site.span(), cause, keys_among(arguments));
            // The search for callers must go on, or the key that they pass would never meet this gap.
            arguments.iter().for_each(|argument| self.note_opening(&argument.value));
            self.run.observations.effective.extend(self.run.stack.functions());
        }
        self.run.observations.cut_offs.extend(lead);
        self.unsettle_receiver(closure);
        self.unfollowed(closure, arguments, site, Some(Cause::LongHelper))
    }

    /// Stands in for a call whose function is checked as a root of its own.
    fn leave_apart(
        &mut self,
        item: ItemId,
        closure: &Closure,
        arguments: &[Argument],
        site: &Site,
        inputs: Inputs,
    ) -> Value {
        let is_plain = self.leads().opening(item).is_some_and(|opening| opening.indirection == 0);
        let Run { stack, observations, .. } = &mut self.run;
        observations.apart.push((site.span(), item));
        observations.cut_offs.push(item);
        observations.open |= inputs;

        observations.is_plainly_open |=
            is_plain && arguments.iter().any(|it| it.value.inputs() & inputs != 0 && it.value.has_parameter());
        if inputs != 0 {
            observations.effective.extend(stack.functions());
        }
        self.unsettle_receiver(closure);
        if !site.is_used || !self.leads().is_giver(item) {
            return self.put_off(closure, arguments, site);
        }
        self.deferred_result(&self.program.item(item).name, DeferredCallee::Function(closure.clone()), arguments, site)
    }

    /// Stands in for a call that is made only if its result ends up in a key or a TTL.
    fn put_off(&mut self, closure: &Closure, arguments: &[Argument], site: &Site) -> Value {
        let origin = Origin::PutOff(self.deferred_call(DeferredCallee::Function(closure.clone()), arguments, site));
        let result = self.result_unseen(closure, arguments, site);
        self.with_declared_type(Symbol { origin, ..result }, closure, site)
    }

    /// An instance whose method was not followed may have any of its fields changed.
    fn unsettle_receiver(&mut self, closure: &Closure) {
        if let Some(Value::Object(object)) = &closure.receiver
            && object.created.is_some_and(|created| !self.is_shared(created))
        {
            object
                .fields
                .borrow_mut()
                .retain(|(_, value)| !value.is_constant() || value.as_literal().is_some_and(|text| !text.is_empty()));
        }
    }

    fn unfollowed(&mut self, closure: &Closure, arguments: &[Argument], site: &Site, cut: Option<Cause>) -> Value {
        let result = self.result_unseen(closure, arguments, site);
        self.with_declared_type(Symbol { cut, ..result }, closure, site)
    }

    /// Gives a call that is not followed the effects that it may have on its arguments, and makes up its result.
    fn result_unseen(&mut self, closure: &Closure, arguments: &[Argument], site: &Site) -> Symbol {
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
        if let Some(function) = (!self.semantics().is_lowered_lazily).then(|| self.code_of(closure)).flatten() {
            self.hand_back(&function, arguments, None);
        }
        let result = Symbol::derived(&name, arguments.iter().map(|argument| &argument.value));
        // What a function makes of a request is seldom the request's own text.
        Symbol { source: None, ..result }
    }

    fn with_declared_type(&mut self, result: Symbol, closure: &Closure, site: &Site) -> Value {
        let function = site.is_used.then(|| self.code_of(closure)).flatten();
        self.as_returned(result.into(), function.as_deref(), closure.home)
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
        let (guards, was_locked) = (self.run.recorder.guards.len(), self.run.recorder.is_locked);
        let sent = self.run.recorder.trace.accesses.len();
        let outer = self.run.stack.frames.iter().find(|frame| Some(frame.started) == closure.outer);
        let mut locals = outer.map_or(&closure.captured[..], |frame| &frame.locals.0).to_vec();
        locals.reserve(function.parameters.len() + 4);
        self.push_frame(closure.home, closure.language);
        (self.frame_mut().locals.0, self.frame_mut().outer) = (locals, closure.outer);
        let values = self.match_arguments(function, &arguments);
        for (parameter, value) in function.parameters.iter().zip(values) {
            let value = self.as_passed_ttl(value, parameter, closure.item);
            let value = match &parameter.annotation {
                Some(declared) if matches!(parameter.kind, ParameterKind::Plain | ParameterKind::KeywordOnly) => {
                    let value = self.converted(&value, declared, closure.home, site).unwrap_or(value);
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
        let lent = if function.parameters.iter().any(|it| it.is_lent) { arguments.clone() } else { Vec::new() };
        let passed = arguments.into_iter().skip(usize::from(closure.receiver.is_some())).collect();
        frame.call = is_item.then(|| Rc::new(CallRecord { site: site.span(), arguments: passed }));

        let last = if function.returns_body { self.eval(&function.body) } else { self.run_statement(&function.body) };
        self.run.recorder.guards.truncate(guards);
        let Some(frame) = self.run.stack.frames.pop() else { return Value::Never };
        self.run.observations.entered.extend(closure.item);
        self.hand_back(function, &lent, Some(&frame.locals));
        let result = match (frame.yielded, frame.returned.join(last)) {
            (Some(yielded), _) => Value::List(yielded),
            (None, Value::Never) if lang::semantics(closure.language).are_errors_values => Value::Failure,
            (None, Value::Never) => Value::None,
            (None, result) => result,
        };
        // A lock that a function takes to fetch a connection, or what holds one, is gone when it returns.
        let has_sent_nothing = self.run.recorder.trace.accesses.len() == sent;
        let is_handle = |value: &Value| match value {
            Value::Object(object) => self.reaches_redis(&self.program.item(object.class).name) && has_sent_nothing,
            _ => value.as_client().is_some_and(|client| client.batch.is_none()),
        };
        if self.run.recorder.is_locked != was_locked && result.alternatives().iter().any(is_handle) {
            self.run.recorder.is_locked = was_locked;
        }
        // An abstract method says nothing of what its overrides return.
        let result = if result.is_absent() && frame.flow == Flow::Raise { self.unknown() } else { result };
        let result = self.as_returned(result, Some(function), closure.home);
        if let (Some(Value::Object(object)), true) = (&frame.receiver, Protocol::Text.is(&function.name)) {
            self.note_rendering(object.id, &result);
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
        if self.frame().flow == Flow::Normal { Value::None } else { Value::Never }
    }
}
