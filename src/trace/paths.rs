//! Which accesses of a trace can, or must, happen on the same run of the program.

use super::{Access, Branch, Call, Cause, Gap, Guard, Trace};

impl Trace {
    /// A call that was not followed, and that may use the key of this access.
    pub fn cut_for(&self, access: &Access) -> Option<&Gap> {
        self.cuts
            .iter()
            .find(|gap| gap.cause != Cause::Apart || gap.keys.iter().any(|key| key.identity() == access.key.identity()))
    }

    /// Whether no run of the program makes both calls.
    pub fn excludes(&self, a: &Call, b: &Call) -> bool {
        a.guards.iter().any(|own| b.guards.iter().any(|other| own.branch == other.branch && own.arm != other.arm))
    }

    /// Whether the reply of one call decides whether another is sent.
    pub fn decides(&self, earlier: &Call, later: &Call) -> bool {
        later.guards.iter().any(|&guard| self.branch(guard).reply == Some(earlier.order))
    }

    /// Accesses to the very same key that can follow `access`.
    pub fn after<'t>(&'t self, access: &'t Access) -> impl Iterator<Item = &'t Access> {
        let same = self.positions_of(&access.key);
        let start = same.partition_point(|&other| self.accesses[other as usize].call.order <= access.call.order);
        self.sharing_path(access, &same[start..])
    }

    /// Accesses to the very same key that can precede `access`.
    pub fn before<'t>(&'t self, access: &'t Access) -> impl DoubleEndedIterator<Item = &'t Access> {
        let same = self.positions_of(&access.key);
        let end = same.partition_point(|&other| self.accesses[other as usize].call.order < access.call.order);
        self.sharing_path(access, &same[..end])
    }

    fn sharing_path<'t>(
        &'t self,
        own: &'t Access,
        positions: &'t [u32],
    ) -> impl DoubleEndedIterator<Item = &'t Access> {
        positions.iter().map(|&position| &self.accesses[position as usize]).filter(move |other| {
            let databases = own.call.database.as_ref().zip(other.call.database.as_ref());
            databases.is_none_or(|(a, b)| a == b) && !self.excludes(&own.call, &other.call)
        })
    }

    /// Whether every run that makes the call `from` also makes one of `others`.
    pub fn always_meets(&self, from: &Call, others: &[&Call]) -> bool {
        const MAX_PATHS: u32 = 200;
        self.covers(&mut from.guards.clone(), others, &mut { MAX_PATHS })
    }

    /// Once `paths` are used up it says yes, on which the rules stay silent.
    fn covers(&self, taken: &mut Vec<Guard>, others: &[&Call], paths: &mut u32) -> bool {
        let holds = |guard: &Guard| {
            taken.contains(guard) || self.branch(*guard).implied_by.iter().any(|cause| taken.contains(cause))
        };
        let mut undecided = None;
        for other in others {
            let Some(missing) = other.guards.iter().find(|guard| !holds(guard)) else { return true };
            if !taken.iter().any(|guard| guard.branch == missing.branch) {
                undecided = undecided.or(Some(missing.branch));
            }
        }
        let Some(branch) = undecided else { return false };
        let Some(left) = paths.checked_sub(1) else { return true };
        *paths = left;
        self.branches[branch as usize].live_arms.iter().all(|&arm| {
            taken.push(Guard { branch, arm });
            let is_covered = self.covers(taken, others, paths);
            taken.pop();
            is_covered
        })
    }

    pub fn branch(&self, guard: Guard) -> &Branch {
        &self.branches[guard.branch as usize]
    }

    /// The loops around a call, each with its number of turns if that is known.
    pub fn loops(&self, call: &Call) -> Vec<Option<u64>> {
        call.guards.iter().filter_map(|&guard| self.branch(guard).repeats).collect()
    }
}
