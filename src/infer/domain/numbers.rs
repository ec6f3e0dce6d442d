//! Arithmetic on constants and ranges, and what it does to units of time.

use super::symbol::{Origin, Symbol};
use super::text::TextPart;
use super::value::{Value, agreed};
use crate::infer::guess;
use crate::infer::limits::MAX_REPEATED_TEXT;
use crate::ir::Operator;
use crate::redis::pattern::Nature;
use crate::redis::pattern::Source;
use crate::trace::{Kind, Taint, Unit};

const MILLIS_PER_SECOND: i64 = 1000;
const SECONDS_PER_HOUR: i64 = 3600;

/// Whether a value is neither none nor a failure, if that is certain.
pub(crate) fn is_surely_present(value: &Value) -> Option<bool> {
    match value {
        Value::Symbol(symbol) if symbol.is_present => Some(true),
        Value::Symbol(symbol) => {
            (symbol.kind != Kind::Unknown && symbol.taint.is_none() && symbol.range.is_some()).then_some(true)
        }
        Value::External(_) => None,
        Value::Object(object) if object.created.is_none() => None,
        other => Some(!other.is_absent()),
    }
}

pub(crate) fn kind_of(value: &Value) -> Kind {
    let kinds = value.alternatives().iter().filter(|value| !value.is_absent()).map(|value| match value {
        Value::Int(..) => Some(Kind::Int),
        Value::Float(_) => Some(Kind::Float),
        Value::Bool(_) => Some(Kind::Flag),
        Value::Text(_) => Some(Kind::Text),
        Value::Symbol(symbol) => Some(symbol.kind),
        _ => None,
    });
    agreed(kinds).unwrap_or_default()
}

pub(crate) fn unit_of(value: &Value) -> Unit {
    // A bare constant beside a value is its fallback, in the same unit.
    let is_silent =
        |value: &Value| value.is_absent() || matches!(value, Value::Int(_, Unit::Unknown) | Value::External(_));
    let units = value.alternatives().iter().filter(|value| !is_silent(value)).map(|value| match value {
        Value::Int(_, unit) => Some(*unit),
        Value::Symbol(symbol) => Some(symbol.unit),
        _ => None,
    });
    agreed(units).unwrap_or_default()
}

fn range_of(value: &Value) -> Option<(i64, i64)> {
    value.as_int().map(|number| (number, number)).or_else(|| value.as_symbol()?.range)
}

pub(crate) fn repeated(text: &Value, times: &Value) -> Option<Value> {
    let (Value::Text(parts), literal, times) = (text, text.as_literal()?, times.as_int()?) else { return None };
    let (TextPart::Literal(_, span, _), bytes) = (parts.first()?, times.max(0).checked_mul(literal.len() as i64)?)
    else {
        return None;
    };
    Some(match bytes <= MAX_REPEATED_TEXT {
        true => Value::text(&literal.repeat(times.clamp(0, MAX_REPEATED_TEXT) as usize), *span),
        false => Symbol { bytes: Some(bytes as u64), ..Symbol::derived("text", [text]) }.of_kind(Kind::Text).into(),
    })
}

