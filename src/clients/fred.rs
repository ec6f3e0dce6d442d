//! fred.

use super::methods::Table;
use super::spec::{ClientSpec, Export, Operation, Queued, Remedies, ScriptMethod};
use crate::base::Language;

pub(super) const FRED: ClientSpec = ClientSpec {
    name: "fred",
    language: Some(Language::Rust),
    modules: &["fred"],
    hint: Some("fred"),
    exports: &[
        ("Pipeline Transaction", Export::Pipeline),
        ("cmd CustomCommand", Export::Command),
        ("Script Library", Export::Script),
        ("*Client *Pool *ClientLike *Interface Builder Replicas WithOptions", Export::Client),
    ],
    methods: Some(&METHODS),
    operations: &[
        ("pipeline", Operation::OpenPipeline),
        ("multi", Operation::OpenTransaction),
        ("multi", Operation::MakeAtomic),
        ("all try_all exec", Operation::RunPipeline),
        ("custom custom_raw", Operation::SendWords),
        ("script_load", Operation::LoadScript),
    ],
    script_methods: &[("evalsha* fcall*", ScriptMethod::Run { keys: 1 }), ("get", ScriptMethod::Choose)],
    option_types: "Expiration SetOptions ExpireOptions",
    queued: Queued::Reply,
    splits_by_slot: |_, _| false,
    remedies: Remedies {
        set_with_ttl: "`set(key, value, Some(Expiration::EX(seconds)), ..)`",
        keep_ttl: "`Expiration::KEEPTTL`",
        transaction: "one `multi()`",
        renamed: &[("INCRBY", "incr_by"), ("EXPIREAT", "expire_at"), ("PEXPIREAT", "pexpire_at")],
        ..Remedies::COMMANDS
    },
    ..ClientSpec::BARE
};

const METHODS: Table = Table {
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
