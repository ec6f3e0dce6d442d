//! Finds the members of classes and of their instances.

use std::rc::Rc;

use crate::index::WordHash;
use crate::infer::domain::{Object, Value, hash};
use crate::infer::interp::{Group, Interpreter};
use crate::ir::{ItemId, ItemKind};

impl Interpreter<'_> {
    pub fn classes_of(&mut self, object: &Object) -> Rc<[ItemId]> {
        object.among.clone().unwrap_or_else(|| self.family(object.class))
    }

    /// The function, nested class or assignment that gives a class this member.
    pub fn find_member(&mut self, class: ItemId, name: &str) -> Option<ItemId> {
        let key = (class, WordHash::of(name));
        if let Some(&known) = self.known.classes.members.get(&key) {
            return known;
        }
        let (lineage, is_certain) = self.with_certainty(|this| this.lineage(class));
        let found = lineage.classes.iter().find_map(|&owner| self.program.own_member(owner, name));
        if is_certain {
            self.known.classes.members.insert(key, found);
        }
        found
    }

    /// The members of this name that an instance may have, each with the classes that have it.
    pub fn members(&mut self, object: &Object, name: &str) -> Rc<[Group]> {
        let classes = self.classes_of(object);
        let key = (hash(&classes), WordHash::of(name));
        if let Some(known) = self.known.classes.groups.get(&key) {
            return known.clone();
        }
        let mut groups: Vec<(Option<ItemId>, Vec<ItemId>)> = Vec::new();
        let (found, is_certain) =
            self.with_certainty(|this| classes.iter().map(|&class| this.find_member(class, name)).collect::<Vec<_>>());
        for (&class, member) in classes.iter().zip(found) {
            match groups.iter_mut().find(|(known, _)| *known == member) {
                Some((_, classes)) => classes.push(class),
                None => groups.push((member, vec![class])),
            }
        }
        let groups: Rc<[_]> = groups.into_iter().map(|(member, classes)| (member, classes.into())).collect();
        if is_certain {
            self.known.classes.groups.insert(key, groups.clone());
        }
        groups
    }

    pub fn has_method(&mut self, object: &Object, name: &str) -> bool {
        let class = object.among.as_ref().and_then(|among| among.first().copied()).unwrap_or(object.class);
        self.find_member(class, name).is_some_and(|member| self.program.item(member).kind == ItemKind::Function)
    }

    pub fn class_value(&mut self, class: ItemId) -> Value {
        Value::Class(self.any_instance(class, hash(class)).narrowed(Rc::new([class])))
    }

    pub fn any_instance(&self, class: ItemId, id: u64) -> Rc<Object> {
        Rc::new(Object::any_of_class(class, id))
    }

    pub fn is_enum_member(&mut self, object: &Object) -> bool {
        if self.is_open(object.class) {
            return self.lineage(object.class).derives_from(self.types_of(object.class).enum_base);
        }
        self.program.class_code(object.class).is_some_and(|class| class.fields.is_empty() && !class.bases.is_empty())
    }
}
