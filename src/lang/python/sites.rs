//! What Python's text says without being parsed.

use std::ops::Range;

use super::Python;
use super::lines::Scanner;
use crate::lang::frontend::{Sites, is_unfinished};

impl Sites for Python {
    /// Whatever lies between the runs of code: comments, and strings that stand alone.
    fn prose(&self, text: &str) -> Vec<Range<usize>> {
        let (mut scanner, mut between, mut end) = (Scanner::new(text, 0..text.len()), Vec::new(), 0);
        let mut note = |range: Range<usize>| {
            if !text.as_bytes()[range.clone()].trim_ascii().is_empty() {
                between.push(range);
            }
        };
        while let Some(line) = scanner.next_line() {
            for run in scanner.runs.iter().filter(|_| !line.is_lone_string) {
                note(std::mem::replace(&mut end, run.end)..run.start);
            }
        }
        note(end..text.len());
        between
    }

    fn test_modules(&self, _: &str) -> Vec<String> {
        Vec::new()
    }

    fn may_be_decorated(&self, function: &str) -> bool {
        function.starts_with('@')
    }

    fn is_bare_statement(&self, earlier: &str, lead: &str, tail: &str) -> bool {
        let is_continued = is_unfinished(earlier) || earlier.trim_end().ends_with('{');
        matches!(lead, "" | "await") && tail.is_empty() && !is_continued
    }
}
