//! Abstract values, and how two of them join.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use super::builder::Builder;
use super::client::Client;
use super::symbol::{Symbol, hash};
use super::{Taint, Unit};
use crate::base::source::{FileId, Span};
use crate::base::{Language, Name};
use crate::ir::{Function, Style};
use crate::redis::pattern::Nature;

/// More alternatives than this widen to an unknown value.
const MAX_ALTERNATIVES: usize = 24;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct ItemId {
    pub file: FileId,
    pub index: u32,
}

#[derive(Clone, Default)]
pub(super) enum Value {
    /// No value, because control has left.
    #[default]
    Never,
    None,
    /// None, as the default of a parameter that the caller left out.
    Omitted,
    Failure,
    Bool(bool),
    Int(i64, Unit),
    Float(f64),
    Text(Rc<[TextPart]>),
    Symbol(Rc<Symbol>),
    List(Rc<Sequence>),
    Map(Rc<Sequence>),
    Object(Rc<Object>),
    /// A class, which may stand for several subclasses, as `cls` does.
    Class(Rc<Object>),
    Function(Rc<Callable>),
    /// A file or folder of the project, by its stem.
    Module(Language, Name),
    /// A module written inside a file.
    Scope(ItemId),
    /// Something outside the project, by its dotted path.
    External(Name),
    Client(Rc<Client>),
    Builder(Rc<Builder>),
    /// A script that is known to the server, by its text.
    Script(Rc<Value>, Option<Rc<Client>>),
    /// A client's object for a command's options: each word, and what was passed with it.
    Options(Rc<[(Name, Vec<Value>)]>),
    Choice(Rc<[Value]>),
}

#[derive(Clone)]
pub(super) enum TextPart {
    Literal(Name, Span),
    /// A value, its format, and the name of the expression that gave it.
    Value(Value, Style, Name),
}

/// The entries of a list, tuple, set or map.
pub(super) struct Sequence {
    /// When it was made, on the machine's clock.
    pub created: u64,
    pub entries: RefCell<Vec<Entry>>,
}

#[derive(Clone)]
pub(super) struct Entry {
    pub key: Value,
    pub value: Value,
    pub presence: Presence,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Presence {
    Once,
    Maybe,
    Many(Option<u64>),
}

pub(super) type Fields = RefCell<Vec<(Name, Value)>>;

pub(super) struct Object {
    pub id: u64,
    pub class: ItemId,
    /// The classes that it can be of; none for `class` and all its subclasses.
    pub among: Option<Rc<[ItemId]>>,
    /// When its construction was seen. An instance that is not in hand has none.
    pub created: Option<u64>,
    pub fields: Rc<Fields>,
    pub is_input: bool,
    pub taint: Option<Taint>,
}

pub(super) enum Callable {
    Closure(Closure),
    /// A method of something that is no project class, and where it was named.
    Method(Value, Name, Span),
    Partial(Value, Vec<Argument>, Span),
}

#[derive(Clone)]
pub(super) struct Closure {
    pub item: Option<ItemId>,
    /// None for an item, whose code is lowered on demand.
    pub code: Option<Arc<Function>>,
    /// The item in which its names are looked up.
    pub home: ItemId,
    pub language: Language,
    pub captured: Rc<[(Name, Value)]>,
    pub receiver: Option<Value>,
    pub was_called: Rc<Cell<bool>>,
}

#[derive(Clone)]
pub(super) struct Argument {
    pub keyword: Option<Name>,
    pub value: Value,
    pub presence: Presence,
    pub span: Span,
}

impl Entry {
    pub fn item(value: Value, presence: Presence) -> Self {
        Self { key: Value::Never, value, presence }
    }
}

impl Presence {
    /// The presence of something that has `inner` within a thing that has `self`.
    pub fn and(self, inner: Presence) -> Presence {
        match (self, inner) {
            (Presence::Once, other) | (other, Presence::Once) => other,
            (Presence::Maybe, Presence::Maybe) => Presence::Maybe,
            (Presence::Many(Some(a)), Presence::Many(Some(b))) => Presence::Many(a.checked_mul(b)),
            _ => Presence::Many(None),
        }
    }
}

impl Argument {
    pub fn new(value: Value, span: Span) -> Self {
        Self { keyword: None, value, presence: Presence::Once, span }
    }
}

impl Sequence {
    pub fn snapshot(&self) -> Vec<Entry> {
        self.entries.borrow().clone()
    }

    pub fn is_exact(&self) -> bool {
        self.entries.borrow().iter().all(|entry| entry.presence == Presence::Once)
    }
}

impl Object {
    pub fn field(&self, name: &str) -> Option<Value> {
        self.fields.borrow().iter().find(|(field, _)| field == name).map(|(_, value)| value.clone())
    }

    /// The same instance, known to be of one of these classes.
    pub fn narrowed(&self, among: Rc<[ItemId]>) -> Rc<Object> {
        Rc::new(Object { among: Some(among), fields: self.fields.clone(), ..*self })
    }
}

impl From<Closure> for Value {
    fn from(closure: Closure) -> Self {
        Value::Function(Rc::new(Callable::Closure(closure)))
    }
}

impl Value {
    pub fn int(number: i64) -> Value {
        Value::Int(number, Unit::Unknown)
    }

