//! What can be called, with what, and where.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use super::object::Object;
use super::sequence::Presence;
use super::value::Value;
use crate::base::source::Span;
use crate::base::{Language, Name};
use crate::ir::{Function, ItemId};

pub(crate) enum Callable {
    Closure(Closure),
    /// A method of something that is no project class, and where it was named.
    Method(Value, Name, Span),
    Partial(Value, Vec<Argument>, Span),
}

#[derive(Clone)]
pub(crate) struct Closure {
    pub item: Option<ItemId>,
    /// None for an item, whose code is lowered on demand.
    pub code: Option<Arc<Function>>,
    /// The item in which its names are looked up.
    pub home: ItemId,
    pub language: Language,
    pub captured: Rc<[(Name, Value)]>,
    /// When the frame began that made it. While that is open, its locals count as they are then.
    pub outer: Option<u64>,
    pub receiver: Option<Value>,
    pub was_called: Rc<Cell<bool>>,
}

#[derive(Clone)]
pub(crate) struct Argument {
    pub keyword: Option<Name>,
    pub value: Value,
    pub presence: Presence,
    pub span: Span,
}

impl From<Closure> for Value {
    fn from(closure: Closure) -> Self {
        Value::Function(Rc::new(Callable::Closure(closure)))
    }
}

#[derive(Clone)]
pub(crate) struct Site {
    pub name: Span,
    pub whole: Span,
    /// The last name in the receiver's expression.
    pub receiver: Name,
    pub is_used: bool,
    pub is_awaited: bool,
    /// The method that is called on its result, if one is.
    pub next: Name,
    /// Whether its receiver, an instance of the project's, lacks the method and has handed the call on.
    pub is_handed_on: bool,
}

impl Site {
    pub fn at(span: Span) -> Self {
        Self {
            name: span,
            whole: span,
            receiver: Name::default(),
            is_used: true,
            is_awaited: false,
            next: Name::default(),
            is_handed_on: false,
        }
    }

    /// From the name to the end of the call.
    pub fn span(&self) -> Span {
        self.name.to(self.whole)
    }
}

/// A call on the way to a command.
pub(crate) struct CallRecord {
    pub site: Span,
    pub arguments: Vec<Argument>,
}

/// A call that has been put off until something needs its result.
pub(crate) struct DeferredCall {
    pub callee: DeferredCallee,
    pub arguments: Vec<Argument>,
    pub site: Site,
    pub home: ItemId,
    /// When it was put off.
    pub created: u64,
    /// Whether only one root can come to need it.
    pub is_private: bool,
    /// What it gave, if the run that put it off has made it after all. `Never` while it is being made.
    pub result: RefCell<Option<Value>>,
}

pub(crate) enum DeferredCallee {
    Function(Closure),
    Class(Rc<Object>),
}

impl Argument {
    pub fn new(value: Value, span: Span) -> Self {
        Self { keyword: None, value, presence: Presence::Once, span }
    }

    pub fn word(text: &str, span: Span) -> Self {
        Argument::new(Value::text(text, span), span)
    }
}

pub(crate) fn positional(arguments: &[Argument]) -> impl Iterator<Item = &Argument> {
    arguments.iter().filter(|argument| argument.keyword.is_none())
}

/// The arguments, and the items of those that are lists, that could name a key.
pub(crate) fn keys_among(arguments: &[Argument]) -> Vec<Value> {
    let values = arguments.iter().flat_map(|argument| argument.value.alternatives());
    let with_items = values.flat_map(|value| match value {
        Value::List(items) => items.snapshot().iter().flat_map(|item| item.value.alternatives()).cloned().collect(),
        other => vec![other.clone()],
    });
    with_items.filter(Value::may_be_key).collect()
}

pub(crate) fn by_keyword<'a>(arguments: &'a [Argument], keyword: &str) -> Option<&'a Argument> {
    arguments.iter().find(|argument| argument.keyword.as_deref() == Some(keyword))
}

/// The argument for a parameter that may be given either way.
pub(crate) fn by_keyword_or_position<'a>(
    arguments: &'a [Argument],
    keyword: &str,
    position: usize,
) -> Option<&'a Argument> {
    by_keyword(arguments, keyword).or(arguments.get(position).filter(|argument| argument.keyword.is_none()))
}
