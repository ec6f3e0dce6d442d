//! `verify --format html`: one page, with a treemap of the families.

use std::fmt::Write;

use super::outline::{Kind, Table};
use super::{Family, Report};
use crate::base::wording::bytes;
use crate::redis::commands::DataType::{Hash, Json, List, Set, Stream, String as Text, Zset};
use crate::report::page::{self, Area, escaped, scrolling};

pub(crate) fn render(report: &Report) -> String {
    let mut page = format!("{}<h2>{}</h2>\n<dl>\n", page::start(), escaped(&report.title()));
    report
        .totals()
        .iter()
        .for_each(|(label, figure)| _ = writeln!(page, "<dt>{label}</dt><dd>{}</dd>", escaped(figure)));
    let areas: Vec<_> = report.families().iter().filter_map(area).collect();
    let hatching = areas.iter().any(|area| area.is_hatched).then_some("unexplained");
    let _ = write!(page, "</dl>\n{}", page::treemap(&areas, hatching));
    report.tables().iter().for_each(|it| _ = write!(page, "<h3>{}</h3>\n{}", it.title, table(it)));
    report.notes().iter().for_each(|note| _ = writeln!(page, r#"<p class="note">{}</p>"#, prose(note)));
    page
}

fn area(family: &Family) -> Option<Area> {
    let size = family.tally.bytes.filter(|&size| size > 0)?;
    let commonest = family.tally.types.first().map(|(kind, _)| kind.as_str());
    let kind = [Text, Hash, List, Set, Zset, Stream, Json].into_iter().find(|it| commonest == Some(it.reply_of_type()));
    let (name, kind) = (family.pattern.to_string(), kind.map_or("other", |it| it.name()));
    Some(Area { name, bytes: size, figure: bytes(size), kind, is_hatched: family.subject.is_none() })
}

fn table(table: &Table) -> String {
    let class = |kind: Kind| if kind == Kind::Figure { r#" class="figure""# } else { "" };
    let headings: String =
        table.columns.iter().map(|(heading, kind)| format!("<th{}>{heading}</th>", class(*kind))).collect();
    let mut rows = format!("<tr>{headings}</tr>\n");
    for row in &table.rows {
        let cells = row.iter().zip(&table.columns).map(|(cell, (_, kind))| match kind {
            Kind::Name => format!("<td><code>{}</code></td>", escaped(cell)),
            Kind::Prose => format!("<td>{}</td>", prose(cell)),
            Kind::Figure | Kind::Text => format!("<td{}>{}</td>", class(*kind), escaped(cell)),
        });
        let _ = writeln!(rows, "<tr>{}</tr>", cells.collect::<String>());
    }
    scrolling(&rows)
}

fn prose(text: &str) -> String {
    let part = |(position, part): (usize, &str)| {
        if position % 2 == 1 { format!("<code>{}</code>", escaped(part)) } else { escaped(part) }
    };
    text.split('`').enumerate().map(part).collect()
}
