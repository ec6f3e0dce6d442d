//! How large a value is, and what it holds.

use schemars::{JsonSchema, Schema, json_schema};
use serde::Deserialize;

use crate::base::mistake::{Mistake, Problem};
use crate::base::source::FileId;
use crate::project::values::syntax::{Choice, Kind, Scalar, Setting};
use crate::project::values::units::Bytes;

/// The length of the lowest 64-bit integer, with its sign.
const LONGEST_INT: u64 = 20;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Size {
    pub(crate) bytes: Option<u64>,
    pub(crate) format: Format,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Format {
    #[default]
    Text,
    Int,
    Json,
}

impl Choice for Format {
    const WHAT: &'static str = "format";

    fn choices() -> impl Iterator<Item = (&'static str, Self)> {
        [("text", Self::Text), ("int", Self::Int), ("json", Self::Json)].into_iter()
    }
}

/// The short form: a size of text, or a format alone.
impl Kind for Size {
    type Value = Self;

    fn read(scalar: &Scalar) -> Result<Self, Problem> {
        match scalar {
            Scalar::Text(text) if text.starts_with(char::is_alphabetic) => {
                Ok(Self { bytes: None, format: Format::read(scalar)? })
            }
            _ => Ok(Self { bytes: Some(Bytes::read(scalar)?), format: Format::Text }),
        }
    }

    fn schema() -> Schema {
        json_schema!({ "anyOf": [Format::schema(), Bytes::schema()] })
    }
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct SizeTable {
    /// The typical length; for an integer, its digits.
    bytes: Setting<Bytes>,
    /// What the value holds. Default: text.
    format: Setting<Format>,
}

impl SizeTable {
    pub(super) fn read(&self, file: FileId) -> Result<Size, Mistake> {
        read(file, &self.bytes, &self.format)
    }
}

pub(super) fn read(file: FileId, bytes: &Setting<Bytes>, format: &Setting<Format>) -> Result<Size, Mistake> {
    let format = format.read(file)?.unwrap_or_default();
    match bytes.read_spanned(file)? {
        Some((bytes, span)) if format == Format::Int && !(1..=LONGEST_INT).contains(&bytes) => {
            Err(Mistake::new(span, format!("an integer is 1 to {LONGEST_INT} bytes long, not {bytes}"))
                .help(r#"Redis stores anything else as text: write format = "text""#))
        }
        bytes => Ok(Size { bytes: bytes.map(|(bytes, _)| bytes), format }),
    }
}
