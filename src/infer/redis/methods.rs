//! A client's attributes, and its methods that send one command.

use std::rc::Rc;

use super::builder::flush;
use super::operations::operate;
use super::send::{place_of, send, unknown_reply};
use super::slots::{Bound, bind_method};
use crate::base::Name;
use crate::base::source::Span;
use crate::clients;
use crate::clients::{ClientAttribute, Library, Operation, Queued};
use crate::infer::domain::{Argument, Callable, Client, Presence, Site, Symbol, Value, kind_of};
use crate::infer::eval::{Eval, InContext, MakesValues};
use crate::infer::guess;
use crate::ir::Protocol;
use crate::redis::commands;
use crate::redis::commands::{Command, Effect, Flags};
use crate::trace::Kind;

pub(crate) fn client_attribute(eval: &dyn Eval, client: &Rc<Client>, name: &Name, span: Span) -> Value {
    let (receiver, dialect) = (Value::Client(client.clone()), eval.dialect());
    match client.library.attribute(name) {
        Some(ClientAttribute::Json) => json_client(client),
        Some(ClientAttribute::Client) => receiver,
        Some(ClientAttribute::Backend) => Value::Client(Client::new(Library::RedisPy)),
        Some(ClientAttribute::Prefix) if let Some(prefix) = client.cache.as_ref().and_then(|it| it.prefix.first()) => {
            prefix.clone()
        }
        _ if dialect.wraps_clients => receiver,
        known if known.is_some() || dialect.may_send(name) => {
            Value::Function(Rc::new(Callable::Method(receiver, name.clone(), span)))
        }
        _ => Symbol::derived(name, [&receiver]).into(),
    }
}

pub(super) fn json_client(client: &Client) -> Value {
    Value::Client(Rc::new(Client { family: "json_", ..client.clone() }))
}

/// None for a method that its library is not known to have.
pub(crate) fn known_method(
    eval: &mut dyn Eval,
    client: &Rc<Client>,
    name: &Name,
    arguments: &[Argument],
    site: &Site,
) -> Option<Value> {
    let mut operations = client.library.operations(name);
    operations
        .find_map(|operation| operate(eval, client, operation, name, arguments, site))
        .or_else(|| command_method(eval, client, name, arguments, site))
}

/// A method that no library has, but that is named after one. The client is then a wrapper from another package.
pub(crate) fn wrapped_method(
    eval: &mut dyn Eval,
    client: &Client,
    name: &str,
    arguments: &[Argument],
    site: &Site,
) -> Option<Value> {
    let wrapped = guess::wrapped_method(name).filter(|_| client.cache.is_none())?;
    let mut arguments = arguments.to_vec();
    if let [_, .., last] = arguments.as_mut_slice()
        && wrapped.takes_ttl
        && last.keyword.is_none()
    {
        last.keyword = Some("ttl".into());
    }
    let client = Rc::new(Client { library: Library::Outside, ..client.clone() });
    command_method(eval, &client, &wrapped.method.into(), &arguments, site)
}

/// A method that sends no command with a key.
pub(crate) fn other_method(eval: &mut dyn Eval, client: &Rc<Client>, name: &str) -> Value {
    let gives_client = Protocol::Enter.is(name)
        || client.library.operations(name).any(|operation| operation == Operation::Connect)
        || (eval.dialect().wraps_clients && !clients::is_keyless(name));
    if gives_client { Value::Client(client.clone()) } else { eval.unknown() }
}

fn command_method(
    eval: &mut dyn Eval,
    client: &Rc<Client>,
    name: &Name,
    arguments: &[Argument],
    site: &Site,
) -> Option<Value> {
    const OPERATORS: [(Protocol, &str); 4] = [
        (Protocol::GetItem, "get"),
        (Protocol::SetItem, "set"),
        (Protocol::DeleteItem, "delete"),
        (Protocol::Contains, "exists"),
    ];
    let spelling: Name = match OPERATORS.iter().find(|(protocol, _)| protocol.is(name)) {
        Some((_, method)) => (*method).into(),
        None => format!("{}{name}", client.family).into(),
    };
    // With no key, a method such as `get` is a pool's.
    let method =
        client.library.method(&spelling).filter(|_| !arguments.is_empty() || eval.dialect().needs_no_argument(name))?;
    flush(eval, client);
    if !eval.is_recording() && method.command.effect != Effect::Glob {
        let reply = unknown_reply(eval, 0).into();
        return Some(if client.batch.is_some() { queued(eval, client, reply, method.command, site) } else { reply });
    }
    let bound = bind_method(eval, client.library, method, &spelling, arguments);
    let command = command_sent(eval, method.command, &bound, arguments);
    let place = place_of(eval, site, Some(arguments));
    let reply = send(eval, client, command, spelling, bound, &place);
    let is_queued = client.batch.is_some() && client.library.spec().queued != Queued::Reply;
    Some(if is_queued { queued(eval, client, reply, command, site) } else { reply })
}

/// What a command gives when it is called on a pipeline.
fn queued(eval: &dyn Eval, client: &Rc<Client>, reply: Value, command: &Command, site: &Site) -> Value {
    let is_chained = || site.next == clients::RUN_PIPELINE || eval.dialect().may_send(&site.next);
    let gives_reply = match client.library.spec().queued {
        _ if command.effect == Effect::Glob => true,
        Queued::Promise => !is_chained(),
        Queued::ReplyOfRead => command.effect.reads() && !is_chained(),
        Queued::Pipeline | Queued::Reply => false,
    };
    if gives_reply { reply } else { Value::Client(client.clone()) }
}

/// Some methods choose their command by their arguments.
fn command_sent(eval: &dyn Eval, command: &'static Command, bound: &Bound, arguments: &[Argument]) -> &'static Command {
    let typed = if eval.dialect().overloads_by_type { arguments } else { &[] };
    let is_several = |position: usize| match typed.get(position).map(|argument| &argument.value) {
        Some(Value::Symbol(symbol)) => eval.is_declared_collection(symbol),
        other => matches!(other, Some(Value::List(_))),
    };
    let is_float = typed.last().is_some_and(|argument| kind_of(&argument.value) == Kind::Float);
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

/// Rules out `dict.get(key, default)` and `Event.set()` by their arguments.
pub(crate) fn fits_arguments(library: Library, method: &str, arguments: &[Argument]) -> bool {
    let Some(found) = library.method(method) else { return true };
    let is_spread = arguments.iter().any(|argument| argument.presence != Presence::Once);
    is_spread
        || match found.command.name {
            "GET" => arguments.len() == 1,
            "SET" | "EXPIRE" | "APPEND" | "ZSCORE" | "RENAME" | "COPY" => arguments.len() >= 2,
            "SORT" | "DUMP" | "TYPE" => arguments.len() == 1 && arguments[0].keyword.is_none(),
            "SCAN" => method != "scan" || !arguments.is_empty(),
            _ => !arguments.is_empty(),
        }
}
