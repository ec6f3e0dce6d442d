//! The code that an application runs while its data is in both layouts.

use super::text;
use crate::base::Language;
use crate::redis::pattern::{Hole, Part, Pattern};

const FIELD: &str = "field";
/// The snippets' own names, and the words that Python reserves and Rust does not.
const TAKEN: &str = "con db field new old key pipe seconds value and assert class def del elif except finally \
                     from global import is lambda nonlocal not or pass raise with";

/// In Rust for a key that Rust writes, and otherwise in Python.
pub(super) fn code(
    language: Option<Language>,
    hash: &Pattern,
    strings: &[Pattern],
    fields: &[&str],
    expires: bool,
) -> String {
    let names = parameters(hash);
    let mut hash = hash.clone();
    hash.holes_mut().zip(&names).for_each(|(hole, name)| hole.name = name.into());
    let string = with_field_as_placeholder(strings, fields, &names);

    let (template, escape, annotation): (_, fn(&str) -> String, _) = match language {
        Some(Language::Rust) => (include_str!("read_through.rs.in"), text::rust, ": &str"),
        _ => (include_str!("read_through.py.in"), text::python, ""),
    };
    let format = |pattern: &Pattern| {
        let parts = pattern.parts().iter().map(|part| match part {
            Part::Text(text) => escape_around_braces(text, escape),
            Part::Hole(hole) => format!("{{{}}}", hole.name),
        });
        parts.collect::<String>()
    };
    let (seconds, expire) = match language {
        _ if !expires => ("", ""),
        Some(Language::Rust) => (", seconds: i64", ".expire(&key, seconds)"),
        _ => (", seconds", ".expire(key, seconds)"),
    };
    let ids: String = names.iter().map(|name| format!("{name}{annotation}, ")).collect();
    let values = [
        ("IDS", &*ids),
        ("HASH", &format(&hash)),
        ("STRING", &format(&string)),
        ("SECONDS", seconds),
        ("EXPIRE", expire),
    ];
    text::fill(template, &values)
}

/// Braces are doubled first, since Rust's own escapes hold some. A `#` could start a directive in the comment.
fn escape_around_braces(text: &str, escape: fn(&str) -> String) -> String {
    escape(&text.replace('{', "{{").replace('}', "}}")).replace('#', "\\x23")
}

/// A distinct name for each placeholder, valid in both languages.
fn parameters(pattern: &Pattern) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for hole in pattern.holes() {
        let name = hole.name.as_str();
        let is_plain = name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_')
            && syn::parse_str::<syn::Ident>(name).is_ok();
        let is_free = !TAKEN.split(' ').any(|taken| taken == name) && !names.iter().any(|taken| taken == name);
        names.push(if is_plain && is_free { name.to_owned() } else { format!("id{}", names.len() + 1) });
    }
    names
}

/// The Strings' common pattern. The field's word can occur twice in one, so the others decide which place is meant.
fn with_field_as_placeholder(strings: &[Pattern], fields: &[&str], names: &[String]) -> Pattern {
    let mut first = strings[0].clone();
    first.holes_mut().zip(names).for_each(|(hole, name)| hole.name = name.into());
    let with_gap_filled = |index: usize, at: usize, filler: &Part| {
        let mut pattern = Pattern::default();
        for (position, part) in first.parts().iter().enumerate() {
            match part {
                Part::Text(text) if position == index => {
                    pattern.push_text(&text[..at]);
                    pattern.push(filler);
                    pattern.push_text(&text[at + fields[0].len()..]);
                }
                other => pattern.push(other),
            }
        }
        pattern
    };
    let mut places = first.parts().iter().enumerate().flat_map(|(index, part)| {
        let text = if let Part::Text(text) = part { text.as_str() } else { "" };
        text.char_indices().filter(move |(at, _)| text[*at..].starts_with(fields[0])).map(move |(at, _)| (index, at))
    });
    let gives_all = |&(index, at): &(usize, usize)| {
        let named = |field: &str| with_gap_filled(index, at, &Part::Text(field.to_owned())).identity();
        strings.iter().zip(fields).all(|(string, field)| named(field) == string.identity())
    };
    let (index, at) = places.find(gives_all).expect("the Strings of a fan-out differ in one place");
    with_gap_filled(index, at, &Part::Hole(Hole::named(FIELD)))
}
