//! reviewdog's diagnostic format.

use serde_json::{Value, json};

use super::{View, json, prose, review};
use crate::analysis::Analysis;
use crate::base::source::Span;
use crate::project::Project;

pub(crate) fn render(analyses: &[Analysis], view: &View) -> String {
    let diagnostics = view.listed(analyses).map(|(project, finding)| {
        let edits = finding.fix.iter().map(|fix| &fix.edit).filter(|edit| edit.span.file == finding.span.file);
        let suggestions = edits.map(|edit| json!({ "range": range(project, edit.span), "text": edit.text }));
        let lines: Vec<_> =
            review::lines(finding).iter().map(|line| prose::line(line, &prose::names_of(finding))).collect();
        json!({
            "message": lines.join("\n"),
            "location": { "path": view.place(project, finding.span).path, "range": range(project, finding.span) },
            "severity": finding.severity.name().to_uppercase(),
            "code": { "value": finding.rule },
            "suggestions": Value::from_iter(suggestions),
        })
    });
    json::document(&json!({ "source": { "name": "keylint" }, "diagnostics": Value::from_iter(diagnostics) }))
}

/// Columns count UTF-8 bytes.
fn range(project: &Project, span: Span) -> Value {
    let file = project.file(span.file);
    let position = |offset: u32| {
        let line = file.lines().line_of(offset);
        let line_start = file.lines().range(line, file.text_or_empty()).start;
        json!({ "line": line + 1, "column": offset as usize - line_start + 1 })
    };
    json!({ "start": position(span.start), "end": position(span.end) })
}
