use super::*;
fn leak(context: &Context) -> Vec<Finding> {
    context
        .stored()
        .filter(|key| key.is_family() && key.lifetime == crate::keyspace::Lifetime::Never)
        .map(|key| {
            context
                .on(key, format!("`{}` never expires", key.pattern))
                .help("give it a TTL")
                .cost(context.present_cost(&[key], "that is never freed"))
        })
        .collect()
}
pub(crate) static RULES: &[Rule] = &[
    Rule {
        name: "missing-ttl",
        level: Some(Severity::Warning),
        options: &[],
        page: "# missing-ttl\n\nNo TTL.\n",
        check: leak,
    },
    Rule {
        name: "json-in-hash",
        level: Some(Severity::Warning),
        options: &[],
        page: "# x\n\ny\n",
        check: |_| Vec::new(),
    },
    Rule {
        name: "long-key-name",
        level: Some(Severity::Warning),
        options: &[RuleOption { name: "max-bytes", default: OptionDefault::Bytes(32), doc: "" }],
        page: "# x\n\ny\n",
        check: |_| Vec::new(),
    },
];
pub(crate) static TOPICS: &[(&str, &str)] = &[];
