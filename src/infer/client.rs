//! Clients and pipelines: how they are made, and what their methods do.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::builder::Builder;
use super::caches::CacheSettings;
use super::calls::Site;
use super::machine::Machine;
use super::slots::Bound;
use super::symbol::{Symbol, hash};
use super::value::{Argument, Callable, ItemId, Value, agreed};
use super::{Batch, options};
use crate::base::source::Span;
use crate::base::{Language, Name};
use crate::clients::{self, Export, Library};
use crate::project::config::{self, Wrapper};
use crate::redis::commands::{self, Flags, Slot, TtlForm};

#[derive(Clone)]
pub(super) struct Client {
    pub library: Library,
    pub database: Option<Name>,
    pub is_clustered: bool,
    /// Set for a pipeline or a transaction.
    pub batch: Option<Rc<Cell<Batch>>>,
    /// The command that a pipeline's `arg` adds to.
    pub pending: Rc<RefCell<Option<Rc<Builder>>>>,
    /// What the names of its methods start with, as `json_` does for redis-py's `client.json()`.
    pub family: &'static str,
    pub cache: Option<Rc<CacheSettings>>,
}

impl Client {
    pub fn new(library: Library) -> Rc<Self> {
        Rc::new(Self {
            library,
            database: None,
            is_clustered: false,
            batch: None,
            pending: Rc::default(),
            family: "",
            cache: None,
        })
    }

    pub fn identity(&self) -> u64 {
        hash((
            self.library,
            &self.database,
            self.is_clustered,
            self.batch.as_ref().map(|batch| batch.get().id),
            self.family,
        ))
    }

    pub fn batched(&self, id: u64, is_atomic: bool) -> Rc<Self> {
        Rc::new(Self {
            batch: Some(Rc::new(Cell::new(Batch { id, is_atomic }))),
            pending: Rc::default(),
            ..self.clone()
        })
    }

    /// Another value of the same type.
    pub fn renewed(self: &Rc<Self>, id: u64) -> Rc<Self> {
        self.batch.as_ref().map_or_else(|| self.clone(), |batch| self.batched(id, batch.get().is_atomic))
    }

    /// One client that claims only what all of these do. A pipeline wins, since it excuses more.
    pub fn merged(clients: &[&Rc<Client>]) -> Option<Rc<Client>> {
        let chosen = clients.iter().find(|client| client.batch.is_some()).or(clients.first())?;
        let database = agreed(clients.iter().map(|client| client.database.clone()));
        Some(Rc::new(Client {
            database,
            is_clustered: clients.iter().all(|client| client.is_clustered),
            ..Client::clone(chosen)
        }))
    }
}

