//! Finds String families that hold the attributes of one entity, and the Hash that would replace them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Use;
use super::estimate::{Estimate, KEY_SIZE, Sizer};
use super::hash_name::{self, Segment};
use super::{Key, Keyspace};
use crate::project::config::Config;
use crate::project::schema::Schema;
use crate::redis::commands::{DataType, Effect, Flags};
use crate::redis::cost::{Data, Field, Item, Shape};
use crate::redis::pattern::{Part, Pattern, SEPARATORS};

pub(crate) struct FanOut<'k> {
    /// The name of the Hash.
    pub entity: Pattern,
    /// Each key with the field that it would become, in the order in which they are written.
    pub members: Vec<(&'k Key, String)>,
}

impl Keyspace {
    /// The groups of at least `least` keys. A key is in one group at most.
    pub fn fan_outs(&self, config: &Config, least: usize) -> Vec<FanOut<'_>> {
        let mut groups: BTreeMap<_, Vec<(&Key, Segment)>> = BTreeMap::new();
        for key in self.keys.iter().filter(|key| is_attribute(key, config)) {
            for segment in segments(&key.pattern) {
                let place = (key.store, segment.before.identity(), segment.after.identity());
                groups.entry(place).or_default().push((key, segment));
            }
        }
        let mut found: Vec<FanOut> = Vec::new();
        let mut segments = Vec::new();
        let mut candidates: Vec<_> = groups.into_values().filter(|members| members.len() >= least).collect();
        candidates.sort_by_key(|members| std::cmp::Reverse(members.len()));
        let mut taken = FxHashSet::<*const Key>::default();
        for mut members in candidates {
            members.retain(|(key, _)| !taken.contains(&std::ptr::from_ref(*key)));
            for mut siblings in sibling_sets(&members).into_iter().filter(|siblings| siblings.len() >= least) {
                let (first, segment) = siblings[0];
                segments.push((first.store, segment.clone()));
                taken.extend(siblings.iter().map(|(key, _)| std::ptr::from_ref(*key)));
                siblings.sort_by_key(|(key, _)| key.home());
                let members = siblings.into_iter().map(|(key, segment)| (*key, segment.word.clone())).collect();
                found.push(FanOut { entity: Pattern::default(), members });
            }
        }
        found.iter_mut().zip(hash_name::choose(self, &segments)).for_each(|(group, name)| group.entity = name);
        found
    }
}

/// Sorts keys into sets, each with the first that is left and its siblings.
fn sibling_sets<'m, 'k>(members: &'m [(&'k Key, Segment)]) -> Vec<Vec<&'m (&'k Key, Segment)>> {
    // Siblings are used in one trace, or are both declared, for which None stands.
    let places = |key: &Key| -> FxHashSet<_> {
        key.live().map(|it| Some(Arc::as_ptr(&it.trace))).chain(key.declaration.iter().map(|_| None)).collect()
    };
    let mut by_place = FxHashMap::<_, Vec<usize>>::default();
    for (position, (key, _)) in members.iter().enumerate() {
        places(key).into_iter().for_each(|place| by_place.entry(place).or_default().push(position));
    }
    let (mut is_placed, mut sets) = (vec![false; members.len()], Vec::new());
    for (first, (key, _)) in members.iter().enumerate() {
        if is_placed[first] {
            continue;
        }
        let near = places(key).into_iter().flat_map(|place| &by_place[&place]).copied();
        let mut set: BTreeSet<_> = near.chain([first]).filter(|&other| !is_placed[other]).collect();
        set.retain(|&other| std::ptr::eq(members[other].0, *key) || are_siblings(key, members[other].0));
        set.iter().for_each(|&position| is_placed[position] = true);
        sets.push(set.into_iter().map(|position| &members[position]).collect());
    }
    sets
}

impl FanOut<'_> {
    pub fn holds(&self, key: &Key) -> bool {
        self.members.iter().any(|(member, _)| std::ptr::eq(*member, key))
    }

    /// The members as they are, and the one Hash.
    pub fn estimates(&self, schema: &Schema) -> (Vec<Estimate>, Shape) {
        let now: Vec<_> = self.members.iter().map(|(key, _)| key.estimate(schema)).collect();
        let fields = now.iter().zip(&self.members).filter_map(|(estimate, (_, name))| match estimate.shape.data {
            Data::String(value) => Some(Field { name: Item::Text(name.len() as u64), value, count: 1, expires: false }),
            _ => None,
        });
        let merged = Shape {
            count: now.iter().map(|estimate| estimate.shape.count).max().unwrap_or(0),
            key_bytes: Sizer::default().length(&self.entity, KEY_SIZE),
            expires: now.iter().any(|estimate| estimate.shape.expires),
            data: Data::Hash(fields.collect()),
        };
        (now, merged)
    }
}

