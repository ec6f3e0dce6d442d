//! Runs a function or a module body that has no caller in hand.

use std::rc::Rc;

use super::{Engine, Interpreter};
use crate::base::Name;
use crate::base::source::Span;
use crate::infer::domain::{Argument, Closure, Object, Origin, Presence, Site, Symbol, Value, hash, input_at};
use crate::infer::eval::{InContext, MakesCalls, TakesPaths};
use crate::infer::state::Flow;
use crate::ir::{Binding, Function, ItemId, ParameterKind, Protocol, written_name};
use crate::trace::{Branch, Cause, Guard};

impl Interpreter<'_> {
    /// A class with too many subclasses is taken alone. A method of it that sends commands is then also run for each of
    /// them in turn, since each may have keys of its own.
    pub fn run_for_every_class(&mut self, function: ItemId) -> Value {
        let result = self.run_function(function, None);
        let sends =
            !self.run.recorder.trace.accesses.is_empty() && self.program.binding_of(function) != Binding::Static;
        let Some(class) = self.program.owner(function).filter(|_| sends).and_then(|owner| self.extended(owner)) else {
            return result;
        };
        if !self.is_taken_alone(class) {
            return result;
        }
        let mut heirs = self.descendants(class, u16::MAX.into()).split_off(1);
        heirs.retain(|&heir| self.find_member(heir, &self.program.item(function).name) == Some(function));
        let branch =
            self.open_branch(Branch { live_arms: (0..=u16::MAX).take(heirs.len()).collect(), ..Branch::default() });
        for (arm, heir) in (0..=u16::MAX).zip(heirs) {
            let depth = self.run.recorder.guards.len();
            self.run.recorder.guards.push(Guard { branch, arm });
            self.run_function(function, Some(heir));
            self.run.recorder.guards.truncate(depth);
        }
        result
    }

    /// Calls a function with symbols for its parameters, then the closures in it that nothing called.
    pub fn run_function(&mut self, item: ItemId, class: Option<ItemId>) -> Value {
        let Some(function) = self.program.function(item).cloned() else { return Value::Never };
        let receiver = self.own_receiver(item, &function, class);
        let arguments = self.symbolic_arguments(item, &function, receiver.is_some(), class);
        let closure = self.closure_of(item, receiver);
        let site = Site::at(function.span);
        let mut result = Value::Never;
        if self.is_recording() && self.has_redis_decorator(item) {
            // A parameter that is declared as a client is the decorator's to supply.
            let passed =
                arguments.iter().filter(|argument| !matches!(argument.value, Value::Client(_))).cloned().collect();
            result = self.call_closure(&closure, passed, &site);
        }
        if class.is_some() && self.is_recording() || !self.run.observations.entered.contains(&item) {
            result = self.call_closure(&Closure { code: Some(function), ..closure }, arguments, &site);
        }
        self.run_uncalled_closures(site.whole);
        result
    }

    fn run_uncalled_closures(&mut self, span: Span) {
        let mut next = 0;
        while let Some(closure) = self.run.stack.closures.get(next).cloned() {
            if self.run.is_far_out_of_steps() {
                return self.cut_trace(span, Cause::Steps, Vec::new());
            }
            if !closure.was_called.get() {
                self.maybe(None, |this| this.call_back(&closure.into(), Vec::new(), span));
            }
            next += 1;
        }
    }

    fn own_receiver(&mut self, item: ItemId, function: &Function, class: Option<ItemId>) -> Option<Value> {
        let owner = self.program.owner(item).filter(|_| function.binding != Binding::Static)?;
        let id = hash(("self", owner));
        let Some(declaring) = self.extended(owner) else {
            return Some(self.typed(self.extended_type(owner)?, self.program.parent(owner), &Symbol::new(id, "self")));
        };
        let among = match class {
            Some(class) => Rc::from([class]),
            None => {
                let name = &self.program.item(item).name;
                let inheriting: Rc<[_]> = self
                    .family(declaring)
                    .iter()
                    .copied()
                    .filter(|&it| self.find_member(it, name) == Some(item))
                    .collect();
                if inheriting.is_empty() { self.family(declaring) } else { inheriting }
            }
        };
        let fields = self.new_fields();
        self.run.receiver = Some(fields.clone());
        let object = Rc::new(Object {
            id,
            class: class.unwrap_or(declaring),
            among: Some(among),
            created: None,
            fields,
            inputs: 0,
            taint: None,
        });
        Some(if function.binding == Binding::Class { Value::Class(object) } else { Value::Object(object) })
    }

    fn symbolic_arguments(
        &mut self,
        item: ItemId,
        function: &Function,
        has_receiver: bool,
        class: Option<ItemId>,
    ) -> Vec<Argument> {
        let parameters = function.parameters.iter().enumerate().skip(usize::from(has_receiver));
        let arguments = parameters.map(|(position, parameter)| {
            let name = written_name(&parameter.name);
            let mut symbol =
                Symbol { is_named: true, ..Symbol::new(hash((item, position)), name.trim_start_matches('_')) };
            if self.is_recording() {
                (symbol.inputs, symbol.is_parameter) = (input_at(position), parameter.kind != ParameterKind::Keywords);
            } else {
                symbol.origin =
                    Origin::Parameter(item, position, class.filter(|_| Protocol::Construct.is(&function.name)));
            }
            let (keyword, presence) = match parameter.kind {
                ParameterKind::Plain => (None, Presence::Once),
                ParameterKind::KeywordOnly => (Some(name.into()), Presence::Once),
                ParameterKind::Rest => (None, Presence::Many(None)),
                ParameterKind::Keywords => (Some(Name::default()), Presence::Many(None)),
            };
            if presence != Presence::Once {
                (symbol.origin, symbol.is_item) = (Origin::Unknown, true);
            }
            let value = self.optional(symbol, parameter);
            let value = match &parameter.annotation {
                Some(declared) if presence == Presence::Once => self.declared(Some(value), declared, item),
                _ => value,
            };
            Argument { keyword, value, presence, span: function.span }
        });
        arguments.collect()
    }

    pub fn run_statements(&mut self, file: ItemId, statements: &[ItemId]) {
        self.push_frame(file, self.program.language_of(file));
        let program = self.program;
        for statement in statements.iter().filter_map(|&item| program.statement(item)) {
            self.discard(statement);
            self.frame_mut().flow = Flow::Normal;
        }
        self.run_uncalled_closures(program.item(file).span);
    }
}
