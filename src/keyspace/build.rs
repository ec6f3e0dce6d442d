//! Groups accesses and declarations into keys.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use regex::Regex;

use super::{Key, Keyspace, Lifetime, Use, contents, lifetime};
use crate::base::Name;
use crate::base::source::FileId;
use crate::base::words;
use crate::index::Program;
use crate::infer;
use crate::project::Project;
use crate::project::config::Config;
use crate::project::schema::{Declaration, PlaceholderFormat, Schema};
use crate::redis::commands::{DataType, Effect};
use crate::redis::pattern::{Nature, Part, Pattern};
use crate::trace::Inference;

#[derive(Default)]
struct Group {
    uses: Vec<Use>,
    declaration: Option<Declaration>,
}

impl Keyspace {
    /// `unread` are the files that were skipped, in whole or in part.
    pub fn build(inference: Inference, program: &Program, config: &Config, schema: &Schema, unread: &[FileId]) -> Self {
        let project = &program.project;
        let traces = inference.traces;
        let mut uses: Vec<_> = traces
            .iter()
            .flat_map(|trace| (0..trace.accesses.len()).map(|index| Use { trace: trace.clone(), index }))
            .collect();
        uses.sort_by_key(|it| (project.order(it.anchor), project.order(it.call.site)));

        let mut groups: BTreeMap<(String, usize), Group> = BTreeMap::new();
        for declaration in &schema.keys {
            let store = declaration
                .store
                .as_ref()
                .and_then(|(name, _)| config.stores.iter().position(|store| store.name == *name));
            groups.entry((declaration.pattern.identity(), store.unwrap_or(0))).or_default().declaration =
                Some(declaration.clone());
        }
        let (known, mut unresolved): (Vec<_>, Vec<_>) = uses.into_iter().partition(|it| it.key.has_text());
        for it in known {
            let identity = it.key.identity();
            let declared = || {
                groups
                    .range((identity.clone(), 0)..(identity.clone(), usize::MAX))
                    .find(|(_, group)| group.declaration.is_some())
            };
            let store = store_of(&it, project, config).or_else(|| declared().map(|((_, store), _)| *store));
            groups.entry((identity, store.unwrap_or(0))).or_default().uses.push(it);
        }
        // A wrapper's own context says nothing once callers have given it keys.
        let named: rustc_hash::FxHashSet<_> =
            groups.values().flat_map(|group| &group.uses).map(|it| it.call.site).collect();
        unresolved.retain(|it| !(named.contains(&it.call.site) && it.is_open));
        unresolved.sort_by_key(|it| project.order(it.call.site));

        let mut keys: Vec<_> =
            groups.into_iter().flat_map(|((_, store), group)| by_database(group, store, schema)).collect();
        keys.sort_by_cached_key(|key| (key.pattern.to_string(), key.store, key.database.clone()));
        link_neighbours(&mut keys, schema);
        let calls = traces.iter().flat_map(|trace| &trace.accesses).map(|access| &access.call);
        let timed_sites = calls.filter(|call| call.ttl.given().is_some()).map(|call| call.site).collect();
        let nameless = nameless_keys(&unresolved, project, config, schema);
        let mut keyspace = Keyspace { keys, unresolved, nameless, timed_sites };
        keyspace.mark_out_of_sight(inference.escapes, project, unread);
        lifetime::settle(&mut keyspace);
        keyspace
    }

    fn mark_out_of_sight(&mut self, mut escapes: Vec<Pattern>, project: &Project, unread: &[FileId]) {
        static CLEAN_UP: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?i-u)expir|ttl|\bdel|unlink|trim|pop|[a-z]rem|hdel|set_?ex|\b[ep]x\b")
                .expect("the expression is valid")
        });
        escapes.sort_by_cached_key(Pattern::identity);
        escapes.dedup_by_key(|pattern| pattern.identity());
        let texts = unread.iter().map(|&file| project.file(file).text_or_empty());
        let suspects: Vec<_> = texts.filter(|text| CLEAN_UP.is_match(text)).collect();
        for index in 0..self.keys.len() {
            let key = &self.keys[index];
            let is_in_unread_script = self.around(key).any(|it| it.effect == Effect::Script && !it.call.is_followed);
            let has_escaped =
                escapes.iter().any(|escape| escape.may_overlap(&key.pattern) && shares_word(escape, &key.pattern));
            let is_in_unread_file = !suspects.is_empty() && {
                let names = names_of(key, project);
                suspects.iter().any(|text| names.iter().any(|name| words::mentions(text, name)))
            };
            self.keys[index].is_out_of_sight = is_in_unread_script || has_escaped || is_in_unread_file;
        }
    }
}

