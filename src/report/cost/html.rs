//! `cost --format html`: one page with no script, which loads nothing.

use std::fmt::Write;

use super::table::Table;
use super::{NOTHING_TO_PRICE, Report, Section, share_of};
use crate::base::wording::bytes;
use crate::keyspace::unit_price::each;
use crate::plan::{Change, Line};
use crate::report::page::{self, Area, escaped, percent, scrolling};

const BARS_LEGEND: &str =
    r#"<p class="legend"><span><i class="now"></i>before</span><span><i class="after"></i>after</span></p>"#;

pub(crate) fn render(report: &Report) -> String {
    let mut page = page::start();
    if let Some(line) = report.grand_total().or(report.sections.is_empty().then(|| NOTHING_TO_PRICE.to_owned())) {
        let _ = writeln!(page, "<p>{line}</p>");
    }
    for section in &report.sections {
        let _ = writeln!(page, "<h2>{}</h2>\n<dl>", escaped(&section.title()));
        for (label, figure) in section.totals() {
            let _ = writeln!(page, "<dt>{label}</dt><dd>{}</dd>", escaped(&figure));
        }
        let _ = write!(page, "</dl>\n{}{}", map(section), table(&section.table(report.is_by_owner)));
        for note in section.notes() {
            let _ = writeln!(page, r#"<p class="note">{}</p>"#, escaped(&note));
        }
        for (title, list) in section.change_lists() {
            let _ = write!(page, "<h3>{title}</h3>\n{BARS_LEGEND}\n{}", changes(section, list));
        }
    }
    page
}

/// Areas must compare like with like: whole patterns if a family has a count, and otherwise one key of each.
fn map(section: &Section) -> String {
    let all = || section.plan.lines.iter().filter(|line| line.bytes() > 0);
    let is_whole = all().all(Line::is_counted) || all().any(|line| line.is_counted() && line.key.is_family());
    let figure = |line: &Line| if is_whole { line.bytes() } else { each(line.bytes(), line.estimate.shape.count) };
    let mut lines: Vec<_> =
        all().filter(|it| if is_whole { it.is_counted() } else { !it.estimate.lacks_elements() }).collect();
    lines.sort_by_key(|line| std::cmp::Reverse(figure(line)));
    let area = |line: &Line| Area {
        name: line.key.pattern.to_string(),
        bytes: figure(line),
        figure: bytes(figure(line)) + if line.is_counted() && is_whole { "" } else { " each" },
        kind: line.type_name(),
        is_hatched: line.has_assumed_count(),
    };
    page::treemap(&lines.into_iter().map(area).collect::<Vec<_>>(), (!is_whole).then_some("no count"))
}

fn table(table: &Table) -> String {
    let class = |is_figure| if is_figure { r#" class="figure""# } else { "" };
    let headings: String =
        table.columns.iter().map(|it| format!("<th{}>{}</th>", class(it.is_figure), it.heading)).collect();
    let has_assumptions = table.rows.iter().any(|row| !row.assumed.is_empty());
    let last_heading = if has_assumptions { "<th>Assumed</th>" } else { "" };
    let mut rows = format!("<tr><th>{}</th>{headings}{last_heading}</tr>\n", table.subject);
    for row in &table.rows {
        let cells = row.cells.iter().zip(&table.columns);
        let cells: String = cells.map(|(cell, column)| format!("<td{}>{cell}</td>", class(column.is_figure))).collect();
        let assumed = if has_assumptions { format!("<td><small>{}</small></td>", row.assumed) } else { String::new() };
        let _ = writeln!(rows, "<tr><td><code>{}</code></td>{cells}{assumed}</tr>", escaped(&row.name));
    }
    scrolling(&rows)
}

fn changes(section: &Section, changes: &[Change]) -> String {
    let counted = changes.iter().filter(|change| section.for_one(change, 0).1.is_none());
    let dearest = counted.map(|change| change.bytes).max().unwrap_or(0);
    let mut rows = "<tr><th>Key</th><th>Change</th><th>Memory</th><th class=\"figure\">Saves</th></tr>\n".to_owned();
    for change in changes {
        let bar = |class: &str, total: u64| {
            let (figure, unit) = section.for_one(change, total);
            let (width, label) = (percent(share_of(total, unit.map_or(dearest, |_| change.bytes))), bytes(figure));
            format!(r#"<div class="bar {class}" style="width:{width}"><span>{label}</span></div>"#)
        };
        let _ = writeln!(
            rows,
            r#"<tr><td><code>{}</code></td><td>{}<br><small>Gives up {}.</small></td><td class="bars">{}{}</td><td class="figure">{}</td></tr>"#,
            escaped(&change.subject),
            escaped(&change.action),
            change.gives_up,
            bar("now", change.bytes),
            bar("after", change.bytes.saturating_sub(change.saving)),
            section.saving(change),
        );
    }
    scrolling(&rows)
}
