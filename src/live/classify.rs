//! Gives each sampled key to the pattern that explains it best.

use regex::bytes::{RegexBuilder, RegexSetBuilder};

use super::Subject;
use super::sample::Record;
use crate::base::error::{Error, Result};
use crate::redis::pattern::{Hole, Nature, Part};

/// Matching with open placeholders takes memory in proportion to the name.
const LONGEST_LOOSE_NAME: usize = 16 << 10;
const LARGEST_AUTOMATON: usize = 1 << 30;

pub(super) struct Match<'r> {
    pub record: &'r Record,
    /// The length of what fills each placeholder.
    pub placeholder_bytes: Vec<u64>,
}

/// The matches of each subject, and the keys that match none.
pub(super) fn sort<'r>(subjects: &[Subject], records: &'r [Record]) -> Result<(Vec<Vec<Match<'r>>>, Vec<&'r Record>)> {
    let too_large = |error: regex::Error| Error::new(format!("cannot match keys against the patterns: {error}"));
    let sources: Vec<_> = subjects.iter().map(expression).collect();
    let all = RegexSetBuilder::new(&sources).size_limit(LARGEST_AUTOMATON).build().map_err(too_large)?;
    let mut claimed = vec![Vec::new(); subjects.len()];
    let mut strays = Vec::new();
    for record in records {
        match best(subjects, all.matches(&record.name).into_iter(), record) {
            Some(position) => claimed[position].push(record),
            None => strays.push(record),
        }
    }

    let mut matches: Vec<Vec<Match>> = subjects.iter().map(|_| Vec::new()).collect();
    for (position, records) in claimed.iter().enumerate().filter(|(_, records)| !records.is_empty()) {
        let own = RegexBuilder::new(&sources[position]).size_limit(LARGEST_AUTOMATON).build().map_err(too_large)?;
        matches[position].extend(records.iter().filter_map(|&record| {
            let groups = own.captures(&record.name)?;
            let lengths = groups.iter().skip(1).map(|group| group.map_or(0, |it| it.len() as u64));
            Some(Match { record, placeholder_bytes: lengths.collect() })
        }));
    }

    // A pattern that matched no key, such as `page:{url}`, is tried again with colons allowed in its placeholders.
    // A pattern that did match is not, since keys with more segments then belong to another family.
    let unmatched: Vec<_> =
        (0..subjects.len()).filter(|&it| claimed[it].is_empty() && can_widen(&subjects[it])).collect();
    strays.retain(|&record| {
        let fitting = unmatched.iter().copied().filter(|&position| fits_loosely(&subjects[position], record));
        let Some(position) = best(subjects, fitting, record) else { return true };
        let pattern = &subjects[position].key.pattern;
        let holes = pattern.holes().count();
        let each = (record.name.len() as u64 - pattern.fixed_bytes()) / holes as u64;
        matches[position].push(Match { record, placeholder_bytes: vec![each; holes] });
        false
    });
    Ok((matches, strays))
}

fn expression(Subject { analysis, key }: &Subject) -> String {
    let leads =
        |hole: &Hole| matches!(key.pattern.parts().first(), Some(Part::Hole(first)) if std::ptr::eq(first, hole));
    let may_hold_colons = |hole: &Hole| {
        hole.is_wide || leads(hole) || matches!(hole.nature, Nature::Config | Nature::Document | Nature::Joined)
    };
    format!("(?s-u)^{}$", key.pattern.expression(|hole| analysis.schema.values_of(hole), may_hold_colons))
}

/// A pattern of the key's type wins, then one that is written, then the one with the most fixed text.
fn best(subjects: &[Subject], candidates: impl Iterator<Item = usize>, record: &Record) -> Option<usize> {
    // A library's bare id would fit any name, so it takes only those of its own length and type.
    let may_take = |&position: &usize| {
        let (subject, pattern) = (&subjects[position], &subjects[position].key.pattern);
        let length: Option<u64> = pattern.holes().map(|hole| hole.bytes).sum();
        pattern.has_text()
            || subject.key.library().is_none()
            || length == Some(record.name.len() as u64) && has_type(subject, record)
    };
    candidates.filter(may_take).max_by_key(|&position| {
        let key = subjects[position].key;
        let is_literal = key.pattern.as_literal().is_some();
        (is_literal, has_type(&subjects[position], record), key.is_stored(), key.pattern.fixed_bytes())
    })
}

fn has_type(subject: &Subject, record: &Record) -> bool {
    record.kind.is_none() || subject.key.data_type.is_none_or(|data_type| record.is(data_type))
}

fn can_widen(subject: &Subject) -> bool {
    subject.key.is_stored() && subject.key.pattern.holes().any(|hole| hole.varies() && !hole.is_integer)
}

fn fits_loosely(subject: &Subject, record: &Record) -> bool {
    let (pattern, name) = (&subject.key.pattern, &record.name);
    let may_start = !matches!(pattern.parts().first(), Some(Part::Text(text)) if !name.starts_with(text.as_bytes()));
    may_start && name.len() <= LONGEST_LOOSE_NAME && has_type(subject, record) && pattern.matches(name)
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
        let (matches, _) = sort(&subjects, &records).unwrap_or_else(|error| panic!("{}", error.message));
        let owner = |record| matches.iter().position(|own| own.iter().any(|it| std::ptr::eq(it.record, record)));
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
