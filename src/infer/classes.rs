//! The class hierarchy. A Rust type's `impl` blocks and traits count as its bases, and an enum's variants as its subclasses.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::machine::Machine;
use super::symbol::hash;
use super::value::{ItemId, Object, Value};
use crate::base::words;
use crate::base::{Language, Name};
use crate::index::filter::WordHash;
use crate::ir::{Class, Code, ItemKind, Type};
use crate::redis::pattern::Nature;

/// A class with more descendants than this is taken alone.
const MAX_FAMILY: usize = 32;
const MAX_FILES_WITH_SUBCLASSES: usize = 32;

#[derive(Default)]
pub(super) struct Memory {
    lineages: FxHashMap<ItemId, Rc<Lineage>>,
    families: FxHashMap<ItemId, Rc<[ItemId]>>,
    members: FxHashMap<(ItemId, WordHash), Option<ItemId>>,
    /// What the symbol of each field is called, and whether it is a setting.
    pub labels: FxHashMap<(ItemId, WordHash), (Name, Nature)>,
    /// By the hash of the classes.
    groups: FxHashMap<(u64, WordHash), Rc<[Group]>>,
}

/// A member, or the lack of one, and the classes that share it.
type Group = (Option<ItemId>, Rc<[ItemId]>);

#[derive(Default)]
pub(super) struct Lineage {
    /// In the order in which members are looked up.
    pub classes: Vec<ItemId>,
    /// Bases from outside the project.
    pub foreign: Vec<Name>,
}

impl Lineage {
    pub fn derives_from(&self, ending: &str) -> bool {
        self.foreign.iter().any(|base| base.ends_with(ending))
    }
}

