//! Gives each key to the pattern that explains it best. Its memory does not grow with the number of keys.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use regex::bytes::{RegexBuilder, RegexSet, RegexSetBuilder};

use super::Subject;
use super::grouping::Strays;
use super::record::Record;
use super::tally::{Mean, Sum};
use crate::base::error::{Error, Result};
use crate::redis::pattern::{Hole, Nature, Part};

const LARGEST_AUTOMATON: usize = 1 << 30;
const LARGEST_CACHE: usize = 32 << 20;

/// The keys of one pattern.
#[derive(Default)]
pub(super) struct Family {
    pub sum: Sum,
    /// The first of them, which come in the order of their hashes.
    pub examples: Vec<Record>,
}

pub(super) struct Sorter<'s, 'a> {
    subjects: &'s [Subject<'a>],
    strict: RegexSet,
    /// With colons allowed in every placeholder, each for the subject at a position.
    loose: (RegexSet, Vec<usize>),
    most_examples: usize,
    families: Vec<Family>,
    /// The other keys, by the subjects that they fit loosely, best first. Only the end shows whose they are.
    undecided: BTreeMap<Vec<usize>, (Family, Strays)>,
}

pub(super) enum Place {
    Subject(usize),
    Undecided(Vec<usize>),
}

impl<'s, 'a> Sorter<'s, 'a> {
    pub fn new(subjects: &'s [Subject<'a>], most_examples: usize) -> Result<Self> {
        let widened: Vec<_> = (0..subjects.len()).filter(|&position| can_widen(&subjects[position])).collect();
        Ok(Self {
            subjects,
            strict: set_of(subjects.iter().map(|it| expression(it, false)))?,
            loose: (set_of(widened.iter().map(|&position| expression(&subjects[position], true)))?, widened),
            most_examples,
            families: subjects.iter().map(|_| Family::default()).collect(),
            undecided: BTreeMap::new(),
        })
    }

    /// It needs only the record's name, type and database.
    pub fn place_of(&self, record: &Record) -> Place {
        let fitting = self.strict.matches(&record.name).into_iter().filter(|&it| may_take(&self.subjects[it], record));
        let rank_of = |position: usize| rank(&self.subjects[position], record);
        if let Some(position) = fitting.reduce(|best, next| if rank_of(next) >= rank_of(best) { next } else { best }) {
            return Place::Subject(position);
        }
        let (set, positions) = &self.loose;
        let mut loose: Vec<_> = set.matches(&record.name).into_iter().map(|index| positions[index]).collect();
        loose.retain(|&position| has_type(&self.subjects[position], record));
        loose.sort_by_key(|&position| Reverse((rank_of(position), position)));
        Place::Undecided(loose)
    }

    /// Whether a key would be kept as an example, so that its details are wanted.
    pub fn wants_example(&self, place: &Place) -> bool {
        match place {
            Place::Subject(position) => self.families[*position].examples.len() < self.most_examples,
            Place::Undecided(loose) => {
                !loose.is_empty()
                    && self.undecided.get(loose).is_none_or(|(it, _)| it.examples.len() < self.most_examples)
            }
        }
    }

    pub fn add(&mut self, place: Place, record: &Record) {
        let example = self.wants_example(&place).then(|| record.clone());
        let family = match place {
            Place::Subject(position) => &mut self.families[position],
            Place::Undecided(loose) => {
                let has_candidates = !loose.is_empty();
                let (family, strays) = self.undecided.entry(loose).or_default();
                strays.add(record);
                if !has_candidates {
                    return;
                }
                family
            }
        };
        family.sum.add(record);
        family.examples.extend(example);
    }

    /// A pattern that matched no key, such as `page:{url}`, takes those that fit it with colons in its placeholders.
    /// A pattern that did match does not, since keys with more segments then belong to another family.
    pub fn finish(mut self) -> (Vec<Family>, Strays) {
        let is_free: Vec<_> = self.families.iter().map(|family| family.sum.sampled == 0).collect();
        let mut unexplained = Strays::default();
        for (loose, (family, strays)) in self.undecided {
            match loose.into_iter().find(|&position| is_free[position]) {
                Some(position) => {
                    self.families[position].sum.merge(&family.sum);
                    self.families[position].examples.extend(family.examples);
                }
                None => unexplained.absorb(strays),
            }
        }
        (self.families, unexplained)
    }
}

/// The mean length of what fills each placeholder.
pub(super) fn placeholder_bytes(subject: &Subject, examples: &[Record]) -> Result<Vec<u64>> {
    let compiled = |is_loose| RegexBuilder::new(&expression(subject, is_loose)).size_limit(LARGEST_AUTOMATON).build();
    let (strict, loose) = (compiled(false).map_err(too_large)?, compiled(true).map_err(too_large)?);
    let captured = examples
        .iter()
        .filter_map(|it| Some((strict.captures(&it.name).or_else(|| loose.captures(&it.name))?, it.weight)));
    let captured: Vec<_> = captured.collect();
    let mean = |group: usize| {
        let lengths =
            captured.iter().map(|(groups, weight)| (groups.get(group).map_or(0, |it| it.len() as u64), *weight));
        lengths.collect::<Mean>().whole()
    };
    Ok((1..=subject.key.pattern.holes().count()).filter_map(mean).collect())
}

