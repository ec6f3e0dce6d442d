use rustc_hash::FxHashSet;

use crate::keyspace::evidence::{Purpose, Reason, Runs};
use crate::keyspace::{Key, Use};
use crate::redis::commands::{DataType, Effect, Flags};
use crate::rules::context::Context;
use crate::rules::finding::Finding;
use crate::rules::{ordering, remedy};

/// A key that lives this long has seldom lapsed by the time that its record is updated.
const LONG_TTL_MILLIS: u64 = 86_400_000;
/// A write of fewer fields is an update.
const FIELDS_OF_RECORD: usize = 3;

pub(in crate::rules) fn check(context: &Context) -> Vec<Finding> {
    let findings = context.traced().filter_map(|key| {
        let timed: Vec<_> = key.writers().filter(|it| it.is_sure_to_expire()).collect();
        let pairs = key
            .writers()
            .take_while(|_| !timed.is_empty())
            .filter(|write| may_create_bare(context, write))
            .filter_map(|write| Some((write, creator_with_ttl(key, &timed, write)?)));
        let (write, creator) =
            pairs.min_by_key(|(write, _)| (is_unlikely(key, write), write.trace.cut_for(write).is_some()))?;
        let message =
            format!("once `{}` has lapsed, this {} makes it again with no TTL", key.pattern, write.call.command.name);
        let finding = context.at(key, write, message).label("on a missing key this creates one that stays for ever");
        let finding =
            finding.because(Reason::new(creator.anchor, "it is created with a TTL here")).help(remedy::add_ttl(write));
        let is_minor = is_unlikely(key, write) || matches!(key.evidence.purpose, Purpose::OneJob(_));
        Some(
            finding
                .cost(context.leak(&[key]))
                .info_if(is_minor)
                .unless_behind(write.trace.cut_for(write), context.project),
        )
    });
    findings.collect()
}

fn may_create_bare(context: &Context, write: &Use) -> bool {
    let (trace, flags) = (&write.trace, write.call.flags);
    let keeps_ttl = write.effect == Effect::Write || flags.intersects(Flags::NX | Flags::KEEPTTL);
    let has_ttl_nearby = write.call.ttl.given().is_some()
        || trace
            .after(write)
            .chain(trace.before(write).rev())
            .any(|it| it.sets_first_ttl() || it.effect == Effect::Persist);
    let is_checked_in_script = write.call.script.is_some()
        && trace.before(write).any(|it| it.effect == Effect::Read && it.call.script.is_some());
    // A move within one key finds nothing to move once that key is gone.
    let is_rotation = write.call.keys.len() > 1 && write.call.keys.iter().all(|(key, _)| key.same_instance(&write.key));
    keeps_ttl
        && !is_rotation
        && !has_ttl_nearby
        && !is_checked_in_script
        && !flags.intersects(Flags::UNKNOWN | Flags::MKSTREAM)
        && write.call.spelling != "lock"
        && write.hints.runs != Runs::Never
        && !context.keyspace.is_ttl_offered(write)
        && !ordering::stands_in_for_script(write)
}

/// Another write that is sure to give the key a TTL. An EXPIRE by itself may only end a life that had none.
fn creator_with_ttl<'k>(key: &Key, timed: &[&'k Use], write: &Use) -> Option<&'k Use> {
    // Where the same call is followed by an EXPIRE for some callers, the TTL is theirs to choose.
    let is_callers_choice = timed.iter().any(|it| it.call.site == write.call.site && it.anchor == write.anchor);
    // So it is where one function has a branch for each, and does not pick it by what the server says.
    let is_switched = !write.call.guards.is_empty() && !write.trace.before(write).any(|it| it.effect.reads());
    let is_other_branch = |it: &Use| is_switched && it.call.function == write.call.function;
    let fits = |it: &&Use| {
        !is_other_branch(it)
            && !only_closes_record(key, it)
            && it.call.command.data_type == write.call.command.data_type
            && !it.call.rivals(&write.call)
    };
    timed
        .iter()
        .copied()
        .find(fits)
        .filter(|_| !is_callers_choice && (write.is_certain || key.writers().all(|it| !it.is_certain)))
}

/// A write of a few fields and a TTL ends the life of a record, if another makes a fuller one with no TTL.
fn only_closes_record(key: &Key, timed: &Use) -> bool {
    let fields = |it: &Use| {
        let together = it.trace.before(it).chain([&**it]).chain(it.trace.after(it));
        let own = together.filter(|other| other.creates() && other.call.function == it.call.function);
        own.flat_map(|other| &other.call.fields)
            .filter_map(|field| field.name.as_literal())
            .collect::<FxHashSet<_>>()
            .len()
    };
    let closing = fields(timed);
    closing > 0 && key.writers().any(|it| !it.is_sure_to_expire() && fields(it) >= closing.max(FIELDS_OF_RECORD))
}

/// A counter is meant to outlive its window. Other writes come soon after a check, or long before the key lapses.
fn is_unlikely(key: &Key, write: &Use) -> bool {
    let is_counted = write.call.command.is_counter() || write.is("ZINCRBY");
    let is_checked =
        ordering::deciders(write).next().is_some() || write.trace.before(write).any(|it| it.effect.reads());
    // A String that counts on from nothing gives wrong answers. Anything else only takes room, until it is deleted.
    let is_only_waste =
        !(is_counted && key.is(DataType::String)) && (key.evidence.clean_up.delete.is_some() || !key.is_family());
    // Nothing shows that a helper which takes any key, and does not look for it first, is given one that expires.
    let is_for_any_key = write.is_open && write.hints.is_generic && !is_checked;
    write.hints.runs == Runs::ByHand
        || is_for_any_key
        || is_only_waste
        || is_checked && key.ttl_millis.is_some_and(|millis| millis > LONG_TTL_MILLIS)
        || !is_counted && (is_checked || key.ttl_millis.is_some_and(|millis| millis >= LONG_TTL_MILLIS))
}
