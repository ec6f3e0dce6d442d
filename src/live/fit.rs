//! Finds the size of a collection's elements without reading one: the size at which the model gives what was measured.

use std::collections::BTreeMap;

use super::Subject;
use super::record::Record;
use crate::project::statistics::Measurement;
use crate::redis::cost::{Data, Item, Model, Shape};

const LONGEST_ELEMENT: u64 = 64 << 20;

/// Fits the members of a List, Set or Sorted Set, or the values of a Hash that has one kind of run-time field.
pub(super) fn element_size(measurement: &mut Measurement, subject: Subject, records: &[&Record], model: Model) {
    let mut shape = subject.key.estimate(&subject.analysis.schema).shape;
    shape.key_bytes = subject.key.pattern.fixed_bytes() + measurement.placeholder_bytes.iter().sum::<u64>();
    match (&shape.data, &subject.key.fields[..]) {
        (Data::Hash(_), [field]) if field.name.as_literal().is_none() => {
            measurement.field_bytes.extend(fit(shape, records, model).map(|bytes| (field.name.to_string(), bytes)));
        }
        (Data::List { .. } | Data::Set { .. } | Data::Zset { .. }, _) => {
            measurement.value_bytes = fit(shape, records, model);
        }
        _ => {}
    }
}

fn fit(mut shape: Shape, records: &[&Record], model: Model) -> Option<u64> {
    // An integer is packed, so its digits cannot be told from its cost.
    if matches!(element(&mut shape.data)?.0, Item::Int(_)) {
        return None;
    }
    // Each key is priced at its own length, since the encoding depends on it. The price and the measurement both treat
    // the key as alone in its database, so that the tables cancel out.
    let (mut keys, mut measured) = (BTreeMap::<_, f64>::new(), 0.0);
    for (record, length, bytes) in records.iter().filter_map(|it| Some((it, it.length?, it.bytes_alone?))) {
        *keys.entry((length, record.expires == Some(true))).or_default() += record.weight;
        measured += bytes * record.weight;
    }
    let mut priced_at = |bytes: u64| -> f64 {
        let price = |(&(length, expires), weight): (&(u64, bool), &f64)| {
            let (item, count) = element(&mut shape.data)?;
            (*item, *count, shape.expires, shape.count) = (Item::Text(bytes), length, expires, 1);
            Some(model.price_one(&shape).ok()?.total() as f64 * weight)
        };
        keys.iter().map(price).sum::<Option<f64>>().unwrap_or(f64::INFINITY)
    };
    let above = first_size(|bytes| priced_at(bytes) >= measured);
    let (over, under) = (priced_at(above), priced_at(above - 1));
    let nearest = if above > 1 && measured - under < over - measured { under } else { over };
    // Size classes make a range of sizes cost the same. Take its middle.
    let first = first_size(|bytes| priced_at(bytes) >= nearest);
    let last = first_size(|bytes| priced_at(bytes) > nearest) - 1;
    (!keys.is_empty() && last + 1 < LONGEST_ELEMENT).then(|| first.midpoint(last).max(1))
}

/// The least size that passes a test which all larger ones pass too.
fn first_size(mut passes: impl FnMut(u64) -> bool) -> u64 {
    let (mut low, mut high) = (1, LONGEST_ELEMENT);
    while low < high {
        let middle = low.midpoint(high);
        (low, high) = if passes(middle) { (low, middle) } else { (middle + 1, high) };
    }
    low
}

fn element(data: &mut Data) -> Option<(&mut Item, &mut u64)> {
    match data {
        Data::List { item, count } | Data::Set { member: item, count } | Data::Zset { member: item, count } => {
            Some((item, count))
        }
        Data::Hash(fields) => fields.first_mut().map(|field| (&mut field.value, &mut field.count)),
        _ => None,
    }
}
