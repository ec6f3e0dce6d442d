//! Spreads the roots of a round over threads.
//!
//! A root depends only on the program and the leads, and a lookup is the same whoever asks first, so it does not matter
//! which thread runs what. Where a lookup breaks that promise the crew is *spoilt*, and the work is done on one thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};

use super::exploration::Settings;
use super::roots::Root;
use super::runner::{Revision, RootRun, Runner};
use crate::index::{Program, Search};
use crate::infer::limits::ROOTS_WORTH_THREADS;
use crate::infer::state::{Changes, Leads};

pub(super) struct Crew<'s, 'p> {
    /// That of the thread which leads. It runs roots too.
    pub runner: Runner<'p>,
    is_spoilt: bool,
    settings: Settings<'p>,
    scope: &'s rayon::Scope<'p>,
    helpers: Vec<Helper>,
    /// The other ends of their orders, until there is enough work to start them.
    unstarted: Vec<Receiver<Order>>,
}

struct Helper {
    orders: Sender<Order>,
    /// One that has run no root is never waited for, since the pool may have had no thread for it.
    has_helped: bool,
}

enum Order {
    Run(Arc<Batch>, Sender<Finished>),
    /// The reply is none if the helper's lookups can no longer be trusted.
    Revise(Arc<Revision>, Sender<(usize, Option<Changes>)>),
}

struct Batch {
    leads: Arc<Leads>,
    /// Each with whether a thread has taken it.
    roots: Vec<(Root, AtomicBool)>,
    threads: usize,
}

struct Finished {
    position: usize,
    thread: usize,
    /// None if the analysis was cancelled first.
    run: Option<RootRun>,
}

/// Gives the runner back afterwards, unless the crew was spoilt.
pub(super) fn with_crew<'p>(
    runner: Runner<'p>,
    settings: Settings<'p>,
    threads: usize,
    work: impl FnOnce(&mut Crew),
) -> Option<Runner<'p>> {
    rayon::in_place_scope(|scope| {
        let helper = |(orders, inbox)| (Helper { orders, has_helped: false }, inbox);
        let (helpers, unstarted) = (1..threads).map(|_| helper(channel())).unzip();
        let mut crew = Crew { runner, is_spoilt: false, settings, scope, helpers, unstarted };
        work(&mut crew);
        (!crew.is_spoilt).then_some(crew.runner)
    })
}

impl Crew<'_, '_> {
    pub fn should_stop(&self) -> bool {
        self.is_spoilt || (self.settings.is_cancelled)()
    }

    /// The run of each root, in order. None for those that a cancellation came before.
    pub fn run(&mut self, leads: &Arc<Leads>, roots: Vec<Root>) -> Vec<Option<RootRun>> {
        if roots.len() >= ROOTS_WORTH_THREADS && !self.runner.known.depends_on_order() {
            self.start_helpers();
        }
        let helpers = if self.unstarted.is_empty() && roots.len() > 1 { &self.helpers[..] } else { &[] };
        let roots: Vec<_> = roots.into_iter().map(|root| (root, AtomicBool::new(false))).collect();
        let batch = Arc::new(Batch { leads: leads.clone(), roots, threads: helpers.len() + 1 });
        let (finished, reports) = channel();
        helpers.iter().for_each(|helper| _ = helper.orders.send(Order::Run(batch.clone(), finished.clone())));
        batch.work(&mut self.runner, 0, self.settings, finished);

        let mut reports: Vec<_> = reports.iter().take(batch.roots.len()).collect();
        reports.sort_by_key(|report| report.position);
        for helper in reports.iter().filter_map(|report| report.thread.checked_sub(1)) {
            self.helpers[helper].has_helped = true;
        }
        reports.into_iter().map(|report| report.run).collect()
    }

    /// [`Runner::revise`] on every thread.
    pub fn revise(&mut self, revision: Revision) -> Option<Changes> {
        let (revision, (reply, replies)) = (Arc::new(revision), channel());
        self.helpers.iter().for_each(|helper| _ = helper.orders.send(Order::Revise(revision.clone(), reply.clone())));
        drop(reply);
        let mut changes = self.runner.revise(&revision);
        let busy = self.helpers.iter().filter(|helper| helper.has_helped).count();
        self.is_spoilt |= busy > 0 && self.runner.known.depends_on_order();
        for (_, theirs) in replies.iter().filter(|&(thread, _)| self.helpers[thread - 1].has_helped).take(busy) {
            self.is_spoilt |= theirs.is_none();
            changes.iter_mut().zip(theirs).for_each(|(changes, theirs)| changes.extend(theirs));
        }
        changes
    }

    fn start_helpers(&mut self) {
        let (program, settings) = (self.runner.search.program(), self.settings);
        for (thread, orders) in (1..).zip(self.unstarted.drain(..)) {
            self.scope.spawn(move |_| help(program, settings, thread, orders));
        }
    }
}

fn help(program: &Program, settings: Settings, thread: usize, orders: Receiver<Order>) {
    let search = Search::new(program);
    let mut runner = Runner::new(&search, settings.wrappers);
    for order in orders {
        match order {
            Order::Run(batch, finished) => batch.work(&mut runner, thread, settings, finished),
            Order::Revise(revision, reply) => {
                let changes = runner.revise(&revision).filter(|_| !runner.known.depends_on_order());
                _ = reply.send((thread, changes));
            }
        }
    }
}

impl Batch {
    /// A thread keeps to its own files while it can, since the roots of one file need the same lookups.
    fn work(&self, runner: &mut Runner, thread: usize, settings: Settings, finished: Sender<Finished>) {
        let all = || self.roots.iter().enumerate();
        let own = all().filter(|(_, (root, _))| root.item.file.0 as usize % self.threads == thread);
        for (position, (root, is_taken)) in own.chain(all().rev()) {
            if !is_taken.swap(true, Ordering::Relaxed) {
                let run = (!(settings.is_cancelled)()).then(|| runner.run(&self.leads, root));
                _ = finished.send(Finished { position, thread, run });
            }
        }
    }
}
