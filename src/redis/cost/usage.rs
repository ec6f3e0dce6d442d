//! From the reply of `MEMORY USAGE` to a key's share of `used_memory`, which is what the model predicts.

use super::allocator::{POINTER, block, power_of_two_from, sds_block};
use super::cluster::{self, Listing, Spread};
use super::keyspace::{OBJECT, SHARED_INTEGER_DIGITS, named_object, table};
use super::tables::{ENTRY, FEWEST_SLOTS, Table};
use super::{Data, Field, Item, Model, Server, Shape};

const QUICKLIST_HEADER: f64 = 40.0;

/// What a server says about one key.
pub(crate) struct Usage<'a> {
    pub(crate) reported: u64,
    pub(crate) key_bytes: u64,
    pub(crate) expires: bool,
    pub(crate) is_set: bool,
    pub(crate) encoding: &'a str,
    /// The bytes of a String, or the elements of a collection.
    pub(crate) length: Option<u64>,
}

/// Converts the usage of keys that share one database.
pub(crate) struct Gauge {
    model: Model,
    key_share: f64,
    expiry_share: f64,
}

impl Gauge {
    pub(crate) fn new(model: Model, keys: u64, expiring_keys: u64) -> Self {
        let share = |items: u64| table(model.server, items.max(1) as f64) / items.max(1) as f64;
        Self { model, key_share: share(keys), expiry_share: share(expiring_keys) }
    }

    /// For the keys of one node of a cluster.
    pub(crate) fn in_cluster(model: Model, keys: u64, expiring_keys: u64, spread: Spread) -> Self {
        let share = |listing, items: u64| {
            let items = items.max(1) as f64;
            cluster::tables(model.server, listing, items, spread).unwrap_or_else(|| table(model.server, items)) / items
        };
        Self { model, key_share: share(Listing::Keys, keys), expiry_share: share(Listing::Expiries, expiring_keys) }
    }

    pub(crate) fn bytes(&self, usage: &Usage) -> f64 {
        let server = self.model.server;
        // The reply includes the key's own table entry, if it has one, but nothing else of the database's tables.
        let entry = if server.embeds_names() { 0.0 } else { ENTRY };
        let tables = self.key_share + if usage.expires { self.expiry_share } else { 0.0 };
        (self.corrected(usage, entry) - entry).max(0.0) + tables
    }

    fn corrected(&self, usage: &Usage, entry: f64) -> f64 {
        let Model { server, limits, .. } = self.model;
        let reported = usage.reported as f64;
        let field = Field { name: Item::Text(1), value: Item::Text(1), count: 1, expires: false };
        let data = Data::Stream { fields: vec![field], entries: 1 };
        let least_stream = Shape { count: 1, key_bytes: usage.key_bytes, expires: usage.expires, data };
        let header = match server.embeds_names() {
            true => block(server, named_object(server, &least_stream, None)),
            false => OBJECT + entry + sds_block(server, usage.key_bytes),
        };
        let reports_lengths_as_sizes = matches!(server, Server::Redis62 | Server::Redis88);
        match (usage.encoding, usage.length) {
            ("int", Some(..=SHARED_INTEGER_DIGITS)) if limits.shared_integers && !server.embeds_names() => {
                reported - OBJECT
            }
            // Redis counts a whole entry for each element, whatever the table really allocates.
            ("hashtable" | "skiplist", Some(elements)) if server != Server::Valkey91 => {
                let (kind, items) =
                    (if usage.is_set { Table::set(server) } else { Table::map(server) }, elements as f64);
                let counted = power_of_two_from(items).max(FEWEST_SLOTS) * POINTER + items * ENTRY;
                reported - counted + kind.body(server, items, items)
            }
            ("ziplist" | "listpack" | "intset", _) if reports_lengths_as_sizes => {
                header + block(server, reported - header)
            }
            // The headers of the list and of a node are counted without their rounding.
            ("quicklist", _) => reported + 2.0 * (block(server, QUICKLIST_HEADER) - QUICKLIST_HEADER),
            // A stream's last block is allocated in advance.
            ("stream", Some(1..)) if reports_lengths_as_sizes => {
                reported.max(header + self.model.layout(&least_stream).bytes)
            }
            _ => reported,
        }
    }
}
