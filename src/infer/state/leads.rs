//! What discovery has learnt about which code reaches Redis. It only grows, and no run sees it change.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::Name;
use crate::clients::Library;
use crate::index::{PackageId, Search, WordHash};
use crate::infer::domain::{Client, Inputs, Value};
use crate::infer::limits::MAX_INDIRECT_CALLERS;
use crate::ir::ItemId;
use crate::trace::Topology;

#[derive(Clone, Default)]
pub(crate) struct Leads {
    /// Functions that reach Redis, or give something that does.
    pub functions: FxHashSet<ItemId>,
    /// Those that send commands even when they are run alone,
    pub standalone: FxHashSet<ItemId>,
    /// those that leave a key or a TTL to their callers,
    pub open: FxHashMap<ItemId, Opening>,
    /// those that take many steps,
    pub heavy: FxHashSet<ItemId>,
    /// and those that give a client, or something that holds one.
    pub givers: FxHashSet<ItemId>,
    /// What the heavy ones among those give, if that is just a client and they send nothing. It stands for their calls.
    pub given: FxHashMap<ItemId, GivenClient>,
    /// The functions and classes whose users are looked for.
    pub carriers: FxHashSet<ItemId>,
    /// The names of all these, with each package that can see them.
    pub names: FxHashSet<(PackageId, WordHash)>,
    /// The names of the fields that hold a client.
    pub client_fields: FxHashSet<(PackageId, Name)>,
    /// The modules and objects of other packages that are clients, by their paths.
    pub outside_clients: FxHashSet<Name>,
    /// The keys of the [`LooseClients`].
    pub loose: FxHashSet<(PackageId, Name)>,
    /// The methods that reach Redis, by name.
    pub methods: FxHashMap<(PackageId, Name), Vec<ItemId>>,
}

#[derive(Clone, PartialEq, Eq)]
pub(crate) struct GivenClient {
    library: Library,
    database: Option<Name>,
    topology: Topology,
    is_uncertain: bool,
}

impl GivenClient {
    /// None if the value may be anything but a plain client, a none or an unknown.
    pub fn of(result: &Value) -> Option<Self> {
        let known = result.filter(|value| !value.is_absent() && value.as_symbol().is_none());
        let clients = known.alternatives().iter().map(|value| {
            value
                .as_client()
                .filter(|client| client.batch.is_none() && client.cache.is_none() && client.family.is_empty())
        });
        let client = Client::merged(&clients.collect::<Option<Vec<_>>>()?)?;
        let Client { library, ref database, topology, is_uncertain, .. } = *client;
        Some(Self { library, database: database.clone(), topology, is_uncertain })
    }

    pub fn value(&self) -> Value {
        Value::Client(Rc::new(Client {
            database: self.database.clone(),
            topology: self.topology,
            is_uncertain: self.is_uncertain,
            ..Client::clone(&Client::new(self.library))
        }))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Opening {
    pub inputs: Inputs,
    /// 0 if a parameter is itself the key or the TTL. Otherwise how many calls deep it lies inside one.
    pub indirection: u8,
    /// How many calls lie between the function and the command, which is how many hops away its callers are.
    pub hops: u8,
}

impl Opening {
    /// Whether the function's callers are looked for.
    pub fn is_near(self) -> bool {
        self.indirection <= MAX_INDIRECT_CALLERS
    }
}

/// Clients that were stored on things of unknown type, such as a framework's application, by the attribute's name.
pub(crate) type LooseClients = FxHashMap<(PackageId, Name), Value>;

impl Leads {
    /// Notes that a function or class reaches Redis.
    pub fn add_name(&mut self, search: &Search, item: ItemId) {
        let name = WordHash::of(&search.program().item(item).name);
        self.names.extend(search.packages_seeing(item.file).into_iter().map(|package| (package, name)));
    }

    pub fn add_method(&mut self, search: &Search, method: ItemId) {
        for package in search.packages_seeing(method.file) {
            let known = self.methods.entry((package, search.program().item(method).name.clone())).or_default();
            if !known.contains(&method) {
                known.push(method);
            }
        }
    }
}
