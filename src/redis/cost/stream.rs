//! Streams without consumer groups: a radix tree of listpacks.

use super::allocator::{POINTER, block};
use super::listpack::{LARGEST_PACK, Pack, SMALLEST_ENTRY, most_that_fit};
use super::shape::{field_count, sum_each};
use super::{Encoding, Field, Layout, Model, Server};

/// A shape does not say how fast entries arrive. An ID is stored as a difference, so the pace moves it a byte or two.
const MILLISECONDS_APART: u64 = 1000;
/// A listpack starts at this size, to spare reallocations.
pub(super) const PREALLOCATION: f64 = 4096.0;
/// Full listpacks differ only in the width of their integers, so this many stand for all.
const SAMPLED_NODES: u64 = 32;
/// An entry's listpack element count also covers its flags and the two halves of its ID.
const ELEMENTS_BEFORE_VALUES: u64 = 3;

/// The bytes in each half of an ID: the time, then the sequence number.
const ID_HALF: u32 = 8;
const TREE_NODE_HEADER: f64 = 4.0;

pub(super) fn layout(&Model { server, limits, .. }: &Model, fields: &[Field], entries: u64) -> Layout {
    let byte_limit = match limits.stream_node_bytes {
        0 => LARGEST_PACK,
        bytes => LARGEST_PACK.min(bytes as f64),
    };
    let entry_limit = if limits.stream_node_entries == 0 { u64::MAX } else { limits.stream_node_entries };
    let sent = sum_each(fields, |field| field.name.bytes() as f64 + field.value.bytes() as f64);
    let has_room = |held: u64| listpack(fields, 0, held) + sent < byte_limit;
    let per_node = 1 + most_that_fit(entries.clamp(1, entry_limit) - 1, has_room);

    let preallocated = |size: f64| block(server, size.max(PREALLOCATION.min(byte_limit)));
    // On 6.2 a listpack gives back its spare room only if the entry limit closed it.
    let shrinks = server != Server::Redis62 || has_room(per_node);
    let closed = |node: u64| {
        let size = listpack(fields, node * per_node, per_node);
        if shrinks { block(server, size) } else { preallocated(size) }
    };
    let full = entries.saturating_sub(1) / per_node;
    let samples = full.min(SAMPLED_NODES);
    let sampled: f64 =
        (0..samples).map(|n| closed((u128::from(n) * u128::from(full) / u128::from(samples)) as u64)).sum();
    let open = preallocated(listpack(fields, full * per_node, entries - full * per_node));
    let listpacks = sampled * full as f64 / samples.max(1) as f64 + open;

    let nodes = (full + 1) as f64;
    Layout {
        bytes: headers(server) + tree(server, nodes, per_node as f64 * MILLISECONDS_APART as f64) + listpacks,
        payload: nodes * sum_each(fields, |field| field.name.packed_payload())
            + entries as f64 * sum_each(fields, |field| field.value.packed_payload()),
        encoding: Encoding::Stream,
    }
}

pub(super) fn headers(server: Server) -> f64 {
    let stream = match server {
        Server::Redis62 => 40.0,
        Server::Redis88 => 160.0,
        _ => 80.0,
    };
    block(server, stream) + tree_header(server)
}

pub(super) fn tree_header(server: Server) -> f64 {
    block(server, if server.embeds_names() { 32.0 } else { 24.0 })
}

/// A node of a radix tree, with so many bytes of its keys and so many pointers.
pub(super) fn tree_node(server: Server, bytes: f64, pointers: f64) -> f64 {
    block(server, ((TREE_NODE_HEADER + bytes) / POINTER).ceil() * POINTER + pointers * POINTER)
}

/// The listpack of `count` entries from position `first` in the stream.
fn listpack(fields: &[Field], first: u64, count: u64) -> f64 {
    let pack = Pack::Listpack;
    let width = field_count(fields);
    // Field names come once, in a master entry with the live and deleted counts and an end mark.
    let names: f64 = fields.iter().map(|field| pack.entries(field.name, field.count)).sum();
    let master = pack.integer_entry(count) + pack.integer_entry(width) + names + 2.0 * SMALLEST_ENTRY;
    let times = pack.integer_entries(count, |limit| count.saturating_sub(limit / MILLISECONDS_APART + 1));
    // Flags, the sequence number, and the element count that lets a reader walk backwards.
    let framing = 2.0 * SMALLEST_ENTRY + pack.integer_entry(width.saturating_add(ELEMENTS_BEFORE_VALUES));
    let values = sum_each(fields, |field| pack.entries_from(field.value, first, count));
    pack.frame() + master + times + count as f64 * framing + values
}

/// The radix tree over `leaves` IDs that are `step` milliseconds apart.
fn tree(server: Server, leaves: f64, step: f64) -> f64 {
    let node = |bytes: f64, pointers: f64| tree_node(server, bytes, pointers);
    let mut total = leaves * node(0.0, 1.0);
    // Walk from the last byte of the time to the first. Bytes where no branches meet are compressed into one node.
    let (mut branches, mut unbranched) = (leaves, f64::from(ID_HALF));
    let mut span = (leaves - 1.0) * step;
    for _ in 0..ID_HALF {
        span /= 256.0;
        let parents = (1.0 + span).round().min(branches);
        if parents == branches {
            unbranched += 1.0;
            continue;
        }
        if unbranched > 0.0 {
            total += branches * node(unbranched, 1.0);
        }
        let children = (branches / parents).round();
        total += parents * node(children, children);
        (branches, unbranched) = (parents, 0.0);
    }
    total + branches * node(unbranched, 1.0)
}
