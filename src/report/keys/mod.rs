//! The keyspace as a listing.

pub(crate) mod human;
pub(crate) mod json;
pub(crate) mod markdown;
pub(crate) mod overview;
pub(crate) mod why;

use rustc_hash::FxHashSet;

use crate::analysis::Analysis;
use crate::keyspace::{Key, KeyField, Use};
use crate::project::Project;

/// One use for each client call and command, in path and line order.
fn sites<'u>(project: &Project, uses: impl IntoIterator<Item = &'u Use>) -> Vec<&'u Use> {
    let mut seen = FxHashSet::default();
    let mut sites: Vec<_> = uses.into_iter().filter(|it| seen.insert((it.call.site, it.call.command.name))).collect();
    sites.sort_by_key(|it| (project.order(it.call.site), it.call.command.name));
    sites
}

/// The calls whose key is unknown in every context.
fn unknown_sites(analysis: &Analysis) -> Vec<&Use> {
    let known: FxHashSet<_> = analysis.keyspace.keys.iter().flat_map(|key| &key.uses).map(|it| it.call.site).collect();
    sites(analysis.project(), analysis.keyspace.unresolved.iter().filter(|it| !known.contains(&it.call.site)))
}

pub(crate) fn field(field: &KeyField) -> String {
    field.value.format.map_or_else(|| field.name.to_string(), |format| format!("{} ({format})", field.name))
}

/// The library that writes it, and its store or database where the project has several.
fn whereabouts(analysis: &Analysis, key: &Key) -> Option<String> {
    let store = key.whereabouts(&analysis.config);
    key.library().map(|title| format!("by {title}")).into_iter().chain(store).reduce(|a, b| format!("{a}, {b}"))
}

/// The places that write a key and those that read it, each with its commands.
fn places<'k>(analysis: &'k Analysis, key: &'k Key, is_read: bool) -> Vec<&'k Use> {
    let project = analysis.project();
    let mut seen = FxHashSet::default();
    let of_kind = analysis
        .keyspace
        .uses_of(key)
        .filter(|it| it.effect.reads() == is_read && !(it.call.is_followed && it.call.script.is_none()));
    of_kind.filter(|it| seen.insert((it.anchor.file, project.start(it.anchor).line, it.call.command.name))).collect()
}
