//! Operators: arithmetic with ranges and units of time, and comparisons.

use super::eval::flag;
use super::machine::Machine;
use super::symbol::{Origin, Symbol};
use super::value::{Entry, Presence, TextPart, Value, agreed};
use super::{Kind, Taint, Unit, naming};
use crate::base::Language;
use crate::base::source::Span;
use crate::ir::{Expr, Operator, Style};
use crate::redis::pattern::Nature;

const MILLIS_PER_SECOND: i64 = 1000;
/// A range this short is a finite set of values, such as shard numbers.
const MAX_FINITE: u64 = 16;
const MAX_REPEATED_TEXT: i64 = 256;

impl Machine<'_> {
    pub fn binary(&mut self, operator: Operator, left: (&Value, &Expr), right: (&Value, &Expr), span: Span) -> Value {
        let (a, b) = (left.0, right.0);
        let has = |value: &Value, test: fn(&Value) -> bool| value.alternatives().iter().any(test);
        let (is_text, is_list) = (|it: &Value| matches!(it, Value::Text(_)), |it: &Value| matches!(it, Value::List(_)));
        match operator {
            _ if matches!(a, Value::Never) || matches!(b, Value::Never) => Value::Never,
            Operator::Equal => flag(self.equals(a, b), if a.is_constant() { b } else { a }),
            Operator::In => self.contains(b, a, (left.1.span, span)),
            Operator::Add if has(a, is_list) || has(b, is_list) => {
                let entries = [self.entries(a), self.entries(b)].concat();
                Value::List(self.sequence(entries))
            }
            Operator::Add
                if has(a, is_text)
                    || has(b, is_text)
                    || may_be_text(a) && (may_be_text(b) || has(&self.peek(a), is_text)) =>
            {
                let part = |(value, expr): (&Value, &Expr)| {
                    TextPart::Value(value.clone(), Style::default(), naming::of_expr(expr))
                };
                self.concatenate([part(left), part(right)])
            }
            Operator::Remainder if self.language() == Language::Python && kind_of(a) != Kind::Int => {
                let template = if self.run.is_muted || (kind_of(b) == Kind::Int && b.is_constant()) {
                    self.force(a)
                } else {
                    self.resolve(a)
                };
                let usual = |it: &Value| {
                    it.as_symbol()
                        .and_then(|symbol| symbol.default.clone())
                        .filter(is_text)
                        .unwrap_or_else(|| it.clone())
                };
                let template = Value::any_of(template.alternatives().iter().map(usual));
                match has(&template, is_text) {
                    true => self.percent_format(&template, b),
                    false => arithmetic(operator, a, b),
                }
            }
            Operator::Multiply if is_text(a) => repeated(a, b).unwrap_or_else(|| arithmetic(operator, a, b)),
            // A Lua table's key is lowered as if it were a position.
            Operator::Subtract if is_text(a) => a.clone(),
            Operator::DivideExactly if is_text(b) => self.lua_file(b).unwrap_or_else(|| arithmetic(operator, a, b)),
            Operator::BitOr if has(a, |it| matches!(it, Value::Map(_))) || has(b, |it| matches!(it, Value::Map(_))) => {
                let entries = [self.pairs(a), self.pairs(b)].concat();
                Value::Map(self.sequence(entries))
            }
            Operator::BitOr if has(a, |it| matches!(it, Value::External(_) | Value::Class(_))) => {
                a.clone().join(b.clone())
            }
            _ => arithmetic(operator, a, b),
        }
    }

    pub fn equals(&mut self, a: &Value, b: &Value) -> Option<bool> {
        let mut answers = Vec::new();
        for (a, b) in a.alternatives().iter().flat_map(|a| b.alternatives().iter().map(move |b| (a, b))) {
            answers.push(match (a, b) {
                (absent, other) | (other, absent) if absent.is_absent() => {
                    is_surely_present(other).map(|present| !present)
                }
                (Value::Int(a, _), Value::Int(b, _)) => Some(a == b),
                (Value::Bool(a), Value::Bool(b)) => Some(a == b),
                (Value::Text(_), Value::Text(_)) => match (a.as_literal(), b.as_literal()) {
                    (Some(a), Some(b)) => Some(a == b),
                    (Some(empty), None) | (None, Some(empty)) if empty.is_empty() => {
                        (a.truth() != b.truth() && a.truth().and(b.truth()).is_some()).then_some(false)
                    }
                    _ => None,
                },
                (Value::Object(a), Value::Object(b))
                    if a.created.and(b.created).is_some() && self.is_enum_member(a) =>
                {
                    Some(
                        a.class == b.class
                            && a.field("name").map(|name| name.identity())
                                == b.field("name").map(|name| name.identity()),
                    )
                }
                _ => None,
            });
        }
        agreed(answers)
    }

    /// `range(stop)`, `range(start, stop)` or `range(start, stop, step)`.
    pub fn range(&mut self, bounds: &[Value]) -> Value {
        let known: Vec<_> = bounds.iter().map(|bound| self.force(bound).as_int()).collect();
        let (start, stop, step) = match known.as_slice() {
            [stop] => (Some(0), *stop, Some(1)),
            [start, stop] => (*start, *stop, Some(1)),
            [start, stop, step, ..] => (*start, *stop, *step),
            [] => (None, None, None),
        };
        let range = start.zip(stop).filter(|(start, stop)| start < stop).map(|(start, stop)| (start, stop - 1));
        let step = step.and_then(|step| u64::try_from(step).ok()).filter(|&step| step > 0);
        let count = range.zip(step).map(|((low, high), step)| high.abs_diff(low) / step + 1);
        let is_setting = bounds.iter().filter_map(Value::nature).collect::<Vec<_>>() == [Nature::Config];
        let nature =
            if is_setting || count.is_some_and(|count| count <= MAX_FINITE) { Nature::Finite } else { Nature::Varying };
        let least = start.filter(|_| step.is_some()).and_then(|start| start.try_into().ok());
        let item = Symbol { range, least, count, nature, ..self.fresh("n") }.of_kind(Kind::Int);
        Value::List(self.sequence(vec![Entry::item(item.into(), Presence::Many(count))]))
    }
}

