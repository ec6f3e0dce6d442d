use crate::rules::context::Context;
use crate::rules::finding::Finding;
use crate::rules::remedy;

pub(in crate::rules) fn check(context: &Context) -> Vec<Finding> {
    let families = context.stored().filter(|key| key.is_family() && !key.is_durable() && !key.evidence.may_expire);
    let findings = families.filter_map(|key| {
        let (write, delete) = (key.writers().next()?, key.evidence.clean_up.delete.as_ref()?);
        let finding =
            context.at(key, write, format!("`{}` has no TTL, so a crash before its delete leaks it", key.pattern));
        let help = format!("{}, as a backstop; or declare it with `ttl = \"never\"`", remedy::add_ttl(write));
        Some(
            finding
                .related(delete.anchor, "only this removes it")
                .help(help)
                .cost(context.present_cost(&[key], ", if none is deleted"))
                .unless_behind(key.sight_gap(), context.project),
        )
    });
    findings.collect()
}
