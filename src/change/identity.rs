//! What makes a finding the same finding after the code around it has changed.

use std::collections::VecDeque;
use std::hash::Hash;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::project::Project;
use crate::redis::pattern::Pattern;
use crate::rules::finding::Finding;

/// A rule, and one that reports some of the faults which it reported in a released version.
const SPLIT_RULES: &[(&str, &str)] = &[
    ("missing-ttl", "lock-without-ttl"),
    ("missing-ttl", "recreated-without-ttl"),
    ("ttl-dropped", "recreated-without-ttl"),
    ("missing-ttl", "expire-before-write"),
    ("unbounded-hash", "sliding-ttl"),
    ("unbounded-collection", "sliding-ttl"),
];

/// Baselines store this, so each part must keep its meaning in every later version.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Identity {
    pub rule: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub field: Option<String>,
    /// A digest of the code, for a finding that is about no key.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<String>,
    /// The keys that share the finding, through one wrapper. An entry for any of them accepts it.
    #[serde(skip)]
    pub other_keys: Vec<String>,
}

impl Identity {
    /// Whether this is the fault that `earlier` stands for, under the name of a kindred rule or with a better pattern.
    pub fn succeeds(&self, earlier: &Identity) -> bool {
        let is_same_rule = self.rule == earlier.rule || SPLIT_RULES.contains(&(&earlier.rule, &self.rule));
        let mut keys = self.key.iter().chain(&self.other_keys);
        is_same_rule
            && self.field == earlier.field
            && earlier.key.as_ref().is_some_and(|then| keys.any(|now| now == then || respells(now, then)))
    }

    pub fn of(project: &Project, finding: &Finding) -> Self {
        Self {
            rule: finding.rule.to_owned(),
            key: finding.key.as_deref().map(without_names),
            field: finding.field.as_deref().map(without_names),
            other_keys: finding.other_keys.iter().map(|key| without_names(key)).collect(),
            code: finding.key.is_none().then(|| code_digest(project, finding)),
        }
    }
}

/// Whether a key is now spelt with more of its prefix, or as its family.
fn respells(now: &str, then: &str) -> bool {
    let [Some(now), Some(then)] = [now, then].map(|it| Pattern::parse(it).ok().filter(Pattern::has_text)) else {
        return false;
    };
    let gains_prefix =
        now.identity().strip_suffix(&then.identity()).is_some_and(|prefix| !prefix.contains(char::is_alphabetic));
    let is_family = now.fixed_bytes() < then.fixed_bytes()
        && now.may_overlap(&then)
        && now.texts().all(|it| then.identity().contains(it));
    gains_prefix || is_family
}

/// `user:{uid}` becomes `user:{}`, so that renaming a variable changes nothing.
pub(crate) fn without_names(text: &str) -> String {
    let Ok(mut pattern) = Pattern::parse(text) else { return text.to_owned() };
    pattern.holes_mut().for_each(|hole| hole.name = "".into());
    pattern.to_string()
}

/// Ignores white space, so that reformatting changes nothing.
pub(crate) fn code_digest(project: &Project, finding: &Finding) -> String {
    digest(&project.snippet(finding.span).split_whitespace().collect::<String>())
}

/// 64-bit FNV-1a. The standard library's hash may change between releases.
pub(crate) fn digest(text: &str) -> String {
    let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    format!("{:016x}", text.bytes().fold(0xcbf2_9ce4_8422_2325, step))
}

/// Pairs the items of an old and a new list one to one, in passes that each compare them less strictly.
pub(crate) struct Pairing<'a, T> {
    old: &'a [T],
    new: &'a [T],
    is_taken: Vec<bool>,
    partners: Vec<Option<&'a T>>,
}

impl<'a, T> Pairing<'a, T> {
    pub fn new(old: &'a [T], new: &'a [T]) -> Self {
        Self { old, new, is_taken: vec![false; old.len()], partners: vec![None; new.len()] }
    }

    /// Pairs, in order, the unpaired items for which `likeness` gives the same value.
    pub fn by<K: Hash + Eq>(mut self, likeness: impl Fn(&'a T) -> K) -> Self {
        let mut waiting = FxHashMap::<K, VecDeque<usize>>::default();
        for (index, item) in self.old.iter().enumerate().filter(|(index, _)| !self.is_taken[*index]) {
            waiting.entry(likeness(item)).or_default().push_back(index);
        }
        for (item, partner) in self.new.iter().zip(&mut self.partners).filter(|(_, partner)| partner.is_none()) {
            if let Some(index) = waiting.get_mut(&likeness(item)).and_then(VecDeque::pop_front) {
                (*partner, self.is_taken[index]) = (Some(&self.old[index]), true);
            }
        }
        self
    }

    /// The same for those that pass a test together.
    pub fn by_test(mut self, are_alike: impl Fn(&T, &T) -> bool) -> Self {
        for (item, partner) in self.new.iter().zip(&mut self.partners).filter(|(_, partner)| partner.is_none()) {
            if let Some(index) = (0..self.old.len()).find(|&at| !self.is_taken[at] && are_alike(&self.old[at], item)) {
                (*partner, self.is_taken[index]) = (Some(&self.old[index]), true);
            }
        }
        self
    }

    /// Each new item, after its old partner.
    pub fn pairs(&self) -> impl Iterator<Item = (Option<&'a T>, &'a T)> {
        self.partners.iter().copied().zip(self.new)
    }

    /// The old items without a partner, with their positions.
    pub fn gone(&self) -> impl Iterator<Item = (usize, &'a T)> {
        self.old.iter().enumerate().filter(|(index, _)| !self.is_taken[*index])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_digest_matches_the_published_fnv_vectors() {
        assert_eq!(["", "a", "foobar"].map(digest), ["cbf29ce484222325", "af63dc4c8601ec8c", "85944171f73967e8"]);
    }

    #[test]
    fn a_close_likeness_wins_over_an_earlier_loose_one() {
        let pairing = Pairing::new(&["a1", "b1"], &["a2", "a1"]).by(|it| *it).by(|it| &it[..1]);
        assert_eq!(pairing.pairs().collect::<Vec<_>>(), [(None, &"a2"), (Some(&"a1"), &"a1")]);
        assert_eq!(pairing.gone().collect::<Vec<_>>(), [(1, &"b1")]);
    }
}
