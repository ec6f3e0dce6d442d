//! The small language that every front end lowers to.

mod expr;
mod module;

pub(crate) use expr::*;
pub(crate) use module::*;

/// Front ends tell a shadowing local from the one it hides by this character and a number.
pub(crate) const SHADOW_MARK: char = '\'';

/// A name as its author wrote it.
pub(crate) fn written_name(name: &str) -> &str {
    &name[..name.bytes().position(|byte| byte == SHADOW_MARK as u8).unwrap_or(name.len())]
}
