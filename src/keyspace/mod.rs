//! One record for each key pattern, joined from the accesses in the code and the declarations in the schema.

mod alternatives;
mod bounds;
mod build;
mod contents;
pub(crate) mod estimate;
pub(crate) mod evidence;
mod families;
pub(crate) mod fan_out;
mod hash_name;
mod hints;
mod lifetime;
mod measured;
mod neighbours;
mod outline;
mod placeholders;
mod selectors;
pub(crate) mod unit_price;

#[cfg(test)]
mod tests;

use std::ops::Deref;
use std::sync::Arc;

pub(crate) use self::bounds::{Bound, Cover};
pub(crate) use self::contents::KeyField;
use self::hints::{KeyHints, UseHints};
pub(crate) use self::lifetime::Lifetime;
pub(crate) use self::neighbours::{are_disjoint, shares_word};
use crate::base::Name;
use crate::base::source::Span;
use crate::project::config::Config;
use crate::project::schema::Declaration;
use crate::redis::commands::DataType;
use crate::redis::pattern::Pattern;
use crate::trace::{Access, Datum, Gap, LibraryFault, Trace};

#[derive(Default)]
pub(crate) struct Keyspace {
    /// Sorted by pattern.
    pub keys: Vec<Key>,
    /// Uses of keys that have no known fixed text, in path and line order.
    pub unresolved: Vec<Use>,
    /// Those uses again, by the value that names the key in one trace. The order of commands can be judged without a name.
    pub nameless: Vec<Key>,
    /// In path and line order, each with the keys that can reach it.
    pub gaps: Vec<Gap>,
    pub library_faults: Vec<LibraryFault>,
    /// Whether the project is all that calls its functions.
    is_application: bool,
    /// The client calls that are given a TTL in some context.
    timed_sites: rustc_hash::FxHashSet<Span>,
    by_site: std::sync::OnceLock<rustc_hash::FxHashMap<Span, Vec<Use>>>,
}

pub(crate) struct Key {
    /// With what the code and `[placeholders]` say about each placeholder.
    pub pattern: Pattern,
    /// Its position in the configured stores.
    pub store: usize,
    /// Set only where one pattern is used in several databases.
    pub database: Option<Name>,
    pub data_type: Option<DataType>,
    pub declaration: Option<Declaration>,
    /// In path and line order of their anchors. One call appears once for each context that reaches it.
    pub uses: Vec<Use>,
    /// The other keys that may be this one at run time.
    pub neighbours: Vec<usize>,
    /// The patterns that have joined it, in which some of its placeholders are fixed text.
    pub spellings: Vec<Pattern>,
    /// Whether it is another key, as that is spelt under other settings.
    is_other_spelling: bool,
    /// The globs that match it, and the patterns that only read or remove it among others.
    pub selectors: Vec<usize>,
    /// Whether it is such a pattern.
    pub is_selector: bool,
    pub lifetime: Lifetime,
    /// Where and why its lifetime was lost sight of, if it is written and that is unknown.
    pub doubt: Option<(Span, &'static str)>,
    /// The longest TTL that it is known to get.
    pub ttl_millis: Option<u64>,
    /// The fields that are written or declared.
    pub fields: Vec<KeyField>,
    /// A String's value, or a member of a collection.
    pub value: Option<Datum>,
    /// The gaps that it can reach, behind which its clean-up may lie.
    pub gaps: Vec<Gap>,
    /// An object of the client removes it again, as a lock does its own key.
    pub is_released: bool,
    /// What a statistics file says. It changes prices, but is no promise as a declaration is.
    pub measured: Option<estimate::Measured>,
    pub hints: KeyHints,
    pub evidence: evidence::Evidence,
}

/// An access, with the trace that it belongs to.
#[derive(Clone)]
pub(crate) struct Use {
    pub trace: Arc<Trace>,
    index: usize,
    /// The access's own anchor, or its family's once it has joined one.
    pub anchor: Span,
    pub hints: UseHints,
}

impl Deref for Use {
    type Target = Access;

