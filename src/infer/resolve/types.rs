//! What a declared type says about a value.

use std::cell::OnceCell;
use std::rc::Rc;

use crate::base::Name;
use crate::base::source::Span;
use crate::clients;
use crate::infer::domain::{Object, Origin, Symbol, Value, external_symbol};
use crate::infer::eval::{InContext, MakesValues};
use crate::infer::interp::Interpreter;
use crate::infer::limits::MAX_ENUM_ALTERNATIVES;
use crate::infer::models::{NamedType, Shape, Types};
use crate::infer::{guess, models, redis};
use crate::ir::{ItemId, ItemKind, Type};
use crate::lang::Maps;
use crate::redis::pattern::Nature;
use crate::trace::{Kind, Unit};

impl Interpreter<'_> {
    pub fn types_of(&self, home: ItemId) -> &'static Types {
        &models::builtins(self.program.language_of(home)).types
    }

    /// Refines what is unknown in a value by its declared type. Without a value, gives any value of the type.
    pub fn declared(&mut self, value: Option<Value>, declared: &Type, home: ItemId) -> Value {
        let value = value.unwrap_or_else(|| self.unknown());
        if matches!(value, Value::List(_))
            && self.types_of(home).is_bytes(declared)
            && let Some(text) = self.as_bytes(&value)
        {
            return text;
        }
        // Something from outside, such as an entry of the settings, is the client that it is declared to be.
        if let Value::External(path) = &value
            && guess::is_telling_type(declared.name())
            && let client @ Value::Client(_) = self.typed(declared, home, &external_symbol(path))
        {
            return client;
        }
        // A bare `Final` leaves the type to the value.
        let says_nothing = || declared.arguments.is_empty() && self.types_of(home).shape_of(declared) == Shape::Wrapper;
        if !value.alternatives().iter().any(|value| matches!(value, Value::Symbol(_))) || says_nothing() {
            return value;
        }
        let (mut can_wait, shared) = (None, OnceCell::new());
        let mut can_wait = |this: &Self| *can_wait.get_or_insert_with(|| this.can_wait(declared, home));
        let refined = value.alternatives().iter().map(|alternative| match alternative {
            // A class that reaches Redis says more than the protocol or `object` that it is passed or returned as.
            Value::Symbol(symbol) if self.is_declared_carrier(symbol) && can_wait(self) => alternative.clone(),
            Value::Symbol(symbol) if self.program.semantics_of(home).is_lowered_lazily && can_wait(self) => {
                let declared = shared.get_or_init(|| Rc::new((declared.clone(), home)));
                Symbol { declared: Some(declared.clone()), ..Symbol::clone(symbol) }.into()
            }
            Value::Symbol(symbol) if symbol.is_traceable() => self.typed_lazily(declared, home, symbol),
            Value::Symbol(symbol) => self.typed(declared, home, symbol),
            other => other.clone(),
        });
        Value::any_of(refined)
    }

    fn is_declared_carrier(&self, symbol: &Symbol) -> bool {
        let Some((own, home)) = symbol.declared.as_deref().filter(|_| self.is_declared_class(symbol)) else {
            return false;
        };
        let mut names = own.arguments.iter().chain([own]).map(Type::name);
        self.program.semantics_of(*home).is_lowered_lazily && names.any(|name| self.reaches_redis(name))
    }

    /// Whether a type is a class that need not be loaded until something is asked of the value.
    fn can_wait(&self, declared: &Type, home: ItemId) -> bool {
        match (self.types_of(home).shape_of(declared), &*declared.arguments) {
            (Shape::Named, []) => !self.reaches_redis(declared.name()) && !guess::is_telling_type(declared.name()),
            (Shape::Optional | Shape::Union, members) => {
                let mut classes = members
                    .iter()
                    .filter(|member| !matches!(self.types_of(home).named.get(member.name()), Some(NamedType::None)));
                classes.next().is_some_and(|class| self.can_wait(class, home)) && classes.next().is_none()
            }
            _ => false,
        }
    }

    /// The same for an argument, which the declaration's `Option` does not make optional if it was not.
    pub fn passed_as(&mut self, value: Value, declared: &Type, home: ItemId) -> Value {
        let had_absent = value.alternatives().iter().any(Value::is_absent);
        // A field that may be none shows as much when it is looked up.
        let is_settled =
            |it: &Symbol| it.is_present || it.kind != Kind::Unknown || matches!(it.origin, Origin::Field(..));
        let is_known = value.alternatives().iter().filter_map(Value::as_symbol).all(|symbol| is_settled(symbol));
        let refined = self.declared(Some(value), declared, home);
        match refined.present() {
            Value::Never => refined,
            present if is_known && !had_absent => present,
            _ => refined,
        }
    }

    /// Keeps a traceable symbol as it is, since the instance that it stands for may yet be found.
    pub fn typed_lazily(&mut self, declared: &Type, home: ItemId, symbol: &Symbol) -> Value {
        let typed = self.typed(declared, home, symbol);
        if !typed
            .alternatives()
            .iter()
            .any(|value| matches!(value, Value::Object(_) | Value::Class(_) | Value::Client(_)))
        {
            return typed;
        }
        let waiting = Symbol { declared: Some(Rc::new((declared.clone(), home))), ..symbol.clone() };
        Value::from(waiting).join(typed.filter(Value::is_absent))
    }

    pub fn typed(&mut self, declared: &Type, home: ItemId, symbol: &Symbol) -> Value {
        let plain = || Value::from(Symbol { declared: None, ..symbol.clone() });
        let first =
            |this: &mut Self| declared.arguments.first().map_or_else(plain, |inner| this.typed(inner, home, symbol));
        match self.types_of(home).shape_of(declared) {
            Shape::Scalar(kind) if symbol.kind == Kind::Unknown && kind != Kind::Unknown => {
                let nature = if kind == Kind::Flag { Nature::Finite } else { symbol.nature };
                Symbol { kind, nature, ..symbol.clone() }.into()
            }
            Shape::Scalar(_) => plain(),
            Shape::Wrapper => first(self),
            Shape::Optional => first(self).join(Value::None),
            Shape::List
                if declared.arguments.first().is_some_and(|item| Some(item.name()) == self.types_of(home).byte) =>
            {
                plain()
            }
            Shape::List | Shape::Map | Shape::Tuple => {
                Symbol { declared: Some(Rc::new((declared.clone(), home))), ..symbol.clone() }.into()
            }
            Shape::Union => {
                let members: Vec<_> =
                    declared.arguments.iter().map(|member| self.typed(member, home, symbol)).collect();
                let members = Value::any_of(members.iter().flat_map(Value::alternatives).map(|it| {
                    if it.as_symbol().is_some() && members.iter().filter(|it| !it.is_absent()).count() > 1 {
                        plain()
                    } else {
                        it.clone()
                    }
                }));
                let has_text = declared
                    .arguments
                    .iter()
                    .any(|member| self.types_of(home).shape_of(member) == Shape::Scalar(Kind::Text));
                let is_telling =
                    members.alternatives().iter().any(|it| matches!(it, Value::Object(_) | Value::Client(_)));
                match members {
                    Value::Never => plain(),
                    _ if is_telling && !has_text => members.filter(|it| it.as_symbol().is_none()),
                    _ => members,
                }
            }
            Shape::Named => self.named_type(declared, home, symbol).unwrap_or_else(plain),
        }
    }

    fn named_type(&mut self, declared: &Type, home: ItemId, symbol: &Symbol) -> Option<Value> {
        let with = |unit: Unit, bytes: Option<u64>| {
            Some(Symbol { unit, bytes: bytes.or(symbol.bytes), ..symbol.clone() }.into())
        };
        let language = self.program.language_of(home);
        let types = self.types_of(home);
        match types.named.get(declared.name()) {
            Some(NamedType::None) => return Some(Value::None),
            Some(NamedType::Duration) => return with(Unit::Duration, None),
            Some(NamedType::Moment) => return with(Unit::Moment, None),
            Some(NamedType::Uuid) => return with(Unit::Unknown, Some(models::UUID_BYTES)),
            Some(NamedType::Literal) => return Some(Symbol { nature: Nature::Finite, ..symbol.clone() }.into()),
            Some(NamedType::Class) if let Some(inner) = declared.arguments.first() => {
                return if let Value::Object(object) = self.typed(inner, home, symbol) {
                    Some(Value::Class(object))
                } else {
                    None
                };
            }
            _ => {}
        }
        let named = self.type_named(&declared.path, home);
        let found = named.alternatives().iter().filter_map(|named| match named {
            Value::Class(class) | Value::Object(class) => Some(self.instance_for(symbol, class.class)),
            Value::Client(client) => Some(Value::Client(client.renewed(symbol.id))),
            Value::External(path) => redis::client_of_type(language, path, symbol.id),
            Value::Symbol(alias) if alias.kind != Kind::Unknown || alias.declared.is_some() => {
                Some(Symbol { kind: alias.kind, declared: alias.declared.clone(), ..symbol.clone() }.into())
            }
            _ => None,
        });
        match Value::any_of(found.collect::<Vec<_>>()) {
            Value::Never => {}
            found => return Some(found),
        }
        // A pool from another crate is a client by what it holds, as in `bb8::Pool<RedisConnectionManager>`.
        let held = declared.arguments.iter().find_map(|inner| match self.typed(inner, home, symbol) {
            client @ Value::Client(_) => Some(client),
            Value::Object(manager) if guess::is_pool(declared.name()) => {
                let (member, name) =
                    types.pooled.iter().find_map(|&name| Some((self.find_member(manager.class, name)?, name)))?;
                self.member(self.program.parent(member), &name.into()).filter(|it| it.as_symbol().is_none())
            }
            _ => None,
        });
        let Value::External(path) = named else { return held };
        // A bare name that no import explains may be a type parameter.
        let is_vague = symbol.is_traceable() || !self.is_open(home) && !path.contains('.');
        held.or_else(|| (!is_vague).then(|| Symbol { origin: Origin::Foreign(path), ..symbol.clone() }.into()))
    }

    pub fn type_named(&mut self, path: &[Name], home: ItemId) -> Value {
        let Some((first, rest)) = path.split_first() else { return Value::Never };
        let start = self.look_up_from(home, first);
        rest.iter().fold(start, |base, name| self.attribute(&base, name, Span::default()))
    }

    /// The instance that an unknown value is, once its class is known.
    pub fn instance_for(&mut self, symbol: &Symbol, class: ItemId) -> Value {
        let instance = Object { inputs: symbol.inputs, taint: symbol.taint, ..Object::any_of_class(class, symbol.id) };
        if !self.is_open(class) {
            return Value::Object(Rc::new(instance));
        }
        let lineage = self.lineage(class);
        if lineage.derives_from(self.types_of(class).enum_base) {
            let members: Vec<_> =
                self.program.children(class).filter(|(_, item)| item.kind == ItemKind::Assignment).collect();
            if members.is_empty() || members.len() > MAX_ENUM_ALTERNATIVES {
                return Symbol {
                    nature: Nature::Finite,
                    count: Some(members.len().max(1) as u64),
                    declared: None,
                    ..symbol.clone()
                }
                .into();
            }
            let class = self.class_value(class);
            return Value::any_of(
                members.iter().map(|(_, item)| self.attribute(&class, &item.name, item.span)).collect::<Vec<_>>(),
            );
        }
        let is_structural = self.program.is_structural(class);
        if is_structural && self.program.children(class).any(|(_, item)| clients::is_telling(&item.name)) {
            return Value::Client(redis::guessed_client(self));
        }
        if lineage.derives_from(self.types_of(class).map_base) || (is_structural && self.family(class).len() == 1) {
            return Symbol { declared: None, ..symbol.clone() }.into();
        }
        Value::Object(Rc::new(instance))
    }

    /// Whether a symbol's declaration names a class or a client, which [`Depth::Class`] turns it into.
    pub fn is_declared_class(&self, symbol: &Symbol) -> bool {
        symbol
            .declared
            .as_ref()
            .is_some_and(|declared| !self.types_of(declared.1).shape_of(&declared.0).is_collection())
    }

    /// What iterating over a declared collection gives.
    pub fn element_of(&mut self, declared: &Type, home: ItemId, item: Symbol) -> Value {
        match (self.types_of(home).shape_of(declared), &*declared.arguments) {
            (Shape::Map, [key, value]) if self.program.semantics_of(home).maps == Maps::OfPairs => {
                let field = Symbol { nature: Nature::RecordField, ..item.part("key", "field") };
                let pair = [self.typed(key, home, &field), self.typed(value, home, &item)];
                self.list(pair)
            }
            (Shape::List | Shape::Map | Shape::Tuple, [first, ..]) => self.declared(Some(item.into()), first, home),
            _ => item.into(),
        }
    }

    /// What indexing a declared collection gives.
    pub fn item_of(&mut self, declared: &Type, home: ItemId, position: Option<i64>, item: Symbol) -> Value {
        let inner = match self.types_of(home).shape_of(declared) {
            Shape::Tuple => position.and_then(|at| declared.arguments.get(at as usize)),
            Shape::Map => declared.arguments.get(1),
            Shape::List => declared.arguments.first(),
            _ => None,
        };
        match inner {
            Some(inner) => self.declared(Some(item.into()), inner, home),
            None => item.into(),
        }
    }
}
