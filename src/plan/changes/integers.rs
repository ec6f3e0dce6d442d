//! Store times and flags as integers, which a server packs in binary.

use super::{Proposal, is_own};
use crate::base::wording::listed;
use crate::plan::StorePlan;
use crate::plan::draft::Draft;
use crate::redis::cost::{Data, Item};
use crate::redis::pattern::Pattern;
use crate::trace::Datum;

const UNIX_TIME: Item = Item::Int(10);
const FLAG: Item = Item::Int(1);
/// From `2026-01-31 12:00` to RFC 3339 with nanoseconds and an offset.
const TIME_TEXT_BYTES: std::ops::RangeInclusive<u64> = 16..=35;
const TIME_WORDS: [&str; 8] = ["at", "time", "timestamp", "ts", "created", "updated", "joined", "seen"];
const FLAG_TEXTS: [&str; 6] = ["true", "false", "yes", "no", "on", "off"];

pub(in crate::plan) fn propose(plan: &StorePlan, draft: &Draft, entry: usize) -> Option<Proposal> {
    let key = Some(plan.lines[entry].key).filter(|key| is_own(key))?;
    let mut shape = draft.entries[entry].shape()?.clone();
    let mut converted = Vec::new();
    let mut convert = |item: &mut Item, datum: &Datum, name: &Pattern, label: String| {
        if let Some((integer, form)) = as_integer(*item, datum, name) {
            *item = integer;
            converted.push(format!("{label} as {form}"));
        }
    };
    match &mut shape.data {
        Data::String(value) => convert(value, key.value.as_ref()?, &key.pattern, "the value".to_owned()),
        Data::Hash(fields) | Data::Stream { fields, .. } => {
            for (field, known) in fields.iter_mut().zip(&key.fields) {
                convert(&mut field.value, &known.value, &known.name, known.name.to_string());
            }
        }
        _ => return None,
    }
    (!converted.is_empty()).then(|| Proposal {
        kind: "store-integers",
        entries: vec![entry],
        pattern: key.pattern.clone(),
        shapes: vec![shape],
        action: format!("store {}", listed(&converted)),
        gives_up: "values that read well in redis-cli; a time loses its zone and its fraction of a second",
    })
}

/// A size alone proves nothing, so the name has to say that the text is a time.
fn as_integer(item: Item, datum: &Datum, name: &Pattern) -> Option<(Item, &'static str)> {
    let (Item::Text(_), Some(bytes), None) = (item, datum.bytes, datum.format) else { return None };
    let last_word =
        name.texts().flat_map(|text| text.split(|c: char| !c.is_alphanumeric())).filter(|it| !it.is_empty());
    let is_named_as_time = last_word.last().is_some_and(|word| TIME_WORDS.contains(&word));
    if TIME_TEXT_BYTES.contains(&bytes) && is_named_as_time {
        return Some((UNIX_TIME, "Unix seconds"));
    }
    let literal = datum.literal.as_ref()?;
    FLAG_TEXTS.iter().any(|flag| literal.eq_ignore_ascii_case(flag)).then_some((FLAG, "0 or 1"))
}
