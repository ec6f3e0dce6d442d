//! The methods of texts.

use super::builtins;
use super::builtins::ListMethod;
use super::builtins::TextMethod;
use super::formatting::brace_format;
use crate::base::source::Span;
use crate::base::{Language, Name};
use crate::infer::domain::{Argument, Entry, Presence, Symbol, TextPart, Value, flag, map_literals, replaced, trimmed};
use crate::infer::domain::{agreed, starts_with};
use crate::infer::eval::{Depth, InContext};
use crate::infer::eval::{Eval, MakesValues};
use crate::infer::guess;
use crate::infer::limits::MAX_KEY_DEPTH;
use crate::infer::limits::{MAX_OPTIONAL_ITEMS, MAX_SPLIT_PARTS, SHALLOW_DEPTH};
use crate::redis::pattern::Nature;
use crate::trace::Kind;

/// None if the arguments are not what the method takes.
pub(super) fn text_method(
    eval: &mut dyn Eval,
    text: &Value,
    method: TextMethod,
    name: &str,
    arguments: &[Argument],
) -> Option<Value> {
    let literal = |position: usize| arguments.get(position)?.value.as_literal();
    let derived =
        || Symbol::derived(name, std::iter::once(text).chain(arguments.iter().map(|argument| &argument.value)));
    Some(match method {
        TextMethod::Format => brace_format(eval, text, arguments),
        TextMethod::FormatFromMap => {
            let pairs = eval.pairs(&arguments.first()?.value).into_iter();
            let named = pairs.map(|entry| Argument {
                keyword: entry.key.as_literal(),
                ..Argument::new(entry.value, Span::default())
            });
            brace_format(eval, text, &named.collect::<Vec<_>>())
        }
        TextMethod::Join => join(eval, text, &arguments.first()?.value),
        TextMethod::Lower => map_literals(text, str::to_lowercase),
        TextMethod::Upper => map_literals(text, str::to_uppercase),
        TextMethod::Replace => replace_text(eval, text, literal(0), &arguments.get(1)?.value),
        TextMethod::Trim(ends) => trimmed(text, ends, literal(0)),
        TextMethod::StartsWith => has_start(eval, text, &arguments.first()?.value),
        TextMethod::IsEmpty => flag(text.truth().map(|truth| !truth), text),
        TextMethod::Split
            if let (Some(whole), Some(separator), 1) =
                (text.as_literal(), literal(0).filter(|it| !it.is_empty()), arguments.len()) =>
        {
            eval.list(whole.split(&*separator).take(MAX_SPLIT_PARTS).map(|part| Value::text(part, Span::default())))
        }
        // A glob that is escaped character by character is still that glob.
        TextMethod::Characters => eval.many(Symbol { is_wide: true, ..derived() }.into()),
        TextMethod::Split | TextMethod::Append => return None,
    })
}

/// Whether a text starts with another. A wrapper asks that before it adds its prefix, so the key is then looked into.
pub(super) fn has_start(eval: &mut dyn Eval, text: &Value, start: &Value) -> Value {
    let test = |text: &Value| {
        let pairs =
            text.alternatives().iter().flat_map(|text| start.alternatives().iter().map(move |start| (text, start)));
        agreed(pairs.map(|pair| match pair {
            (Value::Text(parts), Value::Text(start)) => starts_with(parts, start),
            // A list is a tuple of prefixes.
            (Value::Text(parts), other) if !matches!(other, Value::List(_)) => {
                starts_with(parts, &[TextPart::plain(other.clone())])
            }
            _ => None,
        }))
    };
    let may_be_prefix = eval.is_recording() && start.alternatives().iter().any(Value::may_be_key);
    flag(test(text).or_else(|| test(&may_be_prefix.then(|| with_known_start(eval, text, MAX_KEY_DEPTH))?)), text)
}

