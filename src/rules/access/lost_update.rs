//! `json-read-modify-write` and `non-atomic-counter`: a value is read, changed by the client and written back.

use crate::keyspace::evidence::Runs;
use crate::keyspace::{Key, Use};
use crate::redis::commands::{DataType, Effect, Flags};
use crate::rules::context::Context;
use crate::rules::finding::Finding;
use crate::rules::ordering::{deciders, stands_in_for_script};
use crate::rules::remedy;
use crate::trace::{Access, Datum, Taint};

pub(in crate::rules) fn check_documents(context: &Context) -> Vec<Finding> {
    let findings = context.traced().filter_map(|key| {
        let (write, read) =
            written_back(key, |value, taint| value.format.is_some() && taint.is_parsed && taint.is_changed)?;
        let finding = context.at(
            key,
            write,
            format!("`{}` is read, changed and written back, so one of two concurrent changes is lost", key.pattern),
        );
        let help =
            "keep its parts in a Hash or a List and change only those; or make the change in a script, or under WATCH";
        Some(graded(
            finding.label("the whole document is replaced here").related(read.anchor, "it is read here").help(help),
            write,
            read,
        ))
    });
    findings.collect()
}

pub(in crate::rules) fn check_counters(context: &Context) -> Vec<Finding> {
    let findings = context.traced().filter_map(|key| {
        let (write, read) = written_back(key, |value, taint| {
            value.format.is_none() && taint.is_changed && !taint.is_parsed && value.kind != crate::trace::Kind::Text
        })?;
        let command = if key.is(DataType::Hash) { "HINCRBY" } else { "INCRBY" };
        let finding = context.at(
            key,
            write,
            format!("`{}` is counted by the client, so concurrent updates are lost", key.pattern),
        );
        let help = format!("let the server count, with {}", remedy::method(write.call.library, command));
        Some(graded(
            finding.label("the new number is written here").related(read.anchor, "the old one is read here").help(help),
            write,
            read,
        ))
    });
    findings.collect()
}

/// An update is lost only where two writers can meet.
fn graded(finding: Finding, write: &Use, read: &Access) -> Finding {
    let joined_at = write.call.via.first().filter(|&&call| call != write.anchor);
    let finding = joined_at.into_iter().fold(finding, |finding, &call| finding.related(call, "it is saved from here"));
    if write.hints.runs == Runs::Normally { finding.within_wrapper(write, read) } else { finding.unless_seldom(write) }
}

/// An unguarded write of a value that fits, and the read of the same place that the value was made from.
fn written_back(key: &Key, fits: impl Fn(&Datum, Taint) -> bool) -> Option<(&Use, &Access)> {
    let is_guarded = |write: &Use| {
        write.call.script.is_some()
            || write.call.is_locked
            || write.call.flags.intersects(Flags::NX | Flags::COMPARES)
            || stands_in_for_script(write)
            || is_claimed_by_script(write)
    };
    let mut writes: Vec<_> = key.live().filter(|write| write.effect.creates() && !is_guarded(write)).collect();
    writes.sort_by_key(|write| write.hints.runs != Runs::Normally);
    writes.into_iter().find_map(|write| {
        let fields = write.call.fields.iter().filter_map(|field| Some((field.value.as_ref()?, Some(&field.name))));
        let read = write.call.values.iter().map(|value| (value, None)).chain(fields).find_map(|(value, field)| {
            let taint = value.taint.filter(|&taint| fits(value, taint))?;
            // A document that is saved under its own id goes back where it came from.
            let by_own_id = write.trace.accesses.iter().take_while(|_| write.reply.is_some()).filter(|read| {
                write.reply == Some(read.call.order)
                    && write.key.has_text()
                    && read.key.identity() == write.key.identity()
            });
            let mut reads = write.trace.before(write).chain(by_own_id);
            let read = reads
                .find(|read| read.call.order == taint.call && matches!(read.effect, Effect::Read | Effect::ReadAll))?;
            let is_same_place = match field {
                Some(field) => read.is("HGETALL") || read.call.fields.iter().any(|it| it.name.same_instance(field)),
                None => matches!(read.call.command.name, "GET" | "MGET" | "GETEX"),
            };
            is_same_place.then_some(read)
        })?;
        Some((write, read))
    })
}

/// A script that has just changed the key, and whose reply decides whether to go on, lets only one writer through.
fn is_claimed_by_script(write: &Use) -> bool {
    let changes_key = |invocation: &Access| {
        write.trace.before(write).any(|it| it.call.script == Some(invocation.call.site) && it.creates())
    };
    deciders(write).any(|it| it.effect == Effect::Script && changes_key(it))
}
