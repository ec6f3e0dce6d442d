//! The spellings that libraries mostly agree on: of options, keyword arguments and kinds of client.

use super::{Library, Quirks};
use crate::redis::commands::{Command, DataType, Effect, Flags, Slot, TtlForm};

/// It is in the name of every client of a cluster.
pub(crate) const CLUSTER: &str = "Cluster";
/// The constructor of settings that make any client one of a cluster.
pub(crate) const CLUSTER_OPTION: &str = "new_clustered";
/// It ends the name of a pipeline that is always atomic.
pub(crate) const TRANSACTION: &str = "Transaction";
/// The method that usually ends a chain of calls on a pipeline.
pub(crate) const RUN_PIPELINE: &str = "execute";

pub(crate) fn names_database(keyword: &str) -> bool {
    matches!(keyword, "db" | "database_id")
}

pub(crate) fn names_address(keyword: &str) -> bool {
    matches!(keyword, "host" | "port" | "url" | "path" | "unix_socket_path" | "connection_pool")
}

pub(crate) fn takes_url(constructor: &str) -> bool {
    matches!(constructor, "from_url" | "open")
}

/// Whether an option's type, or its own name, says that it limits the length of a stream.
pub(crate) fn is_length_limit(owner: &str, name: &str) -> bool {
    owner.ends_with("Maxlen") || name.starts_with("TrimBy")
}

/// What a word on the wire, or a variant or method of an option type, stands for.
pub(crate) fn option_slot(word: &str) -> Option<Slot> {
    Some(match word.to_ascii_uppercase().replace('_', "").as_str() {
        "EX" | "SEC" => Slot::Ttl(TtlForm::Seconds),
        "PX" | "MILLSEC" => Slot::Ttl(TtlForm::Millis),
        "EXAT" | "UNIXSEC" => Slot::Ttl(TtlForm::AtSeconds),
        "PXAT" | "UNIXMILLSEC" => Slot::Ttl(TtlForm::AtMillis),
        "NX" | "ADDONLY" | "ONLYIFDOESNOTEXIST" | "HASNOEXPIRY" => Slot::Flag(Flags::NX),
        "ABSTTL" => Slot::Flag(Flags::ABSTTL),
        "MKSTREAM" => Slot::Flag(Flags::MKSTREAM),
        "XX" | "NOMKSTREAM" | "ONLYIFEXISTS" | "HASEXISTINGEXPIRY" => Slot::Flag(Flags::XX),
        "GT" | "NEWEXPIRYGREATERTHANCURRENT" => Slot::Flag(Flags::GT),
        "LT" | "NEWEXPIRYLESSTHANCURRENT" => Slot::Flag(Flags::LT),
        "IFEQ" | "IFNE" | "IFDEQ" | "IFDNE" | "ONLYIFEQUAL" => Slot::Flag(Flags::COMPARES),
        "KEEPREF" | "DELREF" | "ACKED" => Slot::Flag(Flags::REF_POLICY),
        "WITHSCORE" => Slot::Flag(Flags::WITHSCORE),
        "NOVALUES" => Slot::Flag(Flags::NOVALUES),
        "GET" => Slot::Flag(Flags::GET),
        "KEEPTTL" => Slot::Flag(Flags::KEEPTTL),
        "PERSIST" => Slot::Flag(Flags::PERSIST),
        "GROUP" => Slot::Flag(Flags::GROUP),
        "MAXLEN" | "MINID" | "LIMIT" | "COUNT" | "TRIM" | "TRIMOPTIONS" | "TRIMBYMAXLEN" | "TRIMBYMINID" => Slot::Limit,
        "MATCH" | "MATCHPATTERN" | "WITHPATTERN" => Slot::Glob,
        "STORE" | "STOREDIST" => Slot::OtherKey(Effect::Replace),
        _ => return None,
    })
}

