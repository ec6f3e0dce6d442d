//! The commands that keep a write from piling up.

use super::Use;
use crate::redis::commands::{Effect, Flags};
use crate::trace::Access;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Bound {
    Ttl,
    /// A trim, or a stream's cap.
    Trim,
}

/// On how many of a write's paths it has a bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Cover {
    None,
    Some,
    All,
}

impl Bound {
    pub const ALL: [Self; 2] = [Self::Ttl, Self::Trim];
}

impl Access {
    /// Whether it sets such a bound, or has options that are not known and may do so.
    pub fn sets(&self, bound: Bound) -> bool {
        let flags = self.call.flags;
        match bound {
            Bound::Ttl if self.effect == Effect::Replace && flags.intersects(Flags::KEEPTTL | Flags::UNKNOWN) => true,
            Bound::Ttl => {
                self.sets_first_ttl() || self.call.command.ttl_is_per_field() && self.call.ttl.given().is_some()
            }
            Bound::Trim if self.is("XADD") => flags.intersects(Flags::LIMITED | Flags::UNKNOWN),
            Bound::Trim => self.is("LTRIM") || self.is("XTRIM") || self.call.command.name.starts_with("ZREMRANGE"),
        }
    }
}

impl Use {
    /// The commands of its own trace that bound what this write stores. It may be one of them itself.
    pub fn bounding(&self, bound: Bound) -> Vec<&Access> {
        if self.sets(bound) {
            return vec![self];
        }
        // An earlier EXPIRE finds no key the first time, while an earlier trim makes room as well as a later one.
        let lasts = |it: &&Access| bound == Bound::Trim || self.effect == Effect::Write && it.effect.creates();
        let earlier = self.trace.before(self).filter(lasts);
        earlier.chain(self.trace.after(self)).filter(|it| it.sets(bound)).collect()
    }

    pub fn cover(&self, bound: Bound) -> Cover {
        match bound {
            _ if self.bounding(bound).is_empty() => Cover::None,
            Bound::Ttl if !self.is_sure_to_expire() => Cover::Some,
            _ => Cover::All,
        }
    }
}
