use rustc_hash::FxHashSet;

use crate::base::wording::duration;
use crate::keyspace::evidence::{Purpose, Reason};
use crate::keyspace::{Bound, Cover, Key, Use};
use crate::rules::context::Context;
use crate::rules::finding::Finding;
use crate::trace::Gap;

/// A write that had a bound in the revision.
pub(crate) struct Loss<'a> {
    pub key: &'a Key,
    pub write: &'a Use,
    pub bound: Bound,
    /// The command that set the bound, and its path and line in the revision.
    pub command: &'static str,
    pub was_at: String,
    pub millis: Option<u64>,
    /// Whether a wrapper has lost it for all its callers.
    pub is_shared: bool,
    /// A new gap, to behind which the bound may have moved.
    pub gap: Option<Gap>,
}

pub(in crate::rules) fn check(context: &Context, losses: &[&Loss]) -> Vec<Finding> {
    let mut seen = FxHashSet::default();
    let is_first = |loss: &&&Loss| {
        seen.insert((loss.was_at.clone(), loss.key.pattern.has_text().then(|| loss.key.pattern.identity())))
    };
    let meant = losses.iter().filter(|loss| !matches!(loss.key.evidence.purpose, Purpose::Durable));
    meant.filter(is_first).map(|loss| report(context, loss)).collect()
}

fn report(context: &Context, loss: &Loss) -> Finding {
    let Loss { key, write, command, was_at, .. } = loss;
    let (what, cost) = match loss.bound {
        Bound::Ttl => {
            let ttl = loss.millis.map_or("TTL".to_owned(), |millis| format!("TTL of {}", duration(millis)));
            (ttl, context.leak(&[key]))
        }
        Bound::Trim => (if *command == "XADD" { "cap" } else { "trim" }.to_owned(), context.growth(key)),
    };
    let extent = if write.cover(loss.bound) == Cover::None { "" } else { " on some paths" };
    let message = format!("this {} of `{}` has lost its {what}{extent}", write.call.command.name, key.pattern);
    let otherwise = match loss.bound {
        Bound::Ttl if key.pattern.has_text() => "declare the key with `ttl = \"never\"`",
        _ => "say why with `keylint: ignore[bound-removed]`",
    };
    let finding = context
        .at(key, write, message)
        .label("nothing here bounds it now")
        .because(Reason::new(write.anchor, format!("the revision bounded it with {command} at {was_at}")))
        .help(format!("put back what {command} did at {was_at} of the revision; if the change is meant, {otherwise}"))
        .cost(cost)
        .unless_behind(loss.gap.as_ref(), context.project);
    Finding { wrapper: loss.is_shared.then_some(write.call.site), ..finding }
}
