//! The abstract interpreter. It evaluates the IR of any language, and steps into the functions that it is told to follow.

mod assign;
mod attributes;
mod calls;
mod collections;
mod construct;
mod decorators;
mod deferred;
mod engine;
mod entry;
mod expressions;
mod flow;
mod functions;
mod known;
mod methods;
mod narrowing;
mod operators;
mod parameters;
mod queries;
mod sightings;
mod text;

pub(super) use self::engine::Engine;
use self::known::Known;
pub(super) use self::known::{Answer, Group, Lineage, Query};
use crate::base::source::Span;
use crate::index::{Program, Search};
use crate::infer::eval::FollowPolicy;
use crate::infer::state::{Heap, Leads, LooseClients, Memo, Run};
use crate::project::config::Wrapper;
use crate::trace::Sighting;

/// Everything that a run depends on. None of it changes while an interpreter lives.
#[derive(Clone, Copy)]
pub(crate) struct Facts<'p> {
    pub search: &'p Search<'p>,
    pub wrappers: &'p [Wrapper],
    pub policy: FollowPolicy,
    pub leads: &'p Leads,
    pub loose_clients: &'p LooseClients,
}

pub(crate) struct Interpreter<'p> {
    pub program: &'p Program,
    pub search: &'p Search<'p>,
    pub facts: Facts<'p>,
    pub run: Run,
    pub heap: Heap,
    memo: Memo,
    pub known: Known,
    /// The line whose calls are to be described, and what has been seen there.
    watched: Option<(Span, Vec<Sighting>)>,
}

pub(crate) fn engine(facts: Facts<'_>) -> impl Engine<'_> {
    let (run, heap, memo, known) = Default::default();
    Interpreter { program: facts.search.program(), search: facts.search, facts, run, heap, memo, known, watched: None }
}
