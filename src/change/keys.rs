//! The stored keys of two trees, paired and subtracted.

use std::path::{Path, PathBuf};

use super::identity::Pairing;
use super::key_state::{KeyState, priced};
use super::trees::Tree;
use super::versions::{self, Bump};
use super::writes::Writes;
use crate::redis::pattern::Pattern;

/// How alike two patterns must be for one to pass as the other's new name when their writes differ too.
const LEAST_SIMILARITY: f64 = 0.6;

#[derive(Default)]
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

/// What a key of the working tree was in the revision.
#[derive(Clone, Copy)]
enum Past<'a> {
    Absent,
    /// Some of the code that used it has been skipped since.
    Unseen(&'a KeyState),
    /// It was written as it is now.
    Respelt(&'a KeyState),
    /// Its pattern had another version.
    Versioned(&'a KeyState),
    Same(&'a KeyState),
}

impl KeyChanges {
    /// `skipped` is what could not be analysed in the working tree.
    pub(super) fn between(old: &[KeyState], new: &[KeyState], writes: &Writes, skipped: &[PathBuf]) -> Self {
        let pairing = pair(old, new, writes);
        let (unseen, gone): (Vec<_>, Vec<_>) =
            pairing.gone().map(|(_, old)| old.clone()).partition(|old| old.mentions_in(skipped) > 0);
        let (respelt, removed): (Vec<_>, Vec<_>) =
            gone.into_iter().partition(|old| writes.persist_all_round(Tree::Old, old));
        let compared = pairing.pairs().filter(|(old, new)| old.is_some() || !writes.persist_all_round(Tree::New, new));
        let pairs: Vec<_> = compared.map(|(old, new)| (Past::of(old, new, writes, skipped), new)).collect();
        let counted = pairs.iter().map(|&(past, new)| past.counted(new));
        let counted = priced(counted.chain(unseen.iter().cloned()).chain(respelt).collect());

        let mut changes = Self {
            unseen: unseen.iter().map(KeyState::nameless_pattern).collect(),
            delta_bytes: total_bytes(&counted) - total_bytes(old),
            delta_money: money_between(old, &counted),
            ..Self::default()
        };
        removed.into_iter().for_each(|old| changes.note_removed(old, writes));
        let mut bumped = Vec::new();
        for (&(past, new), counted) in pairs.iter().zip(&counted) {
            changes.note_increase(past.key(), counted);
            let with_after = |old: &KeyState| (old.clone(), if new.loses_ttl(old) { new } else { counted }.clone());
            match past {
                Past::Absent if writes.persist(Tree::New, new) => {}
                Past::Absent => changes.added.push(counted.clone()),
                Past::Unseen(old) => changes.unseen.push(old.nameless_pattern()),
                Past::Versioned(old) => bumped.push(with_after(old)),
                Past::Respelt(old) => changes.note_regrouping(old, new),
                Past::Same(old) => {
                    changes.note_regrouping(old, new);
                    changes.changed.extend((!new.changes(old).is_empty()).then(|| with_after(old)));
                }
            }
        }
        Self { renames: renames(&changes.removed, &changes.added), bumps: versions::group(bumped), ..changes }
    }

    /// A key that has joined a family is in the total. It gets no row, since it is written as before.
    fn note_removed(&mut self, old: KeyState, writes: &Writes) {
        self.increases.extend(old.counted_bytes.map(|bytes| (old.clone(), -i128::from(bytes))));
        if !writes.persist(Tree::Old, &old) {
            self.removed.push(old);
        }
    }

    /// To declare the count of a key that was there before adds nothing.
    fn note_increase(&mut self, old: Option<&KeyState>, new: &KeyState) {
        let bytes = new.counted_bytes.zip(old.map_or(Some(0), |old| old.counted_bytes));
        self.increases.extend(bytes.map(|(after, before)| (new.clone(), i128::from(after) - i128::from(before))));
    }

    fn note_regrouping(&mut self, old: &KeyState, new: &KeyState) {
        if !old.is_spelt_like(new) {
            self.regrouped.push((old.pattern.clone(), new.pattern.clone()));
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

impl<'a> Past<'a> {
    fn of(old: Option<&'a KeyState>, new: &KeyState, writes: &Writes, skipped: &[PathBuf]) -> Self {
        match old {
            None => Self::Absent,
            // A file can be skipped in part, and then the keys in the rest of it are still compared.
            Some(old) if old.mentions_in(skipped) > new.mentions_in(skipped) => Self::Unseen(old),
            Some(old) if !old.is_spelt_like(new) && !writes.are_shared(old, new) => Self::Versioned(old),
            Some(old) if !new.changes(old).is_empty() && writes.are_respelt(old, new) => Self::Respelt(old),
            Some(old) => Self::Same(old),
        }
    }

    fn key(self) -> Option<&'a KeyState> {
        match self {
            Self::Absent => None,
            Self::Unseen(old) | Self::Respelt(old) | Self::Versioned(old) | Self::Same(old) => Some(old),
        }
    }

    /// A key that is not compared keeps its old estimate, so that it does not change the size of the shared tables.
    fn counted(self, new: &KeyState) -> KeyState {
        match self {
            Self::Absent => new.clone(),
            Self::Versioned(old) | Self::Same(old) if !new.loses_ttl(old) => new.stretched_from(old),
            Self::Unseen(old) | Self::Respelt(old) | Self::Versioned(old) | Self::Same(old) => new.priced_as(old),
        }
    }
}

fn pair<'a>(old: &'a [KeyState], new: &'a [KeyState], writes: &Writes) -> Pairing<'a, KeyState> {
    Pairing::new(old, new)
        .by(|it| (it.pattern.identity(), &it.project, &it.store))
        .by(|it| (it.pattern.identity(), &it.project))
        .by(|it| (it.pattern.identity(), &it.home_file))
        // Where a family splits, the part that has changed is the one to compare with it.
        .by_test(|old, new| !old.is_kept_like(new) && writes.are_shared(old, new))
        .by_test(|old, new| writes.are_shared(old, new))
        .by(|it| (versions::unversioned(it), &it.project, &it.store))
}

fn total_bytes(keys: &[KeyState]) -> i128 {
    keys.iter().map(KeyState::bytes).sum()
}

/// None if only one tree has a price.
fn money_between(old: &[KeyState], new: &[KeyState]) -> Option<f64> {
    let money = |keys: &[KeyState]| keys.iter().filter_map(KeyState::money).reduce(|a, b| a + b);
    match (money(old), money(new)) {
        (Some(before), Some(after)) => Some(after - before),
        (None, after) if old.is_empty() => after,
        (before, None) if new.is_empty() => before.map(|it| -it),
        _ => None,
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
