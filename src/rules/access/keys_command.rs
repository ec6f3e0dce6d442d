use crate::rules::context::Context;
use crate::rules::finding::Finding;
use crate::rules::remedy;

pub(in crate::rules) fn check(context: &Context) -> Vec<Finding> {
    // django-redis's `keys` sends KEYS too, so the cache is no exception.
    let uses = context.keys().flat_map(|key| &key.uses).chain(&context.keyspace.unresolved);
    let findings = uses.filter(|it| it.is("KEYS")).map(|it| {
        let help = format!("use {}, or keep the names in a Set", remedy::method(it.call.library, "SCAN"));
        let finding =
            context.finding(it.call.site, "KEYS blocks the server while it walks every key in the database".to_owned());
        let finding = Finding { key: it.key.has_text().then(|| it.key.to_string()), ..finding };
        it.call
            .script
            .iter()
            .fold(finding, |finding, script| finding.related(*script, "the script is run here"))
            .label("however few match")
            .help(help)
    });
    findings.collect()
}
