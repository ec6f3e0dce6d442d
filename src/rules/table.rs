//! Every rule, with its default level and its options.

use super::OptionDefault::{Bytes, Count, OneOf, Regex, Seconds, Text};
use super::{OptionDefault, Rule, RuleOption, access, deployment, lifetime, shape};
use crate::finding::Severity;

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
    ($name:literal, $level:expr, $check:expr $(, $option:expr)* $(,)?) => {
        Rule { name: $name, level: $level, options: &[$($option),*], page: page!($name), check: $check }
    };
}

const fn option(name: &'static str, default: OptionDefault, doc: &'static str) -> RuleOption {
    RuleOption { name, default, doc }
}

pub(crate) static RULES: &[Rule] = &[
    rule!(
        "long-key-name",
        WARNING,
        shape::long_key_name::check,
        option("max-bytes", Bytes(32), "The most fixed text in the name of a family."),
        option("max-singleton-bytes", Bytes(128), "The most fixed text in the name of a single key."),
        option("short-ttl", Seconds(3600), "A family that lives less than this is only info."),
        option("few-keys", Count(10_000), "A family known to have fewer keys is only info."),
    ),
    rule!(
        "string-fan-out",
        WARNING,
        shape::string_fan_out::check,
        option("min-keys", Count(3), "The fewest Strings of one entity that are reported.")
    ),
    rule!("unbounded-hash", WARNING, shape::unbounded_hash::check),
    rule!("unbounded-collection", WARNING, shape::unbounded_collection::check),
    rule!("sliding-ttl", WARNING, shape::sliding_ttl::check),
    rule!("json-in-hash", WARNING, shape::json_in_hash::check),
    rule!(
        "wide-hash",
        INFO,
        shape::wide_hash::check,
        option("max-fields", Count(50), "More fields than this are info."),
        option("warn-fields", Count(100), "More fields than this are a warning."),
    ),
    rule!("listpack-overflow", WARNING, shape::listpack_overflow::check),
    rule!(
        "long-field-name",
        WARNING,
        shape::long_field_name::check,
        option("max-bytes", Bytes(16), "The longest field name in a family.")
    ),
    rule!(
        "large-value",
        WARNING,
        shape::large_value::check,
        option("max-bytes", Bytes(100_000), "The largest String."),
        option("max-elements", Count(5000), "The most elements in a collection."),
    ),
    rule!(
        "many-small-keys",
        INFO,
        shape::many_small_keys::check,
        option("min-keys", Count(1_000_000), "The fewest keys that are reported.")
    ),
    rule!("needless-hash", INFO, shape::needless_hash::check),
    rule!("wasteful-value", INFO, shape::wasteful_value::check),
    rule!(
        "key-naming",
        WARNING,
        shape::key_naming::check,
        option("separator", Text, "What separates the parts of a key."),
        option("case", OneOf(&["lower", "upper", "snake", "kebab", "camel"]), "How fixed words are written."),
        option("namespace", Text, "What every key starts with."),
        option("regex", Regex, "What every pattern matches, with placeholders written as {name}."),
    ),
    rule!("missing-ttl", WARNING, lifetime::missing_ttl::check),
    rule!("ttl-dropped", ERROR, lifetime::ttl_dropped::check),
    rule!("expire-before-write", ERROR, lifetime::expire_before_write::check),
    rule!("non-atomic-ttl", WARNING, lifetime::non_atomic_ttl::check),
    rule!("ttl-unit", ERROR, lifetime::ttl_unit::check),
    rule!(
        "mixed-lifetimes",
        INFO,
        lifetime::mixed_lifetimes::check,
        option("min-ratio", Count(10), "How many times longer one TTL must be than another.")
    ),
    rule!("delete-only-lifetime", OFF, lifetime::delete_only_lifetime::check),
    rule!("synchronized-expiry", OFF, lifetime::synchronized_expiry::check),
    rule!("json-read-modify-write", WARNING, access::lost_update::check_documents),
    rule!("non-atomic-counter", WARNING, access::lost_update::check_counters),
    rule!("unbounded-read", WARNING, access::unbounded_read::check),
    rule!("keys-command", WARNING, access::keys_command::check),
    rule!("type-conflict", ERROR, access::type_conflict::check),
    rule!("cross-slot", ERROR, access::cross_slot::check),
    rule!(
        "key-mismatch",
        WARNING,
        access::key_mismatch::check,
        option("max-edits", Count(2), "The most edits between the two names.")
    ),
    rule!("deprecated-command", INFO, access::deprecated_command::check),
    rule!("schema-mismatch", ERROR, deployment::schema_mismatch::check),
    rule!("undeclared-key", OFF, deployment::declarations::check_undeclared),
    rule!("unused-key", INFO, deployment::declarations::check_unused),
    rule!("overlapping-keys", WARNING, deployment::overlapping_keys::check),
    rule!("over-budget", ERROR, deployment::over_budget::check),
    rule!("eviction-policy", WARNING, deployment::eviction_policy::check),
    rule!("unsupported-command", ERROR, deployment::unsupported_command::check),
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
