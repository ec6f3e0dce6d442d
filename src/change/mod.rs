//! What the working tree changes against a git revision. Both are analysed whole, and one is subtracted from the other.

mod base;
pub(crate) mod baseline;
mod git;
mod hazards;
pub(crate) mod identity;
mod keys;
mod renames;
mod snapshot;

use std::path::{Path, PathBuf};

pub(crate) use self::base::Base;
pub(crate) use self::hazards::Hazard;
use self::identity::{Identity, Pairing};
pub(crate) use self::keys::{KeyChanges, KeyState};
use crate::analysis::{self, Analysis};
use crate::base::Severity;
use crate::project::Project;
use crate::rules::finding::Finding;

pub(crate) struct Change {
    pub base: Base,
    /// For each finding of the working tree, whether the revision has it too.
    pub is_old: Vec<bool>,
    pub keys: KeyChanges,
    pub hazards: Vec<Hazard>,
    /// For each finding of the revision, whether it is gone.
    is_fixed: Vec<bool>,
}

struct Sighting {
    identity: Identity,
    file: PathBuf,
    code: String,
    severity: Severity,
}

impl Change {
    pub fn between(base: Base, present: &[Analysis]) -> Self {
        let (renamed, mirrored) = (|it: &Path| base.renamed(it), |it: &Path| base.mirror(it));
        let (old, new) = (sightings(&base.analyses, &renamed), sightings(present, &mirrored));
        let pairing = Pairing::new(&old, &new)
            .by(|it| (&it.identity, &it.file, &it.code))
            .by(|it| (&it.identity, &it.file))
            .by(|it| &it.identity)
            .by_test(|old, new| new.identity.succeeds(&old.identity) && !new.identity.other_keys.is_empty())
            .by(|it| (&it.identity.rule, &it.identity.key, &it.identity.field, &it.file));
        // A finding that has become more severe counts as new.
        let is_old = pairing.pairs().map(|(old, new)| old.is_some_and(|old| old.severity >= new.severity)).collect();
        let mut is_fixed = vec![false; old.len()];
        // The findings of a file that no longer parses do not count as fixed.
        let skipped: Vec<_> = present.iter().flat_map(|it| &it.skipped).map(|it| mirrored(&it.location)).collect();
        let (old_keys, new_keys) = (keys::states(&base.analyses, &renamed), keys::states(present, &mirrored));
        let keys = KeyChanges::between(&old_keys, &new_keys, &skipped);
        for (position, Sighting { file, identity, .. }) in pairing.gone() {
            let is_unseen = skipped.iter().any(|place| file.starts_with(place))
                || identity.key.as_ref().is_some_and(|key| keys.unseen.contains(key));
            is_fixed[position] = base.is_target(file) && !is_unseen;
        }
        Self { hazards: hazards::find(&keys), keys, is_old, is_fixed, base }
    }

    /// Findings of the revision, at the places that they had there.
    pub fn fixed(&self) -> impl Iterator<Item = (&Project, &Finding)> {
        analysis::findings(&self.base.analyses).zip(&self.is_fixed).filter(|(_, is_fixed)| **is_fixed).map(|(it, _)| it)
    }
}

fn sightings(analyses: &[Analysis], comparable: &dyn Fn(&Path) -> PathBuf) -> Vec<Sighting> {
    let sighting = |(project, finding): (&Project, &Finding)| Sighting {
        identity: Identity::of(project, finding),
        file: comparable(project.file(finding.span.file).location()),
        code: identity::code_digest(project, finding),
        severity: finding.severity,
    };
    analysis::findings(analyses).map(sighting).collect()
}
