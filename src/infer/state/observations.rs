//! What a run did besides sending commands.

use crate::base::Name;
use crate::infer::domain::{Argument, Value};
use crate::ir::ItemId;

#[derive(Default)]
pub(crate) struct Observations {
    /// Functions that were followed to their end.
    pub entered: Vec<ItemId>,
    /// Functions on the way to an access.
    pub effective: Vec<ItemId>,
    /// Functions that were not thought worth following.
    pub passed_over: Vec<ItemId>,
    /// Functions that reach Redis and were not followed, so that they must stand as roots.
    pub cut_offs: Vec<ItemId>,
    pub notes: Notes,
    /// Attributes and items given to things of unknown type.
    pub loose_stores: Vec<(Name, Value)>,
    /// Whether a key's text or a TTL is left to the root's callers.
    pub is_open: bool,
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
