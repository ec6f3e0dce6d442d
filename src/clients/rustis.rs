//! rustis.

use super::methods::Table;
use super::spec::{ClientSpec, Export, Operation, Remedies, splits_every_batch};
use crate::base::Language;

pub(super) const RUSTIS: ClientSpec = ClientSpec {
    name: "rustis",
    language: Some(Language::Rust),
    modules: &["rustis"],
    hint: Some("rustis"),
    exports: &[
        ("Pipeline Transaction", Export::Pipeline),
        ("cmd", Export::Command),
        ("*Client *ClientManager *Commands *Pool", Export::Client),
    ],
    methods: Some(&METHODS),
    operations: &[
        ("create_pipeline", Operation::OpenPipeline),
        ("create_transaction", Operation::OpenTransaction),
        ("execute", Operation::RunPipeline),
        ("send", Operation::SendBuilt),
        ("script_load", Operation::LoadScript),
    ],
    option_types: "SetExpiration SetCondition GetExOptions ExpireOption IncrExOptions ScanOptions XAddOptions \
                   XTrimOptions XReadOptions XReadGroupOptions ZAddOptions ZAddCondition ZRangeOptions",
    splits_by_slot: splits_every_batch,
    remedies: Remedies {
        set_with_ttl: "`set_with_options(key, value, None, SetExpiration::Ex(seconds))`",
        keep_ttl: "`SetExpiration::KeepTtl`",
        transaction: "one `create_transaction()`",
        ..Remedies::COMMANDS
    },
    ..ClientSpec::BARE
};

const METHODS: Table = Table {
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
