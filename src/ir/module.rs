//! A file as an outline of items, each of which is lowered when it is first needed.

use std::sync::{Arc, Mutex, OnceLock};

use super::{Expr, Traits, Type};
use crate::base::source::{FileId, Span};
use crate::base::{Language, Name};

pub(crate) struct Module {
    pub file: FileId,
    pub language: Language,
    pub text: Arc<str>,
    /// In source order, so a parent comes before its children. The first is the file itself.
    pub items: Vec<Item>,
    /// Lowers an item whose code is not filled in yet.
    pub lower: fn(&Module, u32) -> Code,
    /// The first part of the file that could not be understood, and why.
    pub flaw: Mutex<Option<(Span, String)>>,
}

/// An item of the program. Index 0 is the file itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ItemId {
    pub file: FileId,
    pub index: u32,
}

pub(crate) struct Item {
    /// Empty for a statement that binds no name or several.
    pub name: Name,
    pub kind: ItemKind,
    pub span: Span,
    pub parent: u32,
    pub children: Vec<u32>,
    /// Boxed, since most items are never lowered.
    pub code: OnceLock<Box<Code>>,
    traits: OnceLock<Traits>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ItemKind {
    /// A file, or a module written inside one.
    Scope,
    Class,
    /// A Rust `impl` block, named after the type that it extends.
    Extension,
    Function,
    /// Binds only the name of its item.
    Assignment,
    Import,
    GlobImport,
    /// May bind any name in it.
    Compound,
    /// Binds nothing.
    Statement,
}

#[derive(Debug)]
pub(crate) enum Code {
    Function(Arc<Function>),
    Class(Class),
    Statement(Expr),
    Nothing,
}

#[derive(Debug)]
pub(crate) struct Function {
    pub name: Name,
    pub span: Span,
    pub parameters: Vec<Parameter>,
    pub returns: Option<Type>,
    pub body: Expr,
    pub binding: Binding,
    pub decorators: Vec<Expr>,
    /// Whether the value of the body is the result, without a `return`.
    pub returns_body: bool,
}

/// What a function's first parameter receives when it is reached through an instance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Binding {
    Static,
    Instance,
    Class,
    Property,
}

#[derive(Debug)]
pub(crate) struct Parameter {
    pub name: Name,
    pub kind: ParameterKind,
    pub default: Option<Expr>,
    pub annotation: Option<Type>,
    /// Whether what the function makes of it is what its caller's local holds afterwards.
    pub is_lent: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ParameterKind {
    Plain,
    KeywordOnly,
    Rest,
    Keywords,
}

#[derive(Debug, Default)]
pub(crate) struct Class {
    /// Base classes, or the trait that an `impl` block implements.
    pub bases: Vec<Expr>,
    /// The declared fields of a Rust struct or variant; those of a tuple struct are `0`, `1`, ...
    pub fields: Vec<(Name, Type)>,
    /// If a builder is derived for it, what each field is that the builder may be left without.
    pub defaults: Option<Vec<(Name, Expr)>>,
}

impl ItemKind {
    /// Whether, as a member of a class, it holds a value rather than defining a function or a class.
    pub fn is_data(self) -> bool {
        matches!(self, ItemKind::Assignment | ItemKind::Compound)
    }
}

impl ItemId {
    pub fn of_file(file: FileId) -> Self {
        Self { file, index: 0 }
    }

    pub fn is_file(self) -> bool {
        self.index == 0
    }
}

impl Module {
    pub fn new(file: FileId, language: Language, text: Arc<str>, lower: fn(&Module, u32) -> Code) -> Self {
        let whole = Item::new(Name::default(), ItemKind::Scope, Span::new(file, 0..text.len()), 0);
        Self { file, language, text, items: vec![whole], lower, flaw: Mutex::default() }
    }

    pub fn add(&mut self, item: Item) -> u32 {
        let index = self.items.len() as u32;
        self.items[item.parent as usize].children.push(index);
        self.items.push(item);
        index
    }

    pub fn item(&self, index: u32) -> &Item {
        &self.items[index as usize]
    }

    pub fn code(&self, index: u32) -> &Code {
        self.item(index).code.get_or_init(|| Box::new((self.lower)(self, index)))
    }

    pub fn function(&self, index: u32) -> Option<&Arc<Function>> {
        if let Code::Function(function) = self.code(index) { Some(function) } else { None }
    }

    pub fn traits(&self, index: u32) -> Traits {
        *self.item(index).traits.get_or_init(|| Traits::of(self.code(index)))
    }

    pub fn text_of(&self, index: u32) -> &str {
        &self.text[self.item(index).span.range()]
    }

    /// The innermost item around a byte of the file.
    pub fn item_at(&self, offset: usize) -> u32 {
        let mut index = 0;
        loop {
            let children = &self.item(index).children;
            let before = children.partition_point(|&child| self.item(child).span.start as usize <= offset);
            // A definition inside a compound statement is that statement's later sibling.
            let earlier = || children[..before].iter().rev();
            let statement = earlier().filter(|&&child| self.item(child).kind == ItemKind::Compound).take(1);
            match earlier().take(1).chain(statement).find(|&&child| offset < self.item(child).span.end as usize) {
                Some(&child) => index = child,
                None => return index,
            }
        }
    }

    pub fn note_flaw(&self, span: Span, reason: impl Into<String>) {
        if let Ok(mut flaw) = self.flaw.lock()
            && flaw.as_ref().is_none_or(|(first, _)| span < *first)
        {
            *flaw = Some((span, reason.into()));
        }
    }
}

impl Item {
    pub fn new(name: Name, kind: ItemKind, span: Span, parent: u32) -> Self {
        Self { name, kind, span, parent, children: Vec::new(), code: OnceLock::new(), traits: OnceLock::new() }
    }

    pub fn with_code(self, code: Code) -> Self {
        Self { code: OnceLock::from(Box::new(code)), ..self }
    }
}

impl Function {
    pub fn anonymous(parameters: Vec<Parameter>, body: Expr, returns_body: bool, span: Span) -> Self {
        let (name, decorators) = (Name::default(), Vec::new());
        Self { name, span, parameters, returns: None, body, binding: Binding::Static, decorators, returns_body }
    }
}

impl Parameter {
    pub fn plain(name: Name, annotation: Option<Type>) -> Self {
        Self { name, kind: ParameterKind::Plain, default: None, annotation, is_lent: false }
    }
}
