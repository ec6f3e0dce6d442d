//! Reads attributes.

use std::rc::Rc;

use super::Interpreter;
use crate::base::Name;
use crate::base::source::Span;
use crate::index::WordHash;
use crate::infer::domain::{Callable, MEMBER_NAME, MEMBER_VALUE, Object, Origin, Site, Symbol, Value, hash, setting};
use crate::infer::eval::{Depth, InContext, MakesValues, TakesPaths};
use crate::infer::models::Attribute;
use crate::infer::{guess, models, redis};
use crate::ir::{Binding, ItemId, ItemKind, Protocol, SETTER_SUFFIX};
use crate::lang::{Classes, Maps};
use crate::redis::pattern::Nature;
use crate::trace::Unit;

impl Interpreter<'_> {
    pub fn attribute(&mut self, base: &Value, name: &Name, span: Span) -> Value {
        let base = self.resolve(Depth::Class, base);
        let base = self.unwrapped(&base);
        if let Some(default) = self.in_fallback_module(&base, name) {
            return setting(name, Some(&default));
        }
        let builtin = self.builtin_attribute(name);
        self.for_each(&base, |this, base| match base {
            _ if builtin == Some(Attribute::Function) => base.clone(),
            Value::Object(object) => this.instance_attribute(object, name, span),
            Value::Class(class) => this.class_attribute(class, name, span),
            Value::Module(language, stem) => {
                this.module_member(*language, stem, name).unwrap_or_else(|| missing(base, name))
            }
            Value::Scope(scope) => this.member(*scope, name).unwrap_or_else(|| missing(base, name)),
            Value::External(path) => models::external(this, format!("{path}.{name}").into()),
            Value::Symbol(symbol) => this.symbol_attribute(symbol, name),
            Value::List(_) if let Ok(position) = name.parse() => this.index(base, &Value::int(position), span),
            Value::List(items) if let Some(item) = items.item_named(name) => item,
            Value::Map(_) if this.semantics().maps == Maps::Tables => this.index(base, &Value::text(name, span), span),
            Value::Client(client) => redis::client_attribute(this, client, name, span),
            Value::Script(..) if builtin == Some(Attribute::ScriptDigest) => base.clone(),

            Value::Text(_) if builtin == Some(Attribute::Value) => base.clone(),
            Value::Text(_) | Value::List(_) | Value::Map(_) => {
                Value::Function(Rc::new(Callable::Method(base.clone(), name.clone(), span)))
            }
            Value::Int(millis, Unit::Duration) if builtin == Some(Attribute::SecondsOfDay) => {
                Value::Int(millis / 1000 % 86_400, Unit::Seconds)
            }
            Value::Function(callable)
                if let (Callable::Closure(closure), Some(Attribute::Name)) = (&**callable, builtin) =>
            {
                closure
                    .item
                    .map_or_else(|| missing(base, name), |item| Value::text(&this.program.item(item).name, span))
            }
            _ => missing(base, name),
        })
    }

    /// A constant of the project's module that stands in for one which a deployment may supply.
    fn in_fallback_module(&mut self, module: &Value, name: &Name) -> Option<Value> {
        let ([Value::External(_), Value::Module(language, stem)] | [Value::Module(language, stem), Value::External(_)]) =
            module.alternatives()
        else {
            return None;
        };
        self.module_member(*language, stem, name).filter(Value::is_constant)
    }

    fn symbol_attribute(&mut self, symbol: &Rc<Symbol>, name: &Name) -> Value {
        if let Some(known) = self.attribute_by_name(symbol, name) {
            return known;
        }
        let mut attribute = symbol.part(name, &guess::attribute_name(&symbol.name, name));
        (attribute.origin, attribute.is_named) =
            (Origin::Attribute(symbol.clone(), name.clone()), !name.starts_with(char::is_numeric));
        if self.builtin_attribute(name) == Some(Attribute::UuidDigits) && symbol.nature == Nature::Random {
            (attribute.bytes, attribute.name, attribute.is_named) =
                (Some(models::UUID_HEX_BYTES), symbol.name.clone(), false);
        } else if guess::holds_settings(&symbol.name) && !guess::is_record_id(&symbol.name, name)
            || Protocol::is_reserved(name)
        {
            attribute.nature = Nature::Config;
        }
        attribute.into()
    }

    pub fn instance_attribute(&mut self, object: &Rc<Object>, name: &Name, span: Span) -> Value {
        if let Some(value) = object.field(name) {
            // A field that starts as none is often filled in by a method that this run did not see.
            let is_filled_later =
                matches!(value, Value::None) && self.is_stored_outside_constructor(object.class, name);
            return if is_filled_later { value.join(self.field_symbol(object, name)) } else { value };
        }
        if !self.is_open(object.class) {
            return self.field_symbol(object, name);
        }
        if self.builtin_attribute(name) == Some(Attribute::Class) {
            return Value::Class(object.clone());
        }
        if let Some(setting) = self.class_setting(object, name) {
            return setting;
        }
        let groups = self.members(object, name);
        if groups.iter().all(|(member, _)| member.is_none())
            && let Some(Value::Client(client)) = self.client_base(object.class)
            && client.library.attribute(name).is_some()
            && !self.is_stored(object, name)
        {
            return redis::client_attribute(self, &client, name, span);
        }
        let is_defined =
            |this: &Self, member: Option<ItemId>| member.is_some_and(|it| !this.program.item(it).kind.is_data());
        if !groups.iter().any(|(member, _)| is_defined(self, *member)) {
            return self.field_symbol(object, name);
        }
        let data = groups.iter().filter(|(member, _)| member.is_some() && !is_defined(self, *member));
        let data: Vec<_> = data.flat_map(|(_, classes)| classes.iter().copied()).collect();
        let field = if data.is_empty() { Value::Never } else { self.field_symbol(&object.narrowed(data.into()), name) };
        // No instance runs an abstract method that others override.
        let program = self.program;
        let is_overridden =
            groups.len() > 1 && groups.iter().any(|(member, _)| member.is_some_and(|it| !program.is_abstract(it)));
        let defined = groups.iter().filter_map(|(member, classes)| {
            let member =
                member.filter(|&it| is_defined(self, *member) && !(is_overridden && program.is_abstract(it)))?;
            Some(self.bound(member, &Value::Object(object.narrowed(classes.clone())), span))
        });
        Value::any_of(defined).join(field)
    }

    /// A number or a none that the class of an instance in hand fixes, such as a model's `ttl = 60`.
    fn class_setting(&mut self, object: &Object, name: &Name) -> Option<Value> {
        let member = object.created.and_then(|_| self.find_member(object.class, name))?;
        if !self.program.item(member).kind.is_data() || self.is_stored(object, name) {
            return None;
        }
        match self.member(self.program.parent(member), name)? {
            Value::Int(..) => {
                let field = self.field_symbol(object, name);
                Some(self.resolve(Depth::Number, &field))
            }
            // Unless a subclass gives it a value, a none is there to be set from outside.
            Value::None => {
                let family = self.family(self.program.parent(member));
                family.iter().any(|&class| self.find_member(class, name) != Some(member)).then_some(Value::None)
            }
            _ => None,
        }
    }

    /// A member as it is seen through an instance or a class.
    pub fn bound(&mut self, member: ItemId, through: &Value, span: Span) -> Value {
        let (Value::Object(object) | Value::Class(object)) = through else { return Value::Never };
        if self.program.item(member).kind != ItemKind::Function {
            return self.definition(member);
        }
        let is_instance = matches!(through, Value::Object(_));
        match self.program.binding_of(member) {
            Binding::Class => self.closure_of(member, Some(Value::Class(object.clone()))).into(),
            Binding::Instance if is_instance => self.closure_of(member, Some(through.clone())).into(),
            Binding::Property if is_instance => {
                self.call_closure(&self.closure_of(member, Some(through.clone())), Vec::new(), &Site::at(span))
            }
            _ => self.closure_of(member, None).into(),
        }
    }

    fn class_attribute(&mut self, class: &Rc<Object>, name: &Name, span: Span) -> Value {
        if self.builtin_attribute(name) == Some(Attribute::Name) {
            return Value::any_of(
                self.classes_of(class).iter().map(|&it| Value::text(&self.program.item(it).name, span)),
            );
        }
        let mut found = Vec::new();
        for (member, classes) in self.members(class, name).iter().cloned() {
            let (Some(member), narrowed) = (member, class.narrowed(classes)) else { continue };
            found.push(match self.program.item(member).kind {
                kind if kind.is_data() => self.class_data(&narrowed, member, name),
                ItemKind::Class if self.is_enum_member(&self.any_instance(member, 0)) && !self.is_open(member) => {
                    Value::Object(self.new_instance(member, hash(member)))
                }
                _ => self.bound(member, &Value::Class(narrowed), span),
            });
        }
        if found.is_empty() { self.field_symbol(class, name) } else { Value::any_of(found) }
    }

    fn class_data(&mut self, class: &Rc<Object>, member: ItemId, name: &Name) -> Value {
        let value = self.member(self.program.parent(member), name).unwrap_or_else(|| self.unknown());
        if self.is_open(member) && self.is_enum_member(class) {
            let instance = self.new_instance(class.class, hash(member));
            let name = Value::text(name, self.program.item(member).span);

            instance.fields.borrow_mut().extend([(MEMBER_NAME.into(), name), (MEMBER_VALUE.into(), value)]);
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
        let class = &self.program.item(object.class).name;
        let is_position = name.starts_with(char::is_numeric);
        let (label, nature) = self
            .known
            .classes
            .labels
            .entry((object.class, WordHash::of(name)))
            .or_insert_with(|| {
                let owner = guess::noun_of(class);
                let label = if is_position {
                    owner.as_str().into()
                } else {
                    guess::attribute_name(&owner, name.trim_start_matches('_'))
                };
                (label, if guess::is_config_field(class, name) { Nature::Config } else { Nature::Varying })
            })
            .clone();
        let symbol = Symbol {
            origin: Origin::Field(self.classes_of(object), name.clone()),
            nature,
            name: label,
            id: hash((object.id, name)),
            is_named: !is_position,
            inputs: object.inputs,
            owner: Some(object.id),
            taint: object.taint,
            ..Symbol::default()
        };
        symbol.into()
    }

    pub fn setter(&mut self, base: &Value, object: &Object, name: &Name) -> Option<Value> {
        let may_have_one = matches!(base, Value::Object(_)) && self.semantics().classes == Classes::Open;
        let setter = may_have_one.then(|| self.find_member(object.class, &[name, SETTER_SUFFIX].concat()))??;
        Some(self.closure_of(setter, Some(base.clone())).into())
    }

    fn builtin_attribute(&self, name: &str) -> Option<Attribute> {
        models::builtins(self.language()).attributes.get(name)
    }
}

fn missing(base: &Value, name: &Name) -> Value {
    let nature = if matches!(base, Value::Module(..) | Value::Function(_)) { Nature::Config } else { Nature::Varying };
    Symbol { nature, is_named: true, ..Symbol::derived(name, [base]) }.into()
}
