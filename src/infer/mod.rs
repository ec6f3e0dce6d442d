//! The abstract interpreter, which turns the IR of any language into accesses to keys.

mod assign;
mod attributes;
mod builder;
mod caches;
mod calls;
mod classes;
mod client;
mod collections;
mod construct;
mod directive;
mod documents;
mod economy;
mod edit;
mod eval;
mod flow;
mod foreign;
mod fresh;
mod machine;
mod methods;
mod names;
mod naming;
mod numbers;
mod options;
mod outcomes;
mod pending;
mod protocols;
mod reach;
mod receivers;
mod record;
mod render;
mod resolve;
mod revise;
mod roots;
mod script;
mod search;
mod slots;
mod survey;
mod symbol;
mod text;
mod types;
mod value;

use crate::trace::*;
pub(crate) use edit::Edit;
pub(crate) use naming::is_config as is_config_name;
pub(crate) use reach::is_seed;
pub(crate) use revise::Exploration;

use crate::index::Program;
use crate::project::config::Wrapper;

#[derive(Clone, Copy)]
pub(crate) struct Settings<'a> {
    pub wrappers: &'a [Wrapper],
    /// Runs every function of every file, where the default is to follow names outward from Redis code.
    pub is_eager: bool,
    /// Polled between roots; once it is true, the result is incomplete and meant to be thrown away.
    pub is_cancelled: &'a (dyn Fn() -> bool + Sync),
}

/// Given an earlier exploration and the edit since, the result is quick and provisional.
pub(crate) fn infer(
    program: &Program,
    settings: Settings,
    earlier: Option<(Exploration, Edit)>,
) -> (Inference, Exploration) {
    let layout = search::Layout::of(program);
    let mut machine = machine::Machine::new(program, &layout, settings);
    let full_steps = earlier.as_ref().map(|(exploration, _)| exploration.steps);
    let mut explorer = match earlier {
        Some((exploration, edit)) => exploration.resume(&mut machine, &edit),
        None => roots::Explorer::seeded(&mut machine),
    };
    let steps = explorer.explore(&mut machine);
    (explorer.inference(&machine), Exploration::of(explorer, &mut machine, full_steps.unwrap_or(steps)))
}
