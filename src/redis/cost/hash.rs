//! Hashes, with or without field TTLs.

use super::allocator::{POINTER, block, flagged_sds, sds, sds_block};
use super::listpack::{LARGEST_PACK, Pack, SMALLEST_ENTRY};
use super::shape::{field_count, longest_in, sum_each};
use super::tables::Table;
use super::{Encoding, Field, Layout, Model, Server};

/// A field and its value share a block up to this size on Redis 8.8 and Valkey.
const LARGEST_JOINT_ENTRY: f64 = 128.0;

/// A time in milliseconds, as a listpack's 64-bit integer.
const PACKED_EXPIRY: f64 = 10.0;
/// Redis's `ExpireMeta`: a time, and a link to the next item due.
const EXPIRY_LINK: f64 = 16.0;
/// Marks what metadata precedes a field name on Redis 7.4.
const NAME_FLAGS: f64 = 2.0;
/// What a Redis dict carries once a field has a TTL.
const DICT_EXPIRY_METADATA: f64 = 32.0;
const SEGMENT_ITEMS: f64 = 16.0;
const SEGMENT_HEADER: f64 = 24.0;
/// A radix tree with one time bucket: its header, a path and a leaf.
const BUCKET_TREE: f64 = 32.0 + 24.0 + 16.0;

const VALKEY_EXPIRY: f64 = 8.0;
/// Valkey's pointer to the set of fields that have a TTL.
const VALKEY_TABLE_METADATA: f64 = POINTER;
const VECTOR_HEADER: f64 = 8.0;
const LONGEST_VECTOR: f64 = 127.0;

pub(super) fn layout(model: &Model, fields: &[Field]) -> Layout {
    let expiring =
        if model.server.has_field_ttl() { field_count(fields.iter().filter(|field| field.expires)) } else { 0 };
    packed(model, fields, expiring).unwrap_or_else(|| table(model.server, fields, expiring))
}

fn packed(&Model { server, limits, .. }: &Model, fields: &[Field], expiring: u64) -> Option<Layout> {
    let count = field_count(fields);
    let packs_expiries = server != Server::Valkey91;
    if count > limits.hash_entries || longest_in(fields) > limits.hash_value || (expiring > 0 && !packs_expiries) {
        return None;
    }
    let pack = Pack::of(server);
    let pairs =
        fields.iter().map(|field| pack.entries(field.name, field.count) + pack.entries(field.value, field.count));
    let size = pack.frame() + pairs.sum::<f64>();
    if size > LARGEST_PACK {
        return None;
    }
    let payload = sum_each(fields, |field| field.name.packed_payload() + field.value.packed_payload());
    if expiring == 0 {
        return Some(Layout { bytes: block(server, size), payload, encoding: pack.encoding() });
    }
    // Every field gains a third entry, which is 0 if it has no TTL.
    let expiries = expiring as f64 * PACKED_EXPIRY + (count - expiring) as f64 * SMALLEST_ENTRY;
    let bytes = expiry_wrapper(server) + block(server, size + expiries);
    Some(Layout { bytes, payload, encoding: Encoding::ListpackEx })
}

/// It points to a listpack with field TTLs, and on 7.4 to the key's name.
pub(super) fn expiry_wrapper(server: Server) -> f64 {
    block(server, EXPIRY_LINK + POINTER + if server == Server::Redis74 { POINTER } else { 0.0 })
}

fn table(server: Server, fields: &[Field], expiring: u64) -> Layout {
    Layout {
        bytes: frame(server, field_count(fields), expiring) + sum_each(fields, |field| entry(server, field)),
        payload: sum_each(fields, |field| field.name.bytes() as f64 + field.value.bytes() as f64),
        encoding: Encoding::Hashtable,
    }
}

/// A table and its index of expiries, without the fields.
pub(super) fn frame(server: Server, fields: u64, expiring: u64) -> f64 {
    let (metadata, expiry_index) = match server {
        Server::Valkey91 => (VALKEY_TABLE_METADATA, volatile_set(server, expiring as f64)),
        _ if expiring > 0 => (DICT_EXPIRY_METADATA, expiry_buckets(server, expiring as f64)),
        // Redis 8.8 keeps a running count of the hash's bytes.
        Server::Redis88 => (POINTER, 0.0),
        _ => (0.0, 0.0),
    };
    Table::map(server).bytes(server, fields as f64, metadata) + expiry_index
}

/// The blocks of one field and its value.
pub(super) fn entry(server: Server, field: &Field) -> f64 {
    let (name, value) = (field.name.bytes(), field.value.bytes());
    let expiry = match server {
        Server::Redis74 if field.expires => EXPIRY_LINK + NAME_FLAGS,
        Server::Redis88 if field.expires => EXPIRY_LINK,
        Server::Valkey91 if field.expires => VALKEY_EXPIRY,
        _ => 0.0,
    };
    if !server.embeds_names() {
        return block(server, expiry + sds(name)) + sds_block(server, value);
    }
    let joint = expiry + if field.expires { flagged_sds(name) } else { sds(name) } + flagged_sds(value);
    if joint <= LARGEST_JOINT_ENTRY {
        block(server, joint)
    } else {
        block(server, expiry + POINTER + flagged_sds(name)) + sds_block(server, value)
    }
}

/// Redis's index of items by expiry (`ebuckets`), for items due at about the same time. One segment is a bare list.
pub(super) fn expiry_buckets(server: Server, items: f64) -> f64 {
    if items <= SEGMENT_ITEMS {
        return 0.0;
    }
    BUCKET_TREE + (items / SEGMENT_ITEMS).ceil() * block(server, SEGMENT_HEADER)
}

/// Valkey's index of fields by expiry (`vset`), for fields due at about the same time. One field is a bare pointer.
fn volatile_set(server: Server, fields: f64) -> f64 {
    if fields <= 1.0 {
        0.0
    } else if fields <= LONGEST_VECTOR {
        block(server, VECTOR_HEADER + fields * POINTER)
    } else {
        BUCKET_TREE + Table::Buckets.bytes(server, fields, 0.0)
    }
}
