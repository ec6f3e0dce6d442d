//! What the formats for code review share.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::View;
use crate::analysis::Analysis;
use crate::base::wording::printable;
use crate::change::identity::{Identity, digest};
use crate::project::Project;
use crate::rules::finding::Finding;

/// Code hosts show only so many findings, so the most severe and then the most costly come first.
pub(super) fn worst_first<'a>(analyses: &'a [Analysis], view: &View) -> Vec<(&'a Project, &'a Finding)> {
    let mut findings: Vec<_> = view.listed(analyses).collect();
    findings.sort_by_key(|(_, finding)| Reverse((finding.severity, finding.cost.as_ref().map(|cost| cost.bytes))));
    findings
}

/// The message, the cost and the help, each on one line.
pub(super) fn lines(finding: &Finding) -> Vec<String> {
    let cost = finding.cost.as_ref().map(|cost| format!("Cost: {}", cost.summary));
    let help = (!finding.help.is_empty()).then(|| format!("Help: {}", finding.help));
    [Some(finding.message.clone()), cost, help].iter().flatten().map(|line| printable(line)).collect()
}

/// Gives each finding an id that survives moved lines. Like findings in one file are told apart by their order.
#[derive(Default)]
pub(super) struct Fingerprints(FxHashMap<String, usize>);

impl Fingerprints {
    pub fn next(&mut self, project: &Project, finding: &Finding, path: &str) -> String {
        let name = serde_json::json!([path, Identity::of(project, finding)]).to_string();
        let seen = self.0.entry(name.clone()).or_default();
        *seen += 1;
        digest(&format!("{name}{seen}"))
    }
}
