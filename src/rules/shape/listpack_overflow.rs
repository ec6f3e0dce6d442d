use super::large_value::MAX_ELEMENTS;
use crate::base::wording;
use crate::keyspace::Key;
use crate::redis::commands::DataType;
use crate::redis::cost::{Data, Item};
use crate::redis::pattern::Nature;
use crate::rules::context::Context;
use crate::rules::finding::Finding;

pub(in crate::rules) fn check(context: &Context) -> Vec<Finding> {
    let families = context.stored().filter(|key| key.is_family());
    families
        .flat_map(|key| too_many(context, key).map_or_else(|| too_long(context, key), |finding| vec![finding]))
        .collect()
}

/// The most elements and the longest one that stay compact, with the name of the type in those settings.
fn limits(context: &Context, key: &Key) -> Option<(u64, u64, &'static str)> {
    let model = context.store(key).model;
    let limits = model.limits;
    match key.data_type? {
        DataType::Hash => Some((limits.hash_entries, limits.hash_value, "hash")),
        DataType::Zset => Some((limits.zset_entries, limits.zset_value, "zset")),
        DataType::Set if model.is_compact(&Data::Set { member: Item::Text(1), count: 1 }) => {
            Some((limits.set_entries, limits.set_value, "set"))
        }
        _ => None,
    }
}

fn too_many(context: &Context, key: &Key) -> Option<Finding> {
    let (most, _, setting) = limits(context, key)?;
    let count = key.known_elements().filter(|&count| count > most && count <= context.config.number(&MAX_ELEMENTS))?;
    if context.store(key).model.is_compact(&key.estimate(context.schema).shape.data) {
        return None;
    }
    let parts = count.div_ceil(most.max(1));
    let cost = context.saving_if(key, &format!("split into {parts} keys each"), |shape| {
        shape.count = shape.count.saturating_mul(parts);
        match &mut shape.data {
            Data::Hash(fields) => fields.iter_mut().for_each(|field| field.count = field.count.div_ceil(parts)),
            Data::Set { count, .. } | Data::Zset { count, .. } => *count = count.div_ceil(parts),
            _ => {}
        }
    });
    let message =
        format!("`{}` has {} elements, and is compact only up to {most}", key.pattern, wording::number(count));
    Some(context.on(key, message).help(format!("split it, or raise `{setting}-max-listpack-entries`")).cost(cost))
}

fn too_long(context: &Context, key: &Key) -> Vec<Finding> {
    let Some((_, longest, setting)) = limits(context, key) else { return Vec::new() };
    let help =
        format!("keep it to {longest} bytes, move it to a key of its own, or raise `{setting}-max-listpack-value`");
    let cut = |item: &mut Item| *item = if item.bytes() > longest { Item::Text(longest) } else { *item };
    let cost = context.saving_if(key, &format!("at {longest} bytes"), |shape| match &mut shape.data {
        Data::Hash(fields) => fields.iter_mut().for_each(|field| cut(&mut field.value)),
        Data::Set { member, .. } | Data::Zset { member, .. } => cut(member),
        _ => {}
    });
    let consequence = format!("over the {longest} that keep it compact");
    let fields = key.fields.iter().filter(|field| field.value.format.is_none()).filter_map(|field| {
        let bytes = field.value.bytes.filter(|&bytes| bytes > longest)?;
        Some(
            context
                .about(
                    key,
                    field.span,
                    format!("the field `{}` of `{}` holds {bytes} bytes, {consequence}", field.name, key.pattern),
                )
                .field(&field.name),
        )
    });
    let bytes =
        key.value.as_ref().and_then(|value| value.bytes).filter(|&bytes| bytes > longest && !key.is(DataType::Hash));
    // A digest is as long as it has to be.
    let is_digest = key.value.iter().flat_map(|value| &value.parts).any(|part| part.nature == Nature::Digest);
    let members = bytes.map(|bytes| {
        context
            .on(key, format!("the members of `{}` have {bytes} bytes, {consequence}", key.pattern))
            .info_if(is_digest)
    });
    fields.chain(members).map(|finding| finding.help(&help).cost(cost.clone()).unless_in_database(key)).collect()
}
