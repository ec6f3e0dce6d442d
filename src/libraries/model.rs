//! What a model's file says.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer};

use crate::redis::commands::DataType;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Model {
    pub title: String,
    /// Words of which a project that uses it has at least one.
    pub signs: Vec<String>,
    /// Whether its workers take work off keys that start with its title.
    #[serde(default)]
    pub is_queue: bool,
    /// The calls or settings that set it up.
    pub setup: Vec<String>,
    /// By a short name, the paths of functions and classes. `*.name` is a method of anything.
    #[serde(default)]
    pub calls: BTreeMap<String, Vec<String>>,
    #[serde(default)]
    pub settings: BTreeMap<String, Setting>,
    /// The lengths of the placeholders that the library fills with ids.
    #[serde(default)]
    pub ids: BTreeMap<String, u64>,
    /// The placeholders that take only a few values.
    #[serde(default)]
    pub few: Vec<String>,
    pub keys: Vec<Family>,
    #[serde(default)]
    pub ignored: Vec<Ignored>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Setting {
    /// Where it may be given. The first place that has it counts.
    #[serde(default)]
    pub from: Vec<String>,
    pub default: Option<toml::Value>,
    /// Values that pass on to the next place.
    #[serde(default)]
    pub unset: Vec<Special>,
    /// Where it is not given, it may come from the environment.
    #[serde(default)]
    pub is_open: bool,
    /// It is true only if every one of its calls says so.
    #[serde(default)]
    pub is_unanimous: bool,
    /// Separators, of which the library adds the first unless the text is empty or ends in one.
    pub ending: Option<String>,
    /// The library drops all but letters, digits and `_`.
    #[serde(default)]
    pub is_stripped: bool,
    #[serde(default)]
    pub unit: TtlUnit,
    /// The values with which a TTL is none.
    #[serde(default)]
    pub forever: Vec<Special>,
    /// The values with which the key is not kept at all.
    #[serde(default)]
    pub at_once: Vec<Special>,
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(untagged)]
pub(crate) enum Special {
    Number(i64),
    Word(Word),
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Word {
    None,
}

#[derive(Clone, Copy, Default, Deserialize, PartialEq)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum TtlUnit {
    Milliseconds,
    #[default]
    Seconds,
    Minutes,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Family {
    /// A placeholder that is named after a setting takes its value.
    pub pattern: String,
    #[serde(rename = "type", deserialize_with = "data_type")]
    pub data_type: DataType,
    /// The calls or settings at which it is made, if not those of the set-up.
    #[serde(default)]
    pub at: Vec<String>,
    /// Tests of settings, all of which must hold: `name`, `!name`, `name~text` or `!name~text`.
    #[serde(default)]
    pub when: Vec<String>,
    /// The setting that must name a Redis server.
    pub store: Option<String>,
    /// The setting that has the client or the URL, if that is another.
    pub client: Option<String>,
    /// The setting that gives its TTL. Without one, the library removes the key or keeps it small.
    pub ttl: Option<String>,
    /// The typical size of its value or of one element.
    pub bytes: Option<u64>,
    /// The same for each field of a record.
    #[serde(default)]
    pub fields: BTreeMap<String, u64>,
    /// What to do if it has no TTL. Without advice, that is no fault.
    pub advice: Option<String>,
    /// The setting that is the cause, if that is not the TTL's.
    pub blame: Option<String>,
    #[serde(default)]
    pub level: Level,
}

#[derive(Clone, Copy, Default, Deserialize, PartialEq)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Level {
    #[default]
    Warning,
    Info,
}

/// A setting that looks like a TTL and that the library does not read.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Ignored {
    pub setting: String,
    #[serde(default)]
    pub when: Vec<String>,
    pub message: String,
    pub advice: String,
}

fn data_type<'d, D: Deserializer<'d>>(deserializer: D) -> Result<DataType, D::Error> {
    use DataType::{Hash, Json, List, Set, Stream, String, Zset};
    let name = std::string::String::deserialize(deserializer)?;
    let known = [String, Hash, List, Set, Zset, Stream, Json].into_iter().find(|it| it.name() == name);
    known.ok_or_else(|| serde::de::Error::custom(format!("there is no type `{name}`")))
}
