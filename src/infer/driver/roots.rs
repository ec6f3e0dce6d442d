//! Runs one root. What comes of it depends only on the program and on the leads that its interpreter was given.

use std::collections::BTreeSet;
use std::mem::take;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::nearness::Nearness;
use crate::base::Name;
use crate::base::source::Span;
use crate::infer::domain::Value;
use crate::infer::eval::InContext;
use crate::infer::interp::Engine;
use crate::infer::limits::{HEAVY_STEPS, LAST_HOPS, MAX_INDIRECT_CALLERS, WRAPPER_NODES};
use crate::infer::redis;
use crate::infer::state::{GivenClient, Loss, Observations, Opening};
use crate::ir::{Item, ItemId, ItemKind};
use crate::redis::pattern::Pattern;
use crate::trace::{Cause, Gap, Trace};

#[derive(Clone, PartialEq, Eq)]
pub(super) struct Root {
    pub item: ItemId,
    /// For a file, the top-level statements to run.
    pub statements: BTreeSet<u32>,
}

#[derive(Default)]
pub(super) struct Outcome {
    pub trace: Arc<Trace>,
    /// For each access, the function that the root called to get there, unless that is its own code.
    pub routes: Vec<Option<ItemId>>,
    /// These four hold outermost functions, sorted. See [`Observations`].
    pub entered: Vec<ItemId>,
    pub effective: Vec<ItemId>,
    pub passed_over: Vec<ItemId>,
    pub cut_offs: Vec<ItemId>,
    pub gaps: Vec<Gap>,
    pub released: Vec<Pattern>,
    pub apart: Vec<(Span, ItemId)>,
    pub opening: Option<Opening>,
    pub is_heavy: bool,
    /// Whether it used up its steps.
    pub is_long: bool,
}

/// Where a root has put what may be a client, or may hold one.
#[derive(Clone, Default)]
pub(super) struct Carried {
    pub result: Nearness,
    pub is_decorator: bool,
    /// The client that it took many steps to make, and did nothing else with.
    pub given: Option<GivenClient>,
    /// The class or file, and the name in it.
    pub stores: Vec<(ItemId, Name, Nearness)>,
    /// The attributes of things of unknown type, each with its position among the root's loose stores.
    pub loose: Vec<(usize, Name, Nearness)>,
    /// The paths outside the project that it has shown to be clients.
    pub outside: Vec<Name>,
}

/// The engine must be in a run of its own for this root.
pub(super) fn evaluate(engine: &mut dyn Engine, root: &Root) -> Value {
    if root.item.is_file() { run_body(engine, root) } else { engine.run_root(root.item) }
}

