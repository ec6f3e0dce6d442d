//! Tells the uses of a module's name from the other things that are spelt alike, such as a method called `get`.

use super::Program;
use crate::base::source::FileId;
use crate::base::{Name, words};
use crate::ir::{Expr, ExprKind, ItemId, ItemKind, Node};

impl Program {
    /// The offsets at which another file may refer to `name` of the module that is called `module`: bare if the file
    /// imports the name, and after a dot if the module stands before that.
    pub fn references(&self, file: FileId, module: &str, name: &str) -> Vec<usize> {
        let text = self.project.file(file).text_or_empty();
        let is_imported = self.has_glob_import(file) || !self.bound_by_imports(file, name).is_empty();
        let aliases = self.bound_by_imports(file, module);
        let mut offsets = self.occurrences(file, name);
        offsets.retain(|&at| match self.before_dot(file, at) {
            Some(end) => {
                let receiver = words::last_word(&text[..end]);
                receiver == module || aliases.iter().any(|alias| alias == receiver)
            }
            None => is_imported,
        });
        offsets
    }

    pub fn has_glob_import(&self, file: FileId) -> bool {
        self.children(ItemId::of_file(file)).any(|(_, item)| item.kind == ItemKind::GlobImport)
    }

    /// The names that are bound by the imports of a file which have a word in their path.
    fn bound_by_imports(&self, file: FileId, word: &str) -> Vec<Name> {
        let imports_it = |value: &Expr| {
            let has =
                |test: &dyn Fn(&ExprKind) -> bool| value.has(|node| matches!(node, Node::Expr(it) if test(&it.kind)));
            has(&|kind| matches!(kind, ExprKind::Import(..)))
                && has(&|kind| match kind {
                    ExprKind::Import(_, path) => path.iter().any(|step| step == word),
                    ExprKind::Attribute(_, name) => name == word,
                    _ => false,
                })
        };
        let mut names = Vec::new();
        let follows_import = |&at: &usize| self.may_be_in_import(file, at);
        for item in self.items_at(file, self.occurrences(file, word).into_iter().filter(follows_import)) {
            self.code(item).walk(&mut |node| {
                if let Node::Expr(Expr { kind: ExprKind::Assign(target, value), .. }) = node
                    && imports_it(value)
                {
                    target.each_name(&mut |name| names.push(name.clone()));
                }
            });
        }
        names
    }

    /// Spares the parse of the functions that import nothing.
    fn may_be_in_import(&self, file: FileId, offset: usize) -> bool {
        self.items_at(file, [offset])
            .into_iter()
            .any(|item| self.item_mentions(item, "import") || self.item(item).kind == ItemKind::Import)
    }
}
