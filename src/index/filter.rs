//! Which files may hold a word, and where a file holds it.

use std::collections::BTreeMap;
use std::hash::Hasher;

use rustc_hash::FxHasher;

use crate::base::words::{each_word, is_word_byte};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct WordHash(u64);

impl WordHash {
    #[inline]
    pub fn of(word: &str) -> Self {
        let mut hasher = FxHasher::default();
        hasher.write(word.as_bytes());
        Self(hasher.finish().wrapping_mul(0x9e37_79b9_7f4a_7c15))
    }

    /// `slots` is a power of two.
    fn slot(self, slots: usize) -> usize {
        (self.0 >> 10) as usize & slots.wrapping_sub(1)
    }

    /// Four bits of one word of the filter.
    fn bits(self) -> u64 {
        [58, 52, 46, 40].iter().fold(0, |bits, shift| bits | 1 << (self.0 >> shift & 63))
    }
}

/// A Bloom filter of a file's words: it may claim a word that is absent, and never denies one that is present.
#[derive(Clone, Default)]
pub(crate) struct WordFilter(std::sync::Arc<[u64]>);

impl WordFilter {
    const TEXT_BYTES_PER_SLOT: usize = 256;

    pub fn of(text: &str) -> Self {
        let mut slots = vec![0; (text.len() / Self::TEXT_BYTES_PER_SLOT + 16).next_power_of_two()];
        let size = slots.len();
        each_word(text, |word, _| {
            let word = WordHash::of(word);
            slots[word.slot(size)] |= word.bits();
        });
        Self(slots.into())
    }

    #[inline]
    pub fn may_hold(&self, word: WordHash) -> bool {
        let slot = self.0.get(word.slot(self.0.len()));
        slot.is_some_and(|slot| slot & word.bits() == word.bits())
    }
}

/// Many filters, laid out so that asking them all about one word reads memory in order.
#[derive(Clone)]
pub(crate) struct FilterTable {
    /// For each size of filter, their positions, and their first slots, then their second ones, and so on.
    sizes: Vec<(Vec<u32>, Vec<u64>)>,
}

impl FilterTable {
    pub fn of(filters: &[WordFilter]) -> Self {
        let mut by_size: BTreeMap<usize, Vec<u32>> = BTreeMap::new();
        for (position, filter) in (0..).zip(filters).filter(|(_, filter)| !filter.0.is_empty()) {
            by_size.entry(filter.0.len()).or_default().push(position);
        }
        let turned = |(size, positions): (usize, Vec<u32>)| {
            let mut slots = vec![0; size * positions.len()];
            for (column, &position) in positions.iter().enumerate() {
                let own = filters[position as usize].0.iter();
                slots[column..].iter_mut().step_by(positions.len()).zip(own).for_each(|(slot, &bits)| *slot = bits);
            }
            (positions, slots)
        };
        Self { sizes: by_size.into_iter().map(turned).collect() }
    }

    /// The positions of the filters that may hold a word, in no order.
    pub fn holders(&self, word: WordHash) -> impl Iterator<Item = u32> {
        let bits = word.bits();
        self.sizes.iter().flat_map(move |(positions, slots)| {
            let row = &slots[word.slot(slots.len() / positions.len()) * positions.len()..];
            positions.iter().zip(row).filter(move |(_, slot)| **slot & bits == bits).map(|(&position, _)| position)
        })
    }
}

/// Where each word of a text is, as chains of the words whose hashes fall together.
pub(crate) struct WordIndex {
    /// Positions in `words` count from 1.
    last: Vec<u32>,
    /// Each word's offset, and the position of the word before it in its chain.
    words: Vec<(u32, u32)>,
}

impl WordIndex {
    const TEXT_BYTES_PER_CHAIN: usize = 32;

    pub fn of(text: &str) -> Self {
        let mut index =
            Self { last: vec![0; (text.len() / Self::TEXT_BYTES_PER_CHAIN).next_power_of_two()], words: Vec::new() };
        each_word(text, |word, at| {
            let chain = index.chain(word);
            index.words.push((at as u32, index.last[chain]));
            index.last[chain] = index.words.len() as u32;
        });
        index
    }

    fn chain(&self, word: &str) -> usize {
        (WordHash::of(word).0 >> 32) as usize & (self.last.len() - 1)
    }

    pub fn find(&self, text: &str, word: &str) -> Vec<usize> {
        let (mut found, mut position) = (Vec::new(), self.last[self.chain(word)]);
        while let Some(&(at, earlier)) = self.words.get((position as usize).wrapping_sub(1)) {
            let rest = text.as_bytes()[at as usize..].strip_prefix(word.as_bytes());
            found
                .extend(rest.filter(|rest| !rest.first().is_some_and(|&byte| is_word_byte(byte))).map(|_| at as usize));
            position = earlier;
        }
        found.reverse();
        found
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::base::words::occurrences;

    proptest! {
        #![proptest_config(crate::base::testing::seeded(256))]

        #[test]
        fn a_table_answers_as_its_filters_do(texts in prop::collection::vec("[ab ]{0,9}", 0..9), word in "[ab]{1,3}") {
            let sized = |(n, text): (usize, &String)| WordFilter::of(&format!("{text}{}", " ".repeat(n % 3 * 5000)));
            let (filters, word): (Vec<_>, _) = (texts.iter().enumerate().map(sized).collect(), WordHash::of(&word));
            let mut found: Vec<_> = FilterTable::of(&filters).holders(word).collect();
            found.sort();
            prop_assert_eq!(found, (0..texts.len() as u32).filter(|&n| filters[n as usize].may_hold(word)).collect::<Vec<_>>());
        }

        #[test]
        fn an_index_finds_what_a_search_does(text in "[ab_é .(\n]{0,400}", word in "[ab]{1,3}") {
            prop_assert_eq!(WordIndex::of(&text).find(&text, &word), occurrences(&text, &word).collect::<Vec<_>>());
        }
    }
}
