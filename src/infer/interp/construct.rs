//! Makes instances of the project's classes.

use std::rc::Rc;

use super::Interpreter;
use crate::base::Name;
use crate::infer::domain::{Argument, Object, Presence, Site, Symbol, Value, named, positional};
use crate::infer::eval::MakesValues;
use crate::infer::{guess, models};
use crate::ir::{Construct, Expr, ExprKind, ItemId, ItemKind, Protocol};

impl Interpreter<'_> {
    pub fn new_instance(&mut self, class: ItemId, id: u64) -> Rc<Object> {
        let (created, fields) = (Some(self.run.tick()), self.new_fields());
        Rc::new(Object { id, class, among: Some(Rc::new([class])), created, fields, inputs: 0, taint: None })
    }

    /// Calling a class that stands for several, as `cls(...)` does, makes one instance that may be of any.
    pub fn construct(&mut self, class: &Rc<Object>, arguments: Vec<Argument>, site: &Site) -> Value {
        if !self.is_open(class.class) {
            let fields = arguments
                .into_iter()
                .enumerate()
                .map(|(position, argument)| (position.to_string().into(), argument.value));
            return self.with_fields(class.class, fields.collect());
        }
        if self.is_enum_member(class) {
            return self.instance_for(&Symbol::derived("member", arguments.iter().map(|it| &it.value)), class.class);
        }
        if let [only] = arguments.as_slice()
            && only.keyword.as_deref() == Some("")
            && only.value.taint().is_some()
            && self.find_member(class.class, Protocol::Construct.member()).is_none()
        {
            return self.instance_for(&Symbol::derived("record", [&only.value]), class.class);
        }
        let groups = self.members(class, Protocol::Construct.member());
        let made = groups.iter().cloned().map(|(constructor, classes)| {
            let id = self.fresh("").id;
            let instance = self.new_instance(classes.first().copied().unwrap_or(class.class), id).narrowed(classes);
            let receiver = Some(Value::Object(instance.clone()));
            let setup = match constructor {
                Some(constructor) => Some((constructor, arguments.clone())),
                None if let Some(lock) = self.lock_base(instance.class) => {
                    self.call(&lock, arguments.clone(), site);
                    None
                }
                None => {
                    self.fill_record(&instance, &arguments);
                    self.fill_tuple(&instance, &arguments, site);
                    self.find_member(instance.class, Protocol::FinishRecord.member()).map(|finish| (finish, Vec::new()))
                }
            };
            if let Some((function, arguments)) =
                setup.filter(|(function, _)| self.program.item(*function).kind == ItemKind::Function)
            {
                self.call_closure(&self.closure_of(function, receiver), arguments, site);
            }
            Value::Object(instance)
        });
        Value::any_of(made.collect::<Vec<_>>())
    }

    /// A class without a constructor takes its annotated fields in order, as a dataclass or a model does.
    fn fill_record(&mut self, instance: &Object, arguments: &[Argument]) {
        let lineage = self.lineage(instance.class);
        let members = lineage.classes.iter().rev().flat_map(|&class| self.program.children(class));

        let declared: Vec<_> =
            members.filter(|(id, item)| item.kind == ItemKind::Assignment && self.program.is_annotated(*id)).collect();
        let in_order = positional(arguments).zip(&declared).map(|(it, (_, item))| (item.name.clone(), it));
        let named =
            arguments.iter().filter_map(|it| Some((it.keyword.clone().filter(|keyword| !keyword.is_empty())?, it)));
        for (name, argument) in in_order.chain(named).collect::<Vec<_>>() {
            self.store(instance, name, &argument.value);
        }
        // A field that is left out keeps its default of none, unless a base fills it in from the environment.
        if arguments.iter().all(|it| it.presence == Presence::Once)
            && !lineage.foreign.iter().any(|base| guess::holds_settings(base))
        {
            for (_, item) in declared.iter().filter(|(_, item)| instance.field(&item.name).is_none()) {
                let owner = self.find_member(instance.class, &item.name).map(|member| self.program.parent(member));
                if let Some(Value::None) = owner.and_then(|owner| self.member(owner, &item.name)) {
                    instance.fields.borrow_mut().push((item.name.clone(), Value::None));
                }
            }
        }
    }

    /// A class whose base is a named tuple has that tuple's items as its fields.
    fn fill_tuple(&mut self, instance: &Object, arguments: &[Argument], site: &Site) {
        let is_made_by_call = |base: &Expr| matches!(base.kind, ExprKind::Call(_));
        if !self.program.class_code(instance.class).is_some_and(|code| code.bases.iter().any(is_made_by_call)) {
            return;
        }
        for base in self.bases(instance.class).iter().filter(|base| matches!(base, Value::Function(_))) {
            let Value::List(items) = self.call(base, arguments.to_vec(), site) else { continue };
            for item in items.snapshot() {
                item.key.as_literal().into_iter().for_each(|name| self.store(instance, name, &item.value));
            }
        }
    }

    fn store(&mut self, instance: &Object, name: Name, value: &Value) {
        let value = named(&name, value);
        self.run.observations.notes.stores.push((instance.class, name.clone(), value.clone()));
        instance.fields.borrow_mut().push((name, value));
    }

    pub fn with_fields(&mut self, class: ItemId, fields: Vec<(Name, Value)>) -> Value {
        let id = self.fresh("").id;
        let instance = self.new_instance(class, id);
        for (name, value) in fields {
            let declared =
                self.program.class_code(class).and_then(|code| code.fields.iter().find(|(field, _)| *field == name));
            let value = match declared {
                Some((_, declared)) => self.passed_as(value, declared, class),
                None => value,
            };
            self.store(&instance, name, &value);
        }
        Value::Object(instance)
    }

    pub fn construct_literal(&mut self, literal: &Construct) -> Value {
        let class = self.eval(&literal.class);
        let mut fields: Vec<_> = literal.fields.iter().map(|(name, value)| (name.clone(), self.eval(value))).collect();
        if let Some(Value::Object(rest)) = literal.rest.as_ref().map(|rest| self.eval(rest)) {
            let inherited: Vec<_> = rest
                .fields
                .borrow()
                .iter()
                .filter(|(name, _)| fields.iter().all(|(own, _)| own != name))
                .cloned()
                .collect();
            fields.extend(inherited);
        }
        match class {
            Value::Class(class) | Value::Object(class) => self.with_fields(class.class, fields),
            // A client's settings matter only for the options in them.
            _ => fields
                .into_iter()
                .map(|(_, value)| value)
                .find(|value| matches!(value, Value::Options(_)))
                .unwrap_or_else(|| self.unknown()),
        }
    }

    /// A function that a class has only by a derive or a base from outside, such as `default` or `model_validate`.
    pub fn missing_constructor(&mut self, class: &Value, name: &Name, arguments: Vec<Argument>, site: &Site) -> Value {
        let Value::Class(object) = class else { return self.unknown() };
        if self.is_open(object.class) && self.is_stored(object, name) {
            let callee = self.field_symbol(object, name);
            return self.call(&callee, arguments, site);
        }
        if let Some(builder) = self.start_builder(object.class, name) {
            return builder;
        }
        if self.client_base(object.class).is_some() {
            return self.construct(object, Vec::new(), site);
        }
        // As in `Trait::method(value)`, a method may be named through the trait that declares it.
        if let Some((first, rest)) = arguments.split_first().filter(|_| {
            !self.is_open(object.class)
                && !guess::makes_instance(name)
                && self.program.item_mentions(object.class, name)
        }) {
            return self.method(&first.value, name, rest.to_vec(), site);
        }
        let made = models::plain_method(self, class, name, arguments, site);

        match made.as_symbol().filter(|_| guess::makes_instance(name)) {
            Some(symbol) => self.instance_for(symbol, object.class),
            None => made,
        }
    }
}
