//! Client libraries: how a client is obtained, and which command each method sends.

mod python;
mod rust;
mod words;

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};
pub(crate) use words::*;

use crate::base::{Language, Name};
use crate::redis::commands::{self, Command, Signature, Slot};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Library {
    RedisPy,
    ValkeyPy,
    Aioredis,
    Coredis,
    Glide,
    Upstash,
    DjangoCache,
    FlaskCaching,
    RedisRs,
    Fred,
    Rustis,
    Lua,
    Transcript,
    /// A function named under `[wrappers]`.
    Wrapper,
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
}

pub(crate) struct Method {
    pub command: &'static Command,
    pub signature: Signature,
}

/// Method names, the command that they send (empty for the one of their own name), and their arguments.
type Row = (&'static str, &'static str, &'static str);

struct Table {
    /// Whether a repeated slot is written as several arguments, rather than as one collection.
    variadic: bool,
    /// Whether every command is also a method, in wire order, unless a row says otherwise.
    complete: bool,
    rows: &'static [Row],
}

type Methods = FxHashMap<Name, Method>;

impl Library {
    pub fn name(self) -> &'static str {
        match self {
            Library::RedisPy => "redis-py",
            Library::ValkeyPy => "valkey-py",
            Library::Aioredis => "aioredis",
            Library::Coredis => "coredis",
            Library::Glide => "valkey-glide",
            Library::Upstash => "upstash-redis",
            Library::DjangoCache => "django-cache",
            Library::FlaskCaching => "flask-caching",
            Library::RedisRs => "redis-rs",
            Library::Fred => "fred",
            Library::Rustis => "rustis",
            Library::Lua => "lua",
            Library::Transcript => "redis-cli",
            Library::Wrapper => "wrapper",
        }
    }

    /// Whether its methods are those of redis-py.
    pub fn is_like_redis_py(self) -> bool {
        matches!(self, Library::RedisPy | Library::ValkeyPy | Library::Aioredis)
    }

    pub fn is_cache(self) -> bool {
        matches!(self, Library::DjangoCache | Library::FlaskCaching)
    }

    /// The library that a dotted path such as `redis.asyncio.Redis` belongs to.
    pub fn of_path(language: Language, path: &str) -> Option<Library> {
        match language {
            Language::Python => python::library(path),
            _ => rust::library(path),
        }
    }

    /// What the last name of a path into this library is.
    pub fn export(self, name: &str) -> Option<Export> {
        match self {
            Library::RedisRs | Library::Fred | Library::Rustis => rust::export(self, name),
            _ => python::export(name),
        }
    }

    pub fn method(self, name: &str) -> Option<&'static Method> {
        let methods = self.methods()?;
        let plain = |name: &str| methods.get(&name.chars().filter(|&letter| letter != '_').collect::<Name>());
        if let Some(method) = methods.get(name).or_else(|| name.contains('_').then(|| plain(name))?) {
            return Some(method);
        }
        // Variants such as `zrange_withscores` and `xinfo_groups` send the command of their stem.
        let stems = name.rmatch_indices('_').map(|(at, _)| name.split_at(at));
        let mut variants = stems.take_while(|(_, suffix)| suffix.split('_').skip(1).all(is_variant_word));
        variants.find_map(|(stem, _)| plain(stem))
    }

    fn methods(self) -> Option<&'static Methods> {
        macro_rules! built {
            ($table:expr) => {{
                static METHODS: LazyLock<Methods> = LazyLock::new(|| $table.build());
                Some(&*METHODS)
            }};
        }
        match self {
            Library::RedisPy | Library::ValkeyPy | Library::Aioredis => built!(python::REDIS_PY),
            Library::Coredis => built!(python::COREDIS),
            Library::Glide => built!(python::GLIDE),
            Library::Upstash => built!(python::UPSTASH),
            Library::DjangoCache | Library::FlaskCaching => built!(python::CACHE),
            Library::RedisRs => built!(rust::REDIS_RS),
            Library::Fred => built!(rust::FRED),
            Library::Rustis => built!(rust::RUSTIS),
            Library::Lua | Library::Transcript | Library::Wrapper => None,
        }
    }
}

impl Table {
    fn build(&self) -> Methods {
        let spelling = |name: &str| Name::from(name.to_ascii_lowercase().replace(['_', '.'], ""));
        let mut methods = Methods::default();
        for command in commands::all().iter().filter(|_| self.complete) {
            methods.insert(spelling(command.name), Method { command, signature: self.default_signature(command) });
        }
        for &(names, command, signature) in self.rows {
            for name in names.split_whitespace() {
                let command = commands::find(if command.is_empty() { name } else { command });
                let command = command.unwrap_or_else(|| panic!("`{name}` sends no known command"));
                methods.insert(spelling(name), Method { command, signature: Signature::parse(signature) });
            }
        }
        methods
    }

    /// Wire order, without the key count and the option words that clients supply themselves.
    fn default_signature(&self, command: &Command) -> Signature {
        let slots = command.signature.0.iter().filter(|(slot, _)| !matches!(slot, Slot::KeyCount | Slot::Options));
        // Commands such as XINFO and OBJECT have the subcommand in the method's name.
        let has_subcommand = matches!(command.name, "XINFO" | "XGROUP" | "OBJECT" | "MEMORY");
        let slots = slots.skip(usize::from(has_subcommand));
        Signature(slots.map(|&(slot, repeats)| (slot, repeats && self.variadic)).collect())
    }
}

fn is_variant_word(word: &str) -> bool {
    const WORDS: &str = "withscores withscore with scores options limit map count match iter min max weights multiple \
        mkstream create createconsumer delconsumer destroy setid del consumer consumers groups stream full range \
        usage encoding idletime freq refcount justid just id values withvalues nonatomic novalues no buffered \
        cluster page maxlen minid to a score len idx idle time set readonly read only idempotency int ints";
    static KNOWN: LazyLock<FxHashSet<&str>> = LazyLock::new(|| WORDS.split(' ').collect());
    KNOWN.contains(word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn methods_find_their_commands_under_every_spelling() {
        for (library, method, command) in [
            (Library::RedisPy, "incr", "INCRBY"),
            (Library::RedisPy, "hscan_iter", "HSCAN"),
            (Library::RedisPy, "xgroup_create", "XGROUP"),
            (Library::Coredis, "setex", "SETEX"),
            (Library::Glide, "zrange_withscores", "ZRANGE"),
            (Library::Upstash, "set", "SET"),
            (Library::DjangoCache, "get_many", "MGET"),
            (Library::RedisRs, "zrangebyscore_limit_withscores", "ZRANGEBYSCORE"),
            (Library::RedisRs, "hset_multiple", "HMSET"),
            (Library::Fred, "incr_by", "INCRBY"),
            (Library::Rustis, "type_", "TYPE"),
        ] {
            assert_eq!(library.method(method).map(|found| found.command.name), Some(command), "{method}");
        }
    }

    #[test]
    fn other_methods_that_start_like_a_command_send_none() {
        for method in ["get_connection", "set_response_callback", "get_encoder"] {
            assert!(Library::RedisPy.method(method).is_none(), "{method}");
        }
    }
}
