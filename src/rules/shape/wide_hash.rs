use crate::base::Severity;
use crate::base::wording;
use crate::project::config::rule_options::{NumberOption, RuleOption};
use crate::redis::commands::DataType;
use crate::redis::pattern::Nature;
use crate::rules::context::Context;
use crate::rules::finding::Finding;

pub(in crate::rules) static OPTIONS: &[RuleOption] =
    &[RuleOption::Number(&MAX_FIELDS), RuleOption::Number(&WARN_FIELDS)];
static MAX_FIELDS: NumberOption = NumberOption::count("max-fields", 50, "More fields than this are info.");
static WARN_FIELDS: NumberOption = NumberOption::count("warn-fields", 100, "More fields than this are a warning.");

pub(in crate::rules) fn check(context: &Context) -> Vec<Finding> {
    let findings = context.stored().filter(|key| key.is(DataType::Hash)).filter_map(|key| {
        let count = key.known_elements().filter(|&count| count > context.config.number(&MAX_FIELDS))?;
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
            if count > context.config.number(&WARN_FIELDS) && !is_map { Severity::Warning } else { Severity::Info };
        let finding =
            context.on(key, format!("`{}` has {} fields", key.pattern, wording::number(count))).severity(severity);
        let help = "split it by what is read together: a compact Hash is searched from its start on every access";
        (!is_bucket).then(|| finding.help(help).cost(context.present_cost(&[key], "")))
    });
    findings.collect()
}
