use crate::keyspace::{Key, Use};
use crate::redis::commands::DataType;
use crate::redis::cost::{Data, Item};
use crate::rules::context::Context;
use crate::rules::finding::Finding;
use crate::trace::{Datum, Kind};

pub(in crate::rules) fn check(context: &Context) -> Vec<Finding> {
    context.stored().filter_map(|key| key.writers().find_map(|write| report(context, key, write))).collect()
}

fn report(context: &Context, key: &Key, write: &Use) -> Option<Finding> {
    if write.is("APPEND") {
        let finding = context.at(
            key,
            write,
            format!("`{}` is grown by APPEND, which reserves up to twice its length", key.pattern),
        );
        return Some(finding.help("push the pieces to a List, or write the value once it is complete"));
    }
    let has_kind = |it: &Use, kind: Kind| it.call.values.iter().any(|value| value.kind == kind);
    if key.is(DataType::Set) && has_kind(write, Kind::Float) && key.writers().any(|other| has_kind(other, Kind::Int)) {
        let finding =
            context.at(key, write, format!("one float ends the integer encoding of the Set `{}`", key.pattern));
        return Some(finding.help("scale the numbers to integers, such as cents"));
    }
    let fields = write.call.fields.iter().filter_map(|field| field.value.as_ref());
    let text = write.call.values.iter().chain(fields).find_map(spelled_out).filter(|_| key.is_family())?;
    let cost = context.saving_if(key, "as integers", |shape| {
        if let Data::String(value) = &mut shape.data {
            *value = Item::Int(1);
        }
    });
    Some(
        context
            .at(key, write, format!("`{}` stores `{text}` as text", key.pattern))
            .help("store an integer, which the server packs")
            .cost(cost),
    )
}

/// A flag or a whole number that is written as longer text.
fn spelled_out(value: &Datum) -> Option<&str> {
    let text = value.literal.as_deref().filter(|_| value.kind != Kind::Int)?;
    (value.is_flag_word || text.strip_suffix(".0").unwrap_or(text).parse::<i64>().is_ok()).then_some(text)
}
