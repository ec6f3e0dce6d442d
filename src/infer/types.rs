//! What a declared type says about a value.

use std::rc::Rc;

use super::machine::Machine;
use super::symbol::{Origin, Symbol};
use super::value::{ItemId, Object, Value};
use super::{Kind, Unit};
use crate::base::source::Span;
use crate::base::{Language, Name};
use crate::clients;
use crate::ir::{ItemKind, Type};
use crate::redis::pattern::Nature;

const UUID_BYTES: u64 = 36;
/// An enum with more members than this is one placeholder, not a pattern for each.
const MAX_ENUM_ALTERNATIVES: usize = 8;

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Scalar(Kind),
    Optional,
    Union,
    /// Stands for its first argument.
    Wrapper,
    List,
    Map,
    Tuple,
    Named,
}

fn shape_of(declared: &Type) -> Shape {
    let name = declared.name();
    match name {
        "str" | "String" | "bytes" | "AnyStr" | "char" => Shape::Scalar(Kind::Text),
        "int" | "u8" | "u16" | "u32" | "u64" | "u128" | "usize" | "i8" | "i16" | "i32" | "i64" | "i128" | "isize" => {
            Shape::Scalar(Kind::Int)
        }
        "f32" | "f64" => Shape::Scalar(Kind::Float),
        "bool" => Shape::Scalar(Kind::Flag),
        // Python's `float` also admits an int.
        "float" | "Any" | "object" | "Callable" | "" => Shape::Scalar(Kind::Unknown),
        "Optional" | "Option" => Shape::Optional,
        Type::UNION => Shape::Union,
        Type::TUPLE | "Tuple" => Shape::Tuple,
        Type::LIST
        | "List"
        | "Sequence"
        | "Iterable"
        | "Iterator"
        | "set"
        | "Set"
        | "frozenset"
        | "Collection"
        | "Vec"
        | "VecDeque"
        | "HashSet"
        | "BTreeSet"
        | "IntoIterator"
        | "AsyncIterator"
        | "Generator"
        | "AsyncGenerator"
        | "Receiver"
        | "UnboundedReceiver" => Shape::List,
        "dict" | "Dict" | "Mapping" | "MutableMapping" | "HashMap" | "BTreeMap" | "IndexMap" => Shape::Map,
        _ if declared.arguments.is_empty() => Shape::Named,
        "Arc"
        | "Rc"
        | "Box"
        | "Pin"
        | "Mutex"
        | "RwLock"
        | "RefCell"
        | "Cow"
        | "Annotated"
        | "ClassVar"
        | "Final"
        | "Awaitable"
        | "Into"
        | "AsRef"
        | "Borrow"
        | "State"
        | "Data"
        | "Extension"
        | "Json"
        | "Path"
        | "Lazy"
        | "LazyLock"
        | "OnceCell"
        | "OnceLock"
        | "Deref"
        | "DerefMut"
        | "ContextManager"
        | "AsyncContextManager" => Shape::Wrapper,
        _ if ["Result", "Future", "Guard"].iter().any(|ending| name.ends_with(ending)) => Shape::Wrapper,
        _ => Shape::Named,
    }
}

