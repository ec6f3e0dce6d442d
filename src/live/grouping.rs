//! Finds the patterns of keys from their names alone.
//!
//! Ids are recognised by their look, and words such as user names by there being many of them in one place.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::forms::{self, BINARY, ID, LONGEST_FIXED_SEGMENT};
use super::record::Record;
use super::tally::Sum;
use crate::redis::pattern::{Hole, Pattern};

/// More distinct words than this in one place are values, not fixed text.
const MOST_FIXED_WORDS: usize = 16;
/// Where one place has many words, a word stays fixed text if at least one key in this many has it.
const COMMON_WORD_SHARE: u64 = 50;
/// At this many forms, the rare ones are joined. That bounds the memory, however many keys there are.
const MOST_FORMS: usize = 20_000;
/// After so many rare words in one place, a word that is new there is rare too.
const FORMS_OF_OPEN_PLACE: u64 = 1_000;
/// Letters that so many ids start with, as in `cache` and then a session's id, are fixed text if they are a word.
const FEWEST_FOR_STEM: u64 = 20;
const SHORTEST_STEM: usize = 3;
/// With fewer keys, nothing shows which of a name's words are fixed.
const FEWEST_TO_SHOW: u64 = 5;
/// A longer text that looks like an id is masked even if all keys share it. A shorter one is a version, such as `v2`.
const LONGEST_VERSION: usize = 3;

/// Keys that no pattern explains, by their forms.
#[derive(Default)]
pub(super) struct Strays {
    groups: FxHashMap<Vec<u8>, Group>,
    scratch: Vec<u8>,
}

struct Group {
    sum: Sum,
    /// How many forms have been joined in it.
    forms: u64,
    /// For each segment, the text that it starts with in all the keys, and whether that is all of it.
    shared: Vec<(Vec<u8>, bool)>,
}

/// A group with the segments of its form.
type Formed = (Vec<Vec<u8>>, Group);

impl Strays {
    pub fn add(&mut self, record: &Record) {
        forms::write(&record.name, &mut self.scratch);
        let segments = forms::segments(&record.name)
            .map(|text| (&text[..text.len().min(LONGEST_FIXED_SEGMENT)], text.len() <= LONGEST_FIXED_SEGMENT));
        if !self.groups.contains_key(&self.scratch) {
            self.open_last_word();
        }
        if let Some(group) = self.groups.get_mut(&self.scratch) {
            group.share(segments);
            return group.sum.add(record);
        }
        let mut group = Group {
            sum: Sum::default(),
            forms: 1,
            shared: segments.map(|(text, whole)| (text.to_vec(), whole)).collect(),
        };
        group.sum.add(record);
        self.groups.insert(self.scratch.clone(), group);
        if self.groups.len() >= MOST_FORMS {
            self.join_rare();
        }
    }

    pub fn absorb(&mut self, other: Strays) {
        other.groups.into_iter().for_each(|(form, group)| self.put(form, group));
    }

    /// If `is_redacted`, a pattern shows only text that many keys share.
    pub fn patterns(mut self, is_redacted: bool) -> Vec<(Pattern, Sum)> {
        self.join_rare();
        let mut found = BTreeMap::<String, (Pattern, Sum)>::new();
        for (form, group) in &self.groups {
            let pattern = group.pattern(form, is_redacted);
            // One name with no placeholder is not scaled up from the sample.
            let is_lone = group.sum.sampled == 1 && !form.contains(&ID) && !form.contains(&BINARY);
            let sum = if is_lone { group.sum.clone().unscaled() } else { group.sum.clone() };
            found.entry(pattern.to_string()).or_insert((pattern, Sum::default())).1.merge(&sum);
        }
        found.into_values().collect()
    }

    /// Gives a new form the open one that has taken many others like it, which spares joining them later.
    fn open_last_word(&mut self) {
        let Some(last) = memchr::memrchr(b':', &self.scratch).map(|colon| colon + 1) else { return };
        let open = [&self.scratch[..last], &forms::widened(&self.scratch[last..])].concat();
        if self.groups.get(&open).is_some_and(|group| group.forms >= FORMS_OF_OPEN_PLACE) {
            self.scratch = open;
        }
    }

