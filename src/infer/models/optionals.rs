//! The methods of values that may be absent or may have failed.

use super::builtins;
use super::builtins::OptionalMethod;
use crate::base::source::Span;
use crate::infer::domain::{Argument, Site, Value, agreed, flag, is_surely_present, kind_of, with_fallback};
use crate::infer::eval::{Eval, InContext, MakesCalls, MakesValues, TakesPaths};
use crate::infer::guess;
use crate::trace::Kind;

/// None if the language has no such method.
pub(crate) fn optional_method(
    eval: &mut dyn Eval,
    receiver: &Value,
    name: &str,
    arguments: &[Argument],
    span: Span,
) -> Option<Value> {
    let method = builtins(eval.language()).optional_methods.get(name)?;
    let is_present = agreed(receiver.alternatives().iter().map(is_surely_present));
    let argument = |position: usize| arguments.get(position).map(|argument| argument.value.clone());
    let is_list = receiver.alternatives().iter().any(|value| matches!(value, Value::List(_) | Value::Map(_)));
    Some(match (method, arguments.len()) {
        (OptionalMethod::Unwrap(taken), given) if taken == given => eval.unwrapped(receiver),
        (OptionalMethod::Convert, 0) if receiver.alternatives().iter().any(|it| matches!(it, Value::None)) => {
            match receiver.present() {
                Value::Never => Value::None,
                present => eval.method(&present, &name.into(), Vec::new(), &Site::at(span)).join(Value::None),
            }
        }
        (OptionalMethod::IsPresent, 0) => flag(is_present, receiver),
        (OptionalMethod::IsAbsent, 0) => flag(is_present.map(|present| !present), receiver),
        (OptionalMethod::HasFailed, 0) => flag(None, receiver),
        (OptionalMethod::OrDefault, 0) => match receiver.present() {
            Value::Never => Value::text("", span),
            Value::Symbol(symbol) if guess::is_config(&symbol.name) => Value::Symbol(symbol),
            present => present,
        },
        (OptionalMethod::Or, 1) => {
            let fallback = fallback_for(eval, is_present, &argument(0)?, span);
            with_fallback(receiver.present(), fallback)
        }
        (OptionalMethod::MapOr, 2) => {
            let fallback = fallback_for(eval, is_present, &argument(0)?, span);
            if_present(eval, receiver, &argument(1)?, span).present().join(fallback)
        }
        (OptionalMethod::AndThen, 1) => if_present(eval, receiver, &argument(0)?, span),
        (OptionalMethod::Map, 1) if !is_list => if_present(eval, receiver, &argument(0)?, span),
        (OptionalMethod::Filter, 1) if !is_list => receiver.clone().join(Value::None),
        (OptionalMethod::Then, 1) if kind_of(receiver) == Kind::Flag => {
            fallback_for(eval, receiver.truth().map(|truth| !truth), &argument(0)?, span).join(Value::None)
        }
        (OptionalMethod::Initialise, 1) => eval.call_with(&argument(0)?, [], span),
        _ => return None,
    })
}

fn fallback_for(eval: &mut dyn Eval, is_present: Option<bool>, fallback: &Value, span: Span) -> Value {
    match (is_present, fallback) {
        (Some(true), _) => Value::Never,
        // A constant such as `u64::MAX` is not a function to call.
        (_, Value::External(path)) if path.ends_with("MAX") => fallback.clone(),
        (_, Value::Function(_) | Value::External(_)) => eval.maybe(None, |eval| eval.call_with(fallback, [], span)),
        _ => fallback.clone(),
    }
}

fn if_present(eval: &mut dyn Eval, receiver: &Value, function: &Value, span: Span) -> Value {
    let absent = receiver.filter(Value::is_absent);
    match receiver.present() {
        Value::Never => absent,
        present => {
            let may_be_absent = present.alternatives().iter().any(|value| is_surely_present(value).is_none());
            let mapped = eval.call_with(function, [present], span);
            mapped.join(absent).join(if may_be_absent { Value::None } else { Value::Never })
        }
    }
}
