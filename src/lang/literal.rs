//! String literals, split at escapes so that every piece maps exactly onto its source.

use crate::base::source::Span;
use crate::ir::Piece;

#[derive(Clone, Copy, Default)]
pub(super) struct Quoting {
    pub is_raw: bool,
    /// `{{` stands for `{`, as in a format string.
    pub doubles_braces: bool,
    /// A backslash before a line break also drops the next line's indentation, as in Rust.
    pub joins_lines: bool,
}

/// Appends the pieces of `body`, the text between the quotes. `place` gives the span of a range of it.
pub(super) fn push_pieces(pieces: &mut Vec<Piece>, body: &str, quoting: Quoting, place: impl Fn(usize, usize) -> Span) {
    let mut push = |text: &str, start: usize, end: usize| {
        if !text.is_empty() {
            pieces.push(Piece::Literal(text.into(), place(start, end)));
        }
    };
    let is_special = |c: char| (c == '\\' && !quoting.is_raw) || (quoting.doubles_braces && matches!(c, '{' | '}'));
    let mut at = 0;
    while let Some(found) = body[at..].find(is_special).map(|offset| at + offset) {
        push(&body[at..found], at, found);
        let rest = &body[found..];
        let (text, length) = match rest.as_bytes() {
            [b'\\', ..] => escape(rest, quoting),
            [first, second, ..] if first == second => (rest[..1].to_owned(), 2),
            _ => (rest[..1].to_owned(), 1),
        };
        at = found + length;
        push(&text, found, at);
    }
    push(&body[at..], at, body.len());
}

/// The text of the escape that starts `rest`, and its length in the source.
fn escape(rest: &str, quoting: Quoting) -> (String, usize) {
    let coded = |digits: Option<&str>, radix: u32, length: usize| {
        let character = digits.and_then(|digits| u32::from_str_radix(digits, radix).ok()).and_then(char::from_u32);
        character.map_or_else(|| ("\\".to_owned(), 1), |character| (character.to_string(), length))
    };
    let simple = |text: &str| (text.to_owned(), 2);
    match rest.as_bytes().get(1) {
        Some(b'\n' | b'\r') if quoting.joins_lines => (String::new(), rest.len() - rest[1..].trim_start().len()),
        Some(b'\n' | b'\r') => (String::new(), if rest[1..].starts_with("\r\n") { 3 } else { 2 }),
        Some(b'n') => simple("\n"),
        Some(b'r') => simple("\r"),
        Some(b't') => simple("\t"),
        Some(b'0') => simple("\0"),
        Some(b'\\' | b'"' | b'\'') => simple(&rest[1..2]),
        Some(b'x') => coded(rest.get(2..4), 16, 4),
        Some(b'u') if rest[2..].starts_with('{') => {
            let end = rest.find('}').unwrap_or(0);
            coded(rest.get(3..end), 16, end + 1)
        }
        Some(b'u') => coded(rest.get(2..6), 16, 6),
        Some(b'U') => coded(rest.get(2..10), 16, 10),
        _ => ("\\".to_owned(), 1),
    }
}
