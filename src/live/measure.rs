//! The sizes of one pattern's keys, in the terms of a schema.

use std::collections::BTreeMap;

use super::classify::{self, Family};
use super::node::{Node, Read};
use super::record::Record;
use super::tally::Mean;
use super::{Subject, Tally, fit};
use crate::base::error::Result;
use crate::keyspace::Key;
use crate::project::statistics::{Elements, Measurement};
use crate::redis::commands::DataType;
use crate::redis::cost::Model;

/// Fields cost a command each, so fewer keys are asked about them.
const KEYS_FOR_FIELDS: usize = 100;
const MOST_FIELDS: usize = 128;

pub(super) fn of(
    subject: Subject,
    family: &Family,
    tally: &Tally,
    model: Model,
    nodes: &mut [Node],
) -> Result<Option<Measurement>> {
    let key = subject.key;
    // A declared `user:1001` with a count is an example that stands for a family, and one key says nothing about that.
    let is_example = key.pattern.as_literal().is_some() && key.estimate(&subject.analysis.schema).shape.count > 1;
    if is_example {
        return Ok(None);
    }
    let data_type = key.data_type.unwrap_or(DataType::String);
    let records: Vec<_> = family.examples.iter().filter(|record| record.is(data_type)).collect();
    let lengths = family.sum.lengths_of(data_type.reply_of_type());
    let (length, longest) = (lengths.mean.whole(), lengths.longest);

    let mut measurement = Measurement {
        pattern: key.pattern.to_string(),
        sampled: tally.sampled,
        count: tally.count,
        count_margin: tally.margin,
        is_exact: tally.is_exact,
        bytes: tally.bytes,
        without_ttl: tally.without_ttl,
        placeholder_bytes: if tally.sampled == 0 {
            Vec::new()
        } else {
            classify::placeholder_bytes(&subject, &family.examples)?
        },
        value_bytes: length.filter(|_| data_type == DataType::String),
        is_integer: tally.encodings.first().is_some_and(|(commonest, _)| commonest == "int"),
        elements: length.zip(longest).filter(|_| data_type.is_collection()).map(|(mean, max)| Elements { mean, max }),
        field_bytes: if data_type == DataType::Hash { field_sizes(key, &records, nodes)? } else { BTreeMap::new() },
    };
    if !records.is_empty() {
        fit::element_size(&mut measurement, subject, &records, model);
    }
    Ok(Some(measurement))
}

/// The mean length of each field that the code names. HSTRLEN gives 0 for a field that a key lacks.
fn field_sizes(key: &Key, records: &[&Record], nodes: &mut [Node]) -> Result<BTreeMap<String, u64>> {
    let fields: Vec<_> =
        key.fields.iter().filter_map(|it| Some((&it.name, it.name.as_literal()?))).take(MOST_FIELDS).collect();
    let in_dump = |field: &str| -> Vec<u64> {
        let all = records.iter().flat_map(|record| &record.fields);
        all.filter(|(name, length)| name == field.as_bytes() && *length > 0).map(|(_, length)| *length).collect()
    };
    let mut lengths: Vec<_> = fields.iter().map(|(_, field)| in_dump(field)).collect();
    // The records are sorted by name, so the first hundred would not be typical.
    let chosen = || records.iter().step_by(records.len().div_ceil(KEYS_FOR_FIELDS).max(1));
    for (position, node) in nodes.iter_mut().enumerate() {
        let questions = chosen().filter(|record| record.node == position).flat_map(|record| {
            fields.iter().map(|(_, field)| (Read::FieldLength, vec![&record.name[..], field.as_bytes()]))
        });
        for (index, length) in node.ask_all::<u64>(&questions.collect::<Vec<_>>())?.into_iter().enumerate() {
            lengths[index % fields.len()].extend(length.filter(|&length| length > 0));
        }
    }
    let means =
        lengths.into_iter().map(|lengths| lengths.into_iter().map(|length| (length, 1.0)).collect::<Mean>().whole());
    Ok(fields.iter().zip(means).filter_map(|((name, _), mean)| Some((name.to_string(), mean?))).collect())
}
