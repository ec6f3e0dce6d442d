//! Where evaluation is, and runs within runs.

use std::mem::replace;

use super::Eval;
use crate::base::Language;
use crate::base::source::FileId;
use crate::clients::Dialect;
use crate::index::{Program, WordHash};
use crate::infer::guess;
use crate::infer::limits::MAX_NESTED_RUNS;
use crate::infer::state::{Frame, Mode, Observations, Recorder, Run};
use crate::ir::ItemId;
use crate::lang;
use crate::lang::Semantics;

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
        self.leads().names.contains(&(self.run().package, WordHash::of(name)))
    }

    /// Whether a caller is only an example of how to use an item, whose real callers pass other values.
    fn is_called_from_example(&self, item: ItemId, caller: FileId) -> bool {
        let project = &self.program().project;
        guess::is_example(project.path(caller)) && !guess::is_example(project.path(item.file))
    }

    fn push_frame(&mut self, home: ItemId, language: Language) {
        let started = self.heap().tick();
        self.run_mut().stack.push(home, language, started);
    }

    /// Does `work` in a run of its own, with names looked up from `home`, and returns that run too.
    fn separately<T>(&mut self, home: ItemId, mode: Mode, work: impl FnOnce(&mut Self) -> T) -> (T, Run) {
        let (package, started) = (self.search().package_of(home.file), self.heap().tick());
        let (nesting, task_steps) = (self.run().nesting + 1, self.run().task_steps);
        let outer = replace(self.run_mut(), Run { mode, package, nesting, started, task_steps, ..Run::default() });
        self.push_frame(home, self.program().language_of(home));
        let result = work(self);
        let task_steps = self.run().task_steps;
        (result, replace(self.run_mut(), Run { task_steps, ..outer }))
    }

    /// The same, unless runs are already nested too deeply.
    fn aside<T>(&mut self, home: ItemId, mode: Mode, work: impl FnOnce(&mut Self) -> T) -> Option<(T, Run)> {
        (self.run().nesting < MAX_NESTED_RUNS).then(|| self.separately(home, mode, work))
    }
}

impl<'p, E: Eval<'p> + ?Sized> InContext<'p> for E {}
