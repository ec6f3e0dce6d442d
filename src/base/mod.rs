//! What every other part builds on: places, files, names, errors and wording.

pub(crate) mod error;
pub(crate) mod file;
mod language;
pub(crate) mod mistake;
mod severity;
pub(crate) mod source;
pub(crate) mod table;
#[cfg(test)]
pub(crate) mod testing;
pub(crate) mod wording;
pub(crate) mod words;

pub(crate) use self::language::Language;
pub(crate) use self::severity::Severity;

/// An identifier. Short ones need no allocation.
pub(crate) type Name = smol_str::SmolStr;
