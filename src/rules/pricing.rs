//! The cost line of a finding: its figures, and what they rest on. With no count, it gives the price of one.

use super::context::Context;
use crate::base::wording::{bytes, counted, listed};
use crate::keyspace::Key;
use crate::keyspace::estimate::{self, ASSUMED_KEYS, Basis, Estimate};
use crate::keyspace::unit_price::{UnitPrice, each};
use crate::redis::cost::{Data, Model, Shape};
use crate::rules::finding::Cost;

impl Context<'_> {
    /// What keys cost now and after a change. None if the change saves nothing.
    pub fn saving(&self, key: &Key, now: &[Estimate], after: &[Shape], change: &str) -> Option<Cost> {
        let model = self.store(key).model;
        let (before, after) = (total(&model, &shapes_of(now))?, total(&model, after)?);
        let figures = match unit_of(key, now) {
            Some((unit, count)) => {
                let saved = bytes(each(before.saturating_sub(after), count));
                format!("{saved} less for each {unit}, {change}")
            }
            None => format!("{} now, {} {change}", bytes(before), bytes(after)),
        };
        (after < before).then(|| cost(&model, key, now, (before, Some(after)), figures, true))
    }

    /// The same for one key whose shape is changed.
    pub fn saving_if(&self, key: &Key, change: &str, reshape: impl FnOnce(&mut Shape)) -> Option<Cost> {
        let now = key.estimate(self.schema);
        let mut after = now.shape.clone();
        reshape(&mut after);
        self.saving(key, &[now], &[after], change)
    }

    /// What keys with no TTL cost.
    pub fn leak(&self, keys: &[&Key]) -> Option<Cost> {
        let is_removed = keys.iter().all(|key| key.evidence.clean_up.ends_key());
        self.present_cost(keys, if is_removed { ", until it is deleted" } else { ", never freed" })
    }

    /// What keys cost as they are. `remark` follows the figure.
    pub fn present_cost(&self, keys: &[&Key], remark: &str) -> Option<Cost> {
        let key = keys.first().filter(|key| key.data_type.is_some() || key.type_name().is_none())?;
        let model = self.store(key).model;
        let now: Vec<_> = keys.iter().map(|key| key.estimate(self.schema)).collect();
        let before = total(&model, &shapes_of(&now))?;
        let figures = match (&now[..], unit_of(key, &now)) {
            ([only], unit) if unit.is_some() || only.lacks_elements() => {
                let price = key.unit_price(&model, only)?;
                let whole =
                    cost(&model, key, &now, (before, None), in_words(&price) + remark, price.guessed_bytes == 0);
                let is_complete = price.is_least || only.lacks_elements();
                return Some(if is_complete {
                    Cost { summary: summary(&model, &price, remark), ..whole }
                } else {
                    whole
                });
            }
            (_, Some((unit, count))) => format!("{} for each {unit}", bytes(each(before, count))),
            (_, None) => bytes(before),
        };
        Some(cost(&model, key, &now, (before, None), figures + remark, true))
    }

    /// What more elements add to a collection. The figures are for a million of them.
    pub fn growth(&self, key: &Key) -> Option<Cost> {
        let (model, estimate) = (self.store(key).model, key.estimate(self.schema));
        let (price, shape) = key.element_price(&model, &estimate)?;
        Some(Cost {
            bytes: total(&model, &[shape])?,
            after_bytes: None,
            count: ASSUMED_KEYS,
            assumed: estimate.assumed.into_iter().filter(|what| *what == estimate::VALUE_SIZE).collect(),
            summary: summary(&model, &price, ""),
        })
    }
}

/// What one key stands for, and how many of them the estimates hold, unless that number is known.
fn unit_of(key: &Key, estimates: &[Estimate]) -> Option<(String, u64)> {
    let count = estimates.iter().map(|it| it.shape.count).max()?;
    match estimates.first()?.count_basis {
        Basis::Assumed => Some((key.unit().unwrap_or("key".to_owned()), count)),
        // A setting or a kind with no known values is priced as one value, and may take several.
        Basis::Singleton | Basis::Placeholders
            if key.pattern.holes().any(|hole| hole.count.is_none()) && count == 1 =>
        {
            Some((key.unit()?, count))
        }
        _ => None,
    }
}

