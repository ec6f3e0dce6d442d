//! The Rust clients.

use super::{Export, Library, Table};

pub(super) fn library(path: &str) -> Option<Library> {
    // Other crates re-export a client, as in `deadpool_redis::redis` and `rocket_db_pools::deadpool_redis`.
    path.split('.').take(2).find_map(|name| match name {
        "redis"
        | "deadpool_redis"
        | "bb8_redis"
        | "r2d2_redis"
        | "mobc_redis"
        | "redis_cluster_async"
        | "bb8_redis_cluster"
        | "deadpool_redis_cluster"
        | "redis_pool"
        | "valkey" => Some(Library::RedisRs),
        "fred" => Some(Library::Fred),
        "rustis" => Some(Library::Rustis),
        _ => None,
    })
}

pub(super) fn export(library: Library, name: &str) -> Option<Export> {
    const CLIENT_ENDINGS: &[&str] = &[
        "Client",
        "Connection",
        "ConnectionLike",
        "ConnectionManager",
        "ClientManager",
        "Commands",
        "Pool",
        "ClientLike",
        "Interface",
        "ClientBuilder",
        "Sentinel",
    ];
    match name {
        "pipe" | "cluster_pipe" | "Pipeline" | "ClusterPipeline" | "Transaction" => Some(Export::Pipeline),
        "cmd" | "Cmd" | "CustomCommand" => Some(Export::Command),
        "Script" | "ScriptInvocation" => Some(Export::Script),
        "Builder" | "Manager" | "Replicas" | "WithOptions" => Some(Export::Client),
        // deadpool's `Config` makes a pool; fred's only describes one.
        "Config" if library == Library::RedisRs => Some(Export::Client),
        _ if CLIENT_ENDINGS.iter().any(|ending| name.ends_with(ending)) => Some(Export::Client),
        _ => None,
    }
}

pub(super) const REDIS_RS: Table = Table {
    variadic: false,
    complete: true,
    rows: &[
        ("set_ex", "SETEX", "key value ex"),
        ("pset_ex", "PSETEX", "key value px"),
        ("set_options", "SET", "key value options"),
        ("get_ex", "GETEX", "key options"),
        ("set_multiple", "MSET", "keypairs"),
        ("mset_ex", "MSETEX", "keypairs options"),
        ("incr", "INCRBY", "key amount"),
        ("decr", "DECRBY", "key amount"),
        ("hincr", "HINCRBY", "key field amount"),
        ("hset", "", "key field value"),
        ("hset_multiple", "HMSET", "key pairs"),
        ("hset_ex", "HSETEX", "key options pairs"),
        ("hget_ex", "HGETEX", "key field options"),
        ("hexpire", "", "key ex options field"),
        ("hpexpire", "", "key px options field"),
        ("hexpire_at", "HEXPIREAT", "key exat options field"),
        ("hpexpire_at", "HPEXPIREAT", "key pxat options field"),
        ("zadd", "", "key value _"),
        ("zadd_options", "ZADD", "key value _ options"),
        ("zadd_multiple zadd_multiple_options", "ZADD", "key scored"),
        ("zinterstore_weights zinterstore_min_weights zinterstore_max_weights", "ZINTERSTORE", "store keypairs"),
        ("zunionstore_weights zunionstore_min_weights zunionstore_max_weights", "ZUNIONSTORE", "store keypairs"),
        ("zincr", "ZINCRBY", "key value _"),
        ("zrembyscore", "ZREMRANGEBYSCORE", "key"),
        ("zrembylex", "ZREMRANGEBYLEX", "key"),
        ("zscore_multiple", "ZMSCORE", "key"),
        ("zrangebyscore_limit zrangebyscore_limit_withscores", "ZRANGEBYSCORE", "key start stop _ limit"),
        ("zrevrangebyscore_limit zrevrangebyscore_limit_withscores", "ZREVRANGEBYSCORE", "key start stop _ limit"),
        ("zrangebylex_limit", "ZRANGEBYLEX", "key start stop _ limit"),
        ("zrevrangebylex_limit", "ZREVRANGEBYLEX", "key start stop _ limit"),
        ("zmpop_min zmpop_max", "ZMPOP", "key"),
        ("key_type", "TYPE", "key"),
        ("lpush_exists", "LPUSHX", "key value"),
        ("rpush_exists", "RPUSHX", "key value"),
        ("linsert_before linsert_after", "LINSERT", "key _ value"),
        ("lmpop", "", "_ key"),
        ("blmpop", "", "_ _ key"),
        ("bit_and bit_or bit_xor bit_not bit_diff bit_diff1 bit_and_or bit_one", "BITOP", "store key"),
        ("xadd_maxlen xadd_maxlen_map", "XADD", "key limit _ pairs"),
        ("xadd_options", "XADD", "key _ pairs options"),
        ("xrange_all", "XRANGE", "key"),
        ("xrevrange_all", "XREVRANGE", "key"),
        ("xrange_count", "XRANGE", "key start stop limit"),
        ("xrevrange_count", "XREVRANGE", "key start stop limit"),
        ("scan_match", "SCAN", "glob"),
        ("scan", "", ""),
        ("scan_options", "SCAN", "options"),
        ("json_arr_index_ss", "JSON.ARRINDEX", "key"),
    ],
};

pub(super) const FRED: Table = Table {
    variadic: false,
    complete: true,
    rows: &[
        ("set", "", "key value options _ get"),
        ("zadd", "", "key _ _ _ _ scored"),
        ("geoadd", "", "key _ _ located"),
        ("zrange", "", "key start stop _ _ limit"),
        ("zrangebyscore zrevrangebyscore", "", "key start stop _ limit"),
        ("zrangebylex zrevrangebylex xrange xrevrange", "", "key start stop limit"),
        ("hexpire", "", "key ex options field"),
        ("hpexpire", "", "key px options field"),
        ("hexpire_at", "HEXPIREAT", "key exat options field"),
        ("hpexpire_at", "HPEXPIREAT", "key pxat options field"),
        ("sort", "", "key _ _ _ _ _ store"),
        ("xadd", "", "key _ limit _ pairs"),
        ("xread", "", "_ _ streams"),
        ("xreadgroup", "", "_ _ _ _ _ streams"),
        ("scan scan_cluster", "SCAN", "glob"),
        ("scan_page", "SCAN", "_ glob"),
    ],
};

pub(super) const RUSTIS: Table = Table {
    variadic: false,
    complete: true,
    rows: &[
        ("set_with_options set_get_with_options", "SET", "key value _ options"),
        ("getex", "", "key options"),
        ("hexpire", "", "key ex options field"),
        ("hpexpire", "", "key px options field"),
        ("hexpireat", "", "key exat options field"),
        ("hpexpireat", "", "key pxat options field"),
        ("hsetex", "", "key _ options pairs"),
        ("hgetex", "", "key options field"),
        ("hrandfields", "HRANDFIELD", "key"),
        ("msetex", "", "keypairs _ options"),
        ("sort_and_store", "SORT", "key store"),
        ("zadd_incr", "ZADD", "key _ _ _ _ value"),
        ("zrandmembers", "ZRANDMEMBER", "key"),
        ("geoadd", "", "key _ _ located"),
        ("xrange xrevrange", "", "key start stop limit"),
        ("xadd", "", "key _ pairs options"),
        ("xread", "", "_ streams"),
        ("xreadgroup", "", "_ _ _ streams"),
        ("scan", "", "_ options"),
    ],
};
