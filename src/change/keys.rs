//! The stored keys of two trees, paired and subtracted.

use std::path::{Path, PathBuf};

use super::edits::Tree;
use super::identity::{Pairing, without_names};
use super::key_state::{KeyState, priced};
use super::versions::{self, Bump};
use super::writes::Writes;
use crate::redis::pattern::Pattern;

/// How alike two patterns must be for one to pass as the other's new name when their writes differ too.
const LEAST_SIMILARITY: f64 = 0.6;

pub(crate) struct KeyChanges {
    /// Without those of `bumps`.
    pub added: Vec<KeyState>,
    pub removed: Vec<KeyState>,
    /// Before and after.
    pub changed: Vec<(KeyState, KeyState)>,
    pub bumps: Vec<Bump>,
    /// The positions of a removed key and of the added one that seems to be its new name.
    pub renames: Vec<(usize, usize)>,
    /// Over all keys but those that lose their TTL. It includes the key tables of the database, which grow in steps.
    pub delta_bytes: i128,
    pub delta_money: Option<f64>,
    /// The patterns that have joined a family or left one, before and after.
    regrouped: Vec<(Pattern, Pattern)>,
    /// What each key that has a count in both trees adds, the unchanged ones with their share of those tables.
    increases: Vec<(KeyState, i128)>,
    /// The patterns, without placeholder names, that cannot be compared because a file was skipped.
    pub(super) unseen: Vec<String>,
}

/// What the keys with a count add. It is the headline, and what `max-increase` limits.
#[derive(Clone, Copy, Default)]
pub(crate) struct Total {
    pub bytes: i128,
    /// For a month, with replicas and headroom. None if no store has a price.
    pub money: Option<f64>,
}

impl KeyChanges {
    /// `skipped` is what could not be analysed in the working tree.
    pub(super) fn between(old: &[KeyState], new: &[KeyState], writes: &Writes, skipped: &[PathBuf]) -> Self {
        let pairing = Pairing::new(old, new)
            .by(|it| (it.pattern.identity(), &it.project, &it.store))
            .by(|it| (it.pattern.identity(), &it.project))
            .by(|it| (it.pattern.identity(), &it.home_file))
            // Where a family splits, the part that has changed is the one to compare with it.
            .by_test(|old, new| !old.is_kept_like(new) && writes.are_shared(old, new))
            .by_test(|old, new| writes.are_shared(old, new))
            .by(|it| (versions::unversioned(it), &it.project, &it.store));
        // A file can be skipped in part, and then the keys in the rest of it are still compared.
        let is_unseen = |old: &KeyState, new: Option<&KeyState>| {
            old.mentions_in(skipped) > new.map_or(0, |new| new.mentions_in(skipped))
        };
        let (mut unseen, gone): (Vec<_>, Vec<_>) =
            pairing.gone().map(|(_, old)| old.clone()).partition(|old| is_unseen(old, None));
        let (respelt, mut removed): (Vec<_>, Vec<_>) =
            gone.into_iter().partition(|old| writes.persist_all_round(Tree::Old, old));
        let is_compared =
            |(old, new): &(Option<&KeyState>, &KeyState)| old.is_some() || !writes.persist_all_round(Tree::New, new);
        let pairs: Vec<_> = pairing.pairs().filter(is_compared).collect();
        let is_respelt = |old, new: &KeyState| !new.differences(old).is_empty() && writes.are_respelt(old, new);
        // A key that is not compared keeps its old estimate, so that it does not change the size of the shared tables.
        let counted = pairs.iter().map(|&(old, new)| match old {
            Some(old) if is_unseen(old, Some(new)) || new.loses_ttl(old) || is_respelt(old, new) => new.priced_as(old),
            Some(old) => new.stretched_from(old),
            None => new.clone(),
        });
        let counted = priced(counted.chain(unseen.iter().cloned()).chain(respelt).collect());
        let (mut added, mut changed, mut bumped, mut regrouped) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let mut increases =
            Vec::from_iter(removed.iter().filter_map(|old| Some((old.clone(), -i128::from(old.counted_bytes?)))));
        // A key that has joined a family, or left one, is in the total. It gets no row, since it is written as before.
        removed.retain(|old| !writes.persist(Tree::Old, old));
        for (&(old, new), counted) in pairs.iter().zip(&counted) {
            // To declare the count of a key that was there before adds nothing.
            let bytes = counted.counted_bytes.zip(old.map_or(Some(0), |old| old.counted_bytes));
            increases.extend(bytes.map(|(new, old)| (counted.clone(), i128::from(new) - i128::from(old))));
            let Some(old) = old else {
                added.extend((!writes.persist(Tree::New, new)).then(|| counted.clone()));
                continue;
            };
            let after = || if new.loses_ttl(old) { new.clone() } else { counted.clone() };
            let has_new_pattern = old.pattern.identity() != new.pattern.identity();
            if is_unseen(old, Some(new)) {
                unseen.push(old.clone());
            } else if has_new_pattern && !writes.are_shared(old, new) {
                bumped.push((old.clone(), after()));
            } else {
                regrouped.extend(has_new_pattern.then(|| (old.pattern.clone(), new.pattern.clone())));
                if !new.changes(old).is_empty() && !writes.are_respelt(old, new) {
                    changed.push((old.clone(), after()));
                }
            }
        }
        let bytes = |keys: &[KeyState]| keys.iter().map(KeyState::bytes).sum::<i128>();
        let money = |keys: &[KeyState]| keys.iter().filter_map(KeyState::money).reduce(|a, b| a + b);
        Self {
            renames: renames(&removed, &added),
            added,
            removed,
            unseen: unseen.iter().map(|key| without_names(&key.pattern.to_string())).collect(),
            changed,
            bumps: versions::group(bumped),
            regrouped,
            increases,
            delta_bytes: bytes(&counted) - bytes(old),
            delta_money: match (money(old), money(&counted)) {
                (Some(old), Some(new)) => Some(new - old),
                (None, new) if old.is_empty() => new,
                (old, None) if counted.is_empty() => old.map(|old| -old),
                // Only one tree has a price, so there is no change in money to report.
                _ => None,
            },
        }
    }

