//! What is stored, in the detail that the layout depends on.

/// The digits of `i64::MAX`. A server keeps longer numbers as text.
const MOST_DIGITS: u64 = 19;
/// A shape does not say how it was written. The model takes it to be in bulk, this many elements a command.
pub(super) const ELEMENTS_PER_COMMAND: u64 = 100;

/// Keys that are alike.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Shape {
    pub(crate) count: u64,
    pub(crate) key_bytes: u64,
    pub(crate) expires: bool,
    pub(crate) data: Data,
}

/// The value of one key.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Data {
    String(Item),
    Hash(Vec<Field>),
    List { item: Item, count: u64 },
    Set { member: Item, count: u64 },
    Zset { member: Item, count: u64 },
    Stream { fields: Vec<Field>, entries: u64 },
    Json { bytes: u64 },
}

/// `count` fields that are alike, in a hash or in every entry of a stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Field {
    pub(crate) name: Item,
    pub(crate) value: Item,
    pub(crate) count: u64,
    /// Whether each has a TTL of its own.
    pub(crate) expires: bool,
}

/// One string as a client sends it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Item {
    /// Text of this many bytes.
    Text(u64),
    /// An integer of this many decimal digits.
    Int(u64),
}

/// The integers that an `Item::Int` stands for: they count up from the smallest of that many digits, and start again
/// after the largest. Sequential ids do so, and it lets a ten-digit Unix time fit 32 bits.
#[derive(Clone, Copy)]
pub(super) struct Integers {
    first: u64,
    period: u64,
}

impl Shape {
    /// A server deletes a collection that has no elements.
    pub(super) fn stored_keys(&self) -> u64 {
        let is_empty = match &self.data {
            Data::String(_) | Data::Json { .. } => false,
            Data::Hash(fields) => present(fields).next().is_none(),
            Data::List { count, .. } | Data::Set { count, .. } | Data::Zset { count, .. } => *count == 0,
            Data::Stream { entries, .. } => *entries == 0,
        };
        if is_empty { 0 } else { self.count }
    }
}

impl Data {
    /// Its members, entries or fields. A single value has one.
    pub(crate) fn elements(&self) -> u64 {
        match self {
            Self::String(_) | Self::Json { .. } => 1,
            Self::List { count, .. } | Self::Set { count, .. } | Self::Zset { count, .. } => *count,
            Self::Hash(fields) => field_count(fields),
            Self::Stream { entries, .. } => *entries,
        }
    }

    pub(super) fn longest_item(&self) -> u64 {
        match self {
            Self::String(item)
            | Self::List { item, .. }
            | Self::Set { member: item, .. }
            | Self::Zset { member: item, .. } => item.bytes(),
            Self::Hash(fields) | Self::Stream { fields, .. } => longest_in(fields),
            Self::Json { bytes } => *bytes,
        }
    }
}

pub(super) fn present(fields: &[Field]) -> impl Iterator<Item = &Field> {
    fields.iter().filter(|field| field.count > 0)
}

pub(super) fn longest_in(fields: &[Field]) -> u64 {
    present(fields).map(|field| field.name.bytes().max(field.value.bytes())).max().unwrap_or(0)
}

pub(super) fn field_count<'a>(fields: impl IntoIterator<Item = &'a Field>) -> u64 {
    fields.into_iter().fold(0, |sum, field| sum.saturating_add(field.count))
}

/// Adds up `bytes` for every single field.
pub(super) fn sum_each(fields: &[Field], bytes: impl Fn(&Field) -> f64) -> f64 {
    fields.iter().map(|field| field.count as f64 * bytes(field)).sum()
}

impl Item {
    /// The length as sent.
    pub(crate) fn bytes(self) -> u64 {
        match self {
            Self::Text(bytes) | Self::Int(bytes) => bytes,
        }
    }

    pub(super) fn integers(self) -> Option<Integers> {
        let Self::Int(digits @ 1..=MOST_DIGITS) = self else { return None };
        let first = 10_u64.pow(digits as u32 - 1);
        Some(Integers { first, period: 9 * first })
    }

    /// The bytes of data where integers are stored in binary.
    pub(super) fn packed_payload(self) -> f64 {
        self.integers().map_or(self.bytes(), |integers| u64::from(integers.first.ilog2() / 8 + 1)) as f64
    }
}

impl Integers {
    pub(super) fn largest(self, count: u64) -> u64 {
        self.first + count.clamp(1, self.period) - 1
    }

    /// How many of the first `count` are greater than `limit`.
    pub(super) fn above(self, limit: u64, count: u64) -> u64 {
        let within = (limit + 1).saturating_sub(self.first).min(self.period);
        count / self.period * (self.period - within) + (count % self.period).saturating_sub(within)
    }
}
