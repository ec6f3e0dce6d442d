//! Methods of values that are neither clients nor instances of the project's classes.

use std::rc::Rc;

use super::builtins;
use super::builtins::{OtherMethod, SymbolMethod};
use super::collections::length_of;
use super::django::from_environment;
use super::documents::coded;
use super::formatting::brace_format;
use super::functions::{hand_over, run_elsewhere};
use super::ids::UUID_HEX_BYTES;
use super::lists::list_method;
use super::maps::{map_method, view_of};
use super::texts::has_start;
use super::texts::{join, text_method};
use super::time::time_method;
use crate::base::Language;
use crate::infer::domain::{Argument, Origin, Site, Symbol, Value, kind_of, with_fallback, with_unit_of};
use crate::infer::eval::{Depth, Eval, InContext, MakesValues};
use crate::infer::{guess, redis};
use crate::ir::Protocol;
use crate::redis::pattern::Nature;
use crate::trace::Kind;

pub(crate) fn plain_method(
    eval: &mut dyn Eval,
    receiver: &Value,
    name: &str,
    arguments: Vec<Argument>,
    site: &Site,
) -> Value {
    let (table, arguments, span) = (builtins(eval.language()), &arguments[..], site.whole);
    let other = table.other_methods.get(name);
    if matches!(other, Some(OtherMethod::Copy | OtherMethod::Evolve)) && arguments.iter().any(|it| it.keyword.is_some())
    {
        eval.note_change(receiver);
    }
    let known = match receiver {
        Value::Text(_) if redis::is_script_file(eval, receiver) && guess::leads_to_contents(name) => {
            Some(receiver.clone())
        }
        Value::Text(_) => {
            table.text_methods.get(name).and_then(|method| text_method(eval, receiver, method, name, arguments))
        }
        Value::List(list) => {
            table.list_methods.get(name).and_then(|method| list_method(eval, list, method, arguments, span))
        }
        Value::Map(map) => table.map_methods.get(name).and_then(|method| map_method(eval, map, method, arguments)),
        Value::Symbol(symbol) => {
            table.symbol_methods.get(name).and_then(|method| symbol_method(eval, symbol, method, name, arguments))
        }
        _ => None,
    };
    let known = known.or_else(|| time_method(receiver, table.time_methods.get(name)?, name, arguments));
    known.unwrap_or_else(|| match other {
        Some(OtherMethod::Stringify) => eval.stringify(receiver),
        Some(OtherMethod::Same | OtherMethod::Conversion | OtherMethod::Copy) => receiver.clone(),
        Some(OtherMethod::Held) if arguments.is_empty() => receiver.clone(),
        Some(OtherMethod::Held | OtherMethod::Evolve) | None => unknown_method(eval, receiver, name, arguments, site),
    })
}

/// Whether an instance has this method even if its class does not declare it.
pub(crate) fn is_conversion(language: Language, name: &str) -> bool {
    Protocol::Text.is(name) || builtins(language).other_methods.get(name) == Some(OtherMethod::Conversion)
}

fn unknown_method(eval: &mut dyn Eval, receiver: &Value, name: &str, arguments: &[Argument], site: &Site) -> Value {
    if let Some(result) = coded(eval, name, "", arguments.first().map_or(receiver, |argument| &argument.value)) {
        return result;
    }
    if let Some(result) = run_elsewhere(eval, name, arguments, site) {
        return result;
    }
    let path = receiver.as_symbol().and_then(|symbol| symbol.foreign_path());
    if let Some(result) = path.as_ref().and_then(|path| from_environment(eval, path, name, arguments)) {
        return result;
    }
    if let Some(result) =
        path.as_ref().and_then(|path| redis::configured_wrapper(eval, &format!("{path}.{name}"), arguments, site))
    {
        return result;
    }
    if let Some(script) = arguments.iter().find_map(|argument| redis::script_file(eval, &argument.value)) {
        return script;
    }
    hand_over(eval, name, arguments, site.whole);
    let mut result =
        Symbol::derived(name, std::iter::once(receiver).chain(arguments.iter().map(|argument| &argument.value)));
    result.name = guess::result_name(name).into();
    result.origin = path.map_or(Origin::Unknown, |path| Origin::Foreign(format!("{path}.{name}").into()));
    with_unit_of(name, result.into())
}

