//! Draws keys from each node and asks what they are.
//!
//! SCAN walks a table in the order of its hashes, so the first keys that it gives are a random sample.

use std::collections::BTreeSet;

use indicatif::ProgressBar;

use super::Facts;
use super::node::{Node, Question, Read};
use super::record::Record;
use crate::base::Name;
use crate::base::error::Result;
use crate::redis::commands::DataType;
use crate::redis::cost::{Gauge, Spread, Usage};

/// How many elements MEMORY USAGE looks at. Its default of 5 is noisy, and 0 would walk a whole collection.
const ELEMENTS_SAMPLED: &[u8] = b"32";

/// The keys that SCAN passes are trusted over DBSIZE if they fall short of it by this many standard errors.
const SURE_SHORTFALL: f64 = 4.0;

#[derive(Default)]
pub(super) struct Sample {
    pub records: Vec<Record>,
    pub total_keys: u64,
    /// How many of those have expired, and wait to be removed.
    pub expired: u64,
    /// How many keys were drawn, apart from those that were looked up by name.
    pub sampled: u64,
    pub is_partial: bool,
}

/// A key, with the reply of MEMORY USAGE.
type Inspected = (Record, Option<u64>);

struct Scan {
    names: BTreeSet<Vec<u8>>,
    is_complete: bool,
    /// How many names it was given, and the share of the table in which it found them.
    given: u64,
    covered: f64,
}

/// `literals` are looked up by name and stand for themselves alone: a sample would miss them, or multiply them.
pub(super) fn take(
    nodes: &mut [Node],
    size: u64,
    literals: &BTreeSet<&[u8]>,
    facts: &Facts,
    progress: &ProgressBar,
) -> Result<Sample> {
    let sizes = nodes.iter_mut().map(|node| node.require(Read::KeyCount, &[])).collect::<Result<Vec<u64>>>()?;
    let total_keys = sizes.iter().copied().fold(0, u64::saturating_add);
    progress.set_length(size.min(total_keys));

    let mut sample = Sample { total_keys, ..Sample::default() };
    let (mut keys_so_far, mut quota_so_far) = (0, 0);
    for (position, (node, keys)) in nodes.iter_mut().zip(sizes).enumerate() {
        // Each quota comes from the running total, so that the rounded quotas add up to the sample size.
        keys_so_far += u128::from(keys);
        let due = (u128::from(size) * keys_so_far / u128::from(total_keys.max(1))) as u64;
        let quota = if total_keys <= size { size } else { (due - quota_so_far).max(1) };
        quota_so_far = due;

        let Scan { names, is_complete, given, covered } = scan(node, quota as usize, progress)?;
        sample.sampled += names.len() as u64;
        sample.is_partial |= !is_complete;
        // DBSIZE counts the keys that have expired and are not yet removed, which SCAN leaves out.
        let shortfall = keys as f64 * covered - given as f64;
        let is_short = facts.has_one_table() && shortfall > SURE_SHORTFALL * (keys as f64 * covered).sqrt();
        let living = if is_short { (given as f64 / covered) as u64 } else { keys };
        sample.expired += keys - living;
        let mut named = inspect(node, literals.iter().map(|name| name.to_vec()).collect())?;
        named.retain(|(record, _)| record.kind.is_some() || names.contains(&record.name));
        let others: Vec<_> = names.into_iter().filter(|name| !literals.contains(name.as_slice())).collect();
        let mut drawn = Vec::new();
        for batch in others.chunks(node.pipeline_length()) {
            drawn.extend(inspect(node, batch.to_vec())?);
            progress.inc(batch.len() as u64);
        }

        let weight = (living.saturating_sub(named.len() as u64) as f64 / drawn.len().max(1) as f64).max(1.0);
        drawn.iter_mut().for_each(|(record, _)| record.weight = if is_complete { 1.0 } else { weight });
        drawn.append(&mut named);
        weigh(&mut drawn, keys, node.slots, facts);
        let database = node.address.database();
        sample.records.extend(drawn.into_iter().map(|(record, _)| Record { node: position, database, ..record }));
    }
    Ok(sample)
}

/// Takes up to `quota` distinct names.
fn scan(node: &mut Node, quota: usize, progress: &ProgressBar) -> Result<Scan> {
    let (mut scan, mut cursor) =
        (Scan { names: BTreeSet::new(), is_complete: true, given: 0, covered: 0.0 }, "0".to_owned());
    let step = node.pipeline_length().to_string();
    while scan.is_complete && scan.covered < 1.0 {
        let batch: Vec<Vec<u8>>;
        (cursor, batch) = node.require(Read::Scan, &[&cursor, "COUNT", &step])?;
        progress.tick();
        // A cursor counts up with its bits reversed.
        let share = |cursor: u64| (cursor.reverse_bits() >> 32) as f64 / 2_f64.powi(32);
        scan.covered = if cursor == "0" { 1.0 } else { cursor.parse().map_or(0.0, share) };
        scan.given += batch.len() as u64;
        for name in batch {
            match scan.names.len() < quota {
                true => drop(scan.names.insert(name)),
                false => scan.is_complete &= scan.names.contains(&name),
            }
        }
    }
    Ok(scan)
}