    fn put(&mut self, form: Vec<u8>, group: Group) {
        let Some(known) = self.groups.get_mut(&form) else { return drop(self.groups.insert(form, group)) };
        known.share(group.shared.iter().map(|(text, is_whole)| (&text[..], *is_whole)));
        known.sum.merge(&group.sum);
        known.forms += group.forms;
    }

    fn join_rare(&mut self) {
        let split = |(form, group): (Vec<u8>, Group)| (forms::segments(&form).map(<[u8]>::to_vec).collect(), group);
        let mut all: Vec<Formed> = self.groups.drain().map(split).collect();
        generalise(&mut all, 0);
        all.into_iter().for_each(|(form, group)| self.put(form.join(&b':'), group));
        // So many are left only if names have no structure. The smallest groups then become one.
        let mut all: Vec<_> = self.groups.drain().collect();
        all.sort_by(|a, b| (Reverse(a.1.sum.sampled), &a.0).cmp(&(Reverse(b.1.sum.sampled), &b.0)));
        for (rank, (form, group)) in all.into_iter().enumerate() {
            match rank < MOST_FORMS / 2 {
                true => self.put(form, group),
                false => self.put(vec![ID], Group { shared: vec![(Vec::new(), false)], ..group }),
            }
        }
    }
}

/// Opens the rare words at `depth` and below, and sorts the groups by form. They agree before `depth`.
fn generalise(groups: &mut [Formed], depth: usize) {
    let keys: u64 = groups.iter().map(|(_, group)| group.sum.sampled).sum();
    // Prefixes differ widely in their numbers of keys, so a first segment is fixed text if it occurs twice.
    let least = if depth == 0 { 2 } else { (keys / COMMON_WORD_SHARE).max(2) };
    for open in [forms::widened, |_: &[u8]| vec![ID]] {
        let mut counts = FxHashMap::<Vec<u8>, u64>::default();
        for (form, group) in groups.iter().filter(|(form, _)| depth < form.len()) {
            *counts.entry(form[depth].clone()).or_default() += group.sum.sampled;
        }
        if counts.is_empty() {
            return;
        }
        let segments = groups.iter_mut().filter_map(|(form, _)| form.get_mut(depth));
        for rare in segments.filter(|it| counts.len() > MOST_FIXED_WORDS && counts[*it] < least && **it != [BINARY]) {
            *rare = open(rare);
        }
    }
    groups.sort_by(|a, b| a.0.get(depth).cmp(&b.0.get(depth)));
    groups.chunk_by_mut(|a, b| a.0.get(depth) == b.0.get(depth)).for_each(|alike| generalise(alike, depth + 1));
}

