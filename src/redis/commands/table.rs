//! Every keyed core command, and those of the modules that Redis 8 comes with.

use super::DataType::{Hash, Json, List, Set, Stream, String, Zset};
use super::Effect::{
    Delete, Expire, ExpireFields, Glob, Modify, Persist, Read, ReadAll, Replace, Script, Shrink, Write,
};
use super::{Command, DataType, Effect, Signature};

/// Names that share an effect and a signature. `@7.0` after a name is the Redis version that added it.
type Row = (&'static str, Effect, &'static str);

const ANY_TYPE: &[Row] = &[
    ("DEL UNLINK", Delete, "*key"),
    ("DELEX@8.4 DELIFEQ@9.0 MOVE", Delete, "key"),
    ("MIGRATE", Delete, "_ _ key"),
    ("EXISTS TOUCH WATCH", Read, "*key"),
    ("TYPE TTL PTTL DUMP EXPIRETIME@7.0 PEXPIRETIME@7.0 SORT_RO@7.0", Read, "key"),
    ("SORT", Read, "key options"),
    ("OBJECT MEMORY", Read, "_ key"),
    ("EXPIRE", Expire, "key ex options"),
    ("PEXPIRE", Expire, "key px options"),
    ("EXPIREAT", Expire, "key exat options"),
    ("PEXPIREAT", Expire, "key pxat options"),
    ("PERSIST", Persist, "key"),
    ("RENAME RENAMENX", Delete, "key target"),
    ("COPY", Read, "key target"),
    ("RESTORE", Replace, "key px value options"),
    ("KEYS", Glob, "glob"),
    ("SCAN", Glob, "_ options"),
    ("EVAL EVALSHA EVAL_RO@7.0 EVALSHA_RO@7.0 FCALL@7.0 FCALL_RO@7.0", Script, "script numkeys *key *argument"),
];

const STRINGS: &[Row] = &[
    ("GET STRLEN GETRANGE SUBSTR GETBIT BITCOUNT BITPOS BITFIELD_RO DIGEST@8.4", Read, "key"),
    ("MGET PFCOUNT", Read, "*key"),
    ("LCS@7.0", Read, "key source"),
    ("GETEX", Read, "key options"),
    ("GETDEL", Delete, "key"),
    ("SET", Replace, "key value options"),
    ("GETSET", Replace, "key value"),
    ("SETEX", Replace, "key ex value"),
    ("PSETEX", Replace, "key px value"),
    ("MSET", Replace, "*keypairs"),
    ("MSETEX@8.4", Replace, "numkeys *keypairs options"),
    ("SETNX APPEND", Write, "key value"),
    ("MSETNX", Write, "*keypairs"),
    ("INCR DECR BITFIELD", Write, "key"),
    ("INCRBY DECRBY INCRBYFLOAT", Write, "key amount"),
    ("INCREX@8.8", Write, "key options"),
    ("SETRANGE SETBIT", Write, "key _ _"),
    ("PFADD", Write, "key *_"),
    ("PFMERGE", Write, "key *source"),
    ("BITOP", Read, "_ store *key"),
    // redis-cell's rate limiter, whose key expires once its bucket is full again.
    ("CL.THROTTLE", Write, "key _ _ ex"),
];

const HASHES: &[Row] = &[
    ("HGET HEXISTS HSTRLEN", Read, "key field"),
    ("HMGET", Read, "key *field"),
    ("HLEN HRANDFIELD HSCAN HTTL@7.4 HPTTL@7.4 HEXPIRETIME@7.4 HPEXPIRETIME@7.4", Read, "key"),
    ("HGETALL HKEYS HVALS", ReadAll, "key"),
    ("HGETEX@8.0", Read, "key options *field"),
    ("HSET HMSET", Write, "key *pairs"),
    ("HSETEX@8.0", Write, "key options *pairs"),
    ("HSETNX", Write, "key field value"),
    ("HINCRBY HINCRBYFLOAT", Write, "key field amount"),
    ("HDEL", Shrink, "key *field"),
    ("HGETDEL@8.0", Shrink, "key options *field"),
    ("HEXPIRE@7.4", ExpireFields, "key ex options *field"),
    ("HPEXPIRE@7.4", ExpireFields, "key px options *field"),
    ("HEXPIREAT@7.4", ExpireFields, "key exat options *field"),
    ("HPEXPIREAT@7.4", ExpireFields, "key pxat options *field"),
    ("HPERSIST@7.4", Modify, "key options *field"),
];

