//! Finds the patterns of keys from their names alone.
//!
//! Ids are recognised by their look, and words such as user names by there being many of them in one place.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

use crate::redis::pattern::{Hole, Pattern};

/// More distinct words than this in one place are values, not fixed text.
const MOST_FIXED_WORDS: usize = 16;
/// Where one place has many words, a word stays fixed text if at least one key in this many has it.
const COMMON_WORD_SHARE: usize = 50;
/// The last segment takes the rest of the name.
const MOST_SEGMENTS: usize = 12;
const LONGEST_FIXED_SEGMENT: usize = 100;
/// Markers for placeholders in a form. No text clashes with them, since control characters make a segment binary.
const ID: &str = "\0";
const BINARY: &str = "\x01";

struct Name<'a, T> {
    item: T,
    /// Each segment's text, and its form: the text with its ids replaced.
    segments: Vec<(&'a str, String)>,
}

pub(super) fn group<'a, T>(items: Vec<&'a T>, name_of: impl Fn(&'a T) -> &'a [u8]) -> Vec<(Pattern, Vec<&'a T>)> {
    let mut names: Vec<_> = items.into_iter().map(|item| Name { item, segments: segments(name_of(item)) }).collect();
    generalise(&mut names, 0);
    names
        .chunk_by(|a, b| forms(a).eq(forms(b)))
        .map(|it| (pattern(it), it.iter().map(|it| it.item).collect()))
        .collect()
}

fn forms<'n, T>(name: &'n Name<T>) -> impl Iterator<Item = &'n String> {
    name.segments.iter().map(|(_, form)| form)
}

fn segments(name: &[u8]) -> Vec<(&str, String)> {
    static IDS: LazyLock<Regex> = LazyLock::new(|| {
        let uuid = "[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}";
        let id = format!("(?:{uuid}|[[:alnum:]]*[0-9][[:alnum:]]*|[[:xdigit:]]{{12,}})");
        Regex::new(&format!(r"{id}(?:[-_./|#+= ]+{id})*=*")).expect("the expression is valid")
    });
    let mut segments = Vec::new();
    for segment in name.splitn(MOST_SEGMENTS, |&byte| byte == b':') {
        // Binary data has colons by chance, so it takes the rest of the name.
        let Some(text) = str::from_utf8(segment).ok().filter(|text| !text.contains(char::is_control)) else {
            segments.push(("", BINARY.to_owned()));
            break;
        };
        let is_value = text.len() > LONGEST_FIXED_SEGMENT || text.contains('@');
        segments.push((text, if is_value { ID.to_owned() } else { IDS.replace_all(text, ID).into_owned() }));
    }
    segments
}

/// Replaces the rare words at `depth` and below, and sorts the names by form. They agree before `depth`.
fn generalise<T>(names: &mut [Name<T>], depth: usize) {
    let mut counts = BTreeMap::<String, usize>::new();
    for (_, form) in names.iter().filter_map(|name| name.segments.get(depth)) {
        *counts.entry(form.clone()).or_default() += 1;
    }
    if counts.is_empty() {
        return;
    }
    if counts.len() > MOST_FIXED_WORDS {
        // Prefixes differ widely in their numbers of keys, so a first segment is fixed text if it occurs twice.
        let least = if depth == 0 { 2 } else { (names.len() / COMMON_WORD_SHARE).max(2) };
        let forms = names.iter_mut().filter_map(|name| name.segments.get_mut(depth)).map(|(_, form)| form);
        forms.filter(|form| counts[*form] < least && *form != BINARY).for_each(|form| *form = ID.to_owned());
    }
    names.sort_by(|a, b| forms(a).nth(depth).cmp(&forms(b).nth(depth)));
    for alike in names.chunk_by_mut(|a, b| forms(a).nth(depth) == forms(b).nth(depth)) {
        generalise(alike, depth + 1);
    }
}

fn pattern<T>(names: &[Name<T>]) -> Pattern {
    let mut pattern = Pattern::default();
    for (depth, (text, form)) in names[0].segments.iter().enumerate() {
        pattern.push_text(if depth == 0 { "" } else { ":" });
        // What looks like an id but never changes, as `v2` does, is fixed text.
        let is_constant = names.len() > 1 && names.iter().all(|name| name.segments[depth].0 == *text);
        if form == BINARY {
            pattern.push_hole(Hole::named("binary"));
        } else if is_constant && text.len() <= LONGEST_FIXED_SEGMENT {
            pattern.push_text(text);
        } else {
            for (position, fixed) in form.split(ID).enumerate() {
                if position > 0 {
                    pattern.push_hole(Hole::named("id"));
                }
                pattern.push_text(fixed);
            }
        }
    }
    pattern
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::string::bytes_regex;

    use super::*;

    fn patterns(names: &[Vec<u8>]) -> Vec<String> {
        let mut found: Vec<_> = group(names.iter().collect(), |name| name).iter().map(|it| it.0.to_string()).collect();
        found.sort();
        found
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
            let groups = group(names.iter().collect(), |name| name);
            prop_assert_eq!(groups.iter().map(|(_, members)| members.len()).sum::<usize>(), names.len());
            for (pattern, members) in groups {
                prop_assert!(members.iter().all(|name| pattern.matches(name)), "{}", pattern);
            }
        }
    }
}
