//! redis-rs, and the pools that are built on it.

use super::methods::Table;
use super::spec::{
    BuilderMethod, ClientSpec, Export, Fixes, Operation, Quirks, Remedies, ScriptMethod, splits_every_batch,
};
use crate::base::Language;
use crate::base::words::is_word_byte;
use crate::redis::commands::TtlForm;

pub(super) const REDIS_RS: ClientSpec = ClientSpec {
    name: "redis-rs",
    language: Some(Language::Rust),
    modules: &[
        "redis",
        "deadpool_redis",
        "bb8_redis",
        "r2d2_redis",
        "mobc_redis",
        "redis_cluster_async",
        "bb8_redis_cluster",
        "deadpool_redis_cluster",
        "redis_pool",
        "valkey",
    ],
    exports: &[
        ("pipe cluster_pipe Pipeline ClusterPipeline", Export::Pipeline),
        ("cmd Cmd", Export::Command),
        ("Script ScriptInvocation", Export::Script),
        ("transaction transaction_async", Export::Transaction),
        ("*Client *ClientBuilder *Sentinel *Connection *ConnectionLike *ConnectionManager *Commands", Export::Client),
        // deadpool's `Config` makes a pool.
        ("*Pool Builder Manager Config", Export::Client),
    ],
    methods: Some(&METHODS),
    operations: &[
        ("atomic", Operation::MakeAtomic),
        ("execute exec exec_async query query_async", Operation::RunPipeline),
        ("exec exec_async query query_async", Operation::LastReply),
        ("cmd", Operation::StartCommand),
        ("arg cursor_arg", Operation::AddWord),
        ("add_command invoke_script req_command send_packed_command", Operation::SendBuilt),
        ("execute", Operation::SendWords),
        ("load_script", Operation::LoadScript),
    ],
    builder_methods: &[
        ("arg cursor_arg", BuilderMethod::Word),
        ("key", BuilderMethod::Key),
        ("query query_async exec exec_async execute iter iter_async invoke invoke_async", BuilderMethod::Send),
    ],
    script_methods: &[("key arg prepare_invoke invoke invoke_async", ScriptMethod::Build)],
    option_types: "ValueComparison SetExpiry Expiry SetOptions MSetOptions ExistenceCheck ExpireOption HashFieldExpirationOptions \
                   SortedSetAddOptions IncrexOptions ScanOptions StreamMaxlen StreamAddOptions StreamReadOptions \
                   StreamTrimStrategy StreamTrimOptions",
    splits_by_slot: splits_every_batch,
    quirks: Quirks::MOVES_KEYS,
    remedies: Remedies {
        set_with_ttl: "`set_ex(key, value, seconds)`",
        keep_ttl: "`SetExpiry::KEEPTTL`",
        transaction: "one `redis::pipe().atomic()`",
        renamed: &[
            ("SCAN", "scan_match"),
            ("INCRBY", "incr"),
            ("HINCRBY", "hincr"),
            ("ZREMRANGEBYSCORE", "zrembyscore"),
            ("EXPIREAT", "expire_at"),
            ("PEXPIREAT", "pexpire_at"),
        ],
        fixes: Some(Fixes { set_with_ttl, hset_keyword: None, lookalikes: &[] }),
        ..Remedies::COMMANDS
    },
    ..ClientSpec::BARE
};

/// `expire` takes an `i64`, and these take a `u64`, or a `usize` before version 0.24.
fn set_with_ttl(form: TtlForm, number: i64, time: &str) -> Option<(&'static str, String)> {
    let method = match form {
        TtlForm::Seconds => "set_ex",
        TtlForm::Millis => "pset_ex",
        TtlForm::AtSeconds | TtlForm::AtMillis => return None,
    };
    let is_made_of =
        |text: &str, others: &[u8]| text.bytes().all(|byte| byte.is_ascii_digit() || others.contains(&byte));
    let uncast =
        time.split_once(" as ").filter(|(_, to)| to.bytes().all(is_word_byte)).map_or(time, |(value, _)| value);
    // Anything else may owe its type to the parameter, as `into()` does, and then cannot be cast.
    let argument = match () {
        () if is_made_of(time, b"_ *+") => time.to_owned(),
        // A local with no type of its own becomes an `i32` when it is cast.
        () if i32::try_from(number).is_err() => return None,
        () if uncast.bytes().all(|byte| is_word_byte(byte) || byte == b':') => format!("{uncast} as _"),
        () => return None,
    };
    Some((method, argument))
}

const METHODS: Table = Table {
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
        ("lmpop", "", "numkeys key"),
        ("blmpop", "", "_ numkeys key"),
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
