//! `diff --format markdown`: the body of a pull-request comment.

use super::{base_view, rows, total};
use crate::analysis::Analysis;
use crate::base::wording::counted;
use crate::change::Change;
use crate::report::markdown::{findings_table, skipped_table, table};
use crate::report::markup::code;
use crate::report::{View, prose};

pub(crate) fn render(analyses: &[Analysis], change: &Change, view: &View) -> String {
    let headline = match view.listed(analyses).count() {
        0 => "no new findings".to_owned(),
        count => counted(count as u64, "new finding"),
    };
    let keys = rows(&change.keys).into_iter().map(|row| {
        [format!("{} {}", row.verb, code(&row.pattern)), row.memory.text(), prose::cell(&row.detail, &[]), row.grounds]
    });
    let old_view = base_view(change, view);
    let fixed = change.fixed().filter(|(_, finding)| finding.severity >= view.min_severity);
    let fixed = fixed.map(|(project, it)| {
        [prose::cell(&it.message, &prose::names_of(it)), code(it.rule), code(&old_view.line(project, it.span))]
    });
    [
        format!("### keylint: {headline}\n\n{}\n", total(&change.keys)),
        table(["Key", "Memory", "What", "Rests on"], keys),
        table(
            ["Before you deploy"],
            change.hazards.iter().map(|hazard| [prose::cell(&hazard.message, &[&hazard.key])]),
        ),
        findings_table(analyses, view),
        table(["Fixed", "Rule", "Was at"], fixed),
        skipped_table(analyses, view),
    ]
    .concat()
}
