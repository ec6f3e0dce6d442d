//! The names that client libraries export: constructors, types and options.

use std::rc::Rc;

use super::builder::start_command;
use super::functions::register;
use super::methods::{known_method, other_method};
use super::operations::take_lock;
use super::operations::watch;
use super::options::{has_option, with_option};
use super::script::script_command;
use crate::base::{Language, Name};
use crate::clients;
use crate::clients::Quirks;
use crate::clients::{Dialect, Export, Library};
use crate::infer::domain::{Argument, Client, Site, TextPart, Value, hash};
use crate::infer::eval::Depth;
use crate::infer::eval::{Eval, InContext, MakesCalls, MakesValues};
use crate::infer::guess;
use crate::infer::limits::SEARCH_DEPTH;
use crate::redis::commands::Slot;
use crate::trace::Topology;

/// The variant of an option that a path names, if it needs no call to be complete.
pub(crate) fn option_at(dialect: &Dialect, path: &str) -> Option<Value> {
    let (owner, variant) = path.rsplit_once('.')?;
    let is_option = variant.starts_with(char::is_uppercase) && clients::is_option_type(owner.rsplit('.').next()?);
    let takes_value = || {
        matches!(clients::option_slot(variant), Some(Slot::Ttl(_) | Slot::Limit)) || clients::is_length_limit(owner, "")
    };
    (is_option && !(dialect.variants_hold_values && takes_value())).then(|| with_option(&[], &variant.into(), &[]))
}

/// The client that a value of a type from outside the project is.
pub(crate) fn client_of_type(language: Language, path: &str, id: u64) -> Option<Value> {
    let (name, dialect) = (path.rsplit('.').next()?, Dialect::of(language));
    let is_named_so = dialect.client_endings.iter().any(|ending| name.ends_with(ending));
    let library = Library::of_path(language, path).or(dialect.usual.filter(|_| is_named_so))?;
    let topology = if names_cluster(path) { Topology::Cluster } else { Topology::Unknown };
    let client = Rc::new(Client { topology, ..Client::clone(&Client::new(library)) });
    match library.export(name)? {
        Export::Client => Some(Value::Client(client)),
        // Whether a pipeline from elsewhere is atomic is not known, and rules stay silent on an atomic one.
        Export::Pipeline => Some(Value::Client(client.batched(id, true))),
        Export::Command | Export::Script | Export::Lock | Export::Transaction | Export::Call | Export::Register => None,
    }
}

/// A client of the library that the current file, or else its language, suggests.
pub(crate) fn guessed_client(eval: &dyn Eval) -> Rc<Client> {
    let (program, home) = (eval.program(), eval.frame().home);
    let language = program.language_of(home);
    let is_hinted = |library: &Library| library.spec().hint.is_some_and(|word| program.mentions(home.file, word));
    let library = Library::all_in(language).find(is_hinted).or(Dialect::of(language).usual);
    Client::new(library.unwrap_or(Library::Transcript)).uncertain()
}

