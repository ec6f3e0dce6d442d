//! What each piece of work has asked about, so that only the work whose answers have changed is done again.

use std::any::TypeId;
use std::cell::RefCell;
use std::hash::Hash;

use rustc_hash::FxHashSet;

use crate::infer::domain::hash;

/// A question: about the leads, or one that a lookup answers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Need(u64);

pub(crate) type Needs = Box<[Need]>;

/// The questions whose answers have changed.
pub(crate) type Changes = FxHashSet<Need>;

/// The needs of the work that is under way, outermost first.
#[derive(Default)]
pub(crate) struct NeedLog(RefCell<Vec<Need>>);

impl Need {
    pub fn of<Q: Hash + 'static>(question: &Q) -> Self {
        // Two enums can have variants that hash alike.
        Self(hash((TypeId::of::<Q>(), question)))
    }
}

impl NeedLog {
    pub fn note(&self, need: Need) {
        self.0.borrow_mut().push(need);
    }

    pub fn mark(&self) -> usize {
        self.0.borrow().len()
    }

    pub fn take_since(&self, mark: usize) -> Needs {
        distinct(self.0.borrow_mut().split_off(mark))
    }
}

pub(crate) fn joined(first: &[Need], second: &[Need]) -> Needs {
    distinct([first, second].concat())
}

fn distinct(mut needs: Vec<Need>) -> Needs {
    needs.sort_unstable();
    needs.dedup();
    needs.into()
}
