//! Whether a key gets a TTL.

use std::sync::Arc;

use super::{Key, Keyspace, Use};
use crate::base::wording;
use crate::project::schema::DeclaredTtl;
use crate::redis::commands::{Effect, Flags};
use crate::trace::Access;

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
    let settled: Vec<_> = keyspace.keys.iter().map(|key| lifetime_of(key, keyspace)).collect();
    for (key, (lifetime, millis)) in keyspace.keys.iter_mut().zip(settled) {
        (key.lifetime, key.ttl_millis) = (lifetime, millis);
    }
}

fn lifetime_of(key: &Key, keyspace: &Keyspace) -> (Lifetime, Option<u64>) {
    match key.declaration.as_ref().and_then(|declaration| declaration.ttl) {
        Some(DeclaredTtl::Millis(millis)) => return (Lifetime::Always, Some(millis)),
        Some(DeclaredTtl::Never) => return (Lifetime::Never, None),
        None => {}
    }
    let is_written = key.writers().next().is_some();
    // An EXPIRE of an unknown key may be this key's, unless it stands beside this key's own write.
    let is_apart = |other: &Use| key.writers().all(|write| !Arc::ptr_eq(&write.trace, &other.trace));
    let is_near = |other: &Use| key.uses.iter().any(|own| own.call.site.file == other.call.site.file);
    let may_be_expired = key.sight_gap().is_some()
        || key.is_released
        || key.uses.iter().any(|it| it.call.flags.contains(Flags::UNKNOWN) || it.effect == Effect::Receive)
        || keyspace
            .unresolved
            .iter()
            .any(|it| it.effect == Effect::Expire && !it.is_dormant && is_near(it) && is_apart(it));
    let is_same_type = |it: &&Use| it.effect == Effect::Expire || it.call.command.data_type == key.data_type;
    let lifetime = match () {
        () if is_written && key.writers().all(Use::is_sure_to_expire) => Lifetime::Always,
        () if keyspace.around(key).filter(is_same_type).any(|it| it.sets_first_ttl()) => Lifetime::Sometimes,
        () if may_be_expired || !key.is_stored() => Lifetime::Unknown,
        () => Lifetime::Never,
    };
    (lifetime, key.uses.iter().filter_map(|it| it.key_ttl()?.millis).max())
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
    /// Whether the key has a TTL after this write, on every path.
    pub fn is_sure_to_expire(&self) -> bool {
        let is_sure = |access: &Access| access.sets_first_ttl() && access.key_ttl().is_some_and(|ttl| !ttl.is_optional);
        if is_sure(self) {
            return true;
        }
        let keeps_ttl = self.effect == Effect::Write || self.call.flags.contains(Flags::KEEPTTL);
        let earlier = self.trace.before(self).filter(|other| keeps_ttl && other.effect.creates());
        let setters: Vec<_> =
            self.trace.after(self).chain(earlier).filter(|other| is_sure(other)).map(|other| &*other.call).collect();
        // `if INCR == 1 then EXPIRE` expires the key whenever this write created it.
        let is_on_creation = |call: &&crate::trace::Call| {
            call.guards.iter().any(|&guard| self.trace.branch(guard).reply == Some(self.call.order))
        };
        !setters.is_empty() && (setters.iter().any(is_on_creation) || self.trace.always_meets(&self.call, &setters))
    }
}
