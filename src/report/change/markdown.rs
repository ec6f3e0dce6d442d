//! `diff --format markdown`: a pull-request comment. What a reviewer must see comes first, and the rest is folded.

use super::rows::{Row, rows};
use super::{base_view, total};
use crate::analysis::Analysis;
use crate::base::wording::counted;
use crate::change::{Change, Hazard};
use crate::report::markdown::{findings_table, skipped_table, table};
use crate::report::markup::code;
use crate::report::{View, prose, review};

const MOST_FINDINGS: usize = 5;
const MOST_KEYS: usize = 5;
const MOST_HAZARDS: usize = 3;

pub(crate) fn render(analyses: &[Analysis], change: &Change, fails: bool, view: &View) -> String {
    let (findings, rows) = (review::worst_first(analyses, view), rows(&change.keys));
    let headline = match findings.len() {
        0 => "no new findings".to_owned(),
        count => counted(count as u64, "new finding"),
    };
    let verdict = if fails { "fails" } else { "passes" };
    let total = total(analyses, change, &rows).replace('$', "&#36;");
    let old_view = base_view(change, view);
    let fixed = change.fixed().filter(|(_, finding)| finding.severity >= view.min_severity);
    let fixed = fixed.map(|(project, it)| {
        [prose::cell(&it.message, &prose::names_of(it)), code(it.rule), code(&old_view.line(project, it.span))]
    });
    let fixed: Vec<_> = fixed.collect();
    [
        format!("### keylint {verdict}: {headline}\n\n**{total}**\n"),
        first_few(&findings, MOST_FINDINGS, "more finding", |some| findings_table(some, view)),
        first_few(&rows, MOST_KEYS, "smaller change", keys_table),
        first_few(&change.hazards, MOST_HAZARDS, "more note", hazards_table),
        first_few(&fixed, 0, "fixed finding", |some| table(["Fixed", "Rule", "Was at"], some.iter().cloned())),
        folded("Files that were not analysed", &skipped_table(analyses, view)),
    ]
    .concat()
}

fn keys_table(rows: &[Row]) -> String {
    let cells = rows.iter().map(|row| {
        let [detail, grounds] = [&row.detail, &row.grounds].map(|text| prose::cell(text, &[]));
        [format!("{} {}", row.verb, code(&row.pattern)), row.memory.text(), detail, grounds]
    });
    table(["Key", "Memory", "What", "Rests on"], cells)
}

fn hazards_table(hazards: &[Hazard]) -> String {
    table(["Before you deploy"], hazards.iter().map(|hazard| [prose::cell(&hazard.message, &[&hazard.key])]))
}

fn first_few<T>(items: &[T], most: usize, noun: &str, table: impl Fn(&[T]) -> String) -> String {
    let (shown, rest) = items.split_at(most.min(items.len()));
    table(shown) + &folded(&counted(rest.len() as u64, noun), &table(rest))
}

fn folded(summary: &str, table: &str) -> String {
    if table.is_empty() {
        String::new()
    } else {
        format!("\n<details><summary>{summary}</summary>\n{table}\n</details>\n")
    }
}
