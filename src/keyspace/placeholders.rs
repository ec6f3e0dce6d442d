//! The pattern of a key: what its uses and the schema together say about each placeholder.

use std::collections::BTreeMap;

use super::Use;
use crate::base::Name;
use crate::project::schema::{Declaration, PlaceholderFormat, Schema};
use crate::redis::commands::Effect;
use crate::redis::pattern::{Hole, Nature, Pattern, Population};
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
        let all = || writers.iter().chain(&others).map(|&(_, other)| other);
        if declaration.is_none() {
            hole.name = best_name(all(), &hole.name, schema);
        }
        hole.bytes = all().find_map(|other| other.bytes);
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
        // One caller that asks for the record named in the settings does not make the others' records few.
        let is_of_record = |name: &str| {
            (guesses.population_named)(name) == Population::Many
                || (guesses.is_id)(name)
                || (guesses.is_whole_key)(name)
        };
        let names_record =
            is_of_record(&hole.name) || writers.iter().any(|(_, it)| it.varies() && is_of_record(&it.name));
        let is_set_somewhere = all().any(|other| other.nature == Nature::Config);
        if (guesses.is_config)(&hole.name) || hole.nature == Nature::Varying && is_set_somewhere && !names_record {
            hole.nature = Nature::Config;
        } else if hole.varies() && declaration.is_none() {
            // Nor does it name them.
            hole.name = best_name(all().filter(|other| other.nature != Nature::Config), &hole.name, schema);
        }
    }
    with_declarations(pattern, schema)
}

fn best_name<'h>(holes: impl Iterator<Item = &'h Hole>, usual: &Name, schema: &Schema) -> Name {
    let mut votes = BTreeMap::new();
    holes.filter(|hole| hole.name != "*").for_each(|hole| *votes.entry(&hole.name).or_insert(0) += 1);
    let best = votes.into_iter().max_by_key(|&(name, votes)| {
        (schema.placeholders.contains_key(name.as_str()), name.len() > 2 && name != "value", votes, name == usual)
    });
    best.map_or(usual, |(name, _)| name).clone()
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
