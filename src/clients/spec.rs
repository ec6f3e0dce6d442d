//! What keylint needs to know about a client library.

use super::methods::Table;
use crate::base::Language;
use crate::redis::commands::TtlForm;

/// Names, separated by spaces, and what they all mean. A `*` at one end of a name stands for any text.
type Rows<T> = &'static [(&'static str, T)];

pub(crate) struct ClientSpec {
    /// As reports name it.
    pub name: &'static str,
    pub(super) language: Option<Language>,
    /// The packages that a path into it can start with.
    pub(super) modules: &'static [&'static str],
    /// In a file that has this word, a client of unknown library is taken to be of this one.
    pub hint: Option<&'static str>,
    /// Its constructors and types.
    pub(super) exports: Rows<Export>,
    /// The methods that send one command each.
    pub(super) methods: Option<&'static Table>,
    pub(super) operations: Rows<Operation>,
    pub(super) attributes: Rows<ClientAttribute>,
    pub(super) builder_methods: Rows<BuilderMethod>,
    pub(super) script_methods: Rows<ScriptMethod>,
    /// The types whose values are options of a command, separated by spaces.
    pub(super) option_types: &'static str,
    pub queued: Queued,
    /// Given a command and how its method is spelt, whether a cluster client sends each key to its own slot.
    pub splits_by_slot: fn(&str, &str) -> bool,
    pub quirks: Quirks,
    pub remedies: Remedies,
}

/// What a name exported by a client library stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Export {
    /// A client, pool or connection, or something that makes one.
    Client,
    Pipeline,
    /// A builder of one command.
    Command,
    Script,
    /// A lock that is given its client, and then what the client's own method for locks takes.
    Lock,
    /// A function that watches keys on a connection, and runs a closure with it and a transaction.
    Transaction,
    /// A function that sends its arguments as a command.
    Call,
    /// A function that adds a function to a server's library.
    Register,
}

/// A method of a client that is no single command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operation {
    /// Its first argument, if it has one, says whether the pipeline is atomic.
    OpenPipeline,
    /// Only on a plain client.
    OpenTransaction,
    MakeAtomic,
    /// Runs a function with a transaction, watching the keys that follow it.
    WatchAndRun,
    /// Only on a pipeline.
    RunPipeline,
    /// Gives the reply to the command before it.
    LastReply,
    /// Starts a command whose words follow one by one.
    StartCommand,
    AddWord,
    /// Sends a command that was built beforehand.
    SendBuilt,
    /// Sends its arguments as a command.
    SendWords,
    LoadScript,
    /// Gives the client whose methods are the commands of a module, without this beginning.
    Module(&'static str),
    /// Gives a builder of the command that it is named after, for the key that it is given.
    BuildCommand,
    /// A SET with NX, which the lock's release deletes.
    Lock,
    /// Gives a client of the same server.
    Connect,
}

/// An attribute of a client that is read without being called, apart from its commands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ClientAttribute {
    /// The client whose methods are the JSON commands.
    Json,
    /// The same client, behind a facade.
    Client,
    /// The plain client under a cache.
    Backend,
    /// What a cache puts before every key.
    Prefix,
    Method,
}

/// A method of a command that is built word by word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BuilderMethod {
    Word,
    Key,
    /// Adds its own name as a word, and then its arguments.
    Subcommand,
    Send,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ScriptMethod {
    /// Runs it. The keys are the argument at this position, and the other arguments follow them.
    Run { keys: usize },
    /// Starts an invocation, as the first method of its builder.
    Build,
    /// Gives the function of a library that its argument names.
    Choose,
}

/// What a command's method gives when it is called on a pipeline.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Queued {
    Pipeline,
    /// Something that stands for the reply.
    Reply,
    /// The same, unless another call is chained to it.
    Promise,
    /// The pipeline, but a read with nothing chained to it gives its reply: it may follow a WATCH, or the receiver
    /// may be a plain client after all.
    ReplyOfRead,
}

