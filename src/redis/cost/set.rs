//! Sets: an intset, a listpack or a table of members.

use super::allocator::{POINTER, block, sds_block};
use super::listpack::{LARGEST_PACK, Pack, signed};
use super::tables::Table;
use super::{Encoding, Item, Layout, Model, Server};

const INTSET_HEADER: f64 = 8.0;
/// A server converts a larger intset whatever the settings.
const LONGEST_INTSET: u64 = 1 << 30;

pub(super) fn layout(model: &Model, member: Item, count: u64) -> Layout {
    packed(model, member, count).unwrap_or_else(|| table(model.server, member, count))
}

fn packed(&Model { server, limits, .. }: &Model, member: Item, count: u64) -> Option<Layout> {
    // An intset that outgrows its limit becomes a table, never a listpack.
    if let Some(integers) = member.integers() {
        let largest = integers.largest(count);
        let bits = [16, 32].into_iter().find(|&bits| largest <= signed(bits)).unwrap_or(64);
        let payload = count as f64 * f64::from(bits / 8);
        let layout = Layout { bytes: block(server, INTSET_HEADER + payload), payload, encoding: Encoding::Intset };
        return (count <= limits.set_intset_entries.min(LONGEST_INTSET)).then_some(layout);
    }
    let size = Pack::Listpack.frame() + Pack::Listpack.entries(member, count);
    let fits = count <= limits.set_entries && member.bytes() <= limits.set_value && size <= LARGEST_PACK;
    (server >= Server::Redis72 && fits).then(|| Layout {
        bytes: block(server, size),
        payload: count as f64 * member.packed_payload(),
        encoding: Encoding::Listpack,
    })
}

fn table(server: Server, member: Item, count: u64) -> Layout {
    Layout {
        bytes: frame(server, count) + count as f64 * sds_block(server, member.bytes()),
        payload: count as f64 * member.bytes() as f64,
        encoding: Encoding::Hashtable,
    }
}

/// A table without its members.
pub(super) fn frame(server: Server, count: u64) -> f64 {
    // Redis 8.8 keeps a running count of the set's bytes.
    let metadata = if server == Server::Redis88 { POINTER } else { 0.0 };
    Table::set(server).bytes(server, count as f64, metadata)
}
