//! What code from outside the project does: the built-ins of each language, and frameworks.
//!
//! A language is one table of [`Builtins`], from names to the intrinsics that the other files here carry out.

mod builtins;
mod collections;
mod django;
mod documents;
mod flask;
mod formatting;
mod functions;
mod ids;
mod lists;
mod lua;
mod maps;
mod methods;
mod optionals;
mod python;
mod reflection;
mod rust;
mod texts;
mod time;
mod types;

pub(super) use self::builtins::Attribute;
use self::builtins::Builtins;
pub(super) use self::collections::numbers_in;
pub(super) use self::django::{django_entry_words, is_framework};
pub(super) use self::flask::{FLASK_ENTRY_WORDS, cache_method, flask_cache, is_cache_decorator};
pub(super) use self::formatting::percent_format;
pub(super) use self::functions::call_foreign;
pub(super) use self::ids::{UUID_BYTES, UUID_HEX_BYTES};
pub(super) use self::maps::has_key;
pub(super) use self::methods::{is_conversion, plain_method};
pub(super) use self::optionals::optional_method;
pub(super) use self::reflection::{external, foreign_index, is_instance, tests_class};
pub(super) use self::texts::{appends_bytes, appends_text};
pub(super) use self::types::{NamedType, Shape, Types};
use crate::base::Language;

pub(crate) fn builtins(language: Language) -> &'static Builtins {
    match language {
        Language::Python => &python::BUILTINS,
        Language::Rust => &rust::BUILTINS,
        // A transcript calls nothing.
        Language::Lua | Language::Transcript => &lua::BUILTINS,
    }
}
