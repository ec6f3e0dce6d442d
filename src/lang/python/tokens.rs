//! Finds the parts of a line that have no structure worth a parser's time: dotted names, constants and annotations.

use std::ops::Range;

use super::lines::string_end;
use crate::base::words::{first_word, is_word_byte};

/// A longer chain is cut into several, so that the limit on nesting still applies to it.
const MAX_CHAIN: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// Or a whole number, or `None`, `True` or `False`.
    Name,
    Annotation,
    PlainString,
    OtherString,
    Other,
}

pub(super) struct Token {
    pub kind: Kind,
    pub range: Range<usize>,
}

impl Token {
    /// Whether the parser can be given one letter in its place.
    pub fn is_atom(&self) -> bool {
        matches!(self.kind, Kind::Name | Kind::Annotation | Kind::PlainString)
    }

    fn is_string(&self) -> bool {
        matches!(self.kind, Kind::PlainString | Kind::OtherString)
    }
}

pub(super) fn of_line(text: &str, runs: &[Range<usize>]) -> Vec<Token> {
    let mut tokens = split(text, runs);
    // A pattern's names and literals are not expressions.
    if let Some(colon) = header_colon(text, &tokens).filter(|_| &text[tokens[0].range.clone()] == "case") {
        tokens[..colon].iter_mut().for_each(|token| token.kind = Kind::Other);
    }
    for at in 1..tokens.len() {
        if tokens[at - 1].is_string() && tokens[at].is_string() {
            (tokens[at - 1].kind, tokens[at].kind) = (Kind::OtherString, Kind::OtherString);
        }
    }
    drop_type_parameters(text, &mut tokens);
    merge_annotations(text, tokens)
}

/// Where the header of a compound statement ends.
pub(super) fn header_colon(text: &str, tokens: &[Token]) -> Option<usize> {
    let written = |at: usize| tokens.get(at).map_or("", |token| &text[token.range.clone()]);
    match written(0) {
        "if" | "elif" | "else" | "for" | "while" | "try" | "except" | "finally" | "with" | "def" | "class"
        | "async" => {}
        "match" if written(tokens.len() - 1) == ":" => {}
        "case" if !matches!(written(1), ":" | "=") => {}
        _ => return None,
    }
    let (mut depth, mut lambdas) = (0, 0);
    (0..tokens.len()).find(|&at| {
        depth += nesting(written(at));
        let is_colon = depth == 0 && written(at) == ":" && written(at + 1) != "=";
        lambdas += i32::from(depth == 0 && written(at) == "lambda") - i32::from(is_colon);
        is_colon && lambdas < 0
    })
}

/// They say nothing about keys, and the grammar lacks their newer forms.
fn drop_type_parameters(text: &str, tokens: &mut Vec<Token>) {
    let written = |at: usize| tokens.get(at).map_or("", |token| &text[token.range.clone()]);
    let start = 2 + usize::from(written(0) == "async");
    if matches!(written(start - 2), "def" | "class" | "type")
        && tokens.get(start - 1).is_some_and(Token::is_atom)
        && written(start) == "["
    {
        let mut depth = 0;
        let end = (start..tokens.len()).find(|&at| {
            depth += nesting(written(at));
            depth == 0
        });
        tokens.drain(start..end.map_or(start, |end| end + 1));
    }
}

fn split(text: &str, runs: &[Range<usize>]) -> Vec<Token> {
    let mut tokens = Vec::with_capacity(16);
    for run in runs {
        let (code, mut at) = (&text[..run.end], run.start);
        while let Some(&byte) = code.as_bytes().get(at) {
            let word = first_word(&code[at..]);
            let next = code.as_bytes().get(at + word.len());
            let (kind, end) = match byte {
                b' ' | b'\t' | b'\x0c' => {
                    at += 1;
                    continue;
                }
                _ if matches!(next, Some(b'"' | b'\'')) && is_string_prefix(word) => string(code, at, word),
                b'0'..=b'9'
                    if next != Some(&b'.')
                        && !code[..at].ends_with('.')
                        && word.bytes().all(|it| it.is_ascii_digit())
                        && !code[..at].ends_with(['+', '-']) =>
                {
                    (Kind::Name, at + word.len())
                }
                b'0'..=b'9' => {
                    (Kind::Other, at + code[at..].bytes().take_while(|&it| is_word_byte(it) || it == b'.').count())
                }
                _ if word.is_empty() => (Kind::Other, at + 1),
                _ if is_keyword(word)
                    || tokens.is_empty() && matches!(word, "match" | "case" | "type") && next != Some(&b'.') =>
                {
                    (Kind::Other, at + word.len())
                }
                _ => (Kind::Name, chain_end(code, at + word.len())),
            };
            tokens.push(Token { kind, range: at..end });
            at = end;
        }
    }
    tokens
}

