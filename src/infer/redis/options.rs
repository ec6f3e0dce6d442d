//! A client's objects for a command's options, such as `SetOptions` or `Expiration::EX(60)`.

use super::filling::fill;
use super::slots::Bound;
use crate::base::Name;
use crate::clients;
use crate::infer::domain::{Argument, Presence, Value};
use crate::infer::eval::{Depth, Eval};
use crate::infer::guess;
use crate::infer::limits::MAX_OPTION_WORDS;
use crate::redis::commands::{Flags, Slot};

/// The options so far, and one more constructor, variant or builder method.
pub(crate) fn with_option(words: &[(Name, Vec<Value>)], word: &Name, arguments: &[Argument]) -> Value {
    let mut values: Vec<_> = arguments.iter().map(|argument| argument.value.clone()).collect();
    // Keywords may come in any order, and the kind of an option comes before its value.
    values.sort_by_key(|value| arguments.iter().all(|it| it.keyword.is_some()) && !matches!(value, Value::Options(_)));
    let next = (word.clone(), values);
    Value::Options(words.iter().cloned().chain([next]).take(MAX_OPTION_WORDS).collect())
}

pub(super) fn has_option(value: &Value, wanted: &str) -> bool {
    matches!(value, Value::Options(words) if words.iter().any(|(word, _)| word == wanted))
}

/// Reads an argument as options. `is_expected` says that it is one, even if it cannot be read.
pub(super) fn take_options(eval: &mut dyn Eval, bound: &mut Bound, argument: &Argument, is_expected: bool) {
    let value = if is_expected { eval.resolve(Depth::Callers, &argument.value) } else { argument.value.clone() };
    let presence = if value.alternatives().len() > 1 { Presence::Maybe } else { argument.presence };
    for alternative in value.alternatives() {
        match alternative {
            Value::Options(words) => words.iter().for_each(|(word, values)| {
                take_option(eval, bound, word, values, &Argument { presence, ..argument.clone() })
            }),
            Value::Symbol(_) | Value::Object(_) if is_expected => bound.flags |= Flags::UNKNOWN,
            _ => {}
        }
    }
}

fn take_option(eval: &mut dyn Eval, bound: &mut Bound, word: &str, values: &[Value], whole: &Argument) {
    let with = |value: &Value| Argument { value: value.clone(), ..whole.clone() };
    match (clients::option_slot(word), values) {
        (Some(Slot::Flag(flag)), []) => bound.flags |= flag,
        (Some(Slot::Flag(flag @ (Flags::GROUP | Flags::COMPARES))), _) => bound.flags |= flag,
        (Some(Slot::Limit), _) => bound.flags |= Flags::LIMITED,
        (Some(slot), [value, ..]) => fill(eval, bound, slot, &with(value)),
        // As in `ExpirySet(ExpiryType.SEC, 60)`, the first argument says what the second is.
        (None, [Value::Options(kind), amount]) if let [(kind, _)] = &**kind => take_option(
            eval,
            bound,
            kind,
            std::slice::from_ref(amount).get(..usize::from(!amount.is_absent())).unwrap_or_default(),
            whole,
        ),
        _ => values.iter().for_each(|value| take_options(eval, bound, &with(value), guess::is_expiry_option(word))),
    }
}
