//! Commands that are built word by word, and raw commands.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::filling::{fill, flattened};
use super::script::send_script;
use super::send::{place_of, send};
use super::slots::{Bound, bind_words};
use crate::base::Name;
use crate::base::source::Span;
use crate::clients::{BuilderMethod, Library};
use crate::infer::domain::{Argument, Builder, CallRecord, Client, Place, Site, Value};
use crate::infer::eval::{Depth, Eval, InContext, MakesValues, TakesPaths};
use crate::infer::limits::MAX_COMMAND_WORDS;
use crate::redis::commands;
use crate::redis::commands::Slot;
use crate::trace::Cause;

pub(super) fn start_command(eval: &mut dyn Eval, client: Rc<Client>, words: &[Argument], site: &Site) -> Rc<Builder> {
    start_builder(eval, client, None, words.iter().map(|word| (word.clone(), false)).collect(), site)
}

pub(super) fn start_builder(
    eval: &mut dyn Eval,
    client: Rc<Client>,
    script: Option<Value>,
    given: Vec<(Argument, bool)>,
    site: &Site,
) -> Rc<Builder> {
    let (created, place) = (eval.tick(), place_of(eval, site, None));
    let began_empty = given.is_empty();
    let builder = Rc::new(Builder {
        client,
        created,
        given: RefCell::new(given),
        script,
        place,
        began_empty,
        is_sent: Cell::new(false),
    });
    eval.recorder().builders.push(builder.clone());
    builder
}

pub(crate) fn builder_method(
    eval: &mut dyn Eval,
    builder: &Rc<Builder>,
    name: &Name,
    arguments: Vec<Argument>,
    site: &Site,
) -> Value {
    match builder.client.library.builder_method(name) {
        Some(method @ (BuilderMethod::Word | BuilderMethod::Key)) if !eval.is_shared(builder.created) => {
            let presence = eval.presence_since(builder.created);
            let words = arguments.into_iter().map(|word| (Argument { presence, ..word }, method == BuilderMethod::Key));
            let mut given = builder.given.borrow_mut();
            let room = MAX_COMMAND_WORDS.saturating_sub(given.len());
            given.extend(words.take(room));
        }
        Some(BuilderMethod::Subcommand) if !eval.is_shared(builder.created) => {
            let mut given = builder.given.borrow_mut();
            if given.len() < MAX_COMMAND_WORDS {
                given.push((Argument::word(name, site.name), false));
            }
        }
        Some(BuilderMethod::Send) => {
            let connection = arguments.first().map(|it| eval.resolve(Depth::Class, &it.value));
            let client = connection.as_ref().and_then(Value::as_client);
            return finish(eval, builder, client, site);
        }
        _ => {}
    }
    Value::Builder(builder.clone())
}

/// Sends the command that a pipeline was still adding arguments to.
pub(super) fn flush(eval: &mut dyn Eval, client: &Client) {
    let open = client.open_command.borrow_mut().take();
    if let Some(builder) = open.filter(|builder| !builder.is_sent.get()) {
        finish(eval, &builder, None, &Site::at(builder.place.site));
    }
}

pub(super) fn finish(eval: &mut dyn Eval, builder: &Builder, client: Option<&Rc<Client>>, site: &Site) -> Value {
    let client = client.filter(|_| builder.client.batch.is_none()).unwrap_or(&builder.client);
    let Some(script) = &builder.script else {
        let words = builder.take_words();
        let last = words.last().map_or(builder.place.site, |word| word.span);
        let end = Span { end: last.end + 1, ..last };
        let is_near = last.file == builder.place.site.file
            && last.start >= builder.place.site.start
            && builder
                .place
                .functions
                .last()
                .is_some_and(|&function| eval.program().item(function).span.contains(last));
        let site = if is_near { builder.place.site.to(end) } else { builder.place.site };
        // A helper that starts every command is told the name by its caller, so the command is there.
        let is_given = |call: &&Rc<CallRecord>| {
            call.arguments.first().zip(words.first()).is_some_and(|(given, name)| given.value.is(&name.value))
        };

        let site =
            builder.place.calls.last().filter(is_given).filter(|_| builder.began_empty).map_or(site, |call| call.site);
        return send_words(eval, client, &words, &Place { site, ..builder.place.clone() });
    };
    builder.is_sent.set(true);
    let mut bound = Bound { script: Some(script.clone()), ..Default::default() };
    for (word, is_key) in builder.given.borrow().clone() {
        fill(eval, &mut bound, if is_key { Slot::Key } else { Slot::Argument }, &word);
    }
    let place = place_of(eval, site, None);
    send_script(eval, client, bound, &place)
}

