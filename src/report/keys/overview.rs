//! `keys` for a terminal: a line for each family, grouped by how the patterns begin.

use std::collections::BTreeMap;

use super::{unknown_sites, whereabouts};
use crate::analysis::Analysis;
use crate::base::wording::{counted, printable};
use crate::keyspace::{Key, Lifetime};
use crate::redis::pattern::{Part, SEPARATORS};
use crate::report::columns::{self, Column};
use crate::report::{BOLD, DIM, View, summary};

/// Fewer keys with one beginning are listed with the others.
const FEWEST_IN_GROUP: usize = 3;

pub(crate) fn render(analyses: &[Analysis], view: &View) -> String {
    let mut text = String::new();
    for analysis in analyses {
        let mut groups: BTreeMap<String, Vec<&Key>> = BTreeMap::new();
        let shared = shared_start(analysis);
        analysis.keyspace.families().for_each(|key| groups.entry(beginning(key, &shared)).or_default().push(key));
        let (large, small): (Vec<_>, Vec<_>) = groups.into_iter().partition(|(_, keys)| keys.len() >= FEWEST_IN_GROUP);
        let others: Vec<_> = small.into_iter().flat_map(|(_, keys)| keys).collect();
        let last = if large.is_empty() { "Keys" } else { "Other keys" };
        let large = large.into_iter().map(|(beginning, keys)| (format!("{}…", printable(&beginning)), keys));
        for (heading, keys) in large.chain([(last.to_owned(), others)]).filter(|(_, keys)| !keys.is_empty()) {
            let layout =
                [Column::left(2), Column::left(2), Column::left(2), Column::left(2), Column::left(2).painted(DIM)];
            let table = columns::render(&layout, keys.iter().map(|key| row(analysis, key, view)), view);
            text += &format!("{} ({})\n{table}\n", view.paint(BOLD, &heading), keys.len());
        }
    }
    let lost = analyses.iter().map(|it| unknown_sites(it).len() + it.keyspace.gaps.len()).sum::<usize>();
    if !text.is_empty() || lost > 0 {
        let more = if lost > 0 {
            format!(", and {} where keylint lost track", counted(lost as u64, "place"))
        } else {
            String::new()
        };
        text += &format!("`--details` adds fields, writers and readers{more}.\n");
    }
    text + &summary::coverage(analyses)
}

fn row(analysis: &Analysis, key: &Key, view: &View) -> [String; 5] {
    let is_written = key.declaration.is_some() || key.uses.iter().any(|it| it.creates());
    let lifetime = if is_written || key.lifetime != Lifetime::Unknown {
        key.lifetime_text()
    } else {
        "not written here".to_owned()
    };
    let count = &key.evidence.keys;
    let population = match count.number {
        Some(number) => counted(number, "key"),
        None if count.is_large().is_none() => "count unknown".to_owned(),
        None => count.population.name().to_owned(),
    };
    let doubt = key.doubt.map(|(span, _)| format!("gap at {}", view.line(analysis.project(), span)));
    let notes: Vec<_> = [view.line(analysis.project(), key.home())]
        .into_iter()
        .chain(whereabouts(analysis, key))
        .chain(doubt)
        .collect();
    [key.pattern.to_string(), key.type_name().unwrap_or("-").to_owned(), lifetime, population, notes.join(", ")]
}

/// The first word of most keys, if they have the same. It is the application's prefix, and tells no keys apart.
fn shared_start(analysis: &Analysis) -> String {
    let mut counts = BTreeMap::new();
    analysis.keyspace.families().for_each(|key| *counts.entry(beginning(key, "")).or_insert(0) += 1);
    let all: usize = counts.values().sum();
    counts.into_iter().find(|&(_, count)| 3 * count > 2 * all && count > 4 * FEWEST_IN_GROUP).unwrap_or_default().0
}

/// A pattern up to the end of its first word after `shared`, with placeholders unnamed.
fn beginning(key: &Key, shared: &str) -> String {
    let parts = key.pattern.parts().iter().map(|part| if let Part::Text(text) = part { text.as_str() } else { "{}" });
    let text: String = parts.collect();
    let from = if text.starts_with(shared) { shared.len() } else { 0 };
    let word = text[from..].find(char::is_alphabetic).map_or(text.len(), |at| from + at);
    text[..text[word..].find(SEPARATORS).map_or(text.len(), |at| word + at + 1)].to_owned()
}
