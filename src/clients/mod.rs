//! Client libraries. Each has one file, which describes it as a [`ClientSpec`].

mod arguments;
mod caches;
mod coredis;
mod dialect;
mod fred;
mod glide;
mod methods;
mod redis_py;
mod redis_rs;
mod rustis;
mod spec;
mod telling;
mod upstash;
mod wire;

use std::sync::{LazyLock, OnceLock};

use rustc_hash::FxHashSet;

pub(crate) use self::arguments::{
    CLUSTER, CLUSTER_OPTION, RUN_PIPELINE, TRANSACTION, is_length_limit, is_root_path, keyword_slot, names_address,
    names_database, option_slot, takes_url,
};
pub(crate) use self::dialect::Dialect;
pub(crate) use self::methods::Method;
use self::methods::Methods;
pub(crate) use self::spec::{
    BuilderMethod, ClientAttribute, ClientSpec, Export, Fixes, Operation, Queued, Quirks, ScriptMethod,
};
pub(crate) use self::telling::{
    AMBIGUOUS_METHODS, NAME_EXPRESSION, TELLING_METHODS, claim, is_keyless, is_telling, is_telling_call,
    is_telling_option,
};
use crate::base::Language;

macro_rules! libraries {
    ($($(#[$doc:meta])* $variant:ident => $spec:path,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum Library {
            $($(#[$doc])* $variant,)*
        }

        const LIBRARIES: &[(Library, &ClientSpec)] = &[$((Library::$variant, &$spec),)*];
    };
}

libraries! {
    RedisPy => redis_py::REDIS_PY,
    ValkeyPy => redis_py::VALKEY_PY,
    Aioredis => redis_py::AIOREDIS,
    Coredis => coredis::COREDIS,
 Outside => redis_py::OUTSIDE,
    Upstash => upstash::UPSTASH,
    Glide => glide::GLIDE,
    DjangoCache => caches::DJANGO,
    FlaskCaching => caches::FLASK,
    RedisRs => redis_rs::REDIS_RS,
    Fred => fred::FRED,
    Rustis => rustis::RUSTIS,
    /// The calls that a script makes on the server.
    Script => wire::SCRIPT,
    Transcript => wire::TRANSCRIPT,
    /// A function named under `[wrappers]`.
    Wrapper => wire::WRAPPER,
    /// A library that has a model, and sends commands of its own.
    Modelled => wire::MODELLED,
}

impl Library {
    pub fn spec(self) -> &'static ClientSpec {
        LIBRARIES[self as usize].1
    }

    pub fn name(self) -> &'static str {
        self.spec().name
    }

    pub fn has(self, quirk: Quirks) -> bool {
        self.spec().quirks.contains(quirk)
    }

    pub fn is_cache(self) -> bool {
        self.has(Quirks::CACHE)
    }

    pub fn all_in(language: Language) -> impl Iterator<Item = Library> {
        LIBRARIES.iter().filter(move |(_, spec)| spec.language == Some(language)).map(|&(library, _)| library)
    }

    /// The library that a dotted path such as `redis.asyncio.Redis` belongs to.
    pub fn of_path(language: Language, path: &str) -> Option<Library> {
        static BY_MODULE: LazyLock<rustc_hash::FxHashMap<(Language, &str), Library>> = LazyLock::new(|| {
            let modules = |&(library, spec): &(Library, &'static ClientSpec)| {
                spec.modules.iter().filter_map(move |&module| Some(((spec.language?, module), library)))
            };
            // The first library with a module wins.
            LIBRARIES.iter().rev().flat_map(modules).collect()
        });
        let mut steps = path.split('.').take(Dialect::of(language).path_steps);
        steps.find_map(|step| BY_MODULE.get(&(language, step)).copied())
    }

    /// What the last name of a path into this library is.
    pub fn export(self, name: &str) -> Option<Export> {
        spec::meanings(self.spec().exports, name).next()
    }

    pub fn method(self, name: &str) -> Option<&'static Method> {
        static METHODS: [OnceLock<Methods>; LIBRARIES.len()] = [const { OnceLock::new() }; LIBRARIES.len()];
        let table = self.spec().methods?;
        let own = METHODS[self as usize].get_or_init(|| table.build()).find(name);
        own.or_else(|| self.has(Quirks::UNKNOWN_SIGNATURES).then(|| Library::RedisPy.method(name))?)
    }

    /// What a method that is no single command may do, in the order to try.
    pub fn operations(self, name: &str) -> impl Iterator<Item = Operation> + use<> {
        type ByName = rustc_hash::FxHashMap<&'static str, Vec<Operation>>;
        static OPERATIONS: [OnceLock<ByName>; LIBRARIES.len()] = [const { OnceLock::new() }; LIBRARIES.len()];
        let by_name = OPERATIONS[self as usize].get_or_init(|| {
            let mut by_name = ByName::default();
            for &(names, operation) in self.and_its_kin().flat_map(|spec| spec.operations) {
                names.split_ascii_whitespace().for_each(|name| by_name.entry(name).or_default().push(operation));
            }
            by_name
        });
        by_name.get(name).into_iter().flatten().copied()
    }

    pub fn attribute(self, name: &str) -> Option<ClientAttribute> {
        spec::meanings(self.spec().attributes, name).next()
    }

    pub fn builder_method(self, name: &str) -> Option<BuilderMethod> {
        self.and_its_kin().find_map(|spec| spec::meanings(spec.builder_methods, name).next())
    }

    pub fn script_method(self, name: &str) -> Option<ScriptMethod> {
        self.and_its_kin().find_map(|spec| spec::meanings(spec.script_methods, name).next())
    }

    /// Its own description, then the others of its language: a client that was guessed may be any of them.
    fn and_its_kin(self) -> impl Iterator<Item = &'static ClientSpec> {
        let kin = self.spec().language.into_iter().flat_map(Self::all_in).filter(move |&other| other != self);
        std::iter::once(self).chain(kin).map(Self::spec)
    }

    /// How advice names a command: as this library's method, if it has methods.
    pub fn spelling(self, command: &str) -> String {
        let spec = self.spec();
        match spec.remedies.renamed.iter().find(|(renamed, _)| *renamed == command) {
            Some((_, method)) => format!("`{method}()`"),
            None if spec.methods.is_some() => format!("`{}()`", command.to_lowercase()),
            None => command.to_owned(),
        }
    }
}

