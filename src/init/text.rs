//! The text of a drafted `keylint.toml`. What the code does not show is a comment, or is marked to be checked.

use std::collections::BTreeMap;

use super::{Detail, can_be_written};
use crate::analysis::Analysis;
use crate::base::Name;
use crate::base::wording::{self, printable};
use crate::keyspace::estimate::{ASSUMED_KEYS, Basis};
use crate::keyspace::{Key, Lifetime};
use crate::redis::commands::DataType;
use crate::trace::{Datum, Kind};

const PREAMBLE: &str = include_str!("preamble.toml");
const LONGEST_INT: u64 = 20;

pub(super) fn render(analysis: &Analysis, keys: &[(&Key, Detail)]) -> String {
    let mut text = format!("{PREAMBLE}\n[placeholders]\n{}", placeholders(analysis, keys));
    for &(key, detail) in keys {
        text += &format!("\n{}\n", declaration(analysis, key, detail).join("\n"));
    }
    if !analysis.unmodelled.is_empty() {
        let libraries = wording::listed(&analysis.unmodelled);
        text += &format!("\n# TODO: declare the keys that {libraries} may write, with `external = true`.\n");
    }
    text
}

fn placeholders(analysis: &Analysis, keys: &[(&Key, Detail)]) -> String {
    let holes = keys.iter().flat_map(|(key, _)| key.pattern.holes());
    let open = holes.filter(|hole| hole.varies() && hole.count.is_none() && !hole.name.is_empty());
    let undeclared = open.filter(|hole| !analysis.schema.placeholders.contains_key(hole.name.as_str()));
    let by_name: BTreeMap<_, _> = undeclared.map(|hole| (&hole.name, hole.bytes)).collect();
    let line = |(name, bytes): (&Name, Option<u64>)| {
        let (size, question) = if bytes.is_some() { ("", "?") } else { (", bytes = 8", ", and how long?") };
        comment(&format!("{} = {{ count = {}{size} }}  # TODO: how many{question}", quoted(name), count(ASSUMED_KEYS)))
            + "\n"
    };
    by_name.into_iter().map(line).collect()
}

fn declaration(analysis: &Analysis, key: &Key, detail: Detail) -> Vec<String> {
    let project = analysis.project();
    let writer = key.library().map(|title| format!("by {title}, set up ")).unwrap_or_default();
    let mut lines = vec![comment(&format!("Written {writer}in {}", project.path(key.home().file)))];
    if detail == Detail::Comment {
        lines.push(comment("Left as a comment: declared as it stands, it would not agree with `keylint check`."));
    }
    let stated = |line: String, is_stated: bool| if is_stated { line } else { comment(&line) };
    let (is_declared, is_full) = (detail != Detail::Comment, detail == Detail::Full);
    lines.push(stated(format!("[keys.{}]", quoted(&key.pattern.to_string())), is_declared));
    lines.extend(key.data_type.map(|it| stated(format!("type = \"{}\"", it.name()), is_declared)));

    // A library's TTL and sizes follow its settings, which a copy here would overrule.
    let is_full = is_full && key.library().is_none();
    match (key.lifetime, key.ttl_millis.filter(|&millis| (1..=i64::MAX as u64).contains(&millis))) {
        (Lifetime::Always, Some(millis)) => {
            lines.push(stated(format!("ttl = \"{}\"", wording::duration(millis)), is_full))
        }
        (Lifetime::Always, None) => lines.push(comment("ttl = \"1d\"  # TODO: it has a TTL; how long?")),
        (Lifetime::Sometimes, _) => lines.push(comment("Only some writes give it a TTL.")),
        (Lifetime::Never, _) if key.is_family() => lines.push(comment("The code gives it no TTL.")),
        (Lifetime::Never | Lifetime::Unknown, _) => {}
    }
    if key.estimate(&analysis.schema).count_basis == Basis::Assumed {
        lines.push(comment(&format!(
            "count = {}  # TODO: how many keys? Or count its placeholders",
            count(ASSUMED_KEYS)
        )));
    }
    let has_fields = key.is(DataType::Hash) || key.is(DataType::Stream);
    if key.data_type.is_some_and(DataType::is_collection) && key.known_elements().is_none() {
        lines.push(comment("elements = 10  # TODO: how many in one key? Only if something bounds them"));
    }
    if has_fields {
        // A declaration would replace what the code shows about a run-time name or a field's TTL.
        let is_record =
            key.fields.iter().all(|it| it.name.as_literal().is_some() && can_be_written(&it.name) && !it.expires);
        let fields =
            key.fields.iter().map(|it| format!("fields.{} = {}", quoted(&it.name.to_string()), size(&it.value)));
        lines.extend(fields.map(|line| stated(line, is_full && is_record)));
    } else {
        lines.push(stated(format!("value = {}", size(&key.value.clone().unwrap_or_default())), is_full));
    }
    lines
}

fn size(datum: &Datum) -> String {
    let bytes = datum.bytes.filter(|&bytes| i64::try_from(bytes).is_ok());
    let is_integer =
        matches!(datum.kind, Kind::Int | Kind::Flag) && bytes.is_none_or(|it| (1..=LONGEST_INT).contains(&it));
    let format = match datum.format {
        Some("JSON") => "json",
        None if is_integer => "int",
        _ => "text",
    };
    let doubt = if datum.literal.is_some() { "" } else { "  # TODO: check this estimate" };
    match (bytes, format) {
        (Some(bytes), "text") => format!("{bytes}{doubt}"),
        (Some(bytes), _) => format!("{{ bytes = {bytes}, format = \"{format}\" }}{doubt}"),
        (None, "int") => "\"int\"".to_owned(),
        (None, _) => format!("{{ format = \"{format}\" }}  # TODO: bytes = ?"),
    }
}

fn comment(line: &str) -> String {
    format!("# {}", printable(line))
}

fn quoted(name: &str) -> String {
    toml_edit::Key::new(name).to_string()
}

fn count(count: u64) -> String {
    wording::number(count).replace(',', "_")
}
