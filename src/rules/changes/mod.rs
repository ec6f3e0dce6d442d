//! Rules about a change, for which the revision shows what was meant. `change` works out the facts.

pub(super) mod bound_removed;
pub(super) mod over_increase;

pub(super) const BOUND_REMOVED: &str = "bound-removed";
pub(super) const OVER_INCREASE: &str = "over-increase";

/// The rules that report a bound which is absent.
pub(crate) const ABSENT_BOUND_RULES: &[&str] = &[
    "missing-ttl",
    "ttl-dropped",
    "expire-before-write",
    "recreated-without-ttl",
    "lock-without-ttl",
    "unbounded-hash",
    "unbounded-collection",
    "sliding-ttl",
];
