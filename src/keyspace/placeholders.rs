//! The pattern of a key: what its uses and the schema together say about each placeholder.

use std::collections::BTreeMap;

use super::Use;
use crate::project::schema::{Declaration, PlaceholderFormat, Schema};
use crate::redis::commands::Effect;
use crate::redis::pattern::{Nature, Pattern, Population};
use crate::trace::Guesses;

pub(super) fn pattern_of(
    uses: &[&Use],
    declaration: Option<&Declaration>,
    schema: &Schema,
    guesses: &Guesses,
) -> Pattern {
    let usual = uses.iter().min_by_key(|it| {
        (!it.creates(), it.is_dormant, it.effect == Effect::Glob, it.key.holes().filter(|hole| hole.is_wide).count())
    });
    let mut pattern = declaration.map(|it| it.pattern.clone()).or(usual.map(|it| it.key.clone())).unwrap_or_default();
    let length = pattern.parts().len();
    for (position, hole) in pattern.holes_mut().enumerate() {
        let alike = uses
            .iter()
            .filter(|it| it.key.parts().len() == length)
            .filter_map(|it| Some((it.creates(), it.key.holes().nth(position)?)));
        let (writers, others): (Vec<_>, Vec<_>) = alike.partition(|(creates, _)| *creates);
        if declaration.is_none() {
            let mut votes = BTreeMap::new();
            writers
                .iter()
                .chain(&others)
                .filter(|(_, other)| other.name != "*")
                .for_each(|(_, other)| *votes.entry(&other.name).or_insert(0) += 1);
            let best = votes.into_iter().max_by_key(|(name, votes)| {
                (
                    schema.placeholders.contains_key(name.as_str()),
                    name.len() > 2 && *name != "value",
                    *votes,
                    **name == hole.name,
                )
            });
            hole.name = best.map_or(hole.name.clone(), |(name, _)| name.clone());
        }
        hole.bytes = writers.iter().chain(&others).find_map(|(_, other)| other.bytes);
        hole.count = writers
            .iter()
            .map(|(_, other)| other.count)
            .collect::<Option<Vec<_>>>()
            .and_then(|counts| counts.into_iter().max());
        if let Some((_, varying)) =
            writers.iter().find(|(_, other)| other.varies()).filter(|_| !hole.varies() || declaration.is_some())
        {
            hole.nature = varying.nature;
        }
        if (guesses.is_config)(&hole.name)
            || (hole.nature == Nature::Varying
                // One caller with an id from the settings does not make the others' ids few.
                && (guesses.population_named)(&hole.name) != Population::Many
                && writers.iter().chain(&others).any(|(_, other)| other.nature == Nature::Config))
        {
            hole.nature = Nature::Config;
        }
    }
    with_declarations(pattern, schema)
}

pub(super) fn with_declarations(mut pattern: Pattern, schema: &Schema) -> Pattern {
    apply_placeholders(&mut pattern, schema);
    pattern
}

pub(super) fn apply_placeholders(pattern: &mut Pattern, schema: &Schema) {
    for hole in pattern.holes_mut() {
        let Some(declared) = schema.placeholders.get(hole.name.as_str()) else { continue };
        let of_values = declared.values.iter().map(|value| value.len() as u64).max();
        let of_count = declared
            .count
            .filter(|_| declared.format == Some(PlaceholderFormat::Int))
            .map(|count| (count / 2).to_string().len() as u64);
        hole.bytes = declared
            .bytes
            .or(declared.format.and_then(PlaceholderFormat::bytes))
            .or(of_values)
            .or(of_count)
            .or(hole.bytes);
        hole.count = declared.cardinality().or(hole.count);
        hole.is_integer |= declared.format == Some(PlaceholderFormat::Int);
        if !declared.values.is_empty() {
            hole.nature = Nature::Finite;
        } else if declared.count.is_some_and(|count| count > 1) && !hole.varies() {
            hole.nature = Nature::Varying;
        }
    }
}
