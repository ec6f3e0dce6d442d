//! `cost --format markdown`.

use std::fmt::Write;

use super::table::Table;
use super::{NOTHING_TO_PRICE, Report};
use crate::report::markup::{code, text};

pub(crate) fn render(report: &Report) -> String {
    let mut page = "# Redis memory\n".to_owned();
    if let Some(line) = report.grand_total().or(report.sections.is_empty().then(|| NOTHING_TO_PRICE.to_owned())) {
        let _ = write!(page, "\n{}\n", figure(&line));
    }
    for section in &report.sections {
        let _ = write!(page, "\n## {}\n\n{}\n", text(&section.title()), table(&section.table(report.is_by_owner)));
        for (label, total) in section.totals() {
            let _ = writeln!(page, "- **{label}:** {}", figure(&total));
        }
        for note in section.notes() {
            let _ = write!(page, "\n{}\n", figure(&note));
        }
        for (title, changes) in section.change_lists() {
            let _ = write!(page, "\n### {title}\n\n| Key | Change | Saves | Gives up |\n|---|---|---|---|\n");
            for it in changes {
                let (subject, saving) = (code(&it.subject), figure(&section.saving(it)));
                let _ = writeln!(page, "| {subject} | {} | {saving} | {} |", text(&it.action), it.gives_up);
            }
        }
    }
    page
}

fn table(table: &Table) -> String {
    let headings: String = table.columns.iter().map(|column| format!(" {} |", column.heading)).collect();
    let rules: String = table.columns.iter().map(|column| if column.is_figure { "--:|" } else { "---|" }).collect();
    let mut page = format!("| {} |{headings} Assumed |\n|---|{rules}---|\n", table.subject);
    for row in &table.rows {
        let _ = writeln!(page, "| {} | {} | {} |", code(&row.name), figure(&row.cells.join(" | ")), row.assumed);
    }
    page
}

/// Escapes a currency's sign, since Markdown takes the text between two of them for a formula.
fn figure(own_text: &str) -> String {
    own_text.replace('$', "&#36;")
}
