use crate::commands::DataType;
use crate::finding::{Finding, Severity};
use crate::pattern::Nature;
use crate::rules::context::Context;
use crate::wording;

pub(in crate::rules) fn check(context: &Context) -> Vec<Finding> {
    let findings = context.stored().filter(|key| key.is(DataType::Hash)).filter_map(|key| {
        let count = key.known_elements().filter(|&count| count > context.number("max-fields"))?;
        let is_bucket = key
            .fields
            .iter()
            .flat_map(|field| field.name.holes())
            .chain(key.pattern.holes())
            .any(|hole| hole.nature == Nature::Bucket);
        // Declared `elements` describes a map with run-time names, which is as wide as it was meant to be.
        let is_map = key.declaration.as_ref().is_some_and(|it| it.elements.is_some())
            && key.fields.iter().any(|field| field.name.is_family());
        let severity =
            if count > context.number("warn-fields") && !is_map { Severity::Warning } else { Severity::Info };
        let finding =
            context.on(key, format!("`{}` has {} fields", key.pattern, wording::number(count))).severity(severity);
        let help = "split it by what is read together: a compact Hash is searched from its start on every access";
        (!is_bucket).then(|| finding.help(help).cost(context.present_cost(&[key], "now")))
    });
    findings.collect()
}
