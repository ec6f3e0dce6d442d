//! Tells a word in a comment or a message from one in code, without parsing.

use crate::base::words;

/// Whether the word here is neither in a comment of its own nor in a sentence.
pub(super) fn is_in_code(text: &str, offset: usize) -> bool {
    !is_in_comment(text, offset) && !is_in_prose(text, offset)
}

/// Whether the line up to here is a comment of its own.
pub(super) fn is_in_comment(text: &str, offset: usize) -> bool {
    const LOOK_BACK: usize = 240;
    let before = &text.as_bytes()[offset.saturating_sub(LOOK_BACK)..offset];
    let line = memchr::memrchr(b'\n', before).map(|end| before[end + 1..].trim_ascii_start());
    line.is_some_and(|line| line.starts_with(b"# ") || line.starts_with(b"//"))
}

/// Whether the word here follows another that is no keyword, which happens only in messages and documentation.
fn is_in_prose(text: &str, offset: usize) -> bool {
    const KEYWORDS: &[&str] = &[
        "and", "as", "assert", "await", "case", "class", "const", "def", "del", "dyn", "elif", "else", "enum",
        "except", "fn", "for", "from", "global", "if", "impl", "import", "in", "is", "lambda", "let", "match", "mod",
        "mut", "not", "or", "pub", "raise", "ref", "return", "static", "struct", "trait", "type", "use", "where",
        "while", "with", "yield",
    ];
    let before = text.get(..offset).unwrap_or_default();
    let start = before.len() - words::last_word(before).len();
    let Some(earlier) = before[..start].strip_suffix(' ') else { return before[..start].ends_with('`') };
    let previous = words::last_word(earlier);
    let is_lifetime = earlier[..earlier.len() - previous.len()].ends_with("&'");
    !previous.is_empty() && !is_lifetime && !KEYWORDS.contains(&previous)
}
