//! The shape that a key is priced at. Whatever is neither declared nor inferred is assumed, and named as such.

use super::{Key, KeyField};
use crate::project::schema::{Count, Schema};
use crate::redis::commands::DataType;
use crate::redis::cost::{Data, Field, Item, Shape};
use crate::redis::pattern::{Nature, Part, Pattern};
use crate::trace::{Datum, Kind};

/// An unknown count is priced at this many keys, so that the price of one holds its share of the tables.
pub(crate) const ASSUMED_KEYS: u64 = 1_000_000;
const ASSUMED_TTL_SECONDS: f64 = 86_400.0;
const ASSUMED_PLACEHOLDER_BYTES: u64 = 8;
const ASSUMED_TEXT_BYTES: u64 = 16;
const ASSUMED_INT_DIGITS: u64 = 5;
const ASSUMED_DOCUMENT_BYTES: u64 = 200;
const ASSUMED_ELEMENTS_IN_FAMILY: u64 = 10;
const ASSUMED_ELEMENTS_IN_SINGLETON: u64 = 1000;
/// A pattern with no varying placeholder may still name a few keys, such as one for each variant of an enum.
const MOST_SINGLETONS: u64 = 100;
pub(crate) const DAYS_PER_MONTH: u64 = 30;
const SECONDS_PER_MONTH: f64 = (DAYS_PER_MONTH * 86_400) as f64;

/// The names under which assumptions are reported.
pub(crate) const COUNT: &str = "count";
pub(crate) const KEY_SIZE: &str = "key-size";
pub(crate) const VALUE_SIZE: &str = "value-size";
pub(crate) const ELEMENTS: &str = "elements";

#[derive(Clone, Debug)]
pub(crate) struct Estimate {
    pub shape: Shape,
    pub count_basis: Basis,
    pub assumed: Vec<&'static str>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Measured {
    pub count: Option<u64>,
    /// Counted as a declaration counts them: without a Hash's fixed fields.
    pub elements: Option<u64>,
    pub fitted: Option<Fitted>,
}

/// Sizes for the values of a Hash or a stream that no command measures, at which its keys take the measured bytes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fitted {
    pub usual: u64,
    /// That of one field among them.
    pub long: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Basis {
    Singleton,
    Declared,
    /// From a statistics file.
    Measured,
    /// A declared rate, times the TTL.
    Rate,
    /// A declared rate with no TTL: the count is one month's growth.
    MonthOfGrowth,
    /// The bounds of loops in the code, or the counts of placeholders.
    Placeholders,
    Assumed,
}

impl Estimate {
    /// Whether its bytes may go into a total. Those of a lone collection rest on how many elements it has.
    pub fn is_counted(&self) -> bool {
        !self.assumed.contains(&COUNT) && !self.lacks_elements()
    }

    /// Whether it is one collection, or a few, of unknown length.
    pub fn lacks_elements(&self) -> bool {
        self.shape.count <= MOST_SINGLETONS
            && self.assumed.contains(&ELEMENTS)
            && self.shape.data.elements() > ASSUMED_ELEMENTS_IN_FAMILY
    }
}

impl Key {
    /// The most keys that its placeholders allow, if each has a count.
    pub fn most_keys(&self) -> Option<u64> {
        instances(&self.pattern)
    }

    pub fn estimate(&self, schema: &Schema) -> Estimate {
        let fitted = self.measured.and_then(|it| it.fitted);
        let mut sizer = Sizer { fitted_bytes: fitted.map(|it| it.usual), ..Sizer::default() };
        let (count, count_basis) = self.count(schema);
        sizer.assume(count_basis == Basis::Assumed, COUNT);
        let key_bytes = sizer.length(&self.pattern, KEY_SIZE);
        let mut data = self.data(&mut sizer, count);
        if let (Data::Hash(fields) | Data::Stream { fields, .. }, Some(long)) =
            (&mut data, fitted.and_then(|it| it.long))
        {
            fields.iter_mut().filter(|field| field.count > 1).take(1).for_each(|field| field.count -= 1);
            fields.push(Field { name: Item::Text(1), value: Item::Text(long), count: 1, expires: false });
        }
        // A model has only the size that goes with a small payload.
        let is_stated = self.declaration.as_ref().is_some_and(|it| it.value.is_some() || !it.fields.is_empty());
        sizer.assume(self.library().is_some() && !is_stated && self.measured.is_none(), VALUE_SIZE);
        Estimate {
            shape: Shape { count, key_bytes, expires: self.lifetime.expires(), data },
            count_basis,
            assumed: sizer.assumed,
        }
    }

