//! The one question that the interpreter asks of the driver: whether to follow a call.

use super::Eval;
use crate::infer::domain::{Argument, Inputs, Site, Value};
use crate::ir::ItemId;

/// It is given the callee, and arguments that start with the callee's receiver if it has one.
pub(crate) type FollowPolicy = fn(&mut dyn Eval, ItemId, &[Argument], &Site) -> Verdict;

pub(crate) enum Verdict {
    Follow,
    /// It has no effect on Redis, and gives nothing that is used.
    PassOver,
    /// It is too costly to follow, and these arguments change nothing in what it does alone.
    /// They hand on these inputs of the root.
    Apart(Inputs),
    /// It does nothing but make this client.
    Gives(Value),
    /// It only gives a value, and is too long to follow before a key or a TTL needs that.
    PutOff,

    /// The run is out of steps, and has already followed it with the same keys.
    Repeat,
}
