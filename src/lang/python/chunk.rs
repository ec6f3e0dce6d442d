//! The text that tree-sitter sees for one item: no comments, docstrings or nested definitions, and one space
//! per level of indentation. That halves the bytes to parse and avoids the grammar's slow paths.

use std::fmt::Write;

use super::lines::Scanner;
use crate::ir::{ItemKind, Module};
use crate::lang::words::last_word;
use crate::source::{FileId, Span};

/// A nested definition is replaced by this name and its index.
pub(super) const ITEM_MARK: &str = "__keylint_item_";

pub(super) struct Chunk {
    pub text: String,
    file: FileId,
    /// Where each copied run starts, in the chunk and in the file.
    runs: Vec<(u32, u32)>,
    file_end: u32,
}

impl Chunk {
    pub fn of(module: &Module, index: u32) -> Self {
        let item = module.item(index);
        let mut chunk = Chunk { text: String::new(), file: module.file, runs: Vec::new(), file_end: item.span.end };
        let inner =
            (index + 1..module.items.len() as u32).take_while(|&next| module.item(next).span.start < item.span.end);
        let mut inner = inner.peekable();
        let mut scanner = Scanner::new(&module.text, item.span.range());
        let mut indents: Vec<usize> = Vec::new();
        while let Some(line) = scanner.next_line() {
            indents.truncate(indents.partition_point(|&indent| indent < line.indent));
            chunk.text.extend(std::iter::repeat_n(' ', indents.len()));
            indents.push(line.indent);
            if item.kind == ItemKind::Class && indents.len() > 1 {
                chunk.text.push_str("pass\n");
                break;
            }
            while inner.next_if(|&next| (module.item(next).span.start as usize) < line.code.start).is_some() {}
            if let Some(nested) = inner.next_if(|&next| module.item(next).span.start as usize == line.code.start) {
                chunk.runs.push((chunk.text.len() as u32, line.code.start as u32));
                let _ = write!(chunk.text, "{ITEM_MARK}{nested}");
                scanner.at = scanner.at.max(module.item(nested).span.end as usize);
            } else if line.is_lone_string {
                chunk.text.push_str("pass");
            } else if let Some(stand_in) = stand_in(&module.text[line.code.clone()]) {
                chunk.runs.push((chunk.text.len() as u32, line.code.start as u32));
                chunk.text.push_str(stand_in);
            } else {
                for (position, run) in scanner.runs.iter().enumerate() {
                    chunk.text.push_str(if position == 0 { "" } else { " " });
                    chunk.runs.push((chunk.text.len() as u32, run.start as u32));
                    chunk.text.push_str(&module.text[run.clone()]);
                }
            }
            chunk.text.push('\n');
        }
        chunk
    }

    /// The place in the file of a range of the chunk.
    pub fn span(&self, start: usize, end: usize) -> Span {
        let (from, to) = (self.offset(start), self.offset(end.saturating_sub(1).max(start)) + 1);
        Span { file: self.file, start: from, end: to.clamp(from, self.file_end) }
    }

    fn offset(&self, at: usize) -> u32 {
        let run = self.runs.partition_point(|&(start, _)| start as usize <= at).checked_sub(1);
        run.map_or(0, |run| self.runs[run].1 + (at as u32 - self.runs[run].0)).min(self.file_end)
    }
}

/// What a log call or a `raise` can be replaced by, if its message calls no method.
fn stand_in(statement: &str) -> Option<&'static str> {
    const LEVELS: [&str; 6] = [".debug", ".info", ".warning", ".error", ".exception", ".critical"];
    let (head, message) = statement.split_once('(')?;
    let is_log = LEVELS.iter().any(|level| head.ends_with(level)) && head.contains("log") && !head.contains([' ', '=']);
    let stand_in = if head.starts_with("raise ") { "raise" } else { is_log.then_some("pass")? };
    let calls_method = |at: usize| {
        let name = last_word(&message[..at]);
        name != "format" && message[..at - name.len()].ends_with('.')
    };
    (!message.contains(';') && !message.match_indices('(').any(|(at, _)| calls_method(at))).then_some(stand_in)
}
