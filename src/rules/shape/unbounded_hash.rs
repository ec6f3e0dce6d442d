use crate::redis::commands::DataType;
use crate::rules::context::Context;
use crate::rules::finding::Finding;
use crate::rules::{evidence, remedy};

pub(in crate::rules) fn check(context: &Context) -> Vec<Finding> {
    let hashes = context.stored().filter(|key| key.is(DataType::Hash) && context.is_unbounded(key));
    let findings = hashes.filter_map(|key| {
        let (field, writes) = (evidence::unbounded_fields(key).next()?, context.growing_writes(key));
        let message = format!("`{}` gains a field for each `{}`, and nothing removes them", key.pattern, field.name);
        let finding = writes.first().map_or_else(|| context.about(key, key.home(), message.clone()), |write| context.at(key, write, message.clone()));
        let remove = remedy::library_of(key).map_or("HDEL".to_owned(), |library| remedy::method(library, "HDEL"));
        let help = format!("give each entry a key of its own with a TTL, or remove old fields with {remove}; if they are bounded, declare `elements`");
        Some(finding.label("the field's name varies at run time").also(writes, "also grows here").help(help).cost(context.growth(key)).unless_behind(key.gaps.first(), context.project))
    });
    findings.collect()
}
