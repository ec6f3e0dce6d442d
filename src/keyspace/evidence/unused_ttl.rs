//! A TTL that the code around a write accepts, works out or defines, and never uses.

use super::{Reason, Sources};
use crate::base::source::FileId;
use crate::base::words::name_parts;
use crate::ir::{Item, ItemKind};
use crate::keyspace::{Bound, Cover, Key, Use};

pub(super) fn find(key: &Key, sources: Sources) -> Option<Reason> {
    let mut bare = key.writers().filter(|write| write.cover(Bound::Ttl) == Cover::None);
    bare.find_map(|write| {
        in_function(write, sources)
            .or_else(|| [write.anchor, write.call.site].iter().find_map(|span| in_file(span.file, key, write, sources)))
    })
}

fn in_function(write: &Use, sources: Sources) -> Option<Reason> {
    let Sources { program, guesses, .. } = sources;
    let calls = write.call.route().skip_while(|&&call| call != write.anchor);
    calls.filter_map(|&span| program.function_at(span)).find_map(|function| {
        let is_about_ttl = (guesses.is_lifetime)(&program.item(function).name);
        let is_ttl = |name: &str| (guesses.is_lifetime)(name) || is_about_ttl && (guesses.is_time_unit)(name);
        let (name, span) = program.ignored_value(function, &is_ttl)?;
        Some(Reason::new(span, format!("`{name}` is given here, and never used")))
    })
}

/// A constant beside the write that is named after its key, or that no other write could be meant for.
fn in_file(file: FileId, key: &Key, write: &Use, sources: Sources) -> Option<Reason> {
    let Sources { program, guesses, keyspace, .. } = sources;
    let mut words =
        name_parts(&key.pattern.texts().collect::<Vec<_>>().join("_").replace(|c: char| !c.is_alphanumeric(), "_"));
    words.retain(|word| word.len() > 2 && !(guesses.is_generic)(word));
    let is_only_write = || {
        let others = keyspace.keys.iter().chain(&keyspace.nameless).flat_map(Key::writers);
        others
            .filter(|it| it.anchor.file == file || it.call.site.file == file)
            .all(|it| it.anchor == write.anchor || it.cover(Bound::Ttl) != Cover::None)
    };
    // A name such as `LOOKUP_SECONDS` may as well be that of a metric, whose definition has its title in it.
    let is_number =
        |item: &Item| item.kind == ItemKind::Assignment && !program.project.snippet(item.span).contains(['"', '\'']);
    let is_time =
        |item: &Item| (guesses.is_lifetime)(&item.name) || (guesses.is_time_unit)(&item.name) && is_number(item);
    let unused = program.unused_constants(file, &is_time);
    let (name, span) = unused.into_iter().find(|(name, _)| {
        let parts = name_parts(name);
        (guesses.is_lifetime)(name) && parts.iter().any(|part| words.contains(part)) || is_only_write()
    })?;
    Some(Reason::new(span, format!("`{name}` stands here, and is never used")))
}
