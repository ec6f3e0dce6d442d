//! Moves between the items of a program, and hands out their code.

use std::sync::Arc;

use super::Program;
use crate::base::Language;
use crate::base::source::FileId;
use crate::ir::{Class, Code, Expr, Function, Item, ItemId, ItemKind, Module, Node, Protocol, Target, Traits};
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

    /// The innermost items around some offsets of a file, in order and each once. The file itself is left out.
    pub fn items_at(&self, file: FileId, offsets: impl IntoIterator<Item = usize>) -> Vec<ItemId> {
        let indexes = offsets.into_iter().filter_map(|offset| Some(self.module(file)?.item_at(offset)));
        let mut items: Vec<_> = indexes.map(|index| ItemId { file, index }).filter(|item| !item.is_file()).collect();
        items.sort();
        items.dedup();
        items
    }

    /// The last member of this name that a class defines itself, or else the last statement in it that binds the name.
    pub fn own_member(&self, owner: ItemId, name: &str) -> Option<ItemId> {
        let binds = |node: Node| matches!(node, Node::Target(Target::Name(bound)) if bound == name);
        let members = || self.children(owner).rev();
        let statement =
            || members().find(|(member, item)| item.kind == ItemKind::Compound && self.code(*member).has(binds));
        members().find(|(_, item)| item.name == name).or_else(statement).map(|(member, _)| member)
    }

    pub fn code(&self, item: ItemId) -> &Code {
        self.module_of(item).code(item.index)
    }

    pub fn traits_of(&self, item: ItemId) -> Traits {
        self.module_of(item).traits(item.index)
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