fn set_of(sources: impl Iterator<Item = String>) -> Result<RegexSet> {
    RegexSetBuilder::new(sources).size_limit(LARGEST_AUTOMATON).dfa_size_limit(LARGEST_CACHE).build().map_err(too_large)
}

fn too_large(error: regex::Error) -> Error {
    Error::new(format!("cannot match keys against the patterns: {error}"))
}

fn expression(Subject { analysis, key }: &Subject, is_loose: bool) -> String {
    let leads =
        |hole: &Hole| matches!(key.pattern.parts().first(), Some(Part::Hole(first)) if std::ptr::eq(first, hole));
    let may_hold_colons = |hole: &Hole| {
        is_loose
            || hole.is_wide
            || leads(hole)
            || matches!(hole.nature, Nature::Config | Nature::Document | Nature::Joined)
    };
    format!("(?s-u)^{}$", key.pattern.expression(|hole| analysis.schema.values_of(hole), may_hold_colons))
}

/// A library's bare id would fit any name, so it takes only those of its own length and type.
fn may_take(subject: &Subject, record: &Record) -> bool {
    let pattern = &subject.key.pattern;
    let length = || pattern.holes().map(|hole| hole.bytes).sum::<Option<u64>>().map(|it| it + pattern.fixed_bytes());
    pattern.has_text()
        || subject.key.library().is_none()
        || length() == Some(record.name.len() as u64) && has_type(subject, record)
}

/// A fixed name wins. Then a pattern of the key's type, one that is written, the one with the most fixed text, and one
/// of the store that claims the key's database.
fn rank(subject: &Subject, record: &Record) -> impl Ord + use<> {
    let (key, is_home) = (subject.key, subject.store().db.is_some_and(|db| i64::from(db) == record.database));
    (
        key.pattern.as_literal().is_some(),
        has_type(subject, record),
        key.is_stored(),
        key.pattern.fixed_bytes(),
        is_home,
        subject.store().db.is_none(),
    )
}

fn has_type(subject: &Subject, record: &Record) -> bool {
    record.kind.is_none() || subject.key.data_type.is_none_or(|data_type| record.is(data_type))
}

fn can_widen(subject: &Subject) -> bool {
    subject.key.is_stored()
        && subject.key.pattern.has_text()
        && subject.key.pattern.holes().any(|hole| hole.varies() && !hole.is_integer)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::Options;

    /// The pattern that each key of a type goes to.
    fn sorted(schema: &str, keys: &[(&str, &str)]) -> Vec<Option<String>> {
        let analysis = crate::analysis::analyse(&[("keylint.toml", schema)], &Options::default());
        let subjects: Vec<_> = analysis.keyspace.keys.iter().map(|key| Subject { analysis: &analysis, key }).collect();
        let record =
            |&(name, kind): &(&str, &str)| Record { name: name.into(), kind: Some(kind.into()), ..Record::default() };
        let records: Vec<_> = keys.iter().map(record).collect();
        let mut sorter = Sorter::new(&subjects, usize::MAX).unwrap_or_else(|error| panic!("{}", error.message));
        records.iter().for_each(|record| sorter.add(sorter.place_of(record), record));
        let (families, _) = sorter.finish();
        let owner =
            |record: &Record| families.iter().position(|own| own.examples.iter().any(|it| it.name == record.name));
        records.iter().map(|record| Some(subjects[owner(record)?].key.pattern.to_string())).collect()
    }

    #[test]
    fn the_type_and_then_the_most_fixed_text_decide() {
        let schema = "[keys]\n'a:{x}:{y}' = {}\n'a:{x}:name' = {}\n'a:{x}:tags'.type = 'set'";
        let found = sorted(schema, &[("a:1:name", "string"), ("a:1:tags", "set"), ("a:2:tags", "string")]);
        assert_eq!(found, ["a:{x}:name", "a:{x}:tags", "a:{x}:{y}"].map(|it| Some(it.to_owned())));
    }

    #[test]
    fn a_placeholder_holds_colons_only_if_its_pattern_names_nothing_otherwise() {
        let schema = "[keys]\n'user:{id}' = {}\n'page:{url}' = {}";
        let keys = [("user:1", "string"), ("user:1:old", "string"), ("page:https://a", "string"), ("page:a:b", "set")];
        assert_eq!(sorted(schema, &keys), [Some("user:{id}".to_owned()), None, Some("page:{url}".to_owned()), None]);
    }
}