fn in_words(price: &UnitPrice) -> String {
    let figure = bytes(price.bytes.saturating_sub(price.guessed_bytes));
    match (price.is_least, price.guessed_bytes) {
        (true, _) => format!("about {figure} for each {}, and more with each further element", price.unit),
        (false, 0) => format!("{figure} for each {}", price.unit),
        (false, _) => format!("{figure} plus its contents for each {}", price.unit),
    }
}

/// For a price that says by itself what is not known.
fn summary(model: &Model, price: &UnitPrice, remark: &str) -> String {
    format!("{}{remark} ({})", in_words(price), model.release.label())
}

fn shapes_of(estimates: &[Estimate]) -> Vec<Shape> {
    estimates.iter().map(|estimate| estimate.shape.clone()).collect()
}

fn total(model: &Model, shapes: &[Shape]) -> Option<u64> {
    Some(model.price(shapes).ok()?.iter().map(|price| price.total()).sum())
}

/// `holds_values` says whether the figures include the values, whose assumed size must then be stated.
fn cost(
    model: &Model,
    key: &Key,
    now: &[Estimate],
    (bytes, after_bytes): (u64, Option<u64>),
    figures: String,
    holds_values: bool,
) -> Cost {
    let mut assumed: Vec<_> = now.iter().flat_map(|estimate| estimate.assumed.iter().copied()).collect();
    assumed.sort_unstable();
    assumed.dedup();
    let Some(largest) = now.iter().max_by_key(|estimate| estimate.shape.count) else {
        return Cost { bytes, after_bytes, count: 0, assumed, summary: figures };
    };
    let count = largest.shape.count;
    let keys = if now.len() > 1 { format!("{} of each", counted(count, "key")) } else { counted(count, "key") };
    let basis = match largest.count_basis {
        _ if unit_of(key, now).is_some() => None,
        Basis::Singleton | Basis::Assumed => Some(keys),
        Basis::Declared => Some(format!("{keys}, as declared")),
        Basis::Measured => Some(format!("{keys}, as measured")),
        Basis::Rate => Some(format!("{keys}, from the declared rate and the TTL")),
        Basis::MonthOfGrowth => Some(format!("{keys}, one month at the declared rate")),
        Basis::Placeholders => Some(format!("{keys}, from the range of the placeholders")),
    };
    let doubtful = now.iter().find(|estimate| estimate.assumed.contains(&estimate::VALUE_SIZE)).unwrap_or(largest);
    let stated = assumed.iter().copied().filter(|&what| holds_values || what != estimate::VALUE_SIZE);
    let grounds: Vec<_> =
        basis.into_iter().chain(assumptions(stated, &doubtful.shape)).chain([model.release.label()]).collect();
    Cost { bytes, after_bytes, count, assumed, summary: format!("{figures} ({})", grounds.join("; ")) }
}

fn assumptions<'w>(assumed: impl Iterator<Item = &'w str>, shape: &Shape) -> Option<String> {
    let value = match &shape.data {
        Data::Json { bytes } => *bytes,
        Data::String(item)
        | Data::List { item, .. }
        | Data::Set { member: item, .. }
        | Data::Zset { member: item, .. } => item.bytes(),
        Data::Hash(fields) | Data::Stream { fields, .. } => fields.iter().map(|field| field.value.bytes()).max()?,
    };
    let described = assumed.filter_map(|what| match what {
        estimate::KEY_SIZE => Some(format!("{}-byte names", shape.key_bytes)),
        estimate::VALUE_SIZE => Some(format!("{value}-byte values")),
        estimate::ELEMENTS => Some(counted(shape.data.elements(), "element")),
        _ => None,
    });
    let described: Vec<_> = described.collect();
    (!described.is_empty()).then(|| format!("assuming {}", listed(&described)))
}