/// Evaluates a root, and turns what it did into plain data.
pub(super) fn run(engine: &mut dyn Engine, root: &Root) -> (Outcome, Carried) {
    let (program, result, root) = (engine.program(), evaluate(engine, root), root.item);
    redis::finish_builders(engine);
    if engine.run().is_abandoned() {
        engine.cut_trace(program.item(root).span, Cause::Steps, Vec::new());
    }
    let carried = carried(engine, &result);
    let losses = take(&mut engine.recorder().losses).into_iter();
    let gaps = losses.map(|Loss { span, cause, keys }| Gap { span, cause, keys: patterns(engine, &keys) });
    let gaps = gaps.filter(|gap| !gap.cause.needs_key() || !gap.keys.is_empty()).collect();
    let released = take(&mut engine.recorder().released);
    let released = patterns(engine, &released);

    let outermost = |mut functions: Vec<ItemId>| {
        // A function is listed once for each call, and finding its outermost costs more than sorting.
        functions.sort_unstable();
        functions.dedup();
        let mut functions: Vec<_> = functions.into_iter().map(|function| program.outermost(function)).collect();
        functions.sort();
        functions.dedup();
        functions.shrink_to_fit();
        functions
    };
    let Observations { entered, effective, routes, passed_over, cut_offs, apart, open, is_plainly_open, .. } =
        take(engine.observations());
    let [entered, effective, passed_over, cut_offs] = [entered, effective, passed_over, cut_offs].map(outermost);
    let callees = || routes.iter().flatten().chain(&cut_offs).filter_map(|&callee| engine.leads().opening(callee));
    let is_direct = routes
        .iter()
        .zip(&engine.run().recorder.trace.accesses)
        .any(|(route, access)| route.is_none() && access.is_open);
    let hops = if is_direct { 1 } else { callees().map(|opening| opening.hops).min().unwrap_or(0) + 1 };
    let indirection = match is_plainly_open {
        _ if hops >= LAST_HOPS && program.traits_of(root).nodes > WRAPPER_NODES => MAX_INDIRECT_CALLERS + 1,
        true => 0,
        false => callees().map(|opening| opening.indirection).filter(|&depth| depth > 0).min().unwrap_or(0) + 1,
    };
    let hops = hops.min(LAST_HOPS);
    let opening =
        (open != 0).then_some(Opening { inputs: open, hops, indirection: indirection.min(MAX_INDIRECT_CALLERS + 1) });
    let is_heavy = engine.run().steps > HEAVY_STEPS && routes.iter().any(Option::is_some) || !apart.is_empty();
    let trace = Some(take(&mut engine.recorder().trace)).filter(|trace| !trace.accesses.is_empty()).unwrap_or_default();
    (
        Outcome {
            trace: Arc::new(trace),
            routes,
            entered,
            effective,
            passed_over,
            cut_offs,
            gaps,
            released,
            apart,
            opening,
            is_heavy,
            is_long: engine.run().is_out_of_steps(),
        },
        carried,
    )
}

/// Runs the top-level statements that matter, and every assignment to a name that is assigned more than once.
fn run_body(engine: &mut dyn Engine, root: &Root) -> Value {
    let (file, chosen) = (root.item, &root.statements);
    let mut assigned: FxHashMap<&str, usize> = FxHashMap::default();
    engine.program().children(file).for_each(|(_, item)| *assigned.entry(&item.name).or_default() += 1);
    let is_wanted = |(id, item): &(ItemId, &Item)| {
        chosen.contains(&id.index) || item.kind == ItemKind::Assignment && assigned[item.name.as_str()] > 1
    };
    let statements: Vec<_> = engine.program().children(file).filter(is_wanted).map(|(id, _)| id).collect();
    engine.run_statements(file, &statements);
    Value::None
}

fn carried(engine: &mut dyn Engine, result: &Value) -> Carried {
    let Observations { notes, loose_stores, .. } = engine.observations();
    let (stores, loose) = (take(&mut notes.stores), take(loose_stores));
    let mut nearness = |value: Value| Some(Nearness::of(engine, &value)).filter(Nearness::is_possible);
    let stores = stores.into_iter().filter_map(|(owner, name, value)| Some((owner, name, nearness(value)?))).collect();
    let loose =
        loose.into_iter().enumerate().filter_map(|(at, (name, value))| Some((at, name, nearness(value)?))).collect();
    // A decorator may reach Redis itself, or hand a client to what it wraps.
    let is_decorator = matches!(result, Value::Function(_))
        && (engine.observations().has_passed_client || !engine.recorder().trace.accesses.is_empty());
    let is_costly = engine.run().steps > HEAVY_STEPS
        && engine.recorder().trace.accesses.is_empty()
        && engine.observations().cut_offs.is_empty();
    Carried {
        given: GivenClient::of(result).filter(|_| is_costly),
        result: Nearness::of(engine, result),
        is_decorator,
        stores,
        loose,
        outside: take(&mut engine.observations().outside_clients),
    }
}

fn patterns(engine: &mut dyn Engine, keys: &[Value]) -> Vec<Pattern> {
    keys.iter().flat_map(|key| redis::render(engine, key)).map(|it| it.pattern).filter(Pattern::has_text).collect()
}
