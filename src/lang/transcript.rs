//! Lowers a `.redis` file: commands as typed into `redis-cli`, or as MONITOR prints them.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use regex::Regex;

use super::literal::{self, Quoting};
use super::standalone::Standalone;
use crate::base::source::{FileId, Lines, Span};
use crate::base::{Language, Name};
use crate::ir::{Argument, Code, Expr, ExprKind, Item, ItemKind, Module};

/// `127.0.0.1:6379[2]> `, `redis> `, or MONITOR's `1700000000.1 [2 127.0.0.1:5000] `, with the database number.
static LEAD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"^\s*(?:(?:redis )?[^\s"'>]*?(?:\[(\d+)\])?(?:\(TX\))?>|\+?\d+\.\d+ \[(\d+) [^"]*\])"#)
        .expect("the expression is valid")
});

/// Its IR has only commands and text, so nothing in the semantics applies to it.
pub(super) static FRONTEND: Standalone =
    Standalone { line_comments, semantics: &super::lua::SEMANTICS, outline: |file, text| Ok(lower(file, text)) };

fn lower(file: FileId, text: Arc<str>) -> Module {
    let lines = Lines::new(&text);
    let ranges = || (0..lines.count()).map(|line| lines.range(line, &text));
    // Where there are prompts, every other line is a reply, even if it reads like a command.
    let has_prompts = ranges().any(|line| LEAD.is_match(&text[line]));
    let mut commands = Vec::new();
    let mut database = None;
    for line in ranges() {
        let lead = LEAD.captures(&text[line.clone()]);
        let start = line.start + lead.as_ref().map_or(0, |lead| lead[0].len());
        let Some(command) = command(file, &text, start..line.end) else { continue };
        if has_prompts && lead.is_none() && is_single_word(&command) {
            continue;
        }
        let named = lead.and_then(|lead| Some(lead.get(1).or(lead.get(2))?.as_str().to_owned()));
        if let Some(number) = named.filter(|number| database.as_ref() != Some(number)) {
            let words = ["SELECT", &number].map(|word| Argument::positional(Expr::text(word, command.span)));
            commands.push(ExprKind::Command(words.into()).at(command.span));
            database = Some(number);
        }
        commands.push(command);
    }
    let span = Span::new(file, 0..text.len());
    let mut module = Module::new(file, Language::Transcript, text.clone(), |_, _| Code::Nothing);
    let code = Code::Statement(ExprKind::Block(commands).at(span));
    module.add(Item::new(Name::default(), ItemKind::Statement, span, 0).with_code(code));
    module
}

fn is_single_word(command: &Expr) -> bool {
    matches!(&command.kind, ExprKind::Command(words) if words.len() == 1)
}

fn command(file: FileId, text: &str, line: Range<usize>) -> Option<Expr> {
    let mut words: Vec<Argument> = Vec::new();
    let mut at = line.start;
    loop {
        let rest = text[at..line.end].trim_start();
        at = line.end - rest.len();
        let is_comment = rest.starts_with('#') && (words.is_empty() || rest[1..].starts_with([' ', '\t']));
        if rest.is_empty() || is_comment {
            break;
        }
        let (body, length) = word(rest);
        let mut pieces = Vec::new();
        let quoting = Quoting { is_raw: !rest.starts_with('"'), ..Quoting::default() };
        let offset = at + body.start;
        literal::push_pieces(&mut pieces, &rest[body], quoting, |from, to| Span::new(file, offset + from..offset + to));
        words.push(Argument::positional(ExprKind::Template(pieces).at(Span::new(file, at..at + length))));
        at += length;
    }
    let span = words.first()?.value.span.to(words.last()?.value.span);
    Some(ExprKind::Command(words).at(span))
}

/// The text of the word that starts `rest`, without its quotes, and the word's whole length.
fn word(rest: &str) -> (Range<usize>, usize) {
    let bytes = rest.as_bytes();
    if !matches!(bytes[0], b'"' | b'\'') {
        let length = rest.find(char::is_whitespace).unwrap_or(rest.len());
        return (0..length, length);
    }
    let mut at = 1;
    while at < bytes.len() && bytes[at] != bytes[0] {
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    (1..at.min(bytes.len()), (at + 1).min(bytes.len()))
}

fn line_comments(text: &str) -> Vec<std::ops::Range<usize>> {
    let end_of = |at: usize| text[at..].find(['\n', '\r']).map_or(text.len(), |length| at + length);
    let follows_space = |&at: &usize| text[..at].chars().next_back().is_none_or(char::is_whitespace);
    text.match_indices('#').map(|(at, _)| at).filter(follows_space).map(|at| at..end_of(at)).collect()
}