/// Counters, locks, documents and long values are right as Strings.
fn is_attribute(key: &Key, config: &Config) -> bool {
    let limit = config.stores[key.store].model.limits.hash_value;
    let is_small =
        key.value.as_ref().is_none_or(|value| value.format.is_none() && value.bytes.is_none_or(|bytes| bytes <= limit));
    let is_plain = key.uses.iter().all(|it| {
        (it.effect != Effect::Write || it.is("MSETNX")) && !(it.effect.creates() && it.call.flags.contains(Flags::NX))
    });
    // A marker says that something has happened, and has no value to make a field of.
    let is_marker = key.writers().next().is_some()
        && key.writers().all(|it| {
            it.trace.before(it).any(|earlier| earlier.is("EXISTS"))
                && it.call.values.iter().all(|value| value.literal.is_some())
        });
    key.is(DataType::String)
        && key.is_family()
        && key.is_stored()
        && is_small
        && is_plain
        && !is_marker
        && !key.is_laid_out_elsewhere()
}

/// Whether one value fills both keys, and they live equally long.
fn are_siblings(a: &Key, b: &Key) -> bool {
    let same_names = || a.pattern.holes().map(|hole| &hole.name).eq(b.pattern.holes().map(|hole| &hole.name));
    let is_declared_together = a.declaration.is_some() && b.declaration.is_some() && same_names();
    let is_filled_together = || {
        a.live().any(|own| {
            b.live().any(|other| {
                let same_values = own.key.holes().map(|hole| hole.id).eq(other.key.holes().map(|hole| hole.id));
                let is_cleanup = !own.effect.reads() && !own.creates();
                Arc::ptr_eq(&own.trace, &other.trace)
                    && same_values
                    && !is_cleanup
                    && !own.trace.excludes(&own.call, &other.call)
                    && (own.call.order != other.call.order || (own.is_certain && other.is_certain))
            })
        })
    };
    // Keys that one call chooses between, such as `{id}:day` and `{id}:hour`, are not parts of one thing.
    let is_other_receiver = |own: &Use, other: &Use| {
        Arc::ptr_eq(&own.trace, &other.trace)
            && (own.call.site, &own.call.via) == (other.call.site, &other.call.via)
            && own.trace.excludes(&own.call, &other.call)
    };
    let are_alternatives = || {
        a.live().any(|own| {
            b.live().any(|other| !own.is_certain && own.shares_argument(other) || is_other_receiver(own, other))
        })
    };
    let ttl_of = |key: &Key| key.uses.iter().find_map(|it| it.key_ttl().map(|ttl| ttl.id));
    let same_ttl = a.ttl_millis == b.ttl_millis && (a.ttl_millis.is_some() || ttl_of(a) == ttl_of(b));
    a.lifetime.expires() == b.lifetime.expires()
        && same_ttl
        && (is_declared_together || is_filled_together() && !are_alternatives())
}

/// Each way to take one run of fixed words out of a pattern.
fn segments(pattern: &Pattern) -> Vec<Segment> {
    let mut found = Vec::new();
    for (index, part) in pattern.parts().iter().enumerate() {
        let Part::Text(text) = part else { continue };
        let starts = std::iter::once(0).chain(text.match_indices(SEPARATORS).map(|(at, _)| at + 1));
        for start in starts.filter(|&start| start < text.len() && !text[start..].starts_with(SEPARATORS)).take(16) {
            // A field such as `last_login` spans several words, but never a colon.
            let limit = text[start..].find([':', '{', '}']).map_or(text.len(), |length| start + length);
            let ends = text[start..limit].match_indices(SEPARATORS).map(|(at, _)| start + at).chain([limit]);
            for end in ends.filter(|&end| end > start && !text[..end].ends_with(SEPARATORS)).take(8) {
                let (mut before, mut after) = (Pattern::default(), Pattern::literal(&text[end..]));
                pattern.parts()[..index].iter().for_each(|part| before.push(part));
                before.push_text(&text[..start]);
                pattern.parts()[index + 1..].iter().for_each(|part| after.push(part));
                found.push(Segment { before, word: text[start..end].to_owned(), after });
            }
        }
    }
    found
}

/// Whether some of these Strings are set one after the other for the same id, as the attributes of one entity are.
pub(super) fn may_be_attributes(keys: &[&[Use]]) -> bool {
    let mut seen = FxHashMap::default();
    keys.iter().enumerate().any(|(key, uses)| {
        let plain = uses.iter().filter(|it| it.key.is_family() && !it.call.flags.contains(Flags::NX));
        plain.filter(|it| it.effect == Effect::Replace || it.effect == Effect::Read).any(|it| {
            let ids: Vec<_> = it.key.holes().map(|hole| hole.id).collect();
            let (first, order) = *seen.entry((Arc::as_ptr(&it.trace), ids)).or_insert((key, it.call.order));
            first != key && (order != it.call.order || it.is_certain)
        })
    })
}
