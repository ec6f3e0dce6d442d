//! Finds the few patterns among many that may overlap one and share a word with it.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::{Part, Pattern};

pub(crate) struct PatternIndex<'p> {
    /// The text that each starts with, sorted, and the same for the ends, read backwards.
    starts: Vec<(Vec<u8>, usize)>,
    ends: Vec<(Vec<u8>, usize)>,
    by_word: FxHashMap<&'p [u8], Vec<usize>>,
    word_lengths: BTreeSet<usize>,
}

impl<'p> PatternIndex<'p> {
    pub fn new(patterns: impl Iterator<Item = &'p Pattern>) -> Self {
        let mut index =
            Self { starts: Vec::new(), ends: Vec::new(), by_word: FxHashMap::default(), word_lengths: BTreeSet::new() };
        for (position, pattern) in patterns.enumerate() {
            index.starts.push((start_of(pattern), position));
            index.ends.push((end_of(pattern), position));
            for word in pattern.words() {
                index.by_word.entry(word.as_bytes()).or_default().push(position);
                index.word_lengths.insert(word.len());
            }
        }
        index.starts.sort_unstable();
        index.ends.sort_unstable();
        index
    }

    /// The positions, in order, of all whose ends agree with this pattern's and one of whose words is in its text, and
    /// of some others.
    pub fn near(&self, pattern: &Pattern) -> Vec<usize> {
        let pieces = pattern
            .words()
            .flat_map(|word| self.word_lengths.range(..=word.len()).flat_map(|&it| word.as_bytes().windows(it)));
        let with_word: Vec<_> = pieces.filter_map(|piece| self.by_word.get(piece)).collect();
        let sides = [agreeing(&self.starts, &start_of(pattern)), agreeing(&self.ends, &end_of(pattern))];
        let size = |runs: &[&[(Vec<u8>, usize)]]| runs.iter().map(|run| run.len()).sum::<usize>();
        let side = if size(&sides[0]) <= size(&sides[1]) { &sides[0] } else { &sides[1] };
        let mut found: Vec<_> = match size(side) <= with_word.iter().map(|it| it.len()).sum() {
            true => side.iter().copied().flatten().map(|(_, position)| *position).collect(),
            false => with_word.into_iter().flatten().copied().collect(),
        };
        found.sort_unstable();
        found.dedup();
        found
    }
}

/// The runs of sorted texts that a text starts with, and the run of those that start with it.
fn agreeing<'s>(sorted: &'s [(Vec<u8>, usize)], text: &[u8]) -> Vec<&'s [(Vec<u8>, usize)]> {
    let run = |length: usize| {
        let rest = &sorted[sorted.partition_point(|(other, _)| other[..] < text[..length])..];
        &rest[..rest.partition_point(|(other, _)| {
            other[..] == text[..length] || length == text.len() && other.starts_with(text)
        })]
    };
    (0..=text.len()).map(run).collect()
}

fn start_of(pattern: &Pattern) -> Vec<u8> {
    if let Some(Part::Text(text)) = pattern.parts.first() { text.clone().into_bytes() } else { Vec::new() }
}

fn end_of(pattern: &Pattern) -> Vec<u8> {
    if let Some(Part::Text(text)) = pattern.parts.last() { text.bytes().rev().collect() } else { Vec::new() }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::base::testing::seeded(256))]

        #[test]
        fn it_misses_none_that_a_look_at_all_would_find(texts in prop::collection::vec(r"([abé:]|\{x\}){0,6}", 1..12)) {
            let patterns: Vec<_> = texts.iter().map(|text| Pattern::parse(text).unwrap()).collect();
            let index = PatternIndex::new(patterns.iter());
            for (own, (position, other)) in patterns.iter().flat_map(|own| patterns.iter().enumerate().map(move |it| (own, it))) {
                let shares_word = other.words().any(|word| own.texts().any(|text| text.contains(word)));
                prop_assert!(!(shares_word && own.ends_agree(other)) || index.near(own).contains(&position));
            }
        }
    }
}
