//! Finds what a parameter can hold, by running the code that calls its function.

use super::surveys::too_many_sources;
use crate::index::Usage;
use crate::infer::domain::{Argument, Value};
use crate::infer::eval::{Depth, InContext};
use crate::infer::interp::Interpreter;
use crate::infer::limits::{MAX_CALLERS, MAX_CONSTRUCTIONS};
use crate::ir::{Binding, ItemId};

impl Interpreter<'_> {
    /// Everything that the project passes for a parameter; nothing if it has no caller.
    pub fn passed_for(&mut self, function: ItemId, position: usize, class: Option<ItemId>) -> Value {
        let Some(calls) = self.passed_in_each_call(function, &[position], class) else {
            return too_many_sources((function, position));
        };
        Value::any_of(calls.into_iter().flatten())
    }

    /// What each call of a function passes for some of its parameters. None if there are too many callers.
    pub fn passed_in_each_call(
        &mut self,
        function: ItemId,
        positions: &[usize],
        class: Option<ItemId>,
    ) -> Option<Vec<Vec<Value>>> {
        let Some(code) = self.program.function(function).cloned() else { return Some(Vec::new()) };
        let mut callers = self.callers(function, class)?;
        callers.retain(|&caller| caller != function && self.is_runnable(caller));
        self.program.sort_by_name(&mut callers);
        let mut calls = Vec::new();
        for caller in callers {
            for (_, arguments) in self.survey(caller, None).calls.iter().filter(|(callee, _)| *callee == function) {
                if class.is_none_or(|class| constructs(arguments, class)) {
                    let values = self.aside(function, |this| this.match_arguments(&code, arguments));
                    let wanted = positions.iter().filter_map(|&position| values.get(position));
                    calls.push(wanted.map(|value| self.resolve(Depth::Call, value)).collect());
                }
            }
        }
        Some(calls)
    }

    /// None if there are too many.
    fn callers(&mut self, function: ItemId, class: Option<ItemId>) -> Option<Vec<ItemId>> {
        let program = self.program;
        let name = &program.item(function).name;
        let Some(owner) = class.or_else(|| program.owner(function)) else {
            return self.users(function, name, Usage::Call, MAX_CALLERS);
        };
        // A constructor, or a function that a declared type qualifies, is called by the name of its class.
        let usage = match program.is_constructor(function) {
            true => Usage::Call,
            false if program.binding_of(function) == Binding::Static && !self.is_open(function) => {
                Usage::Qualifier(name)
            }
            false => return self.users(function, name, Usage::Call, MAX_CALLERS),
        };
        let mut callers = self.users(owner, &program.item(owner).name, usage, MAX_CONSTRUCTIONS)?;
        let class = self.extended(owner).unwrap_or(owner);
        for &block in &self.lineage(class).classes {
            callers.extend(
                program
                    .children(block)
                    .map(|(method, _)| method)
                    .filter(|&method| program.uses_own_class(method, usage)),
            );
        }
        Some(callers)
    }
}

fn constructs(arguments: &[Argument], class: ItemId) -> bool {
    let Some(Value::Object(made)) = arguments.first().map(|receiver| &receiver.value) else { return false };
    made.among.as_ref().is_some_and(|among| among.contains(&class))
}
