//! A store's contents while changes are tried on them.

use super::StorePlan;
use crate::redis::cost::{Data, Field, Item, Limits, Model, Price, Shape};
use crate::redis::pattern::Pattern;

#[derive(Clone)]
pub(super) struct Draft {
    pub model: Model,
    /// One for each line of the plan.
    pub entries: Vec<Entry>,
    /// How many keys there are of each [`table_class`].
    keys_by_class: [u64; 4],
}

#[derive(Clone)]
pub(super) struct Entry {
    pub pattern: Pattern,
    /// Empty once the keys are merged into another entry. Several where they differ, as buckets do.
    pub shapes: Vec<Shape>,
    /// The lines whose data it holds.
    pub lines: Vec<usize>,
}

impl Entry {
    /// The shape of all its keys, if they are alike.
    pub fn shape(&self) -> Option<&Shape> {
        if let [shape] = self.shapes.as_slice() { Some(shape) } else { None }
    }
}

impl Draft {
    pub fn of(plan: &StorePlan) -> Self {
        let entries = plan.lines.iter().enumerate().map(|(position, line)| Entry {
            pattern: line.key.pattern.clone(),
            shapes: Vec::from_iter((line.bytes() > 0).then(|| line.estimate.shape.clone())),
            lines: vec![position],
        });
        let entries: Vec<_> = entries.collect();
        let mut keys_by_class = [0; 4];
        for shape in entries.iter().flat_map(|entry| &entry.shapes) {
            keys_by_class[table_class(shape)] += shape.count;
        }
        Self { model: plan.store.model, entries, keys_by_class }
    }

    pub fn with_limits(&self, limits: Limits) -> Self {
        Self { model: Model { limits, ..self.model }, ..self.clone() }
    }

    fn shapes(&self) -> Vec<Shape> {
        self.entries.iter().flat_map(|entry| entry.shapes.iter().cloned()).collect()
    }

    /// What each entry costs.
    pub fn bytes(&self) -> Option<Vec<u64>> {
        let mut prices = self.model.price(&self.shapes()).ok()?.into_iter();
        let of_entry = |entry: &Entry| prices.by_ref().take(entry.shapes.len()).map(|price| price.total()).sum();
        Some(self.entries.iter().map(of_entry).collect())
    }

    /// What these entries cost, and what the whole store saves if `after` takes their place. None if it saves nothing.
    ///
    /// Other keys matter only through the tables that they share, so a few stand-ins replace them and a trial takes
    /// constant time.
    pub fn try_replacing(&self, entries: &[usize], after: &[Shape]) -> Option<(u64, u64)> {
        let before: Vec<_> = entries.iter().flat_map(|&entry| self.entries[entry].shapes.iter().cloned()).collect();
        let mut others = self.keys_by_class;
        before.iter().for_each(|shape| others[table_class(shape)] -= shape.count);
        let stand_ins: Vec<_> = others.into_iter().enumerate().map(|(class, count)| stand_in(class, count)).collect();
        let own_and_whole = |own: &[Shape]| {
            let prices = self.model.price(&[own, &stand_ins].concat()).ok()?;
            let sum = |prices: &[Price]| prices.iter().map(Price::total).sum::<u64>();
            Some((sum(&prices[..own.len()]), sum(&prices)))
        };
        let ((own_before, whole_before), (own_after, whole_after)) =
            own_and_whole(&before).zip(own_and_whole(after))?;
        let saving = whole_before.saturating_sub(whole_after);
        // Removing keys can halve a shared table. That counts towards the saving, but is too fragile to justify a
        // change alone, so the keys themselves must also get smaller.
        (saving > 0 && own_after < own_before).then(|| (own_before.max(own_after + saving), saving))
    }

    /// Puts the keys of all these entries in the first of them.
    pub fn replace(&mut self, entries: &[usize], pattern: Pattern, shapes: Vec<Shape>) {
        let mut lines = Vec::new();
        for &entry in entries {
            lines.append(&mut self.entries[entry].lines);
            for shape in std::mem::take(&mut self.entries[entry].shapes) {
                self.keys_by_class[table_class(&shape)] -= shape.count;
            }
        }
        shapes.iter().for_each(|shape| self.keys_by_class[table_class(shape)] += shape.count);
        if let Some(&first) = entries.first() {
            self.entries[first] = Entry { pattern, shapes, lines };
        }
    }
}

const EXPIRES: usize = 1;
const FIELDS_EXPIRE: usize = 2;

/// Which of a database's expiry tables list these keys.
fn table_class(shape: &Shape) -> usize {
    let fields_expire = matches!(&shape.data, Data::Hash(fields) if fields.iter().any(|it| it.expires && it.count > 0));
    usize::from(shape.expires) * EXPIRES + usize::from(fields_expire) * FIELDS_EXPIRE
}

fn stand_in(class: usize, count: u64) -> Shape {
    let digit = Item::Int(1);
    let data = match class & FIELDS_EXPIRE {
        0 => Data::String(digit),
        _ => Data::Hash(vec![Field { name: digit, value: digit, count: 1, expires: true }]),
    };
    Shape { count, key_bytes: 1, expires: class & EXPIRES != 0, data }
}
