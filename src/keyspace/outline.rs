//! A key with some of the text that was handed to its builder opened up again, so that keys can be compared.

use crate::base::Name;
use crate::redis::pattern::{Hole, Nature, Part, Pattern};
use crate::trace::{Filling, Template};

/// Each combination of so many places is tried. Keys hardly ever have more.
const MAX_PLACES: usize = 8;

pub(super) struct Outline {
    pub stretches: Vec<Stretch>,
}

pub(super) enum Stretch {
    Fixed(String),
    /// What this key has there, and the name of the place if it has fixed text there.
    Open(Pattern, Option<Name>),
}

impl Outline {
    fn of(template: &Template, mut is_opened: impl FnMut(usize, &Filling) -> bool) -> Self {
        let mut stretches = Vec::new();
        for (position, (part, filling)) in template.0.iter().enumerate() {
            let slot = filling.as_ref().filter(|it| is_opened(position, it)).map(|it| it.slot.clone());
            match (part, stretches.last_mut()) {
                (Part::Text(text), _) if slot.is_none() && text.is_empty() => {}
                (Part::Text(text), Some(Stretch::Fixed(fixed))) if slot.is_none() => fixed.push_str(text),
                (Part::Text(text), _) if slot.is_none() => stretches.push(Stretch::Fixed(text.clone())),
                (_, Some(Stretch::Open(held, name))) => {
                    held.push(part);
                    *name = name.take().or(slot);
                }
                _ => {
                    let mut held = Pattern::default();
                    held.push(part);
                    stretches.push(Stretch::Open(held, slot));
                }
            }
        }
        Self { stretches }
    }

    /// With every place opened that holds one word of several.
    pub fn of_words(template: &Template) -> Self {
        Self::of(template, |_, filling| filling.is_word)
    }

    /// Each way to open some of the places.
    pub fn all_of(template: &Template) -> impl Iterator<Item = Self> {
        let (mut places, mut last) = (0, None);
        let mut place_of = |filling: &Option<Filling>, part: &Part| {
            let slot = filling.as_ref().map(|it| it.slot.clone());
            if matches!(part, Part::Text(_)) {
                places += usize::from(slot.as_ref().is_some_and(|name| name.is_empty() || slot != last));
                last = slot;
            }
            places.clamp(1, MAX_PLACES) - 1
        };
        let numbers: Vec<_> = template.0.iter().map(|(part, filling)| place_of(filling, part)).collect();
        (1..1u32 << places.min(MAX_PLACES))
            .map(move |chosen| Self::of(template, |at, _| chosen >> numbers[at] & 1 == 1))
    }

    /// The [`Pattern::identity`] of the key that has a placeholder in each open stretch.
    pub fn identity(&self) -> String {
        self.stretches.iter().map(|it| if let Stretch::Fixed(text) = it { text.as_str() } else { "\0" }).collect()
    }

    pub fn has_number_at(&self, position: usize) -> bool {
        matches!(&self.stretches[position], Stretch::Open(held, _) if held.as_literal().is_some_and(|it| it.parse::<i64>().is_ok()))
    }

    /// The names of the places that were opened, each with the position of its stretch.
    pub fn opened(&self) -> impl Iterator<Item = (usize, &Name)> {
        let stretches = self.stretches.iter().enumerate();
        stretches.filter_map(|(at, it)| if let Stretch::Open(_, Some(name)) = it { Some((at, name)) } else { None })
    }
}

/// The narrowest pattern for outlines of one identity: it has a placeholder only where they differ.
pub(super) fn common_pattern(outlines: &[&Outline]) -> Pattern {
    let mut pattern = Pattern::default();
    for (position, stretch) in outlines[0].stretches.iter().enumerate() {
        let held = outlines.iter().filter_map(|it| match &it.stretches[position] {
            Stretch::Open(held, name) => Some((held, name)),
            Stretch::Fixed(_) => None,
        });
        let held: Vec<_> = held.collect();
        match stretch {
            Stretch::Fixed(text) => pattern.push_text(text),
            Stretch::Open(own, _) if held.iter().all(|(other, _)| other.identity() == own.identity()) => {
                own.parts().iter().for_each(|part| pattern.push(part))
            }
            Stretch::Open(..) => pattern.push_hole(common_hole(&held)),
        }
    }
    pattern
}

fn common_hole(held: &[(&Pattern, &Option<Name>)]) -> Hole {
    let holes = held.iter().flat_map(|(pattern, _)| pattern.holes());
    holes.min_by_key(|hole| (!hole.varies(), &hole.name)).cloned().unwrap_or_else(|| {
        let words: std::collections::BTreeSet<_> = held.iter().filter_map(|(word, _)| word.as_literal()).collect();
        let name = held.iter().filter_map(|(_, name)| name.as_deref()).min().unwrap_or_default();
        let bytes = words.iter().map(|word| word.len() as u64).max();
        Hole { nature: Nature::Finite, count: Some(words.len() as u64), bytes, ..Hole::named(name) }
    })
}

/// What a spelling has in each run of its family's placeholders. Both are given by their identities.
pub(super) fn fillings(family: &str, spelling: &str) -> Option<Vec<String>> {
    let (first, later) = family.split_once('\0')?;
    let (between, last) = later.rsplit_once('\0').map_or((None, later), |(between, last)| (Some(between), last));
    let mut rest = spelling.strip_prefix(first)?.strip_suffix(last)?;
    let mut found = Vec::new();
    for text in between.into_iter().flat_map(|it| it.split('\0')) {
        let (filling, after) = rest.split_once(text)?;
        found.push(filling.to_owned());
        rest = after;
    }
    found.push(rest.to_owned());
    Some(found)
}