impl Machine<'_> {
    /// A name from outside the project, which may be an option of a command or a framework's cache.
    pub fn external(&mut self, path: Name) -> Value {
        if path == "django.core.cache.cache"
            && let Some(cache) = self.django_cache("default")
        {
            return cache;
        }
        if let Some(setting) = path.strip_prefix("django.conf.settings.").and_then(|name| self.django_setting(name)) {
            return setting;
        }
        let (owner, variant) = path.rsplit_once('.').unwrap_or_default();
        if variant.starts_with(char::is_uppercase) && clients::is_option_type(owner.rsplit('.').next().unwrap_or(owner))
        {
            let is_complete = !matches!(clients::option_slot(variant), Some(Slot::Ttl(_) | Slot::Limit))
                && !owner.ends_with("Maxlen");
            if is_complete || self.language() == Language::Python {
                return options::extended(&[], &variant.into(), &[]);
            }
        }
        Value::External(path)
    }

    pub fn client_of_type(&mut self, language: Language, path: &str, id: u64) -> Option<Value> {
        let name = path.rsplit('.').next()?;
        let is_named_so = language == Language::Python && (name.ends_with("Redis") || name == "RedisCluster");
        let library = Library::of_path(language, path).or(is_named_so.then_some(Library::RedisPy))?;
        let client = Rc::new(Client { is_clustered: name.contains("Cluster"), ..Client::clone(&Client::new(library)) });
        match library.export(name)? {
            Export::Client => Some(Value::Client(client)),
            // Whether a pipeline from elsewhere is atomic is not known, and rules stay silent on an atomic one.
            Export::Pipeline => Some(Value::Client(client.batched(id, true))),
            Export::Command | Export::Script => None,
        }
    }

    /// The client that a class derives from.
    pub fn client_base(&mut self, class: ItemId) -> Option<Value> {
        let language = self.module(class).language;
        let lineage = self.lineage(class);
        // A project that subclasses the cluster client has a twin for a single server, and picks one at run time.
        lineage.foreign.iter().find_map(|base| self.client_of_type(language, &base.replace("Cluster", ""), hash(class)))
    }

    /// A call of a function or constructor of a client library.
    pub fn call_library(&mut self, path: &Name, arguments: &[Argument], site: &Site) -> Option<Value> {
        let language = self.language();
        let mut steps = path.rsplit('.');
        let (last, owner) = (steps.next()?, steps.next().unwrap_or_default());
        if language == Language::Lua {
            return (matches!(owner, "redis" | "server") && matches!(last, "call" | "pcall"))
                .then(|| self.script_command(arguments, site));
        }
        let is_option_type = |name: &str| name.starts_with(char::is_uppercase) && clients::is_option_type(name);
        if is_option_type(last) || is_option_type(owner) || last == "new_clustered" {
            let word = if owner.ends_with("Maxlen") || last.starts_with("TrimBy") { "MAXLEN" } else { last };
            return Some(options::extended(&[], &word.into(), arguments));
        }
        if let Some(cache) = self.flask_cache(path) {
            return Some(cache);
        }
        let library = Library::of_path(language, path)?;
        let id = self.fresh("").id;
        let is_clustered = path.to_lowercase().contains("cluster")
            || arguments.iter().any(|it| options::has_word(&it.value, "new_clustered"));
        let client = Rc::new(Client {
            database: self.database(last, arguments),
            is_clustered,
            ..Client::clone(&Client::new(library))
        });
        let (export, is_associated) = library
            .export(last)
            .map(|it| (it, false))
            .or_else(|| library.export(owner).map(|it| (it, true)))
            .or_else(|| (last == "transaction").then_some((Export::Client, true)))?;
        Some(match export {
            Export::Client | Export::Command if is_associated && library.method(last).is_some() => {
                let takes_receiver = export == Export::Client;
                self.client_method(
                    &client,
                    &last.into(),
                    arguments.iter().skip(usize::from(takes_receiver)).cloned().collect(),
                    site,
                )
            }
            Export::Client if last == "transaction" => self.watch_and_run(&client, arguments.get(1..)?, site),
            Export::Client => Value::Client(client),
            Export::Pipeline => Value::Client(client.batched(
                id,
                arguments.first().is_some_and(|it| it.value.truth() != Some(false)) || last.ends_with("Transaction"),
            )),
            Export::Command => Value::Builder(self.start_command(client, arguments.get(..1).unwrap_or_default(), site)),
            Export::Script => Value::Script(Rc::new(arguments.last()?.value.clone()), None),
        })
    }

    /// A database number, from `db=` or the end of a URL.
    fn database(&mut self, constructor: &str, arguments: &[Argument]) -> Option<Name> {
        if let Some(given) =
            arguments.iter().find(|argument| matches!(argument.keyword.as_deref(), Some("db" | "database_id")))
        {
            return given.value.as_int().map(|number| number.to_string().into());
        }
        let url = arguments.first().filter(|_| matches!(constructor, "from_url" | "open"))?.value.as_literal()?;
        let number = url.split('?').next()?.split_once("://")?.1.split_once('/')?.1;
        number.parse::<u32>().ok().map(|_| number.into())
    }

    pub fn client_attribute(&mut self, client: &Rc<Client>, name: &Name, span: Span) -> Value {
        let receiver = Value::Client(client.clone());
        match name.as_str() {
            "json" if !client.library.is_like_redis_py() => {
                Value::Client(Rc::new(Client { family: "json_", ..Client::clone(client) }))
            }
            "client" | "_cache" | "_client" if client.cache.is_some() => receiver,
            _ if self.language() == Language::Rust => receiver,
            _ if clients::may_send(Language::Python, name)
                || matches!(name.as_str(), "from_url" | "cached" | "memoize") =>
            {
                Value::Function(Rc::new(Callable::Method(receiver, name.clone(), span)))
            }
            _ => Symbol::derived(name, [&receiver]).into(),
        }
    }

    pub fn client_method(&mut self, client: &Rc<Client>, name: &Name, arguments: Vec<Argument>, site: &Site) -> Value {
        if let Some(result) = self
            .cache_method(client, name, &arguments, site)
            .or_else(|| self.driver_method(client, name, &arguments, site))
        {
            return result;
        }
        let spelling: Name = match name.as_str() {
            "__getitem__" => "get".into(),
            "__setitem__" => "set".into(),
            "__delitem__" => "delete".into(),
            "__contains__" => "exists".into(),
            _ => format!("{}{name}", client.family).into(),
        };
        let is_rust = self.language() == Language::Rust;
        let is_checkout = arguments.is_empty()
            && (is_rust || !matches!(name.as_str(), "keys" | "scan" | "scan_iter"))
            && name != "scan";
        if let Some(method) = client.library.method(&spelling).filter(|_| !is_checkout) {
            self.flush(client);
            if self.run.is_muted && method.command.effect != commands::Effect::Glob {
                let reply = self.reply(0).into();
                return if client.batch.is_some() { self.queued(client, reply, method.command, site) } else { reply };
            }
            let mut bound = self.bind_method(client.library, method, &spelling, &arguments);
            let command = self.command_sent(method.command, &mut bound, &arguments, is_rust);
            let place = self.place(site, Some(&arguments));
            let reply = self.send(client, command, spelling, bound, &place);
            let is_queued = client.batch.is_some() && client.library != Library::Fred;
            return if is_queued { self.queued(client, reply, command, site) } else { reply };
        }
        if let Some(method) = self.method_named(name).filter(|&it| is_rust && self.extended(self.parent(it)).is_none())
        {
            return self.call_closure(&self.closure_of(method, Some(Value::Client(client.clone()))), arguments, site);
        }
        const SAME_CLIENT: &[&str] = &[
            "__enter__",
            "from_url",
            "from_pool",
            "client",
            "master_for",
            "slave_for",
            "replica_for",
            "initialize",
            "create",
            "get_client",
        ];
        if (is_rust && !clients::is_keyless(name)) || SAME_CLIENT.contains(&name.as_str()) {
            return Value::Client(client.clone());
        }
        self.unknown()
    }

    /// A queued call gives the pipeline back. In Python a read may give its reply instead, after WATCH or because
    /// the receiver was a plain client after all, so it is a pipeline only if another call is chained to it.
    fn queued(&mut self, client: &Rc<Client>, reply: Value, command: &commands::Command, site: &Site) -> Value {
        let text = self.program.project.file(site.whole.file).text_or_empty();
        let next = text
            .get(site.whole.end as usize..)
            .and_then(|rest| rest.trim_start_matches([' ', '\t', '\r', '\n', '\\']).strip_prefix('.'));
        let is_chained = next
            .map(crate::base::words::first_word)
            .is_some_and(|next| next == "execute" || clients::may_send(Language::Python, next));
        let gives_reply = self.language() == Language::Python && command.effect.reads() && !is_chained;
        match gives_reply || command.effect == commands::Effect::Glob {
            true => reply,
            // coredis gives a promise of the reply.
            false if client.library == Library::Coredis && !is_chained => reply,
            false => Value::Client(client.clone()),
        }
    }

    /// Some methods choose their command by their arguments.
    fn command_sent(
        &mut self,
        command: &'static commands::Command,
        bound: &mut Bound,
        arguments: &[Argument],
        is_rust: bool,
    ) -> &'static commands::Command {
        let is_several =
            |position: usize| arguments.get(position).is_some_and(|it| is_rust && self.is_several(&it.value));
        let is_float =
            arguments.last().is_some_and(|it| is_rust && super::numbers::kind_of(&it.value) == super::Kind::Float);
        let name = match command.name {
            "GET" if is_several(0) => "MGET",
            "HGET" if is_several(1) => "HMGET",
            "INCRBY" if is_float => "INCRBYFLOAT",
            "HINCRBY" if is_float => "HINCRBYFLOAT",
            "XREAD" if bound.flags.contains(Flags::GROUP) => "XREADGROUP",
            _ => return command,
        };
        commands::find(name).unwrap_or(command)
    }

    fn is_several(&self, value: &Value) -> bool {
        match value {
            Value::List(_) => true,
            Value::Symbol(symbol) => symbol.declared.is_some() && !self.is_deferred(symbol),
            _ => false,
        }
    }

    /// Methods that are no single command: pipelines, scripts, locks and raw commands.
    fn driver_method(&mut self, client: &Rc<Client>, name: &str, arguments: &[Argument], site: &Site) -> Option<Value> {
        let same = || Value::Client(client.clone());
        let first = arguments.first().map(|argument| &argument.value);
        let id = self.fresh("").id;
        Some(match name {
            "pipeline" | "create_pipeline" => {
                let is_default_atomic =
                    (client.library.is_like_redis_py() || client.library == Library::Coredis) && !client.is_clustered;
                Value::Client(client.batched(id, first.map_or(is_default_atomic, |flag| flag.truth() != Some(false))))
            }
            "multi" | "multi_exec" | "create_transaction" if client.batch.is_none() => {
                Value::Client(client.batched(id, true))
            }
            "multi" | "atomic" => {
                client.batch.iter().for_each(|batch| batch.set(Batch { is_atomic: true, ..batch.get() }));
                same()
            }
            "transaction" if self.language() == Language::Python => {
                let (function, watched) = arguments.split_first()?;
                let watched = self.list(watched.iter().filter(|it| it.keyword.is_none()).map(|it| it.value.clone()));
                self.watch_and_run(client, &[Argument::new(watched, site.whole), function.clone()], site)
            }
            "execute" | "exec" | "query" | "query_async" | "exec_async" | "all" | "try_all"
                if client.batch.is_some() =>
            {
                self.flush(client);
                client.batch.iter().for_each(|batch| batch.set(Batch { id, ..batch.get() }));
                self.reply(self.run.calls.saturating_sub(1)).into()
            }
            "query" | "query_async" | "exec" | "exec_async" => self.reply(self.run.calls.saturating_sub(1)).into(),
            "cmd" => {
                self.flush(client);
                *client.pending.borrow_mut() = Some(self.start_command(client.clone(), arguments, site));
                same()
            }
            "arg" | "cursor_arg" => {
                let pending = client.pending.borrow().clone()?;
                self.builder_method(&pending, &name.into(), arguments.to_vec(), site);
                same()
            }
            "add_command" | "invoke_script" | "send" | "req_command" | "send_packed_command"
                if client.library != Library::Glide =>
            {
                self.flush(client);
                let Value::Builder(builder) = first? else { return Some(same()) };
                let reply = self.finish(builder, Some(client), site);
                if client.batch.is_some() { same() } else { reply }
            }
            "execute_command" | "custom_command" | "custom" | "custom_raw" | "execute" => {
                let words = match first? {
                    Value::Builder(builder) => [builder.take_words(), arguments[1..].to_vec()].concat(),
                    _ => arguments.iter().filter(|it| it.keyword.is_none()).cloned().collect(),
                };
                let place = self.place(site, None);
                self.send_words(client, &words, &place)
            }
            "register_script" | "script_load" | "load_script" => {
                Value::Script(Rc::new(first?.clone()), Some(client.clone()))
            }
            "json" if arguments.is_empty() => {
                Value::Client(Rc::new(Client { family: "json_", ..Client::clone(client) }))
            }
            "lock" if self.language() == Language::Python => self.take_lock(client, arguments, site)?,
            _ => return None,
        })
    }

    /// WATCH, then a function that is given a transaction.
    fn watch_and_run(&mut self, client: &Rc<Client>, arguments: &[Argument], site: &Site) -> Value {
        let [_, function] = arguments else { return self.unknown() };
        self.run.is_locked = true;
        let transaction = Value::Client(client.batched(self.fresh("").id, true));
        match self.language() {
            Language::Rust => self.call_with(&function.value, [Value::Client(client.clone()), transaction], site.whole),
            _ => self.call_with(&function.value, [transaction], site.whole),
        }
    }

    /// redis-py's lock is a SET with NX, which its release deletes.
    fn take_lock(&mut self, client: &Rc<Client>, arguments: &[Argument], site: &Site) -> Option<Value> {
        let keyword = |name: &str, position: usize| {
            let by_position = arguments.get(position).filter(|it| it.keyword.is_none());
            arguments.iter().find(|it| it.keyword.as_deref() == Some(name)).or(by_position)
        };
        let key = keyword("name", 0)?;
        let mut bound = Bound { flags: Flags::NX, ..Bound::default() };
        self.fill(&mut bound, Slot::Key, key);
        if let Some(timeout) = keyword("timeout", 1) {
            self.fill(&mut bound, Slot::Ttl(TtlForm::Seconds), timeout);
        }
        let place = self.place(site, None);
        self.send(client, commands::find("SET")?, "lock".into(), bound, &place);
        self.run.escapes.push(key.value.clone());
        self.run.is_locked = true;
        Some(self.unknown())
    }

    /// A call of a function that `[wrappers]` describes.
    pub fn configured_wrapper(&mut self, path: &str, arguments: &[Argument], site: &Site) -> Option<Value> {
        let wrapper: &Wrapper =
            self.settings.wrappers.iter().find(|wrapper| wrapper.path.replace("::", ".") == path)?;
        let command = commands::find(&wrapper.command)?;
        let find = |wanted: &config::Argument| match wanted {
            config::Argument::Position(position) => arguments.iter().filter(|it| it.keyword.is_none()).nth(*position),
            config::Argument::Keyword(keyword) => arguments.iter().find(|it| it.keyword.as_deref() == Some(keyword)),
        };
        let ttl_slot =
            command.signature.find(|slot| matches!(slot, Slot::Ttl(_))).unwrap_or(Slot::Ttl(TtlForm::Seconds));
        let slots = [
            (Slot::Key, Some(&wrapper.key)),
            (Slot::Field, wrapper.field.as_ref()),
            (Slot::Value, wrapper.value.as_ref()),
            (ttl_slot, wrapper.ttl.as_ref()),
        ];
        let mut bound = Bound::default();
        for (slot, argument) in slots.into_iter().filter_map(|(slot, wanted)| Some((slot, find(wanted?)?))) {
            self.fill(&mut bound, slot, argument);
        }
        // The TTL may have been passed by position where the setting names a keyword.
        let described = 1 + usize::from(wrapper.field.is_some()) + usize::from(wrapper.value.is_some());
        if wrapper.ttl.is_some()
            && bound.ttl.is_none()
            && let Some(extra) = arguments.iter().filter(|it| it.keyword.is_none()).nth(described)
        {
            self.fill(&mut bound, ttl_slot, extra);
        }
        let place = self.place(site, None);
        Some(self.send(&Client::new(Library::Wrapper), command, command.name.into(), bound, &place))
    }
}
