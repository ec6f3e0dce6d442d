//! Replaces a symbol by what the rest of the project says it is, at the moment when that matters.

use std::rc::Rc;

use super::machine::Machine;
use super::symbol::{Origin, Symbol, hash};
use super::value::{ItemId, TextPart, Value, agreed};
use super::{Kind, Unit, naming};
use crate::base::Name;
use crate::base::source::Span;
use crate::redis::pattern::Nature;

/// How many fields and callers a value is followed through.
const MAX_HOPS: usize = 8;
/// How many steps the surveys for one value may take together.
pub(super) const MAX_SEARCH_STEPS: u64 = 8_000;

impl Machine<'_> {
    /// Looks through fields, as far as the class's own code goes. It is cheap, and needed to know a receiver.
    pub fn force(&mut self, value: &Value) -> Value {
        let value = self.peek(value);
        self.map_symbols(&value, |machine, symbol| {
            let (declared, home) = &**symbol.declared.as_ref().filter(|_| machine.is_deferred(symbol))?;
            Some(machine.typed(declared, *home, symbol).present())
        })
    }

    /// The same, but a declared class stays a symbol.
    pub fn peek(&mut self, value: &Value) -> Value {
        const FIELDS_IN_A_ROW: usize = 3;
        self.peek_through(value, FIELDS_IN_A_ROW)
    }

    fn peek_through(&mut self, value: &Value, fields: usize) -> Value {
        self.map_symbols(value, |machine, symbol| {
            let Origin::Field(classes, name) = &symbol.origin else {
                let result = machine.result_of(symbol)?;
                return Some(if fields > 1 { machine.peek_through(&result, fields - 1) } else { result });
            };
            if !machine.is_near(classes) {
                return None;
            }
            let stored = machine.stored_in(classes, name);
            let is_telling = |value: &Value| match value {
                Value::Symbol(inner) => {
                    inner.declared.is_some() || matches!(inner.origin, Origin::Field(..) | Origin::Foreign(_))
                }
                other => !is_placeholder(other),
            };
            if !stored.alternatives().iter().any(is_telling) {
                return None;
            }
            let deeper = if fields > 1 { machine.peek_through(&stored, fields - 1) } else { stored };
            Some(adopt(&deeper, symbol))
        })
    }

    /// Also follows parameters to their callers.
    pub fn resolve(&mut self, value: &Value) -> Value {
        let value = &self.peek(value);
        let resolved = self.map_symbols(value, |machine, symbol| {
            let found = symbol.is_traceable().then(|| machine.traced(symbol))?;
            (!found.alternatives().iter().all(is_placeholder)
                || (symbol.unit != Unit::Unknown || naming::is_config(&symbol.name))
                    && found.is_constant()
                    && !found.is_absent())
            .then(|| adopt(&found, symbol))
        });
        self.force(&resolved)
    }

    /// The same for a number, where a constant is an answer and not a starting value.
    pub fn resolve_number(&mut self, value: &Value) -> Value {
        let value = self.settled(value);
        self.map_symbols(&value, |machine, symbol| {
            let found = symbol.is_traceable().then(|| machine.traced(symbol))?;
            (!found.alternatives().iter().all(Value::is_absent)).then(|| adopt(&found, symbol))
        })
    }

    pub fn map_symbols(
        &mut self,
        value: &Value,
        mut replace: impl FnMut(&mut Self, &Rc<Symbol>) -> Option<Value>,
    ) -> Value {
        let mut one = |value: &Value| replace(self, value.as_symbol()?).filter(|it| !matches!(it, Value::Never));
        let Value::Choice(alternatives) = value else { return one(value).unwrap_or_else(|| value.clone()) };
        let Some((at, first)) = alternatives.iter().enumerate().find_map(|(at, it)| Some((at, one(it)?))) else {
            return value.clone();
        };
        let later = alternatives[at + 1..].iter().map(|it| one(it).unwrap_or_else(|| it.clone()));
        Value::any_of(alternatives[..at].iter().cloned().chain([first]).chain(later))
    }

    /// Whether a class has to do with Redis. The fields of the others are looked into only by `resolve`.
    pub fn is_near(&self, classes: &[ItemId]) -> bool {
        let root = self.run.frames.first().map(|root| root.home.file);
        classes.iter().take(4).any(|&class| {
            let is_python = self.module(class).language == crate::base::Language::Python;
            !is_python
                || Some(class.file) == root
                || self.program.is_seed(class.file)
                || self.is_hot_name(&self.item(class).name)
        })
    }

    pub fn stored_in(&mut self, classes: &[ItemId], name: &Name) -> Value {
        let mut values: Vec<_> = classes.iter().map(|&class| self.field_value(class, name)).collect();
        // A base class often leaves a field empty for its subclasses to fill.
        if values.len() > 1 && values[0].alternatives().iter().all(is_placeholder) {
            values.remove(0);
        }
        Value::any_of(values)
    }

    /// What a traceable symbol's origin leads to, whichever instance holds it.
    fn traced(&mut self, symbol: &Symbol) -> Value {
        let key = origin_key(symbol);
        // An incomplete answer serves other searches, and is looked for again when a root needs it.
        let is_for_root = !self.run.is_muted;
        if let Some((known, is_complete)) =
            self.surveys.resolved.get(&key).filter(|(_, is_complete)| *is_complete || !is_for_root)
        {
            self.surveys.interruptions += u64::from(!is_complete);
            return known.clone();
        }
        // What callers pass for an id is only more ids, and there may be very many of them.
        if !matches!(symbol.origin, Origin::Field(..)) && naming::is_id(&symbol.name) {
            return Value::Never;
        }
        if is_for_root {
            self.surveys.steps = 0;
        }
        if self.surveys.resolving >= MAX_HOPS || (self.surveys.resolving > 0 && self.surveys.steps > MAX_SEARCH_STEPS) {
            self.surveys.interruptions += 1;
            return Value::Never;
        }
        let interruptions = self.surveys.interruptions;
        self.surveys.resolved.insert(key, (Value::Never, false));
        self.surveys.resolving += 1;
        let found = self
            .quietly(self.frame().home, |machine| machine.follow(symbol))
            .map(|(found, _)| found)
            .unwrap_or_default();
        self.surveys.resolving -= 1;
        self.surveys.resolved.insert(key, (found.clone(), is_for_root || self.surveys.interruptions == interruptions));
        found
    }

    fn follow(&mut self, symbol: &Symbol) -> Value {
        let mut known_parent = |parent: &Rc<Symbol>| {
            self.resolve(&Value::Symbol(parent.clone())).filter(|it| it.as_symbol().is_none() && !it.is_absent())
        };
        let next = match &symbol.origin {
            Origin::Attribute(parent, name) => match known_parent(parent) {
                map @ Value::Map(_) => self.index(&map, &Value::text(name, Span::default()), Span::default()),
                parent => self.attribute(&parent, name, Span::default()),
            },
            Origin::Element(parent) => match known_parent(parent) {
                Value::Never => Value::Never,
                parent => self.any_item(&parent),
            },
            Origin::Field(classes, name) => self.stored_in(classes, name),
            Origin::Parameter(function, position, class) => self.passed_for(*function, *position, *class),
            _ => Value::Never,
        };
        let deeper =
            next.alternatives().iter().map(|value| match value.as_symbol().filter(|inner| inner.is_traceable()) {
                Some(inner) => match self.traced(inner) {
                    found if found.alternatives().iter().all(Value::is_absent) => value.clone(),
                    found => adopt(&found, inner),
                },
                None => value.clone(),
            });
        Value::any_of(deeper.collect::<Vec<_>>())
    }
}

