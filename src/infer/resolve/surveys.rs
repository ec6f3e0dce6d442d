//! Runs a piece of code only to see what it stores and passes.

use std::rc::Rc;

use crate::base::Name;
use crate::infer::domain::{Argument, Value};
use crate::infer::eval::{Depth, InContext};
use crate::infer::interp::Interpreter;
use crate::infer::limits::{MAX_FILES_WITH_USERS, MAX_SOURCES, NOTED_CALL_DEPTH};
use crate::infer::state::{Mode, Notes};
use crate::ir::{ItemId, ItemKind};
use crate::lang::Usage;

impl Interpreter<'_> {
    pub fn note_call(&mut self, callee: ItemId, arguments: &[Argument]) {
        if self.run.mode == Mode::Survey && self.run.stack.functions().count() <= NOTED_CALL_DEPTH {
            self.run.observations.notes.calls.push((callee, arguments.to_vec()));
        }
    }

    /// Runs a function or a statement for its notes. A method's receiver is of exactly `class`, if that is given.
    pub fn survey(&mut self, item: ItemId, class: Option<ItemId>) -> Rc<Notes> {
        if let Some(known) = self.known.sources.notes.get(&(item, class)) {
            self.known.sources.interruptions += u64::from(known.is_none());
            return known.clone().unwrap_or_default();
        }
        self.known.sources.notes.insert((item, class), None);
        let is_function = self.program.item(item).kind == ItemKind::Function;
        let run = self.aside(if is_function { item } else { self.program.parent(item) }, Mode::Survey, |this| {
            match is_function {
                true => drop(this.run_function(item, class)),
                false => this.program.statement(item).into_iter().for_each(|statement| this.discard(statement)),
            }
        });
        let Some(((), run)) = run else {
            self.known.sources.notes.remove(&(item, class));
            self.known.sources.interruptions += 1;
            return Rc::default();
        };
        self.known.sources.steps += run.steps;
        let notes = Rc::new(run.observations.notes);
        self.known.sources.notes.insert((item, class), Some(notes.clone()));
        notes
    }

    pub fn is_runnable(&self, item: ItemId) -> bool {
        matches!(
            self.program.item(item).kind,
            ItemKind::Function | ItemKind::Assignment | ItemKind::Compound | ItemKind::Statement
        )
    }

    /// The items, in the files that can see `definition`, that use a word in this way. Past the limit on
    /// sources, only their number means anything.
    pub fn users(&mut self, definition: ItemId, word: &str, usage: Usage) -> Vec<ItemId> {
        if self.search.spread_of(definition.file, word) > MAX_FILES_WITH_USERS {
            return vec![definition; MAX_SOURCES + 1];
        }
        let mut files = self.search.files_likely_with(definition.file, &[word]);
        files.retain(|&file| !self.is_called_from_example(definition, file));
        files.into_iter().flat_map(|file| self.program.items_with(file, word, usage)).take(MAX_SOURCES + 1).collect()
    }

    pub fn global_stores(&mut self, file: ItemId, name: &Name) -> Value {
        let rebinding = self.program.items_with(file.file, name, Usage::Global);
        let notes: Vec<_> = rebinding.into_iter().map(|function| self.survey(function, None)).collect();
        let stores =
            notes.iter().flat_map(|notes| &notes.stores).filter(|(owner, stored, _)| *owner == file && stored == name);
        Value::any_of(stores.map(|(_, _, value)| self.resolve(Depth::Call, value)))
    }
}