    pub(super) fn count(&self, schema: &Schema) -> (u64, Basis) {
        if let Some(count) = self.measured.and_then(|it| it.count) {
            return (count, Basis::Measured);
        }
        if let Some(count) = self.monthly_growth() {
            return (count, Basis::MonthOfGrowth);
        }
        let declared = self.declaration.as_ref();
        match (declared.and_then(|it| it.count.as_ref()), declared.and_then(|it| it.rate_per_second), self.ttl_millis) {
            (Some(Count::Total(count)), ..) => (*count, Basis::Declared),
            (Some(Count::Per { placeholder, each }), ..) => {
                let owners = schema.placeholders.get(placeholder).and_then(|it| it.cardinality()).unwrap_or(0);
                ((owners as f64 * each).round() as u64, Basis::Declared)
            }
            (None, Some(rate), Some(millis)) => ((rate * millis as f64 / 1000.0).round() as u64, Basis::Rate),
            // The keys expire, so they do not pile up, but how long they live is not known.
            (None, Some(rate), None) => ((rate * ASSUMED_TTL_SECONDS).round() as u64, Basis::Assumed),
            (None, None, _) => match instances(&self.pattern) {
                Some(1) if !self.is_family() => (1, Basis::Singleton),
                Some(count) => (count, Basis::Placeholders),
                None => (ASSUMED_KEYS, Basis::Assumed),
            },
        }
    }

    /// How many keys a month adds, if they come at a declared rate and never expire.
    pub fn monthly_growth(&self) -> Option<u64> {
        let rate = self.declaration.as_ref()?.rate_per_second?;
        (self.ttl_millis.is_none() && !self.lifetime.expires()).then(|| (rate * SECONDS_PER_MONTH).round() as u64)
    }

    /// How many elements one key holds, if that is declared or a loop shows it.
    pub fn known_elements(&self) -> Option<u64> {
        let declared = self.declaration.as_ref().and_then(|it| it.elements).map(|elements| elements.typical);
        declared.or_else(|| match self.data_type? {
            DataType::Hash => self
                .fields
                .iter()
                .try_fold(0u64, |sum, field| Some(sum.saturating_add(field.count()?)))
                .filter(|&sum| sum > 0),
            DataType::String | DataType::Json => None,
            _ => {
                let looped = self.writers().map(|write| {
                    let loops = write.trace.loops(&write.call);
                    let turns =
                        loops.iter().try_fold(1u64, |product, turns| Some(product.saturating_mul((*turns)?)))?;
                    (!loops.is_empty() && write.call.values.len() <= 1).then_some(turns / instances(&write.key)?.max(1))
                });
                looped.collect::<Option<Vec<_>>>()?.into_iter().max()
            }
        })
    }

    fn data(&self, sizer: &mut Sizer, keys: u64) -> Data {
        let known_elements = self.measured.and_then(|it| it.elements).or_else(|| self.known_elements());
        let mut elements = || {
            let are_many = self.is_family() || keys > MOST_SINGLETONS;
            let assumed = if are_many { ASSUMED_ELEMENTS_IN_FAMILY } else { ASSUMED_ELEMENTS_IN_SINGLETON };
            sizer.known_or(known_elements, assumed, ELEMENTS)
        };
        let value = self.value.as_ref();
        match self.data_type.unwrap_or(DataType::String) {
            DataType::String => Data::String(sizer.item(value)),
            DataType::Json => {
                Data::Json { bytes: sizer.known_or(value.and_then(|it| it.bytes), ASSUMED_DOCUMENT_BYTES, VALUE_SIZE) }
            }
            DataType::List => Data::List { count: elements(), item: sizer.item(value) },
            DataType::Set => Data::Set { count: elements(), member: sizer.item(value) },
            DataType::Zset => Data::Zset { count: elements(), member: sizer.item(value) },
            DataType::Stream => Data::Stream { entries: elements(), fields: self.priced_fields(sizer, 1) },
            DataType::Hash => {
                let is_record = self.fields.iter().all(|field| !field.is_unbounded()) && known_elements.is_none();
                let total =
                    if is_record { sizer.known_or(None, ASSUMED_ELEMENTS_IN_FAMILY, ELEMENTS) } else { elements() };
                Data::Hash(self.priced_fields(sizer, total))
            }
        }
    }

