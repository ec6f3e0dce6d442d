//! The packed block behind every compact collection: a listpack, or on Redis 6.2 a ziplist.

use super::{Encoding, Item, Server};

/// A server converts a collection before its block passes this, whatever the settings.
pub(super) const LARGEST_PACK: f64 = (1 << 30) as f64;
/// An entry that holds the integer 0.
pub(super) const SMALLEST_ENTRY: f64 = 2.0;

/// Pairs of a limit, and the bytes that an entry grows by once its integer is greater.
type IntegerSteps = [(u64, f64); 5];
const LISTPACK_STEPS: IntegerSteps =
    [(127, 1.0), (signed(13), 1.0), (signed(16), 1.0), (signed(24), 1.0), (signed(32), 4.0)];
const ZIPLIST_STEPS: IntegerSteps =
    [(12, 1.0), (signed(8), 1.0), (signed(16), 1.0), (signed(24), 1.0), (signed(32), 4.0)];

/// A ziplist entry records the size of the one before, in five bytes instead of one from this size on.
const ZIPLIST_LONG_ENTRY: f64 = 254.0;
const ZIPLIST_LONG_LINK_EXTRA: f64 = 4.0;

/// The largest signed integer of that many bits.
pub(super) const fn signed(bits: u32) -> u64 {
    (1 << (bits - 1)) - 1
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pack {
    Ziplist,
    Listpack,
}

impl Pack {
    /// The format of hashes, lists and zsets. Streams have always used listpacks.
    pub(super) fn of(server: Server) -> Self {
        if server == Server::Redis62 { Self::Ziplist } else { Self::Listpack }
    }

    pub(super) fn encoding(self) -> Encoding {
        match self {
            Self::Ziplist => Encoding::Ziplist,
            Self::Listpack => Encoding::Listpack,
        }
    }

    /// The header and the end mark.
    pub(super) fn frame(self) -> f64 {
        match self {
            Self::Ziplist => 11.0,
            Self::Listpack => 7.0,
        }
    }

    /// The frame of a pack whose last entry is `item`. No entry follows to pay the long link counted in `entries`.
    pub(super) fn frame_ending_in(self, item: Item) -> f64 {
        let is_long = self == Self::Ziplist && self.entries(item, 1) >= ZIPLIST_LONG_ENTRY;
        self.frame() - if is_long { ZIPLIST_LONG_LINK_EXTRA } else { 0.0 }
    }

    /// The entries of the first `count` items.
    pub(super) fn entries(self, item: Item, count: u64) -> f64 {
        self.entries_from(item, 0, count)
    }

    /// The entries of `count` items from position `first`. Integers widen as they count up.
    pub(super) fn entries_from(self, item: Item, first: u64, count: u64) -> f64 {
        match item.integers() {
            Some(integers) => {
                self.integer_entries(count, |limit| integers.above(limit, first + count) - integers.above(limit, first))
            }
            None => count as f64 * self.text_entry(item.bytes()),
        }
    }

    pub(super) fn integer_entry(self, value: u64) -> f64 {
        self.integer_entries(1, |limit| u64::from(value > limit))
    }

    /// The entries of `count` integers, given how many of them are above any limit.
    pub(super) fn integer_entries(self, count: u64, above: impl Fn(u64) -> u64) -> f64 {
        let steps = match self {
            Self::Ziplist => ZIPLIST_STEPS,
            Self::Listpack => LISTPACK_STEPS,
        };
        count as f64 * SMALLEST_ENTRY + steps.iter().map(|&(limit, extra)| above(limit) as f64 * extra).sum::<f64>()
    }

    pub(super) fn text_entry(self, length: u64) -> f64 {
        let header = match (self, length) {
            (_, 0..=63) => 1,
            (Self::Listpack, 64..=4095) | (Self::Ziplist, 64..=16_383) => 2,
            _ => 5,
        };
        let body = length.saturating_add(header);
        // The link that lets a reader walk backwards.
        let link = match self {
            Self::Listpack => f64::from(body.ilog2() / 7 + 1),
            Self::Ziplist if body as f64 + 1.0 < ZIPLIST_LONG_ENTRY => 1.0,
            Self::Ziplist => 1.0 + ZIPLIST_LONG_LINK_EXTRA,
        };
        body as f64 + link
    }
}

/// The greatest count up to `most` that `fits`, or 0. Once a count does not fit, no greater one may.
pub(super) fn most_that_fit(most: u64, fits: impl Fn(u64) -> bool) -> u64 {
    if fits(most) {
        return most;
    }
    let (mut low, mut high) = (0, most);
    while high - low > 1 {
        let middle = low.midpoint(high);
        if fits(middle) {
            low = middle;
        } else {
            high = middle;
        }
    }
    low
}
