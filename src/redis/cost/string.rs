//! Strings as `SET` writes them, and RedisJSON documents.

use super::allocator::{POINTER, block, sds_block};
use super::{Encoding, Item, Layout, Server, Shape, keyspace};

/// What a 64-byte cache line leaves after an object header and an sds header.
const LONGEST_EMBEDDED: u64 = 44;
/// What a cache line leaves for the name and the value together on Redis 8.8, which does not count the expiry.
const LONGEST_EMBEDDED_WITH_NAME: u64 = 41;
const VALKEY_LARGEST_OBJECT: f64 = 128.0;

/// A module's type and its value.
const MODULE_VALUE: f64 = 2.0 * POINTER;
/// A rule of thumb, not a layout: the parsed tree's size depends on a structure that the length does not tell.
const JSON_TREE_PER_TEXT_BYTE: f64 = 2.0;

pub(super) fn layout(server: Server, shape: &Shape, value: Item) -> Layout {
    let payload = value.packed_payload();
    if value.integers().is_some() {
        return Layout { bytes: 0.0, payload, encoding: Encoding::Int };
    }
    let length = value.bytes();
    let is_embedded = match server {
        Server::Valkey91 => keyspace::named_object(server, shape, Some(length)) <= VALKEY_LARGEST_OBJECT,
        Server::Redis88 => shape.key_bytes.saturating_add(length) <= LONGEST_EMBEDDED_WITH_NAME,
        _ => length <= LONGEST_EMBEDDED,
    };
    if is_embedded {
        Layout { bytes: 0.0, payload, encoding: Encoding::Embstr }
    } else {
        Layout { bytes: sds_block(server, length), payload, encoding: Encoding::Raw }
    }
}

pub(super) fn json_layout(server: Server, text_bytes: u64) -> Layout {
    let payload = text_bytes as f64;
    let bytes = block(server, MODULE_VALUE) + block(server, POINTER) + payload * JSON_TREE_PER_TEXT_BYTE;
    Layout { bytes, payload, encoding: Encoding::Raw }
}
