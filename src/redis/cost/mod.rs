//! The memory model: from a server and a shape of data to bytes of `used_memory`.
//!
//! Every figure follows from the server's layout; `docs/memory-model.md` lists the assumptions. Sizes are `f64` until
//! they leave this module: hash collisions and skiplist levels make them expected values, and a float cannot overflow.

mod allocator;
mod cluster;
mod hash;
mod keyspace;
mod list;
mod listpack;
mod release;
mod scale;
mod server;
mod set;
mod shape;
mod stream;
mod string;
mod tables;
#[cfg(test)]
mod tests;
mod usage;
mod zset;

use std::fmt;

pub(crate) use cluster::Spread;
pub(crate) use release::{Release, Version};
pub(crate) use scale::{Scale, Weight};
pub(crate) use server::{Limits, Server};
pub(crate) use shape::{Data, Field, Item, Shape};
pub(crate) use usage::{Gauge, Usage};

/// The default `proto-max-bulk-len`.
const LONGEST_STRING: u64 = 512 << 20;

/// A server and its settings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Model {
    pub(crate) release: Release,
    /// The release's layout.
    pub(crate) server: Server,
    pub(crate) limits: Limits,
}

/// What all the keys of one shape cost, in bytes of `used_memory`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Price {
    /// The bytes of the key names.
    pub(crate) names: u64,
    /// The bytes of values, members, scores and field names. A packed integer counts at its binary width.
    pub(crate) data: u64,
    /// Headers, tables and the allocator's rounding.
    pub(crate) overhead: u64,
    /// The word that `OBJECT ENCODING` gives.
    pub(crate) encoding: &'static str,
}

/// Why a shape has no price.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TooLarge {
    KeyName { bytes: u64 },
    Value { bytes: u64 },
    Total,
}

/// The value of one key, apart from its name and its object header.
struct Layout {
    bytes: f64,
    /// The part of the key's bytes that is data.
    payload: f64,
    encoding: Encoding,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Encoding {
    Int,
    Embstr,
    Raw,
    Ziplist,
    Listpack,
    ListpackEx,
    Intset,
    Quicklist,
    Hashtable,
    Skiplist,
    Stream,
}

impl Model {
    /// The same settings on another release.
    pub(crate) fn on(self, release: Release) -> Self {
        Self { release, server: release.layout(), ..self }
    }

    /// Prices shapes that share one database. The sum of the totals fits a `u64`.
    pub(crate) fn price(&self, shapes: &[Shape]) -> Result<Vec<Price>, TooLarge> {
        let tables = keyspace::TableShares::new(self.server, shapes);
        let prices = shapes.iter().map(|shape| self.price_in(&tables, shape)).collect::<Result<Vec<_>, _>>()?;
        prices.iter().try_fold(0_u64, |sum, price| sum.checked_add(price.total())).ok_or(TooLarge::Total)?;
        Ok(prices)
    }

    /// Prices a shape that has a database to itself.
    pub(crate) fn price_one(&self, shape: &Shape) -> Result<Price, TooLarge> {
        self.price_in(&keyspace::TableShares::new(self.server, std::slice::from_ref(shape)), shape)
    }

    /// Whether a collection stays in one packed block: a listpack, ziplist or intset. Other types never do.
    pub(crate) fn is_compact(&self, data: &Data) -> bool {
        use Encoding::{Intset, Listpack, ListpackEx, Ziplist};
        let shape = Shape { count: 1, key_bytes: 0, expires: false, data: data.clone() };
        matches!(self.layout(&shape).encoding, Ziplist | Listpack | ListpackEx | Intset)
    }

    fn price_in(&self, tables: &keyspace::TableShares, shape: &Shape) -> Result<Price, TooLarge> {
        let value = self.layout(shape);
        let encoding = value.encoding.name();
        let keys = shape.stored_keys();
        if keys == 0 {
            return Ok(Price { names: 0, data: 0, overhead: 0, encoding });
        }
        if shape.key_bytes > LONGEST_STRING {
            return Err(TooLarge::KeyName { bytes: shape.key_bytes });
        }
        let longest = shape.data.longest_item();
        if longest > LONGEST_STRING {
            return Err(TooLarge::Value { bytes: longest });
        }

        let each = tables.share(shape) + keyspace::key_object(self, shape, value.encoding) + value.bytes;
        let total = (each * keys as f64).round();
        if total >= u64::MAX as f64 {
            return Err(TooLarge::Total);
        }
        let total = total as u64;
        let names = keys.saturating_mul(shape.key_bytes).min(total);
        let data = ((value.payload * keys as f64).round() as u64).min(total - names);
        Ok(Price { names, data, overhead: total - names - data, encoding })
    }

    fn layout(&self, shape: &Shape) -> Layout {
        match shape.data {
            Data::String(value) => string::layout(self.server, shape, value),
            Data::Hash(ref fields) => hash::layout(self, fields),
            Data::List { item, count } => list::layout(self, item, count),
            Data::Set { member, count } => set::layout(self, member, count),
            Data::Zset { member, count } => zset::layout(self, member, count),
            Data::Stream { ref fields, entries } => stream::layout(self, fields, entries),
            Data::Json { bytes } => string::json_layout(self.server, bytes),
        }
    }
}

impl Price {
    pub(crate) fn total(&self) -> u64 {
        self.names + self.data + self.overhead
    }
}

impl Encoding {
    fn name(self) -> &'static str {
        match self {
            Self::Int => "int",
            Self::Embstr => "embstr",
            Self::Raw => "raw",
            Self::Ziplist => "ziplist",
            Self::Listpack => "listpack",
            Self::ListpackEx => "listpackex",
            Self::Intset => "intset",
            Self::Quicklist => "quicklist",
            Self::Hashtable => "hashtable",
            Self::Skiplist => "skiplist",
            Self::Stream => "stream",
        }
    }
}

impl fmt::Display for TooLarge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::KeyName { bytes } => write!(f, "a key name of {bytes} bytes is past the 512 MB a server accepts"),
            Self::Value { bytes } => write!(f, "a value of {bytes} bytes is past the 512 MB a server accepts"),
            Self::Total => f.write_str("the total is past 2^64 bytes, more than a server can address"),
        }
    }
}

impl std::error::Error for TooLarge {}
