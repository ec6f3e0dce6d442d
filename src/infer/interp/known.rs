//! What has been worked out about names, classes and fields, kept so that it is worked out once.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Interpreter;
use super::queries::{Asked, Queries, Question};
use crate::base::Name;
use crate::base::source::FileId;
use crate::index::WordHash;
use crate::infer::domain::{Fields, Symbol, Value, hash};
use crate::infer::eval::InContext;
use crate::infer::state::{Changes, Heap, Memo, Mode, Notes};
use crate::ir::ItemId;
use crate::redis::pattern::Nature;
use crate::trace::Cause;

#[derive(Default)]
pub(crate) struct Known {
    pub queries: Queries<Query, Answer>,
    pub classes: KnownClasses,
    /// The methods of each name that may make a key, as a file sees them.
    pub key_methods: FxHashMap<(FileId, Name), Rc<[ItemId]>>,
    /// The only class that stores a field of each name, if there is just one.
    pub field_owners: FxHashMap<(FileId, Name), Option<ItemId>>,
    pub memo: Memo,
    heap: Heap,
    /// The instances of the present root.
    private_heap: Heap,
    /// The steps of all lookups so far.
    pub steps: u64,
    has_started_again: bool,
}

impl Known {
    /// Whether what it holds may depend on which roots it has been used for.
    pub fn depends_on_order(&self) -> bool {
        self.has_started_again || self.queries.has_large_cycle
    }

    /// Frees what only the root that has just run could use.
    pub fn forget_root(&mut self) {
        self.queries.forget_private();
        self.private_heap = Heap::default();
    }

    /// Forgets what rests on leads that have changed, and adds it to the changes. False if it had to forget everything.
    pub fn revise(&mut self, changes: &mut Changes) -> bool {
        // Who has used the tables of classes is not noted, since bases hardly ever depend on leads.
        let has_same_bases = !self.queries.revise(changes).iter().any(|query| matches!(query, Query::Lineage(_)));
        if !has_same_bases {
            *self = Known { steps: self.steps, has_started_again: true, ..Known::default() };
        }
        has_same_bases
    }
}

/// What follows from the lineages, without running any code.
#[derive(Default)]
pub(crate) struct KnownClasses {
    pub members: FxHashMap<(ItemId, WordHash), Option<ItemId>>,
    /// What the symbol of each field is called, and whether it is a setting.
    pub labels: FxHashMap<(ItemId, WordHash), (Name, Nature)>,
    /// By the hash of the classes.
    pub groups: FxHashMap<(u64, WordHash), Rc<[Group]>>,
    pub storers: FxHashMap<(ItemId, Name), Rc<[ItemId]>>,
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

/// A question that is answered by running code.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Query {
    /// What a scope binds to a name.
    Member(ItemId, WordHash),
    /// What the functions of a file assign to one of its names.
    Global(ItemId, WordHash),
    Lineage(ItemId),
    Family(ItemId),
    /// What a function or statement stores and passes, given the class of its receiver.
    Survey(ItemId, Option<ItemId>),
    /// What a class stores in a field.
    Field(ItemId, WordHash),
    /// What the symbols of one origin stand for.
    Origin(u64),
    /// What a call that was put off gives: when that was, and what the call was given.
    Deferred {
        created: u64,
        given: u64,
        is_private: bool,
    },
}

impl Question for Query {
    /// A run that is repeated on other leads can put off another call at the same moment.
    fn is_transient(&self) -> bool {
        matches!(self, Query::Deferred { .. })
    }

    fn is_private(&self) -> bool {
        matches!(self, Query::Deferred { is_private: true, .. })
    }
}

#[derive(Clone)]
pub(crate) enum Answer {
    Value(Option<Value>),
    Lineage(Rc<Lineage>),
    Family(Rc<[ItemId]>),
    Notes(Rc<Notes>),
    /// The query is waiting for itself.
    Circular,
    TooDeep,
}

impl Interpreter<'_> {
    /// The answer to a query, which `find` works out in a run of its own if it is not known.
    pub fn answer(&mut self, query: Query, home: ItemId, mode: Mode, find: impl FnOnce(&mut Self) -> Answer) -> Answer {
        match self.known.queries.ask(&query) {
            Asked::Known(answer) => answer,
            Asked::Circular => Answer::Circular,
            Asked::TooDeep => Answer::TooDeep,
            Asked::Opened => {
                let is_private = query.is_private();
                let (answer, run) = self.separately(query, home, mode, |this| {
                    this.run.is_private = is_private;
                    find(this)
                });
                self.known.steps += run.steps;
                self.known.queries.close(answer.clone());
                answer
            }
        }
    }

    /// The same for a value. None if there is none, or if it is being looked for already.
    pub fn value_of(
        &mut self,
        query: Query,
        home: ItemId,
        mode: Mode,
        find: impl FnOnce(&mut Self) -> Option<Value>,
    ) -> Option<Value> {
        let id = hash(&query);
        match self.answer(query, home, mode, |this| Answer::Value(find(this))) {
            Answer::Value(value) => value,
            Answer::TooDeep => Some(Symbol { cut: Some(Cause::Nesting), ..Symbol::new(id, "value") }.into()),
            _ => None,
        }
    }

    pub fn new_fields(&mut self) -> Rc<Fields> {
        if self.run.is_private { &mut self.known.private_heap } else { &mut self.known.heap }.new_fields()
    }

    /// What `find` gives, and whether that rests only on complete answers, so that it can be kept.
    pub fn with_certainty<T>(&mut self, find: impl FnOnce(&mut Self) -> T) -> (T, bool) {
        let doubts = self.known.queries.doubts;
        (find(self), self.known.queries.doubts == doubts)
    }
}
