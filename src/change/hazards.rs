//! Changes that are sound in the new code but clash with the data that the old code left on the server.

use std::path::PathBuf;

use super::{KeyChanges, KeyState};
use crate::base::wording::duration;
use crate::keyspace::Lifetime;

/// How alike two patterns must be for one to pass as the other's new name when their writes differ too.
const LEAST_SIMILARITY: f64 = 0.6;

pub(crate) struct Hazard {
    pub kind: &'static str,
    pub key: String,
    pub message: String,
    /// A file and line in the working tree.
    pub place: Option<(PathBuf, usize)>,
}

pub(super) fn find(keys: &KeyChanges) -> Vec<Hazard> {
    let mut hazards: Vec<_> = keys.changed.iter().filter_map(|(old, new)| retyped(old, new)).collect();
    let mut candidates: Vec<_> = keys.added.iter().collect();
    for old in &keys.removed {
        let scores = candidates.iter().enumerate().filter_map(|(position, new)| Some((likeness(old, new)?, position)));
        match scores.max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((_, position)) => hazards.push(renamed(old, candidates.remove(position))),
            None if old.lifetime == Lifetime::Never => hazards.push(abandoned(old)),
            None => {}
        }
    }
    hazards
}

/// None unless `new` looks like `old` under another name.
fn likeness(old: &KeyState, new: &KeyState) -> Option<f64> {
    let similarity = strsim::normalized_levenshtein(&old.pattern.identity(), &new.pattern.identity());
    let is_same_write = old.home_code == new.home_code || old.home.1 == new.home.1;
    let is_alike = old.data_type == new.data_type && old.store == new.store && old.home_file == new.home_file;
    (is_alike && (is_same_write || similarity >= LEAST_SIMILARITY)).then_some(similarity)
}

fn retyped(old: &KeyState, new: &KeyState) -> Option<Hazard> {
    (old.data_type? != new.data_type? && old.store == new.store).then(|| {
        let message = format!(
            "`{}` changes from {} to {}. The old keys {}, and the new commands can fail on them with WRONGTYPE. \
             Use a new name, or convert them first.",
            new.pattern,
            old.type_name(),
            new.type_name(),
            remain(old)
        );
        Hazard { kind: "type-change", key: new.pattern.to_string(), message, place: Some(new.home.clone()) }
    })
}

fn renamed(old: &KeyState, new: &KeyState) -> Hazard {
    let message = format!(
        "`{}` seems to be renamed to `{}`, which starts empty. The old keys {}. Move or delete them.",
        old.pattern,
        new.pattern,
        remain(old)
    );
    Hazard { kind: "rename", key: new.pattern.to_string(), message, place: Some(new.home.clone()) }
}

fn abandoned(old: &KeyState) -> Hazard {
    let message = format!("`{}` is no longer written. The old keys {}.", old.pattern, remain(old));
    Hazard { kind: "abandoned", key: old.pattern.to_string(), message, place: None }
}

fn remain(old: &KeyState) -> String {
    match (old.lifetime, old.ttl_millis) {
        (Lifetime::Always, Some(millis)) => format!("stay for up to {}", duration(millis)),
        (Lifetime::Always, None) => "stay until they expire".to_owned(),
        (Lifetime::Never, _) => "have no TTL and stay until they are deleted".to_owned(),
        (Lifetime::Sometimes | Lifetime::Unknown, _) => "may stay until they are deleted".to_owned(),
    }
}
