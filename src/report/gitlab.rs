//! GitLab's Code Quality report.

use serde_json::json;

use super::review::Fingerprints;
use super::{View, json};
use crate::analysis::Analysis;
use crate::base::Severity;
use crate::base::wording::printable;

pub(crate) fn render(analyses: &[Analysis], view: &View) -> String {
    let mut fingerprints = Fingerprints::default();
    let issues = view.listed(analyses).map(|(project, finding)| {
        let place = view.place(project, finding.span);
        let cost = finding.cost.as_ref().map(|cost| format!("; {}", cost.summary)).unwrap_or_default();
        json!({
            // The merge request shows the description but not the check's name.
            "description": printable(&format!("{}: {}{cost}", finding.rule, finding.message)),
            "check_name": finding.rule,
            "fingerprint": fingerprints.next(project, finding, &place.path),
            "severity": match finding.severity {
                Severity::Error => "critical",
                Severity::Warning => "major",
                Severity::Info => "info",
            },
            "location": { "path": place.path, "lines": { "begin": place.start.line, "end": place.end.line } },
        })
    });
    json::document(&issues.collect())
}
