//! Carries offsets between the text that was analysed and a buffer that has been edited since.

use std::time::Duration;

use similar::TextDiff;

use crate::base::source::shared_ends;

/// Past this the diff is coarser, which only makes places less exact.
const DIFF_TIME_LIMIT: Duration = Duration::from_millis(50);

/// The stretches that both texts share, in order. The first starts both texts, and may be empty.
pub(super) struct Drift(Vec<Shared>);

struct Shared {
    old: usize,
    new: usize,
    length: usize,
}

impl Drift {
    pub fn between(old: &str, new: &str) -> Self {
        let mut drift = Self(vec![Shared { old: 0, new: 0, length: 0 }]);
        if old == new {
            drift.share(0, 0, old.len());
            return drift;
        }
        let diff = TextDiff::configure().timeout(DIFF_TIME_LIMIT).diff_lines(old, new);
        let (mut old_at, mut new_at) = (0, 0);
        for operation in diff.ops() {
            let mut before: Vec<_> = diff.old_slices()[operation.old_range()].iter().map(|it| it.len()).collect();
            let mut after: Vec<_> = diff.new_slices()[operation.new_range()].iter().map(|it| it.len()).collect();
            // Lines can be compared one with one only if none was added or removed.
            if before.len() != after.len() {
                (before, after) = (vec![before.iter().sum()], vec![after.iter().sum()]);
            }
            for (old_length, new_length) in before.into_iter().zip(after) {
                let (old_end, new_end) = (old_at + old_length, new_at + new_length);
                let (head, tail) = shared_ends(&old[old_at..old_end], &new[new_at..new_end]);
                drift.share(old_at, new_at, head);
                drift.share(old_end - tail, new_end - tail, tail);
                (old_at, new_at) = (old_end, new_end);
            }
        }
        drift
    }

    fn share(&mut self, old: usize, new: usize, length: usize) {
        if length > 0 {
            self.0.push(Shared { old, new, length });
        }
    }

    /// Where something that started at this analysed offset starts now. Deleted text maps to where it was.
    pub fn start(&self, offset: usize) -> usize {
        self.carry(offset, self.0.partition_point(|it| it.old <= offset))
    }

    /// The same for an end, which stays before text that was typed just after it.
    pub fn end(&self, offset: usize) -> usize {
        self.carry(offset, self.0.partition_point(|it| it.old < offset))
    }

    fn carry(&self, offset: usize, following: usize) -> usize {
        let shared = &self.0[following.saturating_sub(1)];
        shared.new + (offset - shared.old).min(shared.length)
    }

    /// The analysed offset of a place in the buffer. None inside text that was typed since.
    pub fn back(&self, offset: usize) -> Option<usize> {
        let shared = &self.0[self.0.partition_point(|it| it.new <= offset) - 1];
        (offset <= shared.new + shared.length).then(|| shared.old + offset - shared.new)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_place_between_two_edits_keeps_its_text() {
        let (old, new) = ("one\nf(key)\nthree\n", "if (\none\nf(a, key)\nthree(\n");
        let (drift, key) = (Drift::between(old, new), old.find("key").unwrap());
        assert_eq!(&new[drift.start(key)..drift.end(key + 3)], "key");
        assert_eq!(drift.back(new.find("key").unwrap()), Some(key));
        assert_eq!(drift.back(2), None);
    }

    proptest! {
        #[test]
        fn offsets_land_on_characters(old in "[aéè😀\r\n]{0,12}", new in "[aéè😀\r\n]{0,12}") {
            let drift = Drift::between(&old, &new);
            for at in (0..=old.len()).filter(|&at| old.is_char_boundary(at)) {
                prop_assert!(new.is_char_boundary(drift.start(at)) && new.is_char_boundary(drift.end(at)));
            }
            for at in (0..=new.len()).filter(|&at| new.is_char_boundary(at)) {
                prop_assert!(drift.back(at).is_none_or(|back| old.is_char_boundary(back)));
            }
        }
    }
}
