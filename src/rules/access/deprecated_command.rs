use crate::rules::context::Context;
use crate::rules::finding::Finding;
use crate::rules::fixes;

pub(in crate::rules) fn check(context: &Context) -> Vec<Finding> {
    let uses = context.keys().flat_map(|key| &key.uses).chain(&context.keyspace.unresolved);
    let mut fixes_by_site = rustc_hash::FxHashMap::default();
    let findings = uses.filter(|it| it.call.spelling.eq_ignore_ascii_case("hmset")).map(|it| {
        let help = format!("use {}", it.call.library.spec().remedies.many_fields);
        let finding = context.finding(it.call.site, "HMSET has been deprecated since Redis 4.0".to_owned());
        Finding { key: it.key.has_text().then(|| it.key.to_string()), ..finding }
            .help(help)
            .fix(fixes_by_site.entry(it.call.site).or_insert_with(|| fixes::hset_for_hmset(context, it)).clone())
    });
    findings.collect()
}
