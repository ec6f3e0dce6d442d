//! Weighs keys whose real shape is known, part by part, as a dump shows them.

use super::allocator::{POINTER, block, sds_block};
use super::cluster::{Listing, slot_table};
use super::keyspace::{field_expiry_table, key_object, table};
use super::stream::{PREALLOCATION, tree_header, tree_node};
use super::{Data, Encoding, Field, Item, Model, Server, Shape, hash, list, set, stream, string, zset};

/// The mean node of a Sorted Set takes long to work out, so it is kept for members up to this length.
const REMEMBERED_LENGTHS: u64 = 256;
/// The tables of a database whose size the dump does not give are taken to have this many keys.
const TYPICAL_KEYS: u64 = 1_000_000;
/// Measured on Redis 8.8: an Array's headers, and the slots and the header of each of its slices.
const ARRAY_HEADER: f64 = 112.0;
const SLICE_SLOTS: u64 = 4096;
const SLICE_HEADER: f64 = 16.0;
/// A list and its node, by which Redis 8.8 knows the groups that wait for an entry.
const GROUP_REFERENCE: f64 = 48.0 + 24.0;
const ID_BYTES: u32 = 16;

pub(crate) struct Scale {
    model: Model,
    zset_nodes: Vec<f64>,
    key_share: f64,
    expiry_share: f64,
    field_expiry_share: f64,
    smallest_table: f64,
}

/// The value of one key.
#[derive(Clone, Copy)]
pub(crate) struct Weight {
    bytes: f64,
    /// The word that `OBJECT ENCODING` gives.
    pub encoding: &'static str,
    /// A String's value, which may live inside the key's own object.
    string: Option<Item>,
    has_expiring_fields: bool,
}

impl Weight {
    pub fn new(bytes: f64, encoding: &'static str) -> Self {
        Self { bytes, encoding, string: None, has_expiring_fields: false }
    }

    pub fn string(value: Item) -> Self {
        Self { string: Some(value), ..Self::new(0.0, "") }
    }
}

impl Scale {
    pub fn new(model: Model) -> Self {
        let zset_nodes = (0..REMEMBERED_LENGTHS).map(|length| zset::mean_node(model.server, length)).collect();
        let field_expiry_share = field_expiry_table(model.server, TYPICAL_KEYS as f64) / TYPICAL_KEYS as f64;
        let smallest_table = table(model.server, 1.0);
        let mut scale =
            Self { model, zset_nodes, key_share: 0.0, expiry_share: 0.0, field_expiry_share, smallest_table };
        scale.enter_database(TYPICAL_KEYS, TYPICAL_KEYS);
        scale
    }

    pub fn enter_database(&mut self, keys: u64, expiring: u64) {
        let share = |items: u64| table(self.model.server, items.max(1) as f64) / items.max(1) as f64;
        (self.key_share, self.expiry_share) = (share(keys), share(expiring));
    }

    /// For the next keys, which are in one slot of a cluster.
    pub fn enter_slot(&mut self, keys: u64, expiring: u64) {
        let share = |listing, items: u64| {
            slot_table(self.model.server, listing, items.max(1) as f64).map(|bytes| bytes / items.max(1) as f64)
        };
        self.key_share = share(Listing::Keys, keys).unwrap_or(self.key_share);
        self.expiry_share = share(Listing::Expiries, expiring).unwrap_or(self.expiry_share);
    }

    /// For a key that has a clock for eviction, and so shares no integer.
    pub fn stop_sharing_integers(&mut self) {
        self.model.limits.shared_integers = false;
    }

    /// A key's own bytes, without the tables of its database. It also settles the encoding of a String.
    pub fn key(&self, key_bytes: u64, expires: bool, value: &mut Weight) -> f64 {
        let data = value.string.map_or(Data::Json { bytes: 0 }, Data::String);
        let shape = Shape { count: 1, key_bytes, expires, data };
        let Some(item) = value.string else { return key_object(&self.model, &shape, Encoding::Raw) + value.bytes };
        let layout = string::layout(self.model.server, &shape, item);
        value.encoding = layout.encoding.name();
        key_object(&self.model, &shape, layout.encoding) + layout.bytes
    }

    pub fn share_of_tables(&self, expires: bool, value: &Weight) -> f64 {
        let listed = [
            (true, self.key_share),
            (expires, self.expiry_share),
            (value.has_expiring_fields, self.field_expiry_share),
        ];
        listed.iter().filter(|(is_listed, _)| *is_listed).map(|(_, share)| share).sum()
    }

    /// The tables of a database that has only one key.
    pub fn tables_alone(&self, expires: bool) -> f64 {
        self.smallest_table * if expires { 2.0 } else { 1.0 }
    }

    /// A listpack, a ziplist or an intset.
    pub fn pack(&self, bytes: u64) -> f64 {
        block(self.model.server, bytes as f64)
    }

    pub fn pack_with_expiries(&self, bytes: u64) -> Weight {
        let bytes = self.pack(bytes) + hash::expiry_wrapper(self.model.server);
        Weight { has_expiring_fields: true, ..Weight::new(bytes, Encoding::ListpackEx.name()) }
    }

