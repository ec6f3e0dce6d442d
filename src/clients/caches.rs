//! Django's cache, with what django-redis adds to it, and Flask-Caching. `infer::models` reads their settings.

use super::methods::Table;
use super::spec::{ClientAttribute, ClientSpec, Queued, Quirks, Remedies};
use crate::base::Language;

pub(super) const DJANGO: ClientSpec = ClientSpec {
    name: "django-cache",
    attributes: &[("client _cache _client", ClientAttribute::Client)],
    quirks: Quirks::CACHE.union(Quirks::VERSIONED_KEYS),
    remedies: Remedies { renamed: &[("SCAN", "iter_keys"), ("INCRBY", "incr"), ("EXPIRE", "touch")], ..FLASK.remedies },
    ..FLASK
};

pub(super) const FLASK: ClientSpec = ClientSpec {
    name: "flask-caching",
    language: Some(Language::Python),
    methods: Some(&METHODS),
    attributes: &[
        ("client cache _cache _client", ClientAttribute::Client),
        ("_write_client _read_client", ClientAttribute::Backend),
        ("key_prefix", ClientAttribute::Prefix),
        ("cached memoize", ClientAttribute::Method),
    ],
    queued: Queued::ReplyOfRead,
    splits_by_slot: |_, _| true,
    quirks: Quirks::CACHE,
    remedies: Remedies {
        set_with_ttl: "`set(key, value, timeout=seconds)`",
        renamed: &[("INCRBY", "cache.inc")],
        ..Remedies::COMMANDS
    },
    ..ClientSpec::BARE
};

const METHODS: Table = Table {
    variadic: true,
    complete: false,
    rows: &[
        ("get aget", "GET", "key"),
        ("set aset add aadd get_or_set aget_or_set", "SET", "key value ex"),
        ("get_many aget_many get_dict", "MGET", "*key"),
        ("set_many aset_many", "SET", "keypairs ex"),
        ("delete adelete delete_many adelete_many unlink", "DEL", "*key"),
        ("has_key ahas_key has", "EXISTS", "key"),
        ("incr aincr inc", "INCRBY", "key amount"),
        ("decr adecr dec", "DECRBY", "key amount"),
        ("touch atouch expire", "EXPIRE", "key ex"),
        ("pexpire", "", "key px"),
        ("expire_at", "EXPIREAT", "key exat"),
        ("pexpire_at", "PEXPIREAT", "key pxat"),
        ("persist ttl pttl hlen hkeys smembers scard sismember smismember srandmember sscan srem spop", "", "key"),
        ("zcard zcount zrank zscore zrem zremrangebyscore zpopmin zpopmax", "", "key"),
        ("zrange zrevrange", "", "key start stop"),
        ("zrangebyscore zrevrangebyscore", "", "key start stop _ limit"),
        ("zincrby", "", "key _ value"),
        ("sdiff sinter sunion", "", "*key"),
        ("sdiffstore sinterstore sunionstore", "", "store *key"),
        ("smove", "", "key into value"),
        ("keys", "", "glob"),
        ("iter_keys", "SCAN", "glob"),
        ("hset", "", "key field value pairs"),
        ("hdel hexists", "", "key field"),
        ("sadd", "", "key *value"),
        ("zadd", "", "key scored nx xx"),
    ],
};
