//! Rules on the shape and size of keys.

pub(super) mod json_in_hash;
pub(super) mod key_naming;
pub(super) mod large_value;
pub(super) mod listpack_overflow;
pub(super) mod long_field_name;
pub(super) mod long_key_name;
pub(super) mod many_small_keys;
pub(super) mod needless_hash;
pub(super) mod sliding_ttl;
pub(super) mod string_fan_out;
pub(super) mod unbounded_collection;
pub(super) mod unbounded_hash;
pub(super) mod wasteful_value;
pub(super) mod wide_hash;