bitflags::bitflags! {
    #[derive(Clone, Copy)]
    pub(crate) struct Quirks: u16 {
        /// A framework's cache, which chooses the layout of its keys and values.
        const CACHE = 1;
        /// Every key starts with `prefix:version:`.
        const VERSIONED_KEYS = 1 << 1;
        /// A pipeline is a transaction unless it is told otherwise, or is a cluster's.
        const ATOMIC_PIPELINES = 1 << 2;
        /// In a Hash's methods the keyword `key` names a field.
        const KEY_IS_FIELD = 1 << 3;
        /// ZADD may be given one member and its score without a map.
        const BARE_ZADD = 1 << 4;

        /// A call that is not given a reference to its key takes the key with it.
        const MOVES_KEYS = 1 << 5;
        /// Only the names of its methods are known, not what they call their arguments.
        const UNKNOWN_SIGNATURES = 1 << 6;
/// A client that is not made as a cluster's talks to one server.
const TYPE_GIVES_TOPOLOGY = 1 << 7;
    }
}

/// How advice and fixes are written in this library.
pub(crate) struct Remedies {
    pub set_with_ttl: &'static str,
    pub keep_ttl: &'static str,
    /// A way to send commands as one.
    pub transaction: &'static str,
    pub many_fields: &'static str,
    /// The commands whose method is not simply their name in lower case.
    pub(super) renamed: &'static [(&'static str, &'static str)],
    /// None for a library whose calls are not rewritten.
    pub fixes: Option<Fixes>,
}

/// A package, with a major and a minor version.
pub(crate) type Release = (&'static str, [u32; 2]);

pub(crate) struct Fixes {
    /// The method that sets a value with a TTL of this form and size, and how its expression is passed after the value.
    pub set_with_ttl: fn(TtlForm, i64, &str) -> Option<(&'static str, String)>,
    /// The keyword by which `hset` takes several fields, if it can, and the release that brought it.
    pub hset_keyword: Option<(&'static str, Release)>,
    /// Packages whose clients pass for this one, and take other arguments.
    pub lookalikes: &'static [&'static str],
}

impl ClientSpec {
    /// A way to reach the server that has no methods, and whose advice is written as commands.
    pub(super) const BARE: Self = Self {
        name: "",
        language: None,
        modules: &[],
        hint: None,
        exports: &[],
        methods: None,
        operations: &[],
        attributes: &[],
        builder_methods: &[],
        script_methods: &[],
        option_types: "",
        queued: Queued::Pipeline,
        splits_by_slot: |command, spelling| counts_keys(command) || spelling.ends_with("nonatomic"),
        quirks: Quirks::empty(),
        remedies: Remedies::COMMANDS,
    };
}

impl Remedies {
    pub(super) const COMMANDS: Self = Self {
        set_with_ttl: "`SET key value EX seconds`",
        keep_ttl: "`KEEPTTL`",
        transaction: "one MULTI",
        many_fields: "HSET, which takes several fields",
        renamed: &[],
        fixes: None,
    };
}

/// The replies of these commands can be added up, so most cluster clients split them.
fn counts_keys(command: &str) -> bool {
    matches!(command, "DEL" | "EXISTS" | "UNLINK" | "TOUCH")
}

/// For clients that also split the commands whose replies must be put back in order.
pub(super) fn splits_every_batch(command: &str, _: &str) -> bool {
    counts_keys(command) || matches!(command, "MGET" | "MSET" | "WATCH")
}

pub(super) fn meanings<T: Copy>(rows: Rows<T>, name: &str) -> impl Iterator<Item = T> {
    let fits = move |listed: &str| match (listed.strip_prefix('*'), listed.strip_suffix('*')) {
        (Some(ending), _) => name.ends_with(ending),
        (_, Some(start)) => name.starts_with(start),
        _ => listed == name,
    };
    rows.iter().filter(move |(names, _)| names.split_ascii_whitespace().any(fits)).map(|&(_, meaning)| meaning)
}
