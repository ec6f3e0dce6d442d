//! Move cold values to flash or a database. Their names stay in memory, each with a reference to its value.

use super::Proposal;
use crate::keyspace::estimate::{ELEMENTS, VALUE_SIZE};
use crate::plan::StorePlan;
use crate::plan::draft::Draft;
use crate::redis::cost::{Data, Item, Shape};

const HOT_PERCENT: u64 = 20;
/// Below this, a key is mostly name and overhead, which stay.
const LEAST_DATA_BYTES_PER_KEY: u64 = 256;
const LEAST_KEYS: u64 = 1000;
/// A 64-bit row id or offset.
const REFERENCE: Item = Item::Int(18);

pub(in crate::plan) fn propose(plan: &StorePlan, draft: &Draft, entry: usize) -> Option<Proposal> {
    let (line, shape) = (&plan.lines[entry], draft.entries[entry].shape()?);
    let is_uncertain = [ELEMENTS, VALUE_SIZE].iter().any(|what| line.estimate.assumed.contains(what));
    if is_uncertain || shape.count < LEAST_KEYS || line.price.data / shape.count < LEAST_DATA_BYTES_PER_KEY {
        return None;
    }
    let hot = Shape { count: shape.count.div_ceil(100) * HOT_PERCENT, ..shape.clone() };
    let cold = Shape { count: shape.count - hot.count, data: Data::String(REFERENCE), ..shape.clone() };
    Some(Proposal {
        kind: "move-cold-values",
        entries: vec![entry],
        pattern: line.key.pattern.clone(),
        shapes: vec![hot, cold],
        action: format!("move cold values to flash or a database, and keep the names; priced with {HOT_PERCENT}% hot"),
        gives_up: "fast reads of cold keys; the other storage is not priced",
    })
}
