//! One run: a root, or a search for a value that the root needs.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::observations::Observations;
use super::recorder::Recorder;
use super::stack::Stack;
use crate::index::PackageId;
use crate::infer::domain::{Fields, Value};
use crate::infer::limits::{LOOKUP_STEPS, MAX_LOOKUP_STEPS, MAX_ROOT_STEPS, MAX_RUN_STEPS, ROOT_STEPS};

/// The low bits of a time count the ticks of its run, and the others tell which run that is.
const TICK_BITS: u32 = 28;

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) enum Mode {
    /// A root, whose accesses are kept.
    #[default]
    Record,
    /// It looks for a value, and records no access.
    Lookup,
    /// The same, and it notes what is stored and passed, and puts off every call that it can.
    Survey,
}

#[derive(Default)]
pub(crate) struct Run {
    pub mode: Mode,
    /// Where its first function or statement is.
    pub package: PackageId,
    /// Whether it is a root, or makes a call that a root put off. No other root sees its values.
    pub is_private: bool,
    clock: u64,
    /// Its own steps. Those of the runs that it waits for are not counted, as their answers may be known already.
    pub steps: u64,
    /// The fields of its function's receiver, which no other run may change.
    pub receiver: Option<Rc<Fields>>,
    /// What the fields that it has looked into hold, by their origin and by how many more in a row were looked into.
    pub fields: FxHashMap<(u64, usize), Option<Value>>,
    pub stack: Stack,
    pub recorder: Recorder,
    pub observations: Observations,
}

impl Run {
    /// `subject` is a hash of what the run is for, so that its values do not depend on which runs came before it.
    pub fn new(subject: u64, mode: Mode, package: PackageId) -> Self {
        Self { mode, package, clock: subject << TICK_BITS, ..Self::default() }
    }

    pub fn tick(&mut self) -> u64 {
        self.clock += 1;
        self.clock
    }

    /// Whether something was made by this run. What other runs have made is never changed.
    pub fn has_made(&self, created: u64) -> bool {
        created >> TICK_BITS == self.clock >> TICK_BITS
    }

    pub fn step(&mut self) {
        self.steps += 1;
    }

    pub fn is_out_of_steps(&self) -> bool {
        self.steps > if self.mode == Mode::Record { ROOT_STEPS } else { LOOKUP_STEPS }
    }

    pub fn is_far_out_of_steps(&self) -> bool {
        self.steps > if self.mode == Mode::Record { MAX_ROOT_STEPS } else { MAX_LOOKUP_STEPS }
    }

    pub fn is_abandoned(&self) -> bool {
        self.steps > MAX_RUN_STEPS
    }
}
