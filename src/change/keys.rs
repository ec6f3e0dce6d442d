//! The stored keys of two trees, priced and subtracted.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::Analysis;
use crate::base::wording::{listed, number};
use crate::change::identity::{Pairing, without_names};
use crate::keyspace::estimate::Estimate;
use crate::keyspace::{Key, Lifetime};
use crate::plan::Capacity;
use crate::project::CONFIG_NAME;
use crate::redis::commands::DataType;
use crate::redis::cost::{Model, Price, Shape};
use crate::redis::pattern::Pattern;

#[derive(Clone)]
pub(crate) struct KeyState {
    pub pattern: Pattern,
    pub data_type: Option<DataType>,
    pub lifetime: Lifetime,
    pub ttl_millis: Option<u64>,
    pub estimate: Estimate,
    /// None if it is too large for a server.
    pub price: Option<Price>,
    /// The file and line of its first write or its declaration.
    pub home: (PathBuf, usize),
    pub(super) home_code: String,
    /// Like `project`, in terms that are the same for both trees.
    pub(super) home_file: PathBuf,
    project: PathBuf,
    /// With the database, if that tells keys apart.
    pub(super) store: String,
    store_name: String,
    /// For each file, how many places in it build or use this key.
    mentions: Vec<(PathBuf, usize)>,
    money_per_byte: Option<f64>,
    model: Model,
    lifetime_text: String,
    /// By their names without placeholder names.
    fields: BTreeMap<String, String>,
}

pub(crate) struct KeyChanges {
    pub added: Vec<KeyState>,
    pub removed: Vec<KeyState>,
    /// Before and after.
    pub changed: Vec<(KeyState, KeyState)>,
    /// Over all keys but those that lose their TTL. It includes the key tables of the database, which grow in steps.
    pub delta_bytes: i128,
    pub delta_money: Option<f64>,
    /// The patterns, without placeholder names, that cannot be compared because a file was skipped.
    pub(super) unseen: Vec<String>,
}

impl KeyChanges {
    /// `skipped` is what could not be analysed in the working tree.
    pub(super) fn between(old: &[KeyState], new: &[KeyState], skipped: &[PathBuf]) -> Self {
        let pairing = Pairing::new(old, new)
            .by(|it| (it.pattern.identity(), &it.project, &it.store))
            .by(|it| (it.pattern.identity(), &it.project))
            .by(|it| (it.pattern.identity(), &it.home_file));
        // A file can be skipped in part, and then the keys in the rest of it are still compared.
        let is_unseen = |old: &KeyState, new: Option<&KeyState>| {
            old.mentions_in(skipped) > new.map_or(0, |new| new.mentions_in(skipped))
        };
        let (mut unseen, removed): (Vec<_>, Vec<_>) =
            pairing.gone().map(|(_, old)| old.clone()).partition(|old| is_unseen(old, None));
        // A key that is not compared keeps its old estimate, so that it does not change the size of the shared tables.
        let counted =
            pairing.pairs().map(|(old, new)| match old.filter(|old| is_unseen(old, Some(new)) || new.loses_ttl(old)) {
                Some(old) => KeyState { estimate: old.estimate.clone(), ..new.clone() },
                None => new.clone(),
            });
        let counted = priced(counted.chain(unseen.iter().cloned()).collect());
        let (mut added, mut changed) = (Vec::new(), Vec::new());
        for ((old, new), counted) in pairing.pairs().zip(&counted) {
            match old {
                None => added.push(counted.clone()),
                Some(old) if is_unseen(old, Some(new)) => unseen.push(old.clone()),
                Some(old) if new.loses_ttl(old) => changed.push((old.clone(), new.clone())),
                Some(old) if !new.differences(old).is_empty() => changed.push((old.clone(), counted.clone())),
                Some(_) => {}
            }
        }
        let bytes = |keys: &[KeyState]| keys.iter().map(KeyState::bytes).sum::<i128>();
        let money = |keys: &[KeyState]| keys.iter().filter_map(KeyState::money).reduce(|a, b| a + b);
        Self {
            added,
            removed,
            unseen: unseen.iter().map(|key| without_names(&key.pattern.to_string())).collect(),
            changed,
            delta_bytes: bytes(&counted) - bytes(old),
            delta_money: match (money(old), money(&counted)) {
                (Some(old), Some(new)) => Some(new - old),
                (None, new) if old.is_empty() => new,
                (old, None) if counted.is_empty() => old.map(|old| -old),
                // Only one tree has a price, so there is no change in money to report.
                _ => None,
            },
        }
    }
}

impl KeyState {
    pub fn bytes(&self) -> i128 {
        self.price.map_or(0, |price| price.total().into())
    }

    /// For a month, with replicas and headroom. None if its store has no price.
    fn money(&self) -> Option<f64> {
        Some(self.money_per_byte? * self.bytes() as f64)
    }

    /// Such a change is not priced: the model would show a saving for each key, while the keys in fact pile up.
    pub fn loses_ttl(&self, old: &Self) -> bool {
        old.lifetime.expires() && !self.lifetime.expires()
    }

