//! Sorted sets: a listpack, or a skiplist beside a table.

use super::allocator::{POINTER, block, sds, sds_block};
use super::listpack::{LARGEST_PACK, Pack};
use super::shape::ELEMENTS_PER_COMMAND;
use super::tables::Table;
use super::{Encoding, Item, Layout, Model, Server};

/// A shape does not say what its scores are. A Unix time in seconds is common, and of middling size when packed.
const PACKED_SCORE: Item = Item::Int(10);
const SCORE: f64 = 8.0;

/// Points to the table and the skiplist.
const ZSET: f64 = 2.0 * POINTER;
const SKIPLIST: f64 = 32.0;
const SKIPLIST_REDIS_88: f64 = 40.0;
/// A score and a backward link.
const NODE: f64 = SCORE + POINTER;
/// A forward link and its span.
const LEVEL: f64 = 16.0;
const MOST_LEVELS: u32 = 32;
const CHANCE_OF_NEXT_LEVEL: f64 = 0.25;
/// Records the header size of a member that Valkey embeds.
const MEMBER_PREFIX: f64 = 1.0;

pub(super) fn layout(&Model { server, limits, .. }: &Model, member: Item, count: u64) -> Layout {
    let pack = Pack::of(server);
    let size = pack.frame() + pack.entries(member, count) + count as f64 * pack.entries(PACKED_SCORE, 1);
    if count <= limits.zset_entries && member.bytes() <= limits.zset_value && size <= LARGEST_PACK {
        let payload = count as f64 * (member.packed_payload() + PACKED_SCORE.packed_payload());
        return Layout { bytes: block(server, size), payload, encoding: pack.encoding() };
    }
    Layout {
        bytes: frame(server, count) + count as f64 * mean_node(server, member.bytes()),
        payload: count as f64 * (member.bytes() as f64 + SCORE),
        encoding: Encoding::Skiplist,
    }
}

/// A skiplist and its table, without the nodes.
pub(super) fn frame(server: Server, count: u64) -> f64 {
    // The first command sizes the table for the members that it brings.
    let table = Table::map(server).presized_bytes(server, count as f64, count.min(ELEMENTS_PER_COMMAND) as f64);
    block(server, ZSET) + skiplist_head(server) + table
}

fn skiplist_head(server: Server) -> f64 {
    let head = NODE + f64::from(MOST_LEVELS) * LEVEL;
    match server {
        // Valkey keeps the list's own fields in the head node.
        Server::Valkey91 => block(server, head),
        Server::Redis88 => block(server, SKIPLIST_REDIS_88) + block(server, head),
        _ => block(server, SKIPLIST) + block(server, head + POINTER),
    }
}

/// A node and its member, averaged over the levels that it may draw.
pub(super) fn mean_node(server: Server, length: u64) -> f64 {
    let (inside, apart) = match server {
        Server::Valkey91 => (MEMBER_PREFIX + sds(length), 0.0),
        Server::Redis88 => (sds(length), 0.0),
        _ => (POINTER, sds_block(server, length)),
    };
    let mut chance = 1.0 - CHANCE_OF_NEXT_LEVEL;
    let mut mean = apart;
    for levels in 1..=MOST_LEVELS {
        mean += chance * block(server, NODE + inside + f64::from(levels) * LEVEL);
        chance *= CHANCE_OF_NEXT_LEVEL;
    }
    mean
}
