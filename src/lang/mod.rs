//! Front ends. Each lowers one text to the IR and resolves its language's imports.

mod literal;
pub(crate) mod lua;

pub(crate) mod python;
pub(crate) mod rust;
mod scopes;
mod syntax;
pub(crate) mod transcript;

/// Deeper expressions are not lowered, which bounds every later recursion.
const MAX_EXPRESSION_DEPTH: usize = 400;
