//! `verify` and `migrate`, against servers that these tests start.

#[path = "../common/mod.rs"]
mod common;

mod backfill;
mod connecting;
mod dumps;
mod guide;
mod hash_names;
mod losing_nothing;
mod merging;
mod read_through;
mod reporting;
mod sampling;
mod script;
mod scripts;
mod servers;
mod statistics;
mod surveys;
mod write_counts;