/// A text with what the project says of its first part put in.
fn with_known_start(eval: &mut dyn Eval, text: &Value, depth: usize) -> Value {
    let resolved = eval.resolve(Depth::Callers, text).present();
    let known = resolved.alternatives().iter().map(|text| match text {
        Value::Text(parts) if let ([TextPart::Value(first, ..), rest @ ..], 1..) = (&**parts, depth) => {
            let starts = with_known_start(eval, first, depth - 1);
            let whole = |start: &Value| eval.concatenate([&[TextPart::plain(start.clone())], rest].concat());
            Value::any_of(starts.alternatives().iter().map(whole).collect::<Vec<_>>())
        }
        other => other.clone(),
    });
    Value::any_of(known.collect::<Vec<_>>())
}

fn replace_text(eval: &mut dyn Eval, text: &Value, old: Option<Name>, new: &Value) -> Value {
    let (Value::Text(parts), Some(old)) = (text, old.filter(|old| !old.is_empty())) else {
        return Symbol { is_wide: true, ..Symbol::derived("replaced", [text, new]) }.of_kind(Kind::Text).into();
    };
    eval.concatenate(replaced(parts, &old, new))
}

pub(super) fn join(eval: &mut dyn Eval, separator: &Value, items: &Value) -> Value {
    let entries = eval.entries(items);
    let optional: Vec<_> = entries.iter().filter(|entry| entry.presence == Presence::Maybe).collect();
    // Bare values that may be missing differ only in their number, which makes no other family.
    let are_told_apart = optional.len() == 1 || optional.iter().all(|entry| matches!(entry.value, Value::Text(_)));
    let combinations = if are_told_apart && optional.len() <= MAX_OPTIONAL_ITEMS { 1 << optional.len() } else { 1 };
    let texts = (0..combinations).map(|chosen: u32| {
        let (mut parts, mut bit) = (Vec::new(), 0);
        let mut is_open = false;
        for entry in &entries {
            let is_listed = entry.presence == Presence::Once || (entry.presence == Presence::Maybe && combinations > 1);
            bit += u32::from(entry.presence == Presence::Maybe);
            if (is_listed && entry.presence == Presence::Maybe && chosen >> (bit - 1) & 1 == 1)
                || (is_open && !is_listed)
            {
                continue;
            }
            is_open = !is_listed;
            let value = if is_listed { entry.value.clone() } else { joined(items, entry, separator) };
            let separator = (!parts.is_empty()).then(|| separator.clone());
            parts.extend(separator.into_iter().chain([value]).map(TextPart::plain));
        }
        eval.concatenate(parts)
    });
    Value::any_of(texts.collect::<Vec<_>>())
}

/// Stands for the items of a run-time list, with separators between them.
fn joined(list: &Value, entry: &Entry, separator: &Value) -> Value {
    let item = Symbol::derived("items", [&entry.value]);
    let name = list.as_symbol().or(entry.value.as_symbol()).map_or(item.name.clone(), |symbol| symbol.name.clone());
    // Optional items and a function's own arguments are as many as the source spells out.
    let is_bounded = entry.presence != Presence::Many(None)
        || entry.value.find(SHALLOW_DEPTH, &|it| it.as_symbol()?.is_item.then_some(())).is_some()
        || entry.value.nature().is_none_or(|nature| matches!(nature, Nature::Finite | Nature::Config));
    // Characters, or the words of a name, make a text no longer than the one that they came from.
    let is_respelt = separator.truth() == Some(false)
        || list.as_symbol().is_some_and(|it| it.is_pieces || guess::is_split_text(&it.name));
    let nature = if item.nature == Nature::Config || is_bounded || is_respelt { item.nature } else { Nature::Joined };
    Symbol { name, nature, is_wide: true, is_named: true, ..item }.of_kind(Kind::Text).into()
}

/// Whether a method adds to a text in place.
pub(crate) fn appends_text(language: Language, method: &str) -> bool {
    builtins(language).text_methods.get(method) == Some(TextMethod::Append)
}

/// Whether it does so even if its receiver seemed to be a list.
pub(crate) fn appends_bytes(language: Language, method: &str) -> bool {
    builtins(language).list_methods.get(method) == Some(ListMethod::ExtendWithBytes)
}
