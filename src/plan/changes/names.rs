//! Shorten the fixed text of key names and field names.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::{Proposal, is_own};
use crate::base::wording::listed;
use crate::plan::StorePlan;
use crate::plan::draft::Draft;
use crate::redis::cost::{Data, Item, Shape};
use crate::redis::pattern::{Part, Pattern};
use crate::rules::{MAX_FIELD_NAME_BYTES, MAX_KEY_NAME_BYTES};

/// With less fixed text than this, a name has nothing to spare.
const SHORT_NAME_BYTES: u64 = 16;
const LONGEST_KEPT_WORD: usize = 5;
const ABBREVIATION_LETTERS: usize = 4;
const GIVES_UP: &str = "names that explain themselves; existing data must be migrated";

/// For a name that `long-key-name` objects to.
pub(in crate::plan) fn key(plan: &StorePlan, draft: &Draft, entry: usize) -> Option<Proposal> {
    is_too_long(plan, &draft.entries[entry].pattern).then(|| shorten_key(plan, draft, entry))?
}

/// For a name that is long by choice.
pub(in crate::plan) fn key_within_limit(plan: &StorePlan, draft: &Draft, entry: usize) -> Option<Proposal> {
    let pattern = &draft.entries[entry].pattern;
    (pattern.fixed_bytes() > SHORT_NAME_BYTES && !is_too_long(plan, pattern))
        .then(|| shorten_key(plan, draft, entry))?
}

fn is_too_long(plan: &StorePlan, pattern: &Pattern) -> bool {
    pattern.fixed_bytes() > plan.config.number(&MAX_KEY_NAME_BYTES)
}

fn shorten_key(plan: &StorePlan, draft: &Draft, entry: usize) -> Option<Proposal> {
    let (long, shape) = (&draft.entries[entry].pattern, draft.entries[entry].shape()?);
    let short = abbreviated(long);
    let is_taken = || draft.entries.iter().any(|other| other.pattern.texts().eq(short.texts()));
    if !is_own(plan.lines[entry].key) || is_taken() {
        return None;
    }
    let key_bytes = shape.key_bytes - (long.fixed_bytes() - short.fixed_bytes());
    Some(Proposal {
        kind: "shorten-key",
        entries: vec![entry],
        shapes: vec![Shape { key_bytes, ..shape.clone() }],
        action: format!("shorten the name, for example to {short}"),
        pattern: short,
        gives_up: GIVES_UP,
    })
}

/// A stream is left alone: it stores field names once a node, not once an entry.
pub(in crate::plan) fn fields(plan: &StorePlan, draft: &Draft, entry: usize) -> Option<Proposal> {
    let key = Some(plan.lines[entry].key).filter(|key| is_own(key))?;
    let mut shape = draft.entries[entry].shape()?.clone();
    let Data::Hash(fields) = &mut shape.data else { return None };
    let mut taken: Vec<_> = key.fields.iter().map(|field| field.name.identity()).collect();
    let mut renamed = Vec::new();
    for (field, long) in fields.iter_mut().zip(key.fields.iter().map(|field| &field.name)) {
        let short = abbreviated(long);
        if long.fixed_bytes() > plan.config.number(&MAX_FIELD_NAME_BYTES) && !taken.contains(&short.identity()) {
            field.name = Item::Text(field.name.bytes() - (long.fixed_bytes() - short.fixed_bytes()));
            taken.push(short.identity());
            renamed.push(format!("{long} to {short}"));
        }
    }
    (!renamed.is_empty()).then(|| Proposal {
        kind: "shorten-fields",
        entries: vec![entry],
        pattern: draft.entries[entry].pattern.clone(),
        shapes: vec![shape],
        action: format!("shorten field names, for example {}", listed(&renamed)),
        gives_up: GIVES_UP,
    })
}

/// A phrase becomes its initials, and a long word its first letters. Digits and separators stay.
fn abbreviated(pattern: &Pattern) -> Pattern {
    static PHRASE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("[A-Za-z]+(?:[_ -][A-Za-z]+)*").expect("the expression is valid"));
    let abbreviate = |phrase: &Captures| match phrase[0].split(['_', ' ', '-']).collect::<Vec<_>>()[..] {
        [word] if word.len() <= LONGEST_KEPT_WORD => word.to_owned(),
        [word] => word[..ABBREVIATION_LETTERS].to_owned(),
        ref words => words.iter().map(|word| &word[..1]).collect(),
    };
    let mut short = Pattern::default();
    for part in pattern.parts() {
        match part {
            Part::Text(text) => short.push_text(&PHRASE.replace_all(text, abbreviate)),
            hole => short.push(hole),
        }
    }
    short
}