impl Group {
    fn share<'t>(&mut self, segments: impl Iterator<Item = (&'t [u8], bool)>) {
        for ((shared, is_whole), (text, is_all)) in self.shared.iter_mut().zip(segments) {
            *is_whole = *is_whole && is_all && shared == text;
            shared.truncate(shared.iter().zip(text).take_while(|(a, b)| a == b).count());
        }
    }

    fn pattern(&self, form: &[u8], is_redacted: bool) -> Pattern {
        let mut pattern = Pattern::default();
        for (depth, (segment, (shared, is_whole))) in forms::segments(form).zip(&self.shared).enumerate() {
            pattern.push_text(if depth == 0 { "" } else { ":" });
            let is_prefix = depth == 0 && form.contains(&b':');
            if is_redacted && self.sum.sampled < FEWEST_TO_SHOW && !is_prefix {
                pattern.push_hole(Hole::named("masked"));
                break;
            }
            // What looks like an id but never changes, as `v2` does, is fixed text.
            let is_constant = *is_whole && self.sum.sampled > 1 && (!is_redacted || shared.len() <= LONGEST_VERSION);
            if segment == [BINARY] {
                pattern.push_hole(Hole::named("binary"));
                continue;
            }
            for (position, fixed) in if is_constant { shared } else { segment }.split(|&byte| byte == ID).enumerate() {
                if position == 1 && !is_whole {
                    pattern.push_text(self.stem(shared, segment));
                }
                if position > 0 {
                    pattern.push_hole(Hole::named("id"));
                }
                pattern.push_text(&String::from_utf8_lossy(fixed));
            }
        }
        pattern
    }

    /// The word with which the first id of a segment starts in all the keys.
    fn stem<'s>(&self, shared: &'s [u8], segment: &[u8]) -> &'s str {
        let lead = &segment[..memchr::memchr(ID, segment).unwrap_or(0)];
        let rest = shared.strip_prefix(lead).unwrap_or_default();
        let letters = &rest[..rest.iter().take_while(|byte| byte.is_ascii_alphabetic()).count()];
        let is_word = letters.len() >= SHORTEST_STEM
            && !letters.iter().all(u8::is_ascii_hexdigit)
            && self.sum.sampled >= FEWEST_FOR_STEM;
        str::from_utf8(letters).ok().filter(|_| is_word).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::string::bytes_regex;

    use super::*;

    fn grouped(names: impl IntoIterator<Item = Vec<u8>>, is_redacted: bool) -> Vec<(Pattern, Sum)> {
        let mut strays = Strays::default();
        for name in names {
            strays.add(&Record { name, weight: 1.0, ..Record::default() });
            assert!(strays.groups.len() < MOST_FORMS);
        }
        strays.patterns(is_redacted)
    }

    fn patterns(names: &[Vec<u8>]) -> Vec<String> {
        grouped(names.to_vec(), false).iter().map(|it| it.0.to_string()).collect()
    }

    fn letters(number: u32) -> String {
        number.to_string().bytes().map(|digit| char::from(digit - b'0' + b'g')).collect()
    }

    #[test]
    fn ever_new_words_take_no_more_memory_and_every_key_is_counted() {
        let names = (0..45_000).map(|n| format!("{}:{}", ["profile", "seen"][n as usize % 2], letters(n)).into_bytes());
        let found: Vec<_> =
            grouped(names, false).iter().map(|(pattern, sum)| (pattern.to_string(), sum.sampled)).collect();
        assert_eq!(found, [("profile:{id}".to_owned(), 22_500), ("seen:{id}".to_owned(), 22_500)]);
    }

    #[test]
    fn a_redacted_pattern_shows_only_what_many_keys_share() {
        let many = (0..9).map(|n| format!("v2:cart:773311:{n}"));
        let names = many.chain(["reset:alice", "reset:bob", "carol"].map(String::from)).map(String::into_bytes);
        let found: Vec<_> = grouped(names, true).iter().map(|it| it.0.to_string()).collect();
        assert_eq!(found, ["reset:{masked}", "v2:cart:{id}:{id}", "{masked}"]);
    }

    #[test]
    fn ids_and_rare_words_become_placeholders() {
        let word = |n: u8| format!("{}{}", char::from(b'g' + n % 20), char::from(b'g' + n / 20));
        let names = (0..100_u8).flat_map(|n| {
            let texts = [
                format!("v2:tmp:{n}"),
                format!("celery-task-meta-abcdefab-abcd-4bcd-abcd-{n:012x}"),
                format!("profile:{}:avatar", word(n)),
                format!("{{t{n}}}:cart"),
                format!("reset:{}@example.org", word(n)),
            ];
            texts.map(String::into_bytes).into_iter().chain([[b"blob:\xff", &[n, b':', n][..]].concat()])
        });
        let names: Vec<_> = names.chain([b"settings".to_vec()]).collect();
        let expected = [
            "blob:{binary}",
            "celery-task-meta-{id}",
            "profile:{id}:avatar",
            "reset:{id}",
            "settings",
            "v2:tmp:{id}",
            "{{{id}}}:cart",
        ];
        assert_eq!(patterns(&names), expected);
    }

    proptest! {
        #![proptest_config(crate::base::testing::seeded(64))]

        #[test]
        fn every_key_is_in_one_group_whose_pattern_matches_it(
            names in prop::collection::vec(bytes_regex(r"(?-u)([a-z0-9{}_\x00\xff-]{0,3}:?){0,5}").unwrap(), 0..80),
        ) {
            let groups = grouped(names.clone(), false);
            prop_assert_eq!(groups.iter().map(|(_, sum)| sum.sampled).sum::<u64>(), names.len() as u64);
            for name in names {
                prop_assert!(groups.iter().any(|(pattern, _)| pattern.matches(&name)), "{:?}", name);
            }
        }
    }
}
