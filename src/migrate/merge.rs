//! The script that moves an entity's Strings into its Hash.

use super::selection::Selection;
use super::{Request, Script, fan_outs, hash_name, is_named, read_through, text, writers};
use crate::analysis::Analysis;
use crate::base::error::{Error, Result};
use crate::base::wording::listed;
use crate::keyspace::fan_out::FanOut;
use crate::redis::pattern::Pattern;
use crate::trace::Topology;

pub(super) fn script(analyses: &[Analysis], asked: &Pattern, request: &Request) -> Result<Script> {
    let (analysis, group) = find(analyses, asked)?;
    let (first, _) = group.members[0];
    // The Strings may name one value differently, and `--set` goes by name.
    let renamed: Vec<_> =
        group.members.iter().map(|(key, _)| with_holes_of(&key.pattern, &first.pattern)).collect::<Result<_>>()?;
    let mut selection = Selection::new(analysis, renamed.iter().collect(), request)?;
    let name = hash_name::settle(analysis, &group, request.into)?;
    writers::refuse_unread(analyses, &renamed.iter().chain([&name]).collect::<Vec<_>>())?;
    writers::refuse_shared_hash(analysis, &group, &name)?;
    writers::refuse_wider(analysis, &group.members.iter().map(|(key, _)| *key).collect::<Vec<_>>(), |_| true)?;
    selection.spare_others(analyses, first.store, &renamed.iter().chain([&name]).collect::<Vec<_>>());
    let hash = selection.filled(&with_holes_of(&name, &first.pattern)?);
    let strings: Vec<_> = renamed.iter().map(|pattern| selection.filled(pattern)).collect();
    let fields: Vec<_> = group.members.iter().map(|(_, field)| field.as_str()).collect();

    let shares_slot = tag(&hash).is_some() && strings.iter().all(|string| tag(string) == tag(&hash));
    let mut uses = group.members.iter().flat_map(|(key, _)| &key.uses);
    if !shares_slot
        && (analysis.config.stores[first.store].cluster || uses.any(|it| it.call.topology == Topology::Cluster))
    {
        let message = format!("the keys of `{name}` share no hash tag, so on a cluster they are in different slots");
        return Err(Error::new(message).help(
            "no script can move them atomically: write the Hash, read through to the Strings, and let them expire",
        ));
    }

    let language = first.writers().next().and_then(|write| analysis.project().file(write.anchor.file).language);
    let example = read_through::code(language, &hash, &strings, &fields, first.lifetime.expires());
    let example: Vec<_> = example.lines().map(|line| format!("#     {line}").trim_end().to_owned()).collect();
    let moves =
        fields.iter().zip(&strings).map(|(field, it)| format!("({}, {})", text::bytes(field), text::template(it)));
    let text = text::fill(
        concat!(include_str!("merge.py.in"), include_str!("runner.py.in")),
        &[
            ("SUBJECT", &text::quoted(&hash.to_string())),
            ("READ_THROUGH", &example.join("\n")),
            ("SELECTION", &selection.constants()),
            ("HASH", &text::template(&hash)),
            ("STRINGS", &text::list(moves)),
            ("SHARES_SLOT", if shares_slot { "True" } else { "False" }),
            ("LUA", include_str!("merge.lua")),
        ],
    );
    Ok(Script { text, notes: selection.notes() })
}

fn find<'a>(analyses: &'a [Analysis], asked: &Pattern) -> Result<(&'a Analysis, FanOut<'a>)> {
    let is_asked = |group: &FanOut| {
        is_named(&group.entity, asked) || group.members.iter().any(|(key, _)| is_named(&key.pattern, asked))
    };
    let (mut found, others): (Vec<_>, Vec<_>) = fan_outs(analyses).partition(|(_, group)| is_asked(group));
    if found.len() > 1 {
        let members: Vec<_> = found.iter().map(|(_, group)| format!("`{}`", group.members[0].0.pattern)).collect();
        return Err(Error::new(format!("`{asked}` names {} groups of Strings", found.len())).help(format!(
            "name one String of the group, or its project's folder; the groups hold {}",
            listed(&members)
        )));
    }
    found.pop().ok_or_else(|| {
        let known: Vec<_> = others.iter().map(|(_, group)| format!("`{}`", group.entity)).collect();
        let help = match known.is_empty() {
            true => {
                "`string-fan-out` finds none here; if the code writes the Hash already, run this on the revision before"
                    .to_owned()
            }
            false => format!("these are: {}", listed(&known)),
        };
        Error::new(format!("`{asked}` is not spread over String keys")).help(help)
    })
}

fn with_holes_of(pattern: &Pattern, model: &Pattern) -> Result<Pattern> {
    if pattern.holes().count() != model.holes().count() {
        return Err(Error::new(format!("cannot tell which placeholder of `{pattern}` is which of `{model}`")));
    }
    let mut renamed = pattern.clone();
    renamed.holes_mut().zip(model.holes()).for_each(|(hole, other)| *hole = other.clone());
    Ok(renamed)
}

/// What a cluster hashes in place of the whole name, and how many placeholders come before it.
fn tag(pattern: &Pattern) -> Option<(usize, String)> {
    let identity = pattern.identity();
    let (before, rest) = identity.split_once('{')?;
    let (tag, _) = rest.split_once('}').filter(|(tag, _)| !tag.is_empty())?;
    Some((before.matches('\0').count(), tag.to_owned()))
}