pub(super) fn origin_key(symbol: &Symbol) -> u64 {
    match &symbol.origin {
        Origin::Field(classes, name) => hash((classes, name)),
        Origin::Parameter(function, position, class) => hash((function, position, class)),
        Origin::Attribute(parent, name) => hash((origin_key(parent), name)),
        Origin::Element(parent) => hash((origin_key(parent), "element")),
        _ => symbol.id,
    }
}

/// A value that a field has until it gets its real one.
fn is_placeholder(value: &Value) -> bool {
    value.is_absent()
        || matches!(value, Value::Bool(_) | Value::Int(..) | Value::Float(_))
        || value.as_literal().is_some_and(|text| text.is_empty())
}

/// What was found for a class in general, as it is in the instance that `outer` was read from.
fn adopt(found: &Value, outer: &Symbol) -> Value {
    let bare: Vec<_> = found.alternatives().iter().filter_map(Value::as_symbol).collect();
    let structured = found.alternatives().iter().filter(|value| value.as_symbol().is_none());
    let kept = structured
        .filter(|value| bare.is_empty() || value.is_absent() || outer.kind == Kind::Int || !is_placeholder(value));
    let merged = bare.first().map(|first| {
        let informative = bare.iter().find(|it| it.declared.is_some() || it.default.is_some()).unwrap_or(first);
        let nature = agreed(bare.iter().map(|it| Some(it.nature))).unwrap_or_default();
        Value::from(Symbol {
            id: held(first, outer).id,
            name: if outer.is_named && !(naming::is_vague(&outer.name) && informative.is_named) {
                outer.name.clone()
            } else {
                informative.name.clone()
            },
            is_named: outer.is_named || informative.is_named,
            nature: if outer.nature == Nature::Config { Nature::Config } else { nature },
            bytes: agreed(bare.iter().map(|it| it.bytes)),
            kind: agreed(bare.iter().map(|it| Some(it.kind)))
                .filter(|&kind| kind != Kind::Unknown)
                .unwrap_or(outer.kind),
            unit: if outer.unit == Unit::Unknown {
                agreed(bare.iter().map(|it| Some(it.unit))).unwrap_or_default()
            } else {
                outer.unit
            },
            declared: outer.declared.clone().or_else(|| informative.declared.clone()),
            default: informative.default.clone().or_else(|| outer.default.clone()),
            taint: outer.taint,
            ..held(informative, outer)
        })
    });
    Value::any_of(kept.map(|value| within(value, outer)).chain(merged))
}

fn held(inner: &Symbol, outer: &Symbol) -> Symbol {
    let id = outer.owner.map_or(inner.id, |owner| hash((owner, inner.id)));
    Symbol { id, owner: outer.owner.or(inner.owner), is_input: outer.is_input, ..inner.clone() }
}

fn within(value: &Value, outer: &Symbol) -> Value {
    let part = |part: &TextPart| match part {
        TextPart::Value(value, style, name) => TextPart::Value(within(value, outer), *style, name.clone()),
        literal => literal.clone(),
    };
    match value {
        Value::Text(parts) if outer.owner.is_some() && parts.iter().any(|it| matches!(it, TextPart::Value(..))) => {
            Value::Text(parts.iter().map(part).collect())
        }
        Value::Symbol(inner) => held(inner, outer).into(),
        Value::Choice(alternatives) => Value::Choice(alternatives.iter().map(|value| within(value, outer)).collect()),
        Value::Int(number, Unit::Unknown) => Value::Int(*number, outer.unit),
        other => other.clone(),
    }
}
