//! `check --format json`.

use serde_json::{Value, json};

use super::{View, findings, unread_languages};
use crate::analysis::Analysis;
use crate::project::Project;
use crate::rules::finding::Finding;

pub(crate) const VERSION: u32 = 1;

pub(crate) fn render(analyses: &[Analysis], view: &View) -> String {
    let all: Vec<_> = findings(analyses).map(|(project, it)| finding(project, it, view)).collect();
    document(
        &json!({ "version": VERSION, "findings": all, "skipped": skipped(analyses, view), "gaps": gaps(analyses, view), "unread_languages": unread_languages(analyses) }),
    )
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

pub(crate) fn gaps(analyses: &[Analysis], view: &View) -> Vec<Value> {
    let all =
        analyses.iter().flat_map(|analysis| analysis.keyspace.gaps.iter().map(move |gap| (analysis.project(), gap)));
    all.map(|(project, gap)| {
        let (place, keys) = (view.place(project, gap.span), gap.keys.iter().map(ToString::to_string).collect::<Vec<_>>());
        json!({ "path": place.path, "line": place.start.line, "cause": gap.cause.text(), "help": gap.cause.remedy(), "keys": keys })
    }).collect()
}

pub(crate) fn finding(project: &Project, finding: &Finding, view: &View) -> Value {
    let place = view.place(project, finding.span);
    let related = finding.related.iter().map(|related| {
        let place = view.place(project, related.span);
        json!({ "path": place.path, "line": place.start.line, "message": related.message })
    });
    let evidence = finding.evidence.iter().map(|reason| {
        let place = view.place(project, reason.span);
        json!({ "message": reason.message, "path": place.path, "line": place.start.line })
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
        "evidence": evidence.collect::<Vec<_>>(), "cost": cost,
        "fixable": finding.fix.is_some(),
    })
}
