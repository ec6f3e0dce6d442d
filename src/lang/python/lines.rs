//! Splits Python into logical lines, without parsing them.

use std::ops::Range;

const TAB_WIDTH: usize = 8;
/// These only start statements, so a line that starts with one ends a bracket that was left open.
const STATEMENT_STARTS: &[&[u8]] = &[b"def ", b"async def ", b"class ", b"return ", b"import "];

const IS_SPECIAL: [bool; 256] = {
    let (mut table, special) = ([false; 256], b"\"'#()[]{}\\\n\r");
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
}

pub(super) struct Scanner<'a> {
    bytes: &'a [u8],
    pub at: usize,
    /// The pieces of the last line that are code: no comments, line breaks or continuation marks.
    pub runs: Vec<Range<usize>>,
}

impl<'a> Scanner<'a> {
    /// Scans the lines in `range`, which starts on a line's first character or at the start of the file.
    pub fn new(text: &'a str, range: Range<usize>) -> Self {
        let bytes = &text.as_bytes()[..range.end];
        let indentation = bytes[..range.start].iter().rev().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
        Self { bytes, at: range.start - indentation, runs: Vec::new() }
    }

    pub fn next_line(&mut self) -> Option<Line> {
        let indent = self.skip_to_code()?;
        let start = self.at;
        let (mut run_start, mut depth, mut deepest_bracket, mut first_string_end) = (start, 0usize, 0, None);
        self.runs.clear();
        loop {
            self.at += self.bytes[self.at..].iter().take_while(|&&byte| !IS_SPECIAL[byte as usize]).count();
            match self.bytes.get(self.at) {
                Some(b'"' | b'\'') => {
                    let opens_line = self.at == start;
                    self.at = string_end(self.bytes, self.at).0;
                    first_string_end = first_string_end.or(opens_line.then_some(self.at));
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
                    if !(is_continued || depth > 0) || !self.continue_line() {
                        break;
                    }
                    run_start = self.at;
                }
            }
        }
        let end = self.runs.last().map_or(start, |run| run.end);
        Some(Line { indent, code: start..end, deepest_bracket, is_lone_string: first_string_end == Some(end) })
    }

    fn continue_line(&mut self) -> bool {
        let before = self.at;
        let continues = self.skip_to_code().is_some()
            && !STATEMENT_STARTS.iter().any(|keyword| self.bytes[self.at..].starts_with(keyword));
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

/// Where the string that opens at `start` ends, and whether it was closed.
pub(super) fn string_end(bytes: &[u8], start: usize) -> (usize, bool) {
    let quote = bytes[start];
    let is_triple = bytes[start..].starts_with(&[quote; 3]);
    let (quotes, stop) = if is_triple { (3, quote) } else { (1, b'\n') };
    let mut at = start + quotes;
    while let Some(offset) = bytes.get(at..).and_then(|rest| memchr::memchr3(quote, b'\\', stop, rest)) {
        at += offset;
        let rest = &bytes[at..];
        match rest[0] {
            b'\n' => return (at, false),
            b'\\' => at += if rest[1..].starts_with(b"\r\n") { 3 } else { 2 },
            _ if is_triple && !rest.starts_with(&[quote; 3]) => at += 1,
            _ => return (at + quotes, true),
        }
    }
    (bytes.len(), false)
}
