//! Questions about a key that several rules ask: what bounds it, and what cleans it up.

use super::context::Context;
use crate::keyspace::{Key, KeyField, Use};

use crate::project::schema::DeclaredTtl;
use crate::redis::commands::{DataType, Effect, Flags};
use crate::redis::pattern::Nature;
use crate::trace::Call;

impl<'a> Context<'a> {
    pub fn around(&self, key: &'a Key) -> impl Iterator<Item = &'a Use> + use<'a> {
        self.keyspace.around(key)
    }

    pub fn is_durable(&self, key: &Key) -> bool {
        self.store(key).durable || key.declaration.as_ref().is_some_and(|it| it.ttl == Some(DeclaredTtl::Never))
    }

    /// Whether any code that was followed may give the key a TTL.
    pub fn may_expire(&self, key: &'a Key) -> bool {
        let is_unknown = |it: &Use| !it.effect.reads() && it.call.flags.contains(Flags::UNKNOWN);
        // A TTL parameter that no caller binds is an option that the library offers its users.
        let is_offered =
            |it: &Use| it.call.ttl == crate::trace::Ttl::Omitted && !self.keyspace.ever_has_ttl(it.call.site);
        let has_field_ttl = key.fields.iter().any(|field| field.expires);
        key.lifetime.expires()
            || key.is_released
            || has_field_ttl
            || key.uses.iter().any(|it| is_unknown(it) || is_offered(it) || it.effect == Effect::Receive)
    }

    /// The uses that remove the key for good.
    pub fn deletions(&self, key: &'a Key) -> impl Iterator<Item = &'a Use> + use<'a> {
        self.around(key).filter(|it| it.effect == Effect::Delete && !is_rewritten(it) && !is_behind_type_check(it))
    }

    /// Whether elements are taken out of it, which removes the key with the last one.
    pub fn is_drained(&self, key: &'a Key) -> bool {
        self.around(key).any(|it| it.effect == Effect::Shrink && it.call.command.data_type == key.data_type)
    }

    /// The writes that add ever more elements to a collection.
    pub fn growing_writes(&self, key: &'a Key) -> Vec<&'a Use> {
        let grows = |it: &&Use| match key.data_type {
            Some(DataType::Hash) => it
                .call
                .fields
                .iter()
                .any(|written| unbounded_fields(key).any(|field| field.name.identity() == written.name.identity())),
            Some(DataType::Set | DataType::Zset) => it.call.values.iter().any(|member| member.varies),
            Some(DataType::List) => it.call.values.iter().any(|item| item.varies),
            Some(DataType::Stream) => !it.call.flags.intersects(Flags::LIMITED | Flags::UNKNOWN),
            _ => false,
        };
        // A key that is named after something fresh is filled once, and does not grow afterwards.
        let is_fresh = |it: &Use| it.key.holes().any(|hole| matches!(hole.nature, Nature::Random | Nature::Clock));
        key.writers()
            .filter(|it| it.effect == Effect::Write && it.call.command.data_type == key.data_type && !is_fresh(it))
            .filter(grows)
            .collect()
    }

    /// Whether something other than a TTL limits the number of its elements.
    pub fn has_bound(&self, key: &'a Key) -> bool {
        let is_declared = key.declaration.as_ref().is_some_and(|it| it.elements.is_some());
        let limits = |it: &Use| {
            matches!(it.effect, Effect::Delete | Effect::Replace | Effect::Receive)
                || (it.is("XADD") && it.call.flags.contains(Flags::LIMITED))
        };
        let is_counted = key.known_elements().is_some() && !key.is(DataType::Hash);
        let has_field_ttl = key.fields.iter().any(|field| field.expires);

        is_declared
            || is_counted
            || has_field_ttl
            || key.is_released
            || self.is_drained(key)
            || self.around(key).any(|it| limits(it) && !is_behind_type_check(it))
    }

    /// A list of work that the project only pushes to is a queue whose consumer lives elsewhere.
    pub fn is_outbox(&self, key: &'a Key) -> bool {
        key.hints.is_work_queue
            && key.declaration.is_none()
            && !self.around(key).any(|it| it.effect == Effect::Read && !it.is("LLEN") && !it.is("ZCARD"))
    }

    /// Whether it gains elements for ever.
    pub fn is_unbounded(&self, key: &'a Key) -> bool {
        let is_declared_open = key.declaration.is_some()
            && key.writers().next().is_none()
            && key.is(DataType::Hash)
            && unbounded_fields(key).next().is_some();
        (is_declared_open || !self.growing_writes(key).is_empty()) && !self.has_bound(key) && !self.may_expire(key)
    }
}

pub(super) fn unbounded_fields(key: &Key) -> impl Iterator<Item = &KeyField> {
    key.fields.iter().filter(|field| field.is_unbounded())
}

/// A DEL just before the write only makes room for it.
fn is_rewritten(delete: &Use) -> bool {
    let writes: Vec<_> = delete.trace.after(delete).filter(|later| later.creates()).map(|later| &*later.call).collect();
    !writes.is_empty() && delete.trace.always_meets(&delete.call, &writes)
}

fn is_behind_type_check(it: &Use) -> bool {
    let mut replies = it.call.guards.iter().filter_map(|&guard| it.trace.branch(guard).reply);
    replies.any(|reply| it.trace.before(it).any(|earlier| earlier.call.order == reply && earlier.is("TYPE")))
}

/// Whether a write is only what happens where a script on the same key is not run.
pub(super) fn stands_in_for_script(write: &Use) -> bool {
    let mut scripts = write.trace.accesses.iter().filter(|it| it.effect == Effect::Script);
    scripts.any(|it| it.key.same_instance(&write.key) && write.trace.excludes(&it.call, &write.call))
}

/// Whether two commands travel to the server together.
pub(super) fn go_together(a: &Call, b: &Call) -> bool {
    a.batch.is_some() && a.batch.map(|batch| batch.id) == b.batch.map(|batch| batch.id)
}
