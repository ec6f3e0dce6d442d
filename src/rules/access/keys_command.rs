use rustc_hash::FxHashSet;

use crate::keyspace::evidence::Runs;
use crate::rules::context::Context;
use crate::rules::finding::Finding;
use crate::rules::remedy;

pub(in crate::rules) fn check(context: &Context) -> Vec<Finding> {
    // django-redis's `keys` sends KEYS too, so the cache is no exception.
    let uses = context.keys().flat_map(|key| &key.uses).chain(&context.keyspace.unresolved);
    let mut uses: Vec<_> = uses.filter(|it| it.is("KEYS") && !it.is_one_off()).collect();
    let in_service: FxHashSet<_> =
        uses.iter().filter(|it| it.hints.runs == Runs::Normally).map(|it| it.call.site).collect();
    uses.retain(|it| it.hints.runs == Runs::Normally || !in_service.contains(&it.call.site));
    let findings = uses.iter().map(|it| {
        let help = format!("use {}, or keep the names in a Set", remedy::method(it.call.library, "SCAN"));
        let finding =
            context.finding(it.call.site, "KEYS blocks the server while it walks every key in the database".to_owned());
        let finding =
            Finding { key: it.key.has_text().then(|| it.key.to_string()), wrapper: Some(it.call.site), ..finding };
        it.call
            .script
            .iter()
            .fold(finding, |finding, script| finding.related(*script, "the script is run here"))
            .label("however few match")
            .help(help)
            .also(uses.iter().copied().filter(|other| other.call.site == it.call.site), "the pattern is given here")
            .unless_seldom(it)
    });
    findings.collect()
}
