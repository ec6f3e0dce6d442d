//! What to do: the findings about keys that are really there, by the bytes that each would free.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::time::SystemTime;

use super::{Row, Survey};
use crate::analysis::{Analysis, Options};
use crate::keyspace::estimate::COUNT;
use crate::project::Project;
use crate::rules::ABSENT_BOUND_RULES;
use crate::rules::finding::Finding;

pub(crate) struct Advice<'a> {
    pub project: &'a Project,
    pub finding: &'a Finding,
    pub saving: u64,
    /// A bound frees only what lies past it, and a dump does not say how old a key is.
    pub is_most: bool,
}

impl Survey<'_> {
    /// The options with which an analysis prices its findings at the measured sizes.
    pub fn pricing(&self, options: &Options) -> Options {
        let stores: BTreeSet<_> = self.rows.iter().map(|row| &row.subject.store().name).collect();
        let statistics = stores.into_iter().map(|store| self.statistics(store, SystemTime::UNIX_EPOCH)).collect();
        Options { statistics, server: Some(self.model.release), ..options.clone() }
    }

    /// `priced` is the result of such an analysis.
    pub fn advice<'p>(&self, priced: &'p [Analysis]) -> Vec<Advice<'p>> {
        let mut all = Vec::new();
        for analysis in priced {
            let project = analysis.project();
            let rows = || {
                self.rows
                    .iter()
                    .filter(|row| row.tally.sampled > 0 && row.subject.analysis.project().root == project.root)
            };
            let by_pattern: rustc_hash::FxHashMap<_, _> =
                rows().map(|row| (row.subject.key.pattern.to_string(), row)).collect();
            for finding in &analysis.findings {
                let named =
                    finding.key.iter().chain(&finding.other_keys).filter_map(|key| by_pattern.get(key).copied());
                let mut about: Vec<_> = named.collect();
                // A finding may be named after the key that it advises, as a fan-out is after its Hash.
                if about.is_empty() && finding.key.is_some() {
                    about.extend(rows().filter(|row| row.subject.key.home() == finding.span).take(1));
                }
                all.extend(saving(finding, &about).map(|(saving, is_most)| Advice {
                    project,
                    finding,
                    saving,
                    is_most,
                }));
            }
        }
        all.retain(|advice| advice.saving > 0);
        all.sort_by_key(|advice| Reverse(advice.saving));
        all
    }
}

fn saving(finding: &Finding, about: &[&Row]) -> Option<(u64, bool)> {
    let cost = finding.cost.as_ref().filter(|cost| !about.is_empty() && !cost.assumed.contains(&COUNT));
    if let Some((now, after)) = cost.and_then(|cost| Some((cost.bytes, cost.after_bytes?))) {
        return Some((now.saturating_sub(after), false));
    }
    let is_about_growth = finding.rule.starts_with("unbounded") || finding.rule == "sliding-ttl";
    let at_stake = |row: &&Row| match is_about_growth {
        true => row.tally.bytes.unwrap_or(0),
        false => row.tally.bytes_of(row.tally.without_ttl.unwrap_or(0)),
    };
    ABSENT_BOUND_RULES.contains(&finding.rule).then(|| (about.iter().map(at_stake).fold(0, u64::saturating_add), true))
}