pub(crate) fn arithmetic(operator: Operator, a: &Value, b: &Value) -> Value {
    let unit = unit_after(operator, a, b);
    if let Some(constant) = fold(operator, a, b, unit) {
        return constant;
    }
    let is_positive = |value: &Value| value.as_symbol().is_some_and(|symbol| symbol.is_positive());
    match operator {
        Operator::Less if a.as_int() == Some(0) && is_positive(b) => return Value::Bool(true),
        Operator::LessOrEqual if is_positive(a) && b.as_int() == Some(0) => return Value::Bool(false),
        _ => {}
    }
    let mut symbol = Symbol { unit, ..Symbol::derived("n", [a, b, &Value::int(operator as i64)]) };
    if matches!(operator, Operator::Less | Operator::LessOrEqual) {
        return symbol.of_kind(Kind::Flag).into();
    }
    let kinds = [kind_of(a), kind_of(b)];
    symbol.kind = match kinds {
        _ if kinds.contains(&Kind::Float) || (operator == Operator::DivideExactly && kinds[1] == Kind::Int) => {
            Kind::Float
        }
        [Kind::Int, Kind::Int] => Kind::Int,
        _ => Kind::Unknown,
    };
    let varying = [a, b].into_iter().find_map(|operand| operand.alternatives().iter().find_map(Value::as_symbol));
    if let Some(varying) = varying.filter(|_| a.is_constant() || b.is_constant()) {
        (symbol.name, symbol.count) = (varying.name.clone(), varying.count);
        symbol.nature =
            if matches!(varying.nature, Nature::Finite | Nature::Bucket) { varying.nature } else { symbol.nature };
        let default = |value: &Value| {
            value.as_symbol().and_then(|symbol| symbol.default.clone()).unwrap_or_else(|| value.clone())
        };
        symbol.default = fold(operator, &default(a), &default(b), unit);
    }
    let (ranges, divisor) = (range_of(a).zip(range_of(b)), b.as_int().filter(|&divisor| divisor > 0));
    match operator {
        Operator::BitOr => {
            (symbol.taint, symbol.count) = (symbol.taint.map(|taint| Taint { is_changed: true, ..taint }), None);
        }
        Operator::Add | Operator::Subtract => {
            // Two parts of one reply add up to nothing new.
            let is_changed = a.taint().map(|it| it.call) != b.taint().map(|it| it.call);
            symbol.taint = symbol.taint.map(|taint| Taint { is_changed: taint.is_changed || is_changed, ..taint });
            let shift = b
                .as_int()
                .and_then(|by| i16::try_from(by).ok()?.checked_mul(if operator == Operator::Add { 1 } else { -1 }));
            symbol.least = a.as_symbol().and_then(|a| a.least?.checked_add_signed(shift?));
            symbol.range = ranges.and_then(|((a_low, a_high), (b_low, b_high))| match operator {
                Operator::Add => a_low.checked_add(b_low).zip(a_high.checked_add(b_high)),
                _ => a_low.checked_sub(b_high).zip(a_high.checked_sub(b_low)),
            });
        }
        Operator::Multiply => {
            symbol.range = ranges
                .filter(|(a, b)| a.0 >= 0 && b.0 >= 0)
                .and_then(|(a, b)| a.0.checked_mul(b.0).zip(a.1.checked_mul(b.1)));
        }
        Operator::Divide => {
            symbol.range = range_of(a).zip(divisor).map(|((low, high), divisor)| (low / divisor, high / divisor));
            symbol.count = symbol.count.zip(divisor).map(|(count, divisor)| count.div_ceil(divisor as u64));
            if unit_of(a) == Unit::AtSeconds && divisor.is_some_and(|seconds| seconds >= SECONDS_PER_HOUR) {
                symbol.source = Some(Source::Calendar);
            }
        }
        Operator::Remainder | Operator::BitAnd => {
            let high = divisor.map(|divisor| if operator == Operator::BitAnd { divisor } else { divisor - 1 });
            let values = divisor.map(|it| if operator == Operator::BitAnd { 1 << it.count_ones() } else { it as u64 });
            symbol.range = high.map(|high| (0, high));
            symbol.count = values.map(|values| values.min(symbol.count.unwrap_or(values)));
            // An unknown left side may be a template, whose result is no bucket.
            if divisor.is_some() || kinds.contains(&Kind::Int) || a.nature() == Some(Nature::Digest) {
                (symbol.nature, symbol.kind) = (Nature::Bucket, Kind::Int);
            } else {
                symbol.is_wide = true;
            }
        }
        _ => symbol.count = None,
    }
    Symbol { origin: Origin::Unknown, ..symbol }.into()
}

fn fold(operator: Operator, a: &Value, b: &Value, unit: Unit) -> Option<Value> {
    let as_float = |value: &Value| {
        if let Value::Float(number) = value { Some(*number) } else { value.as_int().map(|number| number as f64) }
    };
    let (x, y) = as_float(a).zip(as_float(b))?;
    let whole = a.as_int().zip(b.as_int()).and_then(|(a, b)| match operator {
        Operator::Add => a.checked_add(b),
        Operator::Subtract => a.checked_sub(b),
        Operator::Multiply => a.checked_mul(b),
        Operator::Divide => a.checked_div_euclid(b),
        Operator::DivideExactly if a.checked_rem(b) == Some(0) => a.checked_div(b),
        Operator::Remainder => a.checked_rem_euclid(b),
        Operator::Power => a.checked_pow(b.try_into().ok()?),
        Operator::BitAnd => Some(a & b),
        _ => None,
    });
    Some(match (whole, operator) {
        (Some(number), _) => Value::Int(number, unit),
        (None, Operator::Less) => Value::Bool(x < y),
        (None, Operator::LessOrEqual) => Value::Bool(x <= y),
        (None, Operator::Add) => Value::Float(x + y),
        (None, Operator::Subtract) => Value::Float(x - y),
        (None, Operator::Multiply) => Value::Float(x * y),
        (None, Operator::DivideExactly) => Value::Float(x / y),
        _ => return None,
    })
}