    /// `total` elements are shared among the fields whose names vary.
    fn priced_fields(&self, sizer: &mut Sizer, total: u64) -> Vec<Field> {
        let has_declared_total = self.declaration.as_ref().is_some_and(|it| it.elements.is_some())
            || self.measured.is_some_and(|it| it.elements.is_some());
        let own_count =
            |field: &KeyField| field.count().filter(|_| !has_declared_total || field.name.as_literal().is_some());
        let open = self.fields.iter().filter(|field| own_count(field).is_none()).count() as u64;
        let counted: u64 = self.fields.iter().filter_map(own_count).fold(0, u64::saturating_add);
        // Declared `elements` counts the fields with run-time names, not the fixed ones beside them.
        let share = if has_declared_total { total } else { total.saturating_sub(counted).max(open) } / open.max(1);
        let fields = self.fields.iter().map(|field| {
            let is_integer = matches!(field.name.parts(), [Part::Hole(hole)] if hole.is_integer);
            let length = sizer.length(&field.name, VALUE_SIZE);
            let name = if is_integer { Item::Int(length) } else { Item::Text(length) };
            Field {
                name,
                value: sizer.item(Some(&field.value)),
                count: own_count(field)
                    .unwrap_or(field.ceiling().filter(|_| !has_declared_total).map_or(share, |most| most.min(share))),
                expires: field.expires,
            }
        });
        let fields: Vec<_> = fields.collect();
        if !fields.is_empty() {
            return fields;
        }
        let name = Item::Text(sizer.known_or(None, ASSUMED_PLACEHOLDER_BYTES, VALUE_SIZE));
        vec![Field { name, value: sizer.item(self.value.as_ref()), count: total, expires: false }]
    }
}

/// How many keys a pattern names. Two uses of one value count once.
fn instances(pattern: &Pattern) -> Option<u64> {
    let mut holes: Vec<_> = pattern.holes().collect();
    holes.sort_by_key(|hole| (hole.id, hole.name.clone()));
    holes.dedup_by(|a, b| a.id == b.id && a.name == b.name);
    let counts =
        holes.iter().map(|hole| hole.count.or(matches!(hole.nature, Nature::Config | Nature::Finite).then_some(1)));
    counts.into_iter().try_fold(1u64, |product, count| Some(product.saturating_mul(count?)))
}

/// Gives sizes, and remembers which it had to assume.
#[derive(Default)]
pub(crate) struct Sizer {
    pub assumed: Vec<&'static str>,
    /// The size of a text that is not known, if a measurement gives one.
    fitted_bytes: Option<u64>,
}

impl Sizer {
    fn assume(&mut self, is_assumed: bool, what: &'static str) {
        if is_assumed && !self.assumed.contains(&what) {
            self.assumed.push(what);
        }
    }

    fn known_or(&mut self, known: Option<u64>, assumed: u64, what: &'static str) -> u64 {
        self.assume(known.is_none(), what);
        known.unwrap_or(assumed)
    }

    pub fn length(&mut self, pattern: &Pattern, what: &'static str) -> u64 {
        let lengths = pattern.holes().map(|hole| {
            let is_long = matches!(hole.nature, Nature::Document | Nature::Joined);
            self.known_or(hole.bytes, if is_long { ASSUMED_DOCUMENT_BYTES } else { ASSUMED_PLACEHOLDER_BYTES }, what)
        });
        lengths.fold(pattern.fixed_bytes(), u64::saturating_add)
    }

    pub fn item(&mut self, datum: Option<&Datum>) -> Item {
        let bytes = datum.and_then(|datum| datum.bytes);
        match datum {
            Some(datum) if matches!(datum.kind, Kind::Int | Kind::Flag) => {
                Item::Int(self.known_or(bytes, ASSUMED_INT_DIGITS, VALUE_SIZE))
            }
            _ if let Some(fitted) = self.fitted_bytes => Item::Text(bytes.unwrap_or(fitted)),
            Some(datum) if datum.format.is_some() => {
                Item::Text(self.known_or(bytes, ASSUMED_DOCUMENT_BYTES, VALUE_SIZE))
            }
            _ => Item::Text(self.known_or(bytes, ASSUMED_TEXT_BYTES, VALUE_SIZE)),
        }
    }
}
