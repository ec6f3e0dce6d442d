//! What Rust's text says without being parsed.

use std::ops::Range;

use super::Rust;
use crate::base::words;
use crate::lang::frontend::{CallStatement, Sites};
use regex::bytes::Regex;
use std::sync::LazyLock;

/// A declaration is parsed without the check on nesting that a file gets.
const MAX_DECLARATION_BYTES: usize = 2000;

impl Sites for Rust {
    fn prose(&self, text: &str) -> Vec<Range<usize>> {
        let (bytes, mut comments, mut at) = (text.as_bytes(), Vec::new(), 0);
        while let Some(start) =
            bytes.get(at..).and_then(|rest| memchr::memchr3(b'/', b'"', b'\'', rest)).map(|found| at + found)
        {
            at = match &bytes[start..] {
                [b'/', b'/', rest @ ..] => start + 2 + memchr::memchr(b'\n', rest).unwrap_or(rest.len()),
                [b'/', b'*', ..] => block_comment_end(bytes, start),
                [b'"', ..] => string_end(bytes, start),
                [b'\'', b'\\', ..] | [b'\'', _, b'\'', ..] => start + 3,
                _ => start + 1,
            };
            if bytes[start] == b'/' && at > start + 1 {
                comments.push(start..at);
            }
        }
        comments
    }

    fn test_modules(&self, text: &str) -> Vec<String> {
        static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?-u)(?:#\[[^\]]*\]\s*)+(?:pub\s*(?:\([^)]*\))?\s*)?mod\s+\w+\s*;")
                .expect("the expression is valid")
        });
        if !text.contains("cfg") || !words::mentions(text, "mod") {
            return Vec::new();
        }
        let mut code = text.as_bytes().to_vec();
        self.prose(text).into_iter().for_each(|comment| code[comment].fill(b' '));
        let declared = DECLARATION.find_iter(&code).filter_map(|found| std::str::from_utf8(found.as_bytes()).ok());
        let modules = declared
            .filter(|it| it.contains("test") && it.len() < MAX_DECLARATION_BYTES)
            .filter_map(|it| syn::parse_str::<syn::ItemMod>(it).ok());
        modules.filter(|it| super::item::is_test_only(&it.attrs)).map(|it| it.ident.to_string()).collect()
    }

    fn may_be_decorated(&self, _: &str) -> bool {
        false
    }

    fn may_be_called(&self, _: &str) -> bool {
        true
    }

    fn may_be_stored(&self, _: &str) -> bool {
        true
    }

    fn line_comments(&self, text: &str) -> Vec<Range<usize>> {
        self.prose(text).into_iter().filter(|comment| text[comment.start..].starts_with("//")).collect()
    }

    fn call_statements(&self, text: &str, item: Range<usize>) -> Vec<CallStatement> {
        let found = super::call_statement::all_in(text, item);
        proc_macro2::extra::invalidate_current_thread_spans();
        found
    }
}

/// They nest.
fn block_comment_end(bytes: &[u8], start: usize) -> usize {
    let (mut at, mut depth) = (start + 2, 1);
    while depth > 0 && at < bytes.len() {
        (at, depth) = match &bytes[at..] {
            [b'/', b'*', ..] => (at + 2, depth + 1),
            [b'*', b'/', ..] => (at + 2, depth - 1),
            _ => (at + 1, depth),
        };
    }
    at
}

fn string_end(bytes: &[u8], start: usize) -> usize {
    let hashes = bytes[..start].iter().rev().take_while(|&&byte| byte == b'#').count();
    let (is_raw, fence) = (bytes[..start - hashes].ends_with(b"r"), &bytes[start - hashes..start]);
    let mut at = start + 1;
    while let Some(found) = bytes.get(at..).and_then(|rest| memchr::memchr2(b'"', b'\\', rest)) {
        at += found + 1;
        match bytes[at - 1] {
            b'"' if !is_raw || bytes[at..].starts_with(fence) => return at,
            b'\\' if !is_raw => at += 1,
            _ => {}
        }
    }
    bytes.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comment_mark_inside_a_literal_starts_no_comment() {
        let text = r##"f::<'a>("a\"//", '"', r#"b"/*"#, r"\", '\'') /* c /* d */ e */ / 2 // f"##;
        assert_eq!(Rust.prose(text).into_iter().map(|at| &text[at]).collect::<Vec<_>>(), ["/* c /* d */ e */", "// f"]);
    }
}
