//! Edits TOML files so that only the entries that were set differ.

use std::collections::btree_map::{BTreeMap, Entry};
use std::path::{Path, PathBuf};

use similar::{ChangeTag, TextDiff};
use toml_edit::{DocumentMut, InlineTable, Item, TableLike, Value};

use crate::base::error::{Error, Result};
use crate::base::source::FileId;
use crate::base::wording;
use crate::fix::Change;
use crate::project::config::Config;

/// Keeps the comments around an entry, and the spelling of a number that has not changed.
pub(super) fn set(table: &mut dyn TableLike, name: &str, mut value: Value) {
    match table.get_mut(name).and_then(Item::as_value_mut) {
        Some(old) if old.as_integer().is_some() && old.as_integer() == value.as_integer() => {}
        Some(old) => {
            *value.decor_mut() = old.decor().clone();
            *old = value;
        }
        None => {
            // In an inline table, the space before the closing brace belongs to the last value.
            let last = table.iter_mut().filter_map(|(_, item)| item.as_value_mut()).last().map(Value::decor_mut);
            if let Some(decor) = last.filter(|it| it.suffix().and_then(|it| it.as_str()) == Some(" ")) {
                decor.set_suffix("");
            }
            table.insert(name, Item::Value(value));
        }
    }
}

pub(super) fn inline<const N: usize>(entries: [(&str, Value); N]) -> Value {
    InlineTable::from_iter(entries).into()
}

pub(super) fn number(number: u64) -> Value {
    wording::number(number).replace(',', "_").parse().unwrap_or_else(|_| i64::MAX.into())
}

/// The files being edited, each with the text that it had. A file that does not exist yet is empty.
#[derive(Default)]
pub(super) struct Files(BTreeMap<PathBuf, (String, DocumentMut)>);

impl Files {
    pub(super) fn open(&mut self, location: &Path) -> Result<&mut DocumentMut> {
        let failed = |cause: &dyn std::fmt::Display| Error::new(format!("cannot edit {}: {cause}", location.display()));
        let (_, document) = match self.0.entry(location.to_owned()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => {
                let text = match std::fs::read_to_string(location) {
                    Err(error) if error.kind() == std::io::ErrorKind::NotFound => String::new(),
                    read => read.map_err(|error| failed(&error))?.trim_start_matches('\u{feff}').to_owned(),
                };
                let document = parse(&text).map_err(|error| failed(&error.message()))?;
                place.insert((text, document))
            }
        };
        Ok(document)
    }

    pub(super) fn changes(self) -> Result<Vec<Change>> {
        let mut changes = Vec::new();
        for (location, (before, document)) in self.0 {
            let edited = document.to_string();
            if parse(&before).is_ok_and(|original| original.to_string() == edited) {
                continue;
            }
            let after = with_line_ends_of(&before, if before.is_empty() { edited.trim_start() } else { &edited });
            Config::parse(FileId::default(), &after, &crate::rules::specs()).map_err(|mistake| {
                Error::new(format!("the measures do not fit {}: {}", location.display(), mistake.message))
                    .help("no file was changed; `--save` keeps them in a file of their own")
            })?;
            changes.push(Change { location, before, after, fixes: 1 });
        }
        Ok(changes)
    }
}

fn parse(text: &str) -> std::result::Result<DocumentMut, toml_edit::TomlError> {
    let mut document: DocumentMut = text.replace("\r\n", "\n").parse()?;
    // The comments of an empty file count as its end, but a leading `#:schema` must stay above any new table.
    if document.is_empty() && !text.is_empty() {
        let comments = format!("{}\n\n", document.trailing().as_str().unwrap_or_default().trim_end());
        document.decor_mut().set_prefix(comments);
        document.set_trailing("");
    }
    Ok(document)
}

/// `toml_edit` ends every line with LF. Lines that stay get their own ending back, and the others that of the first.
fn with_line_ends_of(original: &str, edited: &str) -> String {
    let old_lines: Vec<_> = original.split_inclusive('\n').collect();
    let usual = if old_lines.first().is_some_and(|line| line.ends_with("\r\n")) { "\r\n" } else { "\n" };
    let plain = original.replace("\r\n", "\n");
    let diff = TextDiff::from_lines(plain.as_str(), edited);
    let lines = diff.iter_all_changes().filter(|change| change.tag() != ChangeTag::Delete).map(|change| {
        change.old_index().map_or_else(|| change.value().replace('\n', usual), |index| old_lines[index].to_owned())
    });
    lines.collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::base::testing::seeded(128))]

        #[test]
        fn setting_a_count_changes_nothing_else_whatever_the_line_ends(
            above in "(# [a-z=\"\\[ ]{0,8}\r?\n|\r?\n){0,4}",
            below in "( +# [a-z]{0,4})?\n(# [a-z]{0,8}\r?\n|\r?\n){0,4}",
        ) {
            let usual = if above.split('\n').next().is_some_and(|line| line.ends_with('\r')) { "\r\n" } else { "\n" };
            let below = below.replacen('\n', usual, 1);
            let text = |count| format!("{above}[keys.'a:{{id}}']{usual}count = {count}{below}");
            let mut document = parse(&text("5")).unwrap();
            set(document["keys"]["a:{id}"].as_table_like_mut().unwrap(), "count", number(1234));
            prop_assert_eq!(with_line_ends_of(&text("5"), &document.to_string()), text("1_234"));
        }
    }
}
