//! Finds the accesses of a trace to the very same key, without a look at the others.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::OnceLock;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Access, Trace};
use crate::redis::pattern::{Part, Pattern};

/// The positions of each key's accesses, under a hash of the key. It is made on first use, once the trace is whole.
#[derive(Default)]
pub(crate) struct Instances(OnceLock<FxHashMap<u64, Vec<Vec<u32>>>>);

/// A copy of a trace may be changed, so it starts without an index.
impl Clone for Instances {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Trace {
    /// In order.
    pub fn accesses_to<'t>(&'t self, key: &Pattern) -> impl Iterator<Item = &'t Access> + use<'t> {
        self.positions_of(key).iter().map(|&position| &self.accesses[position as usize])
    }

    pub(super) fn positions_of(&self, key: &Pattern) -> &[u32] {
        let is_of = |group: &[u32], key: &Pattern| self.accesses[group[0] as usize].key.same_instance(key);
        let index = self.instances.0.get_or_init(|| {
            let mut index = FxHashMap::<_, Vec<Vec<u32>>>::default();
            for (access, position) in self.accesses.iter().zip(0..) {
                let groups = index.entry(hash_of(&access.key)).or_default();
                match groups.iter_mut().find(|group| is_of(group, &access.key)) {
                    Some(group) => group.push(position),
                    None => groups.push(vec![position]),
                }
            }
            index
        });
        index
            .get(&hash_of(key))
            .and_then(|groups| groups.iter().find(|group| is_of(group, key)))
            .map_or(&[], Vec::as_slice)
    }
}

fn hash_of(key: &Pattern) -> u64 {
    let mut hasher = FxBuildHasher.build_hasher();
    for part in key.parts() {
        match part {
            Part::Text(text) => text.hash(&mut hasher),
            Part::Hole(hole) => hole.id.hash(&mut hasher),
        }
    }
    hasher.finish()
}
