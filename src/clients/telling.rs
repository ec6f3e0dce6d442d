//! The names that give a client away.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::Library;
use crate::base::Language;
use crate::ir::{Call, Passing};
use crate::lang::Claim;

/// Matches, in bytes, where source text names a client library.
pub(crate) const NAME_EXPRESSION: &str = r"(?-u)(?i:redis|valkey)|fred::|rustis::|Glide(?:Cluster)?Client";

/// Methods that no other well-known type has.
pub(crate) static TELLING_METHODS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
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
pub(crate) fn is_telling(method: &str) -> bool {
    TELLING_METHODS.contains(method)
}

/// Whether a keyword says the same of a method that many types have.
pub(crate) fn is_telling_option(method: &str, keyword: &str) -> bool {
    method == "set" && matches!(keyword, "ex" | "px" | "exat" | "pxat" | "nx" | "xx" | "keepttl")
}

/// The methods that are telling only with some arguments.
pub(crate) const AMBIGUOUS_METHODS: &[&str] = &["pipeline", "set"];

/// Whether only a client is called in this way. Other libraries have pipelines too, but give them steps or a model.
pub(crate) fn is_telling_call(method: &str, call: &Call) -> bool {
    let keywords = || call.arguments.iter().map(|it| if let Passing::Keyword(name) = &it.passing { name } else { "" });
    is_telling(method)
        || method == "pipeline" && keywords().all(|keyword| keyword == "transaction")
        || keywords().any(|keyword| is_telling_option(method, keyword))
}

/// Whether an import of this name means a client library. Projects often give their own package the server's name.
pub(crate) fn claim(language: Language, name: &str) -> Claim {
    match Library::of_path(language, name) {
        Some(_) if matches!(name, "redis" | "valkey") => Claim::Always,
        Some(_) => Claim::Usual,
        None => Claim::None,
    }
}

/// Commands without a key, whose replies are not clients.
pub(crate) fn is_keyless(method: &str) -> bool {
    const STEMS: &str = "ping info publish spublish subscribe psubscribe flushdb flushall dbsize time config acl pubsub \
                         quit is on id status state len";
    let stem = method.split('_').next().unwrap_or(method);
    STEMS.split(' ').any(|known| known == stem) || method.ends_with("pubsub")
}