const LISTS: &[Row] = &[
    ("LLEN LINDEX LPOS", Read, "key"),
    ("LRANGE", Read, "key start stop"),
    ("LPUSH RPUSH", Write, "key *value"),
    ("LPUSHX RPUSHX", Modify, "key *value"),
    ("LSET", Modify, "key _ value"),
    ("LINSERT", Modify, "key _ _ value"),
    ("LPOP RPOP LREM", Shrink, "key"),
    ("LTRIM", Shrink, "key start stop"),
    ("BLPOP BRPOP", Shrink, "*key _"),
    ("LMOVE BLMOVE RPOPLPUSH BRPOPLPUSH", Shrink, "key into"),
    ("LMPOP@7.0", Shrink, "numkeys *key"),
    ("BLMPOP@7.0", Shrink, "_ numkeys *key"),
];

const SETS: &[Row] = &[
    ("SCARD SISMEMBER SMISMEMBER SRANDMEMBER SSCAN", Read, "key"),
    ("SMEMBERS", ReadAll, "key"),
    ("SINTER SUNION SDIFF", Read, "*key"),
    ("SINTERCARD@7.0", Read, "numkeys *key"),
    ("SINTERSTORE SUNIONSTORE SDIFFSTORE", Read, "store *key"),
    ("SADD", Write, "key *value"),
    ("SREM SPOP", Shrink, "key"),
    ("SMOVE", Shrink, "key into value"),
];

const SORTED_SETS: &[Row] = &[
    ("ZCARD ZCOUNT ZLEXCOUNT ZSCORE ZMSCORE ZRANK ZREVRANK ZRANDMEMBER ZSCAN", Read, "key"),
    ("ZRANGE ZREVRANGE ZRANGEBYSCORE ZREVRANGEBYSCORE ZRANGEBYLEX ZREVRANGEBYLEX", Read, "key start stop options"),
    ("ZINTER ZUNION ZDIFF ZINTERCARD@7.0", Read, "numkeys *key"),
    ("ZINTERSTORE ZUNIONSTORE ZDIFFSTORE", Read, "store numkeys *key"),
    ("ZRANGESTORE GEOSEARCHSTORE", Read, "store key"),
    ("ZADD", Write, "key options *scored"),
    ("ZINCRBY", Write, "key _ value"),
    ("ZREM ZPOPMIN ZPOPMAX ZREMRANGEBYSCORE ZREMRANGEBYRANK ZREMRANGEBYLEX", Shrink, "key"),
    ("BZPOPMIN BZPOPMAX", Shrink, "*key _"),
    ("ZMPOP@7.0", Shrink, "numkeys *key"),
    ("BZMPOP@7.0", Shrink, "_ numkeys *key"),
    ("GEOADD", Write, "key options *located"),
    ("GEOPOS GEODIST GEOHASH GEOSEARCH GEORADIUS_RO GEORADIUSBYMEMBER_RO", Read, "key"),
    ("GEORADIUS", Read, "key _ _ _ _ options"),
    ("GEORADIUSBYMEMBER", Read, "key _ _ _ options"),
];

const STREAMS: &[Row] = &[
    ("XLEN XPENDING", Read, "key"),
    ("XRANGE XREVRANGE", Read, "key start stop options"),
    ("XREAD XREADGROUP", Read, "options *streams"),
    ("XINFO", Read, "_ key"),
    ("XADD", Write, "key options _ *pairs"),
    ("XACK XNACK@8.8 XCLAIM XAUTOCLAIM XSETID XCFGSET@8.6", Modify, "key"),
    ("XGROUP", Modify, "_ key options"),
    ("XDEL XTRIM XDELEX@8.2 XACKDEL@8.2", Shrink, "key"),
];

const ARRAYS: &[Row] = &[
    ("ARGET@8.8 ARMGET@8.8 ARGETRANGE@8.8 ARLASTITEMS@8.8 ARSCAN@8.8 ARGREP@8.8 AROP@8.8", Read, "key"),
    ("ARLEN@8.8 ARCOUNT@8.8 ARINFO@8.8 ARNEXT@8.8", Read, "key"),
    ("ARSET@8.8 ARMSET@8.8 ARINSERT@8.8 ARRING@8.8", Write, "key"),
    ("ARSEEK@8.8", Modify, "key"),
    ("ARDEL@8.8 ARDELRANGE@8.8", Shrink, "key"),
];

