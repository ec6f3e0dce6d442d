//! Sends a write on behalf of a library.

use std::rc::Rc;
use std::sync::Arc;

use super::constructors::database_in_url;
use super::send::{place_of, send};
use super::slots::Bound;
use crate::base::Name;
use crate::base::source::Span;
use crate::clients::Library;
use crate::infer::domain::{Argument, Client, Site, Symbol, Value, agreed};
use crate::infer::eval::{Eval, InContext, MakesValues};
use crate::libraries::Family;
use crate::redis::commands::{self, DataType, TtlForm};

pub(crate) struct LibraryWrite {
    pub title: &'static str,
    pub family: &'static Family,
    pub key: Value,
    /// A client or a URL.
    pub server: Value,
    pub ttl: Option<(Argument, TtlForm)>,
    pub site: Span,
}

pub(crate) fn send_for_library(eval: &mut dyn Eval, write: LibraryWrite) {
    let LibraryWrite { title, family, key, server, ttl, site } = write;
    let client = Rc::new(Client { database: database_of(&server), ..Client::clone(&Client::new(Library::Modelled)) });
    let keys = || vec![(Argument::new(key.clone(), site), None)];
    let mut sized =
        |name: &str, bytes| Argument::new(Symbol { bytes, is_named: true, ..eval.fresh(name) }.into(), site);
    let mut bound = Bound { keys: keys(), ..Bound::default() };
    let mut fields: Vec<_> = family
        .fields
        .iter()
        .map(|(name, &bytes)| (Argument::word(name, site), Some(sized(name, Some(bytes)))))
        .collect();
    match family.data_type {
        DataType::Hash | DataType::Stream if fields.is_empty() => {
            fields.push((sized("id", None), Some(sized("value", family.bytes))))
        }
        DataType::Hash | DataType::Stream => {}
        _ => bound.values.push(sized("value", family.bytes)),
    }
    bound.fields = fields;
    let creation = match family.data_type {
        DataType::String => "SET",
        DataType::Hash => "HSET",
        DataType::List => "RPUSH",
        DataType::Set => "SADD",
        DataType::Zset => "ZADD",
        DataType::Stream => "XADD",
        DataType::Json => "JSON.SET",
    };
    let expiry = ttl.map(|(ttl, form)| {
        let name = if form == TtlForm::Millis { "PEXPIRE" } else { "EXPIRE" };
        (name, ttl.span, Bound { keys: keys(), ttl: Some((ttl, form)), ..Bound::default() })
    });
    for (name, span, bound) in [(creation, site, bound)].into_iter().chain(expiry) {
        let (place, command) = (place_of(eval, &Site::at(span), None), commands::find(name).expect("it is a command"));
        send(eval, &client, command, name.into(), bound, &place);
    }
    for access in &mut eval.recorder().trace.accesses {
        Arc::make_mut(&mut access.call).model = Some(title);
    }
}

fn database_of(server: &Value) -> Option<Name> {
    let one =
        |value: &Value| value.as_client().map_or_else(|| database_in_url(value), |client| client.database.clone());
    agreed(server.alternatives().iter().map(one))
}
