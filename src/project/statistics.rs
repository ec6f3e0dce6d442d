//! The statistics file: what `keylint verify` measured, for runs that cannot reach the server.
//!
//! Its only text is the patterns and field names of the project itself, so it can be committed.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub(crate) const VERSION: u64 = 1;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Statistics {
    pub version: u64,
    pub taken: String,
    pub server: String,
    pub store: String,
    pub total_keys: u64,
    pub sampled: u64,
    pub keys: Vec<Measurement>,
}

/// One pattern. Sizes are means, in bytes.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Measurement {
    pub pattern: String,
    pub sampled: u64,
    pub count: u64,
    /// Half the 95% interval.
    pub count_margin: u64,
    #[serde(rename = "exact")]
    pub is_exact: bool,
    pub bytes: Option<u64>,
    pub without_ttl: Option<u64>,
    pub placeholder_bytes: Vec<u64>,
    /// Of a String, or of a member.
    pub value_bytes: Option<u64>,
    #[serde(rename = "integer")]
    pub is_integer: bool,
    pub elements: Option<Elements>,
    pub field_bytes: BTreeMap<String, u64>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Elements {
    pub mean: u64,
    pub max: u64,
}

impl Statistics {
    pub fn read(path: &str) -> Result<Self, String> {
        Self::parse(&std::fs::read_to_string(path).map_err(|error| format!("cannot read it: {error}"))?)
    }

    pub fn parse(text: &str) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u64,
        }

        let text = text.trim_start_matches('\u{feff}');
        let invalid = |error| format!("it is not a file that `keylint verify --save` wrote: {error}");
        match serde_json::from_str::<Versioned>(text).map_err(invalid)?.version {
            VERSION => serde_json::from_str(text).map_err(invalid),
            other => Err(format!("it is in format version {other}, and this keylint reads {VERSION}")),
        }
    }

    pub fn render(&self) -> String {
        format!("{:#}\n", serde_json::json!(self))
    }
}
