use crate::keyspace::{Key, Use};
use crate::redis::commands::{DataType, Effect, Flags};
use crate::rules::context::Context;
use crate::rules::finding::Finding;
use crate::rules::remedy::method;

pub(in crate::rules) fn check(context: &Context) -> Vec<Finding> {
    let named = context.stored().filter(|key| !key.is(DataType::Hash) && !context.is_outbox(key));
    let collections = named.chain(untrimmed_streams(context)).filter(|key| context.is_unbounded(key));
    let findings = collections.filter_map(|key| {
        let writes = context.growing_writes(key);
        let write = writes.first()?;
        let finding =
            context.at(key, write, format!("the {} `{}` only ever grows", key.data_type?.title(), key.pattern));
        let finding =
            finding.label("nothing trims, empties or expires it").also(writes.iter().copied(), "also grows here");
        let acknowledged = key.uses.iter().filter(|it| it.is("XACK"));
        Some(
            finding
                .also(acknowledged, "XACK removes nothing from the stream")
                .help(help(key, write))
                .cost(context.growth(key))
                .unless_behind(key.gaps.first(), context.project),
        )
    });
    findings.collect()
}

fn help(key: &Key, write: &Use) -> String {
    let library = write.call.library;
    let bound = match key.data_type {
        Some(DataType::Stream) => {
            format!("add entries with a MAXLEN, or call {} once they are handled", method(library, "XTRIM"))
        }
        Some(DataType::List) => format!("follow each push with {}", method(library, "LTRIM")),
        Some(DataType::Zset) => format!("drop old members with {}", method(library, "ZREMRANGEBYSCORE")),
        _ => format!("remove members with {}, or put the day in the key and give it a TTL", method(library, "SREM")),
    };
    format!("{bound}; if it is bounded, declare `elements`")
}

/// Streams that a setting names, where nothing that has no known key could trim, delete or expire them.
fn untrimmed_streams<'a>(context: &Context<'a>) -> impl Iterator<Item = &'a Key> + use<'a> {
    let may_bound = |it: &Use| match it.effect {
        Effect::Delete | Effect::Expire => true,
        Effect::Script => !it.call.is_followed,
        effect => {
            it.call.command.data_type == Some(DataType::Stream)
                && (effect == Effect::Shrink
                    || it.call.flags.intersects(Flags::LIMITED | Flags::UNKNOWN) && it.creates())
        }
    };
    let is_unbounded = !context.keyspace.unresolved.iter().any(may_bound)
        && !context.keys().filter(|key| key.is(DataType::Stream)).flat_map(|key| &key.uses).any(may_bound);
    let is_configured = |key: &Key| !key.is_family() && key.uses.iter().all(|it| !it.is_open);
    context.keyspace.nameless.iter().filter(move |key| is_unbounded && key.is(DataType::Stream) && is_configured(key))
}
