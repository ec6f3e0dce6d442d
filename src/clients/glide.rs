//! Valkey GLIDE for Python.

use super::methods::Table;
use super::spec::{ClientSpec, Export, Operation, Queued, Remedies, splits_every_batch};
use crate::base::Language;

pub(super) const GLIDE: ClientSpec = ClientSpec {
    name: "valkey-glide",
    language: Some(Language::Python),
    modules: &["glide", "glide_sync", "glide_shared"],
    hint: Some("glide"),
    exports: &[
        ("*GlideClient *GlideClusterClient", Export::Client),
        ("Batch ClusterBatch Transaction ClusterTransaction", Export::Pipeline),
        ("Script", Export::Script),
    ],
    methods: Some(&METHODS),
    operations: &[
        ("exec", Operation::RunPipeline),
        ("exec", Operation::LastReply),
        ("custom_command", Operation::SendWords),
        ("create", Operation::Connect),
    ],
    option_types: "ExpirySet ExpiryGetEx ExpiryType ExpiryTypeGetEx ExpireOptions ConditionalChange OnlyIfEqual TrimByMaxLen \
                   TrimByMinId StreamAddOptions StreamReadOptions StreamTrimOptions",
    queued: Queued::ReplyOfRead,
    splits_by_slot: splits_every_batch,
    remedies: Remedies {
        set_with_ttl: "`set(key, value, expiry=ExpirySet(ExpiryType.SEC, seconds))`",
        keep_ttl: "`ExpiryType.KEEP_TTL`",
        transaction: "one `Batch(is_atomic=True)`",
        ..Remedies::COMMANDS
    },
    ..ClientSpec::BARE
};

const METHODS: Table = Table {
    variadic: false,
    complete: true,
    rows: &[
        ("set", "", "key value options options get"),
        ("getex", "", "key options"),
        ("delete", "DEL", "key"),
        ("zrange", "", "key"),
        ("zadd_incr", "ZADD", "key value _"),
        ("sismember_if_exists", "SISMEMBER", "key"),
        ("sort_store", "SORT", "key store"),
        ("xrange xrevrange", "", "key start stop limit"),
        ("invoke_script", "EVALSHA", "script key argument"),
        ("xadd", "", "key pairs options"),
        ("blmpop bzmpop", "", "key"),
        ("scan", "", "_ glob"),
    ],
};
