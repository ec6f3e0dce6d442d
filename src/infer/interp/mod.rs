//! The abstract interpreter. It evaluates the IR of any language, and steps into the functions that it is told to follow.

mod assign;
mod attributes;
mod buffers;
mod builders;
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
mod probe;
mod queries;
mod sightings;
mod text;

pub(super) use self::engine::Engine;

pub(super) use self::known::{Answer, Group, Known, Lineage, Query};
use crate::base::source::Span;
use crate::index::{Program, Search};
use crate::infer::domain::Value;
use crate::infer::eval::FollowPolicy;
use crate::infer::state::{Leads, LooseClients, Run};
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
    pub known: &'p mut Known,
    /// The line whose calls are to be described, and what has been seen there.
    watched: Option<(Span, Vec<Sighting>)>,
    /// The expression whose value is wanted, and what it has been so far.
    probe: Option<(Span, Value)>,
}

/// What is `known` must have been found on the same facts, or have been revised since.
pub(crate) fn engine<'p>(facts: Facts<'p>, known: &'p mut Known) -> impl Engine<'p> {
    Interpreter {
        program: facts.search.program(),
        search: facts.search,
        facts,
        run: Run::default(),
        known,
        watched: None,
        probe: None,
    }
}
