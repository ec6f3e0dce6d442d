//! Hash tables, once rehashing has finished. What the items point to is counted elsewhere.

use super::Server;
use super::allocator::{POINTER, block, power_of_two_from};

const DICT_HEADER: f64 = 56.0;
const DICT_HEADER_REDIS_62: f64 = 96.0;
pub(super) const FEWEST_SLOTS: f64 = 4.0;
/// Key, value and next.
pub(super) const ENTRY: f64 = 3.0 * POINTER;
/// Key and next.
const KEY_ONLY_ENTRY: f64 = 2.0 * POINTER;

const HASHTABLE_HEADER: f64 = 80.0;
const BUCKET: f64 = 64.0;
const BUCKET_ITEMS: u32 = 7;
/// Valkey sizes a table in advance for this many items a bucket, though it lets one fill up before it grows.
const PLANNED_BUCKET_ITEMS: f64 = 32.0 / 5.0;
/// A bucket holds seven items on average at most, so the chance of more than this is below 10^-15.
const FULLEST_BUCKET: u32 = 40;

#[derive(Clone, Copy)]
pub(super) enum Table {
    /// An entry for every item.
    Dict,
    /// A slot points straight at the last item of its chain; only the others need an entry.
    KeyOnlyDict,
    /// Valkey's hashtable: buckets of one cache line, and no entries.
    Buckets,
}

impl Table {
    /// The table of the keyspace, a hash or a zset.
    pub(super) fn map(server: Server) -> Self {
        match server {
            Server::Valkey91 => Self::Buckets,
            Server::Redis88 => Self::KeyOnlyDict,
            _ => Self::Dict,
        }
    }

    pub(super) fn set(server: Server) -> Self {
        match server {
            Server::Redis72 | Server::Redis74 => Self::KeyOnlyDict,
            _ => Self::map(server),
        }
    }

    /// A whole table, with `metadata` bytes after its header.
    pub(super) fn bytes(self, server: Server, items: f64, metadata: f64) -> f64 {
        self.header(server, metadata) + self.body(server, items, items)
    }

    /// A whole table that was created with room for `planned` of its items.
    pub(super) fn presized_bytes(self, server: Server, items: f64, planned: f64) -> f64 {
        let capacity = match self {
            Self::Buckets => items.max(planned / PLANNED_BUCKET_ITEMS * f64::from(BUCKET_ITEMS)),
            Self::Dict | Self::KeyOnlyDict => items,
        };
        self.header(server, 0.0) + self.body(server, items, capacity)
    }

    fn header(self, server: Server, metadata: f64) -> f64 {
        let header = match self {
            Self::Buckets => HASHTABLE_HEADER,
            _ if server == Server::Redis62 => DICT_HEADER_REDIS_62,
            _ => DICT_HEADER,
        };
        block(server, header + metadata)
    }

    /// The slots and entries of a table that holds `items` and has grown to take `capacity`.
    pub(super) fn body(self, server: Server, items: f64, capacity: f64) -> f64 {
        let slots = power_of_two_from(capacity).max(FEWEST_SLOTS);
        match self {
            Self::Dict => slots * POINTER + items * block(server, ENTRY),
            Self::KeyOnlyDict => {
                let occupied = slots * (1.0 - chance_empty(items, slots));
                slots * POINTER + (items - occupied) * block(server, KEY_ONLY_ENTRY)
            }
            Self::Buckets => {
                let buckets = power_of_two_from(capacity / f64::from(BUCKET_ITEMS));
                buckets * BUCKET * (1.0 + chained_per_bucket(items, buckets))
            }
        }
    }
}

fn chance_empty(items: f64, slots: f64) -> f64 {
    (items * (-1.0 / slots).ln_1p()).exp()
}

/// The mean number of overflow buckets behind a bucket, whose load is binomial.
fn chained_per_bucket(items: f64, buckets: f64) -> f64 {
    if items <= f64::from(BUCKET_ITEMS) {
        return 0.0;
    }
    let mut chance = chance_empty(items, buckets);
    let mut chained = 0.0;
    for load in 1..=FULLEST_BUCKET {
        chance *= (items - f64::from(load - 1)) / f64::from(load) / (buckets - 1.0);
        // A bucket that overflows gives up one item's place for the link.
        chained += chance * f64::from(load.saturating_sub(BUCKET_ITEMS).div_ceil(BUCKET_ITEMS - 1));
    }
    chained
}