/// A call of a function or constructor of a client library.
pub(crate) fn call_library(eval: &mut dyn Eval, path: &Name, arguments: &[Argument], site: &Site) -> Option<Value> {
    let mut steps = path.rsplit('.');
    let (last, owner) = (steps.next()?, steps.next().unwrap_or_default());
    if clients::is_option_type(last) || clients::is_option_type(owner) || last == clients::CLUSTER_OPTION {
        let word = if clients::is_length_limit(owner, last) { "MAXLEN" } else { last };
        return Some(with_option(&[], &word.into(), arguments));
    }
    let library = Library::of_path(eval.language(), path)?;
    let id = eval.fresh("").id;
    let is_clustered =
        names_cluster(path) || arguments.iter().any(|argument| has_option(&argument.value, clients::CLUSTER_OPTION));
    let client = Rc::new(Client {
        database: database_of(last, arguments),
        address: address_of(arguments),
        topology: match is_clustered {
            true => Topology::Cluster,
            false if library.has(Quirks::TYPE_GIVES_TOPOLOGY) => Topology::Single,
            false => Topology::Unknown,
        },
        ..Client::clone(&Client::new(library))
    });
    let own = library.export(last);
    let is_method = own.is_none() && library.method(last).is_some();
    Some(match own.or_else(|| library.export(owner))? {
        // As in `Commands::get(connection, key)`, a client's method may be named through its type.
        export @ (Export::Client | Export::Command) if is_method => {
            let arguments = arguments.get(usize::from(export == Export::Client)..).unwrap_or_default();
            known_method(eval, &client, &last.into(), arguments, site)
                .unwrap_or_else(|| other_method(eval, &client, last))
        }
        Export::Client => Value::Client(client),
        Export::Lock => {
            let (given, rest) = arguments.split_first().filter(|_| own.is_some())?;
            let rest = if given.keyword.is_some() { arguments } else { rest };
            let connection = eval.resolve(Depth::Callers, &given.value);
            let client = connection.alternatives().iter().find_map(Value::as_client).unwrap_or(&client);
            take_lock(eval, client, rest, site)?
        }
        Export::Transaction => {
            let [_, _, function] = arguments else { return Some(eval.unknown()) };
            let transaction = watch(eval, &client);
            eval.call_with(&function.value, [Value::Client(client), transaction], site.whole)
        }
        Export::Pipeline => {
            let is_asked_for = arguments.first().is_some_and(|flag| flag.value.truth() != Some(false));
            Value::Client(client.batched(id, is_asked_for || last.ends_with(clients::TRANSACTION)))
        }
        Export::Command => Value::Builder(start_command(eval, client, arguments.get(..1).unwrap_or_default(), site)),
        Export::Script => Value::Script(Rc::new(arguments.last()?.value.clone()), None),
        Export::Call => script_command(eval, arguments, site),
        Export::Register => register(eval, arguments, site).unwrap_or(Value::None),
    })
}

pub(crate) fn names_cluster(path: &str) -> bool {
    path.as_bytes().windows(clients::CLUSTER.len()).any(|it| it.eq_ignore_ascii_case(clients::CLUSTER.as_bytes()))
}

/// An instance of a class from another package that is named as a client.
pub(crate) fn wrapped_client(eval: &dyn Eval, class: &str) -> Option<Value> {
    eval.dialect()
        .outside
        .filter(|_| guess::names_client_class(class))
        .map(|library| Value::Client(Client::new(library)))
}

/// A database number, from a keyword or the end of a URL.
fn database_of(constructor: &str, arguments: &[Argument]) -> Option<Name> {
    if let Some(given) =
        arguments.iter().find(|argument| argument.keyword.as_deref().is_some_and(clients::names_database))
    {
        return given.value.as_int().map(|number| number.to_string().into());
    }
    database_in_url(&arguments.first().filter(|_| clients::takes_url(constructor))?.value)
}

/// The number that ends a URL, of which the rest need not be known.
pub(crate) fn database_in_url(url: &Value) -> Option<Name> {
    let Value::Text(parts) = url else { return None };
    let spelt = parts.iter().map(|part| if let TextPart::Literal(text, ..) = part { text } else { "{}" });
    let url: String = spelt.collect();
    let (server, number) = url.split('?').next()?.rsplit_once('/')?;
    number.parse::<u32>().ok().filter(|_| !server.ends_with('/') && !url.starts_with("unix:")).map(|_| number.into())
}

/// None where it depends on a caller or an instance, since the same address would then look different in each run.
fn address_of(arguments: &[Argument]) -> Option<u64> {
    let given = arguments.iter().filter(|it| it.keyword.as_deref().is_none_or(clients::names_address));
    let values: Vec<_> = given.map(|argument| &argument.value).collect();
    if let Some(pool) = values.iter().find_map(|value| value.as_client()) {
        return pool.address;
    }
    let is_relative = |value: &Value| value.as_symbol().filter(|it| it.inputs != 0 || it.is_traceable()).map(drop);
    let is_fixed = !values.is_empty() && values.iter().all(|value| value.find(SEARCH_DEPTH, &is_relative).is_none());
    is_fixed.then(|| hash(values.iter().map(|value| value.identity()).collect::<Vec<_>>()))
}

/// Whether a class from outside is a client library's lock, whose constructor names a key.
pub(crate) fn is_lock_class(language: Language, path: &str) -> bool {
    let export = Library::of_path(language, path).and_then(|library| library.export(path.rsplit('.').next()?));
    export == Some(Export::Lock)
}
