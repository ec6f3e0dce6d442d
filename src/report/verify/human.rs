//! `verify` for a terminal.

use std::fmt::Write;

use super::outline::{Kind, Table};
use super::{Report, details};
use crate::base::wording::{number, printable};
use crate::report::columns::{self, Column};
use crate::report::{BOLD, DIM, View};

/// Each table is sorted by size, and `--details` gives it whole.
const MOST_FAMILIES: usize = 30;
const MOST_OTHER_ROWS: usize = 10;

pub(crate) fn render(report: &Report, has_details: bool) -> String {
    let view = report.view;
    let mut text =
        format!("{}\n{}", view.paint(BOLD, &printable(&report.title())), details::labelled(report.totals(), view));
    for (position, table) in report.tables().iter().enumerate() {
        let most = if position == 0 { MOST_FAMILIES } else { MOST_OTHER_ROWS };
        let shown = if has_details { table.rows.len() } else { table.rows.len().min(most) };
        let _ = write!(text, "\n{}\n{}", view.paint(BOLD, table.title), rows(table, shown, position == 0, view));
        if shown < table.rows.len() {
            let _ = writeln!(text, "  and {} more, which `--details` lists", number((table.rows.len() - shown) as u64));
        }
    }
    if has_details {
        text += &details::render(report.survey, view);
    }
    let notes: String = report.notes().iter().map(|note| printable(note) + "\n").collect();
    if notes.is_empty() { text } else { format!("{text}\n{notes}") }
}

/// Prose is too long for a column, so it goes under its row.
fn rows(table: &Table, shown: usize, has_headings: bool, view: &View) -> String {
    let narrow = table.columns.iter().take_while(|(_, kind)| *kind != Kind::Prose).count();
    let column = |(_, kind): &(&str, Kind)| if *kind == Kind::Figure { Column::right(2) } else { Column::left(2) };
    let headings: Vec<_> = table.columns.iter().map(|(heading, _)| heading.to_string()).collect();
    let all = || [&headings].into_iter().chain(&table.rows[..shown]).skip(usize::from(!has_headings));
    let laid_out =
        columns::lines(&table.columns.iter().map(column).collect::<Vec<_>>(), all().map(|row| &row[..narrow]), view);
    let mut text = String::new();
    for (position, (line, row)) in laid_out.iter().zip(all()).enumerate() {
        let line = line.trim_end();
        let _ =
            writeln!(text, "{}", if has_headings && position == 0 { view.paint(DIM, line) } else { line.to_owned() });
        row[narrow..].iter().for_each(|sentence| _ = writeln!(text, "      {}", printable(sentence)));
    }
    text
}
