//! The formats of `keylint diff`.

pub(crate) mod human;
pub(crate) mod json;
pub(crate) mod markdown;

use super::View;
use crate::change::{Change, KeyChanges, KeyState};
use crate::keyspace::Lifetime;
use crate::keyspace::estimate::{Basis, COUNT};
use crate::wording::{bytes, counted, listed};

struct Row {
    verb: &'static str,
    pattern: String,
    /// With the project's own text between backticks.
    detail: String,
    delta_bytes: i128,
    grounds: String,
}

/// The largest change first.
fn rows(keys: &KeyChanges) -> Vec<Row> {
    let row = |verb, key: &KeyState, detail, delta_bytes| Row {
        verb,
        pattern: key.pattern.to_string(),
        detail,
        delta_bytes,
        grounds: grounds(key),
    };
    let added = keys.added.iter().map(|key| row("adds", key, key.description(), key.bytes()));
    let removed = keys.removed.iter().map(|key| row("removes", key, key.description(), -key.bytes()));
    let changed = keys.changed.iter().map(|(old, new)| {
        let mut phrases = new.differences(old);
        // At a fixed count a key without a TTL is the smaller one, which must not read as a saving.
        if old.lifetime.expires() && new.lifetime == Lifetime::Never && new.pattern.is_family() {
            phrases.push("so its count can grow without limit".to_owned());
        }
        row("changes", new, phrases.join(", "), new.bytes() - old.bytes())
    });
    let mut rows: Vec<_> = added.chain(changed).chain(removed).collect();
    rows.sort_by_key(|row| std::cmp::Reverse(row.delta_bytes.abs()));
    rows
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
    let mut text = format!("Memory: {}", signed(keys.delta_bytes));
    let shared = keys.delta_bytes - rows.iter().map(|row| row.delta_bytes).sum::<i128>();
    if shared != 0 {
        text += &format!(", of which {} is the other keys' share of the key tables", signed(shared));
    }
    if let Some(money) = money {
        text += &format!(". Cost: {money:+.2} a month, with replicas and headroom");
    }
    let mut touched = keys.added.iter().chain(&keys.removed).chain(keys.changed.iter().flat_map(|(a, b)| [a, b]));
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
