//! Front ends. Each lowers its language to the IR, resolves its imports, and says what its syntax means.

mod frontend;
mod literal;
mod lua;
mod python;
mod rust;
mod scopes;
mod semantics;
mod standalone;
mod syntax;
mod transcript;

pub(crate) use self::frontend::{CallStatement, Claim, Frontend, Package, PathStart, Tree};
pub(crate) use self::lua::Script;
pub(crate) use self::semantics::{Classes, Maps, Modules, Semantics};

use crate::base::Language;

/// Deeper expressions are not lowered, which bounds every later recursion.
const MAX_EXPRESSION_DEPTH: usize = 400;

pub(crate) fn frontend(language: Language) -> &'static dyn Frontend {
    match language {
        Language::Python => &python::Python,
        Language::Rust => &rust::Rust,
        Language::Lua => &lua::FRONTEND,
        Language::Transcript => &transcript::FRONTEND,
    }
}

pub(crate) fn semantics(language: Language) -> &'static Semantics {
    frontend(language).semantics()
}
