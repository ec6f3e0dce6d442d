//! The price of one key or one element, which is all that can be said where there is no count.

use super::estimate::{ASSUMED_KEYS, ELEMENTS, Estimate, VALUE_SIZE};
use super::{Key, KeyField};
use crate::base::wording::listed;
use crate::redis::commands::DataType;
use crate::redis::cost::{Data, Field, Item, Model, Shape};
use crate::redis::pattern::{Hole, Nature, Part};

/// What one more of something takes.
#[derive(Clone)]
pub(crate) struct UnitPrice {
    pub bytes: u64,
    /// The part of `bytes` that is text of unknown length.
    pub guessed_bytes: u64,
    /// Such as "`order_id`" or "new member".
    pub unit: String,
    /// Whether it is that of a collection with one element, for want of its length.
    pub is_least: bool,
}

impl Key {
    /// The price of one key, or of one element if it is a lone collection.
    pub fn unit_price(&self, model: &Model, estimate: &Estimate) -> Option<UnitPrice> {
        if estimate.lacks_elements() {
            return self.element_price(model, estimate).map(|(price, _)| price);
        }
        let value = if let Data::String(value) = estimate.shape.data { Some(value) } else { None };
        let is_least = estimate.assumed.contains(&ELEMENTS);
        let shape = if is_least { self.with_one_element(&estimate.shape) } else { estimate.shape.clone() };
        Some(UnitPrice {
            is_least,
            bytes: each(model.price_one(&shape).ok()?.total(), shape.count),
            guessed_bytes: guessed(value, estimate),
            unit: self.unit().unwrap_or("key".to_owned()),
        })
    }

    fn with_one_element(&self, shape: &Shape) -> Shape {
        let mut shape = shape.clone();
        match &mut shape.data {
            Data::List { count, .. }
            | Data::Set { count, .. }
            | Data::Zset { count, .. }
            | Data::Stream { entries: count, .. } => *count = 1,
            Data::Hash(fields) => {
                let known = self.fields.iter().map(KeyField::count).chain(std::iter::repeat(None));
                fields.iter_mut().zip(known).for_each(|(field, count)| field.count = count.unwrap_or(1));
            }
            Data::String(_) | Data::Json { .. } => {}
        }
        shape
    }

    /// The price of one element of a long collection, and the shape that shows it.
    pub fn element_price(&self, model: &Model, estimate: &Estimate) -> Option<(UnitPrice, Shape)> {
        let mut shape = Shape { count: 1, ..estimate.shape.clone() };
        let mut name_bytes = 0;
        let value = match &mut shape.data {
            Data::List { count, item } | Data::Set { count, member: item } | Data::Zset { count, member: item } => {
                *count = ASSUMED_KEYS;
                Some(*item)
            }
            Data::Stream { entries, fields } => {
                *entries = ASSUMED_KEYS;
                if let [only] = fields[..] { Some(only.value) } else { None }
            }
            Data::Hash(fields) => {
                let growing = self.fields.iter().position(|field| field.count().is_none()).unwrap_or(0);
                *fields = vec![Field { count: ASSUMED_KEYS, ..*fields.get(growing)? }];
                let is_uncertain = |field: &KeyField| field.name.holes().any(|hole| hole.bytes.is_none());
                name_bytes = if self.fields.get(growing).is_none_or(is_uncertain) { fields[0].name.bytes() } else { 0 };
                Some(fields[0].value)
            }
            Data::String(_) | Data::Json { .. } => return None,
        };
        // To write a field or a member that is there already adds nothing.
        let unit = match self.data_type? {
            DataType::Hash => "new field",
            DataType::Set | DataType::Zset => "new member",
            _ => "entry",
        };
        let bytes = each(model.price_one(&shape).ok()?.total(), ASSUMED_KEYS);
        let guessed_bytes = guessed(value, estimate) + name_bytes;
        Some((UnitPrice { bytes, guessed_bytes, unit: unit.to_owned(), is_least: false }, shape))
    }

    /// What each of its keys stands for. None for a single key, which a prefix from the settings does not multiply.
    pub fn unit(&self) -> Option<String> {
        let after_prefix = self.pattern.parts().iter().skip_while(|part| match part {
            Part::Text(text) => !text.contains(char::is_alphabetic),
            Part::Hole(hole) => hole.nature == Nature::Config,
        });
        let holes: Vec<&Hole> =
            after_prefix.filter_map(|it| if let Part::Hole(hole) = it { Some(hole) } else { None }).collect();
        let counting = holes.iter().filter(|hole| hole.nature != Nature::Config || !self.is_family());
        let mut names: Vec<_> = counting.map(|hole| format!("`{}`", hole.name)).collect();
        names.dedup();
        (!names.is_empty()).then(|| listed(&names))
    }
}

pub(crate) fn each(bytes: u64, count: u64) -> u64 {
    (bytes as f64 / count.max(1) as f64).round() as u64
}

fn guessed(value: Option<Item>, estimate: &Estimate) -> u64 {
    match value {
        Some(Item::Text(bytes)) if estimate.assumed.contains(&VALUE_SIZE) => bytes,
        _ => 0,
    }
}
