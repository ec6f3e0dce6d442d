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
        uses.iter().filter(|it| it.hints.runs != Runs::ByHand).map(|it| it.call.site).collect();
    uses.retain(|it| it.hints.runs != Runs::ByHand || !in_service.contains(&it.call.site));
    let findings = uses.into_iter().map(|it| {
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
            .info_if(it.hints.runs == Runs::ByHand)
    });
    findings.collect()
}
