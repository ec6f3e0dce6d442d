//! Runs a piece of code only to see what it stores and passes.

use std::hash::Hash;
use std::mem::take;
use std::rc::Rc;

use crate::index::{Usage, WordHash};
use crate::infer::domain::{Argument, Origin, Symbol, Value, hash};
use crate::infer::eval::{Depth, InContext};
use crate::infer::interp::{Answer, Interpreter, Query};
use crate::infer::limits::NOTED_CALL_DEPTH;
use crate::infer::state::{Mode, Notes};
use crate::ir::{ItemId, ItemKind};
use crate::trace::Cause;

impl Interpreter<'_> {
    pub fn note_call(&mut self, callee: ItemId, arguments: &[Argument]) {
        if self.run.mode == Mode::Survey && self.run.stack.functions().count() <= NOTED_CALL_DEPTH {
            self.run.observations.notes.calls.push((callee, arguments.to_vec()));
        }
    }

    /// Runs a function or a statement for its notes. A method's receiver is of exactly `class`, if that is given.
    pub fn survey(&mut self, item: ItemId, class: Option<ItemId>) -> Rc<Notes> {
        let is_function = self.program.item(item).kind == ItemKind::Function;
        let home = if is_function { item } else { self.program.parent(item) };
        let answer = self.answer(Query::Survey(item, class), home, Mode::Survey, |this| {
            match is_function {
                true => drop(this.run_function(item, class)),
                false => this.program.statement(item).into_iter().for_each(|statement| this.discard(statement)),
            }
            Answer::Notes(Rc::new(take(&mut this.run.observations.notes)))
        });
        if let Answer::Notes(notes) = answer { notes } else { Rc::default() }
    }

    pub fn is_runnable(&self, item: ItemId) -> bool {
        matches!(
            self.program.item(item).kind,
            ItemKind::Function | ItemKind::Assignment | ItemKind::Compound | ItemKind::Statement
        )
    }

    /// The items, in the files that can see `definition`, that use a word in this way. None if there are more than `most`.
    pub fn users(&mut self, definition: ItemId, word: &str, usage: Usage, most: usize) -> Option<Vec<ItemId>> {
        let mut files = self.search.files_with(definition.file, &[word]);
        files.retain(|&file| !self.is_called_from_example(definition, file));
        let users: Vec<_> =
            files.into_iter().flat_map(|file| self.program.items_with(file, word, usage)).take(most + 1).collect();
        (users.len() <= most).then_some(users)
    }

    /// What functions assign to the global that a symbol stands for. A survey does not ask, since such functions tend to
    /// read each other's globals, and would all wait for each other.
    pub fn global_stores(&mut self, symbol: &Symbol) -> Option<Value> {
        let (&Origin::Global(file, ref name), false) = (&symbol.origin, self.run.mode == Mode::Survey) else {
            return None;
        };
        self.value_of(Query::Global(file, WordHash::of(name)), file, Mode::Lookup, |this| {
            let mut rebinding = this.program.items_with(file.file, name, Usage::Global);
            this.program.sort_by_name(&mut rebinding);
            let notes: Vec<_> = rebinding.into_iter().map(|function| this.survey(function, None)).collect();
            let stores = notes
                .iter()
                .flat_map(|notes| &notes.stores)
                .filter(|(owner, stored, _)| *owner == file && stored == name);
            let stored = Value::any_of(stores.map(|(_, _, value)| this.resolve(Depth::Call, value)));
            let stored = this.map_symbols(&stored, |this, other| this.global_stores(other));
            Some(match this.declared_type(file, name) {
                Some(declared) => this.declared(Some(stored), &declared, file),
                None => stored,
            })
        })
    }
}

/// A value that is set in more places than can be run.
pub(super) fn too_many_sources(subject: impl Hash) -> Value {
    Symbol { cut: Some(Cause::Sources), ..Symbol::new(hash(subject), "value") }.into()
}
