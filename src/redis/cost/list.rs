//! Lists, as pushes at one end build them: a bare listpack, or a quicklist of them.

use super::allocator::block;
use super::listpack::{Pack, most_that_fit};
use super::shape::ELEMENTS_PER_COMMAND;
use super::{Encoding, Item, Layout, Model, Server};

const QUICKLIST: f64 = 40.0;
const QUICKLIST_REDIS_88: f64 = 48.0;
const NODE: f64 = 40.0;
const NODE_REDIS_62: f64 = 32.0;

/// The node size that `list-max-listpack-size -1` selects. Each step down to -5 doubles it.
const SMALLEST_NODE_LIMIT: u64 = 4096;
const NODE_LIMIT_STEPS: u64 = 5;
/// Caps a node when the setting counts items.
const SAFETY_LIMIT: u64 = 8192;
/// What a server adds to an item's length when it asks whether the item fits a node.
const ESTIMATED_ENTRY_OVERHEAD: f64 = 8.0;
/// Nodes filled one by one, since integers differ in width. Beyond them the mean width is close enough.
const WALKED_NODES: u32 = 16;

struct NodeLimit {
    bytes: f64,
    items: u64,
}

impl NodeLimit {
    fn new(list_size: i64) -> Self {
        let setting = list_size.unsigned_abs();
        if list_size < 0 {
            Self { bytes: (SMALLEST_NODE_LIMIT << (setting.min(NODE_LIMIT_STEPS) - 1)) as f64, items: u64::MAX }
        } else {
            Self { bytes: SAFETY_LIMIT as f64, items: setting.max(1) }
        }
    }
}

pub(super) fn layout(&Model { server, limits, .. }: &Model, item: Item, count: u64) -> Layout {
    let limit = NodeLimit::new(limits.list_size);
    let payload = count as f64 * item.packed_payload();
    let has_bare_lists = server >= Server::Redis72;
    let bare = if has_bare_lists { pushed_while_bare(&limit, item, count) } else { 0 };
    if has_bare_lists && bare == count {
        let size = Pack::Listpack.frame() + Pack::Listpack.entries(item, count);
        return Layout { bytes: block(server, size), payload, encoding: Encoding::Listpack };
    }
    Layout { bytes: quicklist(server, &limit, item, count, bare), payload, encoding: Encoding::Quicklist }
}

/// How many items go in before the list becomes a quicklist. A server checks once a command and leaves out the new
/// entries' overhead, so a push of many items can take the listpack past the limit.
fn pushed_while_bare(limit: &NodeLimit, item: Item, count: u64) -> u64 {
    let held_after = |pushes: u64| pushes.saturating_mul(ELEMENTS_PER_COMMAND).min(count);
    held_after(most_that_fit(count.div_ceil(ELEMENTS_PER_COMMAND), |pushes| {
        let (before, after) = (held_after(pushes.saturating_sub(1)), held_after(pushes));
        let added = (after - before) as f64 * item.bytes() as f64;
        after <= limit.items && Pack::Listpack.frame() + Pack::Listpack.entries(item, before) + added <= limit.bytes
    }))
}

/// The first `bare` items came as one listpack, which stays whole.
fn quicklist(server: Server, limit: &NodeLimit, item: Item, count: u64, bare: u64) -> f64 {
    let pack = Pack::of(server);
    let length = item.bytes() as f64;
    let (header, link) = (header(server), link(server));
    // From 7.4 an item too large for any listpack is stored as it is.
    if server >= Server::Redis74 && length > limit.bytes {
        return header + count as f64 * (link + block(server, length));
    }

    let frame = pack.frame_ending_in(item);
    let estimate = match pack {
        Pack::Ziplist => pack.text_entry(item.bytes()),
        Pack::Listpack => length + ESTIMATED_ENTRY_OVERHEAD,
    };
    let room = limit.bytes - frame - estimate;
    let node = |entries: f64| link + block(server, frame + entries);

    let (mut total, mut placed) = (header, 0);
    for _ in 0..WALKED_NODES {
        let most = (count - placed).min(limit.items).min(limit.bytes as u64);
        if most == 0 {
            return total;
        }
        let filled = 1 + most_that_fit(most - 1, |held| pack.entries_from(item, placed, held) <= room);
        let items = if placed == 0 { filled.max(bare) } else { filled };
        total += node(pack.entries_from(item, placed, items));
        placed += items;
    }

    let rest = count - placed;
    if rest == 0 {
        return total;
    }
    let entry = pack.entries_from(item, placed, rest) / rest as f64;
    let per_node = ((room / entry) as u64).saturating_add(1).min(limit.items);
    let last = if rest.is_multiple_of(per_node) { 0.0 } else { node((rest % per_node) as f64 * entry) };
    total + (rest / per_node) as f64 * node(per_node as f64 * entry) + last
}

pub(super) fn header(server: Server) -> f64 {
    block(server, if server == Server::Redis88 { QUICKLIST_REDIS_88 } else { QUICKLIST })
}

/// What holds one node in a quicklist.
pub(super) fn link(server: Server) -> f64 {
    block(server, if server == Server::Redis62 { NODE_REDIS_62 } else { NODE })
}
