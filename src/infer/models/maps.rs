//! The methods of maps.

use std::rc::Rc;

use super::builtins::{MapMethod, View};
use super::collections::length_of;
use crate::infer::domain::{Argument, Entry, Presence, Sequence, Symbol, Value, flag};
use crate::infer::eval::{Eval, MakesValues};

pub(super) fn map_method(
    eval: &mut dyn Eval,
    map: &Rc<Sequence>,
    method: MapMethod,
    arguments: &[Argument],
) -> Option<Value> {
    let value = |position: usize| arguments.get(position).map(|argument| argument.value.clone());
    let receiver = &Value::Map(map.clone());
    Some(match method {
        MapMethod::Get | MapMethod::GetToChange | MapMethod::Remove | MapMethod::GetOrInsert => {
            let (found, is_sure) = eval.look_up(map, &value(0)?);
            let fallback = if is_sure {
                Value::Never
            } else {
                value(1).unwrap_or(if method == MapMethod::Get { Value::Omitted } else { Value::None })
            };
            if method == MapMethod::GetOrInsert && !is_sure {
                eval.add(
                    map,
                    Entry {
                        key: value(0)?,
                        value: fallback.clone(),
                        presence: if matches!(found, Value::Never) { Presence::Once } else { Presence::Maybe },
                    },
                );
            } else if method == MapMethod::Remove
                && !eval.is_shared(map.created)
                && eval.presence_since(map.created) == Presence::Once
            {
                map.entries.borrow_mut().retain(|entry| !entry.key.is(&arguments[0].value));
            }
            found.join(fallback)
        }
        MapMethod::Insert => {
            eval.add(map, Entry { key: value(0)?, value: value(1)?, presence: Presence::Once });
            Value::None
        }
        MapMethod::Entry => {
            let held = eval.unknown();
            eval.add(map, Entry { key: value(0)?, value: held.clone(), presence: Presence::Maybe });
            held
        }
        MapMethod::Update => {
            let entries = eval.map_entries(arguments);
            entries.into_iter().for_each(|entry| eval.add(map, entry));
            Value::None
        }
        MapMethod::Copy => Value::Map(eval.sequence(map.snapshot())),
        MapMethod::Contains => {
            let key = value(0)?;
            flag(has_key(eval, map, &key), if receiver.taint().is_some() { receiver } else { &key })
        }
        MapMethod::Length => length_of(eval, receiver),
        MapMethod::View(view) => view_of(eval, receiver, view),
    })
}

/// The keys, the values or the pairs of a map.
pub(super) fn view_of(eval: &mut dyn Eval, map: &Value, view: View) -> Value {
    let entries = eval.pairs(map).into_iter().map(|entry| {
        let item = match view {
            View::Keys => entry.key,
            View::Values => entry.value,
            View::Pairs => {
                let item = |value: &Value| {
                    value.as_symbol().map_or(value.clone(), |it| Symbol { is_item: true, ..Symbol::clone(it) }.into())
                };
                eval.list([entry.key, Value::any_of(entry.value.alternatives().iter().map(item))])
            }
        };
        Entry::item(item, entry.presence)
    });
    let entries = entries.collect();
    Value::List(eval.sequence(entries))
}

/// Whether a map holds a key, if that is certain.
pub(crate) fn has_key(eval: &mut dyn Eval, map: &Sequence, key: &Value) -> Option<bool> {
    match eval.look_up(map, key) {
        (Value::Never, _) => Some(false),
        (_, is_sure) => is_sure.then_some(true),
    }
}
