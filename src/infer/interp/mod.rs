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
mod text;

pub(super) use self::engine::Engine;
use self::known::Known;
pub(super) use self::known::{Answer, Group, Lineage, Question};
use crate::index::{Program, Search};
use crate::infer::eval::FollowPolicy;
use crate::infer::state::{Heap, Leads, Memo, Run};
use crate::project::config::Wrapper;

pub(crate) struct Interpreter<'p> {
    pub program: &'p Program,
    pub search: &'p Search<'p>,
    wrappers: &'p [Wrapper],
    policy: &'p dyn FollowPolicy,
    pub run: Run,
    pub heap: Heap,
    pub leads: Leads,
    memo: Memo,
    pub known: Known,
}

/// An interpreter that knows nothing yet, apart from these leads.
pub(crate) fn engine<'p>(
    search: &'p Search<'p>,
    wrappers: &'p [Wrapper],
    policy: &'p dyn FollowPolicy,
    leads: Leads,
) -> impl Engine<'p> {
    let (run, heap, memo, known) = Default::default();
    Interpreter { program: search.program(), search, wrappers, policy, run, heap, leads, memo, known }
}
