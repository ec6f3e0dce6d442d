//! Finds what a field can hold, by running the code that stores it.

use std::rc::Rc;

use crate::base::Name;
use crate::infer::domain::{Object, Symbol, Value, hash};
use crate::infer::eval::Depth;
use crate::infer::interp::{Interpreter, Question};
use crate::infer::limits::MAX_SOURCES;
use crate::infer::redis;
use crate::ir::{ItemId, ItemKind, Protocol};
use crate::lang::Usage;

impl Interpreter<'_> {
    /// The methods of a class and its bases that look as if they assign a field.
    fn storers(&mut self, class: ItemId, field: &Name) -> Rc<[ItemId]> {
        let key = (class, field.clone());
        if let Some(known) = self.known.sources.storers.get(&key) {
            return known.clone();
        }
        let mut found = Vec::new();
        for &owner in &self.lineage(class).classes {
            for item in self.program.usages_in(owner, field, Usage::Store) {
                let method = self.program.enclosing(item).find(|&it| self.program.parent(it) == owner);
                found.extend(method.filter(|&it| self.program.item(it).kind == ItemKind::Function));
            }
        }
        found.dedup();
        let found: Rc<[_]> = found.into();
        self.known.sources.storers.entry(key).or_insert(found).clone()
    }

    pub fn is_stored(&mut self, object: &Object, field: &Name) -> bool {
        self.classes_of(object).iter().any(|&class| !self.storers(class, field).is_empty())
    }

    pub fn is_stored_outside_constructor(&mut self, class: ItemId, field: &Name) -> bool {
        self.storers(class, field).iter().any(|&method| !self.program.is_constructor(method))
    }

    /// Everything that is stored in a field of a class. Parameters in it are still symbols.
    pub fn field_value(&mut self, class: ItemId, field: &Name) -> Value {
        let question = Question::Field(class, field.clone());
        self.recall(&question).unwrap_or_else(|| self.answer(question, |this| this.find_field_value(class, field)))
    }

    fn find_field_value(&mut self, class: ItemId, field: &Name) -> Value {
        let value = if self.is_open(class) { self.open_field(class, field) } else { self.declared_field(class, field) };
        let is_known = value
            .alternatives()
            .iter()
            .any(|it| !it.is_absent() && it.as_symbol().is_none_or(|it| it.declared.is_some()));
        let is_used_as_client = |this: &mut Self| {
            this.lineage(class).classes.iter().any(|&owner| this.program.uses_field_as_client(owner, field))
        };
        if !is_known && is_used_as_client(self) { Value::Client(redis::guessed_client(self)) } else { value }
    }

    fn stored_by(&mut self, item: ItemId, receiver: Option<ItemId>, class: ItemId, field: &Name) -> Value {
        let notes = self.survey(item, receiver);
        let lineage = self.lineage(class);
        let stores = notes.stores.iter().filter(|(owner, name, _)| name == field && lineage.classes.contains(owner));
        Value::any_of(stores.map(|(_, _, value)| self.resolve(Depth::Call, value)))
    }

    fn open_field(&mut self, class: ItemId, field: &Name) -> Value {
        let constructor = self.find_member(class, Protocol::Construct.member());
        let mut value = Value::Never;
        for &method in self.storers(class, field).iter() {
            // A base's constructor counts with what the subclass passes to it.
            let through = constructor.filter(|_| self.program.is_constructor(method)).unwrap_or(method);
            value = value.join(match self.stored_by(through, Some(class), class, field) {
                Value::Never => self.stored_by(method, Some(class), class, field),
                stored => stored,
            });
        }
        let Some(member) = self.find_member(class, field) else { return value };

        if constructor.is_none() && self.program.is_annotated(member) {
            let makers = self.users(class, &self.program.item(class).name, Usage::Construction { is_positional: true });
            value = self.stored_by_any(makers, class, field).join(value);
        }
        let declared = self.member(self.program.parent(member), field).unwrap_or_default();
        // A bare annotation says less than what is stored.
        let is_bare = !self.program.has_value(member)
            && value.alternatives().iter().any(|it| !it.is_absent() && it.as_symbol().is_none());
        if is_bare { value.filter(|it| it.as_symbol().is_none()) } else { value.join(declared) }
    }

    fn declared_field(&mut self, class: ItemId, field: &Name) -> Value {
        let is_positional = field.starts_with(char::is_numeric);
        let mut makers = self.users(class, &self.program.item(class).name, Usage::Construction { is_positional });
        let lineage = self.lineage(class);
        let methods = lineage.classes.iter().flat_map(|&block| self.program.children(block)).map(|(method, _)| method);

        makers.extend(methods.filter(|&method| self.program.builds_own(method, is_positional)));
        makers.extend(self.storers(class, field).iter());
        let stored = self.stored_by_any(makers, class, field);
        let declared =
            self.program.class_code(class).and_then(|code| code.fields.iter().find(|(name, _)| name == field));
        let Some((_, declared)) = declared else { return stored };
        let unknown = Symbol::new(hash((class, field)), field);
        match stored {
            Value::Never => self.typed(declared, class, &unknown),
            stored => self.declared(Some(stored), declared, class),
        }
    }

    fn stored_by_any(&mut self, items: Vec<ItemId>, class: ItemId, field: &Name) -> Value {
        if items.len() > MAX_SOURCES {
            return Value::Never;
        }
        let runnable: Vec<_> = items.into_iter().filter(|&item| self.is_runnable(item)).collect();
        Value::any_of(runnable.into_iter().map(|item| self.stored_by(item, None, class, field)).collect::<Vec<_>>())
    }
}
