//! The small language that every front end lowers to.

mod expr;
mod module;
mod protocol;
mod traits;
mod walk;

pub(crate) use expr::*;
pub(crate) use module::*;
pub(crate) use protocol::Protocol;
pub(crate) use traits::Traits;
pub(crate) use walk::Node;

/// The setter of the property `x` is the item `x.setter`.
pub(crate) const SETTER_SUFFIX: &str = ".setter";

/// The derived builder of `Thing` also goes by `ThingBuilder`.
pub(crate) const BUILDER_SUFFIX: &str = "Builder";

/// How the names start under which a script reads the values that its host put into its text.
pub(crate) const HOLE_MARK: &str = "__keylint_hole_";

/// Front ends tell a shadowing local from the one it hides by this character and a number.
pub(crate) const SHADOW_MARK: char = '\'';

/// A name as its author wrote it.
pub(crate) fn written_name(name: &str) -> &str {
    &name[..name.bytes().position(|byte| byte == SHADOW_MARK as u8).unwrap_or(name.len())]
}
