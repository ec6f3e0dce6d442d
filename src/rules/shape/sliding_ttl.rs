use crate::keyspace::Use;
use crate::redis::commands::{Effect, Flags, TtlForm};
use crate::rules::context::Context;
use crate::rules::finding::Finding;
use crate::trace::Access;

pub(in crate::rules) fn check(context: &Context) -> Vec<Finding> {
    let findings = context.stored().filter_map(|key| {
        let writes = context.growing_writes(key);
        let (write, renewal) = writes.iter().find_map(|write| Some((write, renewal_of(write)?))).filter(|_| !context.has_bound(key))?;
        let finding = context.at(key, write, format!("each write to `{}` renews its TTL, so while it is busy it never expires", key.pattern));
        let help = "set the TTL only once, with EXPIRE's NX option; or put the hour or day in the key; or trim it on each write";
        let finding = finding.label("it grows here").related(renewal.anchor, "and the TTL starts again here");
        Some(finding.help(help).cost(context.growth(key)).info_if(key.is_family()).unless_behind(key.gaps.first(), context.project))
    });
    findings.collect()
}

fn renewal_of(write: &Use) -> Option<&Access> {
    write.trace.after(write).find(|later| {
        let is_relative = later.key_ttl().is_some_and(|ttl| matches!(ttl.form, TtlForm::Seconds | TtlForm::Millis));
        let is_once = later.call.flags.intersects(Flags::NX | Flags::LT | Flags::UNKNOWN);
        later.effect == Effect::Expire
            && is_relative
            && !is_once
            && write.trace.always_meets(&write.call, &[&later.call])
    })
}
