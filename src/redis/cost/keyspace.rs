//! What a key costs whatever its value: its name, its object header, and its place in the database's tables.

use super::allocator::{POINTER, block, flagged_sds, sds, sds_block};
use super::tables::Table;
use super::{Data, Encoding, Item, Model, Server, Shape, hash};

/// Type, encoding, clock and reference count, then a pointer to the value.
pub(super) const OBJECT: f64 = 8.0 + POINTER;
/// Records the header size of an embedded name.
const NAME_PREFIX: f64 = 1.0;
const EXPIRY: f64 = 8.0;
/// From this length a name gets room for an expiry in advance, to spare a copy later.
const LONG_NAME: u64 = 128;
/// The integers 0 to 9999 have objects that all keys share.
pub(super) const SHARED_INTEGER_DIGITS: u64 = 4;
/// Redis 7.4 and later make a database's dict on first use.
const LAZY_DICT_HEADER: f64 = 64.0;

/// Bytes a key in each of the database's tables.
pub(super) struct TableShares {
    keys: f64,
    expiries: f64,
    field_expiries: f64,
}

impl TableShares {
    pub(super) fn new(server: Server, shapes: &[Shape]) -> Self {
        let share = |is_listed: fn(&Shape) -> bool, bytes: fn(Server, f64) -> f64| {
            let keys: f64 =
                shapes.iter().filter(|shape| is_listed(shape)).map(|shape| shape.stored_keys() as f64).sum();
            if keys == 0.0 { 0.0 } else { bytes(server, keys) / keys }
        };
        Self {
            keys: share(|_| true, table),
            expiries: share(|shape| shape.expires, table),
            field_expiries: share(has_expiring_fields, field_expiry_table),
        }
    }

    pub(super) fn share(&self, shape: &Shape) -> f64 {
        self.keys
            + if shape.expires { self.expiries } else { 0.0 }
            + if has_expiring_fields(shape) { self.field_expiries } else { 0.0 }
    }
}

fn has_expiring_fields(shape: &Shape) -> bool {
    matches!(&shape.data, Data::Hash(fields) if fields.iter().any(|field| field.expires && field.count > 0))
}

pub(super) fn table(server: Server, keys: f64) -> f64 {
    // From 7.4 the background task grows a full table without waiting for the next key.
    let (header, capacity) = match server {
        Server::Redis74 | Server::Redis88 => (LAZY_DICT_HEADER, keys + 1.0),
        Server::Valkey91 => (0.0, keys + 1.0),
        _ => (0.0, keys),
    };
    header + Table::map(server).body(server, keys, capacity)
}

/// Lists the hashes that have a field with a TTL.
pub(super) fn field_expiry_table(server: Server, hashes: f64) -> f64 {
    match server {
        Server::Valkey91 => table(server, hashes),
        Server::Redis74 | Server::Redis88 => hash::expiry_buckets(server, hashes),
        _ => 0.0,
    }
}

/// The blocks of a key's name and object header, with the value if that is embedded.
pub(super) fn key_object(model: &Model, shape: &Shape, encoding: Encoding) -> f64 {
    let server = model.server;
    let embedded = match shape.data {
        Data::String(value) if encoding == Encoding::Embstr => Some(value.bytes()),
        _ => None,
    };
    if server.embeds_names() {
        return block(server, named_object(server, shape, embedded));
    }
    let is_shared =
        model.limits.shared_integers && matches!(shape.data, Data::String(Item::Int(1..=SHARED_INTEGER_DIGITS)));
    let object = if is_shared { 0.0 } else { block(server, OBJECT + embedded.map_or(0.0, flagged_sds)) };
    sds_block(server, shape.key_bytes) + object
}

/// An object that holds its key's name and expiry, and a value of length `embedded`, before rounding.
pub(super) fn named_object(server: Server, shape: &Shape, embedded: Option<u64>) -> f64 {
    let expiry = if shape.expires || shape.key_bytes >= LONG_NAME { EXPIRY } else { 0.0 };
    let value = match embedded {
        // Valkey writes the value over the pointer to it.
        Some(length) if server == Server::Valkey91 => flagged_sds(length) - POINTER,
        Some(length) => flagged_sds(length),
        None => 0.0,
    };
    OBJECT + expiry + NAME_PREFIX + sds(shape.key_bytes) + value
}
