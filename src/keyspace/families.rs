//! Joins the keys that are one family: those that one builder makes of different literal arguments.
//!
//! `seat:north:a` joins `seat:{hall}:{row}` if some caller leaves those open. Without such a caller, enough literal
//! keys make a pattern of their own. Keys that differ in type or lifetime stay apart.

use std::collections::{BTreeMap, BTreeSet};

use super::build::{Group, Groups, type_of};
use super::outline::{Outline, common_pattern, fillings};
use super::{Key, Use, fan_out};
use crate::base::Name;
use crate::redis::commands::{DataType, Effect};
use crate::redis::pattern::{Part, Pattern};
use crate::trace::{Guesses, Template};

const FEWEST_SPELLINGS: usize = 2;

/// A family with no fixed word of its own is hard to recognise, so it is made only in place of a long list of
/// types or queues.
const FEWEST_WORDLESS_SPELLINGS: usize = 10;

/// What two keys must have in common to be one family.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Design {
    data_type: Option<DataType>,
    /// Whether it is given a TTL, and the longest. None if nothing writes it.
    ttl: Option<(bool, Option<u64>)>,
}

impl Design {
    fn of(uses: &[Use]) -> Self {
        let millis = uses.iter().filter_map(|it| it.key_ttl()?.millis).max();
        let ttl = uses.iter().any(|it| it.creates()).then(|| (uses.iter().any(|it| it.sets_first_ttl()), millis));
        Self { data_type: type_of(uses), ttl }
    }

    fn agrees(self, other: Self) -> bool {
        fn alike<T: PartialEq>(a: Option<T>, b: Option<T>) -> bool {
            a.zip(b).is_none_or(|(a, b)| a == b)
        }
        alike(self.data_type, other.data_type)
            && self.ttl.zip(other.ttl).is_none_or(|(a, b)| a.0 == b.0 && alike(a.1, b.1))
    }
}

pub(super) fn join(groups: &mut Groups, guesses: &Guesses) {
    join_open_patterns(groups, guesses);
    join_siblings(groups, guesses);
    join_open_patterns(groups, guesses);
}

fn join_open_patterns(groups: &mut Groups, guesses: &Guesses) {
    let designs: BTreeMap<_, _> = groups.iter().map(|(place, group)| (place, Design::of(&group.uses))).collect();
    let family_of = |((identity, store), group): (&(String, usize), &Group)| {
        let own = designs[&(identity.clone(), *store)];
        let families = templates(&group.uses).flat_map(Outline::all_of).filter_map(|outline| {
            let (place, family) = groups.get_key_value(&(outline.identity(), *store))?;
            // A reader that leaves a place open does not make one family of what is written under several names.
            let is_written = designs[place].ttl.is_some() || family.declaration.is_some() || own.ttl.is_none();
            let mut patterns =
                family.uses.iter().map(|it| &it.key).chain(family.declaration.iter().map(|it| &it.pattern));
            (place.0 != *identity
                && fits_whole(group, identity, &place.0)
                && is_written
                && own.agrees(designs[place])
                && patterns.any(|pattern| opens_values(&outline, pattern, guesses)))
            .then_some(place)
        });
        let family = families.min_by_key(|place| (place.0.len(), *place))?;
        group.declaration.is_none().then(|| ((identity.clone(), *store), family.clone()))
    };
    let mut moves: Vec<_> = groups.iter().filter_map(family_of).collect();
    // The most particular go first, since a family may itself join a wider one.
    moves.sort_by_key(|(from, _)| (std::cmp::Reverse(from.0.replace('\0', "").len()), from.0.matches('\0').count()));
    for (from, to) in moves {
        if groups.contains_key(&to)
            && let Some(member) = groups.remove(&from)
        {
            groups.entry(to).or_default().absorb(member);
        }
    }
}

/// A group that is a family already must fit another as a whole, and not just by one of its members.
fn fits_whole(group: &Group, identity: &str, family: &str) -> bool {
    group.spellings.is_empty() || fillings(family, identity).is_some()
}

/// Whether the places that are opened hold values. A namespace, or a whole key behind a prefix, names a family.
pub(super) fn opens_values(outline: &Outline, family: &Pattern, guesses: &Guesses) -> bool {
    let ends_in_key = matches!(family.parts().last(), Some(Part::Hole(hole))
        if (guesses.is_whole_key)(&hole.name) || (guesses.is_generic)(&hole.name) || hole.is_wide && !(guesses.is_id)(&hole.name) && family.holes().count() == 1);
    outline.opened().all(|(position, slot)| {
        let is_key = ends_in_key && position + 1 == outline.stretches.len() && !outline.has_number_at(position);
        (position == 0 || !(guesses.names_family)(slot)) && !is_key
    })
}

