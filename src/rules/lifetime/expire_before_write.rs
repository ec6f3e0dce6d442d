use crate::base::Severity;
use crate::keyspace::Use;
use crate::redis::commands::Effect;
use crate::rules::context::Context;
use crate::rules::finding::Finding;
use crate::rules::{fixes, remedy};
use crate::trace::Access;

pub(in crate::rules) fn check(context: &Context) -> Vec<Finding> {
    let findings =
        context.stored().chain(&context.keyspace.nameless).filter(|key| !key.is_released).filter_map(|key| {
            let mut setters = context.keyspace.around(key).filter(|it| it.sets_first_ttl() && !it.is_dormant);
            let early = key
                .live()
                .filter(|it| it.sets_first_ttl())
                .find_map(|expire| Some((expire, first_write_after(expire)?)));
            let (expire, write) = early.filter(|_| setters.all(|it| first_write_after(it).is_some()))?;
            // Another writer may have made the key earlier, in which case this EXPIRE does its job.
            if key
                .writers()
                .filter(|other| other.call.site != write.call.site || other.anchor != other.call.site)
                .any(|other| !other.trace.before(other).any(|earlier| earlier.effect == Effect::Expire))
            {
                return None;
            }
            let library = expire.call.library;
            let finding = context.at(
                key,
                expire,
                format!("`{}` does not exist yet when it is expired, so it gets no TTL", key.pattern),
            );
            let help = format!(
                "call {} after the write, in {}",
                remedy::method(library, expire.call.command.name),
                remedy::transaction(&write.call)
            );
            let finding = finding
                .label("on a missing key this does nothing")
                .related(write.anchor, "the key is created here")
                .help(help);
            // The other writers of a key with no known name cannot be told, so the fault is not certain.
            let finding = if key.pattern.has_text() { finding } else { finding.severity(Severity::Warning) };
            Some(
                finding
                    .cost(context.leak(&[key]))
                    .fix(fixes::move_expire_after(context, expire, write))
                    .unless_behind(key.sight_gap().or(expire.trace.cut_for(expire)), context.project),
            )
        });
    findings.collect()
}

/// The write that follows an EXPIRE before which nothing shows that the key exists.
fn first_write_after(expire: &Use) -> Option<&Access> {
    let is_first = expire.effect == Effect::Expire && expire.trace.before(expire).all(|it| it.effect == Effect::Delete);
    let depends_on_reply = |it: &Access| expire.trace.decides(&expire.call, &it.call);
    expire.trace.after(expire).find(|later| later.creates()).filter(|write| is_first && !depends_on_reply(write))
}
