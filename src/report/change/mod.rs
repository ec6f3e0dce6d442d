//! The formats of `keylint diff`.

pub(crate) mod human;
pub(crate) mod json;
pub(crate) mod markdown;

use super::View;
use crate::base::wording::{bytes, counted, listed};
use crate::change::{Change, KeyChanges, KeyState};
use crate::keyspace::estimate::{Basis, COUNT};

struct Row {
    verb: &'static str,
    pattern: String,
    /// With the project's own text between backticks.
    detail: String,
    memory: Memory,
    grounds: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Memory {
    Delta(i128),
    /// It loses its TTL, and can grow.
    Unbounded,
    /// The key loses its TTL, but it is a single value, or code that keylint cannot see may expire it.
    NotPriced,
}

impl Memory {
    fn delta(self) -> Option<i128> {
        if let Self::Delta(bytes) = self { Some(bytes) } else { None }
    }

    fn text(self) -> String {
        match self {
            Self::Delta(bytes) => signed(bytes),
            Self::Unbounded => "unbounded".to_owned(),
            Self::NotPriced => "no figure".to_owned(),
        }
    }
}

/// Lost TTLs first, then the largest change.
fn rows(keys: &KeyChanges) -> Vec<Row> {
    let row = |verb, key: &KeyState, detail, delta_bytes| Row {
        verb,
        pattern: key.pattern.to_string(),
        detail,
        memory: Memory::Delta(delta_bytes),
        grounds: grounds(key),
    };
    let added = keys.added.iter().map(|key| row("adds", key, key.description(), key.bytes()));
    let removed = keys.removed.iter().map(|key| row("removes", key, key.description(), -key.bytes()));
    let changed = keys.changed.iter().map(|(old, new)| {
        let row = row("changes", new, new.differences(old).join(", "), new.bytes() - old.bytes());
        if new.loses_ttl(old) { without_ttl(row, old, new) } else { row }
    });
    let mut rows: Vec<_> = added.chain(changed).chain(removed).collect();
    rows.sort_by_key(|row| std::cmp::Reverse(row.memory.delta().map_or(i128::MAX, i128::abs)));
    rows
}

fn without_ttl(row: Row, old: &KeyState, new: &KeyState) -> Row {
    let grounds = match (new.estimate.count_basis, new.price) {
        (Basis::MonthOfGrowth, Some(price)) => format!("{} a month at the declared rate", bytes(price.total())),
        _ => "left out of the total".to_owned(),
    };
    match new.becomes_unbounded(old) {
        true => {
            Row { memory: Memory::Unbounded, detail: row.detail + ", so it can grow without bound", grounds, ..row }
        }
        false => Row { memory: Memory::NotPriced, grounds, ..row },
    }
}

fn grounds(key: &KeyState) -> String {
    let keys = counted(key.estimate.shape.count, "key");
    let count = match key.estimate.count_basis {
        _ if key.price.is_none() => return "too large to price".to_owned(),
        Basis::Assumed => "per million keys, an assumed count".to_owned(),
        Basis::MonthOfGrowth => format!("{keys}, one month's growth"),
        _ => keys,
    };
    let sizes: Vec<_> = key.estimate.assumed.iter().filter(|it| **it != COUNT).map(|it| it.replace('-', " ")).collect();
    if sizes.is_empty() { count } else { format!("{count}; {} assumed", listed(&sizes)) }
}

/// The change in memory and money, as a sentence. It holds no text from the project.
fn total(keys: &KeyChanges) -> String {
    let rows = rows(keys);
    let money = keys.delta_money.filter(|money| money.abs() >= 0.005);
    if rows.is_empty() && money.is_none() {
        return "No key is added, removed or changed.".to_owned();
    }
    let lost = rows.iter().filter(|row| row.memory.delta().is_none()).count();
    let is_unbounded = rows.iter().any(|row| row.memory == Memory::Unbounded);
    let outlook = if is_unbounded { "can grow without bound" } else { "no figure" };
    let warning = format!("Memory: {outlook} for {} whose TTL is gone", counted(lost as u64, "key pattern"));
    let mut text = match lost {
        0 => format!("Memory: {}", signed(keys.delta_bytes)),
        _ if lost == rows.len() && money.is_none() => return warning + ".",
        _ => format!("{warning}. Other keys: {}", signed(keys.delta_bytes)),
    };
    let shared = keys.delta_bytes - rows.iter().filter_map(|row| row.memory.delta()).sum::<i128>();
    if shared != 0 {
        text += &format!(", of which {} is the other keys' share of the key tables", signed(shared));
    }
    if let Some(money) = money {
        text += &format!(". Cost: {money:+.2} a month, with replicas and headroom");
    }
    let changed = keys.changed.iter().filter(|(old, new)| !new.loses_ttl(old)).flat_map(|(old, new)| [old, new]);
    let mut touched = keys.added.iter().chain(&keys.removed).chain(changed);
    if touched.any(|key| key.estimate.count_basis == Basis::Assumed) {
        text += ". Some counts are assumed; declare them in keylint.toml";
    }
    text + "."
}

fn signed(delta: i128) -> String {
    let size = bytes(u64::try_from(delta.abs()).unwrap_or(u64::MAX));
    format!("{}{size}", if delta < 0 { "-" } else { "+" })
}

/// Shows the revision's files by the paths that they would have in the working tree.
fn base_view(change: &Change, view: &View) -> View {
    View { folder: change.base.mirror(&view.folder), ..view.clone() }
}
