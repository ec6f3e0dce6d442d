//! Groups accesses and declarations into keys.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::evidence::{Callers, Evidence};
use super::hints::{self, KeyHints, UseHints};
use super::placeholders::pattern_of;
use super::{Key, Keyspace, Lifetime, Use, contents, lifetime, neighbours};
use crate::base::Name;

use super::placeholders::with_declarations;
use super::{alternatives, families, selectors};
use crate::index::Program;
use crate::project::Project;
use crate::project::config::Config;
use crate::project::schema::{Declaration, Schema};
use crate::redis::commands::{DataType, Effect};
use crate::redis::pattern::{Nature, Part, Pattern};
use crate::trace::{Guesses, Inference, Trace};

#[derive(Default)]
pub(super) struct Group {
    pub uses: Vec<Use>,
    pub declaration: Option<Declaration>,
    /// Set where no use has the family's own pattern.
    pub pattern: Option<Pattern>,
    pub spellings: Vec<Pattern>,
}

/// By the identity of their pattern, and their store.
pub(super) type Groups = BTreeMap<(String, usize), Group>;

impl Group {
    pub fn absorb(&mut self, member: Group) {
        let own = member.uses.first().filter(|_| member.pattern.is_none()).map(|it| it.key.clone());
        self.spellings.extend(own.into_iter().chain(member.spellings));
        self.uses.extend(member.uses.into_iter().map(|it| Use { anchor: it.family_anchor, ..it }));
    }
}

impl Keyspace {
    pub fn build(inference: Inference, program: &Program, config: &Config, schema: &Schema) -> Self {
        let project = &program.project;
        let (traces, guesses) = (inference.traces, inference.guesses);
        let callers = Callers::new(program, guesses);
        let uses = uses_in(&traces, &callers, project, guesses);

        let mut groups = Groups::new();
        for declaration in &schema.keys {
            let store = declaration
                .store
                .as_ref()
                .and_then(|(name, _)| config.stores.iter().position(|store| store.name == *name));
            groups.entry((declaration.pattern.identity(), store.unwrap_or(0))).or_default().declaration =
                Some(declaration.clone());
        }
        let (known, mut unresolved): (Vec<_>, Vec<_>) = uses.into_iter().partition(|it| it.key.has_text());
        known.into_iter().for_each(|it| join_group(&mut groups, it, project, config));
        // A wrapper's own context says nothing once callers have given it keys.
        let named: rustc_hash::FxHashSet<_> =
            groups.values().flat_map(|group| &group.uses).map(|it| it.call.site).collect();
        unresolved.retain(|it| !(named.contains(&it.call.site) && it.is_open));
        unresolved.sort_by_key(|it| project.order(it.call.site));

        families::join(&mut groups, guesses);
        for group in groups.values_mut().filter(|group| !group.spellings.is_empty()) {
            group.uses.sort_by_key(|it| (project.order(it.anchor), project.order(it.call.site)));
        }
        // A library's patterns are exact, so they join no family, and stand even where they have no fixed text.
        let of_libraries = uses_in(&inference.libraries.traces, &callers, project, guesses);
        of_libraries.into_iter().for_each(|it| join_group(&mut groups, it, project, config));
        let mut keys: Vec<_> =
            groups.into_iter().flat_map(|((_, store), group)| by_database(group, store, schema, guesses)).collect();
        keys.sort_by_cached_key(|key| (key.pattern.to_string(), key.store, key.database.clone()));
        neighbours::link(&mut keys, schema, guesses);
        selectors::link(&mut keys, guesses);
        alternatives::mark(&mut keys);
        let calls = traces.iter().flat_map(|trace| &trace.accesses).map(|access| &access.call);
        let timed_sites = calls.filter(|call| call.ttl.given().is_some()).map(|call| call.site).collect();
        let nameless = nameless_keys(&unresolved, project, config, schema, guesses);
        let mut keyspace = Keyspace {
            keys,
            unresolved,
            nameless,
            gaps: Vec::new(),
            is_application: callers.is_application,
            timed_sites,
            by_site: Default::default(),
            library_faults: inference.libraries.faults,
        };
        keyspace.place_gaps(inference.gaps, &inference.released, program, guesses);
        lifetime::settle(&mut keyspace);
        keyspace.weigh(program, config, schema, guesses);
        keyspace
    }
}

/// In path and line order.
fn uses_in(traces: &[Arc<Trace>], callers: &Callers, project: &Project, guesses: &Guesses) -> Vec<Use> {
    let accesses = traces.iter().flat_map(|trace| trace.accesses.iter().enumerate().map(move |it| (trace, it)));
    let used = accesses.map(|(trace, (index, access))| Use {
        trace: trace.clone(),
        index,
        anchor: access.anchor,
        hints: UseHints::of(access, callers, guesses),
    });
    let mut uses: Vec<_> = used.collect();
    uses.sort_by_key(|it| (project.order(it.anchor), project.order(it.call.site)));
    uses
}

fn join_group(groups: &mut Groups, it: Use, project: &Project, config: &Config) {
    let identity = it.key.identity();
    let declared = || {
        let mut stores = groups.range((identity.clone(), 0)..(identity.clone(), usize::MAX));
        stores.find(|(_, group)| group.declaration.is_some()).map(|((_, store), _)| *store)
    };
    let store = store_of(&it, project, config).or_else(declared);
    groups.entry((identity, store.unwrap_or(0))).or_default().uses.push(it);
}

