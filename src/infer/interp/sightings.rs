//! Describes the receivers on one line, for someone who asks why keylint made of it what it did.

use super::Interpreter;
use crate::base::Name;
use crate::infer::domain::{Site, Value};
use crate::infer::eval::InContext;
use crate::ir::Protocol;
use crate::trace::{Receiver, Sighting};

impl Interpreter<'_> {
    pub fn note_receiver(&mut self, receiver: &Value, method: &Name, site: &Site) {
        if !self.watched.as_ref().is_some_and(|(line, _)| line.contains(site.name))
            || !self.is_recording()
            || Protocol::is_reserved(method)
        {
            return;
        }
        let receiver = match receiver {
            Value::Client(client) | Value::Script(_, Some(client)) => Receiver::Client(client.library),
            Value::Builder(builder) => Receiver::Client(builder.client.library),
            Value::Object(object) | Value::Class(object) => {
                Receiver::Class(self.program.item(object.class).name.clone())
            }
            Value::External(path) => Receiver::Foreign(path.clone()),
            Value::Symbol(symbol) => {
                symbol.foreign_path().map_or(Receiver::Unknown, |path| Receiver::Foreign(path.into()))
            }
            _ => Receiver::Plain,
        };
        let sighting = Sighting {
            site: site.span(),
            method: method.clone(),
            receiver,
            may_be_command: self.dialect().may_send(method),
        };
        if let Some((_, seen)) = self.watched.as_mut().filter(|(_, seen)| !seen.contains(&sighting)) {
            seen.push(sighting);
        }
    }
}
