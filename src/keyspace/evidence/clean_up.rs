//! Which deletes end a key's normal life, as against resets, error branches and operators' commands.

use super::{Reason, Runs, Sources};
use crate::keyspace::neighbours::words_of;
use crate::keyspace::{Key, Use};
use crate::redis::commands::{DataType, Effect};
use crate::redis::pattern::Nature;
use crate::trace::{Access, Field};

#[derive(Default)]
pub(crate) struct CleanUp {
    /// The delete that removes the key for good.
    pub delete: Option<Use>,
    /// The removal of elements, which takes the key away with the last one.
    pub drain: Option<Use>,
    /// Whether something cuts it down to its newest elements, or writes it anew.
    pub is_cut_back: bool,
    /// Whether it is made with no TTL under a new name, and an EXPIRE elsewhere sees it off once its work is done.
    pub is_retired: bool,
    /// The deletes and removals that do not count, each with why.
    pub dismissed: Vec<Reason>,
}

impl CleanUp {
    pub(super) fn of(key: &Key, sources: Sources) -> Self {
        let mut found = Self { is_retired: is_retired(key), ..Self::default() };
        let own_words = words_of(&key.pattern);
        // Another family with writers of its own deletes its own keys.
        let has_own_writers = |other: &&Key| {
            other.writers().any(|it| {
                let is_spelt_out = !it.is_open && !it.hints.is_generic && !it.key.holes().any(|hole| hole.is_wide);
                is_spelt_out && it.is_certain || words_of(&it.key).iter().any(|word| !own_words.contains(word))
            })
        };
        let neighbours = key.neighbours.iter().map(|&other| &sources.keyspace.keys[other]);
        // Unless it is this very pattern with some of its words left open.
        let is_wider = |other: &&Key| {
            words_of(&other.pattern).iter().all(|word| own_words.contains(word))
                && other.data_type.is_none_or(|it| key.is(it))
        };
        let shared = neighbours.filter(|other| !has_own_writers(other) || is_wider(other));
        for it in key.uses.iter().chain(shared.flat_map(|other| &other.uses)) {
            let is_own_type = it.call.command.data_type == key.data_type;
            match it.effect {
                Effect::Replace | Effect::Receive => found.is_cut_back |= !it.is_one_off(),
                Effect::Shrink if !is_own_type || leaves_record(it, key) => {}
                Effect::Delete if is_rebuilt(it) => found.is_cut_back = true,
                Effect::Delete | Effect::Shrink => match objection(it, key, sources) {
                    Some(why) => {
                        found.dismissed.push(Reason::new(it.anchor, format!("this {} {why}", it.call.command.name)))
                    }
                    None if it.effect == Effect::Delete => _ = found.delete.get_or_insert_with(|| it.clone()),
                    None if it.is("LTRIM") || it.is("XTRIM") => found.is_cut_back = true,
                    None => _ = found.drain.get_or_insert_with(|| it.clone()),
                },
                _ => {}
            }
        }
        found
    }

    /// Whether the key goes away in the normal course of things.
    pub fn ends_key(&self) -> bool {
        self.delete.is_some() || self.drain.is_some()
    }
}

fn is_retired(key: &Key) -> bool {
    let is_born_bare = |it: &Use| {
        it.key.holes().any(|hole| hole.nature == Nature::Random)
            && !it.trace.after(it).any(|later| later.sets_first_ttl())
    };
    key.writers().all(|it| it.key_ttl().is_none())
        && key.writers().any(is_born_bare)
        && key.live().any(|it| it.sets_first_ttl())
}

/// A DEL just before the write only makes room for it.
fn is_rebuilt(delete: &Use) -> bool {
    let writes: Vec<_> = delete.trace.after(delete).filter(|later| later.creates()).map(|later| &*later.call).collect();
    !writes.is_empty() && delete.trace.always_meets(&delete.call, &writes)
}

/// A list whose entries are all the same only wakes those who wait on it.
fn is_signal(key: &Key) -> bool {
    key.is(DataType::List) && key.writers().flat_map(|it| &it.call.values).all(|value| value.literal.is_some())
}

