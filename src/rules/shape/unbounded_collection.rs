use crate::keyspace::evidence::Purpose;
use crate::keyspace::{Key, Use};
use crate::redis::commands::{DataType, Effect, Flags};
use crate::rules::context::Context;
use crate::rules::finding::Finding;
use crate::rules::grading::IfUnknown;
use crate::rules::remedy::method;

pub(in crate::rules) fn check(context: &Context) -> Vec<Finding> {
    let named =
        context.stored().filter(|key| !key.is(DataType::Hash) && !matches!(key.evidence.purpose, Purpose::HandedOn));
    let findings = named.chain(untrimmed_streams(context)).filter_map(|key| {
        let growth = key.endless_growth()?;
        let write = growth.writes.first()?;
        let finding =
            context.at(key, write, format!("the {} `{}` only ever grows", key.data_type?.title(), key.pattern));
        let finding = finding.label("nothing trims, empties or expires it").also(&growth.writes, "also grows here");
        let acknowledged = key.uses.iter().filter(|it| it.is("XACK"));
        let finding = finding
            .also(acknowledged, "XACK removes nothing from the stream")
            .help(help(key, write))
            .cost(context.growth(key));
        Some(context.unbounded(finding, key, &growth.elements, IfUnknown::Inform))
    });
    findings.collect()
}

fn help(key: &Key, write: &Use) -> String {
    let library = write.call.library;
    let bound = match key.data_type {
        Some(DataType::Stream) => {
            format!("add entries with a MAXLEN, or call {} once they are handled", method(library, "XTRIM"))
        }
        // A trim would drop work that has not been done.
        Some(DataType::List) if key.hints.is_work_queue => format!("take work off it with {}", method(library, "LPOP")),
        Some(DataType::List) => format!("follow each push with {}", method(library, "LTRIM")),
        Some(DataType::Zset) => format!("drop old members with {}", method(library, "ZREMRANGEBYSCORE")),
        _ => format!("remove members with {}, or put the day in the key and give it a TTL", method(library, "SREM")),
    };
    format!("{bound}; if it is bounded, declare `elements`")
}

/// Streams that a setting names or that the project consumes, where nothing that has no known key could trim, delete or expire them.
fn untrimmed_streams<'a>(context: &Context<'a>) -> impl Iterator<Item = &'a Key> + use<'a> {
    let streams = context.keyspace.unresolved.iter().filter(|it| it.call.command.data_type == Some(DataType::Stream));
    let files: Vec<_> = streams.clone().map(|it| it.call.site.file).collect();
    let is_consumed = streams.clone().any(|it| it.is("XACK"));
    let may_bound = |it: &Use| match it.effect {
        Effect::Delete | Effect::Expire => it.key.has_text() || files.contains(&it.call.site.file),
        Effect::Script => !it.call.is_followed,
        effect => {
            it.call.command.data_type == Some(DataType::Stream)
                && (effect == Effect::Shrink
                    || it.call.flags.intersects(Flags::LIMITED | Flags::UNKNOWN) && it.is("XADD"))
        }
    };
    let is_unbounded = !context.keyspace.unresolved.iter().any(may_bound)
        && !context.keys().filter(|key| key.is(DataType::Stream)).flat_map(|key| &key.uses).any(may_bound);
    let is_configured = move |key: &Key| (!key.is_family() || is_consumed) && key.uses.iter().all(|it| !it.is_open);
    context.keyspace.nameless.iter().filter(move |key| is_unbounded && key.is(DataType::Stream) && is_configured(key))
}
