//! Reads attributes, and finds the methods of instances.

use std::rc::Rc;

use super::calls::Site;
use super::machine::Machine;
use super::symbol::{Origin, Symbol, hash};
use super::value::{Argument, Callable, ItemId, Object, Value};
use super::{Unit, fresh, naming};
use crate::base::source::Span;
use crate::base::{Language, Name};
use crate::index::filter::WordHash;
use crate::ir::{Binding, ItemKind};
use crate::lang::python::SETTER_SUFFIX;
use crate::redis::pattern::Nature;

impl Machine<'_> {
    pub fn attribute(&mut self, base: &Value, name: &Name, span: Span) -> Value {
        let base = self.force(base);
        let base = self.unwrapped(&base);
        self.for_each(&base, |machine, base| match base {
            _ if name == "__func__" => base.clone(),
            Value::Object(object) => machine.instance_attribute(object, name, span),
            Value::Class(class) => machine.class_attribute(class, name, span),
            Value::Module(language, stem) => {
                machine.module_member(*language, stem, name).unwrap_or_else(|| missing(base, name))
            }
            Value::Scope(scope) => machine.member(*scope, name).unwrap_or_else(|| missing(base, name)),
            Value::External(path) => machine.external(format!("{path}.{name}").into()),
            Value::Symbol(symbol) => machine.symbol_attribute(symbol, name),
            Value::List(_) if let Ok(position) = name.parse() => machine.index(base, &Value::int(position), span),
            Value::Map(_) if machine.language() == Language::Lua => machine.index(base, &Value::text(name, span), span),
            Value::Client(client) => machine.client_attribute(client, name, span),
            Value::Script(..) if name == "sha" => base.clone(),

            Value::Text(_) if name == "value" => base.clone(),
            Value::Text(_) | Value::List(_) | Value::Map(_) => {
                Value::Function(Rc::new(Callable::Method(base.clone(), name.clone(), span)))
            }
            Value::Int(millis, Unit::Duration) if name == "seconds" => {
                Value::Int(millis / 1000 % 86_400, Unit::Seconds)
            }
            Value::Function(callable)
                if let (Callable::Closure(closure), "__name__" | "__qualname__") = (&**callable, name.as_str()) =>
            {
                closure.item.map_or_else(|| missing(base, name), |item| Value::text(&machine.item(item).name, span))
            }
            _ => missing(base, name),
        })
    }

    fn symbol_attribute(&mut self, symbol: &Rc<Symbol>, name: &Name) -> Value {
        if let Some(known) = self.attribute_by_name(symbol, name) {
            return known;
        }
        let mut attribute = symbol.part(name, &naming::of_attribute(&symbol.name, name));
        (attribute.origin, attribute.is_named) =
            (Origin::Attribute(symbol.clone(), name.clone()), !name.starts_with(char::is_numeric));
        if name == "hex" && symbol.nature == Nature::Random {
            (attribute.bytes, attribute.name, attribute.is_named) =
                (Some(fresh::UUID_HEX_BYTES), symbol.name.clone(), false);
        } else if naming::holds_settings(&symbol.name) || name.starts_with("__") {
            attribute.nature = Nature::Config;
        }
        attribute.into()
    }

    fn instance_attribute(&mut self, object: &Rc<Object>, name: &Name, span: Span) -> Value {
        if let Some(value) = object.field(name) {
            // A field that starts as none is often filled in by a method that this run did not see.
            let is_filled_later =
                matches!(value, Value::None) && self.is_stored_outside_constructor(object.class, name);
            return if is_filled_later { value.join(self.field_symbol(object, name)) } else { value };
        }
        if self.module(object.class).language == Language::Rust {
            return self.field_symbol(object, name);
        }
        if name == "__class__" {
            return Value::Class(object.clone());
        }
        if let Some(setting) = self.class_setting(object, name) {
            return setting;
        }
        let groups = self.members(object, name);
        let is_defined = |machine: &Self, member: Option<ItemId>| {
            member.is_some_and(|it| machine.item(it).kind != ItemKind::Assignment)
        };
        if !groups.iter().any(|(member, _)| is_defined(self, *member)) {
            return self.field_symbol(object, name);
        }
        let data = groups.iter().filter(|(member, _)| member.is_some() && !is_defined(self, *member));
        let data: Vec<_> = data.flat_map(|(_, classes)| classes.iter().copied()).collect();
        let field = if data.is_empty() { Value::Never } else { self.field_symbol(&object.narrowed(data.into()), name) };
        let defined = groups.iter().filter_map(|(member, classes)| {
            let member = member.filter(|_| is_defined(self, *member))?;
            Some(self.bound(member, &Value::Object(object.narrowed(classes.clone())), span))
        });
        Value::any_of(defined).join(field)
    }

    /// A number or a none that the class of an instance in hand fixes, such as a model's `ttl = 60`.
    fn class_setting(&mut self, object: &Object, name: &Name) -> Option<Value> {
        let member = object.created.and_then(|_| self.find_member(object.class, name))?;
        if self.item(member).kind != ItemKind::Assignment || self.is_stored(object, name) {
            return None;
        }
        match self.member(self.parent(member), name)? {
            Value::Int(..) => {
                let field = self.field_symbol(object, name);
                Some(self.resolve_number(&field))
            }
            // Unless a subclass gives it a value, a none is there to be set from outside.
            Value::None => {
                let family = self.family(self.parent(member));
                family.iter().any(|&class| self.find_member(class, name) != Some(member)).then_some(Value::None)
            }
            _ => None,
        }
    }

    /// A member as it is seen through an instance or a class.
    fn bound(&mut self, member: ItemId, through: &Value, span: Span) -> Value {
        let (Value::Object(object) | Value::Class(object)) = through else { return Value::Never };
        if self.item(member).kind != ItemKind::Function {
            return self.definition(member);
        }
        let is_instance = matches!(through, Value::Object(_));
        match self.binding_of(member) {
            Binding::Class => self.closure_of(member, Some(Value::Class(object.clone()))).into(),
            Binding::Instance if is_instance => self.closure_of(member, Some(through.clone())).into(),
            Binding::Property if is_instance => {
                self.call_closure(&self.closure_of(member, Some(through.clone())), Vec::new(), &Site::at(span))
            }
            _ => self.closure_of(member, None).into(),
        }
    }

    /// An undecorated Python method needs no parsing to be known as one.
    pub fn binding_of(&self, function: ItemId) -> Binding {
        if self.module(function).language == Language::Python && !self.text_of(function).starts_with('@') {
            let is_method = self.item(self.parent(function)).kind == ItemKind::Class;
            return if is_method { Binding::Instance } else { Binding::Static };
        }
        self.function(function).map_or(Binding::Static, |function| function.binding)
    }

    fn class_attribute(&mut self, class: &Rc<Object>, name: &Name, span: Span) -> Value {
        if name == "__name__" || name == "__qualname__" {
            return Value::any_of(self.classes_of(class).iter().map(|&it| Value::text(&self.item(it).name, span)));
        }
        let mut found = Vec::new();
        for (member, classes) in self.members(class, name).iter().cloned() {
            let (Some(member), narrowed) = (member, class.narrowed(classes)) else { continue };
            found.push(match self.item(member).kind {
                ItemKind::Assignment => self.class_data(&narrowed, member, name),
                ItemKind::Class
                    if self.is_enum_member(&self.any_instance(member, 0))
                        && self.module(member).language == Language::Rust =>
                {
                    Value::Object(self.new_instance(member, hash(member)))
                }
                _ => self.bound(member, &Value::Class(narrowed), span),
            });
        }
        if found.is_empty() { self.field_symbol(class, name) } else { Value::any_of(found) }
    }

    fn class_data(&mut self, class: &Rc<Object>, member: ItemId, name: &Name) -> Value {
        let value = self.member(self.parent(member), name).unwrap_or_else(|| self.unknown());
        if self.module(member).language == Language::Python && self.is_enum_member(class) {
            let instance = self.new_instance(class.class, hash(member));
            let name = Value::text(name, self.item(member).span);
            // `auto()` gives the member's name in lower case, or a number.
            instance.fields.borrow_mut().extend([("name".into(), name), ("value".into(), value)]);
            return Value::Object(instance);
        }
        if value.is_absent() || value.as_symbol().is_some() || value.as_literal().is_some_and(|text| text.is_empty()) {
            self.field_symbol(class, name)
        } else {
            value
        }
    }

    /// A field whose value is looked for only when something needs it.
    pub fn field_symbol(&mut self, object: &Object, name: &Name) -> Value {
        let class = &self.item(object.class).name;
        let is_position = name.starts_with(char::is_numeric);
        let (label, nature) = self
            .classes
            .labels
            .entry((object.class, WordHash::of(name)))
            .or_insert_with(|| {
                let owner = naming::noun_of(class);
                let label = if is_position {
                    owner.as_str().into()
                } else {
                    naming::of_attribute(&owner, name.trim_start_matches('_'))
                };
                (label, if naming::is_config_field(class, name) { Nature::Config } else { Nature::Varying })
            })
            .clone();
        let symbol = Symbol {
            origin: Origin::Field(self.classes_of(object), name.clone()),
            nature,
            name: label,
            id: hash((object.id, name)),
            is_named: !is_position,
            is_input: object.is_input,
            owner: Some(object.id),
            taint: object.taint,
            ..Symbol::default()
        };
        symbol.into()
    }

    pub fn setter(&mut self, base: &Value, object: &Object, name: &Name) -> Option<Value> {
        let is_python_instance = matches!(base, Value::Object(_)) && self.language() == Language::Python;
        let setter = is_python_instance.then(|| self.find_member(object.class, &[name, SETTER_SUFFIX].concat()))??;
        Some(self.closure_of(setter, Some(base.clone())).into())
    }

    pub fn call_method(&mut self, object: &Rc<Object>, name: &Name, arguments: Vec<Argument>, site: &Site) -> Value {
        let receiver = Value::Object(object.clone());
        let is_python = self.module(object.class).language == Language::Python;
        let groups = self.members(object, name);
        // A pool stands for its connections, whose own `get` takes a key.
        let takes_key = |member: ItemId| self.function(member).is_some_and(|function| function.parameters.len() > 1);
        let is_checkout = |member: ItemId| !is_python && name == "get" && arguments.is_empty() && takes_key(member);
        let is_member = groups.iter().any(|(member, _)| member.is_some_and(|member| !is_checkout(member)));
        if is_python && (is_member || object.field(name).is_some()) {
            let callee = self.instance_attribute(object, name, site.name);
            return self.call(&callee, arguments, site);
        }
        if is_member {
            let methods = groups
                .iter()
                .cloned()
                .filter_map(|(member, classes)| Some((member?, Value::Object(object.narrowed(classes)))));
            let callee = Value::any_of(
                methods.map(|(member, receiver)| self.bound(member, &receiver, site.name)).collect::<Vec<_>>(),
            );
            return self.call(&callee, arguments, site);
        }
        if is_python && self.is_stored(object, name) {
            let callee = self.field_symbol(object, name);
            return self.call(&callee, arguments, site);
        }
        match name.as_str() {
            "__enter__" if self.has_method(object, "__aenter__") => {
                self.call_method(object, &"__aenter__".into(), arguments, site)
            }
            "to_string" | "into" | "clone" | "as_ref" | "to_owned" => {
                self.plain_method(&receiver, name, arguments, site)
            }
            _ => self.delegate(object, name, arguments, site),
        }
    }

    /// A method that the class lacks may belong to a client that it derives from, or to what it stands in for.
    fn delegate(&mut self, object: &Rc<Object>, name: &Name, arguments: Vec<Argument>, site: &Site) -> Value {
        let receiver = Value::Object(object.clone());
        if let Some(client) = self.client_base(object.class) {
            return match self.method(&client, name, arguments, site) {
                Value::Client(made) if made.batch.is_none() => receiver,
                result => result,
            };
        }
        if self.has_method(object, "deref") {
            let target = self.invoke(&receiver, "deref", Vec::new(), site.name).filter(|target| !target.is(&receiver));
            if !matches!(target, Value::Never) {
                return self.method(&target, name, arguments, site);
            }
        }
        if self.has_method(object, "__getattr__") && !name.starts_with("__") {
            let callee = self.invoke(
                &receiver,
                "__getattr__",
                vec![Argument::new(Value::text(name, site.name), site.name)],
                site.name,
            );
            if let Value::Function(callable) = &callee.filter(|it| matches!(it, Value::Function(_))) {
                return match &**callable {
                    Callable::Method(target, ..) => self.method(target, name, arguments, site),
                    _ => self.call(&Value::Function(callable.clone()), arguments, site),
                };
            }
            let is_forwarded = |it: &Value| matches!(it.as_symbol().map(|it| &it.origin), Some(Origin::Attribute(_, own)) if own == name);
            if let Some(forwarded) = callee.alternatives().iter().find(|it| is_forwarded(it)) {
                return self.call(forwarded, arguments, site);
            }
        }
        self.guess(&receiver, name, &arguments, site)
            .unwrap_or_else(|| self.plain_method(&receiver, name, arguments, site))
    }

    /// `super().name(...)`.
    pub fn call_inherited(&mut self, name: &Name, arguments: Vec<Argument>, site: &Site) -> Value {
        let receiver = self
            .run
            .frames
            .iter()
            .rev()
            .find(|frame| frame.function.is_some())
            .and_then(|frame| frame.receiver.clone());
        let (Some(receiver), Some(owner)) = (receiver, self.owner(self.frame().home)) else { return self.unknown() };
        let (Value::Object(object) | Value::Class(object)) = &receiver else { return self.unknown() };
        let actual = self.classes_of(object).first().copied().unwrap_or(owner);
        let lineage = self.lineage(actual);
        let mut later = lineage.classes.iter().skip_while(|&&class| class != owner).skip(1);
        match later.find_map(|&class| self.own_member(class, name)) {
            Some(member) => {
                let callee = self.bound(member, &receiver, site.name);
                self.call(&callee, arguments, site)
            }
            None => match self.client_base(owner) {
                Some(client) => self.method(&client, name, arguments, site),
                None => self.unknown(),
            },
        }
    }
}

fn missing(base: &Value, name: &Name) -> Value {
    let nature = if matches!(base, Value::Module(..) | Value::Function(_)) { Nature::Config } else { Nature::Varying };
    Symbol { nature, is_named: true, ..Symbol::derived(name, [base]) }.into()
}