fn nameless_keys(
    unresolved: &[Use],
    project: &Project,
    config: &Config,
    schema: &Schema,
    guesses: &Guesses,
) -> Vec<Key> {
    let mut positions = rustc_hash::FxHashMap::default();
    let mut groups: Vec<Group> = Vec::new();
    for it in unresolved {
        let instance = it
            .builder
            .clone()
            .or_else(|| by_setting(&it.key))
            .ok_or_else(|| (Arc::as_ptr(&it.trace), it.key.holes().map(|hole| hole.id).collect::<Vec<_>>()));
        let position = *positions.entry(instance).or_insert(groups.len());
        groups.resize_with(groups.len().max(position + 1), Group::default);
        groups[position].uses.push(it.clone());
    }
    let key = |group: Group| {
        let store = store_of(&group.uses[0], project, config).unwrap_or(0);
        key_of(group, store, None, schema, guesses)
    };
    groups.into_iter().map(key).collect()
}

/// A constant whose value is not known still tells one family from another, as `STATE_PREFIX` does.
fn by_setting(key: &Pattern) -> Option<Name> {
    let Some(Part::Hole(prefix)) = key.parts().first() else { return None };
    let is_constant = prefix.nature == Nature::Config && !prefix.name.contains(char::is_lowercase);
    let ids = key.holes().skip(1).filter(|hole| hole.varies() && !hole.is_wide).count();
    // Without an id after it, it may be a prefix that all the keys share.
    (is_constant && ids > 0 && prefix.name.matches('_').count() > 1)
        .then(|| format!("{}{}", prefix.name, key.identity()).into())
}

/// The store that claims a use by its database or by the files on its way.
fn store_of(it: &Use, project: &Project, config: &Config) -> Option<usize> {
    let database = it.call.database.as_ref().and_then(|number| number.parse::<u32>().ok());
    let places = || it.call.route().map(|span| project.path(span.file));
    config.stores.iter().position(|store| {
        let by_database = store.db.is_some() && store.db == database;
        let by_path = places().any(|path| store.paths.is_match(path))
            && (store.db.is_none() || database.is_none() || by_database);
        by_path || (by_database && store.paths.is_empty())
    })
}

/// A use whose database is unknown belongs to each of those that are known.
fn by_database(group: Group, store: usize, schema: &Schema, guesses: &Guesses) -> Vec<Key> {
    let mut databases: Vec<_> = group.uses.iter().filter_map(|it| it.call.database.clone()).collect();
    databases.sort();
    databases.dedup();
    if databases.len() < 2 {
        return vec![key_of(group, store, None, schema, guesses)];
    }
    let key = |(position, database): (usize, Name)| {
        let uses = group
            .uses
            .iter()
            .filter(|it| it.call.database.as_ref().is_none_or(|own| *own == database))
            .cloned()
            .collect();
        key_of(
            Group {
                uses,
                declaration: group.declaration.clone().filter(|_| position == 0),
                pattern: group.pattern.clone(),
                spellings: group.spellings.clone(),
            },
            store,
            Some(database),
            schema,
            guesses,
        )
    };
    databases.into_iter().enumerate().map(key).collect()
}

fn key_of(
    Group { uses, declaration, pattern, spellings }: Group,
    store: usize,
    database: Option<Name>,
    schema: &Schema,
    guesses: &Guesses,
) -> Key {
    let data_type = declaration.as_ref().and_then(|it| it.data_type).or_else(|| type_of(&uses));
    let data_type = data_type
        .or(declaration.as_ref().map(|it| if it.fields.is_empty() { DataType::String } else { DataType::Hash }));
    let joined: rustc_hash::FxHashSet<_> = spellings.iter().map(Pattern::identity).collect();
    let is_own = |it: &&Use| joined.is_empty() || !joined.contains(&it.key.identity());
    let own: Vec<_> = uses.iter().filter(is_own).collect();
    let pattern = pattern
        .or_else(|| own.is_empty().then(|| uses.first().map(|it| it.key.clone()))?.filter(|_| declaration.is_none()));
    let mut key = Key {
        pattern: match pattern {
            Some(joined) => with_declarations(joined, schema),
            None => pattern_of(&own, declaration.as_ref(), schema, guesses),
        },
        spellings,
        selectors: Vec::new(),
        is_selector: false,
        is_other_spelling: false,
        doubt: None,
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
        gaps: Vec::new(),
        is_released: false,
        measured: None,
        hints: KeyHints::default(),
        evidence: Evidence::default(),
    };
    contents::fill(&mut key, schema);
    hints::fill(&mut key, guesses);
    key
}

/// The type that most writers give the key, then most uses, or else that of its first typed use.
pub(super) fn type_of(uses: &[Use]) -> Option<DataType> {
    // SORT reads several types, and stores a List.
    let written_type = |it: &Use| it.call.command.data_type.or(it.is("SORT").then_some(DataType::List));
    let has_lasting = uses.iter().any(|it| it.creates() && !it.is_one_off());
    let written: Vec<_> =
        uses.iter().filter(|it| it.creates() && !(has_lasting && it.is_one_off())).filter_map(written_type).collect();
    let uses_of = |kind: DataType| uses.iter().filter(|it| it.call.command.data_type == Some(kind)).count();
    let mut counts = BTreeMap::<DataType, usize>::new();
    written.iter().for_each(|&kind| *counts.entry(kind).or_default() += 1);
    let ranks: BTreeMap<_, _> = counts.into_iter().map(|(kind, count)| (kind, (count, uses_of(kind)))).collect();
    let commonest = written.iter().rev().max_by_key(|kind| ranks[kind]);
    let used = || {
        uses.iter().filter(|it| it.effect != Effect::Read || !it.is("MGET")).find_map(|it| it.call.command.data_type)
    };
    commonest.copied().or_else(used).or_else(|| uses.iter().find_map(|it| it.call.command.data_type))
}
