//! Keys whose names differ only in a version, as after a cache's version is raised.

use std::sync::LazyLock;

use regex::Regex;

use super::KeyState;
use crate::redis::pattern::SEPARATORS;

static VERSION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[:/|#_.-]?([vV]?\d+(?:\.\d+)*)").expect("the expression is valid"));

/// The keys that one new version renames.
pub(crate) struct Bump {
    /// Either may be empty, for a name that has no version.
    pub versions: (String, String),
    /// Before and after.
    pub keys: Vec<(KeyState, KeyState)>,
}

/// What stays of a key when its version changes.
pub(super) fn unversioned(key: &KeyState) -> String {
    VERSION.replace_all(&key.pattern.identity(), "").trim_start_matches(SEPARATORS).to_owned()
}

pub(super) fn group(renamed: Vec<(KeyState, KeyState)>) -> Vec<Bump> {
    let mut bumps: Vec<Bump> = Vec::new();
    for (old, new) in renamed {
        let versions = (own_versions(&old, &new), own_versions(&new, &old));
        match bumps.iter_mut().find(|bump| bump.versions == versions) {
            Some(bump) => bump.keys.push((old, new)),
            None => bumps.push(Bump { versions, keys: vec![(old, new)] }),
        }
    }
    bumps
}

fn own_versions(key: &KeyState, other: &KeyState) -> String {
    let versions = |it: &KeyState| VERSION.captures_iter(&it.pattern.identity()).map(|it| it[1].to_owned()).collect();
    let (mut own, others): (Vec<_>, Vec<_>) = (versions(key), versions(other));
    for version in others {
        own.iter().position(|it| *it == version).into_iter().for_each(|position| _ = own.remove(position));
    }
    own.join(":")
}

impl Bump {
    /// What the old keys with a count hold, on top of the new ones, until they are gone.
    pub fn peak_bytes(&self) -> Option<u64> {
        self.keys.iter().filter_map(|(old, _)| old.counted_bytes).reduce(u64::saturating_add)
    }
}
