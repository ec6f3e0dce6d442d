//! The ways in which code can use a word, and the tests for them that languages share.

use crate::base::words;

#[derive(Clone, Copy)]
pub(crate) enum Usage<'a> {
    Call,
    /// It is the name that a function is defined under.
    Definition,
    /// It is a class that the header of another derives from, extends or implements.
    Base,
    /// It is a class of which an instance is made, from fields by position or by name.
    Construction {
        is_positional: bool,
    },
    /// It is the class that qualifies this function.
    Qualifier(&'a str),
    /// It is a field that is assigned in any way, or added to.
    Store,
    /// It is a field that is assigned or declared by itself.
    PlainStore,
    /// It is a field that a method assigns on its own receiver. A value that starts with the word `except` does not count.
    OwnStore {
        except: Option<&'a str>,
    },
    /// It is an attribute, or text that may name one.
    Attribute,
    /// The same, or a step of a path.
    Member,
    /// It is declared to be a name of the module.
    Global,
    /// It may be the name of a package that the file imports.
    Import,
}

pub(super) fn is_store(before: &str, after: &str) -> bool {
    let after = after.trim_start_matches(' ');
    before.ends_with('.')
        && match after.as_bytes() {
            [b'=', b'=', ..] => false,
            [b'=', ..] | [b'+' | b'-', b'=', ..] => true,
            [b',' | b':', ..] => after.lines().next().is_some_and(|line| line.contains(" = ")),
            _ => false,
        }
}

pub(super) fn is_plain_store(before: &str, after: &str) -> bool {
    before.ends_with('.') && (after.starts_with(" = ") || after.starts_with(": "))
}

pub(super) fn is_own_store(before: &str, after: &str, except: Option<&str>) -> bool {
    before.ends_with("self.") && after.strip_prefix(" = ").is_some_and(|value| Some(words::first_word(value)) != except)
}

pub(super) fn is_attribute(before: &str) -> bool {
    before.ends_with(['.', '"', '\''])
}

pub(super) fn is_member(before: &str) -> bool {
    is_attribute(before) || before.ends_with(':')
}

/// Whether the next line is an argument, or the rest of an expression.
pub(super) fn is_unfinished(earlier: &str) -> bool {
    earlier.trim_end().ends_with(['(', '[', ',', '\\', '=', '.', '+'])
}
