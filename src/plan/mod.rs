//! Capacity planning: what each store's keys cost, what that takes to run, and what changes would save.
//!
//! [`Plan::new`] prices the keyspace as it is; [`StorePlan::advice`] and [`StorePlan::capacity`] build on that.

mod advice;
mod capacity;
mod changes;
mod draft;
mod ledger;

pub(crate) use self::advice::{Advice, Change};
pub(crate) use self::capacity::{Budget, Capacity, Runway};
use crate::base::mistake::Mistake;
use crate::keyspace::estimate::{self, Basis, Estimate};
use crate::keyspace::{Key, Keyspace};
use crate::project::config::{Config, Store};
use crate::project::schema::Schema;
use crate::redis::commands::DataType;
use crate::redis::cost::{Model, Price, Release, Shape, TooLarge};

pub(crate) struct Plan<'k> {
    /// Every configured store, in the order of the configuration.
    pub stores: Vec<StorePlan<'k>>,
}

/// The keys of one store, priced together because they share its tables.
pub(crate) struct StorePlan<'k> {
    pub store: &'k Store,
    /// Dearest first. A key that is only read takes no memory, and has no line.
    pub lines: Vec<Line<'k>>,
    keyspace: &'k Keyspace,
    config: &'k Config,
}

pub(crate) struct Line<'k> {
    pub key: &'k Key,
    pub estimate: Estimate,
    pub price: Price,
}

impl<'k> Plan<'k> {
    /// The mistake points at the key that no server could hold.
    pub fn new(keyspace: &'k Keyspace, config: &'k Config, schema: &Schema) -> Result<Self, Mistake> {
        let plan_store = |(position, store): (usize, &'k Store)| {
            let keys: Vec<_> = keyspace.keys.iter().filter(|key| key.store == position && key.is_priced()).collect();
            let estimates: Vec<_> = keys.iter().map(|key| key.estimate(schema)).collect();
            let prices = price_together(&store.model, &keys, &estimates)?;
            let priced = keys.into_iter().zip(estimates).zip(prices);
            let mut lines: Vec<_> = priced.map(|((key, estimate), price)| Line { key, estimate, price }).collect();
            lines.sort_by_key(|line| std::cmp::Reverse(line.bytes()));
            Ok(StorePlan { store, lines, keyspace, config })
        };
        Ok(Self { stores: config.stores.iter().enumerate().map(plan_store).collect::<Result<_, _>>()? })
    }
}

impl StorePlan<'_> {
    /// One copy of the data, as `used_memory` counts it.
    pub fn bytes(&self) -> u64 {
        self.lines.iter().map(Line::bytes).sum()
    }

    /// The part of [`Self::bytes`] that rests on assumed counts.
    pub fn assumed_bytes(&self) -> u64 {
        self.lines.iter().filter(|line| line.has_assumed_count()).map(Line::bytes).sum()
    }

    /// The price of each line on another server with the same settings.
    pub fn on_server(&self, server: Release) -> Result<Vec<Price>, Mistake> {
        let (keys, estimates): (Vec<_>, Vec<_>) =
            self.lines.iter().map(|line| (line.key, line.estimate.clone())).unzip();
        price_together(&self.store.model.on(server), &keys, &estimates)
    }
}

impl Line<'_> {
    pub fn bytes(&self) -> u64 {
        self.price.total()
    }

    /// Whether it may go into a total.
    pub fn is_counted(&self) -> bool {
        self.estimate.is_counted()
    }

    /// How many keys it is priced at, or how many elements if it is a lone collection of unknown length.
    pub fn units(&self) -> (u64, &'static str) {
        let shape = &self.estimate.shape;
        if self.estimate.lacks_elements() {
            (shape.count * shape.data.elements(), "element")
        } else {
            (shape.count, "key")
        }
    }

    pub fn has_assumed_count(&self) -> bool {
        self.estimate.assumed.contains(&estimate::COUNT)
    }

    /// Whether keys are created at a rate and never expire.
    pub fn grows(&self) -> bool {
        self.key.monthly_growth().is_some()
    }

    /// Whether the price is one month's growth, for want of a measured count.
    pub fn is_first_month(&self) -> bool {
        self.estimate.count_basis == Basis::MonthOfGrowth
    }

    /// A key of unknown type is priced as a String.
    pub fn type_name(&self) -> &'static str {
        self.key.data_type.unwrap_or(DataType::String).name()
    }

    pub fn owner(&self) -> Option<&str> {
        self.key.declaration.as_ref()?.owner.as_deref()
    }
}

fn price_together(model: &Model, keys: &[&Key], estimates: &[Estimate]) -> Result<Vec<Price>, Mistake> {
    let shapes: Vec<_> = estimates.iter().map(|estimate| estimate.shape.clone()).collect();
    model.price(&shapes).map_err(|cause| blame(model, keys, &shapes, cause))
}

/// The first key that is too large alone, or else the dearest.
fn blame(model: &Model, keys: &[&Key], shapes: &[Shape], cause: TooLarge) -> Mistake {
    let alone = keys.iter().zip(shapes).map(|(key, shape)| (key, model.price_one(shape)));
    let Some((key, price)) = alone.rev().max_by_key(|(_, price)| price.map_or(u64::MAX, |price| price.total())) else {
        return Mistake::new(Default::default(), cause.to_string());
    };
    let span = key.declaration.as_ref().map_or_else(|| key.home(), |declaration| declaration.span);
    Mistake::new(span, format!("cannot price `{}`: {}", key.pattern, price.err().unwrap_or(cause)))
        .help("check its count, rate, elements and sizes, and those of its placeholders")
}

fn total(model: &Model, shapes: &[Shape]) -> Option<u64> {
    Some(model.price(shapes).ok()?.iter().map(Price::total).sum())
}
