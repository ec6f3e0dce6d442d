//! Where evaluation is, and runs within runs.

use std::hash::Hash;
use std::mem::replace;

use super::Eval;
use crate::base::Language;
use crate::base::source::{FileId, Span};
use crate::clients::Dialect;
use crate::index::Program;
use crate::infer::domain::{Value, hash};
use crate::infer::guess;
use crate::infer::state::{Frame, Loss, Mode, Observations, Recorder, Run};
use crate::ir::ItemId;
use crate::lang;
use crate::lang::Semantics;
use crate::trace::{Cause, Gap};

/// Shorthands for the state.
pub(crate) trait InContext<'p>: Eval<'p> {
    fn program(&self) -> &'p Program {
        self.search().program()
    }

    fn frame(&self) -> &Frame {
        self.run().stack.frames.last().expect("a run always has a frame")
    }

    fn frame_mut(&mut self) -> &mut Frame {
        self.run_mut().stack.frames.last_mut().expect("a run always has a frame")
    }

    fn recorder(&mut self) -> &mut Recorder {
        &mut self.run_mut().recorder
    }

    fn observations(&mut self) -> &mut Observations {
        &mut self.run_mut().observations
    }

    fn language(&self) -> Language {
        self.frame().language
    }

    fn semantics(&self) -> &'static Semantics {
        lang::semantics(self.language())
    }

    fn dialect(&self) -> &'static Dialect {
        Dialect::of(self.language())
    }

    fn is_recording(&self) -> bool {
        self.run().mode == Mode::Record
    }

    /// Whether this is the name of a function or class that is known to reach Redis.
    fn reaches_redis(&self, name: &str) -> bool {
        self.leads().has_name(self.run().package, name)
    }

    /// Whether a caller is only an example of how to use an item, whose real callers pass other values.
    fn is_called_from_example(&self, item: ItemId, caller: FileId) -> bool {
        let project = &self.program().project;
        guess::is_example(project.path(caller)) && !guess::is_example(project.path(item.file))
    }

    fn tick(&mut self) -> u64 {
        self.run_mut().tick()
    }

    fn push_frame(&mut self, home: ItemId, language: Language) {
        let (started, steps) = (self.tick(), self.run().steps);
        self.run_mut().stack.push(home, language, started, steps);
    }

    /// Notes a gap that these keys reach.
    fn lose_track(&mut self, span: Span, cause: Cause, keys: Vec<Value>) {
        if self.is_recording() {
            self.recorder().losses.push(Loss { span, cause, keys });
        }
    }

    /// The same where accesses are missing from the trace for it.
    fn cut_trace(&mut self, span: Span, cause: Cause, keys: Vec<Value>) {
        if self.recorder().trace.cuts.is_empty() {
            self.recorder().trace.cuts.push(Gap::at(span, cause));
        }
        self.lose_track(span, cause, keys);
    }

    /// Does `work` in a run of its own, with names looked up from `home`, and returns that run too.
    /// `subject` tells it from every other run.
    fn separately<T>(
        &mut self,
        subject: impl Hash,
        home: ItemId,
        mode: Mode,
        work: impl FnOnce(&mut Self) -> T,
    ) -> (T, Run) {
        let run = Run::new(hash(subject), mode, self.search().package_of(home.file));
        let outer = replace(self.run_mut(), run);
        self.push_frame(home, self.program().language_of(home));
        let result = work(self);
        (result, replace(self.run_mut(), outer))
    }

    /// Looks something up from another place, and leaves the present run as it is.
    fn aside<T>(&mut self, home: ItemId, work: impl FnOnce(&mut Self) -> T) -> T {
        let now = self.tick();
        self.separately(now, home, Mode::Lookup, work).0
    }
}

impl<'p, E: Eval<'p> + ?Sized> InContext<'p> for E {}
