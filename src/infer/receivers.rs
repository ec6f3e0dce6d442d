//! Decides what a receiver is when value flow alone does not say.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::calls::Site;
use super::client::Client;
use super::machine::Machine;
use super::naming;
use super::search::Unit;
use super::symbol::{Origin, Symbol};
use super::value::{Argument, ItemId, Value};
use crate::base::source::{FileId, Span};
use crate::base::words;
use crate::base::{Language, Name};
use crate::clients::{self, Library};
use crate::ir::Binding;

/// Names that too many types have for one of them to be meant.
const COMMON_METHODS: &[&str] = &[
    "add", "append", "clear", "close", "count", "create", "delete", "execute", "extend", "fetch", "filter", "find",
    "flush", "get", "insert", "items", "join", "keys", "len", "list", "load", "lock", "new", "next", "open", "pop",
    "push", "put", "read", "remove", "run", "save", "send", "set", "start", "stop", "update", "values", "wait",
    "write", "acquire", "release", "publish", "cancel", "reset", "connect", "commit",
];
const CLIENT_NAMES: &[&str] =
    &["redis", "redis_client", "redis_conn", "redis_connection", "redis_db", "redis_cli", "valkey", "valkey_client"];

#[derive(Default)]
pub(super) struct Memory {
    /// For each file, the names that a Redis-only method is called on.
    siblings: FxHashMap<FileId, Rc<FxHashSet<Name>>>,
    /// Clients that were stored on things of unknown type, such as a framework's application.
    pub loose: FxHashMap<(Unit, Name), Value>,
    /// The methods that reach Redis or make keys, by name.
    pub methods: FxHashMap<(Unit, Name), Vec<ItemId>>,
    searched: FxHashSet<(Unit, Name)>,
    field_owners: FxHashMap<(Unit, Name), Option<ItemId>>,
}

pub(super) fn is_common(method: &str) -> bool {
    COMMON_METHODS.contains(&method) || method.starts_with("__")
}

pub(super) fn names_client(name: &str) -> bool {
    let name = name.trim_start_matches('_');
    CLIENT_NAMES.iter().any(|known| known.eq_ignore_ascii_case(name.strip_prefix("get_").unwrap_or(name)))
}

