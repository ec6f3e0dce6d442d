//! The class hierarchy. The extensions and traits of a declared type count as its bases, and an enum's variants as its
//! subclasses.

use std::rc::Rc;

use crate::base::source::Span;
use crate::clients;
use crate::index::Usage;
use crate::infer::domain::{Value, hash};
use crate::infer::eval::InContext;
use crate::infer::interp::{Answer, Interpreter, Lineage, Query};
use crate::infer::limits::{MAX_FAMILY, MAX_FILES_WITH_SUBCLASSES};
use crate::infer::state::Mode;
use crate::infer::{models, redis};
use crate::ir::{ItemId, ItemKind, Type};
use crate::lang::Classes;

impl<'p> Interpreter<'p> {
    /// Whether a class is open, as opposed to declared. See [`Classes`].
    pub fn is_open(&self, class: ItemId) -> bool {
        self.program.semantics_of(class).classes == Classes::Open
    }

    pub fn lineage(&mut self, class: ItemId) -> Rc<Lineage> {
        match self.answer(Query::Lineage(class), self.program.parent(class), Mode::Lookup, |this| {
            Answer::Lineage(Rc::new(this.find_lineage(class)))
        }) {
            Answer::Lineage(lineage) => lineage,
            _ => Rc::new(Lineage { classes: vec![class], foreign: Vec::new() }),
        }
    }

    fn find_lineage(&mut self, class: ItemId) -> Lineage {
        let mut lineage = Lineage { classes: vec![class], foreign: Vec::new() };
        lineage.classes.extend(self.extensions(class));
        for base in lineage.classes.clone().into_iter().flat_map(|own| self.bases(own)).collect::<Vec<_>>() {
            match base {
                Value::Class(base) | Value::Object(base) => {
                    let inherited = self.lineage(base.class);
                    // A shared base comes after everything that derives from it.
                    lineage.classes.retain(|known| *known == class || !inherited.classes.contains(known));
                    lineage.classes.extend(inherited.classes.iter().filter(|&&known| known != class));
                    lineage.foreign.extend(inherited.foreign.iter().cloned());
                }
                Value::External(path) => lineage.foreign.push(path),
                _ => {}
            }
        }

        lineage
    }

    pub fn bases(&mut self, class: ItemId) -> Vec<Value> {
        let Some(code) = self.program.class_code(class).filter(|code| !code.bases.is_empty()) else {
            return Vec::new();
        };
        let evaluate =
            |this: &mut Self| code.bases.iter().flat_map(|base| this.eval(base).alternatives().to_vec()).collect();
        self.aside(self.program.parent(class), evaluate)
    }

    /// The extensions whose header names a type or trait.
    fn blocks_naming(&mut self, class: ItemId) -> Vec<ItemId> {
        let items = self.search.users_of(class.file, &self.program.item(class).name, Usage::Header);
        let mut blocks: Vec<_> =
            items.into_iter().filter(|&item| self.program.item(item).kind == ItemKind::Extension).collect();
        self.program.sort_by_name(&mut blocks);
        blocks
    }

    fn extensions(&mut self, class: ItemId) -> Vec<ItemId> {
        if self.is_open(class) || self.program.item(self.program.parent(class)).kind == ItemKind::Class {
            return Vec::new();
        }
        let blocks = self.blocks_naming(class).into_iter();
        blocks
            .filter(|&block| {
                self.program.item(block).name == self.program.item(class).name && self.extended(block) == Some(class)
            })
            .collect()
    }