const DOCUMENTS: &[Row] = &[
    ("JSON.GET JSON.TYPE JSON.STRLEN JSON.ARRLEN JSON.ARRINDEX JSON.OBJKEYS JSON.OBJLEN JSON.RESP", Read, "key"),
    ("JSON.MGET", Read, "*key _"),
    ("JSON.SET JSON.MERGE", Write, "key _ value"),
    ("JSON.MSET", Write, "*documents"),
    ("JSON.ARRAPPEND JSON.ARRINSERT JSON.STRAPPEND JSON.NUMINCRBY JSON.NUMMULTBY JSON.TOGGLE", Modify, "key"),
    ("JSON.ARRPOP JSON.ARRTRIM JSON.CLEAR", Modify, "key"),
    ("JSON.DEL JSON.FORGET", Delete, "key path"),
];

const GROUPS: &[(Option<DataType>, &[Row])] = &[
    (None, ANY_TYPE),
    (Some(String), STRINGS),
    (Some(Hash), HASHES),
    (Some(List), LISTS),
    (Some(Set), SETS),
    (Some(Zset), SORTED_SETS),
    (Some(Stream), STREAMS),
    (Some(Json), DOCUMENTS),
];

/// These types have no model of their memory, so their keys are listed and checked, but not priced.
const UNPRICED: &[(&str, &[Row])] = &[
    ("array", ARRAYS),
    (
        "bloom",
        &[
            ("BF.EXISTS BF.MEXISTS BF.INFO BF.CARD BF.SCANDUMP", Read, "key"),
            ("BF.ADD BF.MADD BF.INSERT BF.RESERVE BF.LOADCHUNK", Write, "key"),
        ],
    ),
    (
        "cuckoo",
        &[
            ("CF.EXISTS CF.MEXISTS CF.COUNT CF.INFO CF.SCANDUMP", Read, "key"),
            ("CF.ADD CF.ADDNX CF.INSERT CF.INSERTNX CF.RESERVE CF.LOADCHUNK", Write, "key"),
            ("CF.DEL", Modify, "key"),
        ],
    ),
    (
        "cms",
        &[
            ("CMS.QUERY CMS.INFO", Read, "key"),
            ("CMS.INITBYDIM CMS.INITBYPROB", Write, "key"),
            ("CMS.INCRBY CMS.MERGE", Modify, "key"),
        ],
    ),
    (
        "topk",
        &[
            ("TOPK.QUERY TOPK.COUNT TOPK.LIST TOPK.INFO", Read, "key"),
            ("TOPK.RESERVE", Write, "key"),
            ("TOPK.ADD TOPK.INCRBY", Modify, "key"),
        ],
    ),
    (
        "tdigest",
        &[
            ("TDIGEST.QUANTILE TDIGEST.CDF TDIGEST.MIN TDIGEST.MAX TDIGEST.RANK TDIGEST.INFO", Read, "key"),
            ("TDIGEST.CREATE TDIGEST.MERGE", Write, "key"),
            ("TDIGEST.ADD TDIGEST.RESET", Modify, "key"),
        ],
    ),
    (
        "timeseries",
        &[
            ("TS.GET TS.RANGE TS.REVRANGE TS.INFO", Read, "key"),
            ("TS.CREATE TS.ADD TS.INCRBY TS.DECRBY", Write, "key"),
            // Retention and TS.DEL remove samples, and leave the key.
            ("TS.ALTER TS.DEL TS.CREATERULE TS.DELETERULE", Modify, "key"),
        ],
    ),
    (
        "vectorset",
        &[
            ("VSIM@8.0 VCARD@8.0 VDIM@8.0 VEMB@8.0 VGETATTR@8.0 VINFO@8.0 VLINKS@8.0 VRANDMEMBER@8.0", Read, "key"),
            ("VISMEMBER@8.2 VRANGE@8.4", Read, "key"),
            ("VADD@8.0", Write, "key"),
            ("VSETATTR@8.0", Modify, "key"),
            ("VREM@8.0", Shrink, "key"),
        ],
    ),
];

pub(super) fn commands() -> Vec<Command> {
    let mut commands = Vec::new();
    let priced = GROUPS.iter().map(|&(data_type, rows)| (data_type, None, rows));
    for (data_type, module_type, rows) in priced.chain(UNPRICED.iter().map(|&(name, rows)| (None, Some(name), rows))) {
        for &(names, effect, signature) in rows {
            commands.extend(names.split_whitespace().map(|entry| {
                let (name, version) = entry.split_once('@').unwrap_or((entry, "0.0"));
                let mut numbers = version.split('.').map(|number| number.parse().unwrap_or_default());
                let since = (numbers.next().unwrap_or_default(), numbers.next().unwrap_or_default());
                Command { name, data_type, module_type, effect, signature: Signature::parse(signature), since }
            }));
        }
    }
    commands
}
