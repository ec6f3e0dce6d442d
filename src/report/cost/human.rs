//! `cost` for a terminal.

use std::fmt::Write;

use unicode_width::UnicodeWidthStr;

use super::table::Table;
use super::{NOTHING_TO_PRICE, Report, Section};
use crate::base::wording::printable;
use crate::report::{BOLD, DIM, View, summary};

const BAR_CELLS: usize = 10;
const EIGHTHS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
/// A longer name gets a line to itself, so that it does not push every row's figures off the screen.
const WIDEST_NAME: usize = 36;
/// The lists are sorted by saving, and the other formats give them whole.
const MOST_CHANGES: usize = 10;
const BAR_STYLE: &str = "36";

pub(crate) fn render(report: &Report, view: &View) -> String {
    let mut text = String::new();
    for section in &report.sections {
        let _ = writeln!(text, "{}\n", view.paint(BOLD, &printable(&section.title())));
        text += &table(&section.table(report.is_by_owner), view);
        text += "\n";
        for (label, figure) in section.totals() {
            let _ = writeln!(text, "{} {figure}", view.paint(BOLD, &format!("{label:<14}")));
        }
        text += &changes(section, view);
        text += "\n";
    }
    let mut notes: Vec<_> = report.sections.iter().flat_map(Section::notes).collect();
    notes.sort_by(|a, b| b.cmp(a));
    notes.dedup();
    let closing = report.grand_total().or(report.sections.is_empty().then(|| NOTHING_TO_PRICE.to_owned()));
    for line in closing.into_iter().chain(notes) {
        let _ = writeln!(text, "{line}");
    }
    text + &summary::coverage(report.analyses)
}

fn table(table: &Table, view: &View) -> String {
    let names: Vec<_> = table.rows.iter().map(|row| printable(&row.name)).collect();
    let fitting = names.iter().map(|name| name.width()).filter(|width| *width <= WIDEST_NAME);
    let name_width = fitting.fold(table.subject.len(), usize::max);
    let widths = table.columns.iter().enumerate().map(|(position, column)| {
        table.rows.iter().map(|row| row.cells[position].len()).fold(column.heading.len(), usize::max)
    });
    let widths: Vec<_> = widths.collect();
    let line = |name: &str, cells: Vec<&String>| {
        let mut line = match name_width.checked_sub(name.width()) {
            Some(padding) => format!("{name}{:padding$}", ""),
            None => format!("{name}\n{:name_width$}", ""),
        };
        for ((cell, column), &width) in cells.into_iter().zip(&table.columns).zip(&widths) {
            line += &if column.is_figure { format!("  {cell:>width$}") } else { format!("  {cell:<width$}") };
        }
        line
    };
    let mut heading = line(table.subject, table.columns.iter().map(|column| &column.heading).collect());
    if table.rows.iter().any(|row| !row.assumed.is_empty()) {
        let _ = write!(heading, "  {:BAR_CELLS$}  Assumed", "");
    }
    let mut text = view.paint(DIM, &heading) + "\n";
    for (row, name) in table.rows.iter().zip(&names) {
        let bar = bar(row.bar);
        let mut line = format!("{}  {}", line(name, row.cells.iter().collect()), view.paint(BAR_STYLE, &bar));
        if !row.assumed.is_empty() {
            let padding = BAR_CELLS - bar.chars().count();
            let _ = write!(line, "{:padding$}  {}", "", view.paint(DIM, &row.assumed));
        }
        let _ = writeln!(text, "{}", line.trim_end());
    }
    text
}

fn bar(share: f64) -> String {
    let eighths = (share * (BAR_CELLS * EIGHTHS.len()) as f64).ceil() as usize;
    "█".repeat(eighths / EIGHTHS.len()) + EIGHTHS[eighths % EIGHTHS.len()]
}

fn changes(section: &Section, view: &View) -> String {
    let mut text = String::new();
    for (title, changes) in section.change_lists() {
        let _ = writeln!(text, "\n{}", view.paint(BOLD, title));
        for change in changes.iter().take(MOST_CHANGES) {
            let _ =
                writeln!(text, "  {}: {}", view.paint(BOLD, &printable(&change.subject)), printable(&change.action));
            let _ = writeln!(text, "    {}    {}", view.paint(DIM, "saves"), section.saving(change));
            let _ = writeln!(text, "    {} {}", view.paint(DIM, "gives up"), change.gives_up);
        }
        if changes.len() > MOST_CHANGES {
            let _ = writeln!(text, "  and {} smaller; `--format markdown` lists all", changes.len() - MOST_CHANGES);
        }
    }
    text
}
