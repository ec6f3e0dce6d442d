//! A stored key of one tree, in terms that another tree can be compared with.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::trees::{Tree, Trees};
use crate::analysis::Analysis;
use crate::base::Name;
use crate::base::wording::{listed, number};
use crate::change::identity::without_names;
use crate::keyspace::estimate::{Basis, Estimate};
use crate::keyspace::unit_price::UnitPrice;
use crate::keyspace::{Key, Lifetime};
use crate::plan::Capacity;
use crate::project::CONFIG_NAME;
use crate::redis::commands::DataType;
use crate::redis::cost::{Model, Price, Shape};
use crate::redis::pattern::{Hole, Pattern};
use crate::trace::Kind;

#[derive(Clone)]
pub(crate) struct KeyState {
    pub pattern: Pattern,
    pub data_type: Option<DataType>,
    pub library: Option<&'static str>,
    pub store_name: String,
    pub database: Option<Name>,
    pub whereabouts: Option<String>,
    pub lifetime: Lifetime,
    pub ttl_millis: Option<u64>,
    pub estimate: Estimate,
    /// None if it is too large for a server.
    pub price: Option<Price>,
    /// Its bytes in a store that holds only the keys with a count. None if it has no count.
    pub counted_bytes: Option<u64>,
    pub unit_price: Option<UnitPrice>,
    /// By how much its TTL has grown, if its count does not allow for that by itself.
    pub stretch: Option<f64>,
    /// The file and line of its first write or its declaration.
    pub home: (PathBuf, usize),
    /// The position of its analysis, and its own among that one's keys.
    pub(super) origin: (usize, usize),
    pub(super) home_code: String,
    /// Like `project`, in terms that are the same for both trees.
    pub(super) home_file: PathBuf,
    pub(super) project: PathBuf,
    /// With the database, if that tells keys apart.
    pub(super) store: String,
    pub(super) money_per_byte: Option<f64>,
    most_keys: Option<u64>,
    /// For each file, how many places in it build or use this key.
    mentions: Vec<(PathBuf, usize)>,
    model: Model,
    lifetime_text: String,
    /// By their names without placeholder names.
    fields: BTreeMap<String, String>,
    unknowns: Vec<bool>,
    /// The count and the size of each placeholder that the schema declares.
    declared: Vec<(Option<u64>, Option<u64>)>,
}

impl KeyState {
    pub fn bytes(&self) -> i128 {
        self.price.map_or(0, |price| price.total().into())
    }

    /// For a month, with replicas and headroom. None if its store has no price.
    pub(super) fn money(&self) -> Option<f64> {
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

    /// Whether their patterns differ at most in the names of placeholders.
    pub(super) fn is_spelt_like(&self, other: &Self) -> bool {
        self.pattern.identity() == other.pattern.identity()
    }

    pub(super) fn nameless_pattern(&self) -> String {
        without_names(&self.pattern.to_string())
    }

    /// Whether both have one type, in one store, and the same TTL or none that is known.
    pub(super) fn is_kept_like(&self, other: &Self) -> bool {
        let facts = |it: &Self| (it.data_type, it.lifetime.expires().then_some((it.lifetime, it.ttl_millis)));
        facts(self) == facts(other)
            && (&self.project, &self.store, self.model.release) == (&other.project, &other.store, other.model.release)
    }

    /// Whether the code shows something for only one of two keys, of which the schema says the same.
    pub(super) fn has_other_unknowns(&self, other: &Self) -> bool {
        self.unknowns != other.unknowns && self.declared == other.declared
    }

    pub(super) fn priced_as(&self, other: &Self) -> Self {
        Self { estimate: other.estimate.clone(), ..self.clone() }
    }

    /// A count belongs to the TTL at which it was given, so with a longer one there are up to so many more keys.
    pub(super) fn stretched_from(&self, old: &Self) -> Self {
        let ratio = self.ttl_millis.zip(old.ttl_millis).map(|(new, old)| new as f64 / old.max(1) as f64);
        let is_same_count = self.estimate.shape.count == old.estimate.shape.count;
        let mut stretched = self.clone();
        match (
            ratio.filter(|&ratio| ratio > 1.0 && is_same_count && self.pattern.is_family()),
            self.estimate.count_basis,
        ) {
            (Some(ratio), Basis::Declared | Basis::Measured) => {
                let count = &mut stretched.estimate.shape.count;
                *count = ((*count as f64 * ratio) as u64).min(self.most_keys.unwrap_or(u64::MAX)).max(*count);
                stretched.stretch = Some(ratio);
            }
            (ratio, Basis::Assumed) => stretched.stretch = ratio,
            _ => {}
        }
        stretched
    }

    pub(super) fn mentions_in(&self, places: &[PathBuf]) -> usize {
        let inside = self.mentions.iter().filter(|(file, _)| places.iter().any(|place| file.starts_with(place)));
        inside.map(|(_, count)| count).sum()
    }

    pub fn type_name(&self) -> &'static str {
        self.data_type.map_or("unknown type", DataType::name)
    }

