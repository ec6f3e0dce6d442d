//! The statistics file: what `keylint verify` measured, for runs that cannot reach the server.
//!
//! Its only text is the patterns and field names of the project itself, so it can be committed.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::analysis::Analysis;
use crate::commands::DataType;
use crate::config::Config;
use crate::infer::{Datum, Kind};
use crate::keyspace::estimate::{Basis, Estimate, Measured};
use crate::keyspace::{Key, Keyspace};
use crate::pattern::Pattern;
use crate::schema::Schema;
use crate::wording::counted;

pub(crate) const VERSION: u64 = 1;
/// A count scaled from fewer keys can be a third off.
const FEWEST_TO_OVERRULE: u64 = 30;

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

    pub fn apply(&self, keyspace: &mut Keyspace, config: &Config, schema: &Schema) {
        let measurements: BTreeMap<_, _> = self.keys.iter().map(|it| (identity(&it.pattern), it)).collect();
        for key in keyspace.keys.iter_mut().filter(|key| config.stores[key.store].name == self.store) {
            if let Some(measurement) = measurements.get(&identity(&key.pattern.to_string())) {
                measurement.apply(key, schema);
            }
        }
    }

    /// Says what the figures of a run rest on, and so shows a file that fits no key.
    pub fn summary(&self, analyses: &[Analysis]) -> String {
        let used = analyses.iter().flat_map(|analysis| {
            let is_own = |key: &&Key| key.measured.is_some() && analysis.config.stores[key.store].name == self.store;
            analysis.keyspace.keys.iter().filter(is_own)
        });
        let patterns = counted(used.count() as u64, "key pattern");
        format!("Store {}: the counts and sizes of {patterns} are as measured at {}.", self.store, self.taken)
    }
}

impl Measurement {
    /// A rough count is better than an assumed one, but not than one that somebody has stated.
    pub fn overrules(&self, basis: Basis) -> bool {
        basis == Basis::Assumed || self.is_exact || self.sampled >= FEWEST_TO_OVERRULE
    }

    /// The count, unless the sample only bears out the one that is known. That keeps a schema from changing by chance.
    pub fn new_count(&self, known: &Estimate) -> Option<u64> {
        let is_known = !matches!(known.count_basis, Basis::Assumed | Basis::MonthOfGrowth);
        (!is_known || known.shape.count.abs_diff(self.count) > self.count_margin).then_some(self.count)
    }

    /// The elements that `elements` would declare, which leaves out a Hash's fixed fields.
    pub fn declarable_elements(&self, key: &Key) -> Option<Elements> {
        let fixed = key.fields.iter().filter(|field| key.is(DataType::Hash) && field.name.as_literal().is_some());
        let fixed = fixed.count() as u64;
        self.elements.map(|it| Elements { mean: it.mean.saturating_sub(fixed), max: it.max.saturating_sub(fixed) })
    }

    fn apply(&self, key: &mut Key, schema: &Schema) {
        let known = key.estimate(schema);
        if !self.overrules(known.count_basis) {
            return;
        }
        key.measured = Some(Measured {
            count: self.new_count(&known),
            elements: self.declarable_elements(key).map(|elements| elements.mean),
        });
        if key.pattern.holes().count() == self.placeholder_bytes.len() {
            key.pattern.holes_mut().zip(&self.placeholder_bytes).for_each(|(hole, &bytes)| hole.bytes = Some(bytes));
        }
        let is_string = key.data_type.is_none_or(|it| it == DataType::String);
        // A String's length says nothing about the members of a collection that has since taken its name.
        if self.value_bytes.is_some() && is_string == self.elements.is_none() {
            let value = key.value.get_or_insert_with(|| Datum { varies: true, ..Datum::default() });
            value.bytes = self.value_bytes;
            match value.kind {
                Kind::Int if is_string && !self.is_integer => value.kind = Kind::Text,
                Kind::Unknown | Kind::Text if self.is_integer => value.kind = Kind::Int,
                _ => {}
            }
        }
        let sizes: BTreeMap<_, _> = self.field_bytes.iter().map(|(name, &bytes)| (identity(name), bytes)).collect();
        for field in &mut key.fields {
            field.value.bytes = sizes.get(&identity(&field.name.to_string())).copied().or(field.value.bytes);
        }
    }
}

/// Both sides are compared as they are shown, in which control characters are escaped.
fn identity(shown: &str) -> Option<String> {
    Pattern::parse(shown).ok().map(|pattern| pattern.identity())
}
