//! Every rule, with its default level and its options.

use super::{Rule, access, deployment, lifetime, shape};
use crate::base::Severity;

const ERROR: Option<Severity> = Some(Severity::Error);
const WARNING: Option<Severity> = Some(Severity::Warning);
const INFO: Option<Severity> = Some(Severity::Info);
const OFF: Option<Severity> = None;

macro_rules! page {
    ($($path:literal),+) => {
        include_str!(concat!("../../rules/", $($path),+, ".md"))
    };
}

macro_rules! rule {
    ($name:literal, $level:expr, $check:expr) => {
        rule!($name, $level, $check, &[])
    };
    ($name:literal, $level:expr, $check:expr, $options:expr) => {
        Rule { name: $name, level: $level, options: $options, page: page!($name), check: $check }
    };
}

pub(crate) static RULES: &[Rule] = &[
    rule!("long-key-name", WARNING, shape::long_key_name::check, shape::long_key_name::OPTIONS),
    rule!("string-fan-out", WARNING, shape::string_fan_out::check, shape::string_fan_out::OPTIONS),
    rule!("unbounded-hash", WARNING, shape::unbounded_hash::check),
    rule!("unbounded-collection", WARNING, shape::unbounded_collection::check),
    rule!("sliding-ttl", WARNING, shape::sliding_ttl::check),
    rule!("json-in-hash", WARNING, shape::json_in_hash::check),
    rule!("wide-hash", INFO, shape::wide_hash::check, shape::wide_hash::OPTIONS),
    rule!("listpack-overflow", WARNING, shape::listpack_overflow::check),
    rule!("long-field-name", WARNING, shape::long_field_name::check, shape::long_field_name::OPTIONS),
    rule!("large-value", WARNING, shape::large_value::check, shape::large_value::OPTIONS),
    rule!("many-small-keys", INFO, shape::many_small_keys::check, shape::many_small_keys::OPTIONS),
    rule!("needless-hash", INFO, shape::needless_hash::check),
    rule!("wasteful-value", INFO, shape::wasteful_value::check),
    rule!("key-naming", WARNING, shape::key_naming::check, shape::key_naming::OPTIONS),
    rule!("missing-ttl", WARNING, lifetime::missing_ttl::check),
    rule!("ttl-dropped", ERROR, lifetime::ttl_dropped::check),
    rule!("expire-before-write", ERROR, lifetime::expire_before_write::check),
    rule!("recreated-without-ttl", WARNING, lifetime::recreated_without_ttl::check),
    rule!("lock-without-ttl", WARNING, lifetime::lock_without_ttl::check),
    rule!("non-atomic-ttl", WARNING, lifetime::non_atomic_ttl::check),
    rule!("ttl-unit", ERROR, lifetime::ttl_unit::check),
    rule!("mixed-lifetimes", INFO, lifetime::mixed_lifetimes::check, lifetime::mixed_lifetimes::OPTIONS),
    rule!("delete-only-lifetime", OFF, lifetime::delete_only_lifetime::check),
    rule!("synchronized-expiry", OFF, lifetime::synchronized_expiry::check),
    rule!("json-read-modify-write", WARNING, access::lost_update::check_documents),
    rule!("non-atomic-counter", WARNING, access::lost_update::check_counters),
    rule!("unbounded-read", WARNING, access::unbounded_read::check),
    rule!("keys-command", WARNING, access::keys_command::check),
    rule!("type-conflict", ERROR, access::type_conflict::check),
    rule!("cross-slot", ERROR, access::cross_slot::check),
    rule!("key-mismatch", WARNING, access::key_mismatch::check, access::key_mismatch::OPTIONS),
    rule!("deprecated-command", INFO, access::deprecated_command::check),
    rule!("schema-mismatch", ERROR, deployment::schema_mismatch::check),
    rule!("undeclared-key", OFF, deployment::declarations::check_undeclared),
    rule!("unused-key", INFO, deployment::declarations::check_unused),
    rule!("overlapping-keys", WARNING, deployment::overlapping_keys::check),
    rule!("over-budget", ERROR, deployment::over_budget::check),
    rule!("eviction-policy", WARNING, deployment::eviction_policy::check),
    rule!("unsupported-command", ERROR, deployment::unsupported_command::check),
    // These two need a revision, so `Subject::check_change` runs them.
    rule!("bound-removed", WARNING, |_| Vec::new()),
    rule!("over-increase", ERROR, |_| Vec::new()),
    // It is about the other rules' findings, so `suppress` reports it once they have run.
    rule!("unused-suppression", INFO, |_| Vec::new()),
];

pub(crate) static TOPICS: &[(&str, &str)] = &[
    ("tiering", page!("topics/", "tiering")),
    ("eviction-policies", page!("topics/", "eviction-policies")),
    ("fragmentation", page!("topics/", "fragmentation")),
    ("binary-serialisation", page!("topics/", "binary-serialisation")),
    ("backfilling-ttls", page!("topics/", "backfilling-ttls")),
];
