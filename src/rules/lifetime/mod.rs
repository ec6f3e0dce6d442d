//! Rules on how long keys live.

pub(super) mod delete_only_lifetime;
pub(super) mod expire_before_write;
mod library_settings;
pub(super) mod lock_without_ttl;
pub(super) mod missing_ttl;
pub(super) mod mixed_lifetimes;
pub(super) mod non_atomic_ttl;
pub(super) mod recreated_without_ttl;
pub(super) mod synchronized_expiry;
pub(super) mod ttl_dropped;
pub(super) mod ttl_unit;
