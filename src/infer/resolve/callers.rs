//! Finds what a parameter can hold, by running the code that calls its function.

use crate::infer::domain::{Symbol, Value, hash};
use crate::infer::eval::{Depth, InContext};
use crate::infer::interp::Interpreter;
use crate::infer::limits::{MAX_SEARCH_STEPS, MAX_SOURCES};
use crate::infer::state::Mode;
use crate::ir::{Binding, ItemId};
use crate::lang::Usage;

impl Interpreter<'_> {
    /// Everything that the project passes for a parameter; nothing if it has no caller, or too many.
    pub fn passed_for(&mut self, function: ItemId, position: usize, class: Option<ItemId>) -> Value {
        let Some(code) = self.program.function(function).cloned() else { return Value::Never };
        let callers = self.callers(function, class);
        if callers.len() > MAX_SOURCES {
            return Value::Never;
        }
        let mut passed = Vec::new();
        for caller in callers.into_iter().filter(|&caller| caller != function) {
            if self.known.sources.steps > MAX_SEARCH_STEPS {
                passed.push(Symbol::new(hash((function, position)), "value").into());
                break;
            }
            if !self.is_runnable(caller) {
                continue;
            }
            for (_, arguments) in self.survey(caller, None).calls.iter().filter(|(callee, _)| *callee == function) {
                let is_of = |class: ItemId| matches!(arguments.first().map(|it| &it.value), Some(Value::Object(made)) if made.among.as_ref().is_some_and(|among| among.contains(&class)));
                if class.is_none_or(is_of) {
                    let values = self.aside(function, Mode::Lookup, |this| this.match_arguments(&code, arguments));
                    passed
                        .extend(values.and_then(|(values, _)| Some(self.resolve(Depth::Call, values.get(position)?))));
                }
            }
        }
        Value::any_of(passed)
    }

    fn callers(&mut self, function: ItemId, class: Option<ItemId>) -> Vec<ItemId> {
        let program = self.program;
        let name = &program.item(function).name;
        let Some(owner) = class.or_else(|| program.owner(function)) else {
            return self.users(function, name, Usage::Call);
        };
        // A constructor, or a function that a declared type qualifies, is called by the name of its class.
        let usage = match program.is_constructor(function) {
            true => Usage::Call,
            false if program.binding_of(function) == Binding::Static && !self.is_open(function) => {
                Usage::Qualifier(name)
            }
            false => return self.users(function, name, Usage::Call),
        };
        let mut callers = self.users(owner, &program.item(owner).name, usage);
        let class = self.extended(owner).unwrap_or(owner);
        for &block in &self.lineage(class).classes {
            callers.extend(
                program.children(block).map(|(method, _)| method).filter(|&method| program.calls_own(method, name)),
            );
        }
        callers
    }
}
