//! Calls of functions from outside the project.

use std::rc::Rc;

use super::builtins;
use super::builtins::Intrinsic;
use super::collections::{collection_function, named_tuple};
use super::documents::coded;
use super::flask::flask_cache;
use super::formatting::percent_format;
use super::ids::{new_id, random_or_digest};
use super::reflection::is_text_instance;
use super::reflection::{is_callable, is_instance, reflect};
use super::time::{duration_in_unit, duration_of_parts, read_clock};
use crate::base::Name;
use crate::base::source::Span;
use crate::infer::domain::{
    Argument, Callable, Origin, Site, Symbol, Value, agreed, arithmetic, by_keyword, by_keyword_or_position, flag,
    positional, setting, unit_of, with_unit_of,
};
use crate::infer::eval::{Eval, InContext, MakesCalls, MakesValues, TakesPaths};
use crate::infer::{guess, redis};
use crate::ir::Operator;
use crate::redis::pattern::Nature;
use crate::redis::pattern::Source;
use crate::trace::{Cause, Kind, Unit};

pub(crate) fn call_foreign(eval: &mut dyn Eval, path: &Name, arguments: Vec<Argument>, site: &Site) -> Value {
    let (owner, name) = path.rsplit_once('.').unwrap_or(("", path));
    let values: Vec<_> = positional(&arguments).map(|argument| argument.value.clone()).collect();
    let call = ForeignCall { name, values: &values, arguments: &arguments, span: site.whole };
    let mut intrinsics = builtins(eval.language()).functions.all_in(owner.rsplit('.').next().unwrap_or(owner), name);
    let known = redis::configured_wrapper(eval, path, &arguments, site)
        .or_else(|| run_elsewhere(eval, name, &arguments, site))
        .or_else(|| flask_cache(eval, path))
        .or_else(|| redis::call_library(eval, path, &arguments, site))
        .or_else(|| redis::wrapped_client(eval, name))
        .or_else(|| intrinsics.find_map(|intrinsic| apply(eval, intrinsic, &call)))
        .or_else(|| random_or_digest(eval, owner, name, values.first()))
        .or_else(|| coded(eval, name, owner, values.first().unwrap_or(&Value::Never)))
        .or_else(|| values.iter().find_map(|value| redis::script_file(eval, value)));
    known.unwrap_or_else(|| {
        let callbacks = hand_over(eval, name, &arguments, site.whole);
        let result = Symbol {
            origin: Origin::Foreign(path.clone()),
            ..Symbol::derived(path, arguments.iter().map(|it| &it.value))
        };
        let id = if arguments.is_empty() { eval.fresh("").id } else { result.id };
        let nature =
            if guess::holds_settings(name) || guess::describes_code(owner) { Nature::Config } else { result.nature };
        let source = if guess::reads_file(name) { Some(Source::File) } else { result.source };
        let result = Symbol { id, nature, source, name: guess::result_name(name).into(), ..result };
        callbacks
            .filter(|value| matches!(value, Value::Client(_) | Value::Script(..)))
            .join(with_unit_of(name, result.into()))
    })
}

pub(crate) struct ForeignCall<'a> {
    pub name: &'a str,
    /// The arguments that are given by position.
    pub values: &'a [Value],
    pub arguments: &'a [Argument],
    pub span: Span,
}

/// A call that a thread makes, as in `to_thread(client.get, key)`.
pub(super) fn run_elsewhere(eval: &mut dyn Eval, runner: &str, arguments: &[Argument], site: &Site) -> Option<Value> {
    let position = builtins(eval.language()).runners.get(runner)?;
    let (function, rest) = arguments.get(position..)?.split_first()?;
    let is_known = function.value.alternatives().iter().all(|it| matches!(it, Value::Function(_)));
    is_known.then(|| eval.call(&function.value, rest.to_vec(), site))
}

/// Unknown code may call the functions that it is given, and may do anything to the keys.
pub(super) fn hand_over(eval: &mut dyn Eval, callee: &str, arguments: &[Argument], span: Span) -> Value {
    let has_client = arguments.iter().any(|argument| argument.value.holds_client());
    eval.observations().has_passed_client |= has_client;
    let keys: Vec<_> =
        arguments.iter().map(|argument| &argument.value).filter(|value| value.may_be_key()).cloned().collect();
    if !guess::only_reports(callee) && (has_client || !keys.is_empty()) {
        eval.lose_track(span, if has_client { Cause::HandedClient } else { Cause::HandedKey }, keys);
    }

    let mut results = Value::Never;
    for (position, argument) in arguments.iter().enumerate().filter(|(_, it)| matches!(it.value, Value::Function(_))) {
        // As in `to_thread(client.get, key)`, what follows a function is often meant for it.
        let rest = positional(&arguments[position + 1..]).cloned().collect();
        results = results.join(eval.maybe(None, |eval| eval.call_back(&argument.value, rest, span)));
    }
    results
}

