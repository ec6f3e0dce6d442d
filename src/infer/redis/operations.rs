//! A client's methods that are no single command: pipelines, transactions, scripts, locks and raw commands.

use std::rc::Rc;

use super::builder::{builder_method, finish, flush, send_words, start_command};
use super::filling::fill;
use crate::trace::Topology;

use super::send::{place_of, send, unknown_reply};
use super::slots::Bound;
use crate::base::Name;
use crate::clients::{Operation, Quirks};
use crate::infer::domain::{Argument, Client, Site, Value, by_keyword_or_position, positional};
use crate::infer::eval::{Eval, InContext, MakesCalls, MakesValues};
use crate::redis::commands;
use crate::redis::commands::{Flags, Slot, TtlForm};
use crate::trace::Batch;

/// None if the operation does not apply to this client, or to these arguments.
pub(super) fn operate(
    eval: &mut dyn Eval,
    client: &Rc<Client>,
    operation: Operation,
    name: &Name,
    arguments: &[Argument],
    site: &Site,
) -> Option<Value> {
    let same = || Value::Client(client.clone());
    let first = arguments.first().map(|argument| &argument.value);
    let id = eval.fresh("").id;
    Some(match operation {
        Operation::OpenPipeline => {
            let is_default_atomic =
                client.library.has(Quirks::ATOMIC_PIPELINES) && client.topology != Topology::Cluster;
            Value::Client(client.batched(id, first.map_or(is_default_atomic, |flag| flag.truth() != Some(false))))
        }
        Operation::OpenTransaction if client.batch.is_none() => Value::Client(client.batched(id, true)),
        Operation::MakeAtomic => {
            client.batch.iter().for_each(|batch| batch.set(Batch { is_atomic: true, ..batch.get() }));
            same()
        }
        Operation::WatchAndRun => {
            let (function, transaction) = (first?, watch(eval, client));
            eval.call_with(function, [transaction], site.whole)
        }
        Operation::RunPipeline if let Some(batch) = &client.batch => {
            flush(eval, client);
            batch.set(Batch { id, ..batch.get() });
            last_reply(eval)
        }
        Operation::LastReply => last_reply(eval),
        Operation::StartCommand => {
            flush(eval, client);
            *client.open_command.borrow_mut() = Some(start_command(eval, client.clone(), arguments, site));
            same()
        }
        Operation::AddWord => {
            let command = client.open_command.borrow().clone()?;
            builder_method(eval, &command, name, arguments.to_vec(), site);
            same()
        }
        Operation::SendBuilt => {
            flush(eval, client);
            let Value::Builder(builder) = first? else { return Some(same()) };
            let reply = finish(eval, builder, Some(client), site);
            if client.batch.is_some() { same() } else { reply }
        }
        Operation::SendWords => {
            let words = match first? {
                Value::Builder(builder) => [builder.take_words(), arguments[1..].to_vec()].concat(),
                _ => positional(arguments).cloned().collect(),
            };
            let place = place_of(eval, site, None);
            send_words(eval, client, &words, &place)
        }
        Operation::LoadScript => Value::Script(Rc::new(first?.clone()), Some(client.clone())),
        Operation::Module(family) if arguments.is_empty() => {
            Value::Client(Rc::new(Client { family, ..Client::clone(client) }))
        }
        Operation::BuildCommand => {
            let words = [Argument::word(&name.to_uppercase(), site.name), arguments.first()?.clone()];
            Value::Builder(start_command(eval, client.clone(), &words, site))
        }
        Operation::Lock => take_lock(eval, client, arguments, site)?,
        Operation::OpenTransaction | Operation::RunPipeline | Operation::Module(_) | Operation::Connect => return None,
    })
}

fn last_reply(eval: &mut dyn Eval) -> Value {
    let call = eval.recorder().calls.saturating_sub(1);
    unknown_reply(eval, call).into()
}

/// The transaction that follows a WATCH.
pub(super) fn watch(eval: &mut dyn Eval, client: &Client) -> Value {
    eval.recorder().is_locked = true;
    Value::Client(client.batched(eval.fresh("").id, true))
}

pub(super) fn take_lock(
    eval: &mut dyn Eval,
    client: &Rc<Client>,
    arguments: &[Argument],
    site: &Site,
) -> Option<Value> {
    let key = by_keyword_or_position(arguments, "name", 0)?;
    let mut bound = Bound { flags: Flags::NX, ..Bound::default() };
    fill(eval, &mut bound, Slot::Key, key);
    if let Some(timeout) = by_keyword_or_position(arguments, "timeout", 1) {
        fill(eval, &mut bound, Slot::Ttl(TtlForm::Seconds), timeout);
    }
    let place = place_of(eval, site, None);
    send(eval, client, commands::find("SET")?, "lock".into(), bound, &place);
    eval.recorder().released.push(key.value.clone());
    eval.recorder().is_locked = true;
    Some(eval.unknown())
}
