//! `check --format markdown`. Each table row is one line, so a report can be cut between any two.

use super::markup::code;
use super::{View, prose, review};
use crate::analysis::Analysis;
use crate::base::wording::counted;
use crate::project::Project;
use crate::rules::finding::Finding;

pub(crate) fn render(analyses: &[Analysis], view: &View) -> String {
    let headline = match view.listed(analyses).count() {
        0 => "no findings".to_owned(),
        count => counted(count as u64, "finding"),
    };
    format!(
        "### keylint: {headline}\n{}{}",
        findings_table(&review::worst_first(analyses, view), view),
        skipped_table(analyses, view)
    )
}

pub(super) fn findings_table(findings: &[(&Project, &Finding)], view: &View) -> String {
    let rows = findings.iter().map(|(project, finding)| {
        let lines: Vec<_> =
            review::lines(finding).iter().map(|line| prose::cell(line, &prose::names_of(finding))).collect();
        let rule = format!("{} {}", finding.severity.name(), code(finding.rule));
        [lines.join("<br>"), rule, code(&view.line(project, finding.span))]
    });
    table(["Finding", "Rule", "Where"], rows)
}

pub(super) fn skipped_table(analyses: &[Analysis], view: &View) -> String {
    let skipped = analyses.iter().flat_map(|analysis| &analysis.skipped);
    table(["Not analysed", "Why"], skipped.map(|it| [code(&view.path(&it.location)), prose::cell(&it.reason, &[])]))
}

/// Nothing if there are no rows.
pub(super) fn table<const COLUMNS: usize>(
    headings: [&str; COLUMNS],
    rows: impl Iterator<Item = [String; COLUMNS]>,
) -> String {
    let body: String = rows.map(|cells| format!("| {} |\n", cells.join(" | "))).collect();
    if body.is_empty() { body } else { format!("\n| {} |\n|{}\n{body}", headings.join(" | "), "---|".repeat(COLUMNS)) }
}
