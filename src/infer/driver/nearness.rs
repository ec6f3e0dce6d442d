//! How near a value is to a client, in a form that holds no value and so can leave its thread.

use crate::clients::Library;
use crate::infer::domain::{Callable, Value};
use crate::infer::eval::{Depth, InContext};
use crate::infer::guess;
use crate::infer::interp::Engine;
use crate::infer::state::Leads;
use crate::ir::ItemId;

/// How many more hops away the users of a value are, if it is a carrier.
#[derive(Clone, Default)]
pub(super) struct Nearness {
    /// By the leads that the run was given.
    known: Option<u8>,
    /// What it would be if one of these items were a carrier.
    hopes: Vec<(ItemId, u8)>,
}

impl Nearness {
    pub fn of(engine: &mut dyn Engine, value: &Value) -> Self {
        let mut nearness = Self::default();
        nearness.add(engine, value);
        nearness
    }

    /// A carrier that this round has found counts at once, which saves a round.
    pub fn distance(&self, latest: &Leads) -> Option<u8> {
        let fulfilled = self.hopes.iter().filter(|(item, _)| latest.carriers.contains(item));
        fulfilled.map(|&(_, distance)| distance).chain(self.known).min()
    }

    pub fn is_possible(&self) -> bool {
        self.known.is_some() || !self.hopes.is_empty()
    }

    fn add(&mut self, engine: &mut dyn Engine, value: &Value) {
        let language = engine.language();
        let is_client = |value: &Value| match value {
            Value::Client(_) | Value::Builder(_) | Value::Script(..) => Some(()),
            Value::External(path) => Library::of_path(language, path)?.export(path.rsplit('.').next()?).map(drop),
            _ => None,
        };
        for value in value.alternatives() {
            match value {
                Value::Object(object) | Value::Class(object) => {
                    let lineage = engine.lineage(object.class);
                    self.add_items(engine, &lineage.classes, u8::from(matches!(value, Value::Object(_))));
                }
                Value::Function(callable) => match &**callable {
                    Callable::Closure(closure) => self.add_items(engine, closure.item.as_slice(), 0),
                    Callable::Method(receiver, ..) | Callable::Partial(receiver, ..) => {
                        self.known = is_client(receiver).map(|()| 0).or(self.known)
                    }
                },
                Value::Symbol(symbol)
                    if symbol.inputs != 0 && symbol.declared.is_none() && guess::names_client(&symbol.name) =>
                {
                    self.known = Some(0)
                }
                Value::Symbol(symbol) if symbol.declared.is_some() && !engine.is_declared_collection(symbol) => {
                    let instances = engine.resolve(Depth::Class, value).filter(|it| it.as_symbol().is_none());
                    self.add(engine, &instances);
                }
                other => self.known = other.find(1, &is_client).map(|()| 0).or(self.known),
            }
        }
    }

    fn add_items(&mut self, engine: &dyn Engine, items: &[ItemId], distance: u8) {
        if items.iter().any(|&item| engine.leads().is_carrier(item)) {
            self.known = Some(self.known.map_or(distance, |known| known.min(distance)));
        } else {
            self.hopes.extend(items.iter().map(|&item| (item, distance)));
        }
    }
}
