//! How an item uses a word, as its IR shows.

use std::hash::BuildHasher;
use std::sync::PoisonError;

use rustc_hash::FxBuildHasher;

use super::{Program, WordHash};
use crate::base::Name;
use crate::base::source::{FileId, Span};
use crate::ir::{Expr, ExprKind, ItemId, ItemKind, Node, Passing, Piece, Target, written_name};
use crate::lang;

#[derive(Clone, Copy, Hash)]
pub(crate) enum Usage<'a> {
    /// It is called, or is a class of which an instance is written out.
    Call,
    /// It is the name that a function is defined under.
    Definition,
    /// It is in the header of a class or an extension.
    Header,
    /// It is the class that qualifies this function.
    Qualifier(&'a str),
    /// It is a field that is assigned.
    Store,
    /// The same on a method's own receiver. A value that is only the name `except` does not count.
    OwnStore { except: Option<&'a str> },
    /// It is an attribute or a step of a path, or a string that may name one.
    Member,
    /// It is declared to be a name of the module.
    Global,
}

impl Program {
    /// The innermost items of a file whose code uses a word in this way, each once.
    fn users_in(&self, file: FileId, word: &str, usage: Usage) -> Vec<ItemId> {
        if !self.may_mention(file, WordHash::of(word)) {
            return Vec::new();
        }
        let find = || {
            self.items_at(file, self.likely_uses(file, word, usage))
                .into_iter()
                .filter(|&item| self.uses(item, word, usage))
                .collect()
        };
        let mut known = self.entry(file).users.lock().unwrap_or_else(PoisonError::into_inner);
        known.entry((word.into(), FxBuildHasher.hash_one(usage))).or_insert_with(find).clone()
    }

    /// The same in every file.
    pub(super) fn all_users(&self, word: &str, usage: Usage) -> Vec<ItemId> {
        let find = || self.likely_files(WordHash::of(word)).flat_map(|file| self.users_in(file, word, usage)).collect();
        let mut known = self.users.lock().unwrap_or_else(PoisonError::into_inner);
        known.entry((word.into(), FxBuildHasher.hash_one(usage))).or_insert_with(find).clone()
    }

    /// The occurrences of a word, but for those whose text shows that they are not used in this way.
    fn likely_uses(&self, file: FileId, word: &str, usage: Usage) -> Vec<usize> {
        let Some(frontend) = self.language(file).map(lang::frontend) else { return Vec::new() };
        let (text, mut offsets) = (self.project.file(file).text_or_empty(), self.occurrences(file, word));
        offsets.retain(|&at| match usage {
            Usage::Call => frontend.may_be_called(&text[at + word.len()..]),
            Usage::Store | Usage::OwnStore { .. } => {
                frontend.may_be_stored(&text[at + word.len()..]) && self.may_be_attribute(file, at)
            }
            _ => true,
        });
        offsets
    }

    /// Whether the word at an offset may be an attribute. It matters only where a no saves a parse.
    pub(super) fn may_be_attribute(&self, file: FileId, offset: usize) -> bool {
        self.language(file).is_some_and(|it| !lang::semantics(it).is_lowered_lazily)
            || self.before_dot(file, offset).is_some()
    }

    /// The items within one that use a word in this way.
    pub fn usages_in(&self, item: ItemId, word: &str, usage: Usage) -> Vec<ItemId> {
        let mut users = self.users_in(item.file, word, usage);
        users.retain(|&user| self.item(item).span.contains(self.item(user).span));
        users
    }

    /// The outermost functions and statements of a file that use a word in this way.
    pub fn items_with(&self, file: FileId, word: &str, usage: Usage) -> Vec<ItemId> {
        let mut items: Vec<_> = self.users_in(file, word, usage).into_iter().map(|item| self.outermost(item)).collect();
        items.dedup();
        items
    }

    pub fn uses(&self, item: ItemId, word: &str, usage: Usage) -> bool {
        let kind = self.item(item).kind;
        let is_named = |expr: &Expr| callee_of(expr).last_name().is_some_and(|name| written_name(name) == word);
        let is_use = |node: Node| match (usage, node) {
            (Usage::Store, Node::Target(Target::Attribute(_, name))) => name == word,
            (Usage::Member, Node::Target(Target::Attribute(_, name))) => name == word,
            (_, Node::Target(_)) => false,
            (_, Node::Expr(expr)) => match (usage, &expr.kind) {
                (Usage::Call, ExprKind::Call(call)) => is_named(&call.callee),
                (Usage::Call, ExprKind::Construct(literal)) => is_named(&literal.class),
                (Usage::Qualifier(function), ExprKind::Attribute(class, name)) => name == function && is_named(class),
                (Usage::OwnStore { except }, ExprKind::Assign(target, value)) => {
                    let is_handed_on =
                        matches!(&value.kind, ExprKind::Name(name) if Some(written_name(name)) == except);
                    matches!(&**target, Target::Attribute(base, name) if name == word && self.is_receiver(item, base))
                        && !is_handed_on
                }
                (Usage::Member, ExprKind::Attribute(_, name) | ExprKind::Inherited(name)) => name == word,
                (Usage::Member, ExprKind::Template(_)) => expr.as_text().is_some_and(|text| text == word),
                (Usage::Global, ExprKind::Global(names)) => names.iter().any(|name| name == word),
                _ => false,
            },
        };
        match usage {
            Usage::Definition => kind == ItemKind::Function && self.item(item).name == word,
            Usage::Header => matches!(kind, ItemKind::Class | ItemKind::Extension),
            Usage::Global
                if !self.semantics_of(item).global_keyword.is_some_and(|keyword| self.item_mentions(item, keyword)) =>
            {
                false
            }
            _ => self.code(item).has(is_use),
        }
    }

    /// The pieces of each string without values, in the items of a file that have a word.
    pub fn texts_with(&self, file: FileId, word: &str) -> Vec<Vec<(Name, Span)>> {
        let literal =
            |piece: &Piece| if let Piece::Literal(text, span) = piece { Some((text.clone(), *span)) } else { None };
        let mut texts = Vec::new();
        for item in self.items_at(file, self.occurrences(file, word)) {
            self.code(item).walk(&mut |node| {
                if let Node::Expr(Expr { kind: ExprKind::Template(pieces), .. }) = node {
                    texts.extend(pieces.iter().map(literal).collect::<Option<Vec<_>>>());
                }
            });
        }
        texts
    }

    fn is_receiver(&self, method: ItemId, expr: &Expr) -> bool {
        let first = self.function(self.outermost(method)).and_then(|function| function.parameters.first());
        matches!(&expr.kind, ExprKind::Name(name) if first.is_some_and(|first| first.name == *name))
    }

    /// Each value that a file gives to a setting: by assignment, as a map's entry or by keyword.
    pub fn written_settings(&self, file: FileId, setting: &str) -> Vec<&Expr> {
        let is_key = |key: &Expr| key.as_text().is_some_and(|text| text == setting);
        let mut values = Vec::new();
        for item in self.items_at(file, self.occurrences(file, setting)) {
            self.code(item).walk(&mut |node| match node {
                Node::Expr(Expr { kind: ExprKind::Assign(target, value), .. }) => match &**target {
                    Target::Name(name) | Target::Attribute(_, name) if name == setting => values.push(&**value),
                    Target::Index(_, key) if is_key(key) => values.push(value),
                    _ => {}
                },
                Node::Expr(Expr { kind: ExprKind::Map(entries), .. }) => {
                    values.extend(
                        entries.iter().filter(|(key, _)| key.as_ref().is_some_and(is_key)).map(|(_, value)| value),
                    );
                }
                Node::Expr(Expr { kind: ExprKind::Call(call), .. }) => {
                    let given = call
                        .arguments
                        .iter()
                        .filter(|it| matches!(&it.passing, Passing::Keyword(name) if name == setting));
                    values.extend(given.map(|argument| &argument.value));
                }
                _ => {}
            });
        }
        values
            .into_iter()
            .map(|value| if let ExprKind::Typed(Some(inner), _) = &value.kind { inner } else { value })
            .collect()
    }
}

/// Without the arguments of a generic class, as in `Cache[str]`.
fn callee_of(expr: &Expr) -> &Expr {
    if let ExprKind::Index(base, _) = &expr.kind { base } else { expr }
}
