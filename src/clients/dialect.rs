//! The habits that the clients of one language share.

use super::Library;
use crate::base::Language;

pub(crate) struct Dialect {
    /// The library that a client is taken to be of when nothing says which. None if receivers are never guessed.
    pub usual: Option<Library>,
    /// The same for a module or an object of another package.
    pub outside: Option<Library>,
    /// How many of a path's first names may be a library's, since a package can export another.
    pub(super) path_steps: usize,
    /// How the name of any package's type ends if it is a client.
    pub client_endings: &'static [&'static str],
    /// The traits whose import lets a file call commands on a receiver of any type.
    pub command_traits: &'static [&'static str],
    /// The method, with no arguments, by which a pool lends a connection.
    pub checkout: Option<&'static str>,
    /// Whether streams and scored members are given as maps, and a script's keys always as a list. Otherwise they are
    /// pairs, and one key may stand alone.
    pub takes_maps: bool,
    /// Whether the type of an argument chooses the command, as a list of keys makes GET an MGET.
    pub overloads_by_type: bool,
    /// Whether a client's fields and unknown methods lead to a client too, as those of pools and guards do.
    pub wraps_clients: bool,
    /// Whether the variant of an option is called with its value, as in `Expiration::EX(60)`.
    pub variants_hold_values: bool,
    /// Whether `scan` gives one page and a cursor, and `keys` and the scans need no glob.
    scans_by_page: bool,
    /// Whether `pipeline()` by itself shows that its receiver is a client.
    is_pipeline_telling: bool,
}

const NONE: Dialect = Dialect {
    usual: None,
    outside: None,
    path_steps: 1,
    client_endings: &[],
    command_traits: &[],
    checkout: None,
    takes_maps: false,
    overloads_by_type: false,
    wraps_clients: false,
    variants_hold_values: false,
    scans_by_page: false,
    is_pipeline_telling: false,
};

const PYTHON: Dialect = Dialect {
    usual: Some(Library::RedisPy),
    outside: Some(Library::Outside),
    client_endings: &["Redis", "RedisCluster"],
    takes_maps: true,
    scans_by_page: true,
    is_pipeline_telling: true,
    ..NONE
};

const RUST: Dialect = Dialect {
    usual: Some(Library::RedisRs),
    path_steps: 2,
    client_endings: &["RedisConnectionPool", "RedisPool"],
    command_traits: &["Commands", "AsyncCommands", "TypedCommands", "AsyncTypedCommands", "KeysInterface"],
    checkout: Some("get"),
    overloads_by_type: true,
    wraps_clients: true,
    variants_hold_values: true,
    ..NONE
};

impl Dialect {
    pub fn of(language: Language) -> &'static Dialect {
        match language {
            Language::Python => &PYTHON,
            Language::Rust => &RUST,
            Language::Lua | Language::Transcript => &NONE,
        }
    }

    /// Whether a method sends its command even when it is given no argument.
    pub fn needs_no_argument(&self, method: &str) -> bool {
        method == "scan" || self.scans_by_page && matches!(method, "keys" | "scan_iter")
    }

    /// Whether a scan gives one page and a cursor, rather than an iterator over keys.
    pub fn gives_cursor(&self, spelling: &str) -> bool {
        matches!(spelling, "SCAN" | "scan_page") || self.scans_by_page && spelling == "scan"
    }

    /// Whether a call with these keywords opens a pipeline, whatever its receiver seems to be.
    pub fn is_pipeline_opened_by<'k>(&self, method: &str, mut keywords: impl Iterator<Item = Option<&'k str>>) -> bool {
        self.is_pipeline_telling && method == "pipeline" && keywords.all(|keyword| keyword == Some("transaction"))
    }

    /// Whether a client has a method of this name that reaches the server.
    pub fn may_send(&self, method: &str) -> bool {
        self.usual.is_some_and(|library| {
            library.method(method).is_some()
                || matches!(
                    method,
                    "execute_command" | "register_script" | "script_load" | "pipeline" | "transaction" | "lock"
                )
        })
    }
}
