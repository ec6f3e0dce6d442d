//! Commands that are built word by word, and raw commands.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::calls::Site;
use super::client::Client;
use super::machine::{CallRecord, Machine};
use super::record::Place;
use super::value::{Argument, Value};
use crate::base::Name;
use crate::base::source::Span;
use crate::clients::Library;
use crate::redis::commands::{self, Slot};

/// redis-rs's `Cmd`, or the invocation of a script.
pub(super) struct Builder {
    pub client: Rc<Client>,
    pub created: u64,
    /// Each word, and for a script whether it is a key.
    pub given: RefCell<Vec<(Argument, bool)>>,
    pub script: Option<Value>,
    /// Where the command was named, which is where it is said to be.
    pub place: Place,
    pub is_sent: Cell<bool>,
}

impl Builder {
    pub fn take_words(&self) -> Vec<Argument> {
        self.is_sent.set(true);
        self.given.borrow().iter().map(|(word, _)| word.clone()).collect()
    }
}

impl Machine<'_> {
    pub fn start_command(&mut self, client: Rc<Client>, words: &[Argument], site: &Site) -> Rc<Builder> {
        self.start_builder(client, None, words.iter().map(|word| (word.clone(), false)).collect(), site)
    }

    pub fn start_builder(
        &mut self,
        client: Rc<Client>,
        script: Option<Value>,
        given: Vec<(Argument, bool)>,
        site: &Site,
    ) -> Rc<Builder> {
        let (created, place) = (self.tick(), self.place(site, None));
        let builder =
            Rc::new(Builder { client, created, given: RefCell::new(given), script, place, is_sent: Cell::new(false) });
        self.run.builders.push(builder.clone());
        builder
    }

    pub fn builder_method(
        &mut self,
        builder: &Rc<Builder>,
        name: &Name,
        arguments: Vec<Argument>,
        site: &Site,
    ) -> Value {
        match name.as_str() {
            "arg" | "key" | "cursor_arg" if !self.is_shared(builder.created) => {
                let presence = self.presence_since(builder.created);
                let words = arguments.into_iter().map(|word| (Argument { presence, ..word }, name == "key"));
                let mut given = builder.given.borrow_mut();
                let room = 256usize.saturating_sub(given.len());
                given.extend(words.take(room));
            }
            "query" | "query_async" | "exec" | "exec_async" | "execute" | "iter" | "iter_async" | "invoke"
            | "invoke_async" => {
                let connection = arguments.first().map(|it| self.force(&it.value));
                let client = connection.and_then(|it| if let Value::Client(client) = it { Some(client) } else { None });
                return self.finish(builder, client.as_ref(), site);
            }
            _ => {}
        }
        Value::Builder(builder.clone())
    }

    /// Sends the command that a pipeline was still adding arguments to.
    pub fn flush(&mut self, client: &Client) {
        let pending = client.pending.borrow_mut().take();
        if let Some(builder) = pending.filter(|builder| !builder.is_sent.get()) {
            self.finish(&builder, None, &Site::at(builder.place.site));
        }
    }

    pub fn finish(&mut self, builder: &Builder, client: Option<&Rc<Client>>, site: &Site) -> Value {
        let client = client.filter(|_| builder.client.batch.is_none()).unwrap_or(&builder.client);
        let Some(script) = &builder.script else {
            let words = builder.take_words();
            let last = words.last().map_or(builder.place.site, |word| word.span);
            let end = Span { end: last.end + 1, ..last };
            let is_near = last.file == builder.place.site.file
                && last.start >= builder.place.site.start
                && last.end - builder.place.site.start < 600;
            let site = if is_near { builder.place.site.to(end) } else { builder.place.site };
            // A helper that starts every command is told the name by its caller, so the command is there.
            let is_given = |call: &&Rc<CallRecord>| {
                call.arguments.first().zip(words.first()).is_some_and(|(given, name)| given.value.is(&name.value))
            };
            let starts_empty = self.program.project.snippet(builder.place.site).starts_with("new");
            let site =
                builder.place.calls.last().filter(is_given).filter(|_| starts_empty).map_or(site, |call| call.site);
            return self.send_words(client, &words, &Place { site, ..builder.place.clone() });
        };
        builder.is_sent.set(true);
        let mut bound = super::slots::Bound { script: Some(script.clone()), ..Default::default() };
        for (word, is_key) in builder.given.borrow().clone() {
            self.fill(&mut bound, if is_key { Slot::Key } else { Slot::Argument }, &word);
        }
        let place = self.place(site, None);
        self.send_script(client, bound, &place)
    }

    /// Commands that were built and handed to code that could not be followed.
    pub fn finish_builders(&mut self) {
        for builder in std::mem::take(&mut self.run.builders) {
            builder.client.pending.take();
            if !builder.is_sent.get() {
                self.finish(&builder, None, &Site::at(builder.place.site));
            }
        }
    }

    /// Sends a command given as words, the first of which is its name.
    pub fn send_words(&mut self, client: &Rc<Client>, words: &[Argument], place: &Place) -> Value {
        let mut words: Vec<_> = words.iter().flat_map(|word| self.flattened(word, false, 0)).collect();
        words.retain(|word| !word.value.is_absent());
        let Some((first, rest)) = words.split_first() else { return self.unknown() };
        let name = self.resolve(&first.value);
        self.for_each(&name, |machine, name| {
            // A constant that cannot be read, as one that a macro declares, is named after its command.
            let constant = name
                .as_symbol()
                .map(|it| it.name.clone())
                .filter(|it| !it.contains(char::is_lowercase) && commands::find(it).is_some());
            let Some(name) = name.as_literal().or(constant) else {
                machine.run.escapes.extend(rest.first().map(|key| key.value.clone()));
                return machine.unknown();
            };
            let mut parts = name.split_whitespace();
            let head = parts.next().unwrap_or_default();
            let rest: Vec<_> = parts.map(|part| Argument::word(part, first.span)).chain(rest.iter().cloned()).collect();
            match commands::find(head) {
                Some(command) => {
                    let bound = machine.bind_words(command, &rest);
                    machine.send(client, command, command.name.into(), bound, place)
                }
                None => machine.keyless(&head.to_ascii_uppercase(), &rest),
            }
        })
    }

    fn keyless(&mut self, name: &str, words: &[Argument]) -> Value {
        let terminal = self.run.terminal.clone();
        match (name, words, terminal) {
            ("SCRIPT", [_, text], _) => return Value::Script(Rc::new(text.value.clone()), None),
            ("SELECT", [number], Some(terminal)) => {
                self.run.terminal =
                    Some(Rc::new(Client { database: number.value.as_literal(), ..Client::clone(&terminal) }))
            }
            ("MULTI", _, Some(terminal)) => self.run.terminal = Some(terminal.batched(self.fresh("").id, true)),
            ("EXEC" | "DISCARD", _, Some(terminal)) => {
                self.run.terminal = Some(Rc::new(Client { batch: None, ..Client::clone(&terminal) }))
            }
            _ => {}
        }
        self.unknown()
    }

    /// A line of a transcript.
    pub fn typed_command(&mut self, words: &[Argument], span: Span) -> Value {
        let terminal = self.run.terminal.get_or_insert_with(|| Client::new(Library::Transcript)).clone();
        let place = self.place(&Site::at(span), None);
        self.send_words(&terminal, words, &place)
    }
}