impl Machine<'_> {
    /// Refines what is unknown in a value by its declared type. Without a value, gives any value of the type.
    pub fn declared(&mut self, value: Option<Value>, declared: &Type, home: ItemId) -> Value {
        let value = value.unwrap_or_else(|| self.unknown());
        if !value.alternatives().iter().any(|value| matches!(value, Value::Symbol(_))) {
            return value;
        }
        let refined = value.alternatives().iter().map(|alternative| match alternative {
            Value::Symbol(symbol) if self.module(home).language == Language::Python && self.can_wait(declared) => {
                Symbol { declared: Some(Rc::new((declared.clone(), home))), ..Symbol::clone(symbol) }.into()
            }
            Value::Symbol(symbol) if symbol.is_traceable() => self.deferred(declared, home, symbol),
            Value::Symbol(symbol) => self.typed(declared, home, symbol),
            other => other.clone(),
        });
        Value::any_of(refined.collect::<Vec<_>>())
    }

    /// Whether a type is a class that need not be loaded until something is asked of the value.
    fn can_wait(&self, declared: &Type) -> bool {
        const CLIENT_WORDS: &[&str] =
            &["redis", "valkey", "pipe", "conn", "client", "db", "script", "time", "uuid", "literal", "none"];
        match (shape_of(declared), declared.arguments.as_slice()) {
            (Shape::Named, []) => {
                let name = declared.name().to_ascii_lowercase();
                !self.is_hot_name(declared.name())
                    && !CLIENT_WORDS.iter().any(|word| name.contains(word))
                    && name.len() > 2
            }
            (Shape::Optional | Shape::Union, members) => {
                let mut classes = members.iter().filter(|member| member.name() != "None");
                classes.next().is_some_and(|class| self.can_wait(class)) && classes.next().is_none()
            }
            _ => false,
        }
    }

    /// The same for an argument, which the declaration's `Option` does not make optional if it was not.
    pub fn passed_as(&mut self, value: Value, declared: &Type, home: ItemId) -> Value {
        let had_absent = value.alternatives().iter().any(Value::is_absent);
        let is_known =
            value.alternatives().iter().all(|it| it.as_symbol().is_none_or(|symbol| symbol.kind != Kind::Unknown));
        let refined = self.declared(Some(value), declared, home);
        if is_known && !had_absent { self.unwrapped(&refined) } else { refined }
    }

    /// Keeps a traceable symbol as it is, since the instance that it stands for may yet be found.
    pub fn deferred(&mut self, declared: &Type, home: ItemId, symbol: &Symbol) -> Value {
        let typed = self.typed(declared, home, symbol);
        if !typed
            .alternatives()
            .iter()
            .any(|value| matches!(value, Value::Object(_) | Value::Class(_) | Value::Client(_)))
        {
            return typed;
        }
        let pending = Symbol { declared: Some(Rc::new((declared.clone(), home))), ..symbol.clone() };
        Value::from(pending).join(typed.filter(Value::is_absent))
    }

    pub fn typed(&mut self, declared: &Type, home: ItemId, symbol: &Symbol) -> Value {
        let plain = || Value::from(Symbol { declared: None, ..symbol.clone() });
        let first = |machine: &mut Self| {
            declared.arguments.first().map_or_else(plain, |inner| machine.typed(inner, home, symbol))
        };
        match shape_of(declared) {
            Shape::Scalar(kind) if symbol.kind == Kind::Unknown && kind != Kind::Unknown => {
                let nature = if kind == Kind::Flag { Nature::Finite } else { symbol.nature };
                Symbol { kind, nature, ..symbol.clone() }.into()
            }
            Shape::Scalar(_) => plain(),
            Shape::Wrapper => first(self),
            Shape::Optional => first(self).join(Value::None),
            Shape::List if declared.arguments.first().is_some_and(|item| item.name() == "u8") => plain(),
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
                let has_text = declared.arguments.iter().any(|member| shape_of(member) == Shape::Scalar(Kind::Text));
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
        let language = self.module(home).language;
        match declared.name() {
            "None" => return Some(Value::None),
            "Duration" | "timedelta" | "TimeDelta" => return with(Unit::Duration, None),
            "datetime" | "DateTime" | "SystemTime" | "OffsetDateTime" => return with(Unit::Moment, None),
            "Uuid" | "UUID" => return with(Unit::Unknown, Some(UUID_BYTES)),
            "Literal" => return Some(Symbol { nature: Nature::Finite, ..symbol.clone() }.into()),
            "Type" | "type" if let Some(inner) = declared.arguments.first() => {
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
            Value::External(path) => self.client_of_type(language, path, symbol.id),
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
            Value::Object(manager) if declared.name().starts_with("Pool") => {
                let (member, name) = ["Connection", "Type"]
                    .into_iter()
                    .find_map(|name| Some((self.find_member(manager.class, name)?, name)))?;
                self.member(self.parent(member), &name.into()).filter(|it| it.as_symbol().is_none())
            }
            _ => None,
        });
        let Value::External(path) = named else { return held };
        let is_vague = symbol.is_traceable() || language == Language::Rust && !path.contains('.');
        held.or_else(|| (!is_vague).then(|| Symbol { origin: Origin::Foreign(path), ..symbol.clone() }.into()))
    }

    pub fn type_named(&mut self, path: &[Name], home: ItemId) -> Value {
        let Some((first, rest)) = path.split_first() else { return Value::Never };
        let start = self.look_up_from(home, first);
        rest.iter().fold(start, |base, name| self.attribute(&base, name, Span::default()))
    }

    /// The instance that an unknown value is, once its class is known.
    pub fn instance_for(&mut self, symbol: &Symbol, class: ItemId) -> Value {
        let instance = Object {
            id: symbol.id,
            class,
            among: None,
            created: None,
            fields: Rc::default(),
            is_input: symbol.is_input,
            taint: symbol.taint,
        };
        if self.module(class).language == Language::Rust {
            return Value::Object(Rc::new(instance));
        }
        let lineage = self.lineage(class);
        if lineage.derives_from("Enum") {
            let members: Vec<_> = self.children(class).filter(|(_, item)| item.kind == ItemKind::Assignment).collect();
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
        let is_protocol = self.is_protocol(class);
        if is_protocol && self.children(class).any(|(_, item)| clients::is_distinctive(&item.name)) {
            return self.guessed_client();
        }
        if lineage.derives_from("TypedDict") || (is_protocol && self.family(class).len() == 1) {
            return Symbol { declared: None, ..symbol.clone() }.into();
        }
        Value::Object(Rc::new(instance))
    }

    /// Whether a symbol's declaration names a class or a client, which `force` may turn it into.
    pub fn is_deferred(&self, symbol: &Symbol) -> bool {
        symbol
            .declared
            .as_ref()
            .is_some_and(|declared| !matches!(shape_of(&declared.0), Shape::List | Shape::Map | Shape::Tuple))
    }

    /// What iterating over a declared collection gives.
    pub fn element_of(&mut self, declared: &Type, home: ItemId, item: Symbol) -> Value {
        match (shape_of(declared), declared.arguments.as_slice()) {
            (Shape::Map, [key, value]) if self.module(home).language == Language::Rust => {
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
        let inner = match shape_of(declared) {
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
