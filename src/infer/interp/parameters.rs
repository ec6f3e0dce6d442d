//! Gives each parameter of a function its value.

use super::Interpreter;
use crate::infer::domain::{Argument, Entry, Presence, Symbol, Value};
use crate::infer::eval::MakesValues;
use crate::ir;
use crate::ir::{Function, ParameterKind, written_name};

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
