//! What Python's text says without being parsed.

use std::ops::Range;

use super::Python;
use super::lines::{Line, Scanner};
use crate::lang::frontend::{CallStatement, Sites};

impl Sites for Python {
    /// Comments, and strings that stand alone.
    fn prose(&self, text: &str) -> Vec<Range<usize>> {
        between_code(text, |line| !line.is_lone_string)
    }

    fn test_modules(&self, _: &str) -> Vec<String> {
        Vec::new()
    }

    fn may_be_decorated(&self, function: &str) -> bool {
        function.starts_with('@')
    }

    /// It may have type arguments or stand in brackets, and a comment may come between.
    fn may_be_called(&self, after: &str) -> bool {
        after.trim_start().starts_with(['(', '[', ')', '#', '\\'])
    }

    fn may_be_stored(&self, after: &str) -> bool {
        !after.starts_with(['(', '[', '.'])
    }

    fn line_comments(&self, text: &str) -> Vec<Range<usize>> {
        let comments_in = |gap: Range<usize>| {
            text[gap.clone()].split_inclusive(['\n', '\r']).scan(gap.start, |start, line| {
                let at = std::mem::replace(start, *start + line.len());
                Some(line.find('#').map(|mark| at + mark..at + line.trim_end_matches(['\n', '\r']).len()))
            })
        };
        between_code(text, |_| true).into_iter().flat_map(comments_in).flatten().collect()
    }

    fn call_statements(&self, text: &str, item: Range<usize>) -> Vec<CallStatement> {
        super::call_statement::all_in(text, item)
    }
}

fn between_code(text: &str, is_code: impl Fn(&Line) -> bool) -> Vec<Range<usize>> {
    let (mut scanner, mut between, mut end) = (Scanner::new(text, 0..text.len()), Vec::new(), 0);
    let mut note = |range: Range<usize>| {
        if !text.as_bytes()[range.clone()].trim_ascii().is_empty() {
            between.push(range);
        }
    };
    while let Some(line) = scanner.next_line() {
        for run in scanner.runs.iter().filter(|_| is_code(&line)) {
            note(std::mem::replace(&mut end, run.end)..run.start);
        }
    }
    note(end..text.len());
    between
}
