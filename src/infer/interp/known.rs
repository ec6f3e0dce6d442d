//! What has been worked out about names, classes and fields, kept so that it is worked out once.

use std::hash::Hash;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::Name;
use crate::index::{PackageId, WordHash};
use crate::infer::domain::Value;
use crate::infer::state::Notes;
use crate::ir::ItemId;
use crate::redis::pattern::Nature;

#[derive(Default)]
pub(crate) struct Known {
    /// What each scope binds to each name. None also while that is being found.
    pub members: FxHashMap<(ItemId, WordHash), Option<Value>>,
    pub classes: KnownClasses,
    pub sources: KnownSources,
    /// The names whose definitions have been added to the leads' methods.
    pub searched_methods: FxHashSet<(PackageId, Name)>,
    /// The only class that stores a field of each name, if there is just one.
    pub field_owners: FxHashMap<(PackageId, Name), Option<ItemId>>,
}

#[derive(Default)]
pub(crate) struct KnownClasses {
    pub lineages: FxHashMap<ItemId, Rc<Lineage>>,
    pub families: FxHashMap<ItemId, Rc<[ItemId]>>,
    pub members: FxHashMap<(ItemId, WordHash), Option<ItemId>>,
    /// What the symbol of each field is called, and whether it is a setting.
    pub labels: FxHashMap<(ItemId, WordHash), (Name, Nature)>,
    /// By the hash of the classes.
    pub groups: FxHashMap<(u64, WordHash), Rc<[Group]>>,
}

/// A member, or the lack of one, and the classes that share it.
pub(crate) type Group = (Option<ItemId>, Rc<[ItemId]>);

#[derive(Default)]
pub(crate) struct Lineage {
    /// In the order in which members are looked up.
    pub classes: Vec<ItemId>,
    /// Bases from outside the project.
    pub foreign: Vec<Name>,
}

impl Lineage {
    pub fn derives_from(&self, ending: Option<&str>) -> bool {
        ending.is_some_and(|ending| self.foreign.iter().any(|base| base.ends_with(ending)))
    }
}

/// Where the values of fields and parameters come from.
#[derive(Default)]
pub(crate) struct KnownSources {
    /// By function and by the class of its receiver. None while the survey is under way.
    pub notes: FxHashMap<(ItemId, Option<ItemId>), Option<Rc<Notes>>>,
    pub storers: FxHashMap<(ItemId, Name), Rc<[ItemId]>>,
    pub answers: FxHashMap<Question, Answer>,
    /// How often a search has met a cycle or a limit. What is found meanwhile may lack something.
    pub interruptions: u64,
    /// How many symbols are being followed.
    pub hops: usize,
    /// Steps spent on the value that a root is waiting for.
    pub steps: u64,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Question {
    /// What a class stores in a field.
    Field(ItemId, Name),
    /// What the symbols of one origin stand for.
    Origin(u64),
}

#[derive(Default)]
pub(crate) struct Answer {
    pub value: Value,
    pub is_complete: bool,
}
