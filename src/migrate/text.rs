//! Keeps a project's text as text inside a script. All that these functions give is printable ASCII.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::redis::pattern::{Part, Pattern};

/// Replaces each `@NAME@` in one pass, so that no value is taken for a marker.
pub(super) fn fill(template: &str, values: &[(&str, &str)]) -> String {
    static MARKER: LazyLock<Regex> = LazyLock::new(|| Regex::new("@([A-Z_]+)@").expect("the expression is valid"));
    let value = |found: &Captures| {
        let (_, value) = values.iter().find(|(name, _)| *name == &found[1]).expect("every marker has a value");
        *value
    };
    MARKER.replace_all(template, value).into_owned()
}

/// A Python literal for the UTF-8 bytes of the text.
pub(super) fn bytes(text: &str) -> String {
    format!("b\"{}\"", text.as_bytes().escape_ascii())
}

/// What goes between the quotes of a Python string.
pub(super) fn python(text: &str) -> String {
    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        ' '..='~' => c.to_string(),
        '\0'..='\u{ffff}' => format!("\\u{:04x}", c as u32),
        _ => format!("\\U{:08x}", c as u32),
    };
    text.chars().map(escape).collect()
}

/// What goes between the quotes of a Rust string.
pub(super) fn rust(text: &str) -> String {
    text.escape_default().to_string()
}

/// For a sentence in a comment. Python's tools read directives after any `#`.
pub(super) fn quoted(text: &str) -> String {
    format!("\"{}\"", python(text).replace('#', "\\x23"))
}

/// A Python list, one item a line.
pub(super) fn list(items: impl Iterator<Item = String>) -> String {
    let lines: String = items.map(|item| format!("    {item},\n")).collect();
    if lines.is_empty() { "[]".to_owned() } else { format!("[\n{lines}]") }
}

/// A Python literal for the `%` operator, with `%b` for each placeholder.
pub(super) fn template(pattern: &Pattern) -> String {
    let parts = pattern.parts().iter().map(|part| match part {
        Part::Text(text) => text.replace('%', "%%"),
        Part::Hole(_) => "%b".to_owned(),
    });
    bytes(&parts.collect::<String>())
}

/// 2_592_000_000.
pub(super) fn number(number: u128) -> String {
    crate::base::wording::number(number as u64).replace(',', "_")
}