    pub fn hash_field(&self, name: u64, value: u64, expires: bool) -> f64 {
        hash::entry(self.model.server, &Field { name: Item::Text(name), value: Item::Text(value), count: 1, expires })
    }

    /// `parts` is the sum of what its fields weigh; so too below.
    pub fn hash(&self, fields: u64, expiring: u64, parts: f64) -> Weight {
        let bytes = hash::frame(self.model.server, fields, expiring) + parts;
        Weight { has_expiring_fields: expiring > 0, ..Weight::new(bytes, Encoding::Hashtable.name()) }
    }

    /// A member of a Set, or a long element of an Array.
    pub fn text(&self, bytes: u64) -> f64 {
        sds_block(self.model.server, bytes)
    }

    pub fn set(&self, members: u64, parts: f64) -> Weight {
        Weight::new(set::frame(self.model.server, members) + parts, Encoding::Hashtable.name())
    }

    pub fn zset_member(&self, bytes: u64) -> f64 {
        self.zset_nodes.get(bytes as usize).copied().unwrap_or_else(|| zset::mean_node(self.model.server, bytes))
    }

    pub fn zset(&self, members: u64, parts: f64) -> Weight {
        Weight::new(zset::frame(self.model.server, members) + parts, Encoding::Skiplist.name())
    }

    /// A dump does not say whether a List of one pack is bare, but from 7.2 it nearly always is.
    pub fn list(&self, nodes: u64, is_packed: bool, parts: f64) -> Weight {
        let server = self.model.server;
        match nodes == 1 && is_packed && server >= Server::Redis72 {
            true => Weight::new(parts, Encoding::Listpack.name()),
            false => Weight::new(
                list::header(server) + nodes as f64 * list::link(server) + parts,
                Encoding::Quicklist.name(),
            ),
        }
    }

    /// `last` is the size of its last listpack, which is allocated in advance.
    pub fn stream(&self, last: Option<u64>, parts: f64) -> Weight {
        let spare = last.map_or(0.0, |bytes| (PREALLOCATION - self.pack(bytes)).max(0.0));
        Weight::new(stream::headers(self.model.server) + spare + parts, Encoding::Stream.name())
    }

    /// A consumer group, or a consumer, with its entry in the tree of their names.
    pub fn stream_reader(&self, name: u64, is_group: bool) -> f64 {
        let server = self.model.server;
        let own = match is_group {
            true => block(server, if server == Server::Redis88 { 64.0 } else { 40.0 }) + 3.0 * tree_header(server),
            false => block(server, 4.0 * POINTER) + sds_block(server, name) + tree_header(server),
        };
        own + tree_node(server, name as f64, 1.0) + tree_node(server, 0.0, 1.0)
    }

    /// The entries that a group has not acknowledged, given the tree of their ids.
    pub fn pending_entries(&self, count: u64, tree: f64) -> f64 {
        match self.model.server {
            Server::Redis88 => count as f64 * (block(Server::Redis88, 64.0) + GROUP_REFERENCE) + 2.0 * tree,
            server => count as f64 * block(server, 24.0) + tree,
        }
    }

    /// It is taken to have no holes. `parts` are the elements that are too long for their slots.
    pub fn array(&self, elements: u64, parts: f64) -> Weight {
        let slice = |slots: u64| block(self.model.server, SLICE_HEADER + slots.next_power_of_two() as f64 * POINTER);
        let slices = (elements / SLICE_SLOTS) as f64 * slice(SLICE_SLOTS) + slice(elements % SLICE_SLOTS);
        Weight::new(ARRAY_HEADER + slices + parts, "sliced-array")
    }

    pub fn id_tree(&self) -> IdTree {
        IdTree { server: self.model.server, last: None, forks: Vec::new(), bytes: 0.0 }
    }
}

/// The nodes of a radix tree of stream ids, which are added in order.
pub(crate) struct IdTree {
    server: Server,
    last: Option<u128>,
    /// The forks on the way to the last id: the byte at which each is, and its branches so far.
    forks: Vec<(u32, u32)>,
    bytes: f64,
}

impl IdTree {
    pub fn add(&mut self, id: u128) {
        let Some(depth) = self.last.replace(id).filter(|&last| last != id).map(|last| (last ^ id).leading_zeros() / 8)
        else {
            return;
        };
        self.close_from(depth + 1);
        match self.forks.last_mut() {
            Some((at, branches)) if *at == depth => *branches = branches.saturating_add(1),
            _ => self.forks.push((depth, 2)),
        }
    }

    pub fn bytes(mut self) -> f64 {
        self.close_from(0);
        self.bytes
    }

    /// Counts the last leaf and the forks from a depth on, each with the run of bytes that leads to it.
    fn close_from(&mut self, depth: u32) {
        let (mut end, mut node) = (ID_BYTES, tree_node(self.server, 0.0, 1.0));
        loop {
            let fork = self.forks.pop_if(|(at, _)| *at >= depth);
            let run = end - fork.map_or(depth, |(at, _)| at + 1);
            self.bytes += node + if run > 0 { tree_node(self.server, run.into(), 1.0) } else { 0.0 };
            let Some((at, branches)) = fork else { return };
            (end, node) = (at, tree_node(self.server, branches.into(), branches.into()));
        }
    }
}
