//! Finds the patterns that are no keys of their own, but only select among others, as the glob of a SCAN does.

use rustc_hash::FxHashMap;

use super::families::{opens_values, templates};
use super::outline::Outline;
use super::{Key, Keyspace, Use};
use crate::redis::commands::Effect;
use crate::trace::Guesses;

pub(super) fn link(keys: &mut [Key], guesses: &Guesses) {
    let is_made = |key: &Key| key.declaration.is_some() || key.uses.iter().any(|it| it.creates());
    let is_scanned =
        |it: &Use| it.effect == Effect::Glob || it.reply.is_some() && it.key.holes().any(|hole| hole.is_wide);
    let is_glob: Vec<_> = keys.iter().map(|key| !is_made(key) && key.uses.iter().all(is_scanned)).collect();
    let unmade = keys.iter().enumerate().filter(|(_, key)| !is_made(key));
    let unmade: FxHashMap<_, _> = unmade.map(|(at, key)| ((key.pattern.identity(), key.store), at)).collect();
    let selectors_of = |key: &Key| {
        let globs = key.neighbours.iter().copied().filter(|&other| is_glob[other]);
        let outlines = templates(&key.uses).filter(|_| is_made(key)).flat_map(Outline::all_of);
        let readers = outlines.filter_map(|outline| {
            let &reader = unmade.get(&(outline.identity(), key.store))?;
            opens_values(&outline, &keys[reader].pattern, guesses).then_some(reader)
        });
        let mut found: Vec<_> = globs.chain(readers).collect();
        found.retain(|&other| keys[other].data_type.zip(key.data_type).is_none_or(|(a, b)| a == b));
        found.sort_unstable();
        found.dedup();
        found
    };
    let found: Vec<_> = (0..keys.len()).filter(|&at| !is_glob[at]).map(|at| (at, selectors_of(&keys[at]))).collect();
    for (own, selectors) in found {
        selectors.iter().for_each(|&selector| keys[selector].is_selector = true);
        keys[own].selectors = selectors;
    }
}

impl Keyspace {
    /// The keys to list: all but those that only select among others.
    pub fn families(&self) -> impl Iterator<Item = &Key> {
        self.keys.iter().filter(|key| !key.is_selector)
    }

    /// The uses of a key, and those of the globs that match it.
    pub fn uses_of<'k>(&'k self, key: &'k Key) -> impl Iterator<Item = &'k Use> {
        key.uses.iter().chain(key.selectors.iter().flat_map(|&selector| &self.keys[selector].uses))
    }
}
