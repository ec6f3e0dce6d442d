//! A line for each key that a change touches, with what that does to memory.

use std::cmp::Reverse;

use crate::base::wording::{bytes, counted, listed, number};
use crate::change::{KeyChanges, KeyState};
use crate::keyspace::estimate::{Basis, COUNT, ELEMENTS};

pub(super) struct Row {
    pub verb: &'static str,
    pub pattern: String,
    /// Like `grounds`, with the project's own text between backticks.
    pub detail: String,
    pub memory: Memory,
    pub grounds: String,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Memory {
    Delta(i128),
    /// There is no count, so this is for one key or one element.
    Each(i128),
    /// There is no count, and its TTL is so many times as long.
    Times(f64),
    /// It loses its TTL, and can grow.
    Unbounded,
    /// The key loses its TTL, but it is a single value, or code that keylint cannot see may expire it.
    NotPriced,
}

impl Memory {
    pub fn text(self) -> String {
        match self {
            Self::Delta(bytes) => signed(bytes),
            Self::Each(bytes) => format!("{} each", signed(bytes)),
            Self::Times(ratio) if ratio < 10.0 => format!("up to {ratio:.1}×"),
            Self::Times(ratio) => format!("up to {}×", number(ratio.round() as u64)),
            Self::Unbounded => "unbounded".to_owned(),
            Self::NotPriced => "no figure".to_owned(),
        }
    }

    fn weight(self) -> (u8, i128) {
        match self {
            Self::Unbounded => (4, 0),
            Self::NotPriced => (3, 0),
            // One small key matters less than a family of unknown size.
            Self::Delta(bytes) if bytes.abs() < 1_000_000 => (0, bytes.abs()),
            Self::Delta(bytes) => (2, bytes.abs()),
            Self::Times(ratio) => (1, (ratio * 100.0) as i128),
            Self::Each(bytes) => (1, bytes.abs()),
        }
    }
}

/// Lost TTLs first, then the largest change. A key that only has a new version has no row.
pub(super) fn rows(keys: &KeyChanges) -> Vec<Row> {
    let added = keys.added.iter().map(|key| row("adds", key, key.description(), memory(None, Some(key))));
    let removed = keys.removed.iter().map(|key| row("removes", key, key.description(), memory(Some(key), None)));
    let changed = keys.changed.iter().map(|(old, new)| (old, new, new.changes(old)));
    let pairs = changed.chain(keys.bumped().map(|(old, new)| (old, new, new.differences(old))));
    let changed = pairs.filter(|(.., phrases)| !phrases.is_empty()).map(|(old, new, phrases)| {
        let row = row("changes", new, phrases.join(", "), memory(Some(old), Some(new)));
        if new.loses_ttl(old) { without_ttl(row, old, new) } else { row }
    });
    let mut rows: Vec<_> = added.chain(changed).chain(removed).collect();
    rows.sort_by_key(|row| Reverse(row.memory.weight()));
    rows
}

fn row(verb: &'static str, key: &KeyState, detail: String, memory: Memory) -> Row {
    let place = key.whereabouts.as_ref().map(|it| format!(", in {it}")).unwrap_or_default();
    Row { verb, pattern: key.pattern.to_string(), detail: detail + &place, memory, grounds: grounds(key, memory) }
}

fn memory(old: Option<&KeyState>, new: Option<&KeyState>) -> Memory {
    let difference = |bytes: fn(&KeyState) -> Option<u64>| {
        let [old, new] = [old, new].map(|key| key.map_or(Some(0), bytes).map(i128::from));
        Some(new? - old?)
    };
    match (difference(|key| key.counted_bytes), new.and_then(|key| key.stretch)) {
        (Some(bytes), _) => Memory::Delta(bytes),
        (None, Some(ratio)) => Memory::Times(ratio),
        (None, None) => Memory::Each(difference(|key| Some(key.unit_price.as_ref()?.bytes)).unwrap_or(0)),
    }
}

fn without_ttl(row: Row, old: &KeyState, new: &KeyState) -> Row {
    let grounds = match (new.estimate.count_basis, new.price, &new.unit_price) {
        (Basis::MonthOfGrowth, Some(price), _) => format!("{} a month at the declared rate", bytes(price.total())),
        (.., Some(price)) if new.becomes_unbounded(old) => {
            format!("about {} for each {}", bytes(price.bytes), price.unit)
        }
        _ => "left out of the total".to_owned(),
    };
    match new.becomes_unbounded(old) {
        true => {
            Row { memory: Memory::Unbounded, detail: row.detail + ", so it can grow without bound", grounds, ..row }
        }
        false => Row { memory: Memory::NotPriced, grounds, ..row },
    }
}

fn grounds(key: &KeyState, memory: Memory) -> String {
    let keys = counted(key.estimate.shape.count, "key");
    let count = match (memory, &key.unit_price) {
        _ if key.price.is_none() => return "too large to price".to_owned(),
        (Memory::Times(_), _) => return "no count; keys that live longer are more at any one time".to_owned(),
        (Memory::Each(_), Some(price)) if price.is_least => format!("for each {}, with one element", price.unit),
        (Memory::Each(_), Some(price)) => format!("for each {}", price.unit),
        _ if key.stretch.is_some() => format!("at most {keys}, as the count was given for the old TTL"),
        _ if key.estimate.count_basis == Basis::MonthOfGrowth => format!("{keys}, one month's growth"),
        _ => keys,
    };
    let is_stated = |what: &&&str| **what != COUNT && (**what != ELEMENTS || !matches!(memory, Memory::Each(_)));
    let sizes: Vec<_> = key.estimate.assumed.iter().filter(is_stated).map(|it| it.replace('-', " ")).collect();
    if sizes.is_empty() { count } else { format!("{count}; {} assumed", listed(&sizes)) }
}

pub(super) fn signed(delta: i128) -> String {
    let size = bytes(u64::try_from(delta.abs()).unwrap_or(u64::MAX));
    format!("{}{size}", if delta < 0 { "-" } else { "+" })
}
