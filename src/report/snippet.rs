//! Source lines with labels, drawn by miette.

use std::fmt;

use miette::{
    Diagnostic, GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteError, MietteSpanContents, SourceCode,
    SourceSpan, SpanContents,
};

use super::View;
use crate::base::file::File;
use crate::base::source::Span;
use crate::base::wording;

/// Longer lines are cut around their label. miette would print them whole, and panics past 65,535 columns.
const MAX_LINE_BYTES: usize = 160;
const LEAD_BYTES: usize = 40;

/// Only the labelled lines of a file, each followed by as many line breaks as keep the numbering right.
#[derive(Debug)]
struct Excerpt {
    name: String,
    text: String,
    first_line: usize,
    column: usize,
    labels: Vec<LabeledSpan>,
}

/// Draws labels in one file. The first is the primary one.
pub(super) fn draw(file: &File, labels: &[(Span, &str)], view: &View) -> String {
    let Some(&(primary, _)) = labels.first() else { return String::new() };
    let (source, lines) = (file.text_or_empty(), file.lines());
    let mut ordered: Vec<_> = labels.iter().enumerate().collect();
    ordered.sort_by_key(|(position, (span, _))| (lines.line_of(span.start), *position));
    ordered.dedup_by_key(|(_, (span, _))| lines.line_of(span.start));
    let first_line = lines.line_of(ordered[0].1.0.start);
    let name = wording::printable(&view.path(file.location()));
    let mut excerpt = Excerpt {
        name,
        text: String::new(),
        first_line,
        column: file.position(primary.start).column - 1,
        labels: Vec::new(),
    };
    let mut line = first_line;
    for (position, &(span, message)) in ordered {
        let own = lines.line_of(span.start);
        excerpt.text.extend(std::iter::repeat_n('\n', own - line));
        line = own;
        let range = lines.range(own, source);
        let start = source.floor_char_boundary((span.start as usize).clamp(range.start, range.end));
        let from = if range.len() > MAX_LINE_BYTES {
            source.floor_char_boundary(start.saturating_sub(LEAD_BYTES).max(range.start))
        } else {
            range.start
        };
        let to = source.floor_char_boundary(range.end.min(from + MAX_LINE_BYTES));
        let end = source.floor_char_boundary((span.end as usize).clamp(start, to));
        excerpt.push(if from > range.start { "…" } else { "" });
        excerpt.push(&source[from..start]);
        let label_start = excerpt.text.len();
        excerpt.push(&source[start..end]);
        let label = (label_start..excerpt.text.len(), (!message.is_empty()).then(|| wording::printable(message)));
        excerpt.labels.push(match position {
            0 => LabeledSpan::new_primary_with_span(label.1, label.0),
            _ => LabeledSpan::new_with_span(label.1, label.0),
        });
        excerpt.push(&source[end..to]);
        excerpt.push(if to < range.end { "…" } else { "" });
    }
    excerpt.text.push('\n');
    let theme = if view.has_color { GraphicalTheme::unicode() } else { GraphicalTheme::unicode_nocolor() };
    let mut drawn = String::new();
    let _ = GraphicalReportHandler::new_themed(theme)
        .with_context_lines(0)
        .with_links(false)
        .render_report(&mut drawn, &excerpt);
    // miette's own heading is replaced by the caller's.
    drawn.lines().skip_while(|line| !line.contains("╭─")).map(|line| format!("{}\n", line.trim_end())).collect()
}

impl Excerpt {
    fn push(&mut self, text: &str) {
        self.text
            .extend(text.chars().map(|c| if c.is_control() && c != '\t' { char::REPLACEMENT_CHARACTER } else { c }));
    }
}

impl SourceCode for Excerpt {
    /// Always gives whole lines, and the primary label's true column.
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        _: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let before = self.text.get(..span.offset()).ok_or(MietteError::OutOfBounds)?;
        let start = before.rfind('\n').map_or(0, |end| end + 1);
        let last = (span.offset() + span.len()).min(self.text.len() - 1);
        let end = self.text.as_bytes()[last..]
            .iter()
            .position(|&byte| byte == b'\n')
            .map_or(self.text.len(), |length| last + length + 1);
        let data = &self.text.as_bytes()[start..end];
        let (line, count) =
            (self.first_line + before.matches('\n').count(), data.iter().filter(|&&byte| byte == b'\n').count());
        Ok(Box::new(MietteSpanContents::new_named(
            self.name.clone(),
            data,
            (start..end).into(),
            line,
            self.column,
            count,
        )))
    }
}

impl Diagnostic for Excerpt {
    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(self)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(self.labels.iter().cloned()))
    }
}

impl fmt::Display for Excerpt {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        Ok(())
    }
}

impl std::error::Error for Excerpt {}
