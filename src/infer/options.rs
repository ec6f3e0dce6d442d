//! A client's objects for a command's options, such as `SetOptions` or `Expiration::EX(60)`.

use super::machine::Machine;
use super::slots::Bound;
use super::value::{Argument, Presence, Value};
use crate::base::Name;
use crate::clients;
use crate::redis::commands::{Flags, Slot};

/// The options so far, and one more constructor, variant or builder method.
pub(super) fn extended(words: &[(Name, Vec<Value>)], word: &Name, arguments: &[Argument]) -> Value {
    let next = (word.clone(), arguments.iter().map(|argument| argument.value.clone()).collect());
    Value::Options(words.iter().cloned().chain([next]).take(32).collect())
}

pub(super) fn has_word(value: &Value, wanted: &str) -> bool {
    matches!(value, Value::Options(words) if words.iter().any(|(word, _)| word == wanted))
}

impl Machine<'_> {
    /// Reads an argument as options. `is_expected` says that it is one, even if it cannot be read.
    pub fn take_options(&mut self, bound: &mut Bound, argument: &Argument, is_expected: bool) {
        let value = if is_expected { self.resolve(&argument.value) } else { argument.value.clone() };
        let presence = if value.alternatives().len() > 1 { Presence::Maybe } else { argument.presence };
        for alternative in value.alternatives() {
            match alternative {
                Value::Options(words) => words.iter().for_each(|(word, values)| {
                    self.take_option(bound, word, values, &Argument { presence, ..argument.clone() })
                }),
                Value::Symbol(_) | Value::Object(_) if is_expected => bound.flags |= Flags::UNKNOWN,
                _ => {}
            }
        }
    }

    fn take_option(&mut self, bound: &mut Bound, word: &str, values: &[Value], whole: &Argument) {
        let with = |value: &Value| Argument { value: value.clone(), ..whole.clone() };
        match (clients::option_slot(word), values) {
            (Some(Slot::Flag(flag)), []) => bound.flags |= flag,
            (Some(Slot::Flag(Flags::GROUP)), _) => bound.flags |= Flags::GROUP,
            (Some(Slot::Limit), _) => bound.flags |= Flags::LIMITED,
            (Some(slot), [value, ..]) => self.fill(bound, slot, &with(value)),
            // As in `ExpirySet(ExpiryType.SEC, 60)`, the first argument says what the second is.
            (None, [Value::Options(kind), amount]) if let [(kind, _)] = &**kind => self.take_option(
                bound,
                kind,
                std::slice::from_ref(amount).get(..usize::from(!amount.is_absent())).unwrap_or_default(),
                whole,
            ),
            _ => values.iter().for_each(|value| self.take_options(bound, &with(value), word.contains("expir"))),
        }
    }
}
