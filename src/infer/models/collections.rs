//! Functions that make lists and maps, or walk them.

use super::builtins::CollectionFunction;
use super::functions::ForeignCall;
use super::texts::join;
use crate::base::Name;
use crate::base::source::Span;
use crate::infer::domain::{
    Argument, Entry, Presence, Symbol, Value, arithmetic, by_keyword_or_position, item_at, named,
};
use crate::infer::eval::{Depth, Eval, MakesCalls, MakesValues, TakesPaths};
use crate::infer::limits::{MAX_ENTRIES, MAX_FINITE};
use crate::ir::Operator;
use crate::redis::pattern::Nature;
use crate::trace::Kind;

pub(super) fn collection_function(
    eval: &mut dyn Eval,
    function: CollectionFunction,
    call: &ForeignCall,
) -> Option<Value> {
    let ForeignCall { values, arguments, span, .. } = *call;
    let first = values.first();
    Some(match function {
        CollectionFunction::Length => length_of(eval, first?),
        CollectionFunction::Range => numbers_in(eval, values),
        CollectionFunction::EmptyList => eval.list([]),
        CollectionFunction::EmptyMap => Value::Map(eval.sequence(Vec::new())),
        CollectionFunction::ListOf => {
            let entries = first.map(|items| eval.entries(items)).unwrap_or_default();
            Value::List(eval.sequence(entries))
        }
        CollectionFunction::ListOfArguments => eval.list(values.iter().cloned()),
        CollectionFunction::Unpack => {
            let start = arithmetic(Operator::Subtract, values.get(1)?, &Value::int(1));
            eval.slice(first?, Some(&start), values.get(2))
        }
        CollectionFunction::MapOfArguments => {
            let entries = eval.map_entries(arguments);
            Value::Map(eval.sequence(entries))
        }
        CollectionFunction::MapOfPairs => {
            let entries = eval.pairs(first?);
            Value::Map(eval.sequence(entries))
        }
        CollectionFunction::AnyItem => eval.any_item(first?),
        CollectionFunction::Map => map_items(eval, values.get(1)?, first?, span),
        CollectionFunction::Filter(position) => thinned(eval, values.get(position)?),
        CollectionFunction::Chunks => eval.many(first?.clone()),
        CollectionFunction::Zip => zip(eval, values),
        CollectionFunction::Enumerate => enumerate(eval, first?, values.get(1).and_then(Value::as_int).unwrap_or(0)),
        CollectionFunction::Pairs if matches!(first?, Value::Map(_)) => first?.clone(),
        CollectionFunction::Pairs | CollectionFunction::NumberedItems => enumerate(eval, first?, 1),
        CollectionFunction::Chain => {
            let lists = eval.list(values.iter().cloned());
            flatten(eval, &lists)
        }
        CollectionFunction::Flatten => flatten(eval, first?),
        CollectionFunction::Insert(method) => {
            eval.invoke(first?, method, vec![Argument::new(values.last()?.clone(), span)], span)
        }
        CollectionFunction::Join => join(eval, values.get(1).unwrap_or(&Value::text("", span)), first?),
    })
}

pub(super) fn length_of(eval: &mut dyn Eval, value: &Value) -> Value {
    match value {
        Value::List(items) | Value::Map(items) if items.is_exact() && eval.truth(value).is_some() => {
            Value::int(items.entries.borrow().len() as i64)
        }
        _ => Symbol::derived("length", [value]).of_kind(Kind::Int).into(),
    }
}

/// `range(stop)`, `range(start, stop)` or `range(start, stop, step)`.
pub(crate) fn numbers_in(eval: &mut dyn Eval, bounds: &[Value]) -> Value {
    let known: Vec<_> = bounds.iter().map(|bound| eval.resolve(Depth::Class, bound).as_int()).collect();
    let (start, stop, step) = match known.as_slice() {
        [stop] => (Some(0), *stop, Some(1)),
        [start, stop] => (*start, *stop, Some(1)),
        [start, stop, step, ..] => (*start, *stop, *step),
        [] => (None, None, None),
    };
    let range = start.zip(stop).filter(|(start, stop)| start < stop).map(|(start, stop)| (start, stop - 1));
    let step = step.and_then(|step| u64::try_from(step).ok()).filter(|&step| step > 0);
    let count = range.zip(step).map(|((low, high), step)| high.abs_diff(low) / step + 1);
    let is_setting = bounds.iter().filter_map(Value::nature).collect::<Vec<_>>() == [Nature::Config];
    let nature =
        if is_setting || count.is_some_and(|count| count <= MAX_FINITE) { Nature::Finite } else { Nature::Varying };
    let least = start.filter(|_| step.is_some()).and_then(|start| start.try_into().ok());
    let item = Symbol { range, least, count, nature, ..eval.fresh("n") }.of_kind(Kind::Int);
    Value::List(eval.sequence(vec![Entry::item(item.into(), Presence::Many(count))]))
}

