//! `[wrappers]`: functions outside the project that send a command.

use schemars::{JsonSchema, Schema, json_schema};
use serde::Deserialize;

use crate::base::mistake::{Mistake, Problem};
use crate::base::source::FileId;
use crate::project::values::syntax::{Entries, Kind, Located, Scalar, Section, Setting};
use crate::project::values::units::{Text, Whole, too_large};
use crate::redis::commands;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Wrapper {
    pub(crate) path: String,
    /// A known command, in upper case.
    pub(crate) command: String,
    pub(crate) key: Argument,
    pub(crate) field: Option<Argument>,
    pub(crate) value: Option<Argument>,
    pub(crate) ttl: Option<Argument>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Argument {
    Position(usize),
    Keyword(String),
}

pub(super) fn read_all(file: FileId, tables: &Entries<Section<WrapperTable>>) -> Result<Vec<Wrapper>, Mistake> {
    tables.iter().map(|(path, table)| table.read(file, path)).collect()
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("required" = ["command", "key"]))]
pub(super) struct WrapperTable {
    /// The command that the function sends, such as "SET".
    command: Setting<Text>,
    /// The argument that holds the key: a position from 0, or a keyword.
    key: Setting<Argument>,
    /// The argument that holds the Hash field.
    field: Setting<Argument>,
    /// The argument that holds the value.
    value: Setting<Argument>,
    /// The argument that holds the TTL.
    ttl: Setting<Argument>,
}

impl WrapperTable {
    fn read(&self, file: FileId, path: &Located<String>) -> Result<Wrapper, Mistake> {
        let missing = |name| {
            Mistake::new(path.span(file), format!("this wrapper has no `{name}`"))
                .help(r#"a wrapper needs at least { command = "GET", key = 0 }"#)
        };
        let (command, span) = self.command.read_spanned(file)?.ok_or_else(|| missing("command"))?;
        if commands::find(&command).is_none() {
            let problem = Problem::unknown("command", &command, commands::all().iter().map(|known| known.name));
            return Err(problem.or_help(r#"name one Redis command, such as "SET" or "HGETALL""#).at(span));
        }
        self.refuse_shared_arguments(file)?;
        Ok(Wrapper {
            path: path.value.clone(),
            command: command.to_ascii_uppercase(),
            key: self.key.read(file)?.ok_or_else(|| missing("key"))?,
            field: self.field.read(file)?,
            value: self.value.read(file)?,
            ttl: self.ttl.read(file)?,
        })
    }

    fn refuse_shared_arguments(&self, file: FileId) -> Result<(), Mistake> {
        let mut taken: Vec<(&str, Argument)> = Vec::new();
        for (role, setting) in [("key", &self.key), ("field", &self.field), ("value", &self.value), ("ttl", &self.ttl)]
        {
            let Some((argument, span)) = setting.read_spanned(file)? else { continue };
            if let Some((other, _)) = taken.iter().find(|(_, earlier)| *earlier == argument) {
                return Err(Mistake::new(span, format!("`{role}` and `{other}` name the same argument")));
            }
            taken.push((role, argument));
        }
        Ok(())
    }
}

impl Kind for Argument {
    type Value = Self;

    fn read(scalar: &Scalar) -> Result<Self, Problem> {
        let is_identifier = |name: &str| {
            name.starts_with(|c: char| !c.is_numeric()) && name.chars().all(|c| c.is_alphanumeric() || c == '_')
        };
        match scalar {
            Scalar::Integer(_) => Whole::read(scalar)?.try_into().map(Self::Position).map_err(|_| too_large(scalar)),
            Scalar::Text(name) if is_identifier(name) => Ok(Self::Keyword(name.clone())),
            _ => Err(scalar.is_not("an argument's position or keyword")),
        }
    }

    fn schema() -> Schema {
        json_schema!({ "type": ["integer", "string"], "minimum": 0 })
    }
}
