//! Questions about one item, and the few about one place that need its source text.

use super::{Program, Usage, WordHash};
use crate::base::source::{FileId, Span};
use crate::ir::{Binding, Expr, ExprKind, ItemId, ItemKind, Node};
use crate::lang;
use crate::project::comments::{self, Comment};

impl Program {
    fn may_be_decorated(&self, function: ItemId) -> bool {
        lang::frontend(self.language_of(function)).may_be_decorated(self.module_of(function).text_of(function.index))
    }

    pub fn binding_of(&self, function: ItemId) -> Binding {
        if self.semantics_of(function).is_lowered_lazily && !self.may_be_decorated(function) {
            let is_method = self.item(self.parent(function)).kind == ItemKind::Class;
            return if is_method { Binding::Instance } else { Binding::Static };
        }
        self.function(function).map_or(Binding::Static, |function| function.binding)
    }

    pub fn decorators_of(&self, function: ItemId) -> &[Expr] {
        self.may_be_decorated(function).then(|| self.function(function)).flatten().map_or(&[], |code| &code.decorators)
    }

    /// Whether a method uses its own class in this way, without naming it.
    pub fn uses_own_class(&self, method: ItemId, usage: Usage) -> bool {
        self.semantics_of(method).own_class.is_some_and(|name| !self.usages_in(method, name, usage).is_empty())
    }

    fn assigned(&self, member: ItemId) -> Option<&ExprKind> {
        if let ExprKind::Assign(_, value) = &self.statement(member)?.kind { Some(&value.kind) } else { None }
    }

    /// Whether a function has a signature, and a body that does nothing.
    pub fn is_stub(&self, function: ItemId) -> bool {
        let does_something = |node: Node| {
            matches!(
                node,
                Node::Expr(Expr {
                    kind: ExprKind::Call(_)
                        | ExprKind::Assign(..)
                        | ExprKind::Return(_)
                        | ExprKind::Raise(_)
                        | ExprKind::Yield(_),
                    ..
                })
            )
        };
        self.item(function).kind == ItemKind::Function
            && self.function(function).is_some_and(|code| !code.body.has(does_something))
    }

    /// Whether a method is marked as abstract, or does nothing but raise.
    pub fn is_abstract(&self, method: ItemId) -> bool {
        let is_mark = |decorator: &Expr| decorator.receiver_name().starts_with("abstract");
        let only_raises = |body: &Expr| match &body.kind {
            ExprKind::Block(statements) => {
                matches!(statements.last().map(|it| &it.kind), Some(ExprKind::Raise(_)))
                    && !body.has(|node| {
                        matches!(node, Node::Expr(Expr { kind: ExprKind::Return(_) | ExprKind::Yield(_), .. }))
                    })
            }
            other => matches!(other, ExprKind::Raise(_)),
        };
        self.item(method).kind == ItemKind::Function
            && self.function(method).is_some_and(|code| code.decorators.iter().any(is_mark) || only_raises(&code.body))
    }

    /// Whether a member of a class declares a type.
    pub fn is_annotated(&self, member: ItemId) -> bool {
        matches!(self.assigned(member), Some(ExprKind::Typed(..)))
    }

    /// Whether a member of a class is more than a declaration.
    pub fn has_value(&self, member: ItemId) -> bool {
        !matches!(self.assigned(member), Some(ExprKind::Typed(None, _)))
    }

    /// Whether other classes fit this one by having its methods.
    pub fn is_structural(&self, class: ItemId) -> bool {
        self.semantics_of(class).structural_base.is_some_and(|base| {
            let is_it =
                |node: Node| matches!(node, Node::Expr(expr) if expr.last_name().is_some_and(|name| name == base));
            self.may_mention(class.file, WordHash::of(base)) && self.code(class).has(is_it)
        })
    }

    /// Whether a statement calls a method of a name, or assigns to an item of it.
    pub fn may_change(&self, statement: ItemId, name: &str) -> bool {
        let is_it = |expr: &Expr| matches!(&expr.kind, ExprKind::Name(own) if own == name);
        let changes = |node: Node| match node {
            Node::Target(crate::ir::Target::Index(base, _)) => {
                base.has(|node| matches!(node, Node::Expr(it) if is_it(it)))
            }
            Node::Expr(Expr { kind: ExprKind::Attribute(base, _), .. }) => is_it(base),
            _ => false,
        };
        self.item_mentions(statement, name) && self.code(statement).has(changes)
    }

    pub fn item_mentions(&self, item: ItemId, word: &str) -> bool {
        !self.occurrences_in(item, word).is_empty()
    }

    pub fn may_have_directives(&self, file: FileId) -> bool {
        self.may_mention(file, WordHash::of(comments::MARK.trim_end_matches(':')))
    }

    /// The comments that speak to keylint about a call.
    pub fn comments_on(&self, call: Span) -> Vec<Comment> {
        if self.may_have_directives(call.file) {
            comments::applying_to(self.project.file(call.file), call)
        } else {
            Vec::new()
        }
    }

    /// Whether some file imports a package of this name that is not the project's own.
    pub fn imports_from_outside(&self, name: &str) -> bool {
        let project = &self.project;
        let is_import = |node: Node| match node {
            Node::Expr(Expr { kind: ExprKind::Import(0, path), .. }) => path.first().is_some_and(|first| first == name),
            _ => false,
        };
        let is_path =
            |node: Node| matches!(node, Node::Expr(Expr { kind: ExprKind::Name(first), .. }) if first == name);
        let is_imported = |file: FileId| {
            let is_own = project.path(file).split('/').any(|part| part.split('.').next() == Some(name));
            let imports = |item: ItemId| self.code(item).has(is_import);
            let uses = |item: ItemId| {
                self.children(item).any(|(child, it)| {
                    matches!(it.kind, ItemKind::Import | ItemKind::GlobImport) && self.code(child).has(is_path)
                })
            };
            !is_own
                && self.mentions(file, name)
                && self.module(file).is_some()
                && match self.semantics_of(ItemId::of_file(file)).is_lowered_lazily {
                    true => self.items_at(file, self.occurrences(file, name)).into_iter().any(imports),
                    false => uses(ItemId::of_file(file)),
                }
        };
        let is_own_crate = || {
            let manifest = project.find("Cargo.toml").map(|file| project.file(file).text_or_empty());
            manifest.is_some_and(|text| text.contains(&format!("name = \"{name}\"")))
        };
        !project.has_folder(name) && !is_own_crate() && self.likely_files(WordHash::of(name)).any(is_imported)
    }

    /// The offsets in its file at which an item has a word.
    pub fn occurrences_in(&self, item: ItemId, word: &str) -> Vec<usize> {
        let mut found = self.occurrences(item.file, word);
        found.retain(|at| self.item(item).span.range().contains(at));
        found
    }

    /// Whether the text of a file passes a test. It is for files that could not be parsed.
    pub fn unread_text_has(&self, file: FileId, test: impl Fn(&str) -> bool) -> bool {
        test(self.project.file(file).text_or_empty())
    }
}