    pub fn text(text: &str, span: Span) -> Value {
        Value::Text(Rc::new([TextPart::Literal(text.into(), span)]))
    }

    pub fn alternatives(&self) -> &[Value] {
        match self {
            Value::Choice(alternatives) => alternatives,
            Value::Never => &[],
            single => std::slice::from_ref(single),
        }
    }

    pub fn join(self, other: Value) -> Value {
        match (self, other) {
            (Value::Never, only) | (only, Value::Never) => only,
            (a, b) if a.is(&b) => a,
            (a, b) => Value::any_of([a, b]),
        }
    }

    pub fn any_of(values: impl IntoIterator<Item = Value>) -> Value {
        let mut values = values.into_iter().filter(|value| !matches!(value, Value::Never));
        let Some(first) = values.next() else { return Value::Never };
        let Some(second) = values.next() else { return first };
        let mut seen = [0; MAX_ALTERNATIVES];
        let mut distinct = Vec::with_capacity(4);
        for value in [first, second].into_iter().chain(values) {
            for alternative in value.alternatives() {
                let identity = alternative.identity();
                if !seen[..distinct.len().min(MAX_ALTERNATIVES)].contains(&identity) {
                    seen[distinct.len().min(MAX_ALTERNATIVES - 1)] = identity;
                    distinct.push(alternative.clone());
                }
            }
            if distinct.len() > MAX_ALTERNATIVES {
                return widen(distinct);
            }
        }
        if distinct.len() > 1 { Value::Choice(distinct.into()) } else { distinct.pop().unwrap_or_default() }
    }

    pub fn filter(&self, keep: impl Fn(&Value) -> bool) -> Value {
        match self.alternatives().iter().all(&keep) {
            true => self.clone(),
            false => Value::any_of(self.alternatives().iter().filter(|value| keep(value)).cloned()),
        }
    }

    /// A quick test that never calls different values the same.
    pub fn is(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::Symbol(a), Value::Symbol(b)) => a.id == b.id,
            (Value::Text(a), Value::Text(b)) if Rc::ptr_eq(a, b) => true,
            (Value::Choice(a), Value::Choice(b)) if Rc::ptr_eq(a, b) => true,
            (Value::Object(a), Value::Object(b)) if Rc::ptr_eq(a, b) => true,
            (Value::Function(a), Value::Function(b)) if Rc::ptr_eq(a, b) => true,

