//! The trace that a run is making, and what it must remember between commands.

use std::rc::Rc;

use crate::base::source::Span;
use crate::infer::domain::{Builder, Client, Presence, Value};
use crate::trace::{Cause, Guard, Trace};

#[derive(Default)]
pub(crate) struct Recorder {
    pub trace: Trace,
    /// How many commands have been sent.
    pub calls: u32,
    /// The arms that lead to the current point.
    pub guards: Vec<Guard>,
    /// The branches and loops that are open: when each began, and how often its inside runs.
    pub regions: Vec<(u64, Presence)>,
    /// The calls whose replies were changed in place.
    pub changed_replies: Vec<u32>,
    /// The identities of the parts of them that were.
    pub changed_parts: Vec<u64>,
    pub builders: Vec<Rc<Builder>>,
    pub losses: Vec<Loss>,
    /// The keys of locks, which the lock itself removes.
    pub released: Vec<Value>,
    /// The literals that each instance's text form is made of.
    pub rendered: Vec<(u64, Span)>,
    /// The origins of the symbols that are being turned into a pattern.
    pub unfolding: Vec<u64>,
    pub script: Option<Invocation>,
    /// The connection that a transcript is typed into.
    pub terminal: Option<Rc<Client>>,
    pub is_locked: bool,
}

/// A gap, with the keys that reach it still as values.
pub(crate) struct Loss {
    pub span: Span,
    pub cause: Cause,
    pub keys: Vec<Value>,
}

/// The script that is running.
#[derive(Clone)]
pub(crate) struct Invocation {
    pub site: Span,
    pub client: Rc<Client>,
}
