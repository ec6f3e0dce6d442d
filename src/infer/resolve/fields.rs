//! Finds what a field can hold, by running the code that stores it.

use std::rc::Rc;

use super::surveys::too_many_sources;
use crate::base::Name;
use crate::index::{Usage, WordHash};
use crate::infer::domain::{Object, Symbol, Value, hash};
use crate::infer::eval::Depth;
use crate::infer::interp::{Interpreter, Query};
use crate::infer::limits::MAX_CONSTRUCTIONS;
use crate::infer::redis;
use crate::infer::state::Mode;
use crate::ir::{BUILDER_SUFFIX, ItemId, ItemKind, Protocol};

impl Interpreter<'_> {
    /// The methods of a class and its bases that look as if they assign a field.
    fn storers(&mut self, class: ItemId, field: &Name) -> Rc<[ItemId]> {
        let key = (class, field.clone());
        if let Some(known) = self.known.classes.storers.get(&key) {
            return known.clone();
        }
        let (lineage, is_certain) = self.with_certainty(|this| this.lineage(class));
        let mut found = Vec::new();
        for &owner in &lineage.classes {
            for item in self.program.usages_in(owner, field, Usage::Store) {
                let method = self.program.enclosing(item).find(|&it| self.program.parent(it) == owner);
                found.extend(method.filter(|&it| self.program.item(it).kind == ItemKind::Function));
            }
        }
        self.program.sort_by_name(&mut found);
        found.dedup();
        let found: Rc<[_]> = found.into();
        if is_certain {
            self.known.classes.storers.insert(key, found.clone());
        }
        found
    }

    pub fn is_stored(&mut self, object: &Object, field: &Name) -> bool {
        self.classes_of(object).iter().any(|&class| !self.storers(class, field).is_empty())
    }

    pub fn is_stored_outside_constructor(&mut self, class: ItemId, field: &Name) -> bool {
        self.storers(class, field).iter().any(|&method| !self.program.is_constructor(method))
    }

    /// Everything that is stored in a field of a class. Parameters in it are still symbols.
    pub fn field_value(&mut self, class: ItemId, field: &Name) -> Value {
        let query = Query::Field(class, WordHash::of(field));
        self.value_of(query, self.program.parent(class), Mode::Lookup, |this| Some(this.find_field_value(class, field)))
            .unwrap_or_default()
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
            let makers = self.users(class, &self.program.item(class).name, Usage::Call, MAX_CONSTRUCTIONS);
            value = self.stored_by_any(makers, class, field).join(value);
        }
        let declared = self.member(self.program.parent(member), field).unwrap_or_default();
        // A bare annotation says less than what is stored.
        let is_bare = !self.program.has_value(member)
            && value.alternatives().iter().any(|it| !it.is_absent() && it.as_symbol().is_none());
        if is_bare { value.filter(|it| it.as_symbol().is_none()) } else { value.join(declared) }
    }

    /// The symbol of a field, with the type that its classes declare.
    pub fn as_declared_field(&mut self, symbol: &Symbol, classes: &[ItemId], field: &Name) -> Option<Value> {
        let program = self.program;
        let declaration = |&class: &ItemId| {
            Some((class, &program.class_code(class)?.fields.iter().find(|(name, _)| name == field)?.1))
        };
        let (class, declared) = classes.iter().find_map(declaration).filter(|_| symbol.declared.is_none())?;
        Some(self.typed_lazily(declared, class, symbol))
    }

    /// The items that make an instance of a declared class. None if there are too many.
    fn makers(&mut self, class: ItemId) -> Option<Vec<ItemId>> {
        let (program, lineage) = (self.program, self.lineage(class));
        let name = &program.item(class).name;
        let has_builder = program.class_code(class).is_some_and(|code| code.defaults.is_some());
        let mut makers = Vec::new();
        for usage in
            [Usage::Call].into_iter().chain(has_builder.then_some(Usage::Qualifier(Protocol::StartBuilder.member())))
        {
            makers.extend(self.users(class, name, usage, MAX_CONSTRUCTIONS)?);
            let methods = lineage.classes.iter().flat_map(|&block| program.children(block)).map(|(method, _)| method);
            makers.extend(methods.filter(|&method| program.uses_own_class(method, usage)));
        }
        if has_builder {
            makers.extend(self.users(
                class,
                &format!("{name}{BUILDER_SUFFIX}"),
                Usage::Qualifier("default"),
                MAX_CONSTRUCTIONS,
            )?);
        }
        Some(makers)
    }

    fn declared_field(&mut self, class: ItemId, field: &Name) -> Value {
        let mut makers = self.makers(class);
        let storers = self.storers(class, field);
        makers.iter_mut().for_each(|makers| makers.extend(&*storers));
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

    fn stored_by_any(&mut self, items: Option<Vec<ItemId>>, class: ItemId, field: &Name) -> Value {
        let Some(mut items) = items else { return too_many_sources((class, field)) };
        items.retain(|&item| self.is_runnable(item));
        self.program.sort_by_name(&mut items);
        let stored: Vec<_> = items.into_iter().map(|item| self.stored_by(item, None, class, field)).collect();
        Value::any_of(stored).generalised()
    }
}
