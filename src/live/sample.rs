//! Draws keys from each node and asks what they are.
//!
//! SCAN walks a table in the order of its hashes, so the first keys that it gives are a random sample.

use std::collections::BTreeSet;

use indicatif::ProgressBar;

use super::node::{Node, Question, Read};
use crate::base::error::Result;
use crate::redis::commands::DataType;
use crate::redis::cost::{Gauge, Model, Spread, Usage};

/// How many elements MEMORY USAGE looks at. Its default of 5 is noisy, and 0 would walk a whole collection.
const ELEMENTS_SAMPLED: &[u8] = b"32";

pub(super) struct Sample {
    pub records: Vec<Record>,
    pub total_keys: u64,
    /// How many keys were drawn, apart from those that were looked up by name.
    pub sampled: u64,
    pub is_complete: bool,
}

/// One key. A field is None if the server refused the command that gives it.
#[derive(Clone, Default)]
pub(super) struct Record {
    pub name: Vec<u8>,
    /// Its position among the primaries.
    pub node: usize,
    /// How many keys it stands for.
    pub weight: f64,
    /// The reply of TYPE.
    pub kind: Option<String>,
    pub expires: Option<bool>,
    pub encoding: Option<String>,
    /// The bytes of a String, or the elements of a collection.
    pub length: Option<u64>,
    /// The reply of MEMORY USAGE.
    pub reported_bytes: Option<u64>,
    /// Its share of `used_memory`.
    pub bytes: Option<f64>,
}

impl Record {
    pub fn is(&self, data_type: DataType) -> bool {
        self.kind.as_deref() == Some(data_type.reply_of_type())
    }

    pub fn usage(&self) -> Option<Usage<'_>> {
        Some(Usage {
            reported: self.reported_bytes?,
            key_bytes: self.name.len() as u64,
            expires: self.expires == Some(true),
            is_set: self.is(DataType::Set),
            encoding: self.encoding.as_deref().unwrap_or_default(),
            length: self.length,
        })
    }
}

/// `literals` are looked up by name and stand for themselves alone: a sample would miss them, or multiply them.
pub(super) fn take(
    nodes: &mut [Node],
    size: u64,
    literals: &BTreeSet<&[u8]>,
    model: Model,
    progress: &ProgressBar,
) -> Result<Sample> {
    let sizes = nodes.iter_mut().map(|node| node.require(Read::KeyCount, &[])).collect::<Result<Vec<u64>>>()?;
    let total_keys = sizes.iter().copied().fold(0, u64::saturating_add);
    progress.set_length(size.min(total_keys));

    let mut sample = Sample { records: Vec::new(), total_keys, sampled: 0, is_complete: true };
    let (mut keys_so_far, mut quota_so_far) = (0, 0);
    for (position, (node, keys)) in nodes.iter_mut().zip(sizes).enumerate() {
        // Each quota comes from the running total, so that the rounded quotas add up to the sample size.
        keys_so_far += u128::from(keys);
        let due = (u128::from(size) * keys_so_far / u128::from(total_keys.max(1))) as u64;
        let quota = if total_keys <= size { size } else { (due - quota_so_far).max(1) };
        quota_so_far = due;

        let (names, is_complete) = scan(node, quota as usize, progress)?;
        sample.sampled += names.len() as u64;
        sample.is_complete &= is_complete;
        let mut named = inspect(node, literals.iter().map(|name| name.to_vec()).collect())?;
        named.retain(|record| record.kind.is_some() || names.contains(&record.name));
        let others: Vec<_> = names.into_iter().filter(|name| !literals.contains(name.as_slice())).collect();
        let mut drawn = Vec::new();
        for batch in others.chunks(node.pipeline_length()) {
            drawn.extend(inspect(node, batch.to_vec())?);
            progress.inc(batch.len() as u64);
        }

        let weight = (keys.saturating_sub(named.len() as u64) as f64 / drawn.len().max(1) as f64).max(1.0);
        drawn.iter_mut().for_each(|record| record.weight = if is_complete { 1.0 } else { weight });
        drawn.append(&mut named);
        drawn.iter_mut().for_each(|record| record.node = position);
        weigh(&mut drawn, keys, node.slots, model);
        sample.records.append(&mut drawn);
    }
    Ok(sample)
}

