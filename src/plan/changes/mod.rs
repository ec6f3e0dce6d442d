//! The changes that can be priced, a file each. They only propose: the model decides what is advised.

pub(super) mod bucket;
pub(super) mod cold;
pub(super) mod integers;
pub(super) mod limits;
pub(super) mod merge;
pub(super) mod names;
pub(super) mod ttl;

use crate::keyspace::Key;
use crate::redis::cost::Shape;
use crate::redis::pattern::Pattern;

pub(super) struct Proposal {
    pub kind: &'static str,
    /// The entries of the draft that `pattern` and `shapes` would replace.
    pub entries: Vec<usize>,
    pub pattern: Pattern,
    pub shapes: Vec<Shape>,
    pub action: String,
    pub gives_up: &'static str,
}

/// A library decides the layout of the keys that it writes.
fn is_own(key: &Key) -> bool {
    !key.is_laid_out_elsewhere()
}
