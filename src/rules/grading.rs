//! How loudly a finding speaks, which follows from the evidence on its key.

use super::context::Context;
use super::finding::Finding;
use crate::keyspace::evidence::{Count, Purpose, Reason, Runs};
use crate::keyspace::{Key, Use};
use crate::redis::commands::DataType;
use crate::redis::pattern::Population;

/// Whether a rule warns where the population is unknown.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum IfUnknown {
    Warn,
    Inform,
}

impl Finding {
    /// Adds a fact that the verdict rests on.
    pub(super) fn because(mut self, reason: Reason) -> Self {
        if !self.evidence.contains(&reason) {
            self.evidence.push(reason);
        }
        self
    }

    /// Code that is no part of the running service meets no traffic.
    pub(super) fn unless_seldom(self, it: &Use) -> Self {
        let when = match it.hints.runs {
            Runs::Normally => return self,
            Runs::ByHand | Runs::Once => "it runs only when an operator asks for it",
            Runs::Never => "nothing calls this function",
        };
        self.because(Reason::new(it.anchor, when)).info_if(true)
    }

    /// A database's layout is changed only by a migration, so it takes a known count to show that one would pay.
    pub(super) fn unless_in_database(self, key: &Key) -> Self {
        match &key.evidence.purpose {
            Purpose::Database(reason) if key.evidence.keys.number.is_none() => {
                self.because(reason.clone()).info_if(true)
            }
            _ => self,
        }
    }

    /// Warns only if there are enough for their bytes to matter.
    pub(super) fn by_count(self, count: &Count, if_unknown: IfUnknown) -> Self {
        let reason = Reason::new(self.span, &count.grounds);
        self.because(reason).info_if(!count.is_large().unwrap_or(if_unknown == IfUnknown::Warn))
    }
}

impl Context<'_> {
    /// Grades a finding about a bound that is absent. `count` is that of what piles up.
    pub fn unbounded(&self, finding: Finding, key: &Key, count: &Count, if_unknown: IfUnknown) -> Finding {
        const MOST_DISMISSED: usize = 3;
        let evidence = &key.evidence;
        let dismissed = evidence.clean_up.dismissed.iter().take(MOST_DISMISSED).cloned();
        let finding = match (&evidence.contradiction, &evidence.purpose) {
            (_, Purpose::OneJob(reason)) => finding.because(reason.clone()).info_if(true),
            (Some(reason), _) if count.is_large() == Some(true) => {
                finding.because(reason.clone()).by_count(count, if_unknown)
            }
            (Some(reason), _) => finding.because(reason.clone()),
            // No one means to keep what strangers name, or what is never read.
            (_, Purpose::Database(reason)) if !evidence.is_no_record && !count.is_input && !is_never_read(key) => {
                finding.because(reason.clone()).info_if(true)
            }
            (_, Purpose::Kept(reason)) if count.population != Population::Endless => {
                finding.because(reason.clone()).info_if(true)
            }
            (_, Purpose::Durable) if !count.is_input && !is_never_read(key) && key.declaration.is_none() => {
                let reason = Reason::new(finding.span, "the settings say that its store is durable");
                finding.because(reason).info_if(true)
            }
            _ => finding.by_count(count, if_unknown),
        };
        dismissed
            .fold(finding, Finding::because)
            .unless_behind(key.gaps.first().filter(|_| !evidence.has_unused_ttl), self.project)
    }

    /// Grades a finding about bytes that each key of a family wastes.
    pub fn wasteful(&self, finding: Finding, key: &Key) -> Finding {
        let if_unknown = if key.declaration.is_some() { IfUnknown::Warn } else { IfUnknown::Inform };
        finding.by_count(&key.evidence.keys, if_unknown).unless_in_database(key)
    }
}

fn is_never_read(key: &Key) -> bool {
    key.is(DataType::List) && key.neighbours.is_empty() && key.uses.iter().all(|it| it.creates())
}