fn nameless_keys(unresolved: &[Use], project: &Project, config: &Config, schema: &Schema) -> Vec<Key> {
    let mut positions = rustc_hash::FxHashMap::default();
    let mut groups: Vec<Group> = Vec::new();
    for it in unresolved {
        let instance = (Arc::as_ptr(&it.trace), it.key.holes().map(|hole| hole.id).collect::<Vec<_>>());
        let position = *positions.entry(instance).or_insert(groups.len());
        groups.resize_with(groups.len().max(position + 1), Group::default);
        groups[position].uses.push(it.clone());
    }
    let key = |group: Group| {
        let store = store_of(&group.uses[0], project, config).unwrap_or(0);
        key_of(group, store, None, schema)
    };
    groups.into_iter().map(key).collect()
}

/// Words by which a file could refer to a key: its own, and the names of the modules that spell it.
fn names_of<'k>(key: &'k Key, project: &'k Project) -> Vec<&'k str> {
    let mut names = Vec::new();
    key.pattern.texts().for_each(|text| words::each_word(text, |word, _| names.push(word)));
    let elsewhere = key.uses.iter().flat_map(|it| it.sources.iter().filter(|source| !it.call.site.contains(**source)));
    names.extend(elsewhere.filter_map(|source| crate::project::file_name(project.path(source.file)).split('.').next()));
    names
}

/// `{prefix}:{name}` overlaps nearly everything, so overlap alone does not make two keys related.
fn shares_word(a: &Pattern, b: &Pattern) -> bool {
    let is_in_other = |word: &str| b.texts().any(|text| text.contains(word));
    a.texts()
        .flat_map(|text| text.split(|c: char| !c.is_alphanumeric()))
        .any(|word| !word.is_empty() && is_in_other(word))
}

/// The store that claims a use by its database or by the files on its way.
fn store_of(it: &Use, project: &Project, config: &Config) -> Option<usize> {
    let database = it.call.database.as_ref().and_then(|number| number.parse::<u32>().ok());
    let places = || it.call.via.iter().chain([&it.call.site]).map(|span| project.path(span.file));
    config.stores.iter().position(|store| {
        let by_database = store.db.is_some() && store.db == database;
        let by_path = places().any(|path| store.paths.is_match(path))
            && (store.db.is_none() || database.is_none() || by_database);
        by_path || (by_database && store.paths.is_empty())
    })
}

/// A use whose database is unknown belongs to each of those that are known.
fn by_database(group: Group, store: usize, schema: &Schema) -> Vec<Key> {
    let mut databases: Vec<_> = group.uses.iter().filter_map(|it| it.call.database.clone()).collect();
    databases.sort();
    databases.dedup();
    if databases.len() < 2 {
        return vec![key_of(group, store, None, schema)];
    }
    let key = |(position, database): (usize, Name)| {
        let uses = group
            .uses
            .iter()
            .filter(|it| it.call.database.as_ref().is_none_or(|own| *own == database))
            .cloned()
            .collect();
        key_of(
            Group { uses, declaration: group.declaration.clone().filter(|_| position == 0) },
            store,
            Some(database),
            schema,
        )
    };
    databases.into_iter().enumerate().map(key).collect()
}

fn key_of(Group { uses, declaration }: Group, store: usize, database: Option<Name>, schema: &Schema) -> Key {
    let data_type = declaration.as_ref().and_then(|it| it.data_type).or_else(|| type_of(&uses));
    let data_type = data_type
        .or(declaration.as_ref().map(|it| if it.fields.is_empty() { DataType::String } else { DataType::Hash }));
    let mut key = Key {
        pattern: pattern_of(&uses, declaration.as_ref(), schema),
        store,
        database,
        data_type,
        declaration,
        uses,
        neighbours: Vec::new(),
        lifetime: Lifetime::Unknown,
        ttl_millis: None,
        fields: Vec::new(),
        value: None,
        is_out_of_sight: false,
        measured: None,
    };
    contents::fill(&mut key, schema);
    key
}

