//! Work that happens only on some paths, or many times.

use super::Eval;
use super::context::InContext;
use crate::infer::domain::{Presence, Value};
use crate::trace::{Branch, Guard, Taint};

/// Opens the branches that a trace records around its accesses.
pub(crate) trait TakesPaths<'p>: InContext<'p> {
    fn open_branch(&mut self, branch: Branch) -> u32 {
        self.recorder().trace.branches.push(branch);
        self.recorder().trace.branches.len() as u32 - 1
    }

    fn guarded<T>(&mut self, guard: Guard, presence: Presence, work: impl FnOnce(&mut Self) -> T) -> T {
        let began = self.tick();
        self.recorder().guards.push(guard);
        self.recorder().regions.push((began, presence));
        let result = work(self);
        self.recorder().regions.pop();
        result
    }

    /// Does work that may not happen, and that assigns no local.
    fn maybe<T>(&mut self, cause: Option<Taint>, work: impl FnOnce(&mut Self) -> T) -> T {
        self.within(
            Branch { live_arms: smallvec::smallvec![0, 1], reply: cause.map(|taint| taint.call), ..Branch::default() },
            Presence::Maybe,
            work,
        )
    }

    /// Does work that happens as often as an entry of this presence does.
    fn as_often<T>(&mut self, presence: Presence, work: impl FnOnce(&mut Self) -> T) -> T {
        match presence {
            Presence::Once => work(self),
            Presence::Maybe => self.maybe(None, work),
            // Rules take a loop to run at least once, so it has no other arm.
            Presence::Many(turns) => self.within(
                Branch { live_arms: smallvec::smallvec![0], repeats: Some(turns), ..Branch::default() },
                presence,
                work,
            ),
        }
    }

    fn within<T>(&mut self, branch: Branch, presence: Presence, work: impl FnOnce(&mut Self) -> T) -> T {
        let (depth, branch) = (self.recorder().guards.len(), self.open_branch(branch));
        let result = self.guarded(Guard { branch, arm: 0 }, presence, work);
        self.recorder().guards.truncate(depth);
        result
    }

    /// Does `work` for each alternative of a value, as the arms of one branch.
    fn for_each(&mut self, value: &Value, mut work: impl FnMut(&mut Self, &Value) -> Value) -> Value {
        match value.alternatives() {
            [] => Value::Never,
            [single] => work(self, single),
            several => {
                let branch =
                    self.open_branch(Branch { live_arms: (0..several.len() as u16).collect(), ..Branch::default() });
                let depth = self.recorder().guards.len();
                let results = several.iter().enumerate().map(|(arm, alternative)| {
                    self.recorder().guards.push(Guard { branch, arm: arm as u16 });
                    let result = work(self, alternative);
                    self.recorder().guards.truncate(depth);
                    result
                });
                Value::any_of(results.collect::<Vec<_>>())
            }
        }
    }
}

impl<'p, E: Eval<'p> + ?Sized> TakesPaths<'p> for E {}
