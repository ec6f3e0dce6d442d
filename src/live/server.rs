//! Counts the keys of a live server by a sample, with read-only commands that never return a value.

use std::collections::BTreeSet;

use indicatif::ProgressBar;

use super::classify::Sorter;
use super::node::{Node, Refusal};
use super::record::Record;
use super::{Address, Census, Facts, Manners, Missing, Scope, Subject, primaries, sample};
use crate::base::error::{Error, Result};
use crate::redis::cost::Model;

pub(crate) struct Sampling {
    pub address: Address,
    pub manners: Manners,
    /// How many keys to sample in each database, over all primaries.
    pub size: u64,
}

pub(super) fn count(
    sampling: &Sampling,
    scope: Scope,
    configured: Model,
    subjects: &[Subject],
    sorter: &mut Sorter,
    progress: &ProgressBar,
) -> Result<Census> {
    let mut first = Node::open(sampling.address.clone(), sampling.manners)?;
    let mut census = Census { facts: Facts::read(&mut first, configured)?, ..Census::default() };
    census.refused = first.refused().clone();
    let mut primaries = primaries::find(first, census.facts.is_cluster)?;
    census.facts.read_memory(&mut primaries)?;
    census.primaries = primaries.len();

    let own = sampling.address.database();
    for node in &mut primaries {
        let Some(databases) = node.databases()? else {
            if scope.is_all {
                let message = format!("{} refused INFO, without which keylint cannot tell its databases", node.address);
                return Err(Error::new(message).help("give the user `+info`, or name each database in its URL"));
            }
            continue;
        };
        databases
            .into_iter()
            .filter(|(it, _)| *it != own)
            .for_each(|(it, keys)| *census.left_out.entry(it).or_default() += keys);
    }
    let mut databases = Vec::new();
    for database in if scope.is_all { std::mem::take(&mut census.left_out) } else { Default::default() }.into_keys() {
        let open = |node: &Node| {
            Node::open(node.address.of_database(database), node.manners).map(|it| it.with_slots(node.slots))
        };
        databases.push(primaries.iter().map(open).collect::<Result<Vec<_>>>()?);
    }

    let literals: BTreeSet<_> =
        subjects.iter().filter_map(|it| it.key.pattern.as_literal()).map(str::as_bytes).collect();
    for mut nodes in [primaries].into_iter().chain(databases) {
        let sample = sample::take(&mut nodes, sampling.size, &literals, &census.facts, progress)?;
        for record in sample.records {
            sorter.add(sorter.place_of(&record), &Record { node: census.nodes.len() + record.node, ..record });
        }
        census.total_keys = census.total_keys.saturating_add(sample.total_keys);
        (census.sampled, census.expired) = (census.sampled + sample.sampled, census.expired + sample.expired);
        census.is_partial |= sample.is_partial;
        census.nodes.append(&mut nodes);
    }
    Ok(census)
}

impl Census {
    pub(super) fn missing(&self) -> Vec<Missing> {
        let mut refused = self.refused.clone();
        refused.extend(self.nodes.iter().flat_map(Node::refused));
        let missing = refused.into_iter().filter_map(|(read, refusal)| {
            Some(Missing { command: read.name(), lacks: read.gives()?, is_partial: refusal == Refusal::ForSomeKeys })
        });
        missing.collect()
    }
}