fn string(code: &str, start: usize, prefix: &str) -> (Kind, usize) {
    let (bytes, open) = (code.as_bytes(), start + prefix.len());
    let (mut end, is_closed) = string_end(bytes, open);
    if !prefix.contains(['f', 'F', 't', 'T']) {
        return (if is_closed { Kind::PlainString } else { Kind::OtherString }, end);
    }
    // An f-string may use its own quotes inside its braces, so it goes on while one of those is open.
    let (mut at, mut depth) = (open, 0usize);
    while at < end {
        match bytes[at] {
            b'{' if depth == 0 && bytes.get(at + 1) == Some(&b'{') => at += 1,
            b'{' => depth += 1,
            b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        at += 1;
        if let Some(offset) = (at == end && depth > 0).then(|| memchr::memchr(bytes[open], &bytes[end..])).flatten() {
            end = string_end(bytes, end + offset).0;
        }
    }
    (Kind::OtherString, end)
}

fn chain_end(code: &str, mut end: usize) -> usize {
    for _ in 1..MAX_CHAIN {
        match code[end..].strip_prefix('.').map(first_word) {
            Some(name) if name.starts_with(|c: char| !c.is_ascii_digit()) && !is_keyword(name) => end += 1 + name.len(),
            _ => break,
        }
    }
    end
}

/// Makes one token of each annotation in a `def` line or an annotated assignment.
fn merge_annotations(text: &str, tokens: Vec<Token>) -> Vec<Token> {
    let written = |at: usize| tokens.get(at).map_or("", |token| &text[token.range.clone()]);
    let is_header = written(0) == "def" || written(0) == "async" && written(1) == "def";
    if !is_header && (written(1) != ":" || tokens[0].kind != Kind::Name) {
        return tokens;
    }
    let (mut merged, mut depth, mut is_default) = (Vec::new(), 0, false);
    let mut at = 0;
    while let Some(token) = tokens.get(at) {
        let opens = match written(at) {
            ":" if is_header && depth == 0 => break,
            ":" => {
                if is_header {
                    depth == 1 && !is_default
                } else {
                    at == 1
                }
            }
            ">" => is_header && depth == 0,
            _ => false,
        };
        is_default = written(at) == "=" || is_default && !(written(at) == "," && depth == 1);
        if written(at) == "lambda" {
            break;
        }
        depth += nesting(written(at));
        merged.push(Token { kind: token.kind, range: token.range.clone() });
        at += 1;
        let (start, mut inner) = (at, 0);
        while opens && at < tokens.len() && (inner > 0 || !matches!(written(at), "," | "=" | ":" | ")" | "]" | ";")) {
            inner += nesting(written(at));
            at += 1;
        }
        if at > start {
            merged.push(Token { kind: Kind::Annotation, range: tokens[start].range.start..tokens[at - 1].range.end });
        }
    }
    merged.extend(tokens.into_iter().skip(at));
    merged
}

fn nesting(token: &str) -> i32 {
    match token {
        "(" | "[" | "{" => 1,
        ")" | "]" | "}" => -1,
        _ => 0,
    }
}

fn is_string_prefix(word: &str) -> bool {
    word.len() <= 2 && word.bytes().all(|letter| b"rbuftRBUFT".contains(&letter))
}

#[rustfmt::skip]
fn is_keyword(word: &str) -> bool {
    matches!(
        word,
        "and" | "as" | "assert" | "async" | "await" | "break" | "class" | "continue" | "def"
            | "del" | "elif" | "else" | "except" | "finally" | "for" | "from" | "global" | "if" | "import" | "in" | "is"
            | "lambda" | "nonlocal" | "not" | "or" | "pass" | "raise" | "return" | "try" | "while" | "with" | "yield"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outlined(line: &str) -> String {
        let tokens = of_line(line, std::slice::from_ref(&(0..line.len())));
        let words = tokens.iter().map(|token| if token.is_atom() { "x" } else { &line[token.range.clone()] });
        words.collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn names_strings_and_annotations_are_atoms() {
        assert_eq!(outlined("self.db.set('a', 1.5).b.c"), "x ( x , 1.5 ) . x");
        assert_eq!(
            outlined("def f(a: dict[str, int] = {1: 2}, *b: int) -> A | None: c"),
            "def x ( x : x = { x : x } , * x : x ) - > x : x"
        );
        assert_eq!(outlined("self.a: list[int] = b[1:2]"), "x : x = x [ x : x ]");
    }

    #[test]
    fn what_the_grammar_must_see_stays() {
        assert_eq!(outlined("a = 'b' 'c' + f'{d}'"), "x = 'b' 'c' + f'{d}'");
        assert_eq!(outlined("case A.B | 'a': b.c"), "case A.B | 'a' : x");
        assert_eq!(outlined("a = f'{b['c']}{{' + 'open"), "x = f'{b['c']}{{' + 'open");
    }
}
