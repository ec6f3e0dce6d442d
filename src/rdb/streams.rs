//! Reads a stream with its consumer groups. Each revision of the format adds a few fields to the one before.

use std::io::Read;

use super::input::{Input, Result};
use crate::redis::cost::{Scale, Weight};

const TIME_BYTES: u64 = 8;
const ID_BYTES: u64 = 16;
/// What Redis 8.6 keeps beside the text of each id by which it tells a repeated XADD.
const IDEMPOTENT_ENTRY_BYTES: u64 = 64;

/// Also gives the number of entries.
pub(super) fn read(input: &mut Input<impl Read>, scale: &Scale, revision: u8) -> Result<(Weight, u64)> {
    let (mut tree, mut parts, mut last, mut id) = (scale.id_tree(), 0.0, None, Vec::new());
    for _ in 0..input.count()? {
        input.string(&mut id)?;
        tree.add(u128::from_be_bytes(
            id[..].try_into().map_err(|_| input.damaged("a stream's id has another length"))?,
        ));
        parts += scale.pack(*last.insert(input.skip_string()?));
    }
    let entries = input.number()?;
    // The last id. Then the first, the last deleted, and how many were ever added.
    input.skip_numbers(if revision >= 2 { 7 } else { 2 })?;
    for _ in 0..input.count()? {
        parts += group(input, scale, revision)?;
    }
    if revision >= 4 {
        parts += producers(input, scale)?;
    }
    Ok((scale.stream(last, parts + tree.bytes()), entries))
}

fn group(input: &mut Input<impl Read>, scale: &Scale, revision: u8) -> Result<f64> {
    let mut bytes = scale.stream_reader(input.skip_string()?, true);
    // The last id that it was given, and how many entries it has read.
    input.skip_numbers(if revision >= 2 { 3 } else { 2 })?;
    let (mut pending, count) = (scale.id_tree(), input.count()?);
    for _ in 0..count {
        pending.add(u128::from_be_bytes(input.array()?));
        input.skip(TIME_BYTES).and_then(|()| input.number())?;
    }
    for _ in 0..input.count()? {
        bytes += scale.stream_reader(input.skip_string()?, false);
        input.skip(if revision >= 3 { 2 * TIME_BYTES } else { TIME_BYTES })?;
        let mut own = scale.id_tree();
        (0..input.count()?).try_for_each(|_| input.array().map(|id| own.add(u128::from_be_bytes(id))))?;
        bytes += own.bytes();
    }
    // The pending entries that a consumer has handed back.
    if revision >= 5 {
        input.count().and_then(|count| input.skip(count.saturating_mul(ID_BYTES)))?;
    }
    Ok(bytes + scale.pending_entries(count, pending.bytes()))
}

/// They stand between two settings and two counters.
fn producers(input: &mut Input<impl Read>, scale: &Scale) -> Result<f64> {
    let mut bytes = 0.0;
    input.skip_numbers(2)?;
    for _ in 0..input.count()? {
        bytes += scale.stream_reader(input.skip_string()?, false);
        for _ in 0..input.count()? {
            bytes += scale.pack(input.skip_string()?.saturating_add(IDEMPOTENT_ENTRY_BYTES));
            input.skip_numbers(2)?;
        }
    }
    input.skip_numbers(2).map(|()| bytes)
}
