//! Refuses a migration that could lose what another writer has stored.

use crate::analysis::Analysis;
use crate::base::error::{Error, Result};
use crate::base::source::Span;
use crate::base::wording::printable;
use crate::keyspace::fan_out::FanOut;
use crate::keyspace::{Key, Lifetime, shares_word};
use crate::project::schema::DeclaredTtl;
use crate::redis::commands::DataType;
use crate::redis::pattern::{Part, Pattern};

const APART: &str = "choose a Hash of its own with `--into PATTERN`";

pub(super) fn is_durable(analysis: &Analysis, key: &Key) -> bool {
    analysis.config.stores[key.store].durable
        || key.declaration.as_ref().is_some_and(|it| it.ttl == Some(DeclaredTtl::Never))
}

/// A script tells keys by their names, and passes over those that a closer or a durable pattern fits. A wider pattern fits
/// them all. `is_at_risk` says whether the script would harm the keys of such a one.
pub(super) fn refuse_wider(analysis: &Analysis, keys: &[&Key], is_at_risk: impl Fn(&Key) -> bool) -> Result<()> {
    for &key in keys {
        let is_wider = |other: &&Key| {
            other.pattern.fixed_bytes() < key.pattern.fixed_bytes()
                && other.data_type.zip(key.data_type).is_none_or(|(a, b)| a == b)
                && !keys.iter().any(|own| std::ptr::eq(*own, *other))
                && !is_durable(analysis, other)
                && is_at_risk(other)
        };
        if let Some(other) = overlapping(analysis, key.store, &key.pattern).find(is_wider) {
            let (own, wider) = (writer(analysis, key, key.home()), writer(analysis, other, other.home()));
            return Err(Error::new(format!("a key of {own} could as well be one of {wider}")).help(
                "if it cannot, declare the `values` of the placeholders; or give the two different prefixes first",
            ));
        }
    }
    Ok(())
}

/// A Hash that the project has already must not share a field with the Strings, and must live as they do.
pub(super) fn refuse_shared_hash(analysis: &Analysis, group: &FanOut, name: &Pattern) -> Result<()> {
    let (first, _) = group.members[0];
    let is_as_wide = |key: &&Key| key.is(DataType::Hash) && key.pattern.fixed_bytes() <= name.fixed_bytes();
    for hash in overlapping(analysis, first.store, name).filter(is_as_wide) {
        for (string, field) in &group.members {
            let named = hash.fields.iter().find(|it| it.name.matches(field.as_bytes())).map(|it| it.span);
            let unnamed = || hash.writers().find(|it| it.call.fields.is_empty()).map(|it| it.anchor);
            if let Some(place) = named.or_else(unnamed) {
                let (string, hash) = (writer(analysis, string, string.home()), writer(analysis, hash, place));
                let message = format!("the field `{field}` would have two writers: {string} and {hash}");
                return Err(Error::new(message).help(APART));
            }
        }
        let expires = |key: &Key| key.lifetime.expires() && !is_durable(analysis, key);
        if expires(hash) != expires(first) {
            let (string, hash) = (writer(analysis, first, first.home()), writer(analysis, hash, hash.home()));
            let message = format!("a Hash has one TTL, and only one of {string} and {hash} expires");
            return Err(Error::new(message).help(APART));
        }
    }
    Ok(())
}

/// A file that was skipped may write the same keys in another way, if it has the word that their pattern starts with.
pub(super) fn refuse_unread(analyses: &[Analysis], patterns: &[&Pattern]) -> Result<()> {
    for (project, skipped) in analyses.iter().flat_map(|it| it.skipped.iter().map(|skipped| (it.project(), skipped))) {
        let Some(file) = project.find_location(&skipped.location).map(|id| project.file(id)) else { continue };
        let mut words = patterns.iter().filter_map(|pattern| pattern.words().next());
        if let Some(word) = words.find(|word| file.text_or_empty().contains(word)) {
            let (path, word) = (printable(&file.path), printable(word));
            return Err(Error::new(format!("{path} was skipped, and may write these keys too, since it has `{word}`"))
                .help("mend it; or, if it has nothing to do with them, add it to `exclude` in keylint.toml"));
        }
    }
    Ok(())
}

pub(super) fn may_lack_ttl(key: &Key) -> bool {
    key.lifetime != Lifetime::Always
}

fn overlapping<'a>(analysis: &'a Analysis, store: usize, pattern: &'a Pattern) -> impl Iterator<Item = &'a Key> {
    let stored = analysis.keyspace.keys.iter().filter(move |key| key.store == store && key.is_stored());
    stored.filter(|key| {
        let may_be = |spelling: &Pattern| spelling.may_overlap(pattern);
        shares_word(&key.pattern, pattern) && spellings(analysis, &key.pattern).iter().any(may_be)
    })
}

/// A pattern with the declared values of its placeholders filled in, as long as those are few.
fn spellings(analysis: &Analysis, pattern: &Pattern) -> Vec<Pattern> {
    const MOST: usize = 1000;
    pattern.parts().iter().fold(vec![Pattern::default()], |starts, part| {
        let values = if let Part::Hole(hole) = part { analysis.schema.values_of(hole) } else { &[] };
        let parts: Vec<_> = match (1..=MOST).contains(&(values.len() * starts.len())) {
            true => values.iter().cloned().map(Part::Text).collect(),
            false => vec![part.clone()],
        };
        let extended = |(start, part): (&Pattern, &Part)| {
            let mut longer = start.clone();
            longer.push(part);
            longer
        };
        starts.iter().flat_map(|start| parts.iter().map(move |part| (start, part))).map(extended).collect()
    })
}

fn writer(analysis: &Analysis, key: &Key, place: Span) -> String {
    let project = analysis.project();
    format!("`{}` at {}:{}", key.pattern, printable(project.path(place.file)), project.start(place).line)
}