/// Up to `quota` distinct names, and whether those are all.
fn scan(node: &mut Node, quota: usize, progress: &ProgressBar) -> Result<(BTreeSet<Vec<u8>>, bool)> {
    let (mut names, mut cursor) = (BTreeSet::new(), "0".to_owned());
    let step = node.pipeline_length().to_string();
    loop {
        let (next, batch): (String, Vec<Vec<u8>>) = node.require(Read::Scan, &[&cursor, "COUNT", &step])?;
        progress.tick();
        for name in batch {
            if names.len() == quota && !names.contains(&name) {
                return Ok((names, false));
            }
            names.insert(name);
        }
        if next == "0" {
            return Ok((names, true));
        }
        cursor = next;
    }
}

/// Keys that are gone by now are left out.
fn inspect(node: &mut Node, names: Vec<Vec<u8>>) -> Result<Vec<Record>> {
    let kinds = node.ask_all::<String>(&questions(Read::Type, names.iter(), &[]))?;
    let records = names.into_iter().zip(kinds).filter(|(_, kind)| kind.as_deref() != Some("none"));
    let mut records: Vec<_> =
        records.map(|(name, kind)| Record { name, kind, weight: 1.0, ..Record::default() }).collect();

    let names = || records.iter().map(|record| &record.name);
    let ttls = node.ask_all::<i64>(&questions(Read::Ttl, names(), &[]))?;
    let encodings = node.ask_all(&questions(Read::Encoding, names(), &[]))?;
    let usages = node.ask_all(&questions(Read::Usage, names(), &[b"SAMPLES", ELEMENTS_SAMPLED]))?;
    let of_lengths = records.iter().filter_map(|record| Some((length_command(record)?, vec![&record.name[..]])));
    let mut lengths = node.ask_all(&of_lengths.collect::<Vec<_>>())?.into_iter();

    for (((record, ttl), encoding), usage) in records.iter_mut().zip(ttls).zip(encodings).zip(usages) {
        // PTTL gives -1 for no TTL, and -2 for no key.
        record.expires = ttl.filter(|&millis| millis >= -1).map(|millis| millis >= 0);
        record.length = length_command(record).and_then(|_| lengths.next().flatten());
        (record.encoding, record.reported_bytes) = (encoding, usage);
    }
    Ok(records)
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

fn weigh(records: &mut [Record], keys: u64, slots: Option<u64>, model: Model) {
    let expiring: f64 = records.iter().filter(|record| record.expires == Some(true)).map(|record| record.weight).sum();
    let expiring = expiring.round() as u64;
    let gauge = match slots {
        Some(slots) => {
            // The servers with a table for each slot are scanned slot by slot, so a tag's keys are sampled together.
            let hashed: BTreeSet<_> = records.iter().map(|record| hashed_part(&record.name)).collect();
            let hashed_names = keys as f64 * hashed.len() as f64 / records.len().max(1) as f64;
            Gauge::in_cluster(model, keys, expiring, Spread { slots, hashed_names })
        }
        None => Gauge::new(model, keys, expiring),
    };
    records.iter_mut().for_each(|record| record.bytes = record.usage().map(|usage| gauge.bytes(&usage)));
}

/// What a cluster hashes to choose a slot: the text in the first pair of braces, or else the whole name.
fn hashed_part(name: &[u8]) -> &[u8] {
    let after_brace = memchr::memchr(b'{', name).map(|open| &name[open + 1..]);
    let tag = after_brace.and_then(|rest| Some(&rest[..memchr::memchr(b'}', rest)?]));
    tag.filter(|tag| !tag.is_empty()).unwrap_or(name)
}
