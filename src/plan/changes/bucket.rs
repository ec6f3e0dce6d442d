//! Keep many small Strings as the fields of a few compact Hashes.

use super::{Proposal, is_own};
use crate::base::wording::number;
use crate::keyspace::estimate::{KEY_SIZE, VALUE_SIZE};
use crate::plan::draft::Draft;
use crate::plan::{StorePlan, total};
use crate::redis::cost::{Data, Field, Item, Shape};

const LEAST_KEYS: u64 = 100_000;
const SIZES: [u64; 11] = [16, 25, 32, 50, 64, 100, 128, 200, 250, 400, 500];
/// A lookup scans its bucket, so a smaller bucket wins if it costs no more than this times the cheapest.
const CLOSE_TO_CHEAPEST: f64 = 1.02;
/// The middles of ten equally likely slices of a normal distribution, in standard deviations.
const DECILES: [f64; 10] = [-1.645, -1.036, -0.674, -0.385, -0.126, 0.126, 0.385, 0.674, 1.036, 1.645];
/// Fewer than one hashed bucket in a million is this many standard deviations above the mean.
const FULLEST_BUCKET: f64 = 5.0;

pub(in crate::plan) fn propose(plan: &StorePlan, draft: &Draft, entry: usize) -> Option<Proposal> {
    let (line, pattern, shape) = (&plan.lines[entry], &draft.entries[entry].pattern, draft.entries[entry].shape()?);
    let Data::String(value) = shape.data else { return None };
    let is_known = !line.has_assumed_count() && !line.estimate.assumed.contains(&VALUE_SIZE);
    if !is_known || !is_own(line.key) || shape.expires || shape.count < LEAST_KEYS || line.grows() {
        return None;
    }
    let id_bytes = shape.key_bytes - pattern.fixed_bytes();
    let (is_integer, is_dense) = match pattern.holes().collect::<Vec<_>>()[..] {
        [id] if id.is_integer && !line.estimate.assumed.contains(&KEY_SIZE) => (true, id.count == Some(shape.count)),
        _ => (false, false),
    };
    let id = if is_integer { Item::Int(id_bytes) } else { Item::Text(id_bytes) };
    let buckets = Buckets { values: shape.count, prefix_bytes: pattern.fixed_bytes(), value };
    let limit = draft.model.limits.hash_entries;
    let layouts = SIZES.into_iter().filter_map(|size| {
        let fullest = if is_dense { size } else { spread(size, FULLEST_BUCKET) };
        let shapes = if is_dense { buckets.by_division(size) } else { buckets.by_hash(size, id) };
        let is_compact = fullest <= limit && shapes.iter().all(|shape| draft.model.is_compact(&shape.data));
        Some((total(&draft.model, &shapes).filter(|_| is_compact)?, size, shapes))
    });
    let layouts: Vec<_> = layouts.collect();
    let cheapest = layouts.iter().map(|(bytes, ..)| *bytes).min()?;
    let (_, size, shapes) = layouts.into_iter().find(|it| it.0 as f64 <= cheapest as f64 * CLOSE_TO_CHEAPEST)?;
    let rule = match is_dense {
        true => format!("the Hash is id / {size} and the field id % {size}, for ids with no gaps"),
        false => format!("the Hash is crc32(id) % {} and the field is the id", shape.count.div_ceil(size)),
    };
    Some(Proposal {
        kind: "bucket-strings",
        entries: vec![entry],
        pattern: pattern.clone(),
        shapes,
        action: format!("keep {} values in each Hash, under a new prefix: {rule}", number(size)),
        gives_up: "a TTL and eviction for each key, and the String commands that a Hash lacks",
    })
}

struct Buckets {
    values: u64,
    prefix_bytes: u64,
    value: Item,
}

impl Buckets {
    /// Every bucket is full, and its fields count up from 0.
    fn by_division(&self, size: u64) -> Vec<Shape> {
        let names = [(1, 0, 10), (2, 10, 100), (3, 100, 1000)];
        let fields = names.map(|(digits, from, to)| (Item::Int(digits), size.min(to).saturating_sub(from)));
        vec![self.shape(size, self.values.div_ceil(size), &fields)]
    }

    /// Hashing fills buckets unevenly, so they fall in several of the allocator's size classes.
    fn by_hash(&self, size: u64, id: Item) -> Vec<Shape> {
        let count = self.values.div_ceil(size).div_ceil(DECILES.len() as u64);
        DECILES.iter().map(|&deviations| self.shape(size, count, &[(id, spread(size, deviations))])).collect()
    }

    fn shape(&self, size: u64, count: u64, names: &[(Item, u64)]) -> Shape {
        let number_bytes = (self.values / size).to_string().len() as u64;
        let field = |&(name, count): &(Item, u64)| Field { name, value: self.value, count, expires: false };
        let fields = names.iter().filter(|(_, count)| *count > 0).map(field).collect();
        Shape { count, key_bytes: self.prefix_bytes + number_bytes, expires: false, data: Data::Hash(fields) }
    }
}

/// The size of a hashed bucket that is so many standard deviations from the mean.
fn spread(mean: u64, deviations: f64) -> u64 {
    (mean as f64 + deviations * (mean as f64).sqrt()).round() as u64
}