impl<'p> Machine<'p> {
    pub fn class_code(&self, class: ItemId) -> Option<&'p Class> {
        if let Code::Class(code) = self.module(class).code(class.index) { Some(code) } else { None }
    }

    pub fn lineage(&mut self, class: ItemId) -> Rc<Lineage> {
        if let Some(known) = self.classes.lineages.get(&class) {
            return known.clone();
        }
        self.classes.lineages.insert(class, Rc::new(Lineage { classes: vec![class], foreign: Vec::new() }));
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
        let lineage = Rc::new(lineage);
        self.classes.lineages.insert(class, lineage.clone());
        lineage
    }

    fn bases(&mut self, class: ItemId) -> Vec<Value> {
        let Some(code) = self.class_code(class).filter(|code| !code.bases.is_empty()) else { return Vec::new() };
        let evaluate = |machine: &mut Self| {
            code.bases.iter().flat_map(|base| machine.eval(base).alternatives().to_vec()).collect()
        };
        self.quietly(self.parent(class), evaluate).map(|(bases, _)| bases).unwrap_or_default()
    }

    /// The `impl` blocks whose header names a type or trait.
    fn blocks_naming(&mut self, class: ItemId) -> Vec<ItemId> {
        let name = &self.item(class).name;
        let is_in_header = |before: &str, _: &str| {
            let start = before.bytes().rev().take(300).position(|byte| matches!(byte, b'{' | b'}' | b';'));
            words::mentions(before.get(start.map_or(0, |back| before.len() - back)..).unwrap_or_default(), "impl")
        };
        let files = self.files_with(class.file, &[name]).into_iter();
        let items: Vec<_> = files.flat_map(|file| self.items_with(file, name, is_in_header)).collect();
        items.into_iter().filter(|&item| self.item(item).kind == ItemKind::Extension).collect()
    }

    fn extensions(&mut self, class: ItemId) -> Vec<ItemId> {
        if self.module(class).language != Language::Rust || self.item(self.parent(class)).kind == ItemKind::Class {
            return Vec::new();
        }
        let blocks = self.blocks_naming(class).into_iter();
        blocks
            .filter(|&block| self.item(block).name == self.item(class).name && self.extended(block) == Some(class))
            .collect()
    }

    pub fn extended_type(&self, block: ItemId) -> Option<&'p Type> {
        self.class_code(block)?.fields.first().map(|(_, extended)| extended)
    }

    /// The class that an item belongs to: itself, or the one that it extends.
    pub fn extended(&mut self, owner: ItemId) -> Option<ItemId> {
        if self.item(owner).kind != ItemKind::Extension {
            return Some(owner);
        }
        match self.type_named(&self.extended_type(owner)?.path, self.parent(owner)) {
            Value::Class(class) | Value::Object(class) => Some(class.class),
            _ => None,
        }
    }

    /// What `Self` stands for.
    pub fn own_class(&mut self, home: ItemId) -> Option<Value> {
        let owner = self.owner(home)?;
        let class = self.extended(owner)?;
        Some(if class == owner { Value::Class(self.any_instance(class, hash(class))) } else { self.class_value(class) })
    }

    /// In a trait's own method, `Self` is the type of the receiver.
    pub fn implementor(&mut self, home: ItemId) -> Option<Value> {
        let is_in_trait = self.frame().home == home && self.item(self.owner(home)?).kind == ItemKind::Class;
        let Some(Value::Object(object) | Value::Class(object)) = self.frame().receiver.clone() else { return None };
        is_in_trait.then_some(Value::Class(object))
    }

    fn subclasses(&mut self, class: ItemId) -> Vec<ItemId> {
        let name = &self.item(class).name;
        let candidates: Vec<_> = if self.module(class).language == Language::Rust {
            let variants: Vec<_> =
                self.children(class).filter(|(_, item)| item.kind == ItemKind::Class).map(|(id, _)| id).collect();
            if !variants.is_empty() {
                return variants;
            }
            let blocks: Vec<_> =
                self.blocks_naming(class).into_iter().filter(|&block| self.item(block).name != *name).collect();
            blocks.into_iter().filter_map(|block| self.extended(block)).collect()
        } else {
            // A class that much of the project mentions is searched for only where that is cheap or telling.
            let is_popular = self.spread_of(class.file, name) > MAX_FILES_WITH_SUBCLASSES;
            let files = match is_popular {
                true if !self.program.is_seed(class.file) && !self.is_hot_name(name) => vec![class.file],
                _ => self
                    .files_with(class.file, &[name])
                    .into_iter()
                    .filter(|&file| !is_popular || file == class.file || self.program.is_seed(file))
                    .collect(),
            };
            let is_base = |before: &str, after: &str| {
                let may_be_listed =
                    before.ends_with(['(', ' ', '.', '\t']) && after.starts_with([',', ')', '[', '\r', '\n']);
                may_be_listed && {
                    let near = &before.as_bytes()[before.len().saturating_sub(300)..];
                    let header = &near[memchr::memrchr(b':', near).unwrap_or(0)..];
                    header.windows(6).rposition(|word| word == b"class ").is_some_and(|at| header[at..].contains(&b'('))
                }
            };
            let items: Vec<_> = files.into_iter().flat_map(|file| self.items_with(file, name, is_base)).collect();
            items.into_iter().filter(|&item| self.item(item).kind == ItemKind::Class).collect()
        };
        let mut found: Vec<_> = candidates
            .into_iter()
            .filter(|&other| other != class && self.lineage(other).classes.contains(&class))
            .collect();
        found.extend(self.adapters(class));
        found
    }

    /// The classes that an instance of a class can be of.
    pub fn family(&mut self, class: ItemId) -> Rc<[ItemId]> {
        if let Some(known) = self.classes.families.get(&class) {
            return known.clone();
        }
        let mut family = vec![class];
        let mut next = 0;
        while let Some(&member) = family.get(next).filter(|_| family.len() <= MAX_FAMILY) {
            let found: Vec<_> = self.subclasses(member).into_iter().filter(|sub| !family.contains(sub)).collect();
            family.extend(found);
            family.dedup();
            next += 1;
        }
        let is_rust = self.module(class).language == Language::Rust;
        let is_enum = is_rust && family.get(1).is_some_and(|&variant| self.parent(variant) == class);
        if family.len() > MAX_FAMILY && !is_enum {
            family.truncate(1);
        } else if is_rust && family.len() > 1 {
            family.remove(0);
        }
        self.classes.families.entry(class).or_insert(family.into()).clone()
    }

    pub fn classes_of(&mut self, object: &Object) -> Rc<[ItemId]> {
        object.among.clone().unwrap_or_else(|| self.family(object.class))
    }

    /// The function, nested class or assignment that gives a class this member.
    pub fn find_member(&mut self, class: ItemId, name: &str) -> Option<ItemId> {
        let key = (class, WordHash::of(name));
        if let Some(&known) = self.classes.members.get(&key) {
            return known;
        }
        let lineage = self.lineage(class);
        let found = lineage.classes.iter().find_map(|&owner| self.own_member(owner, name));
        self.classes.members.insert(key, found);
        found
    }

    pub fn own_member(&self, owner: ItemId, name: &str) -> Option<ItemId> {
        self.children(owner).rev().find(|(_, item)| item.name == name).map(|(member, _)| member)
    }

    /// The members of this name that an instance may have, each with the classes that have it.
    pub fn members(&mut self, object: &Object, name: &str) -> Rc<[Group]> {
        let classes = self.classes_of(object);
        let key = (hash(&classes), WordHash::of(name));
        if let Some(known) = self.classes.groups.get(&key) {
            return known.clone();
        }
        let mut groups: Vec<(Option<ItemId>, Vec<ItemId>)> = Vec::new();
        for &class in classes.iter() {
            let member = self.find_member(class, name);
            match groups.iter_mut().find(|(known, _)| *known == member) {
                Some((_, classes)) => classes.push(class),
                None => groups.push((member, vec![class])),
            }
        }
        let groups = groups.into_iter().map(|(member, classes)| (member, classes.into())).collect();
        self.classes.groups.entry(key).or_insert(groups).clone()
    }

    pub fn has_method(&mut self, object: &Object, name: &str) -> bool {
        let class = object.among.as_ref().and_then(|among| among.first().copied()).unwrap_or(object.class);
        self.find_member(class, name).is_some_and(|member| self.item(member).kind == ItemKind::Function)
    }

    pub fn class_value(&mut self, class: ItemId) -> Value {
        Value::Class(self.any_instance(class, hash(class)).narrowed(Rc::new([class])))
    }

    /// An instance that is not in hand, of a class or of any of its subclasses.
    pub fn any_instance(&self, class: ItemId, id: u64) -> Rc<Object> {
        Rc::new(Object { id, class, among: None, created: None, fields: Rc::default(), is_input: false, taint: None })
    }

    pub fn is_enum_member(&mut self, object: &Object) -> bool {
        match self.module(object.class).language {
            Language::Rust => {
                self.class_code(object.class).is_some_and(|class| class.fields.is_empty() && !class.bases.is_empty())
            }
            _ => self.lineage(object.class).derives_from("Enum"),
        }
    }
}