/// What a keyword argument stands for.
pub(crate) fn keyword_slot(library: Library, command: &Command, keyword: &str) -> Option<Slot> {
    let signature = &command.signature;
    let is_hash = command.data_type == Some(DataType::Hash);
    let grouped = || signature.find(|slot| matches!(slot, Slot::Pairs | Slot::Scored | Slot::KeyPairs | Slot::Located));
    let ttl = || signature.find(|slot| matches!(slot, Slot::Ttl(_)));
    match keyword {
        "key" | "keys" if is_hash && library.has(Quirks::KEY_IS_FIELD) => Some(Slot::Field),
        // These name the ends of the lists, not the lists.
        "src" | "dest" if command.name.ends_with("LMOVE") => None,
        "destkey" | "destination" if command.name == "PFMERGE" => Some(Slot::Key),
        "name" | "names" | "key" | "keys" | "key1" | "src" | "source" | "first_list" => Some(Slot::Key),
        "dst" | "dest" | "destkey" | "destination" | "second_list" | "newkey" | "new_key" | "key2" | "sourcekeys"
        | "source_keys" => signature.find(|slot| matches!(slot, Slot::OtherKey(_))).or(Slot::named("store")),
        "store" => Slot::named("store"),
        "storedist" | "store_dist" if command.name.starts_with("GEORADIUS") => Slot::named("store"),
        "time" | "time_ms" | "seconds" | "milliseconds" | "when" | "ttl" => ttl(),
        _ if keyword.starts_with("unix_") => ttl(),
        "timeout" if library.is_cache() => ttl().or(Slot::named("ex")),
        // aioredis 1.
        "expire" => Slot::named("ex"),
        "pexpire" => Slot::named("px"),
        "data" if library.is_cache() => Some(Slot::KeyPairs),
        "default" if library.is_cache() => Some(Slot::Value),
        "path" => signature.find(|slot| slot == Slot::Path),
        "ifeq" | "ifne" | "ifdeq" | "ifdne" | "withscore" | "no_values" => option_slot(keyword),
        "ref_policy" => Some(Slot::Flag(Flags::REF_POLICY)),
        "triplets" => Some(Slot::Documents),
        "field" => Some(Slot::Field),
        "fields" if is_hash => Some(Slot::Field),
        "mapping"
        | "items"
        | "fields"
        | "field_values"
        | "field_value_map"
        | "member_scores"
        | "members_scores"
        | "scores"
        | "key_values"
        | "key_value_map"
        | "data"
        | "longitude_latitude_members"
        | "members_geospatialdata" => grouped(),
        "values" => grouped().or(Some(Slot::Value)),
        "value" | "member" | "members" | "element" | "elements" | "obj" => Some(Slot::Value),
        "amount" | "increment" | "decrement" | "delta" => signature.find(|slot| slot == Slot::Amount),
        "match" | "pattern" => (command.effect == Effect::Glob).then_some(Slot::Glob),
        "streams" | "keys_and_ids" => Some(Slot::Streams),
        "start" if !command.name.contains("BY") => Some(Slot::Start),
        "min" | "min_" => Some(Slot::Start),
        "end" | "stop" | "max" | "max_" => Some(Slot::Stop),
        "maxlen" | "minid" | "num" | "count" | "threshold" => Some(Slot::Limit),
        "script" | "sha" | "sha1" => Some(Slot::Script),
        "args" | "arguments" => Some(Slot::Argument),
        "expiry" | "options" | "option" | "condition" | "conditional_set" | "existing_options" => Some(Slot::Options),
        _ => Slot::named(keyword).filter(|slot| matches!(slot, Slot::Ttl(_) | Slot::Flag(_))),
    }
}

/// Whether a JSON path, or the function that gives it, means the whole document.
pub(crate) fn is_root_path(path: &str) -> bool {
    matches!(path, "$" | ".") || path.ends_with("root_path") || path.ends_with("rootPath")
}
