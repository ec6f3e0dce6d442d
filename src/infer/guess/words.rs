//! How a name is compared with a list of words, which are separated by spaces.

use regex::Regex;

use crate::base::words::split_last_part;

pub(super) fn is_one_of(name: &str, list: &str) -> bool {
    list.split_ascii_whitespace().any(|word| word == name)
}

pub(super) fn contains_any(name: &str, list: &str) -> bool {
    list.split_ascii_whitespace().any(|word| name.contains(word))
}

pub(super) fn starts_with_any(name: &str, list: &str) -> bool {
    list.split_ascii_whitespace().any(|word| name.starts_with(word))
}

/// Finds any of some words, which are separated by `|`, in any case. It is for the tests that every call meets.
pub(super) fn any_word(words: &str) -> Regex {
    Regex::new(&format!("(?i-u){words}")).expect("the words are plain")
}

/// Whether the last part of a name is on the list, in any case.
pub(super) fn ends_in(name: &str, list: &[&str]) -> bool {
    let (_, last) = split_last_part(name);
    list.iter().any(|word| word.eq_ignore_ascii_case(last))
}

/// The same for the part before the last.
pub(super) fn is_qualified_by(name: &str, list: &[&str]) -> bool {
    ends_in(split_last_part(name).0, list)
}