    fn deref(&self) -> &Access {
        &self.trace.accesses[self.index]
    }
}

impl Use {
    /// Whether both are spellings of one argument of one call.
    pub fn shares_argument(&self, other: &Use) -> bool {
        Arc::ptr_eq(&self.call, &other.call) && self.key_span == other.key_span
    }
}

impl Keyspace {
    /// The uses of a key and of its neighbours, any of which can excuse a fault.
    pub fn around<'k>(&'k self, key: &'k Key) -> impl Iterator<Item = &'k Use> {
        key.uses.iter().chain(key.neighbours.iter().flat_map(|&other| &self.keys[other].uses))
    }

    /// A client call, once for each context that reaches it and each of its keys.
    pub fn uses_at(&self, site: Span) -> impl Iterator<Item = &Use> {
        let by_site = self.by_site.get_or_init(|| {
            let mut by_site = rustc_hash::FxHashMap::<_, Vec<_>>::default();
            let uses = self.keys.iter().flat_map(|key| &key.uses).chain(&self.unresolved);
            uses.for_each(|it| by_site.entry(it.call.site).or_default().push(it.clone()));
            by_site
        });
        by_site.get(&site).into_iter().flatten()
    }

    /// How many client calls there are, and how many of them have no known key.
    pub fn coverage(&self) -> (usize, usize) {
        let sites = |uses: &mut dyn Iterator<Item = &Use>| {
            uses.filter(|it| it.call.model.is_none()).map(|it| it.call.site).collect::<rustc_hash::FxHashSet<_>>()
        };
        let known = sites(&mut self.keys.iter().flat_map(|key| &key.uses));
        let unknown = sites(&mut self.unresolved.iter()).difference(&known).count();
        (known.len() + unknown, unknown)
    }
}

impl Key {
    /// The project's own uses that some caller reaches, outside code that runs once.
    pub fn live(&self) -> impl Iterator<Item = &Use> {
        self.uses.iter().filter(|it| !it.is_dormant && !it.is_one_off() && it.call.model.is_none())
    }

    /// The title of the library that writes it.
    pub fn library(&self) -> Option<&'static str> {
        self.uses.iter().find_map(|it| it.call.model)
    }

    /// Its store or its database, where the project has several.
    pub fn whereabouts(&self, config: &Config) -> Option<String> {
        let named = (self.store > 0).then(|| format!("store {}", config.stores[self.store].name));
        named.or_else(|| self.database.as_ref().map(|number| format!("database {number}")))
    }

    /// Whether its name and its layout are not the project's to change.
    pub fn is_laid_out_elsewhere(&self) -> bool {
        self.declaration.as_ref().is_some_and(|it| it.external)
            || self.uses.iter().any(|it| it.call.library.is_cache() || it.call.model.is_some())
    }

    pub fn writers(&self) -> impl Iterator<Item = &Use> {
        self.live().filter(|it| it.creates())
    }

    /// Whether it takes memory: the code creates it, or a schema declares it.
    pub fn is_stored(&self) -> bool {
        self.declaration.is_some() || self.uses.iter().any(|it| it.creates() && !it.is_dormant)
    }

    /// Whether it takes memory that no other pattern stands for.
    pub fn is_priced(&self) -> bool {
        self.is_stored() && (!self.is_other_spelling || self.measured.is_some())
    }

    pub fn is_family(&self) -> bool {
        self.pattern.is_family()
    }

    /// Its type, which for a module's key is one that has no model.
    pub fn type_name(&self) -> Option<&'static str> {
        self.data_type.map(DataType::name).or_else(|| self.uses.iter().find_map(|it| it.call.command.module_type))
    }

    pub fn is(&self, data_type: DataType) -> bool {
        self.data_type == Some(data_type)
    }

    /// Where a finding about the key as a whole sits: on its first write, else on its declaration or first use.
    pub fn home(&self) -> Span {
        let written = self.writers().next().map(|it| it.anchor);
        written
            .or(self.uses.iter().find(|it| it.call.model.is_some() && it.creates()).map(|it| it.anchor))
            .or(self.declaration.as_ref().map(|it| it.span))
            .or(self.uses.first().map(|it| it.anchor))
            .unwrap_or_default()
    }
}
