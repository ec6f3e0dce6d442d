//! `check --format json`.

use serde_json::{Value, json};

use super::{View, findings};
use crate::analysis::Analysis;
use crate::project::Project;
use crate::rules::finding::Finding;

pub(crate) const VERSION: u32 = 1;

pub(crate) fn render(analyses: &[Analysis], view: &View) -> String {
    let all: Vec<_> = findings(analyses).map(|(project, it)| finding(project, it, view)).collect();
    document(&json!({ "version": VERSION, "findings": all, "skipped": skipped(analyses, view) }))
}

pub(crate) fn document(value: &Value) -> String {
    format!("{value:#}\n")
}

pub(crate) fn skipped(analyses: &[Analysis], view: &View) -> Vec<Value> {
    analyses
        .iter()
        .flat_map(|it| &it.skipped)
        .map(|it| json!({ "path": view.path(&it.location), "reason": it.reason }))
        .collect()
}

pub(crate) fn finding(project: &Project, finding: &Finding, view: &View) -> Value {
    let place = view.place(project, finding.span);
    let related = finding.related.iter().map(|related| {
        let place = view.place(project, related.span);
        json!({ "path": place.path, "line": place.start.line, "message": related.message })
    });
    let cost = finding.cost.as_ref().map(|cost| {
        json!({ "bytes": cost.bytes, "after_bytes": cost.after_bytes, "count": cost.count, "assumed": cost.assumed, "summary": cost.summary })
    });
    json!({
        "rule": finding.rule,
        "severity": finding.severity.name(),
        "message": finding.message,
        "help": finding.help,
        "key": finding.key,
        "path": place.path,
        "line": place.start.line,
        "column": place.start.column,
        "end_line": place.end.line,
        "end_column": place.end.column,
        "related": related.collect::<Vec<_>>(),
        "cost": cost,
        "fixable": finding.fix.is_some(),
    })
}
