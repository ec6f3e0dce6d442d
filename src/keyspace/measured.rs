//! Carries the figures of a statistics file to the keys.

use std::collections::BTreeMap;

use super::estimate::{Basis, Estimate, Fitted, Measured};
use super::{Key, Keyspace};
use crate::project::config::Config;
use crate::project::schema::Schema;
use crate::project::statistics::{Elements, Measurement, Statistics};
use crate::redis::commands::DataType;
use crate::redis::cost::{Model, Release, Shape};
use crate::redis::pattern::Pattern;
use crate::trace::{Datum, Kind};

/// A count scaled from fewer keys can be a third off.
const FEWEST_TO_OVERRULE: u64 = 30;
/// A price is left as it is within one part in this many of the measured bytes.
const CLOSE_ENOUGH: u64 = 50;
const LONGEST_VALUE: u64 = 64 << 20;

impl Keyspace {
    pub fn apply(&mut self, statistics: &Statistics, config: &Config, schema: &Schema) {
        let measurements: BTreeMap<_, _> = statistics.keys.iter().map(|it| (identity(&it.pattern), it)).collect();
        for key in self.keys.iter_mut().filter(|key| config.stores[key.store].name == statistics.store) {
            let own = config.stores[key.store].model;
            let model = own.on(Release::named(&statistics.server).unwrap_or(own.release));
            if let Some(measurement) = measurements.get(&identity(&key.pattern.to_string())) {
                measurement.apply(key, schema, &model);
            } else {
                // The file may list the spellings of a family one by one.
                let parts: Vec<_> =
                    key.spellings.iter().filter_map(|it| measurements.get(&identity(&it.to_string()))).collect();
                if let Some(&&largest) = parts.iter().max_by_key(|it| it.count) {
                    Measurement {
                        count: parts.iter().map(|it| it.count).sum(),
                        bytes: parts.iter().map(|it| it.bytes).sum(),
                        ..largest.clone()
                    }
                    .apply(key, schema, &model);
                }
            }
        }
    }
}

impl Measurement {
    /// A rough count is better than an assumed one, but not than one that somebody has stated.
    pub fn overrules(&self, basis: Basis) -> bool {
        // A stated count of keys that are not there is a plan, as for a feature that has yet to be deployed.
        let is_sure = self.is_exact && (self.sampled > 0 || basis == Basis::Singleton);
        basis == Basis::Assumed || is_sure || self.sampled >= FEWEST_TO_OVERRULE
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

    fn apply(&self, key: &mut Key, schema: &Schema, model: &Model) {
        let known = key.estimate(schema);
        if !self.overrules(known.count_basis) {
            return;
        }
        key.measured = Some(Measured {
            count: self.new_count(&known),
            elements: self.declarable_elements(key).map(|elements| elements.mean),
            fitted: None,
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
        if let Some(bytes) =
            self.bytes.filter(|_| self.count > 0 && (key.is(DataType::Hash) || key.is(DataType::Stream)))
        {
            fit_fields(key, schema, model, (self.count, bytes));
        }
    }
}

/// No command gives the size of a field that the project does not name. This finds sizes for such fields, at which so
/// many keys take the measured bytes.
fn fit_fields(key: &mut Key, schema: &Schema, model: &Model, (count, bytes): (u64, u64)) {
    let Some(measured) = key.measured else { return };
    let mut price = |fitted: Option<Fitted>| {
        key.measured = Some(Measured { fitted, ..measured });
        model.price_one(&Shape { count, ..key.estimate(schema).shape }).map_or(u64::MAX, |it| it.total())
    };
    let mut best = (price(None).abs_diff(bytes), None);
    if best.0 <= bytes / CLOSE_ENOUGH {
        return;
    }
    // First all alike. Then with one long value among short ones, which can make a table of a small Hash.
    let ways: [fn(u64) -> Fitted; 3] = [
        |usual| Fitted { usual, long: None },
        |long| Fitted { usual: 8, long: Some(long) },
        |long| Fitted { usual: 1, long: Some(long) },
    ];
    for sizes in ways {
        let (mut low, mut high) = (1, LONGEST_VALUE);
        while low < high {
            let middle = low.midpoint(high);
            (low, high) = if price(Some(sizes(middle))) >= bytes { (low, middle) } else { (middle + 1, high) };
        }
        for fitted in [low, (low - 1).max(1)].map(sizes) {
            let error = price(Some(fitted)).abs_diff(bytes);
            if error < best.0 && best.0 > bytes / CLOSE_ENOUGH {
                best = (error, Some(fitted));
            }
        }
    }
    price(best.1);
}

/// Both sides are compared as they are shown, in which control characters are escaped.
fn identity(shown: &str) -> Option<String> {
    Pattern::parse(shown).ok().map(|pattern| pattern.identity())
}
