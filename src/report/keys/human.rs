//! `keys --details` and `keys --derive`: all that is known about each key, for a terminal.

use std::fmt::Write;

use super::{field, places, unknown_sites, whereabouts};
use crate::analysis::Analysis;
use crate::base::wording::{self, printable};
use crate::keyspace::{Key, Use};
use crate::redis::pattern::Nature;
use crate::report::columns::{self, Column};
use crate::report::{BOLD, DIM, View, summary};

const MAX_PLACES: usize = 3;

/// With `derive`, shows every place, and where each pattern's text and placeholders come from.
pub(crate) fn render(analyses: &[Analysis], view: &View, is_wanted: &dyn Fn(&Key) -> bool, derive: bool) -> String {
    let mut text = String::new();
    for analysis in analyses {
        for key in analysis.keyspace.families().filter(|key| is_wanted(key)) {
            text += &describe(analysis, key, view, derive);
        }
        let unknown = unknown_sites(analysis);
        if !unknown.is_empty() && !derive {
            text +=
                &format!("{}\n", view.paint(BOLD, "Calls with an unknown key (name one with `keylint: key[pattern]`)"));
            for it in unknown {
                let written = analysis
                    .project()
                    .snippet(it.key_span)
                    .lines()
                    .next()
                    .unwrap_or_default()
                    .chars()
                    .take(60)
                    .collect::<String>();
                let _ = writeln!(
                    text,
                    "  {}  {} {}",
                    view.line(analysis.project(), it.call.site),
                    it.call.command.name,
                    printable(&written)
                );
            }
            text += "\n";
        }
        if !analysis.keyspace.gaps.is_empty() && !derive {
            text += &format!("{}\n", view.paint(BOLD, "Gaps (`keylint keys --why FILE:LINE` explains one)"));
            for gap in &analysis.keyspace.gaps {
                let _ = writeln!(text, "  {}  {}", view.line(analysis.project(), gap.span), gap.cause.text());
            }
            text += "\n";
        }
    }
    text + &summary::coverage(analyses)
}

fn describe(analysis: &Analysis, key: &Key, view: &View, derive: bool) -> String {
    let project = analysis.project();
    let facts =
        [key.type_name().map(str::to_owned), key.is_stored().then(|| key.lifetime_text()), whereabouts(analysis, key)];
    let facts: Vec<_> = facts.into_iter().flatten().collect();
    let heading = format!("{}  {}", view.paint(BOLD, &key.pattern.to_string()), printable(&facts.join(", ")))
        .trim_end()
        .to_owned()
        + "\n";
    let mut rows = Vec::new();
    let mut row = |name: &str, body: String| {
        if !body.is_empty() {
            rows.push([name.to_owned(), body]);
        }
    };
    row("about", key.declaration.as_ref().and_then(|it| it.doc.clone()).unwrap_or_default());
    row("declared", key.declaration.as_ref().map(|it| view.line(project, it.span)).unwrap_or_default());
    row("unknown", key.doubt.map(|(span, cause)| format!("{}: {cause}", view.line(project, span))).unwrap_or_default());
    for (name, values) in key.known_values() {
        let values: Vec<_> = values.iter().map(|value| format!("`{value}`")).collect();
        row(
            "values",
            format!("{{{name}}} is given {}", if derive { values.join(", ") } else { wording::listed(&values) }),
        );
    }
    let fields: Vec<_> = key.fields.iter().map(field).collect();
    row("fields", if derive { fields.join(", ") } else { wording::listed(&fields) });
    row("holds", key.value.as_ref().and_then(|value| value.format).unwrap_or_default().to_owned());
    for (name, is_read) in [("writers", false), ("readers", true)] {
        let places = places(analysis, key, is_read);
        let place = |it: &&Use| format!("{} {}", view.line(project, it.anchor), it.call.command.name);
        if derive {
            places.iter().for_each(|it| row(&name[..6], place(it) + &route(analysis, it, view)));
        } else {
            let more = (places.len() > MAX_PLACES).then(|| format!("{} more", places.len() - MAX_PLACES));
            row(name, places.iter().take(MAX_PLACES).map(place).chain(more).collect::<Vec<_>>().join(", "));
        }
    }
    if derive {
        let mut sources: Vec<_> = key.uses.iter().flat_map(|it| it.sources.iter().copied()).collect();
        sources.sort_by_key(|&span| project.order(span));
        sources.dedup();
        sources
            .into_iter()
            .for_each(|span| row("text", format!("`{}` at {}", project.snippet(span), view.line(project, span))));
        for hole in key.pattern.holes() {
            let size = hole.bytes.map(|bytes| format!(", {}", wording::counted(bytes, "byte"))).unwrap_or_default();
            let count = hole.count.map(|count| format!(", {}", wording::counted(count, "value"))).unwrap_or_default();
            row("part", format!("{{{}}} {}{size}{count}", hole.name, nature(hole.nature)));
        }
    }
    let columns = [Column::left(2).at_least(8).painted(DIM), Column::left(1)];
    heading + &columns::render(&columns, rows, view) + "\n"
}

/// The calls between the place that supplies a key and the client.
pub(super) fn route(analysis: &Analysis, it: &Use, view: &View) -> String {
    let steps = it.call.route().skip_while(|call| **call != it.anchor).skip(1);
    steps.map(|&call| format!(" → {}", view.line(analysis.project(), call))).collect()
}

pub(super) fn nature(nature: Nature) -> &'static str {
    match nature {
        Nature::Varying => "varies at run time",
        Nature::Config => "is configuration",
        Nature::Finite | Nature::RecordField => "is one of a few values",
        Nature::Bucket => "is a bucket",
        Nature::Clock => "comes from the clock",
        Nature::Random => "is random",
        Nature::Digest => "is a digest",
        Nature::Document => "is a serialised value",
        Nature::Joined => "is a joined list",
    }
}
