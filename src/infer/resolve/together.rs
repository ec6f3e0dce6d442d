//! Keeps the arguments of one call together. Looked up one by one, they would combine into keys that no call makes.

use super::symbols::within;
use crate::base::source::Span;
use crate::infer::domain::{Origin, Symbol, TextPart, Value, hash};
use crate::infer::eval::MakesValues;
use crate::infer::interp::{Interpreter, Query};
use crate::infer::state::Mode;
use crate::ir::ItemId;

/// A part of a text that has several texts as its values, each of which some call passes for one parameter.
struct Passed {
    part: usize,
    /// The function, the class that it constructs, and the instance that holds what it was given.
    call: (ItemId, Option<ItemId>, Option<u64>),
    position: usize,
}

impl Interpreter<'_> {
    /// A text once for each call that supplies several of its parts. None if no call does.
    pub fn for_each_call(&mut self, text: &Value) -> Option<Value> {
        let Value::Text(parts) = text else { return None };
        let traceable = || parts.iter().enumerate().filter_map(|(at, part)| Some((at, traceable_in(part)?)));
        traceable().nth(1)?;
        let mut passed: Vec<_> = traceable().filter_map(|(at, symbol)| self.passed_part(at, symbol)).collect();
        let call = passed.first()?.call;
        passed.retain(|it| it.call == call);
        passed.get(1)?;

        let (function, class, _) = call;
        let positions: Vec<_> = passed.iter().map(|it| it.position).collect();
        let calls =
            self.value_of(Query::Origin(hash((function, class, &positions))), function, Mode::Lookup, |this| {
                let calls = this.passed_in_each_call(function, &positions, class)?;
                Some(Value::any_of(calls.into_iter().map(|values| this.list(values)).collect::<Vec<_>>()))
            })?;
        let filled = calls.alternatives().iter().map(|arguments| {
            let mut parts = parts.to_vec();
            for (nth, Passed { part, .. }) in passed.iter().enumerate() {
                let given = self.index(arguments, &Value::int(nth as i64), Span::default());
                let TextPart::Value(Value::Symbol(outer), style, name) = &parts[*part] else { return None };
                parts[*part] = TextPart::Value(within(&given, outer), *style, name.clone());
            }
            matches!(arguments, Value::List(_)).then(|| Value::Text(parts.into()))
        });
        filled.collect::<Option<Vec<_>>>().filter(|texts| !texts.is_empty()).map(Value::any_of)
    }

    fn passed_part(&mut self, part: usize, symbol: &Symbol) -> Option<Passed> {
        let Value::Choice(values) = self.value_at_origin(symbol) else { return None };
        let origin = match &symbol.origin {
            _ if !values.iter().all(|it| matches!(it, Value::Text(_))) => return None,
            Origin::Field(classes, name) => self.stored_in(classes, name).as_symbol()?.origin.clone(),
            other => other.clone(),
        };
        let Origin::Parameter(function, position, class) = origin else { return None };
        Some(Passed { part, call: (function, class, symbol.owner), position })
    }
}

fn traceable_in(part: &TextPart) -> Option<&Symbol> {
    if let TextPart::Value(Value::Symbol(symbol), ..) = part { symbol.is_traceable().then_some(symbol) } else { None }
}
