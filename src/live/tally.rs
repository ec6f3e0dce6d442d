//! Adds up the keys of one pattern in a fixed amount of memory, and scales a sample to the whole database.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::record::Record;
use crate::base::Name;

const BIGGEST_KEPT: usize = 3;
/// Standard errors on each side of a 95% interval.
const INTERVAL: f64 = 1.96;
/// No server has more types or encodings. A damaged dump may seem to.
const MOST_WORDS: usize = 32;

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
    pub types: Vec<(Name, u64)>,
    pub encodings: Vec<(Name, u64)>,
    /// Names and bytes, of the keys that were seen.
    pub biggest: Vec<(Vec<u8>, u64)>,
    pub databases: BTreeSet<i64>,
    /// Some of its bytes are only what a module stored in the dump.
    pub has_stored_size: bool,
}

#[derive(Clone, Default)]
pub(super) struct Sum {
    pub sampled: u64,
    count: f64,
    variance: f64,
    bytes: Mean,
    lacks_ttl: Mean,
    types: Vec<(Name, Lengths)>,
    encodings: Vec<(Name, Lengths)>,
    biggest: Vec<(Reverse<u64>, Vec<u8>)>,
    databases: Vec<i64>,
    has_stored_size: bool,
}

/// Of values with their weights.
#[derive(Clone, Copy, Default)]
pub(super) struct Mean {
    total: f64,
    weight: f64,
}

/// The keys of one type or encoding.
#[derive(Clone, Copy, Default)]
pub(super) struct Lengths {
    count: f64,
    pub mean: Mean,
    pub longest: Option<u64>,
}

impl Tally {
    /// The share of the bytes that so many of the keys take, at their mean size.
    pub fn bytes_of(&self, keys: u64) -> u64 {
        (self.bytes.unwrap_or(0) as f64 * keys as f64 / self.count.max(1) as f64).round() as u64
    }
}

impl Sum {
    pub fn add(&mut self, record: &Record) {
        let weight = record.weight;
        (self.sampled, self.count) = (self.sampled + 1, self.count + weight);
        self.variance += weight * (weight - 1.0);
        self.bytes.merge(Mean::of(record.bytes, weight));
        self.lacks_ttl.merge(Mean::of(record.expires.map(|expires| f64::from(!expires)), weight));
        let lengths = Lengths {
            count: weight,
            mean: Mean::of(record.length.map(|it| it as f64), weight),
            longest: record.length,
        };
        record.kind.iter().for_each(|kind| count_in(&mut self.types, kind, lengths));
        record.encoding.iter().for_each(|encoding| count_in(&mut self.encodings, encoding, lengths));
        record.bytes.iter().for_each(|bytes| self.rank(Reverse(bytes.round() as u64), &record.name));
        // The keys of one database come together.
        if self.databases.last() != Some(&record.database) {
            self.databases.push(record.database);
        }
        self.has_stored_size |= record.is_stored_size;
    }

    pub fn merge(&mut self, other: &Sum) {
        (self.sampled, self.count) = (self.sampled + other.sampled, self.count + other.count);
        self.variance += other.variance;
        self.bytes.merge(other.bytes);
        self.lacks_ttl.merge(other.lacks_ttl);
        other.types.iter().for_each(|(kind, lengths)| count_in(&mut self.types, kind, *lengths));
        other.encodings.iter().for_each(|(encoding, lengths)| count_in(&mut self.encodings, encoding, *lengths));
        other.biggest.iter().for_each(|(bytes, name)| self.rank(*bytes, name));
        self.databases.extend(&other.databases);
        self.databases.sort_unstable();
        self.databases.dedup();
        self.has_stored_size |= other.has_stored_size;
    }

    fn rank(&mut self, bytes: Reverse<u64>, name: &[u8]) {
        if self.biggest.get(BIGGEST_KEPT - 1).is_none_or(|(least, its_name)| (bytes, name) < (*least, its_name)) {
            self.biggest.push((bytes, name.to_vec()));
            self.biggest.sort_unstable();
            self.biggest.truncate(BIGGEST_KEPT);
        }
    }

    /// For one key that stands for itself alone.
    pub fn unscaled(mut self) -> Self {
        (self.count, self.variance) = (1.0, 0.0);
        self.types.iter_mut().chain(&mut self.encodings).for_each(|(_, lengths)| lengths.count = 1.0);
        self
    }

    pub fn lengths_of(&self, kind: &str) -> Lengths {
        self.types.iter().find(|(own, _)| own == kind).map(|(_, lengths)| *lengths).unwrap_or_default()
    }

    pub fn tally(&self, total_keys: u64) -> Tally {
        let total =
            |each: Mean| each.get().or((self.sampled == 0).then_some(0.0)).map(|it| (it * self.count).round() as u64);
        let share_of_others = (1.0 - self.count / total_keys.max(1) as f64).max(0.0);
        let frequencies = |words: &[(Name, Lengths)]| {
            let mut counts: Vec<_> = words.iter().map(|(word, it)| (word.clone(), it.count.round() as u64)).collect();
            counts.sort_by_key(|(word, count)| (Reverse(*count), word.clone()));
            counts
        };
        Tally {
            sampled: self.sampled,
            count: self.count.round() as u64,
            margin: (INTERVAL * (self.variance * share_of_others).sqrt()).round() as u64,
            is_exact: self.sampled > 0 && self.variance == 0.0,
            bytes: total(self.bytes),
            without_ttl: total(self.lacks_ttl),
            types: frequencies(&self.types),
            encodings: frequencies(&self.encodings),
            biggest: self.biggest.iter().map(|(bytes, name)| (name.clone(), bytes.0)).collect(),
            databases: self.databases.iter().copied().collect(),
            has_stored_size: self.has_stored_size,
        }
    }
}

fn count_in(words: &mut Vec<(Name, Lengths)>, word: &Name, more: Lengths) {
    let has_room = words.len() < MOST_WORDS;
    match words.iter_mut().find(|(own, _)| own == word) {
        Some((_, lengths)) => {
            (lengths.count, lengths.longest) = (lengths.count + more.count, lengths.longest.max(more.longest));
            lengths.mean.merge(more.mean);
        }
        None if has_room => words.push((word.clone(), more)),
        None => {}
    }
}

impl Mean {
    fn of(value: Option<f64>, weight: f64) -> Self {
        value.map(|value| Self { total: value * weight, weight }).unwrap_or_default()
    }

    fn merge(&mut self, other: Self) {
        (self.total, self.weight) = (self.total + other.total, self.weight + other.weight);
    }

    fn get(self) -> Option<f64> {
        (self.weight > 0.0).then(|| self.total / self.weight)
    }

    pub fn whole(self) -> Option<u64> {
        self.get().map(|mean| mean.round() as u64)
    }
}

impl FromIterator<(u64, f64)> for Mean {
    fn from_iter<T: IntoIterator<Item = (u64, f64)>>(values: T) -> Self {
        let mut mean = Self::default();
        values.into_iter().for_each(|(value, weight)| mean.merge(Self::of(Some(value as f64), weight)));
        mean
    }
}
