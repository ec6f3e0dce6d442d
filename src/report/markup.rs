//! Keeps a project's text as text inside Markdown.

use crate::base::wording;

/// A code span that is safe in a table cell, whatever the text holds.
pub(crate) fn code(text: &str) -> String {
    let text = wording::printable(text);
    // A table ends a cell at a pipe even inside code, and a backslash before it would undo the escape.
    if text.contains("\\|") {
        return format!("<code>{}</code>", self::text(&text));
    }
    fenced(&text.replace('|', "\\|"))
}

/// A code span outside a table, for printable text.
pub(super) fn fenced(text: &str) -> String {
    let fence = "`".repeat(text.split(|c| c != '`').map(str::len).max().unwrap_or(0) + 1);
    let padding = if text.starts_with(['`', ' ']) || text.ends_with(['`', ' ']) { " " } else { "" };
    format!("{fence}{padding}{text}{padding}{fence}")
}

/// Plain text on one line, with no markup, link or mention in it.
pub(crate) fn text(text: &str) -> String {
    let escaped = |c: char| match c {
        '@' => "@\u{200b}".to_owned(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '&' | '#' | '~' | '$' | '!' | ':' => {
            format!("&#{};", c as u32)
        }
        _ => c.to_string(),
    };
    wording::printable(&text.replace(['\r', '\n'], " ")).chars().map(escaped).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_leave_its_cell_or_its_code_span() {
        assert_eq!(code("a|b`c"), "``a\\|b`c``");
        assert_eq!(code("a\\|b"), "<code>a&#92;&#124;b</code>");
        assert_eq!(text("<b>@all\n"), "&#60;b&#62;@\u{200b}all ");
    }
}