impl Machine<'_> {
    /// A receiver, known as well as this method needs. Of several clients, one stands for all.
    pub fn receiver(&mut self, receiver: &Value, method: &Name) -> Value {
        let is_traceable =
            receiver.alternatives().iter().any(|it| it.as_symbol().is_some_and(|symbol| symbol.is_traceable()));
        let matters = is_traceable
            && !self.run.is_muted
            && (clients::may_send(self.language(), method) || self.is_hot_name(method) || naming::may_make_key(method));
        let receiver = if matters { self.resolve(receiver) } else { self.force(receiver) };
        let receiver = self.unwrapped(&receiver);
        let Value::Choice(alternatives) = &receiver else { return receiver };
        let clients: Vec<_> = alternatives
            .iter()
            .filter_map(|it| if let Value::Client(client) = it { Some(client) } else { None })
            .collect();
        let is_known = |value: &Value| !matches!(value, Value::Symbol(_) | Value::External(_));
        let has_instance = alternatives.iter().any(|it| matches!(it, Value::Object(_) | Value::Script(..)));
        match Client::merged(&clients) {
            Some(client) => receiver.filter(|it| matches!(it, Value::Object(_))).join(Value::Client(client)),
            None if has_instance => receiver.filter(is_known),
            None => receiver,
        }
    }

    /// Calls a method on an unknown receiver, if the evidence says what that is.
    pub fn guess(&mut self, receiver: &Value, method: &Name, arguments: &[Argument], site: &Site) -> Option<Value> {
        let language = self.language();
        if language == Language::Lua
            || matches!(receiver, Value::External(path) if Library::of_path(language, path).is_some())
        {
            return None;
        }
        if !clients::may_send(language, method) {
            let is_script = method == "__call__"
                && arguments.iter().any(|it| it.keyword.as_deref() == Some("keys"))
                && self.program.is_seed(self.frame().home.file);
            return match is_script {
                true => Some(self.script_method(&Rc::new(receiver.clone()), None, method, arguments.to_vec(), site)),
                false => self.by_method_name(receiver.as_symbol()?, method, arguments, site),
            };
        }
        let Value::Client(client) = self.guessed_client() else { return None };
        let fits = self.fits(client.library, method, arguments);
        let has_evidence = clients::is_distinctive(method)
            || opens_pipeline(language, method, arguments) && receiver.as_symbol().is_some();
        if fits
            && (has_evidence
                || self.has_sibling(receiver, site)
                || self.is_named_as_client(receiver, method, arguments, site)
                || self.is_imported_command(receiver, method, site))
        {
            return Some(self.client_method(&client, method, arguments.to_vec(), site));
        }
        if fits
            && starts_with_key(arguments)
            && let Some(client) = self.client_in_attribute(receiver.as_symbol()?)
        {
            return Some(self.method(&client, method, arguments.to_vec(), site));
        }
        self.by_method_name(receiver.as_symbol()?, method, arguments, site)
    }

    /// Rules out `dict.get(key, default)` and `Event.set()` by their arguments.
    pub fn fits(&self, library: Library, method: &str, arguments: &[Argument]) -> bool {
        let Some(found) = library.method(method) else { return true };
        let is_spread = arguments.iter().any(|argument| argument.presence != super::value::Presence::Once);
        is_spread
            || match found.command.name {
                "GET" => arguments.len() == 1,
                "SET" | "EXPIRE" | "APPEND" | "ZSCORE" | "RENAME" | "COPY" => arguments.len() >= 2,
                "SORT" | "DUMP" | "TYPE" => arguments.len() == 1 && arguments[0].keyword.is_none(),
                "SCAN" => method != "scan" || !arguments.is_empty(),
                _ => !arguments.is_empty(),
            }
    }

    fn has_sibling(&mut self, receiver: &Value, site: &Site) -> bool {
        // A field was already judged by its own class, and a thing made by another library is that library's.
        let is_settled = receiver.as_symbol().is_some_and(|symbol| {
            symbol.declared.is_some() || (symbol.owner.is_some() && symbol.foreign_path().is_some())
        });
        let file = self.frame().home.file;
        let text = self.program.project.file(file).text_or_empty();
        let siblings = self
            .receivers
            .siblings
            .entry(file)
            .or_insert_with(|| Rc::new(client_receivers(text).into_iter().map(Name::from).collect()));
        let is_field = receiver.as_symbol().is_some_and(|symbol| {
            matches!(symbol.origin, Origin::Field(..) | Origin::Parameter(..)) && symbol.owner.is_some()
        });
        !is_settled && !is_field && !matches!(receiver, Value::Object(_)) && siblings.contains(&site.receiver)
    }

    /// A name is evidence only beside a second sign: a key with fixed text, or a method that a map lacks.
    fn is_named_as_client(&mut self, receiver: &Value, method: &str, arguments: &[Argument], site: &Site) -> bool {
        let is_typed = receiver.as_symbol().is_some_and(|symbol| symbol.declared.is_some());
        let is_named =
            names_client(&site.receiver) || receiver.as_symbol().is_some_and(|it| self.holds_named_client(it));
        let is_command = starts_with_key(arguments)
            || !matches!(method, "get" | "keys" | "append" | "copy" | "sort")
            || arguments.first().is_some_and(|first| first.value.as_literal().is_none());
        is_named && is_command && !is_typed && !matches!(receiver, Value::Object(_))
    }

    /// Whether a field is filled from a parameter that is named as a client.
    fn holds_named_client(&mut self, symbol: &Symbol) -> bool {
        let Origin::Field(classes, name) = &symbol.origin else { return false };
        let is_named = |value: &Value| value.as_symbol().is_some_and(|it| names_client(&it.name));
        self.is_near(classes) && self.stored_in(classes, name).alternatives().iter().any(is_named)
    }

    /// The client in an attribute of something unknown, if only one class has an attribute of that name.
    fn client_in_attribute(&mut self, symbol: &Symbol) -> Option<Value> {
        let Origin::Attribute(parent, name) = &symbol.origin else { return None };
        let file = self.frame().home.file;
        if self.run.is_muted
            || !self.hot_fields.contains(&(self.unit_of(file), name.clone()))
            || parent.foreign_path().is_some()
        {
            return None;
        }
        let class = self.class_with_field(name)?;
        let assigns =
            |before: &str, after: &str| before.ends_with('.') && (after.starts_with(" = ") || after.starts_with(": "));
        let stores: Vec<_> = self
            .files_with(file, &[name])
            .into_iter()
            .flat_map(|other| self.items_with(other, name, assigns))
            .collect();
        let is_alone = stores.iter().all(|&store| self.owner(store) == Some(class));
        Some(self.field_value(class, name).filter(|it| matches!(it, Value::Client(_))))
            .filter(|it| is_alone && !matches!(it, Value::Never))
    }

    /// A Rust file imports a client's commands only to call them, on receivers that frameworks often hide.
    fn is_imported_command(&mut self, receiver: &Value, method: &Name, site: &Site) -> bool {
        const TRAITS: &[&str] = &["Commands", "AsyncCommands", "TypedCommands", "AsyncTypedCommands", "KeysInterface"];
        const METHODS: &[&str] =
            &["set", "del", "unlink", "incr", "decr", "expire", "ttl", "mget", "mset", "get", "exists", "keys"];
        let (file, program) = (site.whole.file, self.program);
        let Some(symbol) =
            receiver.as_symbol().filter(|_| self.language() == Language::Rust && METHODS.contains(&method.as_str()))
        else {
            return false;
        };
        let after = program.project.file(file).text_or_empty().get(site.whole.end as usize..).unwrap_or_default();
        let is_awaited = after.trim_start().starts_with(".await");
        // In-process caches have a `get` too.
        let may_be_cache =
            method == "get" && symbol.foreign_path().is_some_and(|path| path.to_lowercase().contains("cache"));
        let defines = |before: &str, _: &str| before.ends_with("fn ");
        is_awaited
            && !may_be_cache
            && program.is_seed(file)
            && TRAITS.iter().any(|name| program.mentions(file, name))
            && self
                .files_with(file, &[method])
                .into_iter()
                .all(|other| !program.is_seed(other) || self.items_with(other, method, defines).is_empty())
    }

    pub fn is_used_as_client(&mut self, class: ItemId, field: &Name) -> bool {
        let lineage = self.lineage(class);
        lineage.classes.iter().any(|&owner| {
            let text = &self.module(owner).text;
            self.occurrences_in(owner, field)
                .into_iter()
                .any(|at| text[..at].ends_with('.') && calls_distinctive(&text[at + field.len()..]))
        })
    }

    /// A client of the library that the current file, or else its language, suggests.
    pub fn guessed_client(&mut self) -> Value {
        const HINTS: &[(&str, Library)] = &[
            ("coredis", Library::Coredis),
            ("upstash_redis", Library::Upstash),
            ("glide", Library::Glide),
            ("fred", Library::Fred),
            ("rustis", Library::Rustis),
        ];
        let file = self.frame().home.file;
        let is_rust = self.program.language(file) == Some(Language::Rust);
        let is_hinted = |(word, library): &&(&str, Library)| {
            is_rust == matches!(library, Library::Fred | Library::Rustis) && self.program.mentions(file, word)
        };
        let usual = if is_rust { Library::RedisRs } else { Library::RedisPy };
        Value::Client(Client::new(HINTS.iter().find(is_hinted).map_or(usual, |(_, library)| *library)))
    }

    /// A method whose name only one family of classes has is taken to be that family's.
    pub fn method_named(&mut self, name: &Name) -> Option<ItemId> {
        // A Rust type is often lost to generics, and its files are parsed whole in any case.
        let is_rust = self.language() == Language::Rust;
        let makes_key = name.ends_with("_key")
            || (is_rust
                && name.contains('_')
                && !["is_", "to_", "as_", "into_", "with_"].iter().any(|stem| name.starts_with(stem)));
        if is_common(name) || !(makes_key || self.is_hot_name(name)) {
            return None;
        }
        let file = self.frame().home.file;
        let key = (self.unit_of(file), name.clone());
        if makes_key && self.receivers.searched.insert(key.clone()) {
            let defining = self
                .files_with(file, &[name])
                .into_iter()
                .filter(|&other| self.program.is_seed(other) || other == file || is_rust)
                .collect::<Vec<_>>();
            let methods: Vec<_> = defining
                .into_iter()
                .flat_map(|other| {
                    self.items_with(other, name, |before, _| before.ends_with("def ") || before.ends_with("fn "))
                })
                .collect();
            methods
                .into_iter()
                .filter(|&it| {
                    self.item(it).name == *name
                        && self.owner(it).is_some()
                        && (!is_rust || self.text_of(it).contains("format!"))
                })
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|it| self.index_method(it));
        }
        let known = self.receivers.methods.get(&key)?.clone();
        let classes: Vec<_> = known.iter().map(|&method| (method, self.extended(self.parent(method)))).collect();
        let is_base_of_all = |machine: &mut Self, base: Option<ItemId>| {
            classes.iter().all(|(_, class)| {
                class == &base
                    || class.zip(base).is_some_and(|(class, base)| machine.lineage(class).classes.contains(&base))
            })
        };
        classes.iter().find(|(_, class)| is_base_of_all(self, *class)).map(|(method, _)| *method)
    }

    fn by_method_name(&mut self, symbol: &Symbol, name: &Name, arguments: &[Argument], site: &Site) -> Option<Value> {
        let method = self
            .method_named(name)
            .filter(|_| symbol.foreign_path().is_none() && symbol.kind == super::Kind::Unknown)?;
        let class = self.extended(self.parent(method)).filter(|_| self.binding_of(method) != Binding::Property)?;
        let instance = self.instance_for(symbol, class).filter(|it| matches!(it, Value::Object(_)));
        (!matches!(instance, Value::Never)).then(|| self.method(&instance, name, arguments.to_vec(), site))
    }

    /// The one class, in the files that mention Redis, that stores a field of this name.
    fn class_with_field(&mut self, name: &Name) -> Option<ItemId> {
        let file = self.frame().home.file;
        let key = (self.unit_of(file), name.clone());
        if let Some(&known) = self.receivers.field_owners.get(&key) {
            return known;
        }
        let files: Vec<_> =
            self.files_with(file, &[name]).into_iter().filter(|&other| self.program.is_seed(other)).collect();
        let stores = files.into_iter().flat_map(|other| {
            self.items_with(other, name, |before, after| {
                // A prefix that is only handed on is held by whatever hands it on, too.
                let is_handed_on = |value: &str| name.ends_with("prefix") && words::first_word(value) == name;
                before.ends_with("self.") && after.strip_prefix(" = ").is_some_and(|value| !is_handed_on(value))
            })
        });
        let mut owners: Vec<_> =
            stores.collect::<Vec<_>>().into_iter().filter_map(|method| self.owner(method)).collect();
        owners.dedup();
        let only = owners.first().copied().filter(|_| owners.len() == 1 && self.language() == Language::Python);
        self.receivers.field_owners.insert(key, only);
        only
    }

    pub fn loose_client(&mut self, name: &Name) -> Option<Value> {
        if self.receivers.loose.is_empty() {
            return None;
        }
        let unit = self.unit_of(self.frame().home.file);
        self.receivers.loose.get(&(unit, name.clone())).cloned()
    }

    /// An attribute of an unknown value that can be told by its name alone.
    pub fn attribute_by_name(&mut self, symbol: &Symbol, name: &Name) -> Option<Value> {
        let makes_key = name.ends_with("_key") || name.ends_with("_prefix");
        if let Some(client) = self.loose_client(name) {
            return Some(client);
        }
        if !makes_key && !self.is_hot_name(name) {
            return None;
        }
        let is_python = self.language() == Language::Python;
        let property = self.method_named(name).filter(|_| is_python).map(|it| self.parent(it));
        let class = property
            .or_else(|| (makes_key && symbol.foreign_path().is_none()).then(|| self.class_with_field(name))?)?;
        let instance = self.instance_for(symbol, class).filter(|it| matches!(it, Value::Object(_)));
        (!matches!(instance, Value::Never)).then(|| self.attribute(&instance, name, Span::default()))
    }
}

