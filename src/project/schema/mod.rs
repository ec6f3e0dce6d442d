//! `[placeholders]` and `[keys]`: the keyspace as its owners declare it.

mod declaration;
mod placeholder;
mod size;

use std::collections::{BTreeMap, HashMap};

use serde::Deserialize;

#[cfg(test)]
pub(crate) use self::declaration::Elements;
use self::declaration::KeyTable;
pub(crate) use self::declaration::{Count, Declaration, DeclaredTtl};
use self::placeholder::PlaceholderTable;
pub(crate) use self::placeholder::{Placeholder, PlaceholderFormat};
pub(crate) use self::size::{Format, Size};
use crate::project::values::syntax::{self, Entries, Located, Section};

use crate::base::mistake::Mistake;
use crate::base::source::FileId;
use crate::redis::pattern::Hole;

/// The name of the store that `[deployment]` describes.
pub(crate) const DEFAULT_STORE: &str = "default";

pub(crate) type PlaceholdersTable = Entries<Section<PlaceholderTable>>;
pub(crate) type KeysTable = Entries<Located<Section<KeyTable>>>;

#[derive(Debug, Clone, Default)]
pub(crate) struct Schema {
    pub(crate) placeholders: BTreeMap<String, Placeholder>,
    /// In file order, and files in the order in which they were merged.
    pub(crate) keys: Vec<Declaration>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct SchemaFile {
    placeholders: PlaceholdersTable,
    keys: KeysTable,
}

impl Schema {
    /// The values that a placeholder is declared to take; empty if it may take any.
    pub(crate) fn values_of(&self, hole: &Hole) -> &[String] {
        self.placeholders.get(hole.name.as_str()).map_or(&[], |declared| &declared.values)
    }

    /// Reads a file that holds only `[placeholders]` and `[keys]`.
    pub(crate) fn parse(file: FileId, text: &str) -> Result<Self, Mistake> {
        let written: SchemaFile = syntax::parse(file, text)?;
        Self::read(file, &written.placeholders, &written.keys)
    }

    pub(crate) fn read(file: FileId, placeholders: &PlaceholdersTable, keys: &KeysTable) -> Result<Self, Mistake> {
        let placeholders = placeholders.iter().map(|(name, table)| Ok((name.value.clone(), table.read(file, name)?)));
        let keys = keys.iter().map(|(pattern, table)| declaration::read(file, pattern, table));
        let schema =
            Self { placeholders: placeholders.collect::<Result<_, Mistake>>()?, keys: keys.collect::<Result<_, _>>()? };
        refuse_duplicates(schema.keys.iter())?;
        Ok(schema)
    }

    /// On a mistake, which points into `other`, nothing is merged.
    pub(crate) fn merge(&mut self, other: Self) -> Result<(), Mistake> {
        for (name, placeholder) in &other.placeholders {
            if self.placeholders.get(name).is_some_and(|earlier| !earlier.agrees_with(placeholder)) {
                let message = format!("placeholder `{name}` is declared differently in another file");
                return Err(Mistake::new(placeholder.span, message)
                    .help("placeholders are shared by the whole project: declare it once, or rename one"));
            }
        }
        refuse_duplicates(self.keys.iter().chain(&other.keys))?;
        for (name, placeholder) in other.placeholders {
            self.placeholders.entry(name).or_insert(placeholder);
        }
        self.keys.extend(other.keys);
        Ok(())
    }
}

fn refuse_duplicates<'a>(keys: impl Iterator<Item = &'a Declaration>) -> Result<(), Mistake> {
    let mut seen = HashMap::new();
    for key in keys {
        let store = key.store.as_ref().map_or(DEFAULT_STORE, |(name, _)| name);
        let Some(earlier) = seen.insert((store, key.pattern.identity()), key) else { continue };
        let place = if earlier.span.file == key.span.file { "above" } else { "in another file" };
        let mistake = Mistake::new(key.span, format!("`{}` is already declared {place}", key.pattern));
        return Err(if earlier.pattern.to_string() == key.pattern.to_string() {
            mistake.help("keep one declaration, or give each its own `store`")
        } else {
            mistake.help(format!("`{}` is the same key: the names of placeholders do not matter", earlier.pattern))
        });
    }
    Ok(())
}
