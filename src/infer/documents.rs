//! Serialised values, and whether one that is written was read and changed first.

use super::machine::Machine;
use super::symbol::Symbol;
use super::value::{Entry, Value};
use super::{Kind, Taint, numbers};
use crate::redis::pattern::Nature;

const FORMATS: &[(&str, &str)] = &[
    ("json", "JSON"),
    ("pickle", "pickle"),
    ("dill", "pickle"),
    ("marshal", "marshal"),
    ("msgpack", "MessagePack"),
    ("rmp_serde", "MessagePack"),
    ("bincode", "bincode"),
    ("postcard", "postcard"),
    ("cbor", "CBOR"),
    ("yaml", "YAML"),
];

impl Machine<'_> {
    /// Serialisers and parsers, known by the function's name and the path of its library.
    pub fn coded(&mut self, name: &str, owner: &str, subject: &Value) -> Option<Value> {
        let format =
            || FORMATS.iter().find(|(word, _)| owner.contains(word) || name.contains(word)).map(|(_, format)| *format);
        let is_writer = match name {
            "dumps" | "packb" | "model_dump_json" | "to_json" | "to_json_string" | "dump_json" | "json_dumps" => true,
            "json" => owner == "serde_json",
            "to_string" | "to_vec" | "to_string_pretty" | "to_vec_named" | "to_value" | "serialize" | "encode"
            | "pack" | "encode_to_vec" | "to_allocvec" | "dump" | "safe_dump" => format().is_some(),
            "compress" | "b64encode" if subject.as_symbol().is_some_and(|symbol| symbol.format.is_some()) => {
                return Some(subject.clone());
            }
            "loads" | "unpackb" | "model_validate_json" | "parse_raw" | "from_json" | "json_loads" => false,
            "from_str" | "from_slice" | "from_value" | "deserialize" | "decode" | "unpack" | "safe_load"
                if format().is_some() =>
            {
                false
            }
            _ => return None,
        };
        let mut result = Symbol::derived(name, [subject]);
        result.name = subject.as_symbol().map_or("document".into(), |symbol| symbol.name.clone());
        if !is_writer {
            result.taint = result.taint.map(|taint| Taint { is_parsed: true, ..taint });
        } else if numbers::kind_of(subject) == Kind::Unknown
            || subject.as_symbol().is_some_and(|it| it.format.is_some())
        {
            let is_rebuilt = subject.alternatives().iter().any(|it| match it {
                Value::Object(object) => object.created.is_some() && it.taint().is_some(),
                Value::List(_) | Value::Map(_) => it.taint().is_some(),
                _ => false,
            });
            let is_changed =
                |taint: Taint| taint.is_changed || is_rebuilt || self.run.changed_replies.contains(&taint.call);
            result.taint = result
                .taint
                .filter(|_| !borrows_one_member(subject))
                .map(|taint| Taint { is_changed: is_changed(taint), ..taint });
            (result.nature, result.format, result.kind) =
                (Nature::Document, format().or(Some("a serialised value")), Kind::Text);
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
