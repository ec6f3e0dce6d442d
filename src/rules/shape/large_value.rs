use crate::base::wording;
use crate::keyspace::Key;
use crate::project::config::rule_options::{NumberOption, RuleOption};
use crate::rules::context::Context;
use crate::rules::finding::Finding;

pub(in crate::rules) static OPTIONS: &[RuleOption] =
    &[RuleOption::Number(&MAX_BYTES), RuleOption::Number(&MAX_ELEMENTS)];
static MAX_BYTES: NumberOption = NumberOption::bytes("max-bytes", 100_000, "The largest String.");
pub(super) static MAX_ELEMENTS: NumberOption =
    NumberOption::count("max-elements", 5000, "The most elements in a collection.");

pub(in crate::rules) fn check(context: &Context) -> Vec<Finding> {
    let findings = context.stored().filter_map(|key| {
        let (size, help) = match key.data_type?.is_collection() {
            true => (
                wording::counted(many_elements(context, key)?, "element"),
                "split it over several keys, and delete it with UNLINK",
            ),
            false => {
                let bytes = key.value.as_ref()?.bytes.filter(|&bytes| bytes > context.config.number(&MAX_BYTES))?;
                (
                    wording::bytes(bytes),
                    "compress it, split it, or keep it in an object store and only its address here",
                )
            }
        };
        let finding =
            context.on(key, format!("`{}` holds {size}, and the server waits while it is read or freed", key.pattern));
        Some(finding.help(help).cost(context.present_cost(&[key], "")))
    });
    findings.collect()
}

pub(in crate::rules) fn many_elements(context: &Context, key: &Key) -> Option<u64> {
    let most =
        key.declaration.as_ref().and_then(|it| it.elements).map(|elements| elements.max).or(key.known_elements());
    most.filter(|&count| count > context.config.number(&MAX_ELEMENTS))
}
