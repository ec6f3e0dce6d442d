//! The entries of lists and maps, some of which may be missing or stand for many.

use std::cell::RefCell;

use super::union::Identities;
use super::value::Value;
use crate::infer::limits::MAX_ENTRIES;

/// The entries of a list, tuple, set or map.
pub(crate) struct Sequence {
    /// When it was made, by the heap's clock.
    pub created: u64,
    pub entries: RefCell<Vec<Entry>>,
}

#[derive(Clone)]
pub(crate) struct Entry {
    pub key: Value,
    pub value: Value,
    pub presence: Presence,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Presence {
    Once,
    Maybe,
    Many(Option<u64>),
}

impl Entry {
    pub fn item(value: Value, presence: Presence) -> Self {
        Self { key: Value::Never, value, presence }
    }
}

impl Presence {
    /// The presence of something that has `inner` within a thing that has `self`.
    pub fn and(self, inner: Presence) -> Presence {
        match (self, inner) {
            (Presence::Once, other) | (other, Presence::Once) => other,
            (Presence::Maybe, Presence::Maybe) => Presence::Maybe,
            (Presence::Many(Some(a)), Presence::Many(Some(b))) => Presence::Many(a.checked_mul(b)),
            _ => Presence::Many(None),
        }
    }
}

impl Sequence {
    pub fn snapshot(&self) -> Vec<Entry> {
        self.entries.borrow().clone()
    }

    /// An item of a tuple whose items have names.
    pub fn item_named(&self, name: &str) -> Option<Value> {
        let entries = self.entries.borrow();
        entries
            .iter()
            .find(|entry| entry.key.as_literal().is_some_and(|key| key == name))
            .map(|entry| entry.value.clone())
    }

    pub fn is_exact(&self) -> bool {
        self.entries.borrow().iter().all(|entry| entry.presence == Presence::Once)
    }
}

/// One list for several alternatives: by position if they are alike, else everything as optional.
pub(crate) fn align(lists: Vec<Vec<Entry>>) -> Vec<Entry> {
    let shortest = lists.iter().map(Vec::len).min().unwrap_or(0);
    let is_placed = |at: &usize| lists.iter().all(|list| list[*at].presence == Presence::Once);
    let shared = (0..shortest).take_while(is_placed).count();
    let placed = (0..shared)
        .map(|at| Entry::item(Value::any_of(lists.iter().map(|list| list[at].value.clone())), Presence::Once));
    let mut entries: Vec<_> = placed.collect();
    let mut seen = Identities::default();
    for entry in lists.iter().flat_map(|list| &list[shared..]).take(MAX_ENTRIES) {
        if seen.insert(entry.value.identity()) {
            entries.push(Entry { presence: entry.presence.and(Presence::Maybe), ..entry.clone() });
        }
    }
    entries
}

/// The item at a position, counted from the end if that is negative; without one, any item.
pub(crate) fn item_at(entries: &[Entry], position: Option<i64>) -> Option<Value> {
    let mut ordered: Vec<_> = entries.iter().collect();
    if position.is_some_and(|position| position < 0) {
        ordered.reverse();
    }
    let placed = ordered.iter().take_while(|entry| entry.presence == Presence::Once).count();
    let candidates = match position.map(|position| if position < 0 { !position } else { position } as usize) {
        Some(at) if at < placed => &ordered[at..=at],
        Some(_) => &ordered[placed..],
        None => &ordered[..],
    };
    (!candidates.is_empty()).then(|| Value::any_of(candidates.iter().map(|entry| entry.value.clone())))
}

pub(crate) fn sliced(mut entries: Vec<Entry>, bounds: [Option<Option<i64>>; 2]) -> Vec<Entry> {
    let placed = entries.iter().take_while(|entry| entry.presence == Presence::Once).count();
    let length = entries.len();
    let place = |bound: Option<Option<i64>>, absent: usize| match bound {
        None => Some(absent),
        Some(Some(at)) if at >= 0 && (at as usize <= placed || placed == length) => Some((at as usize).min(length)),
        Some(Some(at)) if at < 0 && placed == length => Some(length.saturating_sub(at.unsigned_abs() as usize)),
        _ => None,
    };
    match (place(bounds[0], 0), place(bounds[1], length)) {
        (Some(start), Some(stop)) => entries.drain(start..stop.max(start)).collect(),
        _ => {
            entries.into_iter().map(|entry| Entry { presence: entry.presence.and(Presence::Maybe), ..entry }).collect()
        }
    }
}

/// The item at a position, if nothing before it may be missing.
pub(crate) fn nth(items: &[Entry], position: usize) -> Option<Value> {
    let is_placed = items.get(..=position)?.iter().all(|item| item.presence == Presence::Once);
    is_placed.then(|| items[position].value.clone())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// 0, 1, perhaps 2, then 3.
    fn entries() -> Vec<Entry> {
        let presences = [Presence::Once, Presence::Once, Presence::Maybe, Presence::Once];
        (0..).zip(presences).map(|(number, presence)| Entry::item(Value::int(number), presence)).collect()
    }

    fn candidates(position: Option<i64>) -> Vec<i64> {
        item_at(&entries(), position).unwrap().alternatives().iter().filter_map(Value::as_int).collect()
    }

    #[test]
    fn a_position_is_certain_only_before_the_first_optional_entry() {
        assert_eq!(
            [Some(1), Some(2), Some(-1), None].map(candidates),
            [vec![1], vec![2, 3], vec![3], vec![0, 1, 2, 3]]
        );
        assert!(nth(&entries(), 1).is_some() && nth(&entries(), 3).is_none());
    }

    #[test]
    fn a_slice_with_an_uncertain_end_may_hold_any_entry() {
        assert_eq!(sliced(entries(), [Some(Some(1)), None]).len(), 3);
        let uncertain = sliced(entries(), [None, Some(Some(-1))]);
        assert_eq!(uncertain.iter().map(|entry| entry.presence).collect::<Vec<_>>(), [Presence::Maybe; 4]);
    }

    #[test]
    fn nested_loops_multiply_and_a_branch_in_a_loop_has_no_count() {
        assert_eq!(Presence::Many(Some(3)).and(Presence::Many(Some(4))), Presence::Many(Some(12)));
        assert_eq!(Presence::Many(Some(3)).and(Presence::Maybe), Presence::Many(None));
    }
}
