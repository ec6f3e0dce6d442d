//! Finds the functions that only scripts reach, which start, do their work in order, and end.

use super::{Program, Usage, WordHash};
use crate::ir::{ItemId, ItemKind};

/// A function that lies deeper, or has more callers, is taken to be part of the service.
const MAX_LEVELS: usize = 4;
const MAX_CALLERS: usize = 8;

impl Program {
    /// Whether every chain of calls to a function starts at the top level of a file. A decorator, a `while` loop or a
    /// use of its name that is no call may make it a handler, a worker or a callback.
    pub fn only_scripts_call(&self, function: ItemId) -> bool {
        self.is_in_script(function, MAX_LEVELS)
    }

    fn is_in_script(&self, item: ItemId, levels: usize) -> bool {
        if !self.occurrences_in(item, "while").is_empty() {
            return false;
        }
        if self.item(item).kind != ItemKind::Function {
            return self.parent(item).is_file() && self.is_script(item.file);
        }
        let name = &self.item(item).name;
        let files = self.likely_files(WordHash::of(name));
        let users = files.flat_map(|file| self.items_at(file, self.occurrences(file, name)));
        let is_definition = |user: ItemId| self.item(user).name == *name && self.occurrences_in(user, name).len() == 1;
        let users = users.map(|user| self.outermost(user));
        let users = users.filter(|&user| self.item(user).kind != ItemKind::Import && !is_definition(user));
        let callers: Vec<_> = users.take(MAX_CALLERS + 1).collect();
        levels > 0
            && self.decorators_of(item).is_empty()
            && (1..=MAX_CALLERS).contains(&callers.len())
            && callers.iter().all(|&it| self.uses(it, name, Usage::Call) && self.is_in_script(it, levels - 1))
    }
}
