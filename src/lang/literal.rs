//! String literals, split at escapes so that every piece maps exactly onto its source.

use crate::base::source::Span;
use crate::ir::{Expr, Piece, Style};

#[derive(Clone, Copy, Default)]
pub(super) struct Quoting {
    pub is_raw: bool,
    /// `{{` stands for `{`, as in a format string.
    pub doubles_braces: bool,
    /// A backslash before a line break also drops the next line's indentation, as in Rust.
    pub joins_lines: bool,
    /// Python's further escapes: octal numbers, the names of characters, and `\a`, `\b`, `\f` and `\v`.
    pub has_named_escapes: bool,
}

/// Appends the pieces of `body`, the text between the quotes. `place` gives the span of a range of it.
pub(super) fn push_pieces(pieces: &mut Vec<Piece>, body: &str, quoting: Quoting, place: impl Fn(usize, usize) -> Span) {
    let push = |pieces: &mut Vec<Piece>, text: &str, start: usize, end: usize| {
        if !text.is_empty() {
            pieces.push(Piece::Literal(text.into(), place(start, end)));
        }
    };
    let is_special = |c: char| (c == '\\' && !quoting.is_raw) || (quoting.doubles_braces && matches!(c, '{' | '}'));
    let mut at = 0;
    while let Some(found) = body[at..].find(is_special).map(|offset| at + offset) {
        push(pieces, &body[at..found], at, found);
        let rest = &body[found..];
        if let Some((name, _)) =
            rest.strip_prefix("\\N{").and_then(|it| it.split_once('}')).filter(|_| quoting.has_named_escapes)
        {
            at = found + "\\N{}".len() + name.len();
            match punctuation_named(name) {
                Some(mark) => push(pieces, mark, found, at),
                None => pieces.push(Piece::Value(Expr::opaque(place(found, at)), Style::default())),
            }
            continue;
        }
        let (text, length) = match rest.as_bytes() {
            [b'\\', ..] => escape(rest, quoting),
            [first, second, ..] if first == second => (rest[..1].to_owned(), 2),
            _ => (rest[..1].to_owned(), 1),
        };
        at = found + length;
        push(pieces, &text, found, at);
    }
    push(pieces, &body[at..], at, body.len());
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
        Some(b'0'..=b'7') if quoting.has_named_escapes => {
            let digits = rest[1..].bytes().take(3).take_while(|byte| (b'0'..=b'7').contains(byte)).count();
            coded(rest.get(1..=digits), 8, digits + 1)
        }
        Some(b'a') if quoting.has_named_escapes => simple("\x07"),
        Some(b'b') if quoting.has_named_escapes => simple("\x08"),
        Some(b'f') if quoting.has_named_escapes => simple("\x0c"),
        Some(b'v') if quoting.has_named_escapes => simple("\x0b"),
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

/// The names of ASCII's punctuation, which is what separates the parts of keys. Any other character is left unknown.
fn punctuation_named(name: &str) -> Option<&'static str> {
    const MARKS: &str = r##" !"#$%&'()*+,-./:;<=>?@[\]^_`{|}~"##;
    const NAMES: &str = "SPACE, EXCLAMATION MARK, QUOTATION MARK, NUMBER SIGN, DOLLAR SIGN, PERCENT SIGN, AMPERSAND, \
        APOSTROPHE, LEFT PARENTHESIS, RIGHT PARENTHESIS, ASTERISK, PLUS SIGN, COMMA, HYPHEN-MINUS, \
        FULL STOP, SOLIDUS, COLON, SEMICOLON, LESS-THAN SIGN, EQUALS SIGN, GREATER-THAN SIGN, \
        QUESTION MARK, COMMERCIAL AT, LEFT SQUARE BRACKET, REVERSE SOLIDUS, RIGHT SQUARE BRACKET, \
        CIRCUMFLEX ACCENT, LOW LINE, GRAVE ACCENT, LEFT CURLY BRACKET, VERTICAL LINE, \
        RIGHT CURLY BRACKET, TILDE";
    let at = NAMES.split(',').position(|known| known.trim().eq_ignore_ascii_case(name))?;
    MARKS.get(at..=at)
}
