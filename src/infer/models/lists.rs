//! The methods of lists, sets and iterators.

use std::rc::Rc;

use super::builtins::ListMethod;
use super::collections::{enumerate, flatten, length_of, map_items, thinned, zip};
use super::texts::join;
use crate::base::source::Span;
use crate::infer::domain::{Argument, Entry, Presence, Sequence, Value, flag, kind_of};
use crate::infer::eval::{Eval, MakesCalls, MakesValues, TakesPaths};
use crate::trace::Kind;

pub(super) fn list_method(
    eval: &mut dyn Eval,
    list: &Rc<Sequence>,
    method: ListMethod,
    arguments: &[Argument],
    span: Span,
) -> Option<Value> {
    let first = arguments.first().map(|argument| &argument.value);
    let receiver = &Value::List(list.clone());
    Some(match (method, first) {
        (ListMethod::Push | ListMethod::Insert, Some(item)) if arguments.len() == 1 => {
            eval.add(list, Entry::item(item.clone(), Presence::Once));
            Value::None
        }
        (ListMethod::Insert, Some(position)) => {
            let at = position.as_int().and_then(|at| usize::try_from(at).ok());
            eval.add(list, Entry::item(arguments.get(1)?.value.clone(), Presence::Once));
            let mut entries = list.entries.borrow_mut();
            if let Some(at) = at.filter(|&at| at < entries.len() && !eval.is_shared(list.created)) {
                entries[at..].rotate_right(1);
            }
            Value::None
        }
        (ListMethod::Extend | ListMethod::ExtendWithBytes, Some(items)) => {
            let is_bytes = method == ListMethod::ExtendWithBytes && kind_of(items) == Kind::Text;
            let entries = if is_bytes { vec![Entry::item(items.clone(), Presence::Once)] } else { eval.entries(items) };
            entries.into_iter().for_each(|entry| eval.add(list, entry));
            Value::None
        }
        (ListMethod::Remove, _) => {
            let item = eval.any_item(receiver);
            if !eval.is_shared(list.created) {
                list.entries
                    .borrow_mut()
                    .iter_mut()
                    .for_each(|entry| entry.presence = entry.presence.and(Presence::Maybe));
            }
            item
        }
        (ListMethod::Join, Some(separator)) => join(eval, separator, receiver),
        (ListMethod::Concatenate, None) => join(eval, &Value::text("", span), receiver),
        (ListMethod::Map, Some(function)) => map_items(eval, receiver, function, span),
        (ListMethod::FlatMap, Some(function)) => {
            let lists = map_items(eval, receiver, function, span);
            flatten(eval, &lists)
        }
        (ListMethod::Fold, Some(start)) => {
            let (function, turns) = (&arguments.get(1)?.value, eval.turns(receiver));
            let step = |sum: Value, turn: Entry| match turn.presence {
                Presence::Once => eval.call_with(function, [sum, turn.value], span),
                presence => {
                    let next =
                        eval.as_often(presence, |eval| eval.call_with(function, [sum.clone(), turn.value], span));
                    if next.is(&sum) { sum } else { eval.unknown() }
                }
            };
            turns.into_iter().fold(start.clone(), step)
        }
        (ListMethod::Flatten, None) => flatten(eval, receiver),
        (ListMethod::Filter, _) => thinned(eval, receiver),
        (ListMethod::Reorder, _) => receiver.clone(),
        (ListMethod::Chain, Some(more)) => {
            let both = eval.list([receiver.clone(), more.clone()]);
            flatten(eval, &both)
        }
        (ListMethod::Zip, Some(other)) => zip(eval, &[receiver.clone(), other.clone()]),
        (ListMethod::Enumerate, None) => enumerate(eval, receiver, 0),
        (ListMethod::Chunks, Some(_)) => {
            let chunk = thinned(eval, receiver);
            eval.many(chunk)
        }
        (ListMethod::Find, _) => eval.any_item(receiver).join(Value::None),
        (ListMethod::Enter, None) => eval.any_item(receiver),
        (ListMethod::Results, None) => receiver.clone(),
        (ListMethod::Length, None) => length_of(eval, receiver),
        (ListMethod::IsEmpty, None) => flag(eval.truth(receiver).map(|truth| !truth), receiver),
        _ => return None,
    })
}
