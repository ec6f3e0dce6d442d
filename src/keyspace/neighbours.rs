//! Which other keys a key may be at run time.

use super::{Key, Use};
use crate::project::schema::{PlaceholderFormat, Schema};
use crate::redis::pattern::{Part, Pattern, PatternIndex};
use crate::trace::Guesses;

pub(super) fn link(keys: &mut [Key], schema: &Schema, guesses: &Guesses) {
    // A placeholder that comes from a reply or a glob is wide only in that use.
    let widest = |key: &Key| {
        let mut pattern = key.pattern.clone();
        let length = pattern.parts().len();
        for (position, hole) in pattern.holes_mut().enumerate() {
            let mut cleaners = key.uses.iter().filter(|it| !it.creates() && it.key.parts().len() == length);
            let is_wide = |it: &Use| {
                it.key.holes().nth(position).is_some_and(|hole| {
                    hole.is_wide || (guesses.is_whole_key)(&hole.name) && (hole.is_held || !it.is_open)
                })
            };
            hole.is_wide = cleaners.any(is_wide);
        }
        pattern
    };
    let wide: Vec<_> = keys.iter().map(widest).collect();
    let narrow: Vec<_> = keys
        .iter()
        .map(|key| {
            let mut pattern = key.pattern.clone();
            pattern.holes_mut().for_each(|hole| hole.is_wide = false);
            pattern
        })
        .collect();
    let index = PatternIndex::new(narrow.iter());
    for own in 0..keys.len() {
        let is_neighbour = |&other: &usize| {
            let (a, b) = (&keys[own], &keys[other]);
            let same_place =
                a.store == b.store && a.database.as_ref().zip(b.database.as_ref()).is_none_or(|(a, b)| a == b);
            // A library's writes say nothing of the project's keys, while the project may well clean up the library's.
            other != own
                && (b.uses.is_empty() || b.uses.iter().any(|it| it.call.model.is_none()))
                && same_place
                && a.pattern.ends_agree(&b.pattern)
                && shares_word(&b.pattern, &a.pattern)
                && !is_longer(&b.pattern, &a.pattern, guesses)
                && narrow[own].may_overlap(&wide[other])
                && !are_disjoint(&a.pattern, &b.pattern, schema)
        };
        keys[own].neighbours = index.near(&narrow[own]).into_iter().filter(is_neighbour).collect();
    }
}

/// `{prefix}:{name}` overlaps nearly everything, so overlap alone does not make two keys related.
pub(crate) fn shares_word(a: &Pattern, b: &Pattern) -> bool {
    let is_in_other = |word: &str| b.texts().any(|text| text.contains(word));
    a.words().any(is_in_other)
}

pub(super) fn words_of(pattern: &Pattern) -> Vec<&str> {
    pattern.words().collect()
}

/// Whether declared `values` or an integer `format` rule out the other pattern's text.
pub(crate) fn are_disjoint(a: &Pattern, b: &Pattern, schema: &Schema) -> bool {
    let excludes = |general: &Pattern, specific: &Pattern| {
        let ([Part::Text(prefix), Part::Hole(hole)], Some(text)) = (general.parts(), specific.as_literal()) else {
            return false;
        };
        let (Some(filler), Some(declared)) =
            (text.strip_prefix(prefix.as_str()), schema.placeholders.get(hole.name.as_str()))
        else {
            return false;
        };
        let has_other_length =
            declared.format.and_then(PlaceholderFormat::bytes).is_some_and(|bytes| bytes != filler.len() as u64);
        (!declared.values.is_empty() && !declared.values.iter().any(|value| value == filler))
            || (hole.is_integer && filler.parse::<i64>().is_err())
            || has_other_length
    };
    excludes(a, b) || excludes(b, a)
}

/// Whether `long` is `short` and a suffix, as `rates/{id}/fresh` is for `rates/{id}`. No id ends in that suffix.
fn is_longer(long: &Pattern, short: &Pattern, guesses: &Guesses) -> bool {
    let ends_in_value = matches!(short.parts().last(), Some(Part::Hole(hole))
        if !hole.is_wide && !(guesses.is_whole_key)(&hole.name) && !(guesses.is_generic)(&hole.name));
    ends_in_value
        && long.identity().strip_prefix(&short.identity()).is_some_and(|rest| rest.contains(char::is_alphanumeric))
}
