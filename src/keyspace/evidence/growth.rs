//! Whether a collection gains ever more elements, and what holds it in.

use super::{CleanUp, Count, Sources};
use crate::keyspace::{Key, Use};
use crate::redis::commands::{DataType, Effect, Flags};
use crate::redis::pattern::{Hole, Nature, Population, Source};

pub(crate) struct Growth {
    /// Empty for a Hash that only a schema describes.
    pub writes: Vec<Use>,
    pub elements: Count,
    /// Whether something other than a TTL limits the elements.
    pub is_bounded: bool,
}

impl Growth {
    pub(super) fn of(key: &Key, clean_up: &CleanUp, sources: Sources) -> Option<Self> {
        let open_fields = || key.fields.iter().filter(|field| field.is_unbounded());
        let grows = |it: &&Use| match key.data_type {
            Some(DataType::Hash) => it.call.fields.iter().any(|own| {
                own.name.is_family() && open_fields().any(|field| field.name.identity() == own.name.identity())
            }),
            Some(DataType::Set | DataType::Zset | DataType::List) => it.call.values.iter().any(|member| member.varies),
            Some(DataType::Stream) => !it.call.flags.intersects(Flags::LIMITED | Flags::UNKNOWN),
            _ => false,
        };
        // A key that is named after something fresh is filled once, and does not grow afterwards.
        let is_fresh = |it: &Use| {
            it.key.holes().any(|hole| {
                matches!(hole.nature, Nature::Random | Nature::Clock) || hole.source == Some(Source::Calendar)
            })
        };
        let own = key.writers().filter(|it| it.effect == Effect::Write && it.call.command.data_type == key.data_type);
        let writes: Vec<_> = own.filter(|it| !is_fresh(it)).filter(grows).cloned().collect();
        let is_declared_open = key.declaration.is_some()
            && key.writers().next().is_none()
            && key.is(DataType::Hash)
            && open_fields().next().is_some();
        if writes.is_empty() && !is_declared_open {
            return None;
        }
        let elements = match is_declared_open {
            true => Count::largest(open_fields().flat_map(|field| field.name.holes()), sources.guesses),
            false => elements_of(key, writes.iter(), sources),
        };
        let is_bounded = clean_up.ends_key() || clean_up.is_cut_back || has_own_limit(key, sources);
        Some(Self { writes, elements, is_bounded })
    }
}

/// How many elements some writes put into one key.
pub(super) fn elements_of<'k>(key: &Key, writes: impl Iterator<Item = &'k Use>, sources: Sources) -> Count {
    let holes: Vec<&Hole> = match key.data_type {
        Some(DataType::Hash) => writes.flat_map(|it| &it.call.fields).flat_map(|field| field.name.holes()).collect(),
        Some(DataType::Set | DataType::Zset) => {
            writes.flat_map(|it| &it.call.values).flat_map(|member| &member.parts).collect()
        }
        Some(DataType::String | DataType::Json) => Vec::new(),
        Some(DataType::List | DataType::Stream) | None => {
            return Count::new(Population::Endless, "each write adds an entry".to_owned());
        }
    };
    Count::largest(holes, sources.guesses)
}

fn has_own_limit(key: &Key, sources: Sources) -> bool {
    // The turns of a loop that tries again are attempts, not entries.
    let is_retried = |it: &Use| it.call.guards.iter().any(|&guard| it.trace.branch(guard).catches);
    let is_counted = key.known_elements().is_some() && !key.is(DataType::Hash) && !key.writers().any(is_retried);
    key.declaration.as_ref().is_some_and(|it| it.elements.is_some())
        || is_counted
        || key.is_released
        || key.fields.iter().any(|field| field.expires)
        || sources.keyspace.around(key).any(|it| it.is("XADD") && it.call.flags.contains(Flags::LIMITED))
}

impl Key {
    /// How it grows, if it does so for ever.
    pub fn endless_growth(&self) -> Option<&Growth> {
        self.evidence.growth.as_ref().filter(|growth| !growth.is_bounded && !self.evidence.may_expire)
    }
}
