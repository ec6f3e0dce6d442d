//! Merge the Strings of one entity into a Hash.

use super::Proposal;
use crate::base::wording::listed;
use crate::keyspace::estimate::{KEY_SIZE, Sizer};
use crate::keyspace::fan_out::FanOut;
use crate::plan::StorePlan;
use crate::plan::draft::Draft;
use crate::redis::cost::{Data, Field, Item, Shape};

pub(in crate::plan) fn propose(plan: &StorePlan, draft: &Draft, fan_out: &FanOut) -> Option<Proposal> {
    let (mut entries, mut fields, mut count, mut expires) = (Vec::new(), Vec::new(), 0, false);
    for (key, name) in &fan_out.members {
        let entry = plan.lines.iter().position(|line| std::ptr::eq(line.key, *key))?;
        let shape = draft.entries[entry].shape()?;
        let Data::String(value) = shape.data else { return None };
        entries.push(entry);
        fields.push(Field { name: Item::Text(name.len() as u64), value, count: 1, expires: false });
        (count, expires) = (count.max(shape.count), expires || shape.expires);
    }
    let key_bytes = Sizer::default().length(&fan_out.entity, KEY_SIZE);
    let names: Vec<_> = fan_out.members.iter().map(|(_, name)| name).collect();
    Some(Proposal {
        kind: "merge-strings",
        action: format!("merge {} Strings into one Hash, with fields {}", entries.len(), listed(&names)),
        gives_up: "a TTL and eviction for each attribute",
        entries,
        pattern: fan_out.entity.clone(),
        shapes: vec![Shape { count, key_bytes, expires, data: Data::Hash(fields) }],
    })
}
