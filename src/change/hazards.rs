//! Changes that are sound in the new code but clash with the data that the old code left on the server.

use std::path::PathBuf;

use super::versions::Bump;
use super::{KeyChanges, KeyState};
use crate::base::wording::{bytes, counted, duration};
use crate::keyspace::Lifetime;

pub(crate) const VERSION_BUMP: &str = "version-bump";

pub(crate) struct Hazard {
    pub kind: &'static str,
    pub key: String,
    pub message: String,
    /// A file and line in the working tree.
    pub place: Option<(PathBuf, usize)>,
}

pub(super) fn find(keys: &KeyChanges) -> Vec<Hazard> {
    let mut hazards: Vec<_> = keys.changed.iter().filter_map(|(old, new)| retyped(old, new)).collect();
    hazards.extend(keys.bumps.iter().map(bumped));
    for (position, old) in keys.removed.iter().enumerate() {
        match keys.renames.iter().find(|(own, _)| *own == position) {
            Some(&(_, new)) => hazards.push(renamed(old, &keys.added[new])),
            None if old.lifetime == Lifetime::Never => hazards.push(abandoned(old)),
            None => {}
        }
    }
    hazards
}

fn bumped(bump: &Bump) -> Hazard {
    let olds = || bump.keys.iter().map(|(old, _)| old);
    let first = &bump.keys[0].1;
    let version = |text: &str| if text.is_empty() { "no version".to_owned() } else { format!("`{text}`") };
    let subject = match bump.keys.len() {
        1 => format!("`{}` goes", first.pattern),
        count => format!("{}, such as `{}`, go", counted(count as u64, "key pattern"), first.pattern),
    };
    let peak =
        match bump.peak_bytes().filter(|_| olds().all(|old| old.counted_bytes.is_some() || !old.pattern.is_family())) {
            Some(peak) => format!("up to {} more", bytes(peak)),
            None => "up to twice their memory".to_owned(),
        };
    let longest = olds().max_by_key(|old| (old.lifetime != Lifetime::Always, old.ttl_millis.unwrap_or(u64::MAX)));
    let message = format!(
        "{subject} from {} to {}. While both generations live, the peak is {peak}. The old keys {}.",
        version(&bump.versions.0),
        version(&bump.versions.1),
        longest.map(remain).unwrap_or_default()
    );
    Hazard { kind: VERSION_BUMP, key: first.pattern.to_string(), message, place: Some(first.home.clone()) }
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