/// Keys that are gone by now are left out.
fn inspect(node: &mut Node, names: Vec<Vec<u8>>) -> Result<Vec<Inspected>> {
    let kinds = node.ask_all::<String>(&questions(Read::Type, names.iter(), &[]))?;
    let records = names.into_iter().zip(kinds).filter(|(_, kind)| kind.as_deref() != Some("none"));
    let mut records: Vec<_> = records
        .map(|(name, kind)| Record { name, kind: kind.map(Name::from), weight: 1.0, ..Record::default() })
        .collect();

    let names = || records.iter().map(|record| &record.name);
    let ttls = node.ask_all::<i64>(&questions(Read::Ttl, names(), &[]))?;
    let encodings = node.ask_all::<String>(&questions(Read::Encoding, names(), &[]))?;
    let usages = node.ask_all(&questions(Read::Usage, names(), &[b"SAMPLES", ELEMENTS_SAMPLED]))?;
    let of_lengths = records.iter().filter_map(|record| Some((length_command(record)?, vec![&record.name[..]])));
    let mut lengths = node.ask_all(&of_lengths.collect::<Vec<_>>())?.into_iter();

    for ((record, ttl), encoding) in records.iter_mut().zip(ttls).zip(encodings) {
        // PTTL gives -1 for no TTL, and -2 for no key.
        record.expires = ttl.filter(|&millis| millis >= -1).map(|millis| millis >= 0);
        record.length = length_command(record).and_then(|_| lengths.next().flatten());
        record.encoding = encoding.map(Name::from);
    }
    Ok(records.into_iter().zip(usages).collect())
}

fn questions<'a>(read: Read, names: impl Iterator<Item = &'a Vec<u8>>, rest: &[&'a [u8]]) -> Vec<Question<'a>> {
    names.map(|name| (read, [&[name.as_slice()], rest].concat())).collect()
}

fn length_command(record: &Record) -> Option<Read> {
    let commands = [
        (DataType::String, Read::StringLength),
        (DataType::Hash, Read::HashLength),
        (DataType::List, Read::ListLength),
        (DataType::Set, Read::SetLength),
        (DataType::Zset, Read::ZsetLength),
        (DataType::Stream, Read::StreamLength),
    ];
    commands.into_iter().find(|(data_type, _)| record.is(*data_type)).map(|(_, read)| read)
}

fn weigh(inspected: &mut [Inspected], keys: u64, slots: Option<u64>, facts: &Facts) {
    let (model, records) = (facts.model, || inspected.iter().map(|(record, _)| record));
    let expiring: f64 = records().filter(|record| record.expires == Some(true)).map(|record| record.weight).sum();
    let expiring = expiring.round() as u64;
    let gauge = match slots {
        Some(slots) => {
            // The servers with a table for each slot are scanned slot by slot, so a tag's keys are sampled together.
            let hashed: BTreeSet<_> = records().map(|record| hashed_part(&record.name)).collect();
            let hashed_names = keys as f64 * hashed.len() as f64 / inspected.len().max(1) as f64;
            Gauge::in_cluster(model, keys, expiring, Spread { slots, hashed_names })
        }
        None => Gauge::new(model, keys, expiring),
    };
    let alone = Gauge::new(model, 1, 1);
    for (record, reported) in inspected.iter_mut().filter_map(|(record, reported)| Some((record, (*reported)?))) {
        let usage = Usage {
            reported,
            key_bytes: record.name.len() as u64,
            expires: record.expires == Some(true),
            is_set: record.is(DataType::Set),
            encoding: record.encoding.as_deref().unwrap_or_default(),
            length: record.length,
        };
        // The corrections are for what Redis leaves out of its reply.
        (record.bytes, record.bytes_alone) = match facts.is_imitation {
            true => (Some(reported as f64), None),
            false => (Some(gauge.bytes(&usage)), Some(alone.bytes(&usage))),
        };
    }
}

/// What a cluster hashes to choose a slot: the text in the first pair of braces, or else the whole name.
fn hashed_part(name: &[u8]) -> &[u8] {
    let after_brace = memchr::memchr(b'{', name).map(|open| &name[open + 1..]);
    let tag = after_brace.and_then(|rest| Some(&rest[..memchr::memchr(b'}', rest)?]));
    tag.filter(|tag| !tag.is_empty()).unwrap_or(name)
}
