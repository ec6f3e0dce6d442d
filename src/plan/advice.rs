//! What-if pricing: tries each change on a store, and keeps those that the model says save memory.

use super::changes::{self, Proposal};
use super::draft::Draft;
use super::ledger::Ledger;
use super::{Line, StorePlan};
use crate::redis::cost::{Limits, Shape};

/// A smaller saving does not repay a change to the code.
const LEAST_SAVING_BYTES: u64 = 10_000;
const LEAST_SAVING_SHARE: f64 = 0.03;

pub(crate) struct Advice {
    /// Changes that keep all the data in memory, largest saving first. Each is priced on top of those tried before
    /// it, so the savings add up.
    pub changes: Vec<Change>,
    /// Changes that rest on how the data is used, which only its owner knows. Each is priced alone.
    pub options: Vec<Change>,
    /// What each line of the plan costs after `changes`. One that no change touches keeps its bytes, and merged lines
    /// share their Hash evenly.
    pub after_bytes: Vec<u64>,
    /// The store's contents after `changes`, each with its pattern.
    pub after_shapes: Vec<(String, Shape)>,
    pub after_limits: Limits,
}

#[derive(Clone, Debug)]
pub(crate) struct Change {
    /// A stable name, such as `merge-strings`.
    pub kind: &'static str,
    /// Positions in [`StorePlan::lines`].
    pub lines: Vec<usize>,
    /// The pattern that it is about.
    pub subject: String,
    pub action: String,
    pub gives_up: &'static str,
    /// What those lines cost before it, with any room in the shared tables that it frees.
    pub bytes: u64,
    /// What the whole store saves. Never zero.
    pub saving: u64,
}

impl Advice {
    pub fn total_after(&self) -> u64 {
        self.after_bytes.iter().sum()
    }
}

impl StorePlan<'_> {
    pub fn advice(&self) -> Advice {
        let mut draft = Draft::of(self);
        let entries = 0..draft.entries.len();
        let least_strings = crate::rules::fewest_strings(self.config);
        let fan_outs = self.keyspace.fan_outs(self.config, least_strings);

        let mut options = changes::ttl::propose_all(self, &draft, &fan_outs);
        for propose in [changes::cold::propose, changes::names::key_within_limit] {
            options.extend(entries.clone().filter_map(|entry| propose(self, &draft, entry)));
        }
        let mut options: Vec<_> = options.iter().filter_map(|proposal| priced(&draft, proposal)).collect();

        let mut changes = Vec::new();
        let mut ledger = Ledger::of(self);
        let mut adopt = |draft: &mut Draft, proposal: Option<Proposal>| {
            let Some((change, proposal)) = proposal.and_then(|it| Some((priced(draft, &it)?, it))) else { return };
            ledger.credit(&proposal.entries, change.saving);
            draft.replace(&proposal.entries, proposal.pattern, proposal.shapes);
            changes.push(change);
        };
        for entry in entries.clone() {
            let proposal = changes::integers::propose(self, &draft, entry);
            adopt(&mut draft, proposal);
        }
        for fan_out in &fan_outs {
            let proposal = changes::merge::propose(self, &draft, fan_out);
            adopt(&mut draft, proposal);
        }
        for propose in [changes::names::fields, changes::names::key, changes::bucket::propose] {
            for entry in entries.clone() {
                let proposal = propose(self, &draft, entry);
                adopt(&mut draft, proposal);
            }
        }
        let before_limits = draft.bytes().unwrap_or_default();
        changes.extend(changes::limits::raise(self, &mut draft));
        for (entry, (before, after)) in before_limits.into_iter().zip(draft.bytes().unwrap_or_default()).enumerate() {
            if before != after {
                ledger.credit(&[entry], before.saturating_sub(after));
            }
        }

        changes.sort_by_key(|change| std::cmp::Reverse(change.saving));
        options.sort_by_key(|change| std::cmp::Reverse(change.saving));
        let shapes = draft
            .entries
            .iter()
            .flat_map(|entry| entry.shapes.iter().map(|it| (entry.pattern.to_string(), it.clone())));
        Advice {
            changes,
            options,
            after_bytes: ledger.by_line(&draft).unwrap_or_else(|| self.lines.iter().map(Line::bytes).collect()),
            after_shapes: shapes.collect(),
            after_limits: draft.model.limits,
        }
    }

    /// Whether a change's figures rest on an assumed count.
    pub fn is_assumed(&self, change: &Change) -> bool {
        change.lines.iter().any(|&line| self.lines[line].has_assumed_count())
    }
}

pub(super) fn is_worthwhile(bytes: u64, saving: u64) -> bool {
    saving >= LEAST_SAVING_BYTES && saving as f64 >= bytes as f64 * LEAST_SAVING_SHARE
}

fn priced(draft: &Draft, proposal: &Proposal) -> Option<Change> {
    let (bytes, saving) = draft.try_replacing(&proposal.entries, &proposal.shapes)?;
    let subject = if let [entry] = proposal.entries[..] { &draft.entries[entry].pattern } else { &proposal.pattern };
    is_worthwhile(bytes, saving).then(|| Change {
        kind: proposal.kind,
        lines: proposal.entries.iter().flat_map(|&entry| draft.entries[entry].lines.iter().copied()).collect(),
        subject: subject.to_string(),
        action: proposal.action.clone(),
        gives_up: proposal.gives_up,
        bytes,
        saving,
    })
}
