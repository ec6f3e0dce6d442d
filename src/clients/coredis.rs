//! coredis.

use super::methods::Table;
use super::redis_py::{KEYWORD_REMEDIES, REDIS_PY};
use super::spec::{ClientAttribute, ClientSpec, Export, Queued, Quirks, ScriptMethod};
use crate::base::Language;

pub(super) const COREDIS: ClientSpec = ClientSpec {
    name: "coredis",
    language: Some(Language::Python),
    modules: &["coredis"],
    hint: Some("coredis"),
    exports: &[
        ("from_url *Redis *RedisCluster *Sentinel", Export::Client),
        ("*Pipeline", Export::Pipeline),
        ("Script", Export::Script),
    ],
    methods: Some(&METHODS),
    operations: REDIS_PY.operations,
    script_methods: &[("execute", ScriptMethod::Run { keys: 0 })],
    option_types: "PureToken",
    attributes: &[("json", ClientAttribute::Json), ("from_url", ClientAttribute::Method)],
    queued: Queued::Promise,
    quirks: Quirks::ATOMIC_PIPELINES,
    remedies: KEYWORD_REMEDIES,
    ..ClientSpec::BARE
};

const METHODS: Table = Table {
    variadic: false,
    complete: true,
    rows: &[
        ("setex", "", "key value ex"),
        ("delete", "DEL", "key"),
        ("zincrby", "", "key value _"),
        ("sinterstore sunionstore sdiffstore zinterstore zunionstore zdiffstore", "", "key store"),
        ("bitop", "", "key _ store"),
        ("getex", "", "key ex px exat pxat persist"),
        ("hgetex", "", "key field ex px exat pxat persist"),
        ("hsetex", "", "key pairs _ ex px exat pxat"),
        ("migrate", "", "_ _ _ _ *key"),
        ("zrange", "", "key start stop _ _ _ limit"),
        ("zrangebyscore zrevrangebyscore", "", "key start stop _ _ limit"),
        ("zrangebylex zrevrangebylex", "", "key start stop _ limit"),
        ("xrange xrevrange", "", "key start stop limit"),
        ("xadd", "", "key pairs _ _ _ limit"),
        ("xreadgroup", "", "_ _ streams"),
        ("blmpop bzmpop", "", "key"),
        ("scan", "", "_ glob"),
        ("scan_iter", "SCAN", "glob"),
        ("json_delete", "JSON.DEL", "key path"),
    ],
};
