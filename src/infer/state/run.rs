//! One run: a root, or a search for a value that the root needs.

use std::hash::Hash;

use super::observations::Observations;
use super::recorder::Recorder;
use super::stack::Stack;
use crate::index::PackageId;
use crate::infer::limits::{FAR_OUT_FACTOR, LOOKUP_STEPS, MAX_TASK_STEPS, ROOT_STEPS};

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
    /// How many runs are waiting for it, itself included.
    pub nesting: usize,
    /// Values made before this belong to another run, and are never changed.
    pub started: u64,
    pub steps: u64,
    /// The steps of the present root, with those of every run that it has started.
    pub task_steps: u64,
    pub stack: Stack,
    pub recorder: Recorder,
    pub observations: Observations,
}

impl Run {
    pub fn step(&mut self) {
        self.steps += 1;
        self.task_steps += 1;
    }

    pub fn is_out_of_steps(&self) -> bool {
        self.steps > self.budget()
    }

    pub fn is_far_out_of_steps(&self) -> bool {
        self.steps / FAR_OUT_FACTOR > self.budget()
    }

    pub fn is_abandoned(&self) -> bool {
        self.task_steps > MAX_TASK_STEPS
    }

    fn budget(&self) -> u64 {
        match self.mode {
            Mode::Record => ROOT_STEPS,
            Mode::Lookup | Mode::Survey => LOOKUP_STEPS,
        }
    }
}
