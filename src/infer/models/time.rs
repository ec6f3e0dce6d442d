//! Clocks, lengths of time, and the methods of numbers.

use super::builtins::{Reading, TimeMethod};
use crate::infer::domain::{Argument, Symbol, Value, arithmetic, unit_of};
use crate::infer::eval::{Eval, MakesValues};
use crate::infer::guess;
use crate::redis::pattern::Nature;
use crate::redis::pattern::{Population, Source};
use crate::trace::{Kind, Unit};

/// In the order in which they are given by position.
const MILLIS_IN: &[(&str, i64)] = &[
    ("days", 86_400_000),
    ("seconds", 1000),
    ("microseconds", 0),
    ("milliseconds", 1),
    ("minutes", 60_000),
    ("hours", 3_600_000),
    ("weeks", 604_800_000),
];

pub(super) fn read_clock(eval: &mut dyn Eval, Reading { unit, kind, digits }: Reading, function: &str) -> Value {
    let source = (guess::population_named(function) == Population::Calendar).then_some(Source::Calendar);
    Symbol { unit, kind, source, nature: Nature::Clock, bytes: digits, ..eval.fresh("time") }.into()
}

pub(super) fn duration_of_parts(arguments: &[Argument]) -> Value {
    duration(arguments.iter().enumerate().map(|(position, argument)| {
        let unit = match &argument.keyword {
            Some(keyword) => MILLIS_IN.iter().find(|(unit, _)| keyword == unit),
            None => MILLIS_IN.get(position),
        };
        (unit.map_or(0, |(_, millis)| *millis), &argument.value)
    }))
}

/// A constructor such as `from_secs` or `try_days`.
pub(super) fn duration_in_unit(constructor: &str, amount: &Value) -> Option<Value> {
    let stem = constructor
        .trim_start_matches("from_")
        .trim_start_matches("try_")
        .trim_end_matches("_f64")
        .strip_suffix('s')?;
    let (_, millis) = MILLIS_IN.iter().find(|(unit, _)| unit.starts_with(stem))?;
    Some(duration([(*millis, amount)]))
}

fn duration<'v>(terms: impl IntoIterator<Item = (i64, &'v Value)>) -> Value {
    let terms: Vec<_> = terms.into_iter().collect();
    let scaled = |(millis, amount): &(i64, &Value)| match amount {
        Value::Float(amount) => Some((amount * *millis as f64) as i64),
        other => other.as_int()?.checked_mul(*millis),
    };
    match terms.iter().try_fold(0i64, |sum, term| sum.checked_add(scaled(term)?)) {
        Some(millis) => Value::Int(millis, Unit::Duration),
        None => Symbol { unit: Unit::Duration, ..Symbol::derived("duration", terms.iter().map(|term| term.1)) }.into(),
    }
}

pub(super) fn time_method(receiver: &Value, method: TimeMethod, name: &str, arguments: &[Argument]) -> Option<Value> {
    let first = arguments.first().map(|argument| &argument.value);
    let converted = |unit: Unit, kind: Kind, divisor: i64| match receiver {
        Value::Int(millis, Unit::Duration) => Value::Int(millis / divisor, unit),
        _ => Symbol { unit, kind, ..Symbol::derived(name, [receiver]) }.into(),
    };
    let is_moment = unit_of(receiver) == Unit::Moment;
    Some(match (method, first) {
        (TimeMethod::Seconds, None) => {
            converted(if is_moment { Unit::AtSeconds } else { Unit::Seconds }, Kind::Unknown, 1000)
        }
        (TimeMethod::Millis, None) => converted(if is_moment { Unit::AtMillis } else { Unit::Millis }, Kind::Int, 1),
        (TimeMethod::TimestampInSeconds, None) => converted(Unit::AtSeconds, Kind::Unknown, 1),
        (TimeMethod::TimestampInMillis, None) => converted(Unit::AtMillis, Kind::Int, 1),
        // The time since the epoch is a point in time; the time since anything else is a length.
        (TimeMethod::Since(epoch), _) => {
            let is_epoch = [receiver]
                .into_iter()
                .chain(first)
                .any(|end| matches!(end, Value::External(path) if path.ends_with(epoch)));
            converted(if is_epoch { Unit::Moment } else { Unit::Duration }, Kind::Unknown, 1)
        }
        (TimeMethod::AsDate | TimeMethod::Format, _) if is_moment || method == TimeMethod::AsDate => Symbol {
            nature: Nature::Clock,
            source: is_coarse(receiver, name, first).then_some(Source::Calendar),
            name: "date".into(),
            ..Symbol::derived(name, [receiver].into_iter().chain(first))
        }
        .into(),
        (TimeMethod::Arithmetic(operator), Some(other)) => arithmetic(operator, receiver, other),
        (TimeMethod::Clamp, Some(other)) => {
            Symbol { unit: unit_of(receiver), ..Symbol::derived(name, [receiver, other]) }.into()
        }
        _ => return None,
    })
}

/// Whether a moment is spelt to the hour at most.
fn is_coarse(moment: &Value, method: &str, format: Option<&Value>) -> bool {
    const FINE_FIELDS: [&str; 8] = ["%M", "%S", "%s", "%f", "%T", "%R", "%X", "%c"];
    match format.and_then(Value::as_literal).filter(|format| format.contains('%')) {
        Some(format) => !FINE_FIELDS.iter().any(|field| format.contains(field)),
        None => {
            method.starts_with("date")
                || moment.as_symbol().is_some_and(|it| {
                    it.source == Some(Source::Calendar) || guess::population_named(&it.name) == Population::Calendar
                })
        }
    }
}
