//! Scales the sampled keys of one pattern to the whole database.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::sample::Record;

const BIGGEST_KEPT: usize = 3;
/// Standard errors on each side of a 95% interval.
const INTERVAL: f64 = 1.96;

/// A figure is None or empty if the server refused the command that gives it.
pub(crate) struct Tally {
    pub sampled: u64,
    pub count: u64,
    /// Half the 95% interval of the count.
    pub margin: u64,
    /// Whether every key was seen.
    pub is_exact: bool,
    pub bytes: Option<u64>,
    pub without_ttl: Option<u64>,
    /// With the number of keys, commonest first.
    pub types: Vec<(String, u64)>,
    pub encodings: Vec<(String, u64)>,
    /// Names and bytes, of the sampled keys.
    pub biggest: Vec<(Vec<u8>, u64)>,
}

impl Tally {
    pub(super) fn of(records: &[&Record], total_keys: u64) -> Self {
        let count: f64 = records.iter().map(|record| record.weight).sum();
        let total =
            |each: Option<f64>| each.or(records.is_empty().then_some(0.0)).map(|it| (it * count).round() as u64);
        let variance: f64 = records.iter().map(|record| record.weight * (record.weight - 1.0)).sum();
        let share_of_others = (1.0 - count / total_keys.max(1) as f64).max(0.0);

        let mut sized: Vec<_> =
            records.iter().filter_map(|it| Some((Reverse(it.bytes?.round() as u64), &it.name))).collect();
        sized.sort_unstable();
        Self {
            sampled: records.len() as u64,
            count: count.round() as u64,
            margin: (INTERVAL * (variance * share_of_others).sqrt()).round() as u64,
            is_exact: !records.is_empty() && variance == 0.0,
            bytes: total(mean(records.iter().filter_map(|it| Some((it.bytes?, it.weight))))),
            without_ttl: total(mean(records.iter().filter_map(|it| Some((f64::from(!it.expires?), it.weight))))),
            types: frequencies(records, |record| record.kind.as_ref()),
            encodings: frequencies(records, |record| record.encoding.as_ref()),
            biggest: sized.into_iter().take(BIGGEST_KEPT).map(|(bytes, name)| (name.clone(), bytes.0)).collect(),
        }
    }
}

/// Of values with their weights.
pub(super) fn mean(values: impl Iterator<Item = (f64, f64)>) -> Option<f64> {
    let (sum, weights) = values.fold((0.0, 0.0), |sums, (value, weight)| (sums.0 + value * weight, sums.1 + weight));
    (weights > 0.0).then(|| sum / weights)
}

fn frequencies(records: &[&Record], word: impl Fn(&Record) -> Option<&String>) -> Vec<(String, u64)> {
    let mut weights = BTreeMap::<_, f64>::new();
    for (word, weight) in records.iter().filter_map(|record| Some((word(record)?, record.weight))) {
        *weights.entry(word).or_default() += weight;
    }
    let mut counts: Vec<_> = weights.into_iter().map(|(word, weight)| (word.clone(), weight.round() as u64)).collect();
    counts.sort_by_key(|(_, count)| Reverse(*count));
    counts
}