    /// Over all projects, or over the one with these settings.
    pub fn total(&self, project: Option<&Path>) -> Total {
        let money = self.increases_in(project).filter_map(|(key, bytes)| Some(key.money_per_byte? * *bytes as f64));
        Total { bytes: self.increases_in(project).map(|(_, bytes)| bytes).sum(), money: money.reduce(|a, b| a + b) }
    }

    /// The key of the working tree that adds the most, and how much.
    pub(super) fn dearest(&self, project: Option<&Path>) -> Option<(&KeyState, u64)> {
        let growing = self.increases_in(project).filter(|(_, bytes)| *bytes > 0);
        growing.max_by_key(|(_, bytes)| *bytes).map(|(key, bytes)| (key, *bytes as u64))
    }

    fn increases_in(&self, project: Option<&Path>) -> impl Iterator<Item = &(KeyState, i128)> {
        self.increases.iter().filter(move |(key, _)| project.is_none_or(|it| key.project == it))
    }

    /// Each key that has a new version, before and after.
    pub fn bumped(&self) -> impl Iterator<Item = &(KeyState, KeyState)> {
        self.bumps.iter().flat_map(|bump| &bump.keys)
    }

    /// What a key of the revision is called now.
    pub(super) fn successor<'p>(&'p self, pattern: &'p Pattern) -> &'p Pattern {
        let renamed = self.renames.iter().map(|&(old, new)| (&self.removed[old], &self.added[new]));
        let keys = self.bumped().map(|(old, new)| (old, new)).chain(renamed);
        let regrouped = self.regrouped.iter().map(|(old, new)| (old, new));
        let mut pairs = keys.map(|(old, new)| (&old.pattern, &new.pattern)).chain(regrouped);
        pairs.find(|(old, _)| old.identity() == pattern.identity()).map_or(pattern, |(_, new)| new)
    }
}

/// The most alike pairs are made first.
fn renames(removed: &[KeyState], added: &[KeyState]) -> Vec<(usize, usize)> {
    let pairs = (0..removed.len()).flat_map(|old| (0..added.len()).map(move |new| (old, new)));
    let mut scored: Vec<_> =
        pairs.filter_map(|(old, new)| Some((likeness(&removed[old], &added[new])?, (old, new)))).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut renames: Vec<(usize, usize)> = Vec::new();
    for (_, (old, new)) in scored {
        if renames.iter().all(|taken| taken.0 != old && taken.1 != new) {
            renames.push((old, new));
        }
    }
    renames
}

/// None unless `new` looks like `old` under another name.
fn likeness(old: &KeyState, new: &KeyState) -> Option<f64> {
    (old.data_type == new.data_type && old.store == new.store && old.home_file == new.home_file).then_some(())?;
    let similarity = strsim::normalized_levenshtein(&old.pattern.identity(), &new.pattern.identity());
    let is_same_write = old.home_code == new.home_code || old.home.1 == new.home.1;
    (is_same_write || similarity >= LEAST_SIMILARITY).then_some(similarity)
}
