//! What fills a placeholder: how many values, how long, and of what form.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::base::mistake::Mistake;
use crate::base::source::{FileId, Span};
use crate::project::values::syntax::{Choice, Located, Scalar, Setting};
use crate::project::values::units::{Bytes, Whole};

/// Holds only what is written; see [`Self::cardinality`] and [`PlaceholderFormat::bytes`] for what follows from it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Placeholder {
    pub(crate) count: Option<u64>,
    pub(crate) bytes: Option<u64>,
    pub(crate) format: Option<PlaceholderFormat>,
    pub(crate) values: Vec<String>,
    pub(crate) span: Span,
}

impl Placeholder {
    /// Whether no value can be both its and another's.
    pub(crate) fn is_disjoint_from(&self, other: &Self) -> bool {
        use PlaceholderFormat::{Date, Hex, Int, Text};
        match (self.format, other.format) {
            _ if !self.values.is_empty() && !other.values.is_empty() => {
                self.values.iter().all(|it| !other.values.contains(it))
            }
            // A date may be written as digits alone.
            (Some(Text | Hex), _) | (_, Some(Text | Hex)) | (Some(Int), Some(Date)) | (Some(Date), Some(Int)) => false,
            (Some(own), Some(other)) => own != other,
            _ => false,
        }
    }

    /// How many distinct values it takes: its `count`, else the number of its `values`.
    pub(crate) fn cardinality(&self) -> Option<u64> {
        self.count.or_else(|| (!self.values.is_empty()).then_some(self.values.len() as u64))
    }

    pub(super) fn agrees_with(&self, other: &Self) -> bool {
        (self.count, self.bytes, self.format) == (other.count, other.bytes, other.format)
            && self.values.iter().collect::<HashSet<_>>() == other.values.iter().collect()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum PlaceholderFormat {
    Int,
    Hex,
    Text,
    Uuid,
    Ulid,
    Date,
    Md5,
    Sha1,
    Sha256,
    Ip,
    Email,
}

impl PlaceholderFormat {
    /// The length that the format implies: exact, or typical for an address.
    pub(crate) fn bytes(self) -> Option<u64> {
        match self {
            Self::Int | Self::Hex | Self::Text => None,
            Self::Uuid => Some(36),
            Self::Ulid => Some(26),
            Self::Date => Some(10),
            Self::Md5 => Some(32),
            Self::Sha1 => Some(40),
            Self::Sha256 => Some(64),
            Self::Ip => Some(13),
            Self::Email => Some(22),
        }
    }
}

impl Choice for PlaceholderFormat {
    const WHAT: &'static str = "format";

    fn choices() -> impl Iterator<Item = (&'static str, Self)> {
        [
            ("int", Self::Int),
            ("hex", Self::Hex),
            ("text", Self::Text),
            ("uuid", Self::Uuid),
            ("ulid", Self::Ulid),
            ("date", Self::Date),
            ("md5", Self::Md5),
            ("sha1", Self::Sha1),
            ("sha256", Self::Sha256),
            ("ip", Self::Ip),
            ("email", Self::Email),
        ]
        .into_iter()
    }
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct PlaceholderTable {
    /// How many distinct values it takes.
    count: Setting<Whole>,
    /// Its typical length. Overrides the length that `format` implies.
    bytes: Setting<Bytes>,
    /// The form of its values.
    format: Setting<PlaceholderFormat>,
    /// Every value that it takes.
    #[schemars(with = "Vec<serde_json::Value>", extend("items" = { "type": ["string", "integer"] }, "minItems" = 1))]
    values: Option<Located<Vec<Located<Scalar>>>>,
}

impl PlaceholderTable {
    pub(super) fn read(&self, file: FileId, name: &Located<String>) -> Result<Placeholder, Mistake> {
        let span = name.span(file);
        if name.is_empty() || name.contains(['{', '}']) {
            return Err(Mistake::new(span, format!("`{}` is not a placeholder's name", name.value))
                .help("write the name without braces: `uid` for `user:{uid}`"));
        }
        let values = self.read_values(file)?;
        let count = self.count.read_spanned(file)?;
        if let Some((count, span)) = count
            && !values.is_empty()
            && count > values.len() as u64
        {
            return Err(Mistake::new(span, format!("`count` is {count}, but `values` lists only {}", values.len()))
                .help("leave `count` out: `values` implies it"));
        }
        Ok(Placeholder {
            count: count.map(|(count, _)| count),
            bytes: self.bytes.read(file)?,
            format: self.format.read(file)?,
            values,
            span,
        })
    }

    fn read_values(&self, file: FileId) -> Result<Vec<String>, Mistake> {
        let Some(written) = &self.values else { return Ok(Vec::new()) };
        if written.is_empty() {
            return Err(
                Mistake::new(written.span(file), "`values` is empty").help("leave it out if they are not known")
            );
        }
        let mut seen = HashSet::new();
        let read = |item: &Located<Scalar>| {
            let value = match &item.value {
                Scalar::Text(text) => text.clone(),
                Scalar::Integer(number) => number.to_string(),
                other => return Err(other.is_not("a string or an integer").at(item.span(file))),
            };
            if seen.insert(value.clone()) {
                Ok(value)
            } else {
                Err(Mistake::new(item.span(file), format!("`{value}` is listed twice")))
            }
        };
        written.iter().map(read).collect()
    }
}
