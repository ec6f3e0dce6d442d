//! `verify --details`: a block for each family, with what was measured against what was predicted.

use std::fmt::Write;

use super::{escaped, origin, percent};
use crate::base::Name;
use crate::base::wording::{bytes, counted, listed, number, printable};
use crate::live::{Row, Survey, Tally};
use crate::report::columns::{self, Column};
use crate::report::{BOLD, DIM, View};

pub(super) fn render(survey: &Survey, view: &View) -> String {
    let mut text = String::new();
    let (seen, unseen): (Vec<_>, Vec<_>) = survey.rows.iter().partition(|row| row.tally.sampled > 0);
    for row in seen {
        let _ = writeln!(text, "\n{}", view.paint(BOLD, &printable(&row.subject.key.pattern.to_string())));
        text += &labelled(pattern(row, view), view);
    }
    if !unseen.is_empty() {
        let absence =
            if unseen.iter().all(|row| row.tally.is_exact) { "Not on the server" } else { "Not in the sample" };
        let _ = writeln!(text, "\n{}", view.paint(BOLD, absence));
    }
    for row in unseen {
        let (verb, span) = origin(row.subject);
        let place = view.line(row.subject.analysis.project(), span);
        let _ = writeln!(text, "  {}, {verb} at {place}", printable(&row.subject.key.pattern.to_string()));
    }

    for (pattern, tally) in &survey.unexplained {
        let name = view.paint(BOLD, &printable(&pattern.to_string()));
        let _ = writeln!(text, "\n{name} is unexplained: no code or schema names it");
        text += &labelled([vec![("measured", measured(tally))], traits(tally, None)].concat(), view);
    }
    text
}

fn pattern(row: &Row, view: &View) -> Vec<(&'static str, String)> {
    let (verb, span) = origin(row.subject);
    let writer = row.subject.key.library().map(|title| format!(", by {title}")).unwrap_or_default();
    let mut lines =
        vec![(verb, view.line(row.subject.analysis.project(), span) + &writer), ("measured", measured(&row.tally))];
    if let Some(prediction) = &row.prediction {
        let keys = prediction.count.map_or("as many keys".to_owned(), |count| counted(count, "key"));
        let mut line = format!("{} for {keys}", bytes(prediction.bytes));
        if let Some(measured) = row.tally.bytes.filter(|_| prediction.bytes > 0) {
            let _ = write!(line, "; the server has {:+.0}%", (measured as f64 / prediction.bytes as f64 - 1.0) * 100.0);
        }
        if !prediction.assumed.is_empty() {
            let _ = write!(line, " ({} assumed)", listed(&prediction.assumed));
        }
        lines.push(("predicted", line));
    }
    [lines, traits(&row.tally, row.prediction.as_ref().map(|it| it.encoding))].concat()
}

fn measured(tally: &Tally) -> String {
    let size = tally.bytes.map(|total| format!("{} in ", bytes(total))).unwrap_or_default();
    let grounds = format!(" ± {}, from {} sampled", number(tally.margin), number(tally.sampled));
    format!("{size}{}{}", counted(tally.count, "key"), if tally.is_exact { "" } else { &grounds })
}

fn traits(tally: &Tally, predicted_encoding: Option<&str>) -> Vec<(&'static str, String)> {
    let shares = |counts: &[(Name, u64)]| match counts {
        [(only, _)] => only.to_string(),
        _ => counts
            .iter()
            .map(|(word, count)| format!("{word} {}", percent(*count, tally.count)))
            .collect::<Vec<_>>()
            .join(", "),
    };
    let mut lines = Vec::from_iter(tally.without_ttl.map(|keys| ("no TTL", percent(keys, tally.count))));
    if !tally.types.is_empty() {
        lines.push(("type", shares(&tally.types)));
    }
    if let Some((commonest, _)) = tally.encodings.first() {
        let surprise = predicted_encoding.filter(|it| commonest != it).map(|it| format!(" (predicted {it})"));
        lines.push(("encoding", shares(&tally.encodings) + &surprise.unwrap_or_default()));
    }
    for (position, (name, size)) in tally.biggest.iter().enumerate() {
        lines.push((if position == 0 { "biggest" } else { "" }, format!("{}  \"{}\"", bytes(*size), escaped(name))));
    }
    lines
}

pub(super) fn labelled(lines: Vec<(&str, String)>, view: &View) -> String {
    let columns = [Column::left(2).at_least(14).painted(DIM), Column::left(1)];
    columns::render(&columns, lines.iter().map(|(label, text)| [*label, text]), view)
}
