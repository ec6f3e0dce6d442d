//! Moves between the items of a program, and hands out their code.

use std::sync::Arc;

use super::Program;
use crate::base::Language;
use crate::base::source::FileId;
use crate::ir::{Class, Code, Expr, Function, Item, ItemId, ItemKind, Module, Protocol};
use crate::lang::{self, Semantics};

impl Program {
    pub(super) fn module_of(&self, item: ItemId) -> &Module {
        self.module(item.file).expect("an item comes from a module that was loaded")
    }

    pub fn language_of(&self, item: ItemId) -> Language {
        self.module_of(item).language
    }

    pub fn semantics_of(&self, item: ItemId) -> &'static Semantics {
        lang::semantics(self.language_of(item))
    }

    pub fn item(&self, item: ItemId) -> &Item {
        self.module_of(item).item(item.index)
    }

    pub fn parent(&self, item: ItemId) -> ItemId {
        ItemId { index: self.item(item).parent, ..item }
    }

    pub fn children(&self, item: ItemId) -> impl DoubleEndedIterator<Item = (ItemId, &Item)> {
        let module = self.module_of(item);
        module.item(item.index).children.iter().map(move |&index| (ItemId { index, ..item }, module.item(index)))
    }

    /// An item and those around it, ending with its file.
    pub fn enclosing(&self, item: ItemId) -> impl Iterator<Item = ItemId> {
        let module = self.module_of(item);
        std::iter::successors(Some(item), move |item| {
            (!item.is_file()).then(|| ItemId { index: module.item(item.index).parent, ..*item })
        })
    }

    /// The class or extension that an item is written in.
    pub fn owner(&self, item: ItemId) -> Option<ItemId> {
        self.enclosing(item).find(|&outer| matches!(self.item(outer).kind, ItemKind::Class | ItemKind::Extension))
    }

    /// The outermost function around an item, or else the item.
    pub fn outermost(&self, item: ItemId) -> ItemId {
        self.enclosing(item).filter(|&outer| self.item(outer).kind == ItemKind::Function).last().unwrap_or(item)
    }

    /// The outermost function around a byte of a file, or else the innermost item.
    pub fn runnable_at(&self, file: FileId, offset: usize) -> Option<ItemId> {
        let item = ItemId { file, index: self.module(file)?.item_at(offset) };
        Some(self.outermost(item)).filter(|item| !item.is_file())
    }

    /// The last member of this name that a class defines itself.
    pub fn own_member(&self, owner: ItemId, name: &str) -> Option<ItemId> {
        self.children(owner).rev().find(|(_, item)| item.name == name).map(|(member, _)| member)
    }

    pub fn is_constructor(&self, function: ItemId) -> bool {
        Protocol::Construct.is(&self.item(function).name)
    }

    pub fn function(&self, item: ItemId) -> Option<&Arc<Function>> {
        self.module_of(item).function(item.index)
    }

    pub fn class_code(&self, class: ItemId) -> Option<&Class> {
        if let Code::Class(code) = self.module_of(class).code(class.index) { Some(code) } else { None }
    }

    pub fn statement(&self, item: ItemId) -> Option<&Expr> {
        if let Code::Statement(statement) = self.module_of(item).code(item.index) { Some(statement) } else { None }
    }
}
