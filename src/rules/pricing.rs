//! The cost line of a finding: its figures, and what they rest on.

use super::context::Context;
use crate::base::wording::{bytes, counted, listed};
use crate::keyspace::Key;
use crate::keyspace::estimate::{self, ASSUMED_KEYS, Basis, Estimate};
use crate::redis::cost::{Data, Model, Shape};
use crate::rules::finding::Cost;

impl Context<'_> {
    /// What keys cost now and after a change. None if the change saves nothing.
    pub fn saving(&self, key: &Key, now: &[Estimate], after: &[Shape], change: &str) -> Option<Cost> {
        let model = self.store(key).model;
        let shapes: Vec<_> = now.iter().map(|estimate| estimate.shape.clone()).collect();
        let (before, after) = (total(&model, &shapes)?, total(&model, after)?);
        let figures = format!("{} now, {} {change}", bytes(before), bytes(after));
        let saved = bytes(before.saturating_sub(after) / ASSUMED_KEYS);
        let figures = if is_count_assumed(now) {
            format!("{saved} too much for each {}; {figures}", unit_of(key))
        } else {
            figures
        };
        (after < before).then(|| cost(&model, now, before, Some(after), figures))
    }

    /// The same for one key whose shape is changed.
    pub fn saving_if(&self, key: &Key, change: &str, reshape: impl FnOnce(&mut Shape)) -> Option<Cost> {
        let now = key.estimate(self.schema);
        let mut after = now.shape.clone();
        reshape(&mut after);
        self.saving(key, &[now], &[after], change)
    }

    /// What keys cost as they are. `remark` follows the figure.
    pub fn present_cost(&self, keys: &[&Key], remark: &str) -> Option<Cost> {
        let model = self.store(keys.first().filter(|key| key.data_type.is_some() || key.type_name().is_none())?).model;
        let now: Vec<_> = keys.iter().map(|key| key.estimate(self.schema)).collect();
        let before = total(&model, &now.iter().map(|estimate| estimate.shape.clone()).collect::<Vec<_>>())?;
        let figures = match is_count_assumed(&now) {
            true => format!(
                "{} {remark}, for each {}; {} in all",
                bytes(before / ASSUMED_KEYS),
                unit_of(keys[0]),
                bytes(before)
            ),
            false => format!("{} {remark}", bytes(before)),
        };
        Some(cost(&model, &now, before, None, figures))
    }

    /// What a million more elements add to a collection.
    pub fn growth(&self, key: &Key) -> Option<Cost> {
        let model = self.store(key).model;
        let Estimate { mut shape, mut assumed, .. } = key.estimate(self.schema);
        shape.count = 1;
        match &mut shape.data {
            Data::List { count, .. }
            | Data::Set { count, .. }
            | Data::Zset { count, .. }
            | Data::Stream { entries: count, .. } => *count = ASSUMED_KEYS,
            Data::Hash(fields) => {
                let growing = key.fields.iter().position(|field| field.is_unbounded()).unwrap_or(0);
                *fields = vec![crate::redis::cost::Field { count: ASSUMED_KEYS, ..*fields.get(growing)? }];
            }
            Data::String(_) | Data::Json { .. } => return None,
        }
        assumed.retain(|what| *what == estimate::VALUE_SIZE);
        let growth = total(&model, std::slice::from_ref(&shape))?;
        let grounds: Vec<_> = assumptions(&assumed, &shape).into_iter().chain([model.server.to_string()]).collect();
        let summary = format!("grows by {} per million writes ({})", bytes(growth), grounds.join("; "));
        Some(Cost { bytes: growth, after_bytes: None, count: ASSUMED_KEYS, assumed, summary })
    }
}

fn is_count_assumed(estimates: &[Estimate]) -> bool {
    estimates.iter().all(|it| it.count_basis == Basis::Assumed && it.shape.count == ASSUMED_KEYS)
}

/// What one key stands for.
fn unit_of(key: &Key) -> String {
    let mut varying = key.pattern.holes().filter(|hole| hole.varies());
    varying.next().filter(|_| varying.next().is_none()).map_or("key".to_owned(), |hole| format!("`{}`", hole.name))
}

fn total(model: &Model, shapes: &[Shape]) -> Option<u64> {
    Some(model.price(shapes).ok()?.iter().map(|price| price.total()).sum())
}

fn cost(model: &Model, now: &[Estimate], bytes: u64, after_bytes: Option<u64>, figures: String) -> Cost {
    let mut assumed: Vec<_> = now.iter().flat_map(|estimate| estimate.assumed.iter().copied()).collect();
    assumed.sort_unstable();
    assumed.dedup();
    let Some(largest) = now.iter().max_by_key(|estimate| estimate.shape.count) else {
        return Cost { bytes, after_bytes, count: 0, assumed, summary: figures };
    };
    let count = largest.shape.count;
    let keys = if now.len() > 1 { format!("{} of each", counted(count, "key")) } else { counted(count, "key") };
    let basis = match largest.count_basis {
        Basis::Singleton => keys,
        Basis::Declared => format!("{keys}, as declared"),
        Basis::Measured => format!("{keys}, as measured"),
        Basis::Rate => format!("{keys}, from the declared rate and the TTL"),
        Basis::MonthOfGrowth => format!("{keys}, one month at the declared rate"),
        Basis::Placeholders => format!("{keys}, from the range of the placeholders"),
        Basis::Assumed => format!("per million {}, an assumed count", if now.len() > 1 { "of each" } else { "keys" }),
    };
    let doubtful = now.iter().find(|estimate| estimate.assumed.contains(&estimate::VALUE_SIZE)).unwrap_or(largest);
    let grounds: Vec<_> =
        [basis].into_iter().chain(assumptions(&assumed, &doubtful.shape)).chain([model.server.to_string()]).collect();
    Cost { bytes, after_bytes, count, assumed, summary: format!("{figures} ({})", grounds.join("; ")) }
}

fn assumptions(assumed: &[&str], shape: &Shape) -> Option<String> {
    let (value, elements) = match &shape.data {
        Data::String(value) => (value.bytes(), 1),
        Data::Json { bytes } => (*bytes, 1),
        Data::List { item, count } | Data::Set { member: item, count } | Data::Zset { member: item, count } => {
            (item.bytes(), *count)
        }
        Data::Hash(fields) => (
            fields.iter().map(|field| field.value.bytes()).max()?,
            fields.iter().fold(0, |sum, field| field.count.saturating_add(sum)),
        ),
        Data::Stream { fields, entries } => (fields.iter().map(|field| field.value.bytes()).max()?, *entries),
    };
    let described = assumed.iter().filter_map(|what| match *what {
        estimate::KEY_SIZE => Some(format!("{}-byte names", shape.key_bytes)),
        estimate::VALUE_SIZE => Some(format!("{value}-byte values")),
        estimate::ELEMENTS => Some(counted(elements, "element")),
        _ => None,
    });
    let described: Vec<_> = described.collect();
    (!described.is_empty()).then(|| format!("assuming {}", listed(&described)))
}