/// Whether a thousand times this value is meant as milliseconds: it is whole minutes, or is named as a lifetime.
fn counts_seconds(value: &Value) -> bool {
    match value {
        Value::Int(number, _) => (60..=31 * 86_400).contains(number) && number % 60 == 0,
        Value::Symbol(symbol) => guess::is_lifetime(&symbol.name),
        _ => false,
    }
}

fn unit_after(operator: Operator, a: &Value, b: &Value) -> Unit {
    use Unit::{AtMillis, AtSeconds, Duration, Millis, Moment, Seconds, Unknown};
    let is_thousand =
        |value: &Value| value.as_int() == Some(MILLIS_PER_SECOND) || matches!(value, Value::Float(1000.0));
    match (operator, unit_of(a), unit_of(b)) {
        (Operator::Subtract, AtSeconds, AtSeconds) => Seconds,
        (Operator::Subtract, AtMillis, AtMillis) => Millis,
        (Operator::Subtract, Moment, Moment) | (Operator::Subtract, Unknown, Moment) => Duration,
        // An unknown operand may be a point in time too, unless it is a constant.
        (Operator::Subtract, at @ (AtSeconds | AtMillis | Moment), other) if other != Unknown || b.is_constant() => at,
        (Operator::Subtract, _, AtSeconds | AtMillis) | (Operator::Subtract, AtSeconds | AtMillis | Moment, _) => {
            Unknown
        }
        (Operator::Add, at @ (AtSeconds | AtMillis | Moment), _)
        | (Operator::Add, _, at @ (AtSeconds | AtMillis | Moment)) => at,
        (Operator::Add | Operator::Subtract, a_unit, b_unit)
            if a_unit == b_unit || b.is_constant() && b_unit == Unknown =>
        {
            a_unit
        }
        (Operator::Multiply, Duration, Unknown) | (Operator::Multiply, Unknown, Duration) => Duration,
        (Operator::Multiply, unit, _) | (Operator::Multiply, _, unit)
            if unit != Unknown && (is_thousand(a) || is_thousand(b)) =>
        {
            match unit {
                Seconds => Millis,
                AtSeconds => AtMillis,
                _ => Unknown,
            }
        }
        (Operator::Multiply, Unknown, Unknown)
            if is_thousand(a) && counts_seconds(b) || is_thousand(b) && counts_seconds(a) =>
        {
            Millis
        }
        (Operator::Divide | Operator::DivideExactly, unit, _) if is_thousand(b) => match unit {
            Millis => Seconds,
            AtMillis => AtSeconds,
            _ => Unknown,
        },
        _ => Unknown,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn measured(unit: Unit) -> Value {
        Symbol { unit, ..Symbol::new(unit as u64, "x") }.into()
    }

    #[test]
    fn units_follow_the_arithmetic() {
        let unit = |operator, a, b: &Value| unit_of(&arithmetic(operator, &measured(a), b));
        assert_eq!(unit(Operator::Add, Unit::AtSeconds, &Value::int(60)), Unit::AtSeconds);
        assert_eq!(unit(Operator::Subtract, Unit::AtSeconds, &measured(Unit::AtSeconds)), Unit::Seconds);
        assert_eq!(unit(Operator::Subtract, Unit::AtSeconds, &measured(Unit::Unknown)), Unit::Unknown);
        assert_eq!(unit(Operator::Multiply, Unit::Seconds, &Value::int(1000)), Unit::Millis);
        assert_eq!(unit(Operator::Divide, Unit::AtMillis, &Value::int(1000)), Unit::AtSeconds);
    }

    proptest! {
        #![proptest_config(crate::base::testing::seeded(256))]

        #[test]
        fn a_range_holds_every_result(low in 0..50i64, width in 0..50i64, operand in 1..50i64, operator in prop::sample::select(&[Operator::Add, Operator::Subtract, Operator::Multiply, Operator::Divide, Operator::Remainder, Operator::BitAnd][..])) {
            let any = Symbol { range: Some((low, low + width)), ..Symbol::new(1, "n") }.of_kind(Kind::Int).into();
            let (least, most) = range_of(&arithmetic(operator, &any, &Value::int(operand))).unwrap();
            for number in low..=low + width {
                let result = arithmetic(operator, &Value::int(number), &Value::int(operand)).as_int().unwrap();
                prop_assert!((least..=most).contains(&result));
            }
        }
    }
}
