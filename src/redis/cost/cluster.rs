//! The tables of a cluster node. From Redis 7.4 and Valkey 8, each slot that holds a key has tables of its own.

use super::Server;
use super::tables::Table;

/// Up to this mean the loads of the slots are summed one by one. Beyond it they hardly differ from the mean.
const LARGEST_SUMMED_MEAN: f64 = 500.0;

/// How a node's keys fall into its slots.
#[derive(Clone, Copy)]
pub(crate) struct Spread {
    pub(crate) slots: u64,
    /// How many distinct texts choose the slots. Keys with the same hash tag count once.
    pub(crate) hashed_names: f64,
}

#[derive(Clone, Copy)]
pub(super) enum Listing {
    Keys,
    Expiries,
}

/// The tables that list `items` keys. None for a server that has one table for all its slots.
pub(super) fn tables(server: Server, listing: Listing, items: f64, spread: Spread) -> Option<f64> {
    slot_table(server, listing, 1.0)?;
    let (slots, names) = (spread.slots.max(1) as f64, spread.hashed_names.min(items).max(1.0));
    let table_of =
        |names_in_slot: f64| slot_table(server, listing, (names_in_slot * items / names).round()).unwrap_or(0.0);
    let mean = names / slots;
    if mean > LARGEST_SUMMED_MEAN {
        return Some(slots * table_of(mean));
    }
    // The number of names in a slot follows a Poisson distribution.
    let (mut chance, mut bytes) = ((-mean).exp(), 0.0);
    for load in (1..=2 * LARGEST_SUMMED_MEAN as u32).map(f64::from) {
        chance *= mean / load;
        bytes += chance * table_of(load);
    }
    Some(slots * bytes)
}

/// The table of one slot.
pub(super) fn slot_table(server: Server, listing: Listing, keys: f64) -> Option<f64> {
    let header = match (server, listing) {
        (Server::Redis74, _) | (Server::Redis88, Listing::Expiries) => 64.0,
        (Server::Redis88, Listing::Keys) | (Server::Valkey91, _) => 96.0,
        _ => return None,
    };
    Some(header + Table::map(server).body(server, keys, keys))
}
