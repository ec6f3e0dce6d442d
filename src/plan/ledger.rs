//! Credits each saving to the keys that were changed.
//!
//! Pricing the result afresh would share the database's tables out again, and move the bytes of keys that nobody touched.

use std::cmp::Reverse;

use super::draft::Draft;
use super::{Line, StorePlan};

/// Both lists follow the entries of a [`Draft`].
pub(super) struct Ledger {
    bytes: Vec<u64>,
    is_changed: Vec<bool>,
}

impl Ledger {
    pub fn of(plan: &StorePlan) -> Self {
        Self { bytes: plan.lines.iter().map(Line::bytes).collect(), is_changed: vec![false; plan.lines.len()] }
    }

    /// The first entry takes over the others, as in [`Draft::replace`].
    pub fn credit(&mut self, entries: &[usize], saving: u64) {
        let before: u64 = entries.iter().map(|&entry| std::mem::take(&mut self.bytes[entry])).sum();
        if let Some(&first) = entries.first() {
            (self.bytes[first], self.is_changed[first]) = (before.saturating_sub(saving), true);
        }
    }

    /// The bytes of each line, which add up to the price of the draft.
    pub fn by_line(mut self, draft: &Draft) -> Option<Vec<u64>> {
        self.settle(draft.bytes()?.iter().sum(), draft);
        let mut by_line = vec![0; draft.entries.len()];
        for (entry, bytes) in draft.entries.iter().zip(self.bytes) {
            let sharers = entry.lines.len() as u64;
            for (&line, position) in entry.lines.iter().zip(0..) {
                by_line[line] = bytes / sharers + u64::from(position < bytes % sharers);
            }
        }
        Some(by_line)
    }

    /// Adjusts the entries so that they add up to `total`. They can differ from it by rounding, or because a halved
    /// table saves more than the changed keys cost.
    fn settle(&mut self, total: u64, draft: &Draft) {
        let mut order: Vec<_> = (0..self.bytes.len()).filter(|&it| !draft.entries[it].lines.is_empty()).collect();
        order.sort_by_key(|&entry| Reverse((self.is_changed[entry], self.bytes[entry])));
        let mut booked: u64 = self.bytes.iter().sum();
        for entry in order {
            let others = booked - self.bytes[entry];
            self.bytes[entry] = total.saturating_sub(others);
            booked = others + self.bytes[entry];
        }
    }
}
