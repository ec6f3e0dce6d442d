use crate::redis::commands::DataType;
use crate::redis::cost::Data;
use crate::rules::context::Context;
use crate::rules::finding::Finding;

pub(in crate::rules) fn check(context: &Context) -> Vec<Finding> {
    let hashes = context.stored().filter(|key| key.is(DataType::Hash) && key.is_family());
    let findings = hashes.filter_map(|key| {
        let [field] = key.fields.as_slice() else { return None };
        let name = field.name.as_literal()?;
        // Reading another field means that something out of sight writes it.
        if context.keyspace.around(key).flat_map(|it| &it.call.fields).any(|other| other.name != field.name) {
            return None;
        }
        let cost = context.saving_if(key, "as Strings", |shape| {
            if let Data::Hash(fields) = &shape.data {
                shape.data = Data::String(fields[0].value);
            }
        });
        Some(
            context
                .on(key, format!("`{}` is a Hash with the one field `{name}`", key.pattern))
                .help("store the value as a String")
                .cost(cost)
                .unless_behind(key.sight_gap(), context.project),
        )
    });
    findings.collect()
}
