//! upstash-redis for Python.

use super::methods::Table;
use super::redis_py::KEYWORD_REMEDIES;
use super::spec::{ClientAttribute, ClientSpec, Export, Operation, Queued, Remedies};
use crate::base::Language;

pub(super) const UPSTASH: ClientSpec = ClientSpec {
    name: "upstash-redis",
    language: Some(Language::Python),
    modules: &["upstash_redis"],
    hint: Some("upstash_redis"),
    exports: &[("*Redis", Export::Client), ("*Pipeline", Export::Pipeline)],
    methods: Some(&METHODS),
    operations: &[
        ("pipeline", Operation::OpenPipeline),
        ("multi", Operation::OpenTransaction),
        ("exec", Operation::RunPipeline),
        ("script_load", Operation::LoadScript),
    ],
    attributes: &[("json", ClientAttribute::Json)],
    queued: Queued::ReplyOfRead,
    remedies: Remedies { transaction: "one `multi()`", ..KEYWORD_REMEDIES },
    ..ClientSpec::BARE
};

const METHODS: Table = Table {
    variadic: true,
    complete: true,
    rows: &[
        ("set", "", "key value nx xx get ex px exat pxat keepttl"),
        ("getex", "", "key ex px exat pxat persist"),
        ("expire", "", "key ex nx xx gt lt"),
        ("pexpire", "", "key px nx xx gt lt"),
        ("expireat", "", "key exat nx xx gt lt"),
        ("pexpireat", "", "key pxat nx xx gt lt"),
        ("delete", "DEL", "*key"),
        ("hset", "", "key field value pairs"),
        ("hsetex", "", "key field value pairs _ _ ex px exat pxat"),
        ("hexpire", "", "key field ex"),
        ("hpexpire", "", "key field px"),
        ("hexpireat", "", "key field exat"),
        ("hpexpireat", "", "key field pxat"),
        ("zadd", "", "key scored nx xx"),
        ("zinter zunion zdiff", "", "key"),
        ("zinterstore zunionstore zdiffstore", "", "store key"),
        ("zrange", "", "key start stop _ _ _ limit"),
        ("zrangebyscore zrevrangebyscore", "", "key start stop _ _ limit"),
        ("zrangebylex zrevrangebylex", "", "key start stop _ limit"),
        ("xadd", "", "key _ pairs limit _ _ limit"),
        ("xrange xrevrange", "", "key start stop limit"),
        ("xread", "", "streams"),
        ("xreadgroup", "", "_ _ streams"),
        ("scan", "", "_ glob"),
        ("eval evalsha eval_ro evalsha_ro", "", "script key argument"),
        ("json_set", "JSON.SET", "key _ value nx xx"),
        ("json_delete", "JSON.DEL", "key path"),
    ],
};
