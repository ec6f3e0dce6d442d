//! What `diff` prints before the new findings.

use std::fmt::Write;

use super::rows::rows;
use super::{base_view, total};
use crate::analysis::Analysis;
use crate::base::Severity;
use crate::base::wording::printable;
use crate::change::Change;
use crate::report::columns::{self, Column};
use crate::report::{BOLD, DIM, View, style_of};

pub(crate) fn render(analyses: &[Analysis], change: &Change, view: &View) -> String {
    let revision = printable(&change.base.revision);
    let mut text = format!("{}\n", view.paint(BOLD, &format!("Keys against {revision}:")));
    let rows = rows(&change.keys);
    let columns = [Column::right(2).at_least(9), Column::left(2).at_least(7)];
    let starts = columns::lines(&columns, rows.iter().map(|row| [row.memory.text(), row.verb.to_owned()]), view);
    for (start, row) in starts.iter().zip(&rows) {
        let what = printable(&format!("`{}`: {}", row.pattern, row.detail));
        _ = writeln!(text, "{start} {what} {}", view.paint(DIM, &printable(&format!("({})", row.grounds))));
    }
    _ = writeln!(text, "{}\n", total(analyses, change, &rows));
    for hazard in &change.hazards {
        let heading = view.paint(style_of(Severity::Warning), &format!("live data[{}]", hazard.kind));
        _ = writeln!(text, "{heading}: {}\n", printable(&hazard.message));
    }
    let old_view = base_view(change, view);
    let fixed = change.fixed().filter(|(_, finding)| finding.severity >= view.min_severity).map(|(project, it)| {
        format!("  {}: {}: {}\n", old_view.line(project, it.span), it.rule, printable(&it.message))
    });
    let fixed: String = fixed.collect();
    if !fixed.is_empty() {
        _ = writeln!(text, "{}\n{fixed}", view.paint(BOLD, "Fixed:"));
    }
    text + &view.paint(BOLD, &format!("New since {revision}:")) + "\n"
}
