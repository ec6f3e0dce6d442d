//! Texts that are built in place, in a buffer that may be lent to other functions.

use super::Interpreter;
use crate::infer::domain::{Argument, Presence, TextPart, Value, kind_of};
use crate::infer::domain::{Symbol, sub_literal};
use crate::infer::eval::{InContext, MakesValues};
use crate::infer::models;
use crate::infer::state::Locals;
use crate::ir::{self, ExprKind, Function};
use crate::trace::Kind;

impl Interpreter<'_> {
    /// The text so far, if a method adds `added` to a buffer. An empty list turns out to be one when it is given bytes.
    pub fn buffer_text(&mut self, buffer: &Value, method: &str, added: &Value) -> Option<Value> {
        match buffer {
            _ if buffer.alternatives().iter().all(|it| matches!(it, Value::Text(_))) => Some(buffer.clone()),
            Value::List(_) if models::appends_bytes(self.language(), method) && kind_of(added) == Kind::Text => {
                self.as_bytes(buffer)
            }
            _ => None,
        }
    }

    /// A list that is known to hold bytes, as the text that they spell.
    pub fn as_bytes(&mut self, list: &Value) -> Option<Value> {
        let Value::List(items) = list else { return None };
        let items = items.snapshot();
        let is_spelt = items.iter().all(|it| it.presence == Presence::Once && it.value.as_int().is_none());
        is_spelt.then(|| self.concatenate(items.into_iter().map(|it| TextPart::plain(it.value))))
    }

    /// A fixed text whose bytes at a range of positions have been replaced by those of an id.
    pub fn overwritten(&mut self, buffer: &Value, position: &Value) -> Option<Value> {
        let (Value::Text(parts), (first, last)) = (buffer, position.as_symbol()?.range?) else { return None };
        let [TextPart::Literal(text, span, _)] = &**parts else { return None };
        let (start, end) = (usize::try_from(first).ok()?, usize::try_from(last).ok()? + 1);
        text.get(start..end)?;
        let id = Symbol { bytes: Some((end - start) as u64), is_named: true, ..self.fresh("id") };
        Some(self.concatenate([
            sub_literal(text, *span, 0, start),
            TextPart::plain(id.into()),
            sub_literal(text, *span, end, text.len()),
        ]))
    }

    /// Notes what a function has left in the buffers that it was lent. Without its locals, it has added something unknown.
    pub fn hand_back(&mut self, function: &Function, arguments: &[Argument], locals: Option<&Locals>) {
        for (parameter, argument) in function.parameters.iter().zip(arguments).filter(|(it, _)| it.is_lent) {
            if locals.is_none() {
                self.note_change(&argument.value);
            }
            let left = match locals {
                Some(locals) => {
                    locals.get(&parameter.name).cloned().filter(|it| matches!(it.alternatives(), [Value::Text(_), ..]))
                }
                None if matches!(argument.value, Value::Text(_)) => {
                    let rest = self.unknown();
                    Some(self.concatenate([argument.value.clone(), rest].map(TextPart::plain)))
                }
                None => None,
            };
            self.frame_mut().handed_back.extend(left.map(|left| (argument.span, left)));
        }
    }

    /// Gives the locals that a call was lent what it has left in them.
    pub fn take_back(&mut self, written: &[ir::Argument]) {
        let frame = self.frame_mut();
        for argument in written.iter() {
            let ExprKind::Name(local) = &argument.value.kind else { continue };
            let left = Value::any_of(
                frame.handed_back.extract_if(.., |(span, _)| *span == argument.value.span).map(|it| it.1),
            );
            if !matches!(left, Value::Never) {
                frame.locals.set(local, left);
            }
        }
    }
}
