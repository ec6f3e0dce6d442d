//! A whole exploration, which can be brought up to date after an edit by running again only the roots that met an
//! edited function.
//!
//! What the edit does to the value of a field or a parameter elsewhere is not followed, so that result is provisional.

use std::mem::take;
use std::sync::Arc;

use super::crew::with_crew;
use super::reach::Task;
use super::roots::Outcome;
use super::rounds::Explorer;
use super::runner::Runner;
use crate::base::Name;
use crate::base::source::Span;
use crate::clients::Library;
use crate::index::{Edit, PackageId, Program, Search};
use crate::infer::domain::{Client, Value};
use crate::infer::eval::InContext;
use crate::infer::interp::Engine;
use crate::infer::limits::{INSTANT_STEPS, MAX_THREADS};
use crate::infer::setups;
use crate::infer::state::{LooseClients, Mode};
use crate::ir::{ItemId, ItemKind};
use crate::project::config::Wrapper;
use crate::trace::{Inference, Sighting};

#[derive(Clone, Copy)]
pub(crate) struct Settings<'a> {
    pub wrappers: &'a [Wrapper],
    /// Runs every function of every file, where the default is to follow names outward from Redis code.
    pub is_eager: bool,
    /// A line whose calls are to be described, whether or not they reach Redis.
    pub watched: Option<Span>,
    /// Polled between roots; once it is true, the result is incomplete and meant to be thrown away.
    pub is_cancelled: &'a (dyn Fn() -> bool + Sync),
}

/// What has been learnt about which code reaches Redis, without the values that tie it to one interpreter.
#[derive(Default)]
pub(crate) struct Exploration {
    explorer: Explorer,
    loose_clients: Vec<((PackageId, Name), Library)>,
    /// What the last full run took.
    steps: u64,
}

/// Given an earlier exploration and the edit since, the result is quick and provisional.
pub(crate) fn infer(
    program: &Program,
    settings: Settings,
    earlier: Option<(Exploration, Edit)>,
) -> (Inference, Exploration) {
    let search = &Search::new(program);
    let runner = || Runner::new(search, settings.wrappers);
    let (explorer, mut runner, steps) = match earlier {
        Some((exploration, edit)) => {
            let steps = exploration.steps;
            let (mut explorer, loose) = exploration.resume(&edit);
            let runner = with_crew(Runner { loose, ..runner() }, settings, 1, |crew| explorer.explore(crew));
            (explorer, runner.expect("one thread cannot disagree with itself"), steps)
        }
        None => {
            let settle = |threads| {
                let mut explorer = Explorer::default();
                explorer.reach.seed(search, settings.wrappers, settings.is_eager);
                let runner = with_crew(runner(), settings, threads, |crew| explorer.settle(crew))?;
                let steps = explorer.steps + runner.known.steps;
                Some((explorer, runner, steps))
            };
            let together = settle(rayon::current_num_threads().min(MAX_THREADS));
            together.or_else(|| settle(1)).expect("one thread cannot disagree with itself")
        }
    };
    let leads = &explorer.reach.leads;
    let sightings = settings.watched.map(|line| watch(&mut runner.engine(leads), line)).unwrap_or_default();
    let libraries = setups::find(&mut runner.engine(leads));
    let inference = Inference { sightings, libraries, ..explorer.inference(program) };
    let library = |value: &Value| value.as_client().map(|client| client.library);
    let loose_clients =
        runner.loose.iter().filter_map(|(name, value)| Some((name.clone(), value.find(1, &library)?))).collect();
    (inference, Exploration { explorer, loose_clients, steps })
}

/// Runs the code on a line alone, to see what its methods are called on.
fn watch(engine: &mut dyn Engine, line: Span) -> Vec<Sighting> {
    let program = engine.program();
    engine.watch(line);
    for item in program.items_at(line.file, line.range()).into_iter().map(|item| program.outermost(item)) {
        let home = program.parent(item);
        match program.item(item).kind {
            ItemKind::Function => drop(engine.separately(item, item, Mode::Record, |engine| engine.run_root(item))),
            _ => drop(engine.separately(item, home, Mode::Record, |engine| engine.run_statements(home, &[item]))),
        }
    }
    engine.sightings()
}

impl Exploration {
    /// Whether a full run takes long enough for an editor to want a provisional answer first.
    pub fn is_slow(&self) -> bool {
        self.steps > INSTANT_STEPS
    }

    /// The explorer, with the affected roots in its queue.
    fn resume(self, edit: &Edit) -> (Explorer, LooseClients) {
        let Self { mut explorer, loose_clients, .. } = self;
        let met_edit = |outcome: &Outcome| {
            let mut met = outcome.entered.iter().chain(&outcome.passed_over);
            met.any(|function| edit.before.contains(function))
        };
        let affected = explorer.outcomes.iter().filter(|(_, outcome)| met_edit(outcome));
        let affected: Vec<_> = affected.filter_map(|(&root, _)| edit.item(root)).collect();
        explorer.follow_edit(edit);
        for root in edit.after.iter().copied().chain(affected).map(Task::Function) {
            let hops = explorer.reach.hops.get(&root).copied().unwrap_or(0);
            explorer.reach.push(root, hops);
        }
        (
            explorer,
            loose_clients.into_iter().map(|(name, library)| (name, Value::Client(Client::new(library)))).collect(),
        )
    }
}

impl Explorer {
    fn follow_edit(&mut self, edit: &Edit) {
        let outcomes = take(&mut self.outcomes).into_iter().filter_map(|(root, mut outcome)| {
            let Outcome { entered, effective, passed_over, cut_offs, .. } = &mut outcome;
            [entered, effective, passed_over, cut_offs].into_iter().for_each(|items| *items = moved(take(items), edit));
            outcome.routes.iter_mut().for_each(|route| *route = route.and_then(|callee| edit.item(callee)));
            outcome.apart = outcome
                .apart
                .iter()
                .filter_map(|&(site, callee)| Some((edit.span(site), edit.item(callee)?)))
                .collect();
            outcome.gaps.iter_mut().for_each(|gap| gap.span = edit.span(gap.span));
            if !outcome.trace.accesses.is_empty() {
                outcome.trace = Arc::new(outcome.trace.after_edit(edit));
            }
            Some((edit.item(root)?, outcome))
        });
        self.outcomes = outcomes.collect();
        self.current.clear();
        self.carried.clear();
        self.counted = moved(take(&mut self.counted), edit);
        self.failures.retain(|item| item.file != edit.file);
        self.reach.follow_edit(edit);
    }
}

pub(super) fn moved<C: IntoIterator<Item = ItemId> + FromIterator<ItemId>>(items: C, edit: &Edit) -> C {
    items.into_iter().filter_map(|item| edit.item(item)).collect()
}
