//! Whether a name points to a Redis client.

use std::sync::LazyLock;

use regex::Regex;

use super::functions::result_name;
use super::words::{any_word, contains_any, is_one_of};

pub(crate) fn names_client(name: &str) -> bool {
    const NAMES: &str = "redis redis_client redis_conn redis_connection redis_db redis_cli valkey valkey_client";
    let name = name.trim_start_matches('_');
    NAMES.split(' ').any(|known| known.eq_ignore_ascii_case(result_name(name)))
}

/// Whether a class is a client and no more. A cache or a store may add prefixes and TTLs of its own.
pub(crate) fn names_client_class(class: &str) -> bool {
    class.starts_with(char::is_uppercase)
        && ["RedisClient", "ValkeyClient", "RedisConnection", "RedisWrapper"]
            .iter()
            .any(|ending| class.ends_with(ending))
}

/// Whether a value is named as a key of Redis in particular.
pub(crate) fn names_redis_key(name: &str) -> bool {
    name.ends_with("key") && mentions_redis(name)
}

pub(crate) fn mentions_redis(name: &str) -> bool {
    name.to_lowercase().contains("redis")
}

/// Given what follows `redis` in a text, whether that was the start of a word such as "redistribute".
pub(crate) fn continues_other_word(rest: &str) -> bool {
    let starts_with = |ending: &str| rest.get(..ending.len()).is_some_and(|start| start.eq_ignore_ascii_case(ending));
    // `RedisCounter` starts a new word with its capital.
    !rest.starts_with('C') && ["tribut", "play", "cover", "patch", "count"].into_iter().any(starts_with)
}

pub(crate) fn names_pipeline(name: &str) -> bool {
    name.ends_with("pipe") || name.ends_with("pipeline")
}

/// Whether a class exists to hold data or connections, so that its users are worth finding however many they are.
pub(crate) fn is_store(class: &str) -> bool {
    contains_any(&class.to_lowercase(), "redis valkey cache store storage client state context pool")
}

/// Whether a declared type may be a client, a time, an id or a type variable, and so must be looked up at once.
pub(crate) fn is_telling_type(name: &str) -> bool {
    static WORDS: LazyLock<Regex> =
        LazyLock::new(|| any_word("redis|valkey|pipe|conn|client|db|script|time|uuid|literal|none"));
    name.len() <= 2 || WORDS.is_match(name)
}

/// Whether a generic type stands for its first argument, as every library's own kind of result does.
pub(crate) fn is_wrapper_type(name: &str) -> bool {
    is_result_type(name) || ["Future", "Guard"].iter().any(|ending| name.ends_with(ending))
}

pub(crate) fn is_result_type(name: &str) -> bool {
    name.ends_with("Result")
}

pub(crate) fn is_pool(class: &str) -> bool {
    class.starts_with("Pool")
}

pub(crate) fn is_cache(path: &str) -> bool {
    path.to_lowercase().contains("cache")
}

/// Whether maps and lists have a method of this name too.
pub(crate) fn is_container_method(method: &str) -> bool {
    is_one_of(method, "get keys append copy sort")
}

/// The commands on whole keys and Strings, whose names alone say nothing about their receiver.
pub(crate) fn is_plain_command(method: &str) -> bool {
    is_one_of(method, "set del unlink incr decr expire ttl mget mset get exists keys")
}

/// Whether the code in a file only shows how to use the rest, whose real callers pass other values.
pub(crate) fn is_example(path: &str) -> bool {
    path.contains("examples") && path.split('/').any(|folder| folder == "examples")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::infer::guess::assert_tells;

    #[test]
    fn a_client_is_told_by_its_name() {
        assert_tells(names_client, &["_redis", "get_redis_conn", "VALKEY"], &["redis_url", "client"]);
        assert_tells(mentions_redis, &["myRedis"], &["cache"]);
        assert_tells(continues_other_word, &["tribute", "PLAY", "count"], &["Counter", "_client", ".Redis"]);
    }

    #[test]
    fn a_class_is_told_by_its_name() {
        assert_tells(is_store, &["AppState", "SessionStore"], &["User"]);
        assert_tells(is_telling_type, &["Pipeline", "UUID", "T"], &["Order"]);
        assert_tells(is_wrapper_type, &["RedisResult", "MutexGuard"], &["Results"]);
        assert_tells(is_pool, &["Pool", "PooledConnection"], &["Spool"]);
        assert_tells(is_cache, &["moka.future.Cache"], &["sqlx.Pool"]);
    }

    #[test]
    fn some_methods_and_files_are_weak_evidence() {
        assert_tells(is_container_method, &["get", "keys"], &["set"]);
        assert_tells(is_plain_command, &["del", "get"], &["hset"]);
        assert_tells(is_example, &["examples/a.py", "x/examples/a.rs"], &["my_examples/a.py"]);
    }
}