fn join_siblings(groups: &mut Groups, guesses: &Guesses) {
    let mut siblings: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (place, group) in groups.iter().filter(|(_, group)| group.declaration.is_none()) {
        let outlines = templates(&group.uses).map(Outline::of_words).filter(|it| it.opened().next().is_some());
        let outlines = outlines.filter(|it| fits_whole(group, &place.0, &it.identity()));
        let widest = outlines.min_by_key(|it| (it.identity().len(), it.identity()));
        if let Some(outline) = widest {
            siblings.entry((outline.identity(), place.1)).or_default().push((place.clone(), outline));
        }
    }
    for ((_, store), mut members) in siblings.into_iter().filter(|(_, members)| members.len() >= FEWEST_SPELLINGS) {
        let design = |place: &(String, usize)| {
            let uses = groups.get(place).map_or(&[][..], |group| &group.uses);
            (Design::of(uses), uses.iter().any(|it| it.effect == Effect::Delete))
        };
        let mut votes = BTreeMap::new();
        members.iter().for_each(|(place, _)| *votes.entry(design(place)).or_insert(0) += 1);
        let Some(((usual, is_deleted), _)) =
            votes.into_iter().max_by_key(|((it, _), votes)| (it.ttl.is_some(), *votes))
        else {
            continue;
        };
        // A key that nothing deletes must not hide among those that are deleted.
        members.retain(|(place, _)| {
            let (own, is_own_deleted) = design(place);
            own.agrees(usual) && (own.ttl.is_none_or(|(expires, _)| expires) || is_own_deleted == is_deleted)
        });
        let uses: Vec<_> = members.iter().filter_map(|(place, _)| Some(&groups.get(place)?.uses[..])).collect();
        if uses.len() < FEWEST_SPELLINGS
            || usual.data_type == Some(DataType::String) && fan_out::may_be_attributes(&uses)
        {
            continue;
        }
        let pattern = common_pattern(&members.iter().map(|(_, outline)| outline).collect::<Vec<_>>());
        let target = (pattern.identity(), store);
        let is_recognisable = target.0.contains(char::is_alphabetic)
            || members.len() >= FEWEST_WORDLESS_SPELLINGS
                && pattern.holes().next().is_some_and(|hole| (guesses.is_sort)(&hole.name));
        if !is_recognisable || groups.contains_key(&target) && !design(&target).0.agrees(usual) {
            continue;
        }
        let mut family = groups.remove(&target).unwrap_or_else(|| Group { pattern: Some(pattern), ..Group::default() });
        members.iter().filter_map(|(place, _)| groups.remove(place)).for_each(|member| family.absorb(member));
        groups.insert(target, family);
    }
}

pub(super) fn templates(uses: &[Use]) -> impl Iterator<Item = &Template> {
    let mut seen = rustc_hash::FxHashSet::default();
    let shape = |it: &Template| -> Vec<_> {
        let text = |part: &Part| if let Part::Text(text) = part { Some(text.clone()) } else { None };
        it.0.iter().map(|(part, filling)| (text(part), filling.clone())).collect()
    };
    uses.iter().filter_map(|it| it.template.as_deref()).filter(move |it| seen.insert(shape(it)))
}

impl Key {
    /// For each placeholder that some callers fill with fixed text, those texts.
    pub fn known_values(&self) -> Vec<(&Name, BTreeSet<String>)> {
        let parts = self.pattern.parts();
        let starts_run = |at: usize| at == 0 || matches!(parts[at - 1], Part::Text(_));
        let runs = parts.iter().enumerate().filter_map(|(at, part)| match part {
            Part::Hole(hole) if starts_run(at) => Some((&hole.name, BTreeSet::new())),
            _ => None,
        });
        let mut values: Vec<_> = runs.collect();
        let identity = self.pattern.identity();
        for found in self.spellings.iter().filter_map(|spelling| fillings(&identity, &spelling.identity())) {
            for ((_, known), value) in values.iter_mut().zip(found).filter(|(_, value)| !value.contains('\0')) {
                known.insert(value);
            }
        }
        values.retain(|(_, known)| !known.is_empty());
        values
    }
}
