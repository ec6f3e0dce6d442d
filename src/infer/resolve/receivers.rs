//! Decides whether a receiver is a client when the flow of values does not say.

use std::rc::Rc;

use crate::base::Name;
use crate::clients;
use crate::clients::Library;
use crate::index::Usage;
use crate::infer::domain::{Argument, Client, Origin, Site, Symbol, Value, by_keyword};
use crate::infer::eval::{Depth, Eval, InContext, MakesValues};
use crate::infer::interp::Interpreter;
use crate::infer::models;
use crate::infer::{guess, redis};
use crate::ir::Protocol;

impl Interpreter<'_> {
    /// A receiver, known as well as this method needs. Of several clients, one stands for all.
    pub fn receiver(&mut self, receiver: &Value, method: &Name) -> Value {
        let is_traceable =
            receiver.alternatives().iter().any(|it| it.as_symbol().is_some_and(|symbol| symbol.is_traceable()));
        let matters = is_traceable
            && self.is_recording()
            && (self.dialect().may_send(method) || self.reaches_redis(method) || guess::may_make_key(method));
        let receiver =
            if matters { self.resolve(Depth::Callers, receiver) } else { self.resolve(Depth::Class, receiver) };
        let receiver = self.unwrapped(&receiver);
        let Value::Choice(alternatives) = &receiver else { return receiver };
        let clients: Vec<_> = alternatives.iter().filter_map(Value::as_client).collect();
        let is_known = |value: &Value| !matches!(value, Value::Symbol(_) | Value::External(_));
        let has_instance = alternatives.iter().any(|it| matches!(it, Value::Object(_) | Value::Script(..)));
        let with_doubt =
            |client: Rc<Client>| if alternatives.iter().all(is_known) { client } else { client.uncertain() };
        match Client::merged(&clients).map(with_doubt) {
            Some(client) => receiver.filter(|it| matches!(it, Value::Object(_))).join(Value::Client(client)),
            None if has_instance => receiver.filter(is_known),
            None => receiver,
        }
    }

    /// Calls a method on an unknown receiver, if the evidence says what that is.
    pub fn guess_receiver(
        &mut self,
        receiver: &Value,
        method: &Name,
        arguments: &[Argument],
        site: &Site,
    ) -> Option<Value> {
        let (language, dialect) = (self.language(), self.dialect());
        if dialect.usual.is_none()
            || matches!(receiver, Value::External(path) if Library::of_path(language, path).is_some())
        {
            return None;
        }
        if let Some(result) = self.call_outside_client(receiver, method, arguments, site) {
            return Some(result);
        }
        if !dialect.may_send(method) {
            let is_script = Protocol::Call.is(method)
                && by_keyword(arguments, "keys").is_some()
                && self.program.is_seed(self.frame().home.file);
            return match is_script {
                true => {
                    Some(redis::script_method(self, &Rc::new(receiver.clone()), None, method, arguments.to_vec(), site))
                }
                false => self.by_method_name(receiver.as_symbol()?, method, arguments, site),
            };
        }
        let client = redis::guessed_client(self);
        let fits = redis::fits_arguments(client.library, method, arguments);
        let has_evidence = clients::is_telling(method)
            || arguments.iter().flat_map(|it| &it.keyword).any(|keyword| clients::is_telling_option(method, keyword))
            || dialect.is_pipeline_opened_by(method, arguments.iter().map(|it| it.keyword.as_deref()))
                && receiver.as_symbol().is_some();
        if fits
            && (has_evidence
                || self.has_sibling(receiver, site)
                || self.is_named_as_client(receiver, method, arguments, site)
                || self.is_imported_command(receiver, method, site))
        {
            let client = match receiver.as_symbol().filter(|_| guess::names_pipeline(&site.receiver)) {
                Some(pipeline) => client.batched(pipeline.id, true),
                None => client,
            };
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

    /// A module or an object of another package is a client in every file once one calls a telling method on it.
    fn call_outside_client(
        &mut self,
        receiver: &Value,
        method: &Name,
        arguments: &[Argument],
        site: &Site,
    ) -> Option<Value> {
        let (Value::External(path), library) = (receiver, self.dialect().outside?) else { return None };
        if !path.contains('.')
            || models::is_framework(path)
            || Some(redis::guessed_client(self).library) != self.dialect().usual
        {
            return None;
        }
        let fits = redis::fits_arguments(library, method, arguments);
        if fits && clients::is_telling(method) {
            self.run.observations.outside_clients.push(path.clone());
        } else if !self.leads().is_outside_client(path) {
            return None;
        }
        match arguments {
            // It puts a prefix of its own before every key, which cannot be known.
            [key] if guess::gives_key(method) => Some(key.value.clone()),
            _ => {
                let client = Client::new(library);
                redis::known_method(self, &client, method, arguments, site)
                    .or_else(|| redis::wrapped_method(self, &client, method, arguments, site))
            }
        }
    }

    /// Whether the file calls a method that only a client has on a receiver of the same name.
    fn has_sibling(&mut self, receiver: &Value, site: &Site) -> bool {
        // A field was already judged by its own class, and a thing made by another library is that library's.
        let is_settled = receiver.as_symbol().is_some_and(|symbol| {
            symbol.declared.is_some() || (symbol.owner.is_some() && symbol.foreign_path().is_some())
        });
        let siblings = self.program.client_receivers(self.frame().home.file);
        let is_field = receiver.as_symbol().is_some_and(|symbol| {
            matches!(symbol.origin, Origin::Field(..) | Origin::Parameter(..)) && symbol.owner.is_some()
        });
        !is_settled && !is_field && !matches!(receiver, Value::Object(_)) && siblings.contains(&site.receiver)
    }

    /// A name is evidence only beside a second sign: a key with fixed text, or a method that a map lacks.
    fn is_named_as_client(&mut self, receiver: &Value, method: &str, arguments: &[Argument], site: &Site) -> bool {
        let is_typed = receiver.as_symbol().is_some_and(|symbol| symbol.declared.is_some());
        let is_named =
            guess::names_client(&site.receiver) || receiver.as_symbol().is_some_and(|it| self.holds_named_client(it));
        let is_given_key = !guess::is_container_method(method)
            && !guess::is_common_method(method)
            && arguments.first().and_then(|it| it.value.as_symbol()).is_some_and(|it| guess::names_redis_key(&it.name));
        let is_named = is_named || is_given_key && receiver.as_symbol().is_some_and(|it| it.foreign_path().is_none());
        let is_command = starts_with_key(arguments)
            || !guess::is_container_method(method)
            || arguments.first().is_some_and(|first| first.value.as_literal().is_none());
        is_named && is_command && !is_typed && !matches!(receiver, Value::Object(_))
    }

    /// Whether a field is filled from a parameter that is named as a client.
    fn holds_named_client(&mut self, symbol: &Symbol) -> bool {
        let Origin::Field(classes, name) = &symbol.origin else { return false };
        let is_named = |value: &Value| value.as_symbol().is_some_and(|it| guess::names_client(&it.name));
        self.is_near(classes) && self.stored_in(classes, name).alternatives().iter().any(is_named)
    }

    /// The client in an attribute of something unknown, if only one class has an attribute of that name.
    fn client_in_attribute(&mut self, symbol: &Symbol) -> Option<Value> {
        let Origin::Attribute(parent, name) = &symbol.origin else { return None };
        let file = self.frame().home.file;
        if !self.is_recording()
            || !self.leads().is_client_field(self.search.package_of(file), name)
            || parent.foreign_path().is_some()
        {
            return None;
        }
        let class = self.class_with_field(name)?;
        let stores = self.search.users_of(file, name, Usage::Store);
        let is_alone = stores.iter().all(|&store| self.program.owner(store) == Some(class));
        Some(self.field_value(class, name).filter(|it| matches!(it, Value::Client(_))))
            .filter(|it| is_alone && !matches!(it, Value::Never))
    }

    /// A file imports a client's commands only to call them, on receivers that frameworks often hide.
    fn is_imported_command(&mut self, receiver: &Value, method: &Name, site: &Site) -> bool {
        let traits = self.dialect().command_traits;
        let (file, program) = (site.whole.file, self.program);
        let Some(symbol) = receiver.as_symbol().filter(|_| !traits.is_empty() && guess::is_plain_command(method))
        else {
            return false;
        };

        // In-process caches have a `get` too.
        let may_be_cache = method == "get" && symbol.foreign_path().is_some_and(|path| guess::is_cache(&path));
        site.is_awaited
            && !may_be_cache
            && program.is_seed(file)
            && traits.iter().any(|name| program.mentions(file, name))
            && self.search.files_with(file, &[method]).into_iter().all(|other| {
                !program.is_seed(other) || self.program.items_with(other, method, Usage::Definition).is_empty()
            })
    }

    pub fn loose_client(&mut self, name: &Name) -> Option<Value> {
        self.leads().loose_client(self.search.package_of(self.frame().home.file), name).cloned()
    }
}

fn starts_with_key(arguments: &[Argument]) -> bool {
    arguments.first().is_some_and(|first| first.value.may_be_key())
}
