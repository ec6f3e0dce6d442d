//! The one question that the interpreter asks of the driver: whether to follow a call.

use super::Eval;
use crate::infer::domain::{Argument, Site, Value};
use crate::ir::ItemId;

pub(crate) trait FollowPolicy {
    /// `arguments` start with the callee's receiver, if it has one.
    fn judge(&self, eval: &mut dyn Eval, callee: ItemId, arguments: &[Argument], site: &Site) -> Verdict;

    /// Is told what a call that was followed took and gave.
    fn remember(&self, eval: &dyn Eval, callee: ItemId, steps: u64, result: &Value);
}

pub(crate) enum Verdict {
    Follow,
    /// It has no effect on Redis, as far as is known.
    PassOver,
    /// It is too heavy to follow again. This is what its costliest call returned.
    Summarised(Value),
}
