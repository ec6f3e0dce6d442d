//! Collects the distinct alternatives of several values. Every branch and every call on a choice comes through here.

use smallvec::SmallVec;

use super::value::Value;

pub(super) struct Union {
    /// It is given back as it is if nothing is added, so that later comparisons find the very same value.
    first: Value,
    others: SmallVec<[Value; 8]>,
    seen: Identities,
}

impl Union {
    pub fn of(first: Value) -> Self {
        let mut seen = Identities::default();
        if first.alternatives().iter().all(|it| seen.insert(it.identity())) {
            return Self { first, others: SmallVec::new(), seen };
        }
        let mut union = Self { first: Value::Never, others: SmallVec::new(), seen: Identities::default() };
        union.add(first);
        union
    }

    pub fn len(&self) -> usize {
        self.seen.all.len()
    }

    pub fn add(&mut self, value: Value) {
        if let Value::Choice(alternatives) = &value {
            self.others.extend(alternatives.iter().filter(|it| self.seen.insert(it.identity())).cloned());
        } else if self.seen.insert(value.identity()) {
            self.others.push(value);
        }
    }

    pub fn finish(mut self) -> Value {
        match (self.first.alternatives(), &mut self.others[..]) {
            ([only], []) => only.clone(),
            (_, []) => self.first,
            ([], [only]) => std::mem::take(only),
            (first, others) => {
                Value::Choice(first.iter().cloned().chain(others.iter_mut().map(std::mem::take)).collect())
            }
        }
    }
}

#[derive(Default)]
pub(super) struct Identities {
    all: SmallVec<[u64; 32]>,
    /// One bit for each identity, which spares most new ones the search through all.
    marks: [u64; 16],
}

impl Identities {
    /// Whether it is new.
    pub fn insert(&mut self, identity: u64) -> bool {
        let (marks, bit) = (&mut self.marks[(identity >> 6) as usize % 16], 1 << (identity % 64));
        let is_new = *marks & bit == 0 || !self.all.contains(&identity);
        *marks |= bit;
        if is_new {
            self.all.push(identity);
        }
        is_new
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::base::testing::seeded(256))]

        #[test]
        fn a_union_keeps_the_first_of_each_value_in_order(lists in prop::collection::vec(prop::collection::vec(0..99i64, 2..60), 1..5)) {
            let mut choices = lists.iter().map(|list| Value::Choice(list.iter().copied().map(Value::int).collect()));
            let mut union = Union::of(choices.next().unwrap());
            choices.for_each(|choice| union.add(choice));
            let (mut expected, mut seen) = (lists.concat(), std::collections::BTreeSet::new());
            expected.retain(|&number| seen.insert(number));
            prop_assert_eq!(union.finish().alternatives().iter().filter_map(Value::as_int).collect::<Vec<_>>(), expected);
        }
    }
}
