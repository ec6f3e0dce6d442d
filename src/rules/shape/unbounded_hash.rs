use crate::keyspace::evidence::Purpose;
use crate::redis::commands::DataType;
use crate::rules::context::Context;
use crate::rules::finding::Finding;
use crate::rules::grading::IfUnknown;
use crate::rules::remedy;

pub(in crate::rules) fn check(context: &Context) -> Vec<Finding> {
    let hashes =
        context.stored().filter(|key| key.is(DataType::Hash) && !matches!(key.evidence.purpose, Purpose::HandedOn));
    let findings = hashes.filter_map(|key| {
        let (growth, field) = (key.endless_growth()?, key.fields.iter().find(|field| field.is_unbounded())?);
        let message = format!("`{}` gains a field for each `{}`, and nothing removes them", key.pattern, field.name);
        let finding = match growth.writes.first() {
            Some(write) => context.at(key, write, message),
            None => context.about(key, key.home(), message),
        };
        let remove = remedy::library_of(key).map_or("HDEL".to_owned(), |library| remedy::method(library, "HDEL"));
        let help = format!("give each entry a key of its own with a TTL, or remove old fields with {remove}; if they are bounded, declare `elements`");
        let finding = finding.label("the field's name varies at run time").also(&growth.writes, "also grows here").help(help).cost(context.growth(key));
        let if_unknown = if growth.writes.is_empty() { IfUnknown::Warn } else { IfUnknown::Inform };
        Some(context.unbounded(finding, key, &growth.elements, if_unknown))
    });
    findings.collect()
}