    pub fn extended_type(&self, block: ItemId) -> Option<&'p Type> {
        self.program.class_code(block)?.fields.first().map(|(_, extended)| extended)
    }

    /// The class that an item belongs to: itself, or the one that it extends.
    pub fn extended(&mut self, owner: ItemId) -> Option<ItemId> {
        if self.program.item(owner).kind != ItemKind::Extension {
            return Some(owner);
        }
        match self.type_named(&self.extended_type(owner)?.path, self.program.parent(owner)) {
            Value::Class(class) | Value::Object(class) => Some(class.class),
            _ => None,
        }
    }

    /// What `Self` stands for.
    pub fn own_class(&mut self, home: ItemId) -> Option<Value> {
        let owner = self.program.owner(home)?;
        let class = self.extended(owner)?;
        Some(if class == owner { Value::Class(self.any_instance(class, hash(class))) } else { self.class_value(class) })
    }

    /// In a trait's own method, `Self` is the type of the receiver.
    pub fn implementor(&mut self, home: ItemId) -> Option<Value> {
        let is_in_trait =
            self.frame().home == home && self.program.item(self.program.owner(home)?).kind == ItemKind::Class;
        let Some(Value::Object(object) | Value::Class(object)) = self.frame().receiver.clone() else { return None };
        is_in_trait.then_some(Value::Class(object))
    }

    pub fn subclasses(&mut self, class: ItemId) -> Vec<ItemId> {
        let name = &self.program.item(class).name;
        let candidates: Vec<_> = if !self.is_open(class) {
            let variants: Vec<_> = self
                .program
                .children(class)
                .filter(|(_, item)| item.kind == ItemKind::Class)
                .map(|(id, _)| id)
                .collect();
            if !variants.is_empty() {
                return variants;
            }
            let blocks: Vec<_> =
                self.blocks_naming(class).into_iter().filter(|&block| self.program.item(block).name != *name).collect();
            blocks.into_iter().filter_map(|block| self.extended(block)).collect()
        } else {
            // A class that much of the project mentions is searched for only where that is cheap or telling.
            let is_popular = self.search.is_widespread(class.file, name, MAX_FILES_WITH_SUBCLASSES);
            let files = match is_popular {
                true if !self.program.is_seed(class.file) && !self.reaches_redis(name) => vec![class.file],
                _ => self.search.files_with(class.file, &[name]),
            };
            let items: Vec<_> =
                files.into_iter().flat_map(|file| self.program.items_with(file, name, Usage::Header)).collect();
            items.into_iter().filter(|&item| self.program.item(item).kind == ItemKind::Class).collect()
        };
        let mut found: Vec<_> = candidates
            .into_iter()
            .filter(|&other| other != class && self.lineage(other).classes.contains(&class))
            .collect();
        found.extend(self.adapters(class));
        self.program.sort_by_name(&mut found);
        found
    }

    /// The classes that an instance of a class can be of.
    pub fn family(&mut self, class: ItemId) -> Rc<[ItemId]> {
        match self.answer(Query::Family(class), self.program.parent(class), Mode::Lookup, |this| {
            Answer::Family(this.find_family(class))
        }) {
            Answer::Family(family) => family,
            _ => Rc::new([class]),
        }
    }

    /// A class and then its subclasses, the nearest first. The search stops once it has more than `most`.
    pub fn descendants(&mut self, class: ItemId, most: usize) -> Vec<ItemId> {
        let (mut found, mut seen, mut next) = (vec![class], rustc_hash::FxHashSet::from_iter([class]), 0);
        while let Some(&member) = found.get(next).filter(|_| found.len() <= most) {
            found.extend(self.subclasses(member).into_iter().filter(|&sub| seen.insert(sub)));
            next += 1;
        }
        found
    }

    fn find_family(&mut self, class: ItemId) -> Rc<[ItemId]> {
        let mut family = self.descendants(class, MAX_FAMILY);
        let is_declared = !self.is_open(class);
        let is_enum = is_declared && family.get(1).is_some_and(|&variant| self.program.parent(variant) == class);
        if family.len() > MAX_FAMILY && !is_enum {
            family.truncate(1);
        } else if is_declared && family.len() > 1 {
            // A trait or an enum has no instances of its own.
            family.remove(0);
        }
        family.into()
    }

    /// The client that a class derives from.
    pub fn client_base(&mut self, class: ItemId) -> Option<Value> {
        let language = self.program.language_of(class);
        let lineage = self.lineage(class);
        // A project that subclasses the cluster client has a twin for a single server, and picks one at run time.
        let client = |base: &str| redis::client_of_type(language, &base.replace(clients::CLUSTER, ""), hash(class));
        lineage.foreign.iter().find_map(|base| client(base).or_else(|| models::flask_cache(self, base)))
    }

    /// The lock of a client library that a class derives from.
    pub fn lock_base(&mut self, class: ItemId) -> Option<Value> {
        let language = self.program.language_of(class);
        self.lineage(class)
            .foreign
            .iter()
            .find(|base| redis::is_lock_class(language, base))
            .cloned()
            .map(Value::External)
    }

    pub fn class_and_base(&mut self, function: ItemId) -> Option<(Span, Span)> {
        let class = self.extended(self.program.owner(function)?)?;
        // A mixin belongs to the family that it is mixed into.

        let member = if self.is_open(class) { *self.family(class).last()? } else { class };
        let base = *self.lineage(member).classes.last()?;
        Some((self.program.item(class).span, self.program.item(base).span))
    }
}
