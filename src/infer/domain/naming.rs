//! Gives a value the name, and the unit, that the program knows it by.

use super::symbol::{Origin, Symbol};
use super::value::Value;
use crate::base::Name;
use crate::infer::guess;
use crate::ir::{Expr, ExprKind, written_name};
use crate::redis::pattern::Nature;
use crate::trace::Unit;

/// The name that an expression gives to a placeholder; empty if it has none.
pub(crate) fn name_of(expr: &Expr) -> Name {
    match &expr.kind {
        ExprKind::Name(name) => written_name(name).into(),
        ExprKind::Attribute(base, name) => match &base.kind {
            ExprKind::Name(owner) | ExprKind::Attribute(_, owner) => guess::attribute_name(written_name(owner), name),
            _ => name.clone(),
        },
        _ => Name::default(),
    }
}

/// The value as it is known once it is bound to a name.
pub(crate) fn named(name: &str, value: &Value) -> Value {
    let name = written_name(name);
    let value = match value {
        Value::Symbol(symbol) if !symbol.is_named && !guess::is_vague(name) => {
            Symbol { name: name.trim_start_matches('_').into(), is_named: true, ..(**symbol).clone() }.into()
        }
        other => other.clone(),
    };
    with_unit_of(name, value)
}

/// Gives a number the unit that its name ends in, unless it has one.
pub(crate) fn with_unit_of(name: &str, value: Value) -> Value {
    if !matches!(name.as_bytes().last(), Some(b's' | b'S' | b'c' | b'C' | b'0'..=b'9')) {
        return value;
    }
    if let (Value::Choice(alternatives), false) = (&value, guess::unit_named(written_name(name)) == Unit::Unknown) {
        return Value::any_of(alternatives.iter().map(|alternative| with_unit_of(name, alternative.clone())));
    }
    let has_none = match &value {
        Value::Int(_, unit) => *unit == Unit::Unknown,
        Value::Symbol(symbol) => symbol.unit == Unit::Unknown,
        _ => false,
    };
    match (if has_none { guess::unit_named(written_name(name)) } else { Unit::Unknown }, value) {
        (Unit::Unknown, value) => value,
        (unit, Value::Int(number, _)) => Value::Int(number, unit),
        (unit, Value::Symbol(symbol)) => Symbol { unit, ..(*symbol).clone() }.into(),
        (_, value) => value,
    }
}

/// `value or fallback`. A setting with a constant fallback stays one value, which has that default.
pub(crate) fn with_fallback(value: Value, fallback: Value) -> Value {
    match &value {
        Value::Symbol(symbol)
            if fallback.is_constant() && (symbol.nature == Nature::Config || guess::is_config(&symbol.name)) =>
        {
            Symbol { default: symbol.default.clone().or(Some(fallback)), ..(**symbol).clone() }.into()
        }
        _ => value.join(fallback),
    }
}

/// Whether a value that has no default is named as a date.
pub(crate) fn is_deadline(symbol: &Symbol) -> bool {
    let is_claim =
        matches!(&symbol.origin, Origin::Attribute(token, name) if guess::is_expiry_claim(&token.name, name));
    let is_named_so = symbol.is_named && guess::is_expiry_date(&symbol.name);
    symbol.default.is_none()
        && (is_claim || is_named_so && !matches!(symbol.origin, Origin::Unknown if symbol.inputs == 0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_telling_name_stays() {
        let value =
            ["k", "_user_id", "other"].iter().fold(Symbol::new(1, "value").into(), |value, name| named(name, &value));
        assert_eq!(value.as_symbol().unwrap().name, "user_id");
    }

    #[test]
    fn a_name_gives_a_unit_only_to_a_number_that_has_none() {
        assert!(matches!(named("hold_ms", &Value::int(5)), Value::Int(5, Unit::Millis)));
        assert!(matches!(named("hold_ms", &Value::Int(5, Unit::Seconds)), Value::Int(5, Unit::Seconds)));
    }

    #[test]
    fn a_fallback_is_the_default_of_a_setting_and_an_alternative_to_anything_else() {
        let or_app = |name| with_fallback(Symbol::new(1, name).into(), Value::text("app", Default::default()));
        assert_eq!(or_app("prefix").as_symbol().unwrap().default.as_ref().and_then(Value::as_literal).unwrap(), "app");
        assert_eq!(or_app("user").alternatives().len(), 2);
    }
}