/// Whether the values of a type are options of a command. A glob import may bring one in under a bare name.
pub(crate) fn is_option_type(name: &str) -> bool {
    static TYPES: LazyLock<FxHashSet<&str>> =
        LazyLock::new(|| LIBRARIES.iter().flat_map(|(_, spec)| spec.option_types.split_whitespace()).collect());
    TYPES.contains(name)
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

    #[test]
    fn every_method_that_advice_names_sends_its_command() {
        for &(library, spec) in LIBRARIES {
            for (command, path) in spec.remedies.renamed {
                let method = path.rsplit('.').next().unwrap();
                assert_eq!(library.method(method).map(|found| found.command.name), Some(*command), "{}", spec.name);
            }
        }
    }

    #[test]
    fn a_path_finds_its_library_and_what_it_exports() {
        for (language, path, expected) in [
            (Language::Python, "redis.asyncio.StrictRedis", Some((Library::RedisPy, Export::Client))),
            (Language::Python, "glide.ClusterBatch", Some((Library::Glide, Export::Pipeline))),
            (Language::Python, "app.redis.Redis", None),
            (Language::Rust, "rocket_db_pools.deadpool_redis.Config", Some((Library::RedisRs, Export::Client))),
            (Language::Rust, "fred.Config", None),
            (Language::Lua, "server.pcall", Some((Library::Script, Export::Call))),
        ] {
            let library = Library::of_path(language, path);
            let found = library.and_then(|library| Some((library, library.export(path.rsplit('.').next()?)?)));
            assert_eq!(found, expected, "{path}");
        }
    }
}
