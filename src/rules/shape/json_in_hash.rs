use crate::keyspace::{Key, KeyField, Lifetime};
use crate::redis::commands::DataType;
use crate::redis::cost::{Data, Field, Item};
use crate::rules::context::Context;
use crate::rules::finding::{Cost, Finding};
use crate::rules::grading::IfUnknown;
use crate::trace::PACKED;

/// A document is priced against fields that hold its values, taking names and values to be this long.
const MEMBER_NAME_BYTES: u64 = 8;
const MEMBER_VALUE_BYTES: u64 = 16;
/// Few keys that live no longer than this exist at once.
const BRIEF_MILLIS: u64 = 60_000;
/// Four quotes, a colon and a comma.
const JSON_BYTES_PER_MEMBER: u64 = 6;

pub(in crate::rules) fn check(context: &Context) -> Vec<Finding> {
    let hashes = context.stored().filter(|key| key.is(DataType::Hash));
    hashes
        .flat_map(|key| {
            key.fields.iter().enumerate().filter_map(move |(position, field)| report(context, key, position, field))
        })
        .collect()
}

fn report(context: &Context, key: &Key, position: usize, field: &KeyField) -> Option<Finding> {
    let format = field.value.format.filter(|&format| format != PACKED)?;
    let holds_it = |written: &crate::trace::Field| {
        written.name.identity() == field.name.identity() && written.value.as_ref().is_some_and(|it| it.format.is_some())
    };
    let write = key.writers().find(|write| write.call.fields.iter().any(holds_it));
    let message = format!("the field `{}` of `{}` holds {format}", field.name, key.pattern);
    let finding = write.map_or_else(
        || context.about(key, field.span, message.clone()),
        |write| context.at(key, write, message.clone()),
    );
    let limit = context.store(key).model.limits.hash_value;
    let (help, cost) = match field.is_unbounded() {
        true => (
            "give each document a key of its own, where it can expire, as a Hash of its members if they are short",
            context.growth(key),
        ),
        false => (
            "store its members as fields of the Hash, or keep the document in a String beside it",
            flattened(context, key, position),
        ),
    };
    let label = format!("past {limit} bytes, this ends the Hash's compact encoding");
    // In a table of documents that is kept in bounds, the encoding is lost to the number of rows anyway.
    let is_managed_table = field.name.holes().next().is_some() && key.endless_growth().is_none();
    let is_single = !key.is_family() && !field.is_unbounded();
    // A search index reads its documents from Hashes, whose vectors end the compact encoding anyway.
    let is_indexed = key.hints.is_search_document;
    // A payload is carried whole and has no fixed members to make fields of.
    let is_opaque = field.is_opaque;
    let is_brief = key.lifetime == Lifetime::Always && key.ttl_millis.is_some_and(|millis| millis <= BRIEF_MILLIS);
    let finding = finding.field(&field.name).label(label).help(help).cost(cost);
    let finding =
        match key.endless_growth().filter(|_| field.is_unbounded() && key.evidence.keys.is_large() != Some(true)) {
            Some(growth) => finding.by_count(&growth.elements, IfUnknown::Inform),
            None => context.wasteful(finding, key),
        };
    Some(finding.info_if(is_managed_table || is_single || is_indexed || is_opaque || is_brief))
}

fn flattened(context: &Context, key: &Key, position: usize) -> Option<Cost> {
    let saving = context.saving_if(key, "with its members as short fields", |shape| {
        if let Data::Hash(fields) = &mut shape.data
            && let Some(document) = fields.get_mut(position)
        {
            let count =
                (document.value.bytes() / (MEMBER_NAME_BYTES + MEMBER_VALUE_BYTES + JSON_BYTES_PER_MEMBER)).max(1);
            *document = Field {
                name: Item::Text(MEMBER_NAME_BYTES),
                value: Item::Text(MEMBER_VALUE_BYTES),
                count,
                ..*document
            };
        }
    });
    saving.or_else(|| context.present_cost(&[key], ""))
}
