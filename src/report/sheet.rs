//! Keeps a project's text as text inside a CSV file.

use crate::base::wording::printable;

pub(super) fn row<'c>(cells: impl IntoIterator<Item = &'c str>) -> String {
    cells.into_iter().map(cell).collect::<Vec<_>>().join(",") + "\r\n"
}

/// An apostrophe keeps a spreadsheet from reading text as a formula. Some split rows at `;`, so text after one counts.
fn cell(text: &str) -> String {
    let defuse = |part: &str| {
        let is_formula =
            part.trim_start_matches(|c: char| c.is_whitespace() || c == '"').starts_with(['=', '+', '-', '@']);
        format!("{}{part}", if is_formula { "'" } else { "" })
    };
    let text = printable(text).split(';').map(defuse).collect::<Vec<_>>().join(";");
    if text.contains([',', '"', ';']) { format!("\"{}\"", text.replace('"', "\"\"")) } else { text }
}
