//! One thread's interpreter state. Values never leave it, so each thread works out for itself the lookups that it needs.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::follow_policy::judge;
use super::roots::{self, Carried, Outcome, Root};
use crate::base::Name;
use crate::index::{PackageId, Search};
use crate::infer::eval::InContext;
use crate::infer::interp::{self, Engine, Facts, Known};
use crate::infer::state::{Changes, Leads, LooseClients, Mode, Needs};
use crate::ir::ItemId;
use crate::project::config::Wrapper;

pub(super) struct Runner<'p> {
    pub search: &'p Search<'p>,
    pub wrappers: &'p [Wrapper],
    pub known: Known,
    pub loose: LooseClients,
}

/// A piece of work that has been done.
pub(super) struct Attempt<T> {
    /// None if it panicked.
    pub result: Option<T>,
    pub steps: u64,
    pub needs: Needs,
}

pub(super) type RootRun = Attempt<(Outcome, Carried)>;

/// What a round has changed.
pub(super) struct Revision {
    /// The leads that the round ran on.
    pub leads: Arc<Leads>,
    pub adoptions: Vec<Adoption>,
    pub changes: Changes,
}

/// A new loose client. Each runner gets its own copy by running the root that stores it.
pub(super) struct Adoption {
    pub key: (PackageId, Name),
    pub root: Root,
    /// Among the root's loose stores.
    pub position: usize,
}

impl<'p> Runner<'p> {
    pub fn new(search: &'p Search<'p>, wrappers: &'p [Wrapper]) -> Self {
        Self { search, wrappers, known: Known::default(), loose: LooseClients::default() }
    }

    pub fn engine<'a>(&'a mut self, leads: &'a Leads) -> impl Engine<'a> {
        let Self { search, wrappers, known, loose } = self;
        interp::engine(Facts { search, wrappers, policy: judge, leads, loose_clients: loose }, known)
    }

    /// Does some work in a run of its own, so that a panic in it spoils nothing else.
    pub fn attempt<T>(&mut self, leads: &Leads, item: ItemId, work: impl FnOnce(&mut dyn Engine) -> T) -> Attempt<T> {
        let engine: &mut dyn Engine = &mut self.engine(leads);
        let run = || engine.separately(item, item, Mode::Record, |engine| work(engine));
        let done = catch_unwind(AssertUnwindSafe(run)).inspect_err(|_| engine.recover()).ok();
        let steps = done.as_ref().map_or(0, |(_, run)| run.steps);
        Attempt { result: done.map(|(result, _)| result), steps, needs: engine.take_needs() }
    }

    pub fn run(&mut self, leads: &Leads, root: &Root) -> RootRun {
        let run = self.attempt(leads, root.item, |engine| {
            engine.run_mut().is_private = true;
            roots::run(engine, root)
        });
        self.known.forget_root();
        run
    }

    /// Catches up with a round. Returns its changes, and the lookups that they outdate. None if that is every lookup.
    pub fn revise(&mut self, revision: &Revision) -> Option<Changes> {
        let adopted: Vec<_> = revision
            .adoptions
            .iter()
            .filter_map(|adoption| {
                let stored = |engine: &mut dyn Engine| {
                    roots::evaluate(engine, &adoption.root);
                    engine.observations().loose_stores[adoption.position].1.present()
                };
                Some((adoption.key.clone(), self.attempt(&revision.leads, adoption.root.item, stored).result?))
            })
            .collect();
        self.loose.extend(adopted);
        let mut changes = revision.changes.clone();
        (changes.is_empty() || self.known.revise(&mut changes)).then_some(changes)
    }
}