            _ => std::mem::discriminant(self) == std::mem::discriminant(other) && self.identity() == other.identity(),
        }
    }

    /// Equal for values that are the same at run time.
    pub fn identity(&self) -> u64 {
        let tag = std::mem::discriminant(self);
        match self {
            Value::Never | Value::None | Value::Omitted | Value::Failure => hash(tag),
            Value::Bool(flag) => hash((tag, flag)),
            Value::Int(number, unit) => hash((tag, number, unit)),
            Value::Float(number) => hash((tag, number.to_bits())),
            Value::Symbol(symbol) => symbol.id,
            Value::Text(parts) => parts.iter().fold(hash(tag), |sum, part| match part {
                TextPart::Literal(text, _) => hash((sum, text)),
                TextPart::Value(value, ..) => hash((sum, value.identity())),
            }),
            Value::List(sequence) | Value::Map(sequence) => hash((tag, sequence.created)),
            Value::Object(object) | Value::Class(object) => hash((tag, object.id, object.class, &object.among)),
            Value::Function(callable) => match &**callable {
                Callable::Closure(closure) => {
                    let place = closure.code.as_ref().map(|code| code.span);
                    let captured =
                        closure.captured.iter().fold(0, |sum, (_, value)| hash((sum, value.shallow_identity())));
                    hash((closure.item, place, captured, closure.receiver.as_ref().map(Value::identity)))
                }
                Callable::Method(receiver, name, _) => hash((receiver.identity(), name)),
                Callable::Partial(_, _, span) => hash(span),
            },
            Value::Module(_, name) | Value::External(name) => hash((tag, name)),
            Value::Scope(item) => hash(item),
            Value::Client(client) => client.identity(),
            Value::Builder(builder) => builder.created,
            Value::Script(text, _) => hash((tag, text.identity())),
            Value::Options(words) => words.iter().fold(hash(tag), |sum, (word, values)| {
                values.iter().fold(hash((sum, word)), |sum, value| hash((sum, value.identity())))
            }),
            Value::Choice(alternatives) => {
                alternatives.iter().fold(hash(tag), |sum, value| hash((sum, value.identity())))
            }
        }
    }

    /// Closures that capture closures would make a full identity exponential.
    fn shallow_identity(&self) -> u64 {
        if matches!(self, Value::Function(_) | Value::Choice(_)) { 0 } else { self.identity() }
    }

    pub fn is_absent(&self) -> bool {
        matches!(self, Value::None | Value::Omitted | Value::Failure)
    }

    pub fn present(&self) -> Value {
        self.filter(|value| !value.is_absent())
    }

    /// Python's truth.
    pub fn truth(&self) -> Option<bool> {
        match self {
            Value::None | Value::Omitted | Value::Failure => Some(false),
            Value::Bool(flag) => Some(*flag),
            Value::Int(number, _) => Some(*number != 0),
            Value::Float(number) => Some(*number != 0.0),
            Value::Text(parts)
                if parts.iter().any(|part| matches!(part, TextPart::Literal(text, _) if !text.is_empty())) =>
            {
                Some(true)
            }
            Value::Text(_) => self.as_literal().map(|_| false),
            Value::List(sequence) | Value::Map(sequence) => {
                sequence.entries.borrow().iter().any(|entry| entry.presence == Presence::Once).then_some(true)
            }
            Value::Choice(alternatives) => agreed(alternatives.iter().map(Value::truth)),
            Value::Object(object) => object.created.map(|_| true),
            Value::Never | Value::Symbol(_) | Value::External(_) => None,
            _ => Some(true),
        }
    }

    pub fn as_literal(&self) -> Option<Name> {
        let Value::Text(parts) = self else { return None };
        if let [TextPart::Literal(text, _)] = &**parts {
            return Some(text.clone());
        }
        let texts =
            parts.iter().map(|part| if let TextPart::Literal(text, _) = part { Some(text.as_str()) } else { None });
        texts.collect::<Option<String>>().map(Name::from)
    }

    pub fn as_int(&self) -> Option<i64> {
        if let Value::Int(number, _) = self { Some(*number) } else { None }
    }

    pub fn as_symbol(&self) -> Option<&Rc<Symbol>> {
        if let Value::Symbol(symbol) = self { Some(symbol) } else { None }
    }

    pub fn is_constant(&self) -> bool {
        matches!(self, Value::None | Value::Omitted | Value::Bool(_) | Value::Int(..) | Value::Float(_))
            || self.as_literal().is_some()
    }

    pub fn is_input(&self) -> bool {
        self.find(SEARCH_DEPTH, &|value| match value {
            Value::Symbol(symbol) => symbol.is_input.then_some(()),
            Value::Object(object) => object.is_input.then_some(()),
            _ => None,
        })
        .is_some()
    }

    pub fn taint(&self) -> Option<Taint> {
        self.find(SEARCH_DEPTH, &|value| match value {
            Value::Symbol(symbol) => symbol.taint,
            Value::Object(object) => object.taint,
            _ => None,
        })
    }

    /// None for a value that is fixed.
    pub fn nature(&self) -> Option<Nature> {
        let of = |value: &Value| match value {
            Value::Symbol(symbol) => Some(symbol.nature),
            Value::Object(_) => Some(Nature::Varying),
            _ => None,
        };
        let varying = self.find(SEARCH_DEPTH, &|value| of(value).filter(|&nature| nature != Nature::Config));
        varying.or_else(|| self.find(SEARCH_DEPTH, &of))
    }

    /// The first answer for this value or for something in it.
    pub fn find<T>(&self, depth: u8, ask: &impl Fn(&Value) -> Option<T>) -> Option<T> {
        let inner = |value: &Value| value.find(depth.checked_sub(1)?, ask);
        ask(self).or_else(|| match self {
            Value::Choice(alternatives) => alternatives.iter().find_map(inner),
            Value::Text(parts) => {
                parts.iter().find_map(|part| if let TextPart::Value(value, ..) = part { inner(value) } else { None })
            }
            Value::List(sequence) | Value::Map(sequence) => sequence
                .entries
                .borrow()
                .iter()
                .take(SEARCH_WIDTH)
                .find_map(|entry| inner(&entry.key).or_else(|| inner(&entry.value))),
            Value::Object(object) => {
                object.fields.borrow().iter().take(SEARCH_WIDTH).find_map(|(_, value)| inner(value))
            }
            _ => None,
        })
    }
}

const SEARCH_DEPTH: u8 = 3;
const SEARCH_WIDTH: usize = 16;

/// The answer that all give, if they do.
pub(super) fn agreed<T: PartialEq>(answers: impl IntoIterator<Item = Option<T>>) -> Option<T> {
    let mut answers = answers.into_iter();
    let first = answers.next()??;
    answers.all(|answer| answer.as_ref() == Some(&first)).then_some(first)
}

/// Keeps a client, since losing one would lose every call on it.
fn widen(alternatives: Vec<Value>) -> Value {
    let nature = if alternatives.iter().all(Value::is_constant) { Nature::Finite } else { Nature::Varying };
    let unknown = Symbol { nature, is_wide: true, name: "value".into(), ..Symbol::derived("choice", &alternatives) };
    match alternatives.into_iter().find(|value| matches!(value, Value::Client(_))) {
        Some(client) => Value::Choice(Rc::new([client, unknown.into()])),
        None => unknown.into(),
    }
}
