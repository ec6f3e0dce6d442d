//! `verify --write-counts`: puts measured counts and sizes into the schema, and changes nothing else in it.

mod editing;

use std::collections::BTreeMap;
use std::path::Path;

use toml_edit::{DocumentMut, InlineTable, Item, Table, TableLike};

use self::editing::{Files, inline, number, set};
use super::{Subject, Survey};
use crate::analysis::Analysis;
use crate::base::error::Result;
use crate::fix::Change;
use crate::keyspace::Key;
use crate::project::CONFIG_NAME;
use crate::project::schema::DEFAULT_STORE;
use crate::project::schema::{Count, Schema};
use crate::project::statistics::Measurement;
use crate::redis::commands::DataType;
use crate::redis::pattern::{Hole, Pattern};
use crate::trace::{Datum, Kind};

/// A placeholder's size holds wherever its name is used, so it is written only if all its uses are this close.
const PLACEHOLDER_SPREAD: u64 = 2;
const LONGEST_INT: u64 = 20;

/// The new text of each file that changes. `config` is the file that `--config` names.
pub(crate) fn changes(survey: &Survey, analyses: &[Analysis], config: Option<&Path>) -> Result<Vec<Change>> {
    let mut files = Files::default();
    for analysis in analyses {
        let own_config = config.map_or_else(|| analysis.project().root.join(CONFIG_NAME), Path::to_owned);
        let measured = measured(survey, analysis);
        for &(key, measurement) in &measured {
            let declared_in = key.declaration.as_ref().map(|it| analysis.project().file(it.span.file).location());
            let document = files.open(declared_in.unwrap_or(&own_config))?;
            if let Some(table) = key_table(document, key, &analysis.config.stores[key.store].name) {
                write_count(table, key, measurement, &analysis.schema);
                write_sizes(table, key, measurement);
            }
        }
        for (name, bytes) in placeholder_sizes(analysis, &measured) {
            write_placeholder(&mut files, analysis, &own_config, name, bytes)?;
        }
    }
    files.changes()
}

fn measured<'s>(survey: &'s Survey, analysis: &Analysis) -> Vec<(&'s Key, &'s Measurement)> {
    let rows = survey.rows.iter().filter_map(|row| Some((row.subject, row.measurement.as_ref()?)));
    let is_written = |(Subject { analysis: owner, key }, measurement): &(Subject, &Measurement)| {
        std::ptr::eq(*owner, analysis)
            && key.is_stored()
            && measurement.sampled > 0
            && can_be_written(&key.pattern)
            && measurement.overrules(key.estimate(&analysis.schema).count_basis)
    };
    rows.filter(is_written).map(|(subject, measurement)| (subject.key, measurement)).collect()
}

/// A control character is shown as an escape that a schema would read as plain text.
fn can_be_written(pattern: &Pattern) -> bool {
    !pattern.texts().any(|text| text.contains(char::is_control))
}

/// The key's declaration, which is added if there is none. None if the same name is taken by another store's key.
fn key_table<'d>(document: &'d mut DocumentMut, key: &Key, store: &str) -> Option<&'d mut dyn TableLike> {
    let is_inline = document.get("keys").is_some_and(Item::is_inline_table);
    let keys = section(document, "keys")?;
    if let Some(declaration) = &key.declaration {
        let is_own = |name: &str| Pattern::parse(name).is_ok_and(|it| it == declaration.pattern);
        return keys.iter_mut().find(|(name, _)| is_own(name))?.1.as_table_like_mut();
    }
    let name = key.pattern.to_string();
    if keys.contains_key(&name) {
        return None;
    }
    let empty = if is_inline { toml_edit::value(InlineTable::new()) } else { toml_edit::table() };
    let table = keys.entry(&name).or_insert(empty).as_table_like_mut()?;
    if store != DEFAULT_STORE {
        set(table, "store", store.into());
    }
    Some(table)
}

fn section<'d>(document: &'d mut DocumentMut, name: &str) -> Option<&'d mut dyn TableLike> {
    let mut absent = Table::new();
    absent.set_implicit(true);
    document.entry(name).or_insert(Item::Table(absent)).as_table_like_mut()
}

fn write_count(table: &mut dyn TableLike, key: &Key, measurement: &Measurement, schema: &Schema) {
    // A key cannot have both a rate and a count, so a declared rate stays.
    let Some(measured) = measurement.new_count(&key.estimate(schema)).filter(|_| !table.contains_key("rate")) else {
        return;
    };
    match key.declaration.as_ref().and_then(|it| it.count.as_ref()) {
        Some(Count::Per { placeholder, .. }) => {
            let owners = schema.placeholders.get(placeholder).and_then(|it| it.cardinality()).filter(|&it| it > 0);
            if let Some((owners, count)) = owners.zip(table.get_mut("count").and_then(Item::as_table_like_mut)) {
                let each = measured as f64 / owners as f64;
                set(count, "each", format!("{each:.3e}").parse().unwrap_or(each).into());
            }
        }
        _ => set(table, "count", number(measured)),
    }
}

fn write_sizes(table: &mut dyn TableLike, key: &Key, measurement: &Measurement) {
    if let Some(bytes) = measurement.value_bytes.filter(|_| !table.contains_key("fields")) {
        let is_string = key.data_type.is_none_or(|it| it == DataType::String);
        let format = if is_string && measurement.is_integer { Some("int") } else { key.value.as_ref().and_then(json) };
        set_size(table, "value", bytes, format);
    }
    write_fields(table, key, measurement);

    // Declaring `elements` promises a bound, which a sample cannot do. So it is only ever updated.
    let declared = key.declaration.as_ref().and_then(|it| it.elements);
    let Some((declared, measured)) = declared.zip(measurement.declarable_elements(key)) else { return };
    let max = declared.max.max(measured.max);
    match table.get_mut("elements").and_then(Item::as_table_like_mut) {
        _ if (measured.mean, max) == (declared.typical, declared.max) || measured.mean == 0 => {}
        Some(elements) => {
            set(elements, "typical", number(measured.mean));
            set(elements, "max", number(max));
        }
        None => set(table, "elements", inline([("typical", number(measured.mean)), ("max", number(max))])),
    }
}

