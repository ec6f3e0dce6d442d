//! Puts one argument into the slot that it is for, taking lists and maps apart.

use super::options::take_options;
use super::slots::Bound;
use crate::clients;
use crate::infer::domain::{Argument, Entry, Presence, Symbol, Value};
use crate::infer::eval::{Depth, Eval, InContext, MakesValues};
use crate::infer::limits::{MAX_ARGUMENT_NESTING, MAX_COMMAND_WORDS};
use crate::redis::commands::Effect;
use crate::redis::commands::{Flags, Slot};
use crate::redis::pattern::Nature;

pub(super) fn fill(eval: &mut dyn Eval, bound: &mut Bound, slot: Slot, argument: &Argument) {
    let with = |value: Value, presence: Presence| Argument {
        value,
        presence: argument.presence.and(presence),
        ..argument.clone()
    };
    let is_absent = argument.value.alternatives().iter().all(Value::is_absent);
    match slot {
        Slot::Ttl(form) if !is_absent || bound.ttl.is_none() => {
            let is_earlier_given = bound
                .ttl
                .as_ref()
                .is_some_and(|(earlier, _)| !earlier.value.alternatives().iter().any(Value::is_absent));
            if !is_earlier_given {
                bound.ttl = Some((argument.clone(), form));
            }
        }
        _ if is_absent && !slot.holds_keys() => {}
        Slot::Key | Slot::OtherKey(_) => {
            let effect = if let Slot::OtherKey(effect) = slot { Some(effect) } else { None };
            bound.keys.extend(flattened(eval, argument, true, 0).into_iter().map(|key| (key, effect)));
        }
        Slot::Glob => bound.keys.push((argument.clone(), None)),
        Slot::Streams => {
            let keys = if eval.dialect().takes_maps {
                eval.entries(&argument.value)
            } else {
                vec![Entry::item(argument.value.clone(), Presence::Once)]
            };
            keys.into_iter().for_each(|key| fill(eval, bound, Slot::Key, &with(key.value, key.presence)));
        }
        Slot::Field => bound.fields.extend(flattened(eval, argument, false, 0).into_iter().map(|field| (field, None))),
        Slot::Value | Slot::Amount => match bound.fields.last_mut() {
            Some((_, value @ None)) => *value = Some(argument.clone()),
            _ => bound.values.extend(flattened(eval, argument, false, 0)),
        },
        Slot::Pairs | Slot::KeyPairs | Slot::Scored => {
            for Entry { key, value, presence } in written_pairs(eval, &argument.value) {
                let is_map = eval.dialect().takes_maps;
                match slot {
                    Slot::Pairs => bound.fields.push((with(key, presence), Some(with(value, presence)))),
                    Slot::Scored => {
                        bound.values.push(with(member_of(eval, if is_map { key } else { value }), presence))
                    }
                    _ => {
                        bound.keys.push((with(key, presence), None));
                        bound.values.push(with(value, presence));
                    }
                }
            }
        }
        Slot::Documents => {
            bound.keys.extend(eval.pairs(&argument.value).into_iter().map(|it| (with(it.key, it.presence), None)))
        }
        Slot::Located => {
            let mut presences = flattened(eval, argument, false, 0).into_iter().map(|it| it.presence);
            let presence = presences.find(|it| matches!(it, Presence::Many(_))).unwrap_or(Presence::Once);
            bound.values.push(with(Symbol::derived("member", [&argument.value]).into(), presence));
        }
        Slot::Flag(Flags::COMPARES) => bound.flags |= Flags::COMPARES,
        Slot::Flag(flag) if argument.value.truth() == Some(true) => bound.flags |= flag,
        // A flag that may be set is taken as set where that excuses more.
        Slot::Flag(flag) if argument.value.truth().is_none() => {
            bound.flags |= flag.intersection(Flags::NX | Flags::KEEPTTL)
        }
        Slot::Path if is_whole_document(&argument.value) => {}
        Slot::Path => bound.effect = Some(Effect::Modify),
        Slot::Limit => bound.flags |= Flags::LIMITED,
        Slot::Start | Slot::Stop => bound.range[usize::from(slot == Slot::Stop)] = Some(argument.value.clone()),
        Slot::Script => bound.script = Some(argument.value.clone()),
        Slot::Argument => bound.script_arguments.extend(flattened(eval, argument, false, 0)),
        Slot::Options => take_options(eval, bound, argument, true),
        Slot::Ignored => take_options(eval, bound, argument, false),
        Slot::Ttl(_) | Slot::Flag(_) | Slot::KeyCount => {}
    }
}

/// The keys of an unknown map are a record's fields in a Hash, but run-time members in a sorted set.
fn member_of(eval: &mut dyn Eval, member: Value) -> Value {
    if member.nature() == Some(Nature::RecordField) { eval.fresh("element").into() } else { member }
}

/// A map, a list of pairs, one pair, or names and values in turn.
fn written_pairs(eval: &mut dyn Eval, value: &Value) -> Vec<Entry> {
    let Value::List(list) = value else { return eval.pairs(value) };
    let entries = list.snapshot();
    if entries.len() % 2 == 1 || entries.iter().all(|entry| matches!(entry.value, Value::List(_))) {
        return eval.pairs(value);
    }
    entries.chunks_exact(2).map(|pair| Entry { key: pair[0].value.clone(), ..pair[1].clone() }).collect()
}

/// The values in an argument, which may be a list of them.
pub(super) fn flattened(eval: &mut dyn Eval, argument: &Argument, is_key: bool, depth: usize) -> Vec<Argument> {
    let is_traceable = is_key && argument.value.as_symbol().is_some_and(|symbol| symbol.is_traceable());
    let value = if is_traceable { eval.resolve(Depth::Callers, &argument.value) } else { argument.value.clone() };
    let is_list = |value: &Value| match value {
        Value::Symbol(symbol) => eval.is_declared_collection(symbol),
        other => matches!(other, Value::List(_) | Value::Map(_)),
    };
    let (lists, single) = (value.filter(is_list), value.filter(|it| !is_list(it)));
    if matches!(lists, Value::Never) || depth == MAX_ARGUMENT_NESTING {
        return vec![argument.clone()];
    }
    let items = eval.entries(&lists).into_iter().map(|entry| Argument {
        value: entry.value,
        presence: argument.presence.and(entry.presence),
        ..argument.clone()
    });
    let mut values: Vec<_> = items
        .collect::<Vec<_>>()
        .iter()
        .flat_map(|item| flattened(eval, item, is_key, depth + 1))
        .take(MAX_COMMAND_WORDS)
        .collect();
    if !single.alternatives().iter().all(Value::is_absent) {
        values.push(Argument { value: single, presence: Presence::Maybe, ..argument.clone() });
    }
    values
}

fn is_whole_document(path: &Value) -> bool {
    let spelling = path.as_literal().map(String::from).or_else(|| path.as_symbol()?.foreign_path());
    spelling.is_some_and(|spelling| clients::is_root_path(&spelling))
}
