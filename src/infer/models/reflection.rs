//! Names from outside the project as values, and what a program can ask about its own values.

use std::rc::Rc;

use super::builtins;
use super::builtins::{BuiltinClass, Intrinsic, Subscript};
use super::django::{django_cache, django_name};
use crate::base::source::Span;
use crate::base::{Language, Name};
use crate::infer::domain::{Symbol, Value, agreed, external_symbol, setting, with_fallback};
use crate::infer::eval::Depth;
use crate::infer::eval::{Eval, InContext, MakesCalls, MakesValues, TakesPaths};
use crate::infer::guess;
use crate::infer::redis;
use crate::trace::Kind;
use crate::trace::Unit;

/// A name from outside the project, which may be an option of a command or part of a framework.
pub(crate) fn external(eval: &mut dyn Eval, path: Name) -> Value {
    django_name(eval, &path).or_else(|| redis::option_at(eval.dialect(), &path)).unwrap_or(Value::External(path))
}

pub(crate) fn foreign_index(eval: &mut dyn Eval, path: &Name, key: &Value) -> Value {
    let last = path.rsplit('.').next().unwrap_or(path);
    match (builtins(eval.language()).subscripts.get(last), key.as_literal()) {
        (Some(Subscript::Environment), Some(name)) => setting(&name, None),
        (Some(Subscript::DjangoCaches), alias) => {
            django_cache(eval, alias.as_deref()).unwrap_or_else(|| eval.unknown())
        }
        (Some(Subscript::Union), _) => {
            let members = if matches!(key, Value::List(_)) {
                eval.entries(key).into_iter().map(|it| it.value).collect()
            } else {
                vec![key.clone()]
            };
            Value::any_of(members)
        }
        // A generic type with its arguments.
        (_, None)
            if last.starts_with(char::is_uppercase)
                && !key.alternatives().iter().any(|it| matches!(it, Value::Symbol(_))) =>
        {
            Value::External(path.clone())
        }
        _ => eval.symbol_item(&Rc::new(external_symbol(path)), key),
    }
}

pub(super) fn reflect(eval: &mut dyn Eval, base: &Value, name: &Value, default: Option<&Value>, span: Span) -> Value {
    let found = eval.for_each(name, |eval, name| match name.as_literal() {
        Some(name) => eval.attribute(base, &name, span),
        None => {
            eval.note_lending(base, name.inputs());
            Symbol::derived("value", [base, name]).into()
        }
    });
    match (found, default) {
        (Value::External(path), Some(default)) => setting(path.rsplit('.').next().unwrap_or(&path), Some(default)),
        (found @ Value::Symbol(_), Some(default)) => with_fallback(found, default.clone()),
        (found, _) => found,
    }
}

pub(crate) fn is_instance(eval: &mut dyn Eval, value: &Value, class: &Value) -> Option<bool> {
    match class {
        Value::Class(class) => eval.as_instance(value, class.class).1,
        Value::List(classes) => {
            let answers: Vec<_> =
                classes.snapshot().iter().map(|entry| is_instance(eval, value, &entry.value)).collect();
            if answers.contains(&Some(true)) { Some(true) } else { agreed(answers) }
        }
        Value::External(name) => {
            let class = builtins(eval.language()).classes.get(name);
            agreed(value.alternatives().iter().map(|value| is_of_builtin(value, class)))
        }
        _ => None,
    }
}

/// The same for a field that turns out to hold only texts, as a key does on its way through a wrapper.
pub(super) fn is_text_instance(eval: &mut dyn Eval, value: &Value, class: &Value) -> Option<bool> {
    let is_in_key_helper = eval.frame().function.is_some_and(|it| guess::may_make_key(&eval.program().item(it).name));
    let depth = if is_in_key_helper { Depth::Callers } else { Depth::Fields };
    let stored = (eval.is_recording() && matches!(class, Value::External(_))).then(|| eval.resolve(depth, value))?;
    let stored = if is_in_key_helper { stored.present() } else { stored };
    stored.alternatives().iter().all(|it| matches!(it, Value::Text(_))).then(|| is_instance(eval, &stored, class))?
}

fn is_of_builtin(value: &Value, class: Option<BuiltinClass>) -> Option<bool> {
    if matches!(value, Value::None | Value::Omitted) {
        return Some(false);
    }
    match (class?, value) {
        (BuiltinClass::Text, Value::Text(_))
        | (BuiltinClass::Int, Value::Int(_, Unit::Unknown))
        | (BuiltinClass::Map, Value::Map(_)) => Some(true),
        (BuiltinClass::Int | BuiltinClass::Map | BuiltinClass::Other, Value::Text(_)) => Some(false),
        (BuiltinClass::Map | BuiltinClass::Other, Value::Symbol(symbol))
            if symbol.kind == Kind::Text && symbol.taint.is_none() =>
        {
            Some(false)
        }
        (
            BuiltinClass::Text | BuiltinClass::Bytes,
            Value::List(_) | Value::Map(_) | Value::Int(..) | Value::Client(_) | Value::Object(_),
        ) => Some(false),
        _ => None,
    }
}

/// Whether a function of this name tests the class of its first argument.
pub(crate) fn tests_class(language: Language, function: &str) -> bool {
    builtins(language).functions.get(function) == Some(Intrinsic::IsInstance)
}

pub(super) fn is_callable(value: &Value) -> Option<bool> {
    match value {
        Value::Function(_) | Value::Class(_) => Some(true),
        Value::Symbol(_) | Value::External(_) | Value::Object(_) => None,
        _ => Some(false),
    }
}
