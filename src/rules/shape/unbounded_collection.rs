use crate::commands::DataType;
use crate::finding::Finding;
use crate::keyspace::{Key, Use};
use crate::rules::context::Context;
use crate::rules::remedy::method;

pub(in crate::rules) fn check(context: &Context) -> Vec<Finding> {
    let collections =
        context.stored().filter(|key| !key.is(DataType::Hash) && context.is_unbounded(key) && !context.is_outbox(key));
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
                .cost(context.growth(key)),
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