    /// Whether it has lost the TTL that bounded its keys or its elements.
    pub fn becomes_unbounded(&self, old: &Self) -> bool {
        let can_grow = self.pattern.is_family() || self.data_type.is_some_and(DataType::is_collection);
        self.loses_ttl(old) && self.lifetime == Lifetime::Never && can_grow
    }

    fn mentions_in(&self, places: &[PathBuf]) -> usize {
        let inside = self.mentions.iter().filter(|(file, _)| places.iter().any(|place| file.starts_with(place)));
        inside.map(|(_, count)| count).sum()
    }

    pub fn type_name(&self) -> &'static str {
        self.data_type.map_or("unknown type", DataType::name)
    }

    /// Such as `hash, TTL 30d`.
    pub fn description(&self) -> String {
        format!("{}, {}", self.type_name(), self.lifetime_text)
    }

    /// What has changed since `old`, in phrases.
    pub fn differences(&self, old: &Self) -> Vec<String> {
        let facts = |it: &Self| {
            let count = format!("count {}", number(it.estimate.shape.count));
            [it.type_name().to_owned(), it.lifetime_text.clone(), count, it.store.clone(), it.model.server.to_string()]
        };
        let changed = facts(old).into_iter().zip(facts(self)).filter(|(old, new)| old != new);
        let mut phrases: Vec<_> = changed.map(|(old, new)| format!("{old} → {new}")).collect();
        for (verb, has, lacks) in [("gains", self, old), ("loses", old, self)] {
            let own = has.fields.iter().filter(|(identity, _)| !lacks.fields.contains_key(*identity));
            let names: Vec<_> = own.map(|(_, name)| format!("`{name}`")).collect();
            if !names.is_empty() {
                phrases.push(format!("{verb} {}", listed(&names)));
            }
        }
        // Priced alone, since a key's share of the database's tables moves with every other key.
        let alone = |it: &Self| it.model.price_one(&it.estimate.shape).ok();
        match (alone(old), alone(self)) {
            (Some(old), Some(new)) if old.encoding != new.encoding && phrases.is_empty() => {
                phrases.push(format!("{} → {}", old.encoding, new.encoding));
            }
            (old, new) if old.map(|it| it.total()) != new.map(|it| it.total()) && phrases.is_empty() => {
                phrases.push("the size of its contents".to_owned());
            }
            _ => {}
        }
        phrases
    }
}

/// `comparable` turns a location into one that is the same in both trees.
pub(super) fn states(analyses: &[Analysis], comparable: &dyn Fn(&Path) -> PathBuf) -> Vec<KeyState> {
    let states = analyses.iter().flat_map(|analysis| {
        let stored = analysis.keyspace.keys.iter().filter(|key| key.is_stored());
        stored.map(move |key| state(analysis, key, comparable))
    });
    priced(states.collect())
}

/// The keys of one store are priced together, because they share its tables.
fn priced(mut states: Vec<KeyState>) -> Vec<KeyState> {
    let mut stores: BTreeMap<_, Vec<&mut KeyState>> = BTreeMap::new();
    for state in &mut states {
        stores.entry((state.project.clone(), state.store_name.clone())).or_default().push(state);
    }
    for keys in stores.into_values() {
        let shapes: Vec<Shape> = keys.iter().map(|key| key.estimate.shape.clone()).collect();
        let model = keys[0].model;
        let together = model.price(&shapes).ok();
        for (position, (key, shape)) in keys.into_iter().zip(&shapes).enumerate() {
            key.price = together.as_ref().map(|prices| prices[position]).or_else(|| model.price_one(shape).ok());
        }
    }
    states
}

fn state(analysis: &Analysis, key: &Key, comparable: &dyn Fn(&Path) -> PathBuf) -> KeyState {
    const GB: u64 = 1_000_000_000;
    let (project, store, home) = (analysis.project(), &analysis.config.stores[key.store], key.home());
    let location = project.file(home.file).location();
    let database = key.database.as_ref().map(|number| format!(", database {number}")).unwrap_or_default();
    let fields = key.fields.iter().map(|field| field.name.to_string());
    let spans =
        key.uses.iter().flat_map(|it| it.call.via.iter().chain(it.sources.iter()).chain([&it.call.site, &it.anchor]));
    let mut mentions = FxHashMap::default();
    for span in spans.collect::<FxHashSet<_>>() {
        *mentions.entry(span.file).or_insert(0) += 1;
    }
    KeyState {
        mentions: mentions
            .into_iter()
            .map(|(file, count)| (comparable(project.file(file).location()), count))
            .collect(),
        pattern: key.pattern.clone(),
        data_type: key.data_type,
        lifetime: key.lifetime,
        ttl_millis: key.ttl_millis,
        estimate: key.estimate(&analysis.schema),
        price: None,
        money_per_byte: Capacity::of(store, GB).money_per_month.map(|money| money / GB as f64),
        store_name: store.name.clone(),
        home: (location.to_owned(), project.start(home).line),
        home_code: project.snippet(home).to_owned(),
        home_file: comparable(location),
        project: comparable(&project.root.join(CONFIG_NAME)),
        store: format!("store `{}`{database}", store.name),
        model: store.model,
        lifetime_text: key.lifetime_text(),
        fields: fields.map(|name| (without_names(&name), name)).collect(),
    }
}
