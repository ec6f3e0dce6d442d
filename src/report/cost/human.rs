//! `cost` for a terminal.

use std::fmt::Write;

use unicode_width::UnicodeWidthStr;

use super::table::{Row, Table};
use super::{NOTHING_TO_PRICE, Report, Section};
use crate::base::wording::printable;
use crate::report::columns::{self, Column};
use crate::report::{BOLD, DIM, View, summary};

const BAR_CELLS: usize = 10;
const EIGHTHS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
/// A longer name gets a line to itself, so that it does not push every row's figures off the screen.
const WIDEST_NAME: usize = 36;
/// The lists are sorted by saving, and the other formats give them whole.
const MOST_CHANGES: usize = 10;
const BAR_STYLE: &str = "36";
const TOTAL_COLUMNS: [Column; 2] = [Column::left(0).at_least(14).painted(BOLD), Column::left(1)];
const CHANGE_COLUMNS: [Column; 2] = [Column::left(4).painted(DIM), Column::left(1)];

pub(crate) fn render(report: &Report, view: &View) -> String {
    let mut text = String::new();
    for section in &report.sections {
        let _ = writeln!(text, "{}\n", view.paint(BOLD, &printable(&section.title())));
        text += &table(&section.table(report.is_by_owner), view);
        text += "\n";
        let totals = section.totals().into_iter().map(|(label, figure)| [label.to_owned(), figure]);
        text += &columns::render(&TOTAL_COLUMNS, totals, view);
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
    let mut columns = vec![Column::left(0)];
    columns.extend(table.columns.iter().map(|it| if it.is_figure { Column::right(2) } else { Column::left(2) }));
    columns.extend([Column::left(2).at_least(BAR_CELLS as u16).painted(BAR_STYLE), Column::left(2).painted(DIM)]);

    let mut heading = vec![table.subject.to_owned()];
    heading.extend(table.columns.iter().map(|column| column.heading.clone()));
    if table.rows.iter().any(|row| !row.assumed.is_empty()) {
        heading.extend([String::new(), "Assumed".to_owned()]);
    }
    let has_own_line = |row: &Row| printable(&row.name).width() > WIDEST_NAME;
    let rows = table.rows.iter().map(|row| {
        let name = if has_own_line(row) { String::new() } else { row.name.clone() };
        [&[name], &row.cells[..], &[bar(row.bar), row.assumed.clone()]].concat()
    });
    let lines = columns::lines(&columns, std::iter::once(heading).chain(rows), view);

    let mut text = view.paint(DIM, lines[0].trim_end()) + "\n";
    for (row, line) in table.rows.iter().zip(&lines[1..]) {
        if has_own_line(row) {
            let _ = writeln!(text, "{}", printable(&row.name));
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
            let saving = section.saving(change);
            text += &columns::render(&CHANGE_COLUMNS, [["saves", &saving], ["gives up", change.gives_up]], view);
        }
        if changes.len() > MOST_CHANGES {
            let _ = writeln!(text, "  and {} smaller; `--format markdown` lists all", changes.len() - MOST_CHANGES);
        }
    }
    text
}
