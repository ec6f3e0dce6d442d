//! Reads one item as lines of tokens, each compound statement's header apart from its body.

use std::ops::Range;

use super::lines::Scanner;
use super::tokens::{self, Token};
use crate::base::words::{first_word, last_word};
use crate::ir::{ItemKind, Module};

pub(super) struct Line {
    pub indent: usize,
    pub code: Range<usize>,
    pub content: Content,
}

pub(super) enum Content {
    Simple(Vec<Token>),
    /// Up to and with its colon, from its keyword on.
    Header(Vec<Token>),
    /// A nested definition, which is an item of its own.
    Item(u32),
    /// A `raise` whose error is of no interest.
    Raise,
    /// A docstring or a log message.
    Nothing,
}

/// A line with those that are indented under it.
#[derive(Clone, Copy)]
pub(super) struct Clause<'l> {
    pub line: &'l Line,
    pub body: &'l [Line],
}

pub(super) fn lines_of(module: &Module, index: u32) -> Vec<Line> {
    let (item, text) = (module.item(index), &*module.text);
    let inner = (index + 1..module.items.len() as u32).take_while(|&next| module.item(next).span.start < item.span.end);
    let mut inner = inner.peekable();
    let mut scanner = Scanner::new(text, item.span.range());
    let mut lines = Vec::new();
    while let Some(line) = scanner.next_line() {
        let (indent, code) = (line.indent, line.code);
        while inner.next_if(|&next| (module.item(next).span.start as usize) < code.start).is_some() {}
        let content = match inner.next_if(|&next| module.item(next).span.start as usize == code.start) {
            Some(nested) => {
                scanner.at = scanner.at.max(module.item(nested).span.end as usize);
                Content::Item(nested)
            }
            None if line.is_lone_string => Content::Nothing,
            None => match message(&text[code.clone()]) {
                Some(content) => content,
                None => {
                    push_split(&mut lines, text, indent, tokens::of_line(text, &scanner.runs));
                    if item.kind == ItemKind::Class && !text[code].starts_with('@') {
                        break;
                    }
                    continue;
                }
            },
        };
        lines.push(Line { indent, code, content });
    }
    lines
}

pub(super) fn clauses(mut lines: &[Line]) -> impl Iterator<Item = Clause<'_>> {
    std::iter::from_fn(move || {
        let (line, rest) = lines.split_first()?;
        let body;
        (body, lines) = rest.split_at(rest.iter().take_while(|inner| inner.indent > line.indent).count());
        Some(Clause { line, body })
    })
}

/// A body on its header's line becomes a line of its own.
fn push_split(lines: &mut Vec<Line>, text: &str, indent: usize, mut tokens: Vec<Token>) {
    let line = |indent: usize, tokens: Vec<Token>, content: fn(Vec<Token>) -> Content| {
        let code = tokens.first()?.range.start..tokens.last()?.range.end;
        Some(Line { indent, code, content: content(tokens) })
    };
    let Some(colon) = tokens::header_colon(text, &tokens) else {
        return lines.extend(line(indent, tokens, Content::Simple));
    };
    let body = tokens.split_off(colon + 1);
    tokens.drain(..usize::from(&text[tokens[0].range.clone()] == "async"));
    lines.extend(line(indent, tokens, Content::Header));
    lines.extend(line(indent + 1, body, Content::Simple));
}

/// What a log call or a `raise` comes to, if its message calls no method.
fn message(statement: &str) -> Option<Content> {
    const LEVELS: [&str; 6] = [".debug", ".info", ".warning", ".error", ".exception", ".critical"];
    let (head, message) = statement.split_once('(')?;
    let is_log = LEVELS.iter().any(|level| head.ends_with(level)) && head.contains("log") && !head.contains([' ', '=']);
    let content = if first_word(head) == "raise" { Content::Raise } else { is_log.then_some(Content::Nothing)? };
    let calls_method = |at: usize| {
        let name = last_word(&message[..at]);
        name != "format" && message[..at - name.len()].ends_with('.')
    };
    let is_whole = statement.ends_with(')') || matches!(content, Content::Raise) && message.contains(')');
    (is_whole && !message.contains(';') && !message.match_indices('(').any(|(at, _)| calls_method(at)))
        .then_some(content)
}
