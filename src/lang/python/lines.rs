//! Splits Python into logical lines, without parsing them.

use std::ops::Range;

use crate::base::words::is_word_byte;

const TAB_WIDTH: usize = 8;
/// CPython refuses f-strings that are nested more deeply.
const MAX_STRING_NESTING: usize = 150;
/// These only start statements, so a line that starts with one ends a bracket that was left open.
const STATEMENT_STARTS: &[&[u8]] = &[b"def ", b"async def ", b"class ", b"return ", b"import "];

const IS_SPECIAL: [bool; 256] = {
    let (mut table, special) = ([false; 256], b"\"'#()[]{}:;\\\n\r");
    let mut index = 0;
    while index < special.len() {
        table[special[index] as usize] = true;
        index += 1;
    }
    table
};

pub(super) struct Line {
    pub indent: usize,
    /// From its first character to the end of its code.
    pub code: Range<usize>,
    pub deepest_bracket: usize,
    pub is_lone_string: bool,
    /// The first colon outside brackets.
    pub colon: Option<usize>,
}

pub(super) struct Scanner<'a> {
    bytes: &'a [u8],
    pub at: usize,
    /// The pieces of the last line that are code: no comments, line breaks or continuation marks.
    pub runs: Vec<Range<usize>>,
    /// The semicolons of the last line.
    pub semicolons: Vec<usize>,
}

impl<'a> Scanner<'a> {
    /// Scans the lines in `range`, which starts on a line's first character or at the start of the file.
    pub fn new(text: &'a str, range: Range<usize>) -> Self {
        let bytes = &text.as_bytes()[..range.end];
        let indentation = bytes[..range.start].iter().rev().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
        Self { bytes, at: range.start - indentation, runs: Vec::new(), semicolons: Vec::new() }
    }

    pub fn next_line(&mut self) -> Option<Line> {
        let indent = self.skip_to_code()?;
        let start = self.at;
        let (mut run_start, mut depth, mut deepest_bracket, mut first_string_end) = (start, 0usize, 0, None);
        let mut colon = None;
        self.runs.clear();
        self.semicolons.clear();
        loop {
            self.at += self.bytes[self.at..].iter().take_while(|&&byte| !IS_SPECIAL[byte as usize]).count();
            match self.bytes.get(self.at) {
                Some(b'"' | b'\'') => {
                    let opens_line = matches!(&self.bytes[start..self.at], b"" | b"r" | b"R" | b"u" | b"U");
                    self.at = string_end(self.bytes, self.at, 0);
                    first_string_end = first_string_end.or(opens_line.then_some(self.at));
                }
                Some(b':') => {
                    colon = colon.or((depth == 0).then_some(self.at));
                    self.at += 1;
                }
                Some(b';') => {
                    self.semicolons.push(self.at);
                    self.at += 1;
                }
                Some(b'(' | b'[' | b'{') => {
                    depth += 1;
                    deepest_bracket = deepest_bracket.max(depth);
                    self.at += 1;
                }
                Some(b')' | b']' | b'}') => {
                    depth = depth.saturating_sub(1);
                    self.at += 1;
                }
                Some(b'\\') if !matches!(self.bytes.get(self.at + 1), Some(b'\n' | b'\r')) => self.at += 1,
                ending => {
                    self.runs.push(run_start..run_start + self.bytes[run_start..self.at].trim_ascii_end().len());
                    let is_continued = ending == Some(&b'\\');
                    self.at += usize::from(is_continued);
                    if !(is_continued || depth > 0) || !self.continue_line(is_continued) {
                        break;
                    }
                    run_start = self.at;
                }
            }
        }
        let end = self.runs.last().map_or(start, |run| run.end);
        Some(Line { indent, code: start..end, deepest_bracket, is_lone_string: first_string_end == Some(end), colon })
    }

    fn continue_line(&mut self, is_asked_for: bool) -> bool {
        let before = self.at;
        let continues = self.skip_to_code().is_some() && (is_asked_for || !starts_statement(&self.bytes[self.at..]));
        if !continues {
            self.at = before;
        }
        continues
    }

    /// Passes blank lines and comments, and gives the column of the code that follows.
    fn skip_to_code(&mut self) -> Option<usize> {
        let mut column = 0;
        loop {
            match self.bytes.get(self.at)? {
                b' ' => column += 1,
                b'\t' => column += TAB_WIDTH - column % TAB_WIDTH,
                b'\n' | b'\r' | b'\x0c' => column = 0,
                b'#' => self.at += memchr::memchr2(b'\n', b'\r', &self.bytes[self.at..])? - 1,
                _ => return Some(column),
            }
            self.at += 1;
        }
    }
}

/// Where the string whose quote is at `start` ends. One that is not closed ends with its line, or with the file.
fn string_end(bytes: &[u8], start: usize, nesting: usize) -> usize {
    let quote = bytes[start];
    let is_triple = bytes[start..].starts_with(&[quote; 3]);
    let prefix =
        &bytes[start - bytes[..start].iter().rev().take(3).take_while(|&&byte| is_word_byte(byte)).count()..start];
    let has_fields = nesting < MAX_STRING_NESTING
        && matches!(prefix.to_ascii_lowercase().as_slice(), b"f" | b"fr" | b"rf" | b"t" | b"tr" | b"rt");
    let quotes = if is_triple { 3 } else { 1 };
    let mut at = start + quotes;
    loop {
        let rest = bytes.get(at..).unwrap_or_default();
        let next = match has_fields {
            true => rest.iter().position(|&byte| byte == quote || b"\\\n{".contains(&byte)),
            false => memchr::memchr3(quote, b'\\', if is_triple { quote } else { b'\n' }, rest),
        };
        let Some(offset) = next else { return bytes.len() };
        at += offset;
        at = match &bytes[at..] {
            [b'\n', ..] if !is_triple => return at,
            [b'\\', b'\r', b'\n', ..] => at + 3,
            [b'\\', b'{', ..] => at + 1,
            [b'\\', ..] | [b'{', b'{', ..] => at + 2,
            [b'{', ..] => field_end(bytes, at, nesting),
            rest if rest.starts_with(&[quote; 3][..quotes]) => return at + quotes,
            _ => at + 1,
        };
    }
}

/// Where the expression of an f-string's field ends. It may hold strings in any quotes; its format is plain text.
fn field_end(bytes: &[u8], start: usize, nesting: usize) -> usize {
    let (mut at, mut depth) = (start + 1, 0usize);
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b'"' | b'\'' => {
                at = string_end(bytes, at, nesting + 1);
                continue;
            }
            b'}' | b':' if depth == 0 => return at + 1,
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            b'\n' if starts_statement(bytes[at..].trim_ascii_start()) => return at,
            _ => {}
        }
        at += 1;
    }
    at
}

fn starts_statement(rest: &[u8]) -> bool {
    STATEMENT_STARTS.iter().any(|keyword| rest.starts_with(keyword))
}
