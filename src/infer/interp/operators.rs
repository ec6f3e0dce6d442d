//! Binary operators.

use super::Interpreter;
use crate::base::source::Span;
use crate::infer::domain::{
    MEMBER_NAME, TextPart, Value, agreed, arithmetic, flag, is_surely_present, kind_of, name_of, repeated,
};
use crate::infer::eval::{Depth, InContext, MakesValues};
use crate::infer::{models, redis};
use crate::ir::{Expr, Operator, Style};
use crate::trace::{Kind, Unit};

impl Interpreter<'_> {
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
                    || may_be_text(a) && (may_be_text(b) || has(&self.resolve(Depth::Fields, a), is_text)) =>
            {
                let part =
                    |(value, expr): (&Value, &Expr)| TextPart::Value(value.clone(), Style::default(), name_of(expr));
                self.concatenate([part(left), part(right)])
            }
            Operator::Remainder if self.semantics().has_percent_format && kind_of(a) != Kind::Int => {
                let template = if !self.is_recording() || (kind_of(b) == Kind::Int && b.is_constant()) {
                    self.resolve(Depth::Class, a)
                } else {
                    self.resolve(Depth::Callers, a)
                };
                let usual = |it: &Value| {
                    it.as_symbol()
                        .and_then(|symbol| symbol.default.clone())
                        .filter(is_text)
                        .unwrap_or_else(|| it.clone())
                };
                let template = Value::any_of(template.alternatives().iter().map(usual));
                match has(&template, is_text) {
                    true => models::percent_format(self, &template, b),
                    false => arithmetic(operator, a, b),
                }
            }
            Operator::Multiply if is_text(a) => repeated(a, b).unwrap_or_else(|| arithmetic(operator, a, b)),
            // Where positions count from 1, every key of a table is lowered with 1 taken from it.
            Operator::Subtract if is_text(a) => a.clone(),
            // Paths are joined with `/`.
            Operator::DivideExactly if is_text(b) => {
                redis::script_file(self, b).unwrap_or_else(|| arithmetic(operator, a, b))
            }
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
                            && a.field(MEMBER_NAME).map(|name| name.identity())
                                == b.field(MEMBER_NAME).map(|name| name.identity()),
                    )
                }
                (Value::Object(a), Value::Object(member))
                    if member.created.is_some() && self.is_enum_member(member) =>
                {
                    (!self.classes_of(a).contains(&member.class)).then_some(false)
                }
                _ => None,
            });
        }
        agreed(answers)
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
