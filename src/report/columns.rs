//! Tables for a terminal: aligned columns with no borders.

use comfy_table::{CellAlignment, ColumnConstraint, ContentLineStyle, Table, TableStyle, Width};

use super::View;
use crate::base::wording::printable;

/// Marks where cells meet, so that they can be painted after the layout. No printable text holds it.
const CELL_BORDER: char = '\x1f';
/// Longer cells are cut. comfy-table overflows at 65,535 columns, and a character can take two.
const MOST_CHARACTERS: usize = 30_000;

#[derive(Clone, Copy)]
pub(crate) struct Column {
    alignment: CellAlignment,
    /// The spaces before the column.
    gap: u16,
    least_width: u16,
    style: Option<&'static str>,
}

impl Column {
    pub const fn left(gap: u16) -> Self {
        Self { alignment: CellAlignment::Left, gap, least_width: 0, style: None }
    }

    pub const fn right(gap: u16) -> Self {
        Self { alignment: CellAlignment::Right, ..Self::left(gap) }
    }

    pub const fn at_least(self, least_width: u16) -> Self {
        Self { least_width, ..self }
    }

    pub const fn painted(self, style: &'static str) -> Self {
        Self { style: Some(style), ..self }
    }

    fn paint(self, cell: &str, view: &View) -> String {
        let (indent, rest) = cell.split_at(cell.len() - cell.trim_start().len());
        let (text, padding) = rest.split_at(rest.trim_end().len());
        match self.style {
            Some(style) if !text.is_empty() => format!("{indent}{}{padding}", view.paint(style, text)),
            _ => cell.to_owned(),
        }
    }
}

/// A line for each row, padded to the table's width. Control characters in a cell are escaped.
pub(crate) fn lines<Row>(columns: &[Column], rows: impl IntoIterator<Item = Row>, view: &View) -> Vec<String>
where
    Row: IntoIterator<Item: AsRef<str>>,
{
    let mut table = Table::new();
    table.load_style(TableStyle::new().content_lines(ContentLineStyle::none().junction(CELL_BORDER)));
    for row in rows {
        table.add_row(row.into_iter().map(|cell| cell_text(cell.as_ref())));
    }
    for (laid_out, column) in table.column_iter_mut().zip(columns) {
        laid_out.set_padding((column.gap, 0));
        laid_out.set_constraint(ColumnConstraint::LowerBoundary(Width::Fixed(column.gap + column.least_width)));
        laid_out.set_cell_alignment(column.alignment);
    }
    let paint = |line: String| line.split(CELL_BORDER).zip(columns).map(|(cell, it)| it.paint(cell, view)).collect();
    table.lines().map(paint).collect()
}

/// The same lines as one text, without trailing spaces.
pub(crate) fn render<Row>(columns: &[Column], rows: impl IntoIterator<Item = Row>, view: &View) -> String
where
    Row: IntoIterator<Item: AsRef<str>>,
{
    lines(columns, rows, view).iter().map(|line| format!("{}\n", line.trim_end())).collect()
}

fn cell_text(text: &str) -> String {
    let text = printable(text);
    match text.char_indices().nth(MOST_CHARACTERS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Severity;
    use crate::report::DIM;

    const COLUMNS: [Column; 3] = [Column::left(0).painted(DIM), Column::right(2).at_least(3), Column::left(1)];

    fn view(has_color: bool) -> View {
        View { folder: Default::default(), has_color, min_severity: Severity::Info }
    }

    #[test]
    fn wide_characters_escapes_and_colour_keep_the_columns_aligned() {
        let rows = [["名前", "1", "a"], ["\x1f", "22", ""], ["", "3", "c"]];
        assert_eq!(render(&COLUMNS, rows, &view(false)), "名前      1 a\n\\u{1f}   22\n          3 c\n");
        assert_eq!(lines(&COLUMNS, rows, &view(true))[0], "\x1b[2m名前\x1b[0m      1 a");
    }

    #[test]
    fn a_cell_wider_than_a_column_can_be_is_cut() {
        let text = render(&COLUMNS, [["a", "1", &"名".repeat(100_000)]], &view(false));
        assert_eq!(text, format!("a    1 {}…\n", "名".repeat(MOST_CHARACTERS)));
    }
}