fn write_fields(table: &mut dyn TableLike, key: &Key, measurement: &Measurement) {
    let size_of = |name: &Pattern| measurement.field_bytes.get(&name.to_string()).copied();
    if let Some(fields) = table.get_mut("fields").and_then(Item::as_table_like_mut) {
        let names: Vec<_> = fields.iter().map(|(name, _)| name.to_owned()).collect();
        for (name, bytes) in names.iter().filter_map(|name| Some((name, size_of(&Pattern::parse(name).ok()?)?))) {
            set_size(fields, name, bytes, None);
        }
        return;
    }
    // Declaring one field makes every undeclared field a finding, and overrides a field TTL seen in the code. So fields
    // are written only if all have plain names and none expires.
    let is_plain =
        key.fields.iter().all(|it| it.name.as_literal().is_some() && can_be_written(&it.name) && !it.expires);
    if !is_plain || measurement.field_bytes.is_empty() || table.contains_key("value") {
        return;
    }
    let mut fields = InlineTable::new();
    fields.set_dotted(true);
    for field in &key.fields {
        let is_integer = matches!(field.value.kind, Kind::Int | Kind::Flag);
        let format = json(&field.value).or(is_integer.then_some("int"));
        match size_of(&field.name) {
            Some(bytes) => set_size(&mut fields, &field.name.to_string(), bytes, format),
            None => set(&mut fields, &field.name.to_string(), format.unwrap_or("text").into()),
        }
    }
    set(table, "fields", fields.into());
}

fn json(datum: &Datum) -> Option<&'static str> {
    (datum.format == Some("JSON")).then_some("json")
}

/// Keeps the format that is written. `format` is for an entry that is new.
fn set_size(table: &mut dyn TableLike, name: &str, bytes: u64, format: Option<&str>) {
    let written = table.get(name);
    let word = written.and_then(|it| it.as_str().or_else(|| it.get("format")?.as_str()));
    let format = if written.is_some() { word.filter(|it| it.starts_with(char::is_alphabetic)) } else { format };
    let is_unfit = format == Some("int") && !(1..=LONGEST_INT).contains(&bytes);
    let is_new = written.is_none();
    match (format.map(str::to_owned), table.get_mut(name).and_then(Item::as_table_like_mut)) {
        _ if is_unfit && !is_new => {}
        (_, Some(size)) => set(size, "bytes", number(bytes)),
        (Some(format), _) if !is_unfit => {
            set(table, name, inline([("bytes", number(bytes)), ("format", format.into())]))
        }
        _ => set(table, name, number(bytes)),
    }
}

fn placeholder_sizes<'a>(analysis: &'a Analysis, measured: &[(&'a Key, &Measurement)]) -> Vec<(&'a str, u64)> {
    let mut sizes = BTreeMap::<&str, Vec<(u64, u64)>>::new();
    for (key, measurement) in measured {
        for (hole, &bytes) in key.pattern.holes().zip(&measurement.placeholder_bytes) {
            sizes.entry(&hole.name).or_default().push((measurement.count, bytes));
        }
    }
    let is_unmeasured = |key: &&Key| measured.iter().all(|(own, _)| !std::ptr::eq(*own, *key));
    let keys = &analysis.keyspace.keys;
    let fields = keys.iter().flat_map(|key| &key.fields).map(|field| &field.name);
    let others = keys.iter().filter(is_unmeasured).map(|key| &key.pattern).chain(fields).flat_map(Pattern::holes);
    let is_inferred = |hole: &&Hole| analysis.schema.placeholders.get(&*hole.name).is_none_or(|it| it.bytes.is_none());
    for hole in others.filter(is_inferred) {
        sizes.entry(&hole.name).and_modify(|sizes| sizes.extend(hole.bytes.map(|bytes| (0, bytes))));
    }

    let agreed = sizes.into_iter().filter_map(|(name, sizes)| {
        let (_, commonest) = *sizes.iter().max()?;
        let is_agreed = sizes.iter().all(|(_, bytes)| bytes.abs_diff(commonest) <= PLACEHOLDER_SPREAD);
        let mut holes = measured.iter().flat_map(|(key, _)| key.pattern.holes()).filter(|hole| hole.name == name);
        (is_agreed && !name.is_empty() && holes.any(|hole| hole.bytes != Some(commonest))).then_some((name, commonest))
    });
    agreed.collect()
}

/// Files that declare the same placeholder must agree, so each of them is changed.
fn write_placeholder(files: &mut Files, analysis: &Analysis, config: &Path, name: &str, bytes: u64) -> Result<()> {
    let is_new = !analysis.schema.placeholders.contains_key(name);
    let schemas = analysis.project().files().map(|(_, file)| file);
    let schemas =
        schemas.filter(|file| !is_new && file.path.ends_with(".toml") && analysis.config.schemas.is_match(&file.path));
    for location in schemas.map(|file| file.location()).chain([config]) {
        let Some(placeholders) = section(files.open(location)?, "placeholders") else { continue };
        match placeholders.get_mut(name).and_then(Item::as_table_like_mut) {
            Some(placeholder) => set(placeholder, "bytes", number(bytes)),
            None if is_new => set(placeholders, name, inline([("bytes", number(bytes))])),
            None => {}
        }
    }
    Ok(())
}