/// Commands that were built and handed to code that could not be followed.
pub(crate) fn finish_builders(eval: &mut dyn Eval) {
    for builder in std::mem::take(&mut eval.recorder().builders) {
        builder.client.open_command.take();
        if !builder.is_sent.get() {
            finish(eval, &builder, None, &Site::at(builder.place.site));
        }
    }
}

/// Sends a command given as words, the first of which is its name.
pub(super) fn send_words(eval: &mut dyn Eval, client: &Rc<Client>, words: &[Argument], place: &Place) -> Value {
    let mut words: Vec<_> = words.iter().flat_map(|word| flattened(eval, word, false, 0)).collect();
    words.retain(|word| !word.value.is_absent());
    let Some((first, rest)) = words.split_first() else { return eval.unknown() };
    let name = eval.resolve(Depth::Callers, &first.value);
    eval.for_each(&name, |eval, name| {
        // A constant that cannot be read, as one that a macro declares, is named after its command.
        let constant = name
            .as_symbol()
            .map(|it| it.name.clone())
            .filter(|it| !it.contains(char::is_lowercase) && commands::find(it).is_some());
        let Some(name) = name.as_literal().or(constant) else {
            eval.lose_track(
                place.site,
                Cause::UnknownCommand,
                rest.iter().take(1).map(|key| key.value.clone()).collect(),
            );
            return eval.unknown();
        };
        let mut parts = name.split_whitespace();
        let head = parts.next().unwrap_or_default();
        let rest: Vec<_> = parts.map(|part| Argument::word(part, first.span)).chain(rest.iter().cloned()).collect();
        match commands::find(head) {
            Some(command) => {
                let bound = bind_words(eval, command, &rest);
                send(eval, client, command, command.name.into(), bound, place)
            }
            None => keyless(eval, &head.to_ascii_uppercase(), &rest),
        }
    })
}

fn keyless(eval: &mut dyn Eval, name: &str, words: &[Argument]) -> Value {
    let terminal = eval.recorder().terminal.clone();
    match (name, words, terminal) {
        ("SCRIPT", [_, text], _) => return Value::Script(Rc::new(text.value.clone()), None),
        ("SELECT", [number], Some(terminal)) => {
            eval.recorder().terminal =
                Some(Rc::new(Client { database: number.value.as_literal(), ..Client::clone(&terminal) }))
        }
        ("MULTI", _, Some(terminal)) => {
            let id = eval.fresh("").id;
            eval.recorder().terminal = Some(terminal.batched(id, true))
        }
        ("EXEC" | "DISCARD", _, Some(terminal)) => {
            eval.recorder().terminal = Some(Rc::new(Client { batch: None, ..Client::clone(&terminal) }))
        }
        _ => {}
    }
    eval.unknown()
}

/// A line of a transcript.
pub(crate) fn typed_command(eval: &mut dyn Eval, words: &[Argument], span: Span) -> Value {
    let terminal = eval.recorder().terminal.get_or_insert_with(|| Client::new(Library::Transcript)).clone();
    let place = place_of(eval, &Site::at(span), None);
    send_words(eval, &terminal, words, &place)
}
