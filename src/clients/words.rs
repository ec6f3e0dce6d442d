//! Names that give Redis code away, and names of options.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::Library;
use crate::base::Language;
use crate::redis::commands::{Command, DataType, Flags, Slot, TtlForm};

/// Methods that no other well-known type has.
pub(crate) static DISTINCTIVE: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
    "hset hget hmset hmget hgetall hdel hincrby hincrbyfloat hincr hkeys hvals hlen hexists hsetnx hset_nx hscan \
    hscan_iter hset_multiple hexpire lpush rpush lpop rpop blpop brpop lrange ltrim lrem llen lindex lmove blmove \
    rpoplpush brpoplpush sadd srem smembers sismember scard spop srandmember sscan sscan_iter sunion sinter sdiff \
    sunionstore sinterstore smove zadd zrem zrange zrevrange zrangebyscore zrevrangebyscore zrangebylex zscore zcard \
    zcount zrank zrevrank zincrby zincr zremrangebyscore zremrangebyrank zrembyscore zpopmin zpopmax bzpopmin zscan \
    zscan_iter zunionstore zinterstore zrange_withscores xadd xadd_maxlen xread xread_options xreadgroup xack xtrim \
    xdel xlen xrevrange xgroup_create xautoclaim setex set_ex psetex pset_ex setnx set_nx getdel get_del getex pexpire \
    expireat pexpireat pttl incrby decrby incrbyfloat pfadd pfcount geoadd scan_iter scan_match evalsha \
    register_script script_load"
        .split_whitespace()
        .collect()
});

/// Whether a method's name alone says that its receiver is a client.
pub(crate) fn is_distinctive(method: &str) -> bool {
    DISTINCTIVE.contains(method)
}

/// Whether a client in this language has a method of this name that reaches the server.
pub(crate) fn may_send(language: Language, method: &str) -> bool {
    let library = if language == Language::Rust { Library::RedisRs } else { Library::RedisPy };
    library.method(method).is_some()
        || matches!(method, "execute_command" | "register_script" | "script_load" | "pipeline" | "transaction" | "lock")
}

/// Commands without a key, whose replies are not clients.
pub(crate) fn is_keyless(method: &str) -> bool {
    let stem = method.split('_').next().unwrap_or(method);
    matches!(
        stem,
        "ping"
            | "info"
            | "publish"
            | "spublish"
            | "subscribe"
            | "psubscribe"
            | "flushdb"
            | "flushall"
            | "dbsize"
            | "time"
            | "config"
            | "acl"
            | "pubsub"
            | "quit"
            | "is"
            | "on"
            | "id"
            | "status"
            | "state"
            | "len"
    ) || method.ends_with("pubsub")
}

/// Types whose values are options of a command, which a glob import may bring in under a bare name.
pub(crate) fn is_option_type(name: &str) -> bool {
    const TYPES: &str = "Expiration SetExpiry Expiry SetOptions MSetOptions ExistenceCheck ExpireOption ExpireOptions \
        StreamMaxlen StreamAddOptions StreamReadOptions StreamTrimStrategy StreamTrimOptions ScanOptions SetExpiration \
        SetCondition GetExOptions XAddOptions XTrimOptions XReadOptions ExpirySet ExpiryGetEx ExpiryType \
        ExpiryTypeGetEx ConditionalChange TrimByMaxLen TrimByMinId PureToken HashFieldExpirationOptions \
        SortedSetAddOptions IncrexOptions IncrExOptions ZAddOptions ZAddCondition ZRangeOptions XReadGroupOptions";
    static KNOWN: LazyLock<FxHashSet<&str>> = LazyLock::new(|| TYPES.split_whitespace().collect());
    KNOWN.contains(name)
}

/// What a word on the wire, or a variant or method of an option type, stands for.
pub(crate) fn option_slot(word: &str) -> Option<Slot> {
    Some(match word.to_ascii_uppercase().replace('_', "").as_str() {
        "EX" | "SEC" => Slot::Ttl(TtlForm::Seconds),
        "PX" | "MILLSEC" => Slot::Ttl(TtlForm::Millis),
        "EXAT" | "UNIXSEC" => Slot::Ttl(TtlForm::AtSeconds),
        "PXAT" | "UNIXMILLSEC" => Slot::Ttl(TtlForm::AtMillis),
        "NX" | "ADDONLY" | "ONLYIFDOESNOTEXIST" | "HASNOEXPIRY" => Slot::Flag(Flags::NX),
        "XX" | "ONLYIFEXISTS" | "HASEXISTINGEXPIRY" => Slot::Flag(Flags::XX),
        "GT" | "NEWEXPIRYGREATERTHANCURRENT" => Slot::Flag(Flags::GT),
        "LT" | "NEWEXPIRYLESSTHANCURRENT" => Slot::Flag(Flags::LT),
        "GET" => Slot::Flag(Flags::GET),
        "KEEPTTL" => Slot::Flag(Flags::KEEPTTL),
        "PERSIST" => Slot::Flag(Flags::PERSIST),
        "GROUP" => Slot::Flag(Flags::GROUP),
        "MAXLEN" | "MINID" | "LIMIT" | "COUNT" | "TRIM" | "TRIMOPTIONS" | "TRIMBYMAXLEN" | "TRIMBYMINID" => Slot::Limit,
        "MATCH" | "MATCHPATTERN" | "WITHPATTERN" => Slot::Glob,
        "STORE" | "STOREDIST" => Slot::OtherKey(crate::redis::commands::Effect::Replace),
        _ => return None,
    })
}

/// What a Python keyword argument stands for.
pub(crate) fn keyword_slot(library: Library, command: &Command, keyword: &str) -> Option<Slot> {
    let signature = &command.signature;
    let is_hash = command.data_type == Some(DataType::Hash);
    let grouped = || signature.find(|slot| matches!(slot, Slot::Pairs | Slot::Scored | Slot::KeyPairs | Slot::Located));
    let ttl = || signature.find(|slot| matches!(slot, Slot::Ttl(_)));
    match keyword {
        "key" | "keys" if is_hash && library.is_like_redis_py() => Some(Slot::Field),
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
        "match" | "pattern" => (command.effect == crate::redis::commands::Effect::Glob).then_some(Slot::Glob),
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

/// Libraries that keep keys of their own, by the name under which they are imported.
pub(crate) const UNMODELLED: &[(&str, &str)] = &[
    ("celery", "Celery"),
    ("rq", "RQ"),
    ("django_rq", "RQ"),
    ("arq", "arq"),
    ("huey", "Huey"),
    ("dramatiq", "Dramatiq"),
    ("saq", "SAQ"),
    ("channels_redis", "Channels"),
    ("flask_session", "Flask-Session"),
    ("flask_limiter", "Flask-Limiter"),
    ("redis_om", "Redis OM"),
    ("cacheops", "Cacheops"),
    ("apalis_redis", "Apalis"),
    ("sidekiq", "Sidekiq"),
    ("actix_session", "actix-session"),
    ("tower_sessions_redis_store", "tower-sessions"),
];
