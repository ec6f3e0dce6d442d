//! Carries the figures of a statistics file to the keys.

use std::collections::BTreeMap;

use super::estimate::{Basis, Estimate, Measured};
use super::{Key, Keyspace};
use crate::project::config::Config;
use crate::project::schema::Schema;
use crate::project::statistics::{Elements, Measurement, Statistics};
use crate::redis::commands::DataType;
use crate::redis::pattern::Pattern;
use crate::trace::{Datum, Kind};

/// A count scaled from fewer keys can be a third off.
const FEWEST_TO_OVERRULE: u64 = 30;

impl Keyspace {
    pub fn apply(&mut self, statistics: &Statistics, config: &Config, schema: &Schema) {
        let measurements: BTreeMap<_, _> = statistics.keys.iter().map(|it| (identity(&it.pattern), it)).collect();
        for key in self.keys.iter_mut().filter(|key| config.stores[key.store].name == statistics.store) {
            if let Some(measurement) = measurements.get(&identity(&key.pattern.to_string())) {
                measurement.apply(key, schema);
            } else {
                // The file may list the spellings of a family one by one.
                let parts: Vec<_> =
                    key.spellings.iter().filter_map(|it| measurements.get(&identity(&it.to_string()))).collect();
                if let Some(&&largest) = parts.iter().max_by_key(|it| it.count) {
                    Measurement { count: parts.iter().map(|it| it.count).sum(), ..largest.clone() }.apply(key, schema);
                }
            }
        }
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
