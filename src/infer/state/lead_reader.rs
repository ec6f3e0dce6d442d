//! How a run reads the leads: every question is noted, so that it is known when the run is out of date.

use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};

use super::leads::{GivenClient, Leads, LooseClients, Opening};
use super::needs::{Changes, Need, NeedLog};
use crate::base::Name;
use crate::index::{PackageId, WordHash};
use crate::infer::domain::Value;
use crate::ir::ItemId;

/// Each method answers from the field of [`Leads`] that it is named after.
#[derive(Clone, Copy)]
pub(crate) struct LeadReader<'a> {
    leads: &'a Leads,
    loose: &'a LooseClients,
    log: &'a NeedLog,
}

#[derive(Clone, Copy, Hash)]
enum Topic {
    Functions,
    Standalone,
    Open,
    Heavy,
    Givers,
    Given,
    Carriers,
    Names,
    ClientFields,
    OutsideClients,
    Methods,
    Loose,
}

impl Topic {
    fn about(self, subject: &(impl Hash + Clone + 'static)) -> Need {
        Need::of(&(self, subject.clone()))
    }
}

impl<'a> LeadReader<'a> {
    pub fn new(leads: &'a Leads, loose: &'a LooseClients, log: &'a NeedLog) -> Self {
        Self { leads, loose, log }
    }

    pub fn has_function(self, function: ItemId) -> bool {
        self.has(Topic::Functions, &self.leads.functions, function)
    }

    pub fn is_standalone(self, function: ItemId) -> bool {
        self.has(Topic::Standalone, &self.leads.standalone, function)
    }

    pub fn opening(self, function: ItemId) -> Option<Opening> {
        self.get(Topic::Open, &self.leads.open, function).copied()
    }

    /// Whether a function uses the same keys in the same way, whoever calls it.
    pub fn is_closed(self, function: ItemId) -> bool {
        self.is_standalone(function) && self.opening(function).is_none()
    }

    pub fn is_heavy(self, function: ItemId) -> bool {
        self.has(Topic::Heavy, &self.leads.heavy, function)
    }

    pub fn is_giver(self, function: ItemId) -> bool {
        self.has(Topic::Givers, &self.leads.givers, function)
    }

    pub fn given(self, function: ItemId) -> Option<&'a GivenClient> {
        self.get(Topic::Given, &self.leads.given, function)
    }

    pub fn is_carrier(self, item: ItemId) -> bool {
        self.has(Topic::Carriers, &self.leads.carriers, item)
    }

    pub fn has_name(self, package: PackageId, name: &str) -> bool {
        self.has(Topic::Names, &self.leads.names, (package, WordHash::of(name)))
    }

    pub fn is_client_field(self, package: PackageId, name: &Name) -> bool {
        self.has(Topic::ClientFields, &self.leads.client_fields, (package, name.clone()))
    }

    pub fn is_outside_client(self, path: &Name) -> bool {
        self.has(Topic::OutsideClients, &self.leads.outside_clients, path.clone())
    }

    pub fn methods(self, package: PackageId, name: &Name) -> &'a [ItemId] {
        self.get(Topic::Methods, &self.leads.methods, (package, name.clone())).map_or(&[], Vec::as_slice)
    }

    pub fn loose_client(self, package: PackageId, name: &Name) -> Option<&'a Value> {
        self.get(Topic::Loose, self.loose, (package, name.clone()))
    }

    fn has<K: Key>(self, topic: Topic, set: &FxHashSet<K>, key: K) -> bool {
        self.log.note(topic.about(&key));
        set.contains(&key)
    }

    fn get<K: Key, V>(self, topic: Topic, map: &'a FxHashMap<K, V>, key: K) -> Option<&'a V> {
        self.log.note(topic.about(&key));
        map.get(&key)
    }
}

/// The questions that later leads answer otherwise.
pub(crate) fn changes(before: &Leads, now: &Leads) -> Changes {
    fn added<K: Key>(topic: Topic, old: &FxHashSet<K>, new: &FxHashSet<K>) -> impl Iterator<Item = Need> {
        new.iter().filter(|key| !old.contains(key)).map(move |key| topic.about(key))
    }
    fn altered<K: Key, V: PartialEq>(
        topic: Topic,
        old: &FxHashMap<K, V>,
        new: &FxHashMap<K, V>,
    ) -> impl Iterator<Item = Need> {
        new.iter().filter(|&(key, value)| old.get(key) != Some(value)).map(move |(key, _)| topic.about(key))
    }
    let Leads {
        functions,
        standalone,
        open,
        heavy,
        givers,
        given,
        carriers,
        names,
        client_fields,
        outside_clients,
        loose,
        methods,
    } = before;
    added(Topic::Functions, functions, &now.functions)
        .chain(added(Topic::Standalone, standalone, &now.standalone))
        .chain(altered(Topic::Open, open, &now.open))
        .chain(added(Topic::Heavy, heavy, &now.heavy))
        .chain(added(Topic::Givers, givers, &now.givers))
        .chain(altered(Topic::Given, given, &now.given))
        .chain(added(Topic::Carriers, carriers, &now.carriers))
        .chain(added(Topic::Names, names, &now.names))
        .chain(added(Topic::ClientFields, client_fields, &now.client_fields))
        .chain(added(Topic::OutsideClients, outside_clients, &now.outside_clients))
        .chain(altered(Topic::Methods, methods, &now.methods))
        .chain(added(Topic::Loose, loose, &now.loose))
        .collect()
}

trait Key: Hash + Eq + Clone + 'static {}

impl<K: Hash + Eq + Clone + 'static> Key for K {}