fn symbol_method(
    eval: &mut dyn Eval,
    symbol: &Rc<Symbol>,
    method: SymbolMethod,
    name: &str,
    arguments: &[Argument],
) -> Option<Value> {
    let first = arguments.first().map(|argument| &argument.value);
    let receiver = &Value::Symbol(symbol.clone());
    let changed = |symbol: Symbol| Some(Value::from(symbol));
    let same = || Symbol::clone(symbol);
    match (method, first) {
        (SymbolMethod::View(view), None) => Some(view_of(eval, receiver, view)),
        (SymbolMethod::Iterate, _) => {
            let entries = eval.entries(receiver);
            Some(Value::List(eval.sequence(entries)))
        }
        (SymbolMethod::Chunks, Some(_)) | (SymbolMethod::Characters, None) => Some(eval.many(receiver.clone())),
        (SymbolMethod::Get, Some(key)) => {
            let item = eval.symbol_item(symbol, key);
            Some(with_fallback(item, arguments.get(1).map_or(Value::Never, |fallback| fallback.value.clone())))
        }
        (SymbolMethod::Next, None) if symbol.declared.is_some() => Some(eval.any_item(receiver).join(Value::None)),
        (SymbolMethod::Normalise, _) => Some(receiver.clone()),
        (SymbolMethod::Replace, Some(old))
            if symbol.nature == Nature::Config && old.as_literal().is_some_and(|old| old.len() == 1) =>
        {
            Some(receiver.clone())
        }
        (SymbolMethod::Split, _) => {
            changed(Symbol { is_pieces: true, ..Symbol::derived(name, [receiver].into_iter().chain(first)) })
        }
        (SymbolMethod::StartsWith, Some(start)) => Some(has_start(eval, receiver, start)),
        (SymbolMethod::JoinWith, Some(separator)) => Some(join(eval, separator, receiver)),
        (SymbolMethod::JoinItems, Some(items)) => {
            let separator = eval.resolve(Depth::Callers, receiver).present();
            (kind_of(&separator) == Kind::Text).then(|| join(eval, &separator, items))
        }
        (SymbolMethod::Format, _) if symbol.nature != Nature::Clock => match &symbol.default {
            Some(template @ Value::Text(_)) => Some(brace_format(eval, template, arguments)),
            _ => changed(Symbol {
                is_wide: true,
                ..Symbol::derived(&symbol.name, [receiver].into_iter().chain(arguments.iter().map(|it| &it.value)))
            }),
        },
        (SymbolMethod::Digest | SymbolMethod::RawDigest, _) => match symbol.nature {
            Nature::Digest if method == SymbolMethod::RawDigest => {
                changed(Symbol { bytes: symbol.bytes.map(|bytes| bytes / 2), ..same() })
            }
            Nature::Digest => Some(receiver.clone()),
            _ => changed(Symbol { nature: Nature::Digest, ..symbol.part(name, "digest") }),
        },
        (SymbolMethod::UuidDigits, None) => changed(Symbol { bytes: Some(UUID_HEX_BYTES), ..same() }),
        (SymbolMethod::SpellNumber, Some(number)) if symbol.foreign_path().is_some_and(|it| it.contains("Buffer")) => {
            Some(eval.stringify(number))
        }
        (SymbolMethod::Parse, None) => changed(Symbol { kind: Kind::Unknown, ..same() }),
        (SymbolMethod::Length, None) => Some(length_of(eval, receiver)),
        (SymbolMethod::AsMap, _) => changed(symbol.part(name, &symbol.name)),
        (SymbolMethod::Acquire | SymbolMethod::Lock | SymbolMethod::Enter, _) | (SymbolMethod::LockToWrite, None) => {
            eval.recorder().is_locked |= method != SymbolMethod::Enter || guess::is_lock(&symbol.name);
            (method != SymbolMethod::Acquire).then(|| receiver.clone())
        }
        _ => None,
    }
}