/// None if the arguments are not what the intrinsic takes.
fn apply(eval: &mut dyn Eval, intrinsic: Intrinsic, call: &ForeignCall) -> Option<Value> {
    let ForeignCall { name, values, arguments, span } = *call;
    let (first, keyword) = (values.first(), |name| by_keyword(arguments, name).map(|argument| &argument.value));
    Some(match intrinsic {
        Intrinsic::Argument(position) => values.get(position)?.clone(),
        Intrinsic::LastArgument => values.last().filter(|last| !matches!(last, Value::Function(_)))?.clone(),
        Intrinsic::ScriptArgument(position) => {
            values.get(position).filter(|text| redis::is_script_file(eval, text))?.clone()
        }
        Intrinsic::Pure => Symbol::derived(name, values).into(),
        Intrinsic::Stringify => eval.stringify(first?),
        Intrinsic::EmptyText => Value::text("", span),
        Intrinsic::PercentFormat => {
            let rest = eval.list(values.iter().skip(1).cloned());
            percent_format(eval, first?, &rest)
        }
        Intrinsic::Number(kind) => as_number(kind, first?),
        Intrinsic::Extreme => {
            values.get(1)?;
            let unit = agreed(values.iter().filter(|value| !value.is_constant()).map(|value| Some(unit_of(value))));
            Symbol { unit: unit.unwrap_or_default(), ..Symbol::derived(name, values) }.into()
        }
        Intrinsic::QuotientAndRemainder => {
            let [a, b] = values else { return None };
            eval.list([Operator::Divide, Operator::Remainder].map(|operator| arithmetic(operator, a, b)))
        }
        Intrinsic::Truth => flag(eval.truth(first?), first?),
        Intrinsic::IsInstance => {
            let class = values.get(1)?;
            flag(is_instance(eval, first?, class).or_else(|| is_text_instance(eval, first?, class)), first?)
        }
        Intrinsic::IsCallable => flag(agreed(first?.alternatives().iter().map(is_callable)), first?),
        Intrinsic::ClassOf => {
            let Value::Object(object) = first? else { return None };
            Value::Class(object.clone())
        }
        Intrinsic::GetAttribute => reflect(eval, first?, values.get(1)?, values.get(2), span),
        Intrinsic::SetAttribute => {
            eval.note_change(first?);
            Value::None
        }
        Intrinsic::Evolve => {
            eval.note_change(first?);
            return None;
        }
        Intrinsic::Partial => {
            let (function, rest) = arguments.split_first()?;
            Value::Function(Rc::new(Callable::Partial(function.value.clone(), rest.to_vec(), span)))
        }
        Intrinsic::TupleClass(path) => {
            let names = by_keyword_or_position(arguments, "field_names", 1)?;
            let names = Argument::new(names.value.clone(), names.span);
            Value::Function(Rc::new(Callable::Partial(Value::External(path.into()), vec![names], span)))
        }
        Intrinsic::NamedTuple => named_tuple(eval, first?, &arguments[1..], span)?,
        Intrinsic::Decorator(path) => Value::External(path.into()),
        Intrinsic::TypeVariable => Value::any_of(arguments.iter().skip(1).map(|argument| argument.value.clone())),
        Intrinsic::Lazy => eval.call_with(first?, [], span),
        Intrinsic::Injected => {
            let made = eval.call_back(first?, Vec::new(), span);
            if matches!(made, Value::List(_)) { eval.any_item(&made) } else { made }
        }
        Intrinsic::Field => match keyword("default_factory") {
            Some(factory) => eval.call_with(factory, [], span),
            None => keyword("default").or(first)?.clone(),
        },
        Intrinsic::Setting => setting(&first?.as_literal()?, values.get(1).or(keyword("default"))),
        Intrinsic::Collection(function) => collection_function(eval, function, call)?,
        Intrinsic::Clock(reading) => read_clock(eval, reading, name),
        Intrinsic::DurationOfParts => duration_of_parts(arguments),
        Intrinsic::DurationInUnit => duration_in_unit(name, &arguments.first()?.value)?,
        Intrinsic::Id(label, length) => new_id(eval, label, length, first),
    })
}

/// A conversion that keeps the kind of its value has `Kind::Unknown`.
fn as_number(kind: Kind, value: &Value) -> Value {
    Value::any_of(value.alternatives().iter().map(|value| match value {
        Value::Int(..) | Value::None | Value::Omitted => value.clone(),
        Value::Float(number) if kind == Kind::Int => Value::int(*number as i64),
        Value::Float(_) => value.clone(),
        Value::Text(_) if let Some(number) = value.as_literal().and_then(|text| text.parse().ok()) => {
            Value::int(number)
        }
        Value::Symbol(symbol) => {
            let default = symbol.default.as_ref().map(|default| as_number(kind, default));
            const TIMESTAMP_DIGITS: u64 = 10;
            let bytes = (symbol.unit == Unit::AtSeconds && kind == Kind::Int).then_some(TIMESTAMP_DIGITS);
            Symbol {
                kind: if kind == Kind::Unknown { symbol.kind } else { kind },
                default,
                bytes,
                ..Symbol::clone(symbol)
            }
            .into()
        }
        other => Symbol::derived("n", [other]).of_kind(kind).into(),
    }))
}
