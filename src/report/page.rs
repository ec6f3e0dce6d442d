//! The parts of an HTML page with no script, which loads nothing.

use std::collections::BTreeSet;
use std::fmt::Write;

use super::treemap::{self, Tile};
use crate::base::wording::printable;

const STYLE: &str = include_str!("page.css");
/// The proportions of `.treemap` in the style sheet.
const FRAME: Tile = Tile { x: 0.0, y: 0.0, width: 5.0, height: 2.0 };
const HEAD: &str = r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Redis memory</title>
"#;

/// One area of a treemap.
pub(super) struct Area {
    pub name: String,
    pub bytes: u64,
    pub figure: String,
    /// A type of key, which is also the class that gives its colour.
    pub kind: &'static str,
    pub is_hatched: bool,
}

pub(super) fn start() -> String {
    format!("{HEAD}<style>\n{STYLE}</style>\n<h1>Redis memory</h1>\n")
}

/// The areas come largest first. `hatching` says what a hatched one stands for.
pub(super) fn treemap(areas: &[Area], hatching: Option<&str>) -> String {
    if areas.is_empty() {
        return String::new();
    }
    let sizes: Vec<_> = areas.iter().map(|area| area.bytes as f64).collect();
    let mut map = "<div class=\"treemap\">\n".to_owned();
    for (Area { name, figure, kind, is_hatched, .. }, tile) in areas.iter().zip(treemap::layout(&sizes, FRAME)) {
        let (name, hatched) = (escaped(name), if *is_hatched { " assumed" } else { "" });
        let [left, width] = [tile.x, tile.width].map(|length| percent(length / FRAME.width));
        let [top, height] = [tile.y, tile.height].map(|length| percent(length / FRAME.height));
        let _ = writeln!(
            map,
            r#"<div class="tile {kind}{hatched}" style="left:{left};top:{top};width:{width};height:{height}" title="{name}: {figure}"><p><b>{figure}</b><code>{name}</code></p></div>"#
        );
    }
    let kinds: BTreeSet<_> = areas.iter().map(|area| (area.kind, area.kind)).collect();
    let legend = kinds.into_iter().chain(hatching.map(|label| ("assumed", label)));
    let legend: String =
        legend.map(|(class, label)| format!(r#"<span><i class="{class}"></i>{label}</span>"#)).collect();
    format!("{map}</div>\n<p class=\"legend\">{legend}</p>\n")
}

pub(super) fn scrolling(rows: &str) -> String {
    format!("<div class=\"scroll\"><table>\n{rows}</table></div>\n")
}

pub(super) fn percent(share: f64) -> String {
    format!("{:.3}%", share * 100.0)
}

/// Safe as an element's text, and inside a quoted attribute.
pub(super) fn escaped(text: &str) -> String {
    let escape = |c: char| if "&<>\"'".contains(c) { format!("&#{};", c as u32) } else { c.to_string() };
    printable(text).chars().map(escape).collect()
}
