//! Clients, pipelines, and commands that are being built.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::call::{Argument, CallRecord};
use super::symbol::hash;
use super::value::{Value, agreed};
use crate::base::Name;
use crate::base::source::Span;
use crate::clients::Library;
use crate::ir::ItemId;
use crate::trace::Topology;
use crate::trace::{Batch, Guard, Syntax};

#[derive(Clone)]
pub(crate) struct Client {
    pub library: Library,
    pub database: Option<Name>,
    /// A hash of the address that it was given, if that is the same wherever the client is made.
    pub address: Option<u64>,
    pub topology: Topology,
    /// Set for a pipeline or a transaction.
    pub batch: Option<Rc<Cell<Batch>>>,
    /// The command that a pipeline's `arg` adds to.
    pub open_command: Rc<RefCell<Option<Rc<Builder>>>>,
    /// What the names of its methods start with, as `json_` does for redis-py's `client.json()`.
    pub family: &'static str,
    pub cache: Option<Rc<CacheSettings>>,
    /// Whether it may be something else, as when only its name or its use says that it is a client.
    pub is_uncertain: bool,
}

impl Client {
    pub fn new(library: Library) -> Rc<Self> {
        Rc::new(Self {
            library,
            database: None,
            address: None,
            topology: Topology::Unknown,
            batch: None,
            open_command: Rc::default(),
            family: "",
            cache: None,
            is_uncertain: false,
        })
    }

    pub fn of_cache(library: Library, settings: CacheSettings, database: Option<Name>) -> Value {
        Value::Client(Rc::new(Client {
            database,
            topology: Topology::Single,
            cache: Some(Rc::new(settings)),
            ..Client::clone(&Client::new(library))
        }))
    }

    pub fn identity(&self) -> u64 {
        hash((
            self.library,
            &self.database,
            self.address,
            self.topology,
            self.batch.as_ref().map(|batch| batch.get().id),
            self.family,
            self.cache
                .as_ref()
                .map(|it| it.prefix.iter().chain([&it.timeout]).map(Value::identity).collect::<Vec<_>>()),
        ))
    }

    pub fn batched(&self, id: u64, is_atomic: bool) -> Rc<Self> {
        Rc::new(Self {
            batch: Some(Rc::new(Cell::new(Batch { id, is_atomic }))),
            open_command: Rc::default(),
            ..self.clone()
        })
    }

    pub fn uncertain(&self) -> Rc<Self> {
        Rc::new(Self { is_uncertain: true, ..self.clone() })
    }

    /// Another value of the same type.
    pub fn renewed(self: &Rc<Self>, id: u64) -> Rc<Self> {
        self.batch.as_ref().map_or_else(|| self.clone(), |batch| self.batched(id, batch.get().is_atomic))
    }

    /// One client that claims only what all of these do. A pipeline wins, since it excuses more.
    pub fn merged(clients: &[&Rc<Client>]) -> Option<Rc<Client>> {
        let chosen = clients.iter().find(|client| client.batch.is_some()).or(clients.first())?;
        let database = agreed(clients.iter().map(|client| client.database.clone()));
        let has_cluster = clients.iter().any(|client| matches!(client.topology, Topology::Cluster | Topology::Either));
        let topology = agreed(clients.iter().map(|client| Some(client.topology)));
        Some(Rc::new(Client {
            database,
            address: agreed(clients.iter().map(|client| client.address)),
            topology: topology.unwrap_or(if has_cluster { Topology::Either } else { Topology::Unknown }),
            is_uncertain: clients.iter().any(|client| client.is_uncertain),
            ..Client::clone(chosen)
        }))
    }
}

#[derive(Clone)]
pub(crate) struct CacheSettings {
    /// What goes before every key.
    pub prefix: Vec<Value>,
    /// Which of those values is the version, which a call may choose for itself.
    pub version_at: Option<usize>,
    pub timeout: Value,
    /// Whether a timeout of 0 keeps a key for ever, and none means the default. Otherwise none keeps it for ever.
    pub zero_is_forever: bool,
}

/// redis-rs's `Cmd`, or the invocation of a script.
pub(crate) struct Builder {
    pub client: Rc<Client>,
    pub created: u64,
    /// Each word, and for a script whether it is a key.
    pub given: RefCell<Vec<(Argument, bool)>>,
    pub script: Option<Value>,
    /// Where the command was named, which is where it is said to be.
    pub place: Place,
    /// Whether it was made with no word, so that its name was added later.
    pub began_empty: bool,
    pub is_sent: Cell<bool>,
}

impl Builder {
    pub fn take_words(&self) -> Vec<Argument> {
        self.is_sent.set(true);
        self.given.borrow().iter().map(|(word, _)| word.clone()).collect()
    }
}

/// Where a command is sent from.
#[derive(Clone)]
pub(crate) struct Place {
    pub site: Span,
    pub syntax: Option<Syntax>,
    pub calls: Vec<Rc<CallRecord>>,
    pub functions: Vec<ItemId>,
    pub guards: Vec<Guard>,
}
