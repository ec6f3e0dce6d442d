//! Give a TTL to keys that have none. A TTL costs memory too, so it pays only through the keys that it removes.

use super::Proposal;
use crate::keyspace::Lifetime;
use crate::keyspace::estimate::DAYS_PER_MONTH;
use crate::keyspace::fan_out::FanOut;
use crate::plan::StorePlan;
use crate::plan::draft::Draft;
use crate::project::schema::DeclaredTtl;
use crate::redis::cost::Shape;

const EXAMPLE_TTL_DAYS: u64 = 7;

/// The Strings of one entity expire together, so they share one proposal.
pub(in crate::plan) fn propose_all(plan: &StorePlan, draft: &Draft, fan_outs: &[FanOut]) -> Vec<Proposal> {
    let mut proposals: Vec<Proposal> = Vec::new();
    for mut own in (0..plan.lines.len()).filter_map(|entry| propose(plan, draft, entry)) {
        let key_of = |proposal: &Proposal| plan.lines[proposal.entries[0]].key;
        let group = fan_outs.iter().find(|group| group.holds(key_of(&own)));
        let shared = group.and_then(|group| {
            Some((group, proposals.iter_mut().find(|it| it.action == own.action && group.holds(key_of(it)))?))
        });
        match shared {
            Some((group, shared)) => {
                shared.pattern = group.entity.clone();
                shared.entries.append(&mut own.entries);
                shared.shapes.append(&mut own.shapes);
            }
            None => proposals.push(own),
        }
    }
    proposals
}

fn propose(plan: &StorePlan, draft: &Draft, entry: usize) -> Option<Proposal> {
    let (line, shape) = (&plan.lines[entry], draft.entries[entry].shape()?);
    let is_durable =
        plan.store.durable || line.key.declaration.as_ref().is_some_and(|it| it.ttl == Some(DeclaredTtl::Never));
    if line.key.lifetime != Lifetime::Never || is_durable || !line.key.is_family() || line.has_assumed_count() {
        return None;
    }
    let present = if line.is_first_month() { "the first month" } else { "the measured keys" };
    let (count, action) = match line.key.monthly_growth() {
        Some(monthly) => (
            monthly.div_ceil(DAYS_PER_MONTH) * EXAMPLE_TTL_DAYS,
            format!("add a TTL, which ends the growth; priced at {EXAMPLE_TTL_DAYS} days against {present}"),
        ),
        None => (shape.count.div_ceil(2), "add a TTL; priced as if half of the keys were idle and expired".to_owned()),
    };
    Some(Proposal {
        kind: "add-ttl",
        entries: vec![entry],
        pattern: line.key.pattern.clone(),
        shapes: vec![Shape { count, expires: true, ..shape.clone() }],
        action,
        gives_up: "the data in keys that expire",
    })
}
