//! Serialised values, and whether one that is written was read and changed first.

use crate::infer::domain::{Entry, Symbol, Value, kind_of};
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
            .filter(|_| !borrows_one_member(subject))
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

/// A new document that copies one member of the old, such as its date of creation, replaces it and loses no update.
fn borrows_one_member(document: &Value) -> bool {
    let Value::Map(members) = document else { return false };
    let members = members.entries.borrow();
    let mut read = members.iter().filter_map(|member| Some((member, member.value.taint()?)));
    let is_copied = |(member, taint): (&Entry, Taint)| {
        member.key.as_literal().is_some()
            && !member.value.alternatives().iter().any(|it| matches!(it, Value::List(_) | Value::Map(_)))
            && !taint.is_changed
    };
    read.next().is_some_and(is_copied) && read.next().is_none()
}

fn is_record_value(value: &Value) -> bool {
    value.alternatives().iter().filter_map(Value::as_symbol).any(|symbol| symbol.is_item)
}
