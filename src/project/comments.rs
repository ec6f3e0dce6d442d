//! Comments that speak to keylint: suppressions, and names for keys.

use std::sync::LazyLock;

use regex::Regex;

use crate::base::Language;
use crate::base::file::File;
use crate::base::source::{FileId, Span};
use crate::redis::pattern::Pattern;

pub(crate) const MARK: &str = "keylint:";

static COMMENT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?:#|//|--)[ \t]*keylint:[ \t]*([\w-]*)(?:[ \t]*\[(.*?)\])?").expect("the expression is valid")
});

#[derive(Clone, Debug)]
pub(crate) struct Comment {
    pub directive: Directive,
    /// From the comment's marker to the end of the line.
    pub span: Span,
    /// Counted from 0.
    pub line: usize,
    pub is_alone: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Directive {
    Ignore(Vec<String>),
    IgnoreInFile(Vec<String>),
    Key(Pattern),
    Malformed(String),
}

pub(crate) fn all_in(id: FileId, file: &File) -> Vec<Comment> {
    let text = file.text_or_empty();
    let mut lines: Vec<_> =
        memchr::memmem::find_iter(text.as_bytes(), MARK).map(|at| file.lines().line_of(at as u32)).collect();
    lines.dedup();
    lines.into_iter().filter_map(|line| on_line(id, file, line)).collect()
}

/// The comments on the lines of a call, and those alone on the lines just above it.
pub(crate) fn applying_to(file: &File, site: Span) -> Vec<Comment> {
    let (first, last) = (file.lines().line_of(site.start), file.lines().line_of(site.end));
    let above = (0..first).rev().map_while(|line| on_line(site.file, file, line).filter(|comment| comment.is_alone));
    let beside =
        [first, last].into_iter().take(1 + usize::from(last > first)).filter_map(|line| on_line(site.file, file, line));
    beside.chain(above).collect()
}

fn on_line(id: FileId, file: &File, line: usize) -> Option<Comment> {
    let text = file.text_or_empty();
    let range = file.lines().range(line, text);
    let found = COMMENT.captures(&text[range.clone()])?;
    let start = found.get(0)?.start();
    let before = &text[range.start..range.start + start];
    if is_inside_string(before, file.language) {
        return None;
    }
    let names = |list: &str| list.split(',').map(|name| name.trim().to_owned()).collect::<Vec<_>>();
    let directive = match (&found[1], found.get(2).map(|list| list.as_str().trim()).filter(|list| !list.is_empty())) {
        ("ignore", Some(list)) => Directive::Ignore(names(list)),
        ("file-ignore", Some(list)) => Directive::IgnoreInFile(names(list)),
        ("key", Some(pattern)) => Pattern::parse(pattern).map_or_else(Directive::Malformed, Directive::Key),
        (verb @ ("ignore" | "file-ignore"), None) => {
            Directive::Malformed(format!("`{verb}` needs rule names in brackets"))
        }
        _ => Directive::Malformed("expected `ignore[rule]`, `file-ignore[rule]` or `key[pattern]`".to_owned()),
    };
    Some(Comment {
        directive,
        span: Span::new(id, range.start + start..range.end),
        line,
        is_alone: before.trim().is_empty(),
    })
}

/// Whether a quote that opened on this line is still open. Lua comments inside a longer string do count.
fn is_inside_string(before: &str, language: Option<Language>) -> bool {
    let has_single_quotes = language.is_none_or(|it| it.notation().has_single_quotes);
    let has_hash_comments = language.is_none_or(|it| it.notation().comment != "//");
    let mut open = None;
    let mut characters = before.chars();
    while let Some(character) = characters.next() {
        match (open, character) {
            (Some(_), '\\') => drop(characters.next()),
            (Some(quote), _) if quote == character => open = None,
            (None, '"' | '`') => open = Some(character),
            (None, '\'') if has_single_quotes => open = Some(character),
            (None, '#') if has_hash_comments && !before.contains("redis.") => return false,
            _ => {}
        }
    }
    open.is_some()
}
