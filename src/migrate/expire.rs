//! The script that gives a TTL to the keys that have none.

use super::selection::Selection;
use super::{Expiry, Request, Script, fan_outs, is_named, text, writers};
use crate::analysis::Analysis;
use crate::base::error::{Error, Result};
use crate::base::wording::duration;
use crate::keyspace::{Key, Lifetime};
use crate::redis::commands::DataType;
use crate::redis::pattern::Pattern;

pub(super) fn script(analyses: &[Analysis], asked: &Pattern, expiry: Expiry, request: &Request) -> Result<Script> {
    if !asked.has_text() {
        return Err(Error::new(format!("`{asked}` has no fixed text, so it would match nearly every key")));
    }
    let (analysis, keys) = find(analyses, asked);
    if let Some(key) = keys.iter().find(|key| writers::is_durable(analysis, key)) {
        return Err(Error::new(format!("`{}` is declared to be durable", key.pattern))
            .help("if it should expire after all, change its `ttl`, or its store's `durable`, first"));
    }

    writers::refuse_wider(analysis, &keys, writers::may_lack_ttl)?;

    let mut notes = Vec::new();
    if keys.is_empty() {
        notes.push(format!("No code or schema names `{asked}`, so check its spelling with `--dry-run`."));
        if asked.texts().any(|text| text.contains('*')) {
            notes.push("A `*` is plain text here. Write a placeholder, as in `session:{id}`.".to_owned());
        }
    } else if keys.iter().any(|key| matches!(key.lifetime, Lifetime::Never | Lifetime::Sometimes)) {
        notes.push(format!("The code can still write `{asked}` without a TTL. Deploy that fix first."));
    }

    let patterns = if keys.is_empty() { vec![asked] } else { keys.iter().map(|key| &key.pattern).collect() };
    writers::refuse_unread(analyses, &patterns)?;
    let mut selection = Selection::new(analysis, patterns.clone(), request)?;
    selection.spare_others(analyses, keys.first().map_or(0, |key| key.store), &patterns);
    notes.extend(selection.notes());
    let data_type = keys.first().and_then(|key| key.data_type);
    let type_name = data_type.map_or("", DataType::reply_of_type);
    let (ttl, jitter) = (expiry.ttl.as_millis(), expiry.jitter.as_millis());
    let text = text::fill(
        concat!(include_str!("expire.py.in"), include_str!("runner.py.in")),
        &[
            ("SUBJECT", &text::quoted(&selection.filled(asked).to_string())),
            ("SPAN", &format!("{}, plus up to {}", duration(ttl as u64), duration(jitter as u64))),
            ("SELECTION", &selection.constants()),
            ("TYPE", &text::bytes(type_name)),
            ("TTL", &text::number(ttl)),
            ("JITTER", &text::number(jitter)),
            ("LUA", include_str!("expire.lua")),
        ],
    );
    Ok(Script { text, notes })
}

/// The key with that pattern, else the Strings of that entity. Finds no key if the code no longer uses the pattern.
fn find<'a>(analyses: &'a [Analysis], asked: &Pattern) -> (&'a Analysis, Vec<&'a Key>) {
    let named = analyses.iter().find_map(|analysis| {
        let keys = analysis.keyspace.keys.iter().filter(|key| is_named(&key.pattern, asked));
        Some((analysis, vec![keys.max_by_key(|key| key.is_stored())?]))
    });
    let fanned_out = || {
        let (analysis, group) = fan_outs(analyses).find(|(_, group)| is_named(&group.entity, asked))?;
        Some((analysis, group.members.into_iter().map(|(key, _)| key).collect()))
    };
    named.or_else(fanned_out).unwrap_or((&analyses[0], Vec::new()))
}
