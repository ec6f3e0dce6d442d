use crate::keyspace::evidence::Reason;
use crate::keyspace::{Key, Use};
use crate::redis::commands::{DataType, Effect, Flags};
use crate::redis::pattern::Population;
use crate::rules::context::Context;
use crate::rules::finding::Finding;
use crate::rules::lifetime::ttl_dropped::dropped_ttl;
use crate::rules::ordering::stands_in_for_script;
use crate::rules::{fixes, remedy};
use crate::trace::Access;

pub(in crate::rules) fn check(context: &Context) -> Vec<Finding> {
    let strings = context.traced().filter(|key| key.is(DataType::String) && !key.evidence.clean_up.is_retired);
    let findings = strings.filter_map(|key| {
        let separate = key.writers().filter_map(|write| Some((write, separate_expire(write)?)));
        let (write, expire) = separate.into_iter().find(|(write, _)| dropped_ttl(context, key, write).is_none())?;
        let library = write.call.library;
        let help = match write.call.command.is_counter() {
            true if library.is_cache() => remedy::expire_after(write),
            true if context.has_expire_options(key) => {
                format!("send both in {}; with NX, EXPIRE sets only the first TTL", remedy::transaction(&write.call))
            }
            true => "send both in one script, which sets the TTL when the count is new".to_owned(),
            false if write.call.flags.contains(Flags::NX) => {
                format!("give the TTL in the same command: {}, with NX", remedy::set_with_ttl(library))
            }
            false => format!("give the TTL in the same command: {}", remedy::set_with_ttl(library)),
        };
        let finding = context.at(
            key,
            write,
            format!(
                "`{}` gets its TTL in a second round trip, so a crash between the two leaves it for ever",
                key.pattern
            ),
        );
        let finding = finding
            .label("created here")
            .related(expire.call.site, "expired here")
            .help(help)
            .within_wrapper(write, expire);
        let finding = match is_soon_mended(key, write, expire) {
            true => finding.because(Reason::new(expire.call.site, "the next count sets the TTL again")).info_if(true),
            false => finding,
        };
        Some(finding.fix(fixes::merge_set_and_expire(context, write, expire)))
    });
    findings.collect()
}

/// Every count repeats the EXPIRE, so only a key's last one can leave it bare. A key a day is little to leave.
fn is_soon_mended(key: &Key, write: &Use, expire: &Access) -> bool {
    write.call.command.is_counter()
        && expire.call.guards == write.call.guards
        && key.evidence.keys.population == Population::Calendar
}

fn separate_expire(write: &Use) -> Option<&Access> {
    let is_plain = write.call.command.is_counter() || matches!(write.call.command.name, "SET" | "SETNX" | "GETSET");
    let has_ttl = write.key_ttl().is_some() || write.call.flags.intersects(Flags::KEEPTTL | Flags::UNKNOWN);
    let was_prepared = write.effect == Effect::Write
        && write.trace.before(write).any(|earlier| earlier.creates() && earlier.sets_first_ttl());
    if !is_plain || has_ttl || was_prepared || write.call.script.is_some() || stands_in_for_script(write) {
        return None;
    }
    let expire = write
        .trace
        .after(write)
        .find(|later| later.sets_first_ttl() || later.effect != Effect::Read && later.effect != Effect::Write)?;
    // Two pipelines that came in as parameters may well be one.
    let is_apart = write.call.batch.is_none() || expire.call.batch.is_none();
    (expire.effect == Effect::Expire && expire.sets_first_ttl() && is_apart).then_some(expire)
}
