//! Gives each parameter of a function its value.

use super::Interpreter;
use crate::infer::domain::{Argument, Entry, Presence, Symbol, Value, external_symbol};
use crate::infer::eval::{Depth, Eval, InContext, MakesValues};
use crate::infer::guess;
use crate::infer::state::Role;
use crate::ir;
use crate::ir::{ExprKind, Function, ParameterKind, written_name};

impl Interpreter<'_> {
    /// The value of each parameter. Defaults are evaluated in the current frame.
    pub fn match_arguments(&mut self, function: &Function, arguments: &[Argument]) -> Vec<Value> {
        let mut positional = arguments.iter().filter(|argument| argument.keyword.is_none()).peekable();
        let unknown_keywords = arguments.iter().find(|argument| argument.keyword.as_deref() == Some(""));
        let mut values = Vec::with_capacity(function.parameters.len());
        for parameter in &function.parameters {
            let name = written_name(&parameter.name);
            let by_keyword = arguments.iter().rev().find(|argument| argument.keyword.as_deref() == Some(name));
            let given = match parameter.kind {
                ParameterKind::Rest => {
                    let rest = positional
                        .by_ref()
                        .map(|argument| Entry::item(argument.value.clone(), argument.presence))
                        .collect();
                    values.push(Value::List(self.sequence(rest)));
                    continue;
                }
                ParameterKind::Keywords => {
                    let is_spare = |it: &&Argument| {
                        it.keyword
                            .as_ref()
                            .is_some_and(|keyword| function.parameters.iter().all(|other| other.name != *keyword))
                    };
                    let entries = self.map_entries(&arguments.iter().filter(is_spare).cloned().collect::<Vec<_>>());
                    values.push(Value::Map(self.sequence(entries)));
                    continue;
                }
                ParameterKind::Plain if by_keyword.is_none() => {
                    positional.next_if(|it| !matches!(it.presence, Presence::Many(_)))
                }
                _ => by_keyword,
            };
            let spread =
                positional.peek().copied().filter(|_| parameter.kind == ParameterKind::Plain).or(unknown_keywords);
            values.push(match (given, spread) {
                (Some(given), _) if given.presence == Presence::Once => given.value.clone(),
                (None, Some(spread)) => {
                    let unknown = Symbol {
                        inputs: spread.value.inputs(),
                        is_parameter: spread.value.has_parameter(),
                        is_named: true,
                        ..self.fresh(name)
                    };
                    self.optional(unknown, parameter)
                }
                _ => {
                    let default = parameter.default.as_ref().map(|default| self.eval(default));
                    let default =
                        default.map(|value| if matches!(value, Value::None) { Value::Omitted } else { value });
                    match given.map(|given| given.value.clone()).unwrap_or_default().join(default.unwrap_or_default()) {
                        Value::Never => self.fresh(name).into(),
                        value => value,
                    }
                }
            });
        }
        values
    }

    /// A caller that passes a wrapper's optional TTL means one, just as it does when it passes one to a client.
    pub fn as_passed_ttl(&mut self, value: Value, parameter: &ir::Parameter, wrapper: Option<ir::ItemId>) -> Value {
        let is_optional =
            parameter.default.as_ref().is_some_and(|it| matches!(it.kind, ExprKind::None | ExprKind::Int(0)));
        let is_passed = self.is_recording() && self.frame().role == Role::Callee;
        // The leads are asked last, since a root runs again whenever they would answer otherwise.
        let is_wrapper = || wrapper.is_some_and(|item| self.leads().has_function(item));
        if !(is_optional && is_passed && guess::is_ttl(written_name(&parameter.name)) && is_wrapper()) {
            return value;
        }
        let meant = value.alternatives().iter().map(|given| {
            let symbol = match given {
                Value::Symbol(symbol) if symbol.taint.is_none() => Symbol::clone(symbol),
                Value::External(path) => external_symbol(path),
                _ => return given.clone(),
            };
            let found = self.resolve(Depth::Number, given);
            let is_none =
                |it: &Value| it.as_symbol().and_then(|it| it.default.as_ref()).unwrap_or(it).truth() == Some(false);
            match found.alternatives().iter().any(is_none) {
                true => given.clone(),
                false => Symbol { is_present: true, least: Some(1), ..symbol }.into(),
            }
        });
        Value::any_of(meant.collect::<Vec<_>>())
    }

    /// What a parameter holds when a caller that is not known may or may not pass it.
    pub fn optional(&mut self, symbol: Symbol, parameter: &ir::Parameter) -> Value {
        match parameter.default.as_ref().map(|default| self.eval(default)) {
            Some(Value::None) => Value::from(symbol).join(Value::Omitted),
            Some(injected)
                if injected.alternatives().iter().any(|it| matches!(it, Value::Client(_) | Value::Object(_))) =>
            {
                injected
            }
            Some(default) => Symbol { default: Some(default), ..symbol }.into(),
            None => symbol.into(),
        }
    }
}
