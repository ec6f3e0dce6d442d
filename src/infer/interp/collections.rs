//! Iterating over, indexing and slicing lists and maps.

use std::rc::Rc;

use super::Interpreter;
use crate::base::source::Span;
use crate::infer::domain::{
    Argument, Entry, Origin, Presence, Sequence, Symbol, Value, align, flag, item_at, sliced, with_unit_of,
};
use crate::infer::eval::{Depth, InContext, MakesCalls, MakesValues, TakesPaths};
use crate::infer::limits::{MAX_BUCKET_CHARACTERS, MAX_ENTRIES};
use crate::infer::{guess, models};
use crate::ir::Protocol;
use crate::lang::{Classes, Maps};
use crate::redis::pattern::Nature;

impl Interpreter<'_> {
    /// What iterating over a value gives.
    pub fn entries(&mut self, value: &Value) -> Vec<Entry> {
        let value = self.resolve(Depth::Class, value).present();
        self.entries_of(value)
    }

    fn entries_of(&mut self, value: Value) -> Vec<Entry> {
        match value {
            Value::List(sequence) => self.contents(&sequence),
            Value::Map(sequence) => {
                let in_pairs = self.semantics().maps != Maps::OfKeys;
                let entries = self.contents(&sequence).into_iter();
                entries
                    .map(|it| Entry::item(if in_pairs { self.list([it.key, it.value]) } else { it.key }, it.presence))
                    .collect()
            }
            Value::Choice(alternatives) => {
                let lists: Vec<_> =
                    alternatives.iter().map(|alternative| self.entries_of(alternative.clone())).collect();
                align(lists)
            }
            Value::Never => Vec::new(),
            other => vec![Entry::item(self.element(&other), Presence::Many(None))],
        }
    }

    /// Any one item of a value that is no known list.
    fn element(&mut self, value: &Value) -> Value {
        let Value::Symbol(symbol) = value else { return Symbol::derived("item", [value]).into() };
        let name = symbol.name.strip_suffix('s').unwrap_or("item");
        let item = Symbol {
            origin: Origin::Element(symbol.clone()),
            is_wide: symbol.is_wide,
            is_parameter: symbol.is_parameter,
            ..symbol.part("element", name)
        };
        let item = Symbol { nature: if item.nature == Nature::Config { Nature::Finite } else { item.nature }, ..item };
        match symbol.declared.as_deref() {
            Some((declared, home)) => self.element_of(declared, *home, item),
            None => item.into(),
        }
    }

    /// The keys and values of a map, or of a list of pairs.
    pub fn pairs(&mut self, value: &Value) -> Vec<Entry> {
        let value = self.resolve(Depth::Class, value).present();
        self.pairs_of(value)
    }

    fn pairs_of(&mut self, value: Value) -> Vec<Entry> {
        match value {
            Value::Map(sequence) => self.contents(&sequence),
            Value::List(sequence) => {
                let split = |entry: Entry| {
                    let [key, value] =
                        [0, 1].map(|position| self.index(&entry.value, &Value::int(position), Span::default()));
                    Entry { key, value, presence: entry.presence }
                };
                sequence.snapshot().into_iter().map(split).collect()
            }
            Value::Choice(alternatives) => {
                let all = alternatives.iter().flat_map(|alternative| self.pairs_of(alternative.clone()));
                all.map(|entry| Entry { presence: entry.presence.and(Presence::Maybe), ..entry })
                    .take(MAX_ENTRIES)
                    .collect()
            }
            Value::Never => Vec::new(),
            other => {
                let key = Symbol { nature: Nature::RecordField, ..Symbol::derived("field", [&other]) };
                let value = self.index(&other, &key.clone().into(), Span::default());
                vec![Entry { key: key.into(), value, presence: Presence::Many(None) }]
            }
        }
    }

    pub fn index(&mut self, base: &Value, key: &Value, span: Span) -> Value {
        let base = self.resolve(Depth::Class, base);
        let base = self.unwrapped(&base);
        self.for_each(&base, |this, base| match base {
            Value::List(sequence) => {
                let entries = this.contents(sequence);
                let placed = entries.iter().take_while(|entry| entry.presence == Presence::Once).count();
                let skipped = key.as_symbol().and_then(|key| key.least).map_or(0, |least| placed.min(least.into()));
                let item = item_at(&entries[skipped..], key.as_int()).unwrap_or_else(|| this.unknown());
                // A table that is used as a set holds nothing for most keys.
                if this.semantics().maps == Maps::Tables
                    && matches!(item, Value::Bool(true) | Value::Int(1, _))
                    && key.as_int().is_none()
                {
                    item.join(Value::None)
                } else {
                    item
                }
            }
            Value::Map(sequence) => match this.look_up(sequence, key) {
                (Value::Never, _) => this.unknown(),
                (found, false) if this.semantics().maps == Maps::Tables => found.join(Value::None),
                (found, _) => found,
            },
            Value::Client(_) | Value::Object(_) if this.semantics().classes == Classes::Open => {
                this.invoke(base, Protocol::GetItem.member(), vec![Argument::new(key.clone(), span)], span)
            }
            Value::External(path) => models::foreign_index(this, path, key),
            Value::Class(_) => base.clone(),
            Value::Symbol(_) if let Some(service) = this.service_for("get", &[Argument::new(key.clone(), span)]) => {
                service
            }
            Value::Symbol(symbol) => this.symbol_item(symbol, key),
            other => Symbol::derived("item", [other, key]).into(),
        })
    }

    pub fn symbol_item(&mut self, symbol: &Rc<Symbol>, key: &Value) -> Value {
        let name = key.as_literal().filter(|name| name.chars().all(|c| c.is_alphanumeric() || c == '_'));
        if let Some(client) = name.as_ref().and_then(|name| self.loose_client(name)) {
            return client;
        }
        let label = name.as_ref().map_or(symbol.name.clone(), |name| guess::attribute_name(&symbol.name, name));
        let mut item =
            Symbol { is_named: name.is_some(), is_wide: symbol.is_wide, ..symbol.part(key.identity(), &label) };
        if guess::holds_settings(&symbol.name) {
            item.nature = Nature::Config;
            item.default = name.as_ref().and_then(|name| self.written_setting(name));
        }
        item.origin = name.map_or(Origin::Element(symbol.clone()), |name| Origin::Attribute(symbol.clone(), name));
        match symbol.declared.as_deref() {
            Some((declared, home)) => self.item_of(declared, *home, key.as_int(), item),
            None => with_unit_of(&label, item.into()),
        }
    }

    /// What a map may hold under a key, and whether it surely holds something.
    pub fn look_up(&mut self, map: &Sequence, key: &Value) -> (Value, bool) {
        let mut found = Vec::new();
        for entry in self.contents(map).into_iter().rev() {
            let is_equal = if entry.key.is(key) { Some(true) } else { self.equals(&entry.key, key) };
            if is_equal != Some(false) {
                found.push(entry.value);
            }
            if is_equal == Some(true) && entry.presence == Presence::Once {
                return (Value::any_of(found), true);
            }
        }
        (Value::any_of(found.into_iter().rev()), false)
    }

    pub fn set_index(&mut self, base: &Value, key: Value, value: Value, (key_span, span): (Span, Span)) {
        self.note_change(base);
        for base in self.resolve(Depth::Class, base).alternatives() {
            match base {
                Value::Map(sequence) => {
                    self.add(sequence, Entry { key: key.clone(), value: value.clone(), presence: Presence::Once })
                }
                Value::List(sequence) if self.semantics().maps == Maps::Tables => {
                    self.add(sequence, Entry::item(value.clone(), Presence::Once))
                }
                Value::List(sequence) => self.add(sequence, Entry::item(value.clone(), Presence::Maybe)),
                Value::Client(_) | Value::Object(_) => {
                    let arguments = vec![Argument::new(key.clone(), key_span), Argument::new(value.clone(), span)];
                    self.invoke(base, Protocol::SetItem.member(), arguments, span);
                }
                _ => self.run.observations.loose_stores.extend(key.as_literal().map(|name| (name, value.clone()))),
            }
        }
    }

    pub fn slice(&mut self, base: &Value, start: Option<&Value>, stop: Option<&Value>) -> Value {
        let bounds = [start, stop].map(|bound| bound.map(Value::as_int));
        let base = self.unwrapped(base);
        let is_whole_reply = base.as_symbol().is_none_or(|it| it.is_wide && matches!(it.origin, Origin::Unknown))
            && !matches!(base, Value::Text(_));
        self.run
            .recorder
            .trace
            .sliced
            .extend(base.taint().filter(|_| is_whole_reply && stop.is_some()).map(|taint| taint.call));
        self.for_each(&base, |this, base| {
            if let Value::List(sequence) = base {
                let entries = sliced(this.contents(sequence), bounds);
                return Value::List(this.sequence(entries));
            }
            let length = match bounds {
                [None | Some(Some(0)), Some(Some(stop))] if stop > 0 => Some(stop.unsigned_abs()),
                [Some(Some(start)), None] if start < 0 => Some(start.unsigned_abs()),
                [Some(Some(start)), Some(Some(stop))] if (start < 0) == (stop < 0) => Some(stop.abs_diff(start)),
                _ => None,
            };
            let mut part =
                Symbol { bytes: length, ..Symbol::derived("part", [base].into_iter().chain(start).chain(stop)) };
            if let Some(whole) = base.as_symbol() {
                (part.name, part.is_wide, part.declared) = (whole.name.clone(), whole.is_wide, whole.declared.clone());
                part.nature = if whole.nature == Nature::Digest { Nature::Digest } else { part.nature };
            }

            if length.is_some_and(|length| length <= MAX_BUCKET_CHARACTERS) && part.nature != Nature::Config {
                part.nature = Nature::Bucket;
            }
            part.into()
        })
    }

    pub fn contains(&mut self, container: &Value, item: &Value, (item_span, span): (Span, Span)) -> Value {
        let known = match container {
            Value::Client(_) | Value::Object(_) => {
                return self.invoke(
                    container,
                    Protocol::Contains.member(),
                    vec![Argument::new(item.clone(), item_span)],
                    span,
                );
            }
            Value::Symbol(symbol)
                if symbol.is_traceable()
                    && let client @ Value::Client(_) = self.resolve(Depth::Class, container).present() =>
            {
                return self.contains(&client, item, (item_span, span));
            }
            Value::Map(map) => models::has_key(self, map, item),
            Value::List(list) if list.is_exact() => {
                let answers: Vec<_> = self.contents(list).iter().map(|entry| self.equals(&entry.value, item)).collect();
                if answers.contains(&Some(true)) {
                    Some(true)
                } else {
                    answers.iter().all(Option::is_some).then_some(false)
                }
            }
            _ => None,
        };
        flag(known, if container.taint().is_some() { container } else { item })
    }
}
