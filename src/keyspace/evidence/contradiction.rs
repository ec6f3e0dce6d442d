//! Finds where the project itself shows that a key which never expires was meant to.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{CleanUp, Reason, Sources};
use crate::base::source::Span;
use crate::keyspace::{Key, Keyspace, Use};
use crate::redis::commands::Effect;
use crate::redis::pattern::{Hole, SEPARATORS};
use crate::trace::Access;

/// A wrapper's callers show a habit if so many give a TTL for each one that does not.
const CALLERS_PER_EXCEPTION: usize = 4;

/// For each client call, the callers that give it a TTL, and those that do not.
pub(super) struct Wrappers(FxHashMap<Span, [FxHashSet<Span>; 2]>);

impl Wrappers {
    pub fn of(keyspace: &Keyspace) -> Self {
        let mut callers: FxHashMap<_, [FxHashSet<_>; 2]> = FxHashMap::default();
        for it in keyspace.keys.iter().flat_map(Key::writers).filter(|it| it.anchor != it.call.site) {
            callers.entry(it.call.site).or_default()[usize::from(!it.is_sure_to_expire())].insert(it.anchor);
        }
        Self(callers)
    }
}

pub(super) fn find(key: &Key, clean_up: &CleanUp, habits: Option<&Wrappers>, sources: Sources) -> Option<Reason> {
    let is_candidate = key.is_family() && key.pattern.has_text() && key.writers().next().is_some();
    is_candidate.then_some(())?;
    key.writers()
        .find_map(|write| misdirected_expire(write, sources))
        .or_else(|| expiring_owner(key, clean_up, sources))
        .or_else(|| key.writers().filter(|_| !clean_up.ends_key()).find_map(|write| exception_to_habit(write, habits?)))
}

/// An EXPIRE in the same function that has the write's id, but names a key which nothing writes.
fn misdirected_expire(write: &Use, sources: Sources) -> Option<Reason> {
    let has_own_id = |hole: &Hole| hole.varies() && write.key.holes().any(|own| own.id == hole.id);
    let is_written = |identity: String| sources.keys_named(&identity).any(|key| key.uses.iter().any(|it| it.creates()));
    let mut beside = write.trace.accesses.iter().filter(|it| {
        it.effect == Effect::Expire && it.call.function == write.call.function && it.call.via == write.call.via
    });
    let expire = beside.find(|it| {
        it.call.order > write.call.order
            && it.is_certain
            && write.is_certain
            && it.key.holes().any(has_own_id)
            && !is_written(it.key.identity())
            && !write.trace.before(it).any(|earlier| earlier.creates())
    });
    let expire = expire.or_else(|| prefixed_again(write))?;
    Some(Reason::new(
        expire.call.site,
        format!("this {} names `{}`, which nothing writes", expire.call.command.name, expire.key),
    ))
}

/// A later EXPIRE of the written name with its own start before it once more, where none has the name itself.
pub(crate) fn prefixed_again(write: &Use) -> Option<&Access> {
    let (name, id) = (write.key.identity(), write.key.holes().last()?.id);
    let later = || write.trace.accesses.iter().filter(|it| it.call.order > write.call.order && it.sets_first_ttl());
    let is_doubled = |it: &&Access| {
        it.key.holes().last().is_some_and(|hole| hole.id == id)
            && it.key.identity().strip_suffix(&name).is_some_and(|start| !start.is_empty() && name.starts_with(start))
    };
    let is_right = write.key_ttl().is_some() || write.trace.after(write).any(|it| it.sets_first_ttl());
    if is_right { None } else { later().find(is_doubled) }
}

/// The key that this one's name starts with expires, and leaves this one behind.
fn expiring_owner(key: &Key, clean_up: &CleanUp, sources: Sources) -> Option<Reason> {
    let identity = key.pattern.identity();
    let is_owner = |other: &&Key| {
        other.store == key.store && other.is_family() && other.lifetime.expires() && other.pattern.has_text()
    };
    let starts = identity.match_indices(SEPARATORS).filter(|(at, _)| !identity[*at..].contains('\0'));
    let owners = starts.flat_map(|(at, _)| sources.keys_named(&identity[..at])).filter(is_owner);
    // A key that is removed by itself has a life of its own. One that goes with its owner has not.
    let shares_life = |other: &&Key| match (&clean_up.delete, &clean_up.drain) {
        (_, Some(_)) => false,
        (Some(delete), _) if delete.is("RENAME") => false,
        (Some(delete), _) => delete
            .trace
            .accesses
            .iter()
            .any(|it| it.effect == Effect::Delete && it.key.identity() == other.pattern.identity()),
        (None, None) => true,
    };
    let owner = owners.filter(shares_life).min_by_key(|owner| std::ptr::from_ref(*owner))?;
    let setter = owner.live().find(|it| it.sets_first_ttl())?;
    Some(Reason::new(setter.anchor, format!("`{}` expires, and leaves this key behind", owner.pattern)))
}

fn exception_to_habit(write: &Use, wrappers: &Wrappers) -> Option<Reason> {
    let [timed, untimed] = wrappers.0.get(&write.call.site)?;
    (timed.len() >= CALLERS_PER_EXCEPTION * untimed.len() && untimed.contains(&write.anchor))
        .then(|| Reason::new(write.call.site, format!("{} other callers give this write a TTL", timed.len())))
}
