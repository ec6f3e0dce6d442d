//! Whether a key gets a TTL.

use std::sync::Arc;

use super::{Key, Keyspace, Use};
use crate::base::source::Span;
use crate::base::wording;
use crate::project::schema::DeclaredTtl;
use crate::redis::commands::{Effect, Flags};
use crate::trace::{Access, Call, Cause, Gap, Guard};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lifetime {
    Always,
    Sometimes,
    Never,
    Unknown,
}

impl Lifetime {
    pub fn name(self) -> &'static str {
        match self {
            Lifetime::Always => "always",
            Lifetime::Sometimes => "sometimes",
            Lifetime::Never => "never",
            Lifetime::Unknown => "unknown",
        }
    }

    pub fn expires(self) -> bool {
        matches!(self, Lifetime::Always | Lifetime::Sometimes)
    }
}

pub(super) fn settle(keyspace: &mut Keyspace) {
    let settled: Vec<_> = keyspace.keys.iter().map(|key| (lifetime_of(key, keyspace), longest_ttl(key))).collect();
    for (key, (lifetime, millis)) in keyspace.keys.iter_mut().zip(settled) {
        (key.lifetime, key.doubt, key.ttl_millis) = (lifetime.unwrap_or(Lifetime::Unknown), lifetime.err(), millis);
    }
}

fn longest_ttl(key: &Key) -> Option<u64> {
    match key.declaration.as_ref().and_then(|declaration| declaration.ttl) {
        Some(DeclaredTtl::Millis(millis)) => Some(millis),
        Some(DeclaredTtl::Never) => None,
        None => key.uses.iter().filter_map(|it| it.key_ttl()?.millis).max(),
    }
}

/// The error is the place behind which a TTL may be given, and what happens there.
fn lifetime_of(key: &Key, keyspace: &Keyspace) -> Result<Lifetime, (Span, &'static str)> {
    match key.declaration.as_ref().and_then(|declaration| declaration.ttl) {
        Some(DeclaredTtl::Millis(_)) => return Ok(Lifetime::Always),
        Some(DeclaredTtl::Never) => return Ok(Lifetime::Never),
        None => {}
    }
    // Code that no caller reaches still shows what it would do.
    let is_live = key.writers().next().is_some();
    let writers: Vec<_> =
        key.uses.iter().filter(|it| it.creates() && (!it.is_dormant && !it.is_one_off() || !is_live)).collect();
    let creators: Vec<_> =
        writers.iter().filter(|it| it.is_sure_to_expire() || !it.follows_existence_check()).collect();
    if !creators.is_empty() && creators.iter().all(|it| it.is_sure_to_expire()) {
        return Ok(Lifetime::Always);
    }
    let is_same_type = |it: &&Use| it.effect == Effect::Expire || it.call.command.data_type == key.data_type;
    let borrowed = key.neighbours.iter().map(|&other| &keyspace.keys[other]).flat_map(|other| &other.uses);
    // A TTL that comes with the write of another key is that key's own.
    let borrowed = borrowed.filter(|it| it.effect == Effect::Expire && !it.trace.before(it).any(Access::creates));
    if key.uses.iter().chain(borrowed).filter(is_same_type).any(|it| it.sets_first_ttl()) {
        return Ok(Lifetime::Sometimes);
    }
    if writers.is_empty() && key.declaration.is_none() {
        return Ok(Lifetime::Unknown);
    }
    if key.uses.iter().all(|it| it.call.model.is_some()) && !key.uses.is_empty() {
        return Ok(Lifetime::Never);
    }
    doubt_about(key, keyspace).map_or(Ok(Lifetime::Never), Err)
}

