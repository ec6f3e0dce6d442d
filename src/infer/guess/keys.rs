//! What the names in a key say about its purpose. The answers reach the rules as facts of the keyspace.

use super::population::{may_be_alike, population_named};
use super::purpose::{
    is_for_operators, is_lock, is_one_off, is_sequence, is_work, keeps_for_good, may_be_hook, migrates, resets,
    starts_application,
};
use super::settings::is_config;
use super::settings::is_queue;
use super::texts::may_clean_up;
use super::values::is_ttl;
use super::values::{is_category, is_id};
use super::words::{contains_any, ends_in, is_one_of};
use crate::redis::commands::DataType;
use crate::redis::pattern::Population;
use crate::trace::Guesses;

pub(crate) static GUESSES: Guesses = Guesses {
    is_config,
    is_whole_key,
    names_family,
    is_sort: |name| is_category(name) || is_queue(name),
    is_id,
    is_generic,
    is_free_text,
    is_address,
    is_owner_name,
    is_work_queue,
    is_vector,
    is_opaque,
    population_named,
    may_be_alike,
    is_one_off,
    is_for_operators,
    is_work,
    migrates,
    keeps_for_good,
    is_sequence,
    starts_application,
    is_example: super::receivers::is_example,
    is_job_id: |name| name.ends_with("_id") && population_named(name) == Population::Many && !name.contains("tenant"),
    resets,
    may_be_hook,
    is_lock,
    is_lifetime: |name| is_ttl(name) && !name.contains("timeout"),
    is_cache: |name| ends_in(name, &["cache"]),
    is_senders_token: |name| contains_any(name, "idempotency"),
    is_time_unit: |name| ends_in(name, &["seconds", "secs", "millis", "ms", "duration"]),
    may_clean_up,
};

/// Whether what stands in a place of this name says which family a key is of, and not which member.
pub(crate) fn names_family(placeholder: &str) -> bool {
    ends_in(placeholder, &["prefix", "namespace", "ns", "keyspace", "key", "suffix"])
}

pub(crate) fn is_whole_key(placeholder: &str) -> bool {
    placeholder.ends_with("key")
}

fn is_generic(placeholder: &str) -> bool {
    is_one_of(placeholder, "key name value suffix k")
}

fn is_free_text(placeholder: &str) -> bool {
    ends_in(placeholder, &["text", "query", "prompt", "url", "body"])
}

fn is_address(placeholder: &str) -> bool {
    placeholder.ends_with("url")
}

/// Users have names too, and are many.
fn is_owner_name(placeholder: &str) -> bool {
    (placeholder.ends_with("name") || placeholder.ends_with("identity")) && !placeholder.contains("user")
}

fn is_work_queue(data_type: DataType, pattern: &str) -> bool {
    match data_type {
        DataType::List => contains_any(&pattern.to_lowercase(), "queue jobs tasks items outbox"),
        DataType::Zset => contains_any(&pattern.to_lowercase(), "queue schedule delayed"),
        _ => false,
    }
}

fn is_vector(field: &str) -> bool {
    is_one_of(field, "vector embedding")
}

fn is_opaque(field: &str) -> bool {
    is_one_of(field, "payload raw blob")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::infer::guess::assert_tells;

    #[test]
    fn a_placeholder_is_told_by_its_name() {
        assert_tells(is_whole_key, &["key", "cache_key"], &["keyword"]);
        assert_tells(is_generic, &["name", "k"], &["user_name"]);
        assert_tells(is_free_text, &["searchQuery", "page_url"], &["context"]);
        assert_tells(is_address, &["base_url"], &["query"]);
        assert_tells(is_owner_name, &["counter_name"], &["username", "counter"]);
    }

    #[test]
    fn a_key_is_told_by_its_words() {
        assert_tells(|name| is_work_queue(DataType::List, name), &["mail:Outbox", "jobs:{id}"], &["log", "schedule"]);
        assert_tells(|name| is_work_queue(DataType::Zset, name), &["delayed", "queue"], &["jobs"]);
        assert!(!is_work_queue(DataType::Set, "queue"));
        assert_tells(is_vector, &["embedding"], &["vectors"]);
        assert_tells(is_opaque, &["payload"], &["profile"]);
    }
}
