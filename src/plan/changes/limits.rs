//! Raise a listpack limit, so that collections just past it stay compact. A limit applies to the whole server.

use crate::base::wording::listed;
use crate::keyspace::estimate::{ELEMENTS, VALUE_SIZE};
use crate::plan::advice::{Change, is_worthwhile};
use crate::plan::draft::Draft;
use crate::plan::{Line, StorePlan};
use crate::redis::cost::{Data, Item, Limits, Model, Server};

/// Past these, scanning and rewriting a listpack costs more time than the memory is worth.
const MOST_ENTRIES: u64 = 1024;
const MOST_VALUE_BYTES: u64 = 256;

pub(in crate::plan) fn raise(plan: &StorePlan, draft: &mut Draft) -> Vec<Change> {
    let (mut changes, mut tried) = (Vec::new(), Vec::new());
    for (entry, line) in plan.lines.iter().enumerate() {
        let needed = draft.entries[entry].shape().and_then(|shape| needed_limits(&draft.model, line, &shape.data));
        let Some(limits) = needed.filter(|limits| !tried.contains(limits)) else { continue };
        tried.push(limits);
        let raised = draft.with_limits(limits);
        let Some((before, after)) = draft.bytes().zip(raised.bytes()) else { continue };
        let affected = || (0..before.len()).filter(|&other| before[other] != after[other]);
        let bytes = affected().map(|other| before[other]).sum::<u64>();
        let saving = bytes.saturating_sub(affected().map(|other| after[other]).sum());
        if after[entry] >= before[entry] || !is_worthwhile(bytes, saving) {
            continue;
        }
        let settings =
            limits.settings(draft.model.server).into_iter().zip(draft.model.limits.settings(draft.model.server));
        let settings = settings.filter(|(new, old)| new != old).map(|((name, value), _)| format!("{name} {value}"));
        let is_merged = draft.entries[entry].lines.len() > 1;
        changes.push(Change {
            kind: "raise-limit",
            lines: affected().flat_map(|other| draft.entries[other].lines.iter().copied()).collect(),
            subject: if is_merged { &draft.entries[entry].pattern } else { &line.key.pattern }.to_string(),
            action: format!("set {} on the server", listed(&settings.collect::<Vec<_>>())),
            gives_up: "speed on every such collection, as a listpack is scanned; old keys convert only when reloaded",
            bytes,
            saving,
        });
        *draft = raised;
    }
    changes
}

/// The limits under which the largest key of a line would be compact.
fn needed_limits(model: &Model, line: &Line, data: &Data) -> Option<Limits> {
    if model.is_compact(data) || [ELEMENTS, VALUE_SIZE].iter().any(|what| line.estimate.assumed.contains(what)) {
        return None;
    }
    let spare = line.key.declaration.as_ref().and_then(|it| it.elements).map_or(0, |it| it.max - it.typical);
    let mut limits = model.limits;
    let (entries_limit, value_limit, entries, longest) = match data {
        Data::Hash(fields) => (
            &mut limits.hash_entries,
            &mut limits.hash_value,
            fields.iter().fold(0, |sum, field| field.count.saturating_add(sum)),
            fields.iter().map(|field| field.name.bytes().max(field.value.bytes())).max()?,
        ),
        Data::Zset { member, count } => (&mut limits.zset_entries, &mut limits.zset_value, *count, member.bytes()),
        Data::Set { member: Item::Int(_), count } => (&mut limits.set_intset_entries, &mut 0, *count, 0),
        Data::Set { member, count } if model.server >= Server::Redis72 => {
            (&mut limits.set_entries, &mut limits.set_value, *count, member.bytes())
        }
        _ => return None,
    };
    let wanted =
        [(entries_limit, entries.saturating_add(spare), MOST_ENTRIES), (value_limit, longest, MOST_VALUE_BYTES)];
    for (limit, needed, most) in wanted {
        if needed > *limit {
            *limit = (needed <= most).then(|| needed.next_power_of_two())?;
        }
    }
    (limits != model.limits).then_some(limits)
}

impl Limits {
    /// The limits that advice can raise, by their names in this server's `redis.conf`.
    pub(crate) fn settings(&self, server: Server) -> Vec<(String, u64)> {
        let pack = if server == Server::Redis62 { "ziplist" } else { "listpack" };
        let packed = [("hash", self.hash_entries, self.hash_value), ("zset", self.zset_entries, self.zset_value)];
        let sets = (server >= Server::Redis72).then_some(("set", self.set_entries, self.set_value));
        let packed = packed.into_iter().chain(sets).flat_map(|(kind, entries, value)| {
            [(format!("{kind}-max-{pack}-entries"), entries), (format!("{kind}-max-{pack}-value"), value)]
        });
        packed.chain([("set-max-intset-entries".to_owned(), self.set_intset_entries)]).collect()
    }
}