/// Whether a value is neither none nor a failure, if that is certain.
pub(super) fn is_surely_present(value: &Value) -> Option<bool> {
    match value {
        Value::Symbol(symbol) => {
            (symbol.kind != Kind::Unknown && symbol.taint.is_none() && symbol.range.is_some()).then_some(true)
        }
        Value::External(_) => None,
        Value::Object(object) if object.created.is_none() => None,
        other => Some(!other.is_absent()),
    }
}

/// Two unknown operands of `+` are taken as text unless one is known to be a number.
fn may_be_text(value: &Value) -> bool {
    value.present().alternatives().iter().all(|value| match value {
        Value::Symbol(symbol) => {
            let is_text = symbol.kind == Kind::Text || (symbol.kind == Kind::Unknown && symbol.unit == Unit::Unknown);
            is_text && (symbol.taint.is_none() || symbol.kind == Kind::Text)
        }
        Value::External(_) => true,
        _ => false,
    })
}

pub(super) fn kind_of(value: &Value) -> Kind {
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

pub(super) fn unit_of(value: &Value) -> Unit {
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

fn repeated(text: &Value, times: &Value) -> Option<Value> {
    let (Value::Text(parts), literal, times) = (text, text.as_literal()?, times.as_int()?) else { return None };
    let (TextPart::Literal(_, span), bytes) = (parts.first()?, times.max(0).checked_mul(literal.len() as i64)?) else {
        return None;
    };
    Some(match bytes <= MAX_REPEATED_TEXT {
        true => Value::text(&literal.repeat(times.clamp(0, MAX_REPEATED_TEXT) as usize), *span),
        false => Symbol { bytes: Some(bytes as u64), ..Symbol::derived("text", [text]) }.of_kind(Kind::Text).into(),
    })
}

pub(super) fn arithmetic(operator: Operator, a: &Value, b: &Value) -> Value {
    let unit = unit_after(operator, a, b);
    if let Some(constant) = fold(operator, a, b, unit) {
        return constant;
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
        Value::Symbol(symbol) => naming::is_lifetime(&symbol.name),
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
