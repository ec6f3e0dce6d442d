//! Turns a message, which quotes a project's text between backticks, into Markdown.

use super::markup::{code, fenced, text};
use crate::rules::finding::Finding;

/// For a table cell. `names` are texts that the message may quote.
pub(super) fn cell(message: &str, names: &[&str]) -> String {
    parts(message, names)
        .into_iter()
        .map(|(words, quoted)| text(words) + &quoted.map(code).unwrap_or_default())
        .collect()
}

/// For a comment that is also logged, so words are escaped only if they could hold markup.
pub(super) fn line(message: &str, names: &[&str]) -> String {
    let plain = |words: &str| if words.contains(['@', '<', '[', '`', '\\']) { text(words) } else { words.to_owned() };
    parts(message, names)
        .into_iter()
        .map(|(words, quoted)| plain(words) + &quoted.map(fenced).unwrap_or_default())
        .collect()
}

pub(super) fn names_of(finding: &Finding) -> Vec<&str> {
    finding.key.iter().chain(&finding.field).map(String::as_str).collect()
}

/// Each run of words, with the quotation that follows it.
fn parts<'m>(mut message: &'m str, names: &[&str]) -> Vec<(&'m str, Option<&'m str>)> {
    let mut parts = Vec::new();
    while let Some((words, rest)) = message.split_once('`') {
        let Some(length) = quoted_length(rest, names) else { break };
        parts.push((words, Some(&rest[..length])));
        message = &rest[length + 1..];
    }
    parts.push((message, None));
    parts
}

/// A quotation may hold backticks itself. It is a known name, or else it runs to a backtick that ends a word.
fn quoted_length(rest: &str, names: &[&str]) -> Option<usize> {
    let ends_word = |at: &usize| {
        let after = rest[at + 1..].trim_start_matches([',', '.', ';', ':', ')', '?']);
        after.is_empty() || after.starts_with(' ') || after.starts_with("'s ")
    };
    let mut ends = rest.match_indices('`').map(|(at, _)| at).filter(|at| *at > 0).filter(ends_word);
    ends.clone().rfind(|&at| names.contains(&&rest[..at])).or_else(|| ends.next())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_backtick_in_a_name_stays_inside_its_code_span() {
        assert_eq!(cell("`a`b:{id}` and `c`, too", &[]), "``a`b:{id}`` and `c`, too");
        assert_eq!(cell("``a`:{id}` leaks", &[]), "`` `a`:{id} `` leaks");
        assert_eq!(cell("`a` b` leaks", &["a` b"]), "``a` b`` leaks");
        assert_eq!(line("Help: `a|`b`c` or `d`.", &[]), "Help: ``a|`b`c`` or `d`.");
    }

    #[test]
    fn text_that_breaks_out_of_its_quotation_is_escaped() {
        assert_eq!(line("`a` <b> `c", &[]), "`a` &#60;b&#62; &#96;c");
    }
}