    /// Such as `hash, TTL 30d`.
    pub fn description(&self) -> String {
        let writer = self.library.map(|title| format!(", by {title}")).unwrap_or_default();
        format!("{}, {}{writer}", self.type_name(), self.lifetime_text)
    }

    /// Its [`Self::differences`], after its old pattern if it has joined or left a family.
    pub fn changes(&self, old: &Self) -> Vec<String> {
        let former = (!self.is_spelt_like(old)).then(|| format!("was `{}`", old.pattern));
        former.into_iter().chain(self.differences(old)).collect()
    }

    /// What has changed since `old`, in phrases.
    pub fn differences(&self, old: &Self) -> Vec<String> {
        let facts = |it: &Self| {
            let count = match it.estimate.count_basis {
                Basis::Assumed => "no count".to_owned(),
                _ if self.stretch.is_some() => String::new(),
                _ => format!("count {}", number(it.estimate.shape.count)),
            };
            [it.type_name().to_owned(), it.lifetime_text.clone(), count, it.store.clone(), it.model.release.to_string()]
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

pub(super) fn states(trees: Trees, tree: Tree) -> Vec<KeyState> {
    let comparable = &|location: &Path| trees.comparable(tree, location);
    let states = trees.analyses(tree).iter().enumerate().flat_map(|(project, analysis)| {
        let keys = analysis.keyspace.keys.iter().enumerate().filter(|(_, key)| key.is_priced());
        keys.map(move |(position, key)| state(analysis, key, (project, position), comparable))
    });
    priced(states.collect())
}

/// The keys of one store are priced together, because they share its tables.
pub(super) fn priced(mut states: Vec<KeyState>) -> Vec<KeyState> {
    let mut stores: BTreeMap<_, Vec<&mut KeyState>> = BTreeMap::new();
    for state in &mut states {
        stores.entry((state.project.clone(), state.store_name.clone())).or_default().push(state);
    }
    for mut keys in stores.into_values() {
        prices(&keys)
            .into_iter()
            .zip(&mut keys)
            .for_each(|(price, key)| (key.price, key.counted_bytes) = (price, None));
        keys.retain(|key| key.estimate.is_counted());
        // A key that is too large to price is past any limit.
        let bytes = prices(&keys).into_iter().map(|price| price.map_or(u64::MAX, |it| it.total()));
        bytes.zip(keys).for_each(|(bytes, key)| key.counted_bytes = Some(bytes));
    }
    states
}

fn prices(keys: &[&mut KeyState]) -> Vec<Option<Price>> {
    let Some(model) = keys.first().map(|key| key.model) else { return Vec::new() };
    let shapes: Vec<Shape> = keys.iter().map(|key| key.estimate.shape.clone()).collect();
    match model.price(&shapes) {
        Ok(together) => together.into_iter().map(Some).collect(),
        Err(_) => shapes.iter().map(|shape| model.price_one(shape).ok()).collect(),
    }
}

fn state(analysis: &Analysis, key: &Key, origin: (usize, usize), comparable: &dyn Fn(&Path) -> PathBuf) -> KeyState {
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
    let estimate = key.estimate(&analysis.schema);
    let declared = holes(key).filter(|hole| analysis.schema.placeholders.contains_key(hole.name.as_str()));
    KeyState {
        mentions: mentions
            .into_iter()
            .map(|(file, count)| (comparable(project.file(file).location()), count))
            .collect(),
        pattern: key.pattern.clone(),
        data_type: key.data_type,
        library: key.library(),
        database: key.database.clone(),
        whereabouts: key.whereabouts(&analysis.config),
        lifetime: key.lifetime,
        ttl_millis: key.ttl_millis,
        unit_price: key.unit_price(&store.model, &estimate),
        estimate,
        price: None,
        counted_bytes: None,
        stretch: None,
        origin,
        most_keys: key.most_keys(),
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
        unknowns: unknowns(key),
        declared: declared.map(|hole| (hole.count, hole.bytes)).collect(),
    }
}

/// For each fact that a price rests on, whether it is unknown.
fn unknowns(key: &Key) -> Vec<bool> {
    let values = key.value.iter().chain(key.fields.iter().map(|field| &field.value));
    let of_values = values.flat_map(|it| [it.kind == Kind::Unknown, it.bytes.is_none()]);
    let of_holes = holes(key).flat_map(|it| [it.varies() && it.count.is_none(), it.bytes.is_none()]);
    [key.lifetime == Lifetime::Unknown].into_iter().chain(of_values).chain(of_holes).collect()
}

fn holes(key: &Key) -> impl Iterator<Item = &Hole> {
    key.pattern.holes().chain(key.fields.iter().flat_map(|field| field.name.holes()))
}
