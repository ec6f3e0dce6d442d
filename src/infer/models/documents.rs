//! Serialised values, and whether one that is written was read and changed first.

use crate::infer::domain::{Symbol, Value, kind_of};
use crate::infer::eval::Eval;
use crate::infer::guess;
use crate::infer::guess::Codec;
use crate::redis::pattern::Nature;
use crate::trace::PACKED;
use crate::trace::{Kind, Taint};

/// Serialisers and parsers, known by the function's name and the path of its library.
pub(super) fn coded(eval: &dyn Eval, name: &str, owner: &str, subject: &Value) -> Option<Value> {
    let codec = guess::codec_of(owner, name)?;
    if codec == Codec::Packer {
        let packed = subject.as_symbol().filter(|it| it.format.is_some())?;
        return Some(Symbol { format: Some(PACKED), ..Symbol::clone(packed) }.into());
    }
    let mut result = Symbol::derived(name, [subject]);
    result.name = subject.as_symbol().map_or("document".into(), |symbol| symbol.name.clone());
    if codec == Codec::Reader {
        result.taint = result.taint.map(|taint| Taint { is_parsed: true, ..taint });
    } else if kind_of(subject) == Kind::Unknown || subject.as_symbol().is_some_and(|it| it.format.is_some()) {
        let is_rebuilt = subject.alternatives().iter().any(|it| match it {
            Value::Object(object) => object.created.is_some() && it.taint().is_some(),
            Value::List(_) | Value::Map(_) => it.taint().is_some(),
            _ => false,
        });
        let is_changed =
            |taint: Taint| taint.is_changed || is_rebuilt || eval.run().recorder.changed_replies.contains(&taint.call);
        result.taint = result
            .taint
            .filter(|_| !borrows_members(subject, &eval.run().recorder.changed_parts))
            .map(|taint| Taint { is_changed: is_changed(taint), ..taint });
        (result.nature, result.format, result.kind) =
            (Nature::Document, guess::format_of(owner, name).or(Some("a serialised value")), Kind::Text);
        // A fixed number of plain values is only another way to write them down.
        if matches!(subject, Value::List(items) if items.is_exact()) {
            result.nature = Nature::Varying;
        }
        // An item of an unknown map may well be a scalar.
        if !matches!(subject, Value::Map(_)) && subject.nature() == Some(Nature::RecordField)
            || is_record_value(subject)
        {
            result.format = None;
        }
    }
    Some(result.into())
}

/// A new document that copies a member or a few from the old, such as its date of creation, replaces it and loses no
/// update.
fn borrows_members(document: &Value, changed: &[u64]) -> bool {
    let members: Vec<_> = match document {
        Value::Map(map) => map.snapshot().into_iter().map(|it| (it.key.as_literal().is_some(), it.value)).collect(),
        Value::Object(object) if object.created.is_some() => {
            object.fields.borrow().iter().map(|(_, value)| (true, value.clone())).collect()
        }
        _ => return false,
    };
    let read: Vec<_> = members.iter().filter_map(|(is_named, value)| Some((is_named, value, value.taint()?))).collect();
    let is_copied = |&(&is_named, value, taint): &(&bool, &Value, Taint)| {
        is_named
            && !taint.is_changed
            && !changed.contains(&value.identity())
            && !value.alternatives().iter().any(|it| matches!(it, Value::List(_) | Value::Map(_)))
    };
    let is_few = read.len() == 1 && matches!(document, Value::Map(_)) || 2 * read.len() < members.len();
    is_few && !read.is_empty() && read.iter().all(is_copied)
}

fn is_record_value(value: &Value) -> bool {
    value.alternatives().iter().filter_map(Value::as_symbol).any(|symbol| symbol.is_item)
}
