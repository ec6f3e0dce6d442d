//! From TOML to typed values that remember their place. Settings and schemas share this.

pub(crate) mod syntax;
pub(crate) mod units;