fn starts_with_key(arguments: &[Argument]) -> bool {
    arguments
        .first()
        .is_some_and(|first| matches!(&first.value, Value::Text(parts) if super::foreign::may_be_key(parts)))
}

fn opens_pipeline(language: Language, method: &str, arguments: &[Argument]) -> bool {
    language == Language::Python
        && method == "pipeline"
        && arguments.iter().all(|argument| argument.keyword.as_deref() == Some("transaction"))
}

/// Whether this text starts with a call of a Redis-only method, as in `.hset(`.
fn calls_distinctive(text: &str) -> bool {
    let Some(call) = text.trim_start().strip_prefix('.') else { return false };
    let method = words::first_word(call);
    let opens_pipeline = call.starts_with("pipeline()") || call.starts_with("pipeline(transaction");
    opens_pipeline || (clients::is_distinctive(method) && call[method.len()..].starts_with(['(', ':']))
}

/// Where a command is called on a name that a Redis-only method is called on too.
pub(super) fn sibling_calls(text: &str) -> Vec<usize> {
    let calls_command = |after: &str| {
        let call = after.strip_prefix("()").unwrap_or(after).strip_prefix('.');
        call.is_some_and(|call| clients::may_send(Language::Python, words::first_word(call)))
    };
    let calls = |name| words::occurrences(text, name).filter(move |at| calls_command(&text[at + name.len()..]));
    client_receivers(text).into_iter().flat_map(calls).collect()
}

fn client_receivers(text: &str) -> Vec<&str> {
    let mut found = Vec::new();
    for dot in memchr::memchr_iter(b'.', text.as_bytes()).filter(|&dot| calls_distinctive(&text[dot..])) {
        let before = text[..dot].trim_end();
        let name = words::last_word(before.strip_suffix("()").unwrap_or(before));
        if !matches!(name, "" | "self") && !found.contains(&name) {
            found.push(name);
        }
    }
    found
}
