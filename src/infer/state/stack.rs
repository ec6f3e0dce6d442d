//! The calls that are open, and their locals.

use std::rc::Rc;

use crate::base::source::Span;
use crate::base::{Language, Name};
use crate::infer::domain::{CallRecord, Closure, Sequence, Value};
use crate::ir::ItemId;

#[derive(Default)]
pub(crate) struct Stack {
    pub frames: Vec<Frame>,
    pub open_calls: u32,
    /// Where the partial functions that are being called were made.
    pub partials: Vec<Span>,
    /// The closures that the entry has made. Those that nothing calls are run at its end.
    pub closures: Vec<Closure>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// The scope in which a run starts.
    Base,
    /// The function or module body that the run is about.
    Entry,
    /// Anything that it calls.
    Callee,
}

pub(crate) struct Frame {
    pub role: Role,
    pub locals: Locals,
    pub home: ItemId,
    pub language: Language,
    pub function: Option<ItemId>,
    pub call: Option<Rc<CallRecord>>,
    pub receiver: Option<Value>,
    pub flow: Flow,
    /// How many `return`s and `break`s have been passed.
    pub exits: u32,
    pub returned: Value,
    pub yielded: Option<Rc<Sequence>>,
    pub started: u64,
    /// The steps that the run had taken by then.
    pub steps_before: u64,
    /// When the frame began in which its closure was made.
    pub outer: Option<u64>,
    /// The locals at each `break` of the loops that are open.
    pub breaks: Vec<Locals>,
    /// What the calls that it has just made have left in its buffers, by the argument that lent each.
    pub handed_back: Vec<(Span, Value)>,
    pub globals: Vec<Name>,
    pub nonlocals: Vec<Name>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Flow {
    Normal,
    Break,
    Return,
    Raise,
}

#[derive(Clone, Default)]
pub(crate) struct Locals(pub Vec<(Name, Value)>);

impl Locals {
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.0.iter().rev().find(|(local, _)| local == name).map(|(_, value)| value)
    }

    pub fn set(&mut self, name: &Name, value: Value) {
        match self.0.iter_mut().rev().find(|(local, _)| local == name) {
            Some((_, slot)) => *slot = value,
            None => self.0.push((name.clone(), value)),
        }
    }

    pub fn merge(&mut self, other: Locals) {
        for (position, (name, value)) in other.0.into_iter().enumerate() {
            // Both usually descend from one list, so names keep their positions.
            let aligned = self.0.get(position).is_some_and(|(local, _)| *local == name).then_some(position);
            match aligned.or_else(|| self.0.iter().position(|(local, _)| *local == name)) {
                Some(at) => self.0[at].1 = std::mem::take(&mut self.0[at].1).join(value),
                None => self.0.push((name, value)),
            }
        }
    }
}

impl Stack {
    pub fn push(&mut self, home: ItemId, language: Language, started: u64, steps_before: u64) {
        let role = match self.frames.last().map(|frame| frame.role) {
            None => Role::Base,
            Some(Role::Base) => Role::Entry,
            Some(Role::Entry | Role::Callee) => Role::Callee,
        };
        self.frames.push(Frame {
            role,
            locals: Locals::default(),
            home,
            language,
            function: None,
            call: None,
            receiver: None,
            flow: Flow::Normal,
            exits: 0,
            returned: Value::Never,
            yielded: None,
            started,
            steps_before,
            outer: None,
            breaks: Vec::new(),
            handed_back: Vec::new(),
            globals: Vec::new(),
            nonlocals: Vec::new(),
        });
    }

    /// Where the run started. None between runs.
    pub fn base(&self) -> Option<ItemId> {
        self.frames.first().map(|frame| frame.home)
    }

    /// The project's functions that are open, outermost first.
    pub fn functions(&self) -> impl Iterator<Item = ItemId> {
        self.frames.iter().filter_map(|frame| frame.function)
    }
}
