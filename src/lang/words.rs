//! Finds identifiers in text without parsing it.

use std::collections::BTreeMap;
use std::hash::Hasher;

use memchr::memmem;
use rustc_hash::FxHasher;

const IS_WORD_BYTE: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < 256 {
        table[byte] = (byte as u8).is_ascii_alphanumeric() || byte == b'_' as usize || byte >= 0x80;
        byte += 1;
    }
    table
};

#[inline]
pub(crate) fn is_word_byte(byte: u8) -> bool {
    IS_WORD_BYTE[byte as usize]
}

/// Calls `visit` with each word and its offset.
pub(crate) fn each_word<'a>(text: &'a str, mut visit: impl FnMut(&'a str, usize)) {
    let mut start = None;
    // Word boundaries are found 64 bytes at a time, which saves a mispredicted branch per byte run.
    for (block, bytes) in text.as_bytes().chunks(64).enumerate() {
        let mask = bytes.iter().enumerate().fold(0u64, |mask, (at, &byte)| mask | u64::from(is_word_byte(byte)) << at);
        let mut edges = mask ^ (mask << 1 | u64::from(start.is_some()));
        while edges != 0 {
            let at = block * 64 + edges.trailing_zeros() as usize;
            edges &= edges - 1;
            match start.take() {
                Some(from) => visit(&text[from..at], from),
                None => start = Some(at),
            }
        }
    }
    if let Some(from) = start {
        visit(&text[from..], from);
    }
}

/// Offsets at which `word` stands alone.
pub(crate) fn occurrences<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = usize> + 'a {
    let bytes = text.as_bytes();
    memmem::find_iter(bytes, word.as_bytes()).filter(move |&at| {
        let joins_left = at > 0 && is_word_byte(bytes[at - 1]);
        !word.is_empty() && !joins_left && !bytes.get(at + word.len()).is_some_and(|&byte| is_word_byte(byte))
    })
}

pub(crate) fn mentions(text: &str, word: &str) -> bool {
    // Setting up the vectorised search costs more than a plain one over a line or two.
    const SHORT_BYTES: usize = 1024;
    (text.len() > SHORT_BYTES || text.contains(word)) && occurrences(text, word).next().is_some()
}

/// The word that `text` starts with; empty if there is none.
pub(crate) fn first_word(text: &str) -> &str {
    &text[..text.bytes().take_while(|&byte| is_word_byte(byte)).count()]
}

/// The word that `text` ends with; empty if there is none.
pub(crate) fn last_word(text: &str) -> &str {
    &text[text.len() - text.bytes().rev().take_while(|&byte| is_word_byte(byte)).count()..]
}

/// The lower-case parts of `snake_case` or `camelCase`.
pub(crate) fn name_parts(name: &str) -> Vec<String> {
    let mut parts = vec![String::new()];
    let mut after_lower = false;
    for character in name.chars() {
        if !character.is_alphanumeric() || (after_lower && character.is_uppercase()) {
            parts.push(String::new());
        }
        after_lower = character.is_lowercase();
        if let Some(part) = parts.last_mut().filter(|_| character.is_alphanumeric()) {
            part.extend(character.to_lowercase());
        }
    }
    parts.retain(|part| !part.is_empty());
    parts
}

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

    proptest! {
        #![proptest_config(crate::testing::seeded(256))]

        #[test]
        fn words_are_those_of_a_plain_split(text in "[ab_é .(\n]{0,200}") {
            let mut found = Vec::new();
            each_word(&text, |word, _| found.push(word));
            let expected: Vec<_> = text.split([' ', '.', '(', '\n']).filter(|word| !word.is_empty()).collect();
            prop_assert_eq!(found, expected);
        }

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

    #[test]
    fn names_split_at_underscores_and_capitals() {
        assert_eq!(name_parts("_holdMs"), ["hold", "ms"]);
        assert_eq!(name_parts("KEY_PREFIX"), ["key", "prefix"]);
    }
}