/// Calls `function` on each item. None in a result drops the item, as `filter_map` does.
pub(super) fn map_items(eval: &mut dyn Eval, items: &Value, function: &Value, span: Span) -> Value {
    let turns = eval.turns(items).into_iter();
    let mapped = turns.map(|turn| Entry {
        value: eval.as_often(turn.presence, |it| it.call_with(function, [turn.value], span)),
        ..turn
    });
    let mapped = mapped.collect();
    Value::List(eval.sequence(mapped))
}

pub(super) fn zip(eval: &mut dyn Eval, lists: &[Value]) -> Value {
    let columns: Vec<_> = lists.iter().map(|list| eval.entries(list)).collect();
    let longest = columns.iter().max_by_key(|column| column.len()).cloned().unwrap_or_default();
    let rows = longest.iter().enumerate().map(|(position, entry)| {
        let row: Vec<_> =
            columns.iter().map(|column| item_at(column, Some(position as i64)).unwrap_or(Value::None)).collect();
        Entry::item(eval.list(row), entry.presence)
    });
    let rows = rows.collect();
    Value::List(eval.sequence(rows))
}

pub(super) fn enumerate(eval: &mut dyn Eval, items: &Value, first: i64) -> Value {
    let entries = eval.entries(items);
    let placed = entries.iter().take_while(|entry| entry.presence == Presence::Once).count();
    let rows = entries.into_iter().enumerate().map(|(position, entry)| {
        let number = if position < placed {
            Value::int(first + position as i64)
        } else {
            eval.fresh("n").of_kind(Kind::Int).into()
        };
        Entry::item(eval.list([number, entry.value]), entry.presence)
    });
    let rows = rows.collect();
    Value::List(eval.sequence(rows))
}

pub(super) fn flatten(eval: &mut dyn Eval, lists: &Value) -> Value {
    let outer = eval.entries(lists).into_iter();
    let inner = outer.flat_map(|list| match list.value.present() {
        Value::Text(_) => vec![list],
        _ => eval
            .entries(&list.value)
            .into_iter()
            .map(|it| Entry { presence: list.presence.and(it.presence), ..it })
            .collect(),
    });
    let entries = inner.take(MAX_ENTRIES).collect();
    Value::List(eval.sequence(entries))
}

/// The same items, any of which may be gone.
pub(super) fn thinned(eval: &mut dyn Eval, items: &Value) -> Value {
    let entries = eval.entries(items).into_iter();
    let kept = entries
        .filter(|entry| !entry.value.is_absent())
        .map(|it| Entry { presence: it.presence.and(Presence::Maybe), ..it });
    let kept = kept.collect();
    Value::List(eval.sequence(kept))
}

/// `names` is a list, or one text that has them all.
pub(super) fn named_tuple(eval: &mut dyn Eval, names: &Value, arguments: &[Argument], span: Span) -> Option<Value> {
    let names: Vec<Name> = match names.as_literal() {
        Some(text) => text.split([',', ' ']).filter(|name| !name.is_empty()).map(Name::from).collect(),
        None => eval.entries(names).iter().map(|name| name.value.as_literal()).collect::<Option<_>>()?,
    };
    let entries = names.iter().enumerate().map(|(position, name)| {
        let given = by_keyword_or_position(arguments, name, position).filter(|it| it.presence == Presence::Once);
        let value = given.map_or_else(|| eval.unknown(), |it| it.value.clone());
        Entry { key: Value::text(name, span), value: named(name, &value), presence: Presence::Once }
    });
    let entries = entries.collect();
    Some(Value::List(eval.sequence(entries)))
}
