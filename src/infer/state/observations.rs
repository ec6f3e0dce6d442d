//! What a run did besides sending commands.

use rustc_hash::FxHashSet;

use crate::base::Name;
use crate::base::source::Span;
use crate::infer::domain::{Argument, Inputs, Value};
use crate::ir::ItemId;

#[derive(Default)]
pub(crate) struct Observations {
    /// Functions that were followed.
    pub entered: Vec<ItemId>,
    /// Functions on the way to an access.
    pub effective: Vec<ItemId>,
    /// For each access, the function that the root called to get there. None where that is the root's own code.
    pub routes: Vec<Option<ItemId>>,
    /// Functions that were not followed.
    pub passed_over: Vec<ItemId>,
    /// Those of them that reach Redis, so that they must stand as roots.
    pub cut_offs: Vec<ItemId>,
    /// The calls of those that are heavy, and do the same alone.
    pub apart: Vec<(Span, ItemId)>,
    /// What each call that reaches Redis was given, as a hash, once the run is out of steps.
    pub contexts: FxHashSet<(ItemId, u64)>,
    pub notes: Notes,
    /// The paths outside the project on which a method was called that only a client has.
    pub outside_clients: Vec<Name>,
    /// Attributes and items given to things of unknown type.
    pub loose_stores: Vec<(Name, Value)>,
    /// The parameters through which the root's callers decide a key's text or a TTL.
    pub open: Inputs,
    /// Whether one of them is that text or TTL itself.
    pub is_plainly_open: bool,
    /// Whether a client was given to a function that is not known.
    pub has_passed_client: bool,
}

/// Where values went, which is what a survey is run for.
#[derive(Default)]
pub(crate) struct Notes {
    /// The class or file, the name and the value.
    pub stores: Vec<(ItemId, Name, Value)>,
    pub calls: Vec<(ItemId, Vec<Argument>)>,
}
