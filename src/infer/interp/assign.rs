//! Binds values to targets and patterns.

use std::rc::Rc;

use super::Interpreter;
use crate::base::Name;
use crate::base::source::Span;
use crate::infer::domain::{Object, Presence, Symbol, Value, agreed, is_surely_present, named};
use crate::infer::eval::{Depth, InContext, MakesCalls, MakesValues};
use crate::ir::ExprKind;
use crate::ir::{Expr, ItemId, Target};

impl Interpreter<'_> {
    /// Says whether the value fits the target, if that is certain.
    pub fn assign(&mut self, target: &Target, value: &Value, span: Span) -> Option<bool> {
        match target {
            Target::Ignore => {}
            Target::Name(name) => self.set_local(name, named(name, value)),
            Target::Attribute(base, name) => {
                let base = self.eval(base);
                self.note_change(&base);
                let base = self.resolve(Depth::Class, &base);
                base.alternatives().iter().for_each(|base| self.set_attribute(base, name, named(name, value), span));
            }
            Target::Index(written, key) => {
                let (base, key_value) = (self.eval(written), self.eval(key));
                if let ExprKind::Name(local) = &written.kind
                    && let Some(text) = self.overwritten(&base, &key_value)
                {
                    self.frame_mut().locals.set(local, text);
                }
                self.set_index(&base, key_value, value.clone(), (key.span, span));
            }
            Target::Tuple(parts) => return self.unpack(parts, value, span),
            Target::Rest(inner) => return self.assign(inner, value, span),
            Target::Equals(expected) => {
                let expected = self.eval(expected);
                return self.equals(value, &expected);
            }
            Target::Present(inner) => {
                let present = self.unwrapped(value);
                let fits = self.assign(inner, &present, span);
                let is_present = agreed(value.alternatives().iter().map(is_surely_present));
                return both(is_present, fits);
            }
            Target::Failure(inner) => {
                let error = self.unknown();
                self.assign(inner, &error, span);
                // Any call that was not followed to the end may also fail.
                return (matches!(value, Value::None)).then_some(false);
            }
            Target::Variant(class, fields) => return self.take_apart(class, fields, value, span),
            Target::Either(cases) => {
                let fits: Vec<_> = cases.iter().map(|case| self.assign(case, value, span)).collect();
                return if fits.contains(&Some(true)) { Some(true) } else { agreed(fits) };
            }
            Target::All(parts) => {
                let fits: Vec<_> = parts.iter().map(|part| self.assign(part, value, span)).collect();
                return fits.into_iter().reduce(both).flatten();
            }
            Target::Opaque(parts) => {
                for part in parts {
                    let unknown = Symbol { id: self.fresh("").id, ..Symbol::derived("value", [value]) };
                    self.assign(part, &unknown.into(), span);
                }
                return None;
            }
        }
        Some(true)
    }

    fn set_local(&mut self, name: &Name, value: Value) {
        if self.frame().globals.contains(name) {
            let module = ItemId { index: 0, ..self.frame().home };
            self.run.observations.notes.stores.push((module, name.clone(), value.clone()));
        }
        if self.frame().nonlocals.contains(name) {
            self.set_outer_local(name, &value);
        }
        self.frame_mut().locals.set(name, value);
    }

    fn set_outer_local(&mut self, name: &Name, value: &Value) {
        let (mut outer, is_certain) = (self.frame().outer, self.presence_since(self.frame().started) == Presence::Once);
        while let Some(frame) = self.run.stack.frames.iter_mut().find(|frame| Some(frame.started) == outer) {
            let earlier = frame.locals.get(name).filter(|_| !is_certain).cloned().unwrap_or_default();
            frame.locals.set(name, earlier.join(value.clone()));
            outer = frame.outer;
        }
    }

    fn unpack(&mut self, parts: &[Target], value: &Value, span: Span) -> Option<bool> {
        let value = self.unwrapped(value);
        let rest = parts.iter().position(|part| matches!(part, Target::Rest(_)));
        let mut fits = Some(true);
        for (position, part) in parts.iter().enumerate() {
            let from_end = position as i64 - parts.len() as i64;
            let item = match rest {
                Some(rest) if position == rest => {
                    let stop = (from_end < -1).then(|| Value::int(from_end + 1));
                    self.slice(&value, Some(&Value::int(position as i64)), stop.as_ref())
                }
                Some(rest) if position > rest => self.index(&value, &Value::int(from_end), span),
                _ => self.index(&value, &Value::int(position as i64), span),
            };
            fits = both(fits, self.assign(part, &item, span));
        }
        fits
    }

    fn take_apart(&mut self, class: &Expr, fields: &[(Name, Target)], value: &Value, span: Span) -> Option<bool> {
        let class = self.eval(class);
        let value = self.resolve(Depth::Class, value);
        let (instance, mut fits) = match &class {
            Value::Class(class) | Value::Object(class) => self.as_instance(&value, class.class),
            // A wrapper from outside, such as axum's `State(pool)`, stands for what it holds.
            _ if fields.len() == 1 && fields[0].0 == "0" => return self.assign(&fields[0].1, &value, span).and(None),
            _ => (value.clone(), None),
        };
        for (name, target) in fields {
            let field = self.attribute(&instance, name, span);
            fits = both(fits, self.assign(target, &field, span));
        }
        fits
    }

    /// The part of a value that is of a class, and whether all or none of it is.
    pub fn as_instance(&mut self, value: &Value, class: ItemId) -> (Value, Option<bool>) {
        let (mut instances, mut answers) = (Vec::new(), Vec::new());
        for alternative in value.alternatives() {
            match alternative {
                Value::Object(object) => {
                    let possible = self.classes_of(object);
                    let fitting: Rc<[_]> =
                        possible.iter().copied().filter(|&it| self.lineage(it).classes.contains(&class)).collect();
                    answers
                        .push((fitting.is_empty() || fitting.len() == possible.len()).then_some(!fitting.is_empty()));
                    if !fitting.is_empty() {
                        instances.push(Value::Object(object.narrowed(fitting)));
                    }
                }
                Value::Symbol(symbol) => {
                    answers.push(None);
                    instances.push(self.instance_for(symbol, class));
                }
                Value::External(_) => answers.push(None),
                _ => answers.push(Some(false)),
            }
        }
        let instance = if instances.is_empty() { self.unknown() } else { Value::any_of(instances) };
        (instance, agreed(answers))
    }

    fn set_attribute(&mut self, base: &Value, name: &Name, value: Value, span: Span) {
        match base {
            Value::Object(object) | Value::Class(object) => {
                if let Some(setter) = self.setter(base, object, name) {
                    self.call_with(&setter, [value], span);
                    return;
                }
                self.run.observations.notes.stores.push((object.class, name.clone(), value.clone()));
                self.set_field(object, name, value);
            }
            Value::Symbol(_) | Value::External(_) | Value::Module(..) => {
                self.run.observations.loose_stores.push((name.clone(), value))
            }
            Value::Map(_) => self.set_index(base, Value::text(name, span), value, (span, span)),
            _ => {}
        }
    }

    pub fn set_field(&mut self, object: &Object, name: &Name, value: Value) {
        if object.created.is_some_and(|created| self.is_shared(created)) {
            return;
        }
        let is_certain = self.presence_since(object.created.unwrap_or(0)) == Presence::Once;
        let earlier = match object.field(name) {
            _ if is_certain => Value::Never,
            Some(earlier) => earlier,
            None if object.created.is_some() => Value::Never,
            None => self.field_symbol(object, name),
        };
        // Of the instances that are not in hand, only a root's own receiver is tracked: the others may be shared.
        if object.created.is_none() && !self.run.receiver.as_ref().is_some_and(|own| Rc::ptr_eq(own, &object.fields)) {
            return;
        }
        let mut fields = object.fields.borrow_mut();
        fields.retain(|(field, _)| field != name);
        fields.push((name.clone(), earlier.join(value)));
    }
}

fn both(a: Option<bool>, b: Option<bool>) -> Option<bool> {
    if a == Some(false) || b == Some(false) { Some(false) } else { a.and(b) }
}
