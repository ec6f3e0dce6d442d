//! What discovery has learnt about which code reaches Redis. It outlives the runs.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::Name;
use crate::index::{PackageId, Search, WordHash};
use crate::infer::domain::Value;
use crate::ir::ItemId;

#[derive(Default)]
pub(crate) struct Leads {
    /// Functions that reach Redis, or are suspected to.
    pub functions: FxHashSet<ItemId>,
    /// The names of the functions that do and of their classes, with each package that can see them.
    pub names: FxHashSet<(PackageId, WordHash)>,
    /// The names of the fields that hold a client.
    pub client_fields: FxHashSet<(PackageId, Name)>,
    /// Clients that were stored on things of unknown type, such as a framework's application.
    pub loose_clients: FxHashMap<(PackageId, Name), Value>,
    /// The methods that reach Redis or make keys, by name.
    pub methods: FxHashMap<(PackageId, Name), Vec<ItemId>>,
}

impl Leads {
    /// Notes that a function or class reaches Redis.
    pub fn add_name(&mut self, search: &Search, item: ItemId) {
        let name = WordHash::of(&search.program().item(item).name);
        self.names.extend(search.packages_seeing(item.file).into_iter().map(|package| (package, name)));
    }

    pub fn add_method(&mut self, search: &Search, method: ItemId) {
        let key = (search.package_of(method.file), search.program().item(method).name.clone());
        let known = self.methods.entry(key).or_default();
        if !known.contains(&method) {
            known.push(method);
        }
    }
}
