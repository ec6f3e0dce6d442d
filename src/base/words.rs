//! Finds identifiers in text without parsing it.

use memchr::memmem;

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

/// What comes before the last part of `snake_case` or `camelCase`, and that part.
pub(crate) fn split_last_part(name: &str) -> (&str, &str) {
    let name = name.trim_end_matches(|c: char| !c.is_alphanumeric());
    let mut is_before_upper = false;
    for (at, character) in name.char_indices().rev() {
        if !character.is_alphanumeric() || (is_before_upper && character.is_lowercase()) {
            return name.split_at(at + character.len_utf8());
        }
        is_before_upper = character.is_uppercase();
    }
    ("", name)
}

/// All the parts of a name, in lower case.
pub(crate) fn name_parts(name: &str) -> Vec<String> {
    let splits = std::iter::successors(Some(split_last_part(name)), |(before, _)| Some(split_last_part(before)));
    let mut parts: Vec<_> = splits.map(|(_, part)| part.to_lowercase()).take_while(|part| !part.is_empty()).collect();
    parts.reverse();
    parts
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::base::testing::seeded(256))]

        #[test]
        fn words_are_those_of_a_plain_split(text in "[ab_é .(\n]{0,200}") {
            let mut found = Vec::new();
            each_word(&text, |word, _| found.push(word));
            let expected: Vec<_> = text.split([' ', '.', '(', '\n']).filter(|word| !word.is_empty()).collect();
            prop_assert_eq!(found, expected);
        }
    }

    #[test]
    fn names_split_at_underscores_and_capitals() {
        assert_eq!(name_parts("_holdMs"), ["hold", "ms"]);
        assert_eq!(name_parts("KEY_PREFIX"), ["key", "prefix"]);
    }
}
