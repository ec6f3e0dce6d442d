//! `verify --format markdown`.

use std::fmt::Write;

use super::Report;
use super::outline::Kind;
use crate::report::markup::{code, text};
use crate::report::prose;

pub(crate) fn render(report: &Report) -> String {
    let mut page = format!("# Redis memory\n\n{}\n\n", text(&report.title()));
    report.totals().iter().for_each(|(label, figure)| _ = writeln!(page, "- **{label}:** {}", text(figure)));
    let names: Vec<_> = report.advice.iter().flat_map(|advice| prose::names_of(advice.finding)).collect();
    for table in report.tables() {
        let headings: String = table.columns.iter().map(|(heading, _)| format!(" {heading} |")).collect();
        let rules: String =
            table.columns.iter().map(|(_, kind)| if *kind == Kind::Figure { "--:|" } else { "---|" }).collect();
        let _ = write!(page, "\n## {}\n\n|{headings}\n|{rules}\n", table.title);
        for row in &table.rows {
            let cells = row.iter().zip(&table.columns).map(|(cell, (_, kind))| match kind {
                Kind::Name => code(cell),
                Kind::Prose => prose::cell(cell, &names),
                Kind::Figure | Kind::Text => text(cell),
            });
            let _ = writeln!(page, "| {} |", cells.collect::<Vec<_>>().join(" | "));
        }
    }
    report.notes().iter().for_each(|note| _ = write!(page, "\n{}\n", prose::line(note, &[])));
    page
}
