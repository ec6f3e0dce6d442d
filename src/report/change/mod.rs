//! The formats of `keylint diff`.

pub(crate) mod human;
pub(crate) mod json;
pub(crate) mod markdown;
mod rows;

use self::rows::{Memory, Row, signed};
use super::View;
use crate::analysis::Analysis;
use crate::base::wording::counted;
use crate::change::Change;

/// The change in memory and money, in a sentence or two. Keys with no count are kept out of its figures.
fn total(analyses: &[Analysis], change: &Change, rows: &[Row]) -> String {
    let count = |is_meant: fn(Memory) -> bool| rows.iter().filter(|row| is_meant(row.memory)).count() as u64;
    let patterns = |count: u64| counted(count, "key pattern");
    let lost = count(|it| matches!(it, Memory::Unbounded | Memory::NotPriced));
    let uncounted = count(|it| matches!(it, Memory::Each(_) | Memory::Times(_)));
    let total = change.keys.total(None);
    let mut sentences = Vec::new();
    if lost > 0 {
        let outlook = if count(|it| it == Memory::Unbounded) > 0 { "can grow without bound" } else { "no figure" };
        sentences.push(format!("Memory: {outlook} for {} whose TTL is gone.", patterns(lost)));
    }
    if count(|it| matches!(it, Memory::Delta(_))) > 0 {
        let is_ceiling =
            change.keys.changed.iter().any(|(_, new)| new.stretch.is_some() && new.counted_bytes.is_some());
        let (subject, bound) = (if lost > 0 { "Other keys" } else { "Memory" }, if is_ceiling { "up to " } else { "" });
        sentences.push(format!("{subject}: {bound}{}.", signed(total.bytes)));
        if let Some((money, first)) = total.money.filter(|money| money.abs() >= 0.005).zip(analyses.first()) {
            let (sign, amount) = (if money < 0.0 { '-' } else { '+' }, first.config.currency.show(money.abs()));
            sentences.push(format!("Cost: {bound}{sign}{amount} a month, with replicas and headroom."));
        }
    }
    match (uncounted, sentences.is_empty()) {
        (0, false) => {}
        (0, true) if change.keys.bumps.is_empty() => return "No key is added, removed or changed.".to_owned(),
        (0, true) => return "Memory: as before, once the keys of the old version are gone.".to_owned(),
        (_, true) => sentences.push(format!("Memory: no total, for want of a count for {}.", patterns(uncounted))),
        (_, false) => sentences.push(format!("That leaves out {} with no count.", patterns(uncounted))),
    }
    sentences.join(" ")
}

/// Shows the revision's files by the paths that they would have in the working tree.
fn base_view(change: &Change, view: &View) -> View {
    View { folder: change.base.mirror(&view.folder), ..view.clone() }
}
