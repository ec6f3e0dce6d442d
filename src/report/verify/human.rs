//! `verify` for a terminal.

use std::fmt::Write;

use super::{escaped, origin};
use crate::base::wording::{bytes, counted, listed, number, printable};
use crate::live::{Row, Survey, Tally};
use crate::report::columns::{self, Column};
use crate::report::{BOLD, DIM, View};

/// The list is sorted by size, and JSON gives it whole.
const MOST_UNEXPLAINED: usize = 15;

pub(crate) fn render(survey: &Survey, view: &View) -> String {
    let mut text = format!("{}\n", view.paint(BOLD, &printable(&title(survey))));
    text += &details(overview(survey), view);

    let (seen, unseen): (Vec<_>, Vec<_>) = survey.rows.iter().partition(|row| row.tally.sampled > 0);
    for row in seen {
        let _ = writeln!(text, "\n{}", view.paint(BOLD, &printable(&row.subject.key.pattern.to_string())));
        text += &details(pattern(row, view), view);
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

    for (pattern, tally) in survey.unexplained.iter().take(MOST_UNEXPLAINED) {
        let name = view.paint(BOLD, &printable(&pattern.to_string()));
        let _ = writeln!(text, "\n{name} is unexplained: no code or schema names it");
        text += &details([vec![("measured", measured(tally))], traits(tally, None)].concat(), view);
    }
    if let Some(rest) = survey.unexplained.len().checked_sub(MOST_UNEXPLAINED).filter(|&rest| rest > 0) {
        let _ = writeln!(text, "\n`--format json` lists {} more.", counted(rest as u64, "unexplained pattern"));
    }
    let notes = notes(survey);
    if notes.is_empty() { text } else { format!("{text}\n{}\n", notes.join("\n")) }
}

fn title(survey: &Survey) -> String {
    let version = survey.facts.version.as_deref().unwrap_or("a server of unknown version");
    let cluster = if survey.facts.is_cluster {
        format!(", a cluster of {}", counted(survey.primaries as u64, "primary"))
    } else {
        String::new()
    };
    format!("Store {}, on {version}{cluster}", survey.store.name)
}

fn overview(survey: &Survey) -> Vec<(&'static str, String)> {
    let share = percent(survey.sampled, survey.total_keys);
    let mut lines =
        vec![("sample", format!("{} of {} ({share})", number(survey.sampled), counted(survey.total_keys, "key")))];
    if let Some(memory) = survey.facts.memory {
        let limit =
            if memory.limit > 0 { format!("of {}", bytes(memory.limit)) } else { "with no maxmemory".to_owned() };
        lines.push(("memory", format!("{} used {limit}", bytes(memory.used))));
        let (ratio, resident, fragmented) =
            (memory.fragmentation_ratio(), bytes(memory.resident), bytes(memory.fragmented));
        lines.push((
            "fragmentation",
            format!("{ratio:.2}: {resident} resident, {fragmented} of it in the allocator's gaps"),
        ));
    }
    lines.extend(survey.facts.eviction_policy.clone().map(|policy| ("eviction", policy)));
    lines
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
    let shares = |counts: &[(String, u64)]| match counts {
        [(only, _)] => only.clone(),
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
        let surprise = predicted_encoding.filter(|it| it != commonest).map(|it| format!(" (predicted {it})"));
        lines.push(("encoding", shares(&tally.encodings) + &surprise.unwrap_or_default()));
    }
    for (position, (name, size)) in tally.biggest.iter().enumerate() {
        lines.push((if position == 0 { "biggest" } else { "" }, format!("{}  \"{}\"", bytes(*size), escaped(name))));
    }
    lines
}

fn notes(survey: &Survey) -> Vec<String> {
    let refusals = survey.missing.iter().map(|missing| {
        let extent = if missing.is_partial { " for some keys" } else { "" };
        format!("{} was refused{extent}. Missing: {}.", missing.command, missing.lacks)
    });
    let mut notes: Vec<_> = refusals.collect();
    let (found, configured) = (survey.facts.model.server, survey.store.model.server);
    if !survey.facts.is_modelled {
        notes.push(format!("This server's version has no model of its own, and is taken to be {found}."));
    }
    if found != configured && survey.model.server == found {
        notes.push(format!(
            "Predictions here are for {found}, but `check` and `cost` assume {configured}: set `server`."
        ));
    }
    notes
}

fn details(lines: Vec<(&str, String)>, view: &View) -> String {
    let columns = [Column::left(2).at_least(14).painted(DIM), Column::left(1)];
    columns::render(&columns, lines.iter().map(|(label, text)| [*label, text]), view)
}

/// Never rounds to all or none.
fn percent(part: u64, whole: u64) -> String {
    match part as f64 / whole.max(1) as f64 * 100.0 {
        _ if part >= whole => "100%".to_owned(),
        share if share > 99.0 => "over 99%".to_owned(),
        share if share < 1.0 && part > 0 => "under 1%".to_owned(),
        share => format!("{share:.0}%"),
    }
}