/// Whether it removes only fixed fields, while the key has a fixed field that nothing removes.
fn leaves_record(removal: &Use, key: &Key) -> bool {
    let is_fixed =
        |it: &Use| !it.call.fields.is_empty() && it.call.fields.iter().all(|it| it.name.as_literal().is_some());
    let removals = || key.uses.iter().filter(|it| it.effect == Effect::Shrink);
    let stays = |field: &Field| {
        field.name.as_literal().is_some() && removals().flat_map(|it| &it.call.fields).all(|it| it.name != field.name)
    };
    is_fixed(removal) && removals().all(is_fixed) && key.writers().flat_map(|it| &it.call.fields).any(stays)
}

fn names_same_field(removal: &Access, write: &Access) -> bool {
    removal.call.fields.iter().any(|own| write.call.fields.iter().any(|other| own.name.same_instance(&other.name)))
}

/// A String under a random name that an application makes up, and that is looked up again by a name from outside.
fn waits_for_visitor(delete: &Use, key: &Key, sources: Sources) -> bool {
    let is_random = |it: &Use| it.key.holes().any(|hole| hole.nature == Nature::Random);
    sources.keyspace.is_application
        && key.is(DataType::String)
        && delete.effect == Effect::Delete
        && key.writers().all(is_random)
        && key.live().all(|it| it.creates() || !is_random(it))
        && key.live().any(|it| it.effect.reads() || it.is("GETDEL"))
}

/// Why a delete or a removal is not how the key's life normally ends.
fn objection(it: &Use, key: &Key, sources: Sources) -> Option<&'static str> {
    let (trace, is_by_name) = (&it.trace, it.effect == Effect::Delete || !it.call.fields.is_empty());
    let runs_by_itself = key.writers().any(|write| write.hints.runs == Runs::Normally);
    let is_paired = trace.before(it).any(|earlier| earlier.creates());
    let functions = || it.call.route().filter_map(|&span| sources.program.function_at(span));
    let is_reset = || {
        it.effect == Effect::Delete
            && functions().any(|function| (sources.guesses.resets)(&sources.program.item(function).name))
    };
    // What is cleared and then watched, or filled again, is being used anew.
    let is_used_anew = || {
        is_by_name
            && trace.after(it).any(|later| {
                later.creates() && (it.effect == Effect::Delete || names_same_field(it, later))
                    || it.effect == Effect::Delete && later.effect == Effect::Read && trace.before(it).next().is_none()
            })
    };
    let decided_by = || it.call.guards.iter().filter_map(|&guard| trace.branch(guard).reply);
    let is_other_write = |reply| {
        trace
            .accesses
            .iter()
            .any(|other| other.call.order == reply && other.creates() && !other.key.same_instance(&it.key))
    };
    // XREAD takes nothing away, and a generator ends when its listener leaves, whether or not the writers are done.
    let ends_relay = || {
        it.effect == Effect::Delete
            && trace.before(it).any(|earlier| earlier.is("XREAD"))
            && functions().any(|function| sources.program.is_generator(function))
    };
    match it.hints.runs {
        Runs::Once => Some("is in code that runs once"),
        Runs::ByHand if runs_by_itself => Some("runs only when an operator asks for it"),
        Runs::Never if runs_by_itself => Some("is in a function that nothing calls"),
        _ if it.is_dormant
            && sources.keyspace.is_application
            && runs_by_itself
            && it.call.via.is_empty()
            && it.call.script.is_none()
            && !it.call.guards.is_empty()
            && !it.hints.is_generic =>
        {
            Some("is on a branch that no caller takes")
        }
        _ if decided_by().any(|reply| trace.before(it).any(|read| read.call.order == reply && read.is("TYPE"))) => {
            Some("runs only if the key has another type")
        }
        _ if it.call.guards.iter().any(|&guard| trace.branch(guard).catches && guard.arm > 0) => {
            Some("runs only after an error")
        }
        _ if it.effect == Effect::Shrink && is_signal(key) && decided_by().any(is_other_write) => {
            Some("runs only when someone is waiting")
        }
        _ if !is_paired && waits_for_visitor(it, key, sources) => {
            Some("runs only if whoever was given the token comes back")
        }
        _ if !is_paired && ends_relay() => Some("runs only if someone has been listening"),
        _ if !is_paired && (is_reset() || is_used_anew()) => Some("runs only when the key is used again"),
        _ => None,
    }
}
