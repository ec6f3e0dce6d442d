//! Rules that hold the code and the schema against each other, and against the servers.

pub(super) mod declarations;
pub(super) mod eviction_policy;
pub(super) mod over_budget;
pub(super) mod overlapping_keys;
pub(super) mod schema_mismatch;
pub(super) mod unsupported_command;

use super::context::Context;
use crate::keyspace::Key;
use crate::keyspace::estimate::Basis;

/// The bytes of each key of a store whose count is known, dearest first.
fn counted_bytes<'a>(context: &Context<'a>, store: usize) -> Vec<(&'a Key, u64)> {
    let priced = context.keys().filter(|key| key.store == store && key.is_priced());
    let estimates = priced
        .map(|key| (key, key.estimate(context.schema)))
        .filter(|(_, estimate)| estimate.count_basis != Basis::Assumed);
    let (keys, shapes): (Vec<_>, Vec<_>) = estimates.map(|(key, estimate)| (key, estimate.shape)).unzip();
    let model = context.config.stores[store].model;
    let bytes: Vec<_> = match model.price(&shapes) {
        Ok(prices) => prices.iter().map(|price| price.total()).collect(),
        Err(_) => shapes.iter().map(|shape| model.price_one(shape).map_or(u64::MAX, |price| price.total())).collect(),
    };
    let mut priced: Vec<_> = keys.into_iter().zip(bytes).collect();
    priced.sort_by_key(|(_, bytes)| std::cmp::Reverse(*bytes));
    priced
}

fn sum<'k>(priced: impl IntoIterator<Item = &'k (&'k Key, u64)>) -> u64 {
    priced.into_iter().fold(0, |sum, (_, bytes)| sum.saturating_add(*bytes))
}
