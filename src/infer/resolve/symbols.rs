//! Replaces a symbol by what the rest of the project says it is, at the moment when that matters.

use std::rc::Rc;

use crate::base::Name;
use crate::base::source::Span;
use crate::infer::domain::{Origin, Symbol, TextPart, Value, agreed, hash, origin_key};
use crate::infer::eval::{Depth, InContext, MakesValues};
use crate::infer::guess;
use crate::infer::interp::{Interpreter, Query};
use crate::infer::limits::FIELDS_IN_A_ROW;
use crate::infer::state::Mode;
use crate::ir::ItemId;
use crate::redis::pattern::Nature;
use crate::trace::{Kind, Unit};

impl Interpreter<'_> {
    pub fn resolve(&mut self, depth: Depth, value: &Value) -> Value {
        let is_settled = |value: &Value| !matches!(value, Value::Symbol(_) | Value::Choice(_) | Value::Text(_));
        match depth {
            _ if is_settled(value) => value.clone(),
            Depth::Call => self.map_symbols(value, |this, symbol| this.result_of(symbol)),
            Depth::Fields => self.through_fields(value, FIELDS_IN_A_ROW),
            Depth::Class => self.as_declared_class(value),
            // A survey only notes what it meets. Were it to look for callers, each search would start others.
            Depth::Callers | Depth::Number if self.run.mode == Mode::Survey => self.as_declared_class(value),
            Depth::Callers => self.through_callers(value),
            Depth::Number => self.as_number(value),
        }
    }

    fn through_fields(&mut self, value: &Value, fields: usize) -> Value {
        self.map_symbols(value, |this, symbol| {
            let Origin::Field(classes, name) = &symbol.origin else {
                let result = this.result_of(symbol).or_else(|| this.global_stores(symbol))?;
                return Some(if fields > 1 { this.through_fields(&result, fields - 1) } else { result });
            };
            if !this.is_near(classes) {
                return None;
            }
            // A survey makes do with a declared type. Were it to survey each construction, they would all wait for each other.
            if this.run.mode == Mode::Survey && !classes.iter().any(|&class| this.is_open(class)) {
                return this.as_declared_field(symbol, classes, name);
            }
            let key = (origin_key(symbol), fields);
            let held = this.run.fields.get(&key).cloned().unwrap_or_else(|| this.held_in(classes, name, fields));
            this.run.fields.insert(key, held.clone());
            Some(adopt(&held?, symbol))
        })
    }

    /// What a field holds in any instance, as far as so many fields in a row show. None if that says nothing.
    fn held_in(&mut self, classes: &[ItemId], name: &Name, fields: usize) -> Option<Value> {
        let stored = self.stored_in(classes, name);
        let is_telling = |value: &Value| match value {
            Value::Symbol(inner) => {
                inner.declared.is_some()
                    || matches!(inner.origin, Origin::Field(..) | Origin::Global(..) | Origin::Foreign(_))
            }
            other => !is_placeholder(other),
        };
        if !stored.alternatives().iter().any(is_telling) {
            return None;
        }
        Some(if fields > 1 { self.through_fields(&stored, fields - 1) } else { stored })
    }

    fn as_declared_class(&mut self, value: &Value) -> Value {
        let value = self.through_fields(value, FIELDS_IN_A_ROW);
        self.map_symbols(&value, |this, symbol| {
            let (declared, home) = &**symbol.declared.as_ref().filter(|_| this.is_declared_class(symbol))?;
            Some(this.typed(declared, *home, symbol).present())
        })
    }

    fn through_callers(&mut self, value: &Value) -> Value {
        let value = self.resolve(Depth::Fields, value);
        let value = self.map_symbols(&value, |this, symbol| this.result_of_long_call(symbol));
        let value = &self.resolve(Depth::Fields, &value);
        let resolved = self.map_symbols(value, |this, symbol| {
            let found = symbol.is_traceable().then(|| this.value_at_origin(symbol))?;
            (!found.alternatives().iter().all(is_placeholder)
                || (symbol.unit != Unit::Unknown || guess::is_config(&symbol.name))
                    && found.is_constant()
                    && !found.is_absent())
            .then(|| adopt(&found, symbol))
        });
        let texts = resolved.alternatives().iter().map(|it| self.for_each_call(it).unwrap_or_else(|| it.clone()));
        let resolved = Value::any_of(texts);
        self.resolve(Depth::Class, &resolved)
    }

    fn as_number(&mut self, value: &Value) -> Value {
        let value = self.resolve(Depth::Call, value);
        let value = self.map_symbols(&value, |this, symbol| this.result_of_long_call(symbol));
        self.map_symbols(&value, |this, symbol| {
            let found = symbol.is_traceable().then(|| this.value_at_origin(symbol))?;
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

    /// Whether a class has to do with Redis. The fields of the others are looked into only at [`Depth::Callers`].
    pub fn is_near(&self, classes: &[ItemId]) -> bool {
        let root = self.run.stack.base().map(|root| root.file);
        classes.iter().any(|&class| {
            !self.program.semantics_of(class).is_lowered_lazily
                || Some(class.file) == root
                || self.program.is_seed(class.file)
                || self.reaches_redis(&self.program.item(class).name)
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
    pub fn value_at_origin(&mut self, symbol: &Symbol) -> Value {
        // What callers pass for an id is only more ids, and there may be very many of them.
        if !matches!(symbol.origin, Origin::Field(..)) && guess::is_id(&symbol.name) {
            return Value::Never;
        }
        let Some((origin, id, home)) = self.general_origin(symbol) else { return Value::Never };
        self.value_of(Query::Origin(id), home, Mode::Lookup, |this| Some(this.follow(&origin))).unwrap_or_default()
    }

    /// A symbol's origin with nothing of the run that met it, a hash of that, and the place where it starts.
    fn general_origin(&self, symbol: &Symbol) -> Option<(Origin, u64, ItemId)> {
        let general = |parent: &Symbol| {
            let (origin, id, home) = self.general_origin(parent)?;
            let declared = parent.declared.clone();
            let id = hash((id, &parent.name, declared.as_deref().map(|(declared, home)| (declared, home))));
            Some((Rc::new(Symbol { origin, declared, is_named: true, ..Symbol::new(id, &parent.name) }), id, home))
        };
        match &symbol.origin {
            Origin::Field(classes, _) => {
                Some((symbol.origin.clone(), origin_key(symbol), self.program.parent(*classes.first()?)))
            }
            Origin::Parameter(function, ..) => Some((symbol.origin.clone(), origin_key(symbol), *function)),
            Origin::Attribute(parent, name) => general(parent)
                .map(|(parent, id, home)| (Origin::Attribute(parent, name.clone()), hash((id, name)), home)),
            Origin::Element(parent) => {
                general(parent).map(|(parent, id, home)| (Origin::Element(parent), hash(id), home))
            }
            _ => None,
        }
    }

    /// What [`Origin::Attribute`] stands for, once its parent is known.
    pub fn part_named(&mut self, parent: &Value, name: &Name) -> Value {
        match parent {
            Value::Map(_) => self.index(parent, &Value::text(name, Span::default()), Span::default()),
            _ => self.attribute(parent, name, Span::default()),
        }
    }

    fn follow(&mut self, origin: &Origin) -> Value {
        let mut known_parent = |parent: &Rc<Symbol>| {
            self.resolve(Depth::Callers, &Value::Symbol(parent.clone()))
                .filter(|it| it.as_symbol().is_none() && !it.is_absent())
        };
        let next = match origin {
            Origin::Attribute(parent, name) => {
                let parent = known_parent(parent);
                self.part_named(&parent, name)
            }
            Origin::Element(parent) => match known_parent(parent) {
                Value::Never => Value::Never,
                parent => self.any_item(&parent),
            },
            Origin::Field(classes, name) => self.stored_in(classes, name),
            Origin::Parameter(function, position, class) => self.passed_for(*function, *position, *class),
            _ => Value::Never,
        };
        let next = self
            .map_symbols(&next, |this, symbol| this.result_of_long_call(symbol).or_else(|| this.global_stores(symbol)));
        let deeper =
            next.alternatives().iter().map(|value| match value.as_symbol().filter(|inner| inner.is_traceable()) {
                Some(inner) => match self.value_at_origin(inner) {
                    found if found.alternatives().iter().all(Value::is_absent) => value.clone(),
                    found => adopt(&found, inner),
                },
                None => value.clone(),
            });
        Value::any_of(deeper.collect::<Vec<_>>()).generalised()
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
            name: if outer.is_named && !(guess::is_vague(&outer.name) && informative.is_named) {
                outer.name.clone()
            } else {
                informative.name.clone()
            },
            is_named: outer.is_named || informative.is_named,
            nature: match (outer.nature, nature) {
                (Nature::Config, _) => Nature::Config,
                // A record's id is no setting for having been sent among the options of a request.
                (own, Nature::Config) if informative.is_traceable() && guess::is_record_id("", &outer.name) => own,
                (_, found) => found,
            },
            source: agreed(bare.iter().map(|it| it.source)),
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
            is_present: outer.is_present || bare.iter().all(|it| it.is_present),
            cut: bare.iter().find_map(|it| it.cut),
            ..held(informative, outer)
        })
    });
    // What comes from outside the project is still of the type that it is declared as.
    let is_outside = outer.declared.is_some() && found.alternatives().iter().any(|it| matches!(it, Value::External(_)));
    let merged = merged.or_else(|| is_outside.then(|| Symbol { origin: Origin::Unknown, ..outer.clone() }.into()));
    Value::any_of(kept.map(|value| within(value, outer)).chain(merged))
}

fn held(inner: &Symbol, outer: &Symbol) -> Symbol {
    let id = outer.owner.map_or(inner.id, |owner| hash((owner, inner.id)));
    Symbol { id, owner: outer.owner.or(inner.owner), inputs: outer.inputs, ..inner.clone() }
}

pub(super) fn within(value: &Value, outer: &Symbol) -> Value {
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