/// The type that most writers give the key, or else that of its first typed use.
fn type_of(uses: &[Use]) -> Option<DataType> {
    // SORT reads several types, and stores a List.
    let written_type = |it: &Use| it.call.command.data_type.or(it.is("SORT").then_some(DataType::List));
    let written: Vec<_> = uses.iter().filter(|it| it.creates()).filter_map(written_type).collect();
    let commonest = written.iter().rev().max_by_key(|&kind| written.iter().filter(|other| *other == kind).count());
    let used = || {
        uses.iter().filter(|it| it.effect != Effect::Read || !it.is("MGET")).find_map(|it| it.call.command.data_type)
    };
    commonest.copied().or_else(used).or_else(|| uses.iter().find_map(|it| it.call.command.data_type))
}

fn pattern_of(uses: &[Use], declaration: Option<&Declaration>, schema: &Schema) -> Pattern {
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
        if infer::is_config_name(&hole.name)
            || (hole.nature == Nature::Varying
                && writers.iter().chain(&others).any(|(_, other)| other.nature == Nature::Config))
        {
            hole.nature = Nature::Config;
        }
    }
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

fn link_neighbours(keys: &mut [Key], schema: &Schema) {
    // A placeholder that comes from a reply or a glob is wide only in that use.
    let widest = |key: &Key| {
        let mut pattern = key.pattern.clone();
        let length = pattern.parts().len();
        for (position, hole) in pattern.holes_mut().enumerate() {
            let mut cleaners = key.uses.iter().filter(|it| !it.creates() && it.key.parts().len() == length);
            let is_wide = |it: &Use| {
                it.key
                    .holes()
                    .nth(position)
                    .is_some_and(|hole| hole.is_wide || hole.name.ends_with("key") && (hole.is_held || !it.is_open))
            };
            hole.is_wide = cleaners.any(is_wide);
        }
        pattern
    };
    let wide: Vec<_> = keys.iter().map(widest).collect();
    let narrow: Vec<_> = keys
        .iter()
        .map(|key| {
            let mut pattern = key.pattern.clone();
            pattern.holes_mut().for_each(|hole| hole.is_wide = false);
            pattern
        })
        .collect();
    for own in 0..keys.len() {
        let is_neighbour = |&other: &usize| {
            let (a, b) = (&keys[own], &keys[other]);
            let same_place =
                a.store == b.store && a.database.as_ref().zip(b.database.as_ref()).is_none_or(|(a, b)| a == b);
            other != own
                && same_place
                && a.pattern.ends_agree(&b.pattern)
                && shares_word(&b.pattern, &a.pattern)
                && narrow[own].may_overlap(&wide[other])
                && !are_disjoint(&a.pattern, &b.pattern, schema)
        };
        keys[own].neighbours = (0..keys.len()).filter(is_neighbour).collect();
    }
}

/// Whether declared `values` or an integer `format` rule out the other pattern's text.
pub(crate) fn are_disjoint(a: &Pattern, b: &Pattern, schema: &Schema) -> bool {
    let excludes = |general: &Pattern, specific: &Pattern| {
        let ([Part::Text(prefix), Part::Hole(hole)], Some(text)) = (general.parts(), specific.as_literal()) else {
            return false;
        };
        let (Some(filler), Some(declared)) =
            (text.strip_prefix(prefix.as_str()), schema.placeholders.get(hole.name.as_str()))
        else {
            return false;
        };
        let has_other_length =
            declared.format.and_then(PlaceholderFormat::bytes).is_some_and(|bytes| bytes != filler.len() as u64);
        (!declared.values.is_empty() && !declared.values.iter().any(|value| value == filler))
            || (hole.is_integer && filler.parse::<i64>().is_err())
            || has_other_length
    };
    excludes(a, b) || excludes(b, a)
}