fn doubt_about(key: &Key, keyspace: &Keyspace) -> Option<(Span, &'static str)> {
    let lost = || keyspace.unresolved.iter().filter(|it| it.effect == Effect::Expire && !it.is_dormant && !it.is_open);
    // A name that has gone out of sight without a client can get a TTL only if it comes back to an EXPIRE.
    let may_hide_ttl = |gap: &&Gap| match gap.cause {
        Cause::UnknownCleanUp => false,
        Cause::HandedKey | Cause::StoredKey => lost().next().is_some(),
        _ => true,
    };
    // An EXPIRE of an unknown key may be this key's, unless it stands beside this key's own write.
    let is_apart = |other: &Use| key.writers().all(|write| !Arc::ptr_eq(&write.trace, &other.trace));
    let is_near = |other: &Use| key.uses.iter().any(|own| own.call.site.file == other.call.site.file);
    let is_free = |it: &Use| !it.trace.before(it).any(Access::creates);
    let own = |it: &Use| match it.effect {
        Effect::Receive if it.call.keys.iter().all(|(other, _)| other.identity() == it.key.identity()) => None,
        Effect::Receive => Some((it.call.site, "it takes the TTL of another key")),
        effect if !effect.reads() && it.call.flags.contains(Flags::UNKNOWN) => {
            Some((it.call.site, "the options of this command are not known"))
        }
        _ => None,
    };
    let gap = key.gaps.iter().find(may_hide_ttl).map(|gap| (gap.span, gap.cause.text()));
    gap.or_else(|| key.uses.iter().find_map(own)).or_else(|| {
        lost()
            .find(|it| is_near(it) && is_apart(it) && is_free(it))
            .map(|it| (it.call.site, Cause::UnknownCleanUp.text()))
    })
}

impl Key {
    /// Its lifetime in a few words.
    pub fn lifetime_text(&self) -> String {
        match (self.lifetime, self.ttl_millis.map(wording::duration)) {
            (Lifetime::Always, Some(ttl)) => format!("TTL {ttl}"),
            (Lifetime::Always, None) => "has a TTL".to_owned(),
            (Lifetime::Sometimes, Some(ttl)) => format!("TTL on some paths (up to {ttl})"),
            (Lifetime::Sometimes, None) => "TTL on some paths".to_owned(),
            (Lifetime::Never, _) => "no TTL".to_owned(),
            (Lifetime::Unknown, _) => "TTL unknown".to_owned(),
        }
    }
}

impl Use {
    /// Whether it changes a counter only after a read of it, and so is not meant to create the key.
    fn follows_existence_check(&self) -> bool {
        let is_deciding = |read: &Access| {
            self.call.guards.iter().any(|&guard| self.trace.branch(guard).reply == Some(read.call.order))
        };
        self.call.command.is_counter() && self.trace.before(self).any(|it| it.effect == Effect::Read && is_deciding(it))
    }

    /// Whether a call waits for this write to answer 1, which it does not if it makes the key with several elements.
    pub fn may_miss(&self, later: &Call) -> bool {
        let expects_one = |guard: &Guard| {
            let branch = self.trace.branch(*guard);
            branch.reply == Some(self.call.order) && branch.expects_one && guard.arm == 0
        };
        self.call.takes_several && !self.call.command.is_counter() && later.guards.iter().any(expects_one)
    }

    /// Whether the key has a TTL after this write, on every path.
    pub fn is_sure_to_expire(&self) -> bool {
        let is_sure = |access: &Access| access.sets_first_ttl() && access.key_ttl().is_some_and(|ttl| !ttl.is_optional);
        if is_sure(self) {
            return true;
        }
        let keeps_ttl = self.effect == Effect::Write || self.call.flags.contains(Flags::KEEPTTL);
        let earlier = self.trace.before(self).filter(|other| keeps_ttl && other.effect.creates());
        let mut sure =
            self.trace.after(self).chain(earlier).filter(|other| is_sure(other)).map(|other| &*other.call).peekable();
        if sure.peek().is_some_and(|first| first.guards.iter().all(|guard| self.call.guards.contains(guard))) {
            return true;
        }
        let setters: Vec<_> = sure.collect();
        // `if INCR == 1 then EXPIRE` expires the key whenever this write created it.
        let is_on_creation = |call: &&Call| self.trace.decides(&self.call, call) && !self.may_miss(call);
        !setters.is_empty() && (setters.iter().any(is_on_creation) || self.trace.always_meets(&self.call, &setters))
    }
}
