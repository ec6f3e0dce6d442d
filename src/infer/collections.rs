//! Lists, tuples, sets and maps.

use std::rc::Rc;

use super::eval::flag;
use super::machine::Machine;
use super::symbol::{Origin, Symbol};
use super::value::{Argument, Entry, Presence, Sequence, Value};
use super::{Kind, naming};
use crate::base::Language;
use crate::base::source::Span;
use crate::redis::pattern::Nature;

const MAX_ENTRIES: usize = 256;

impl Machine<'_> {
    /// What iterating over a value gives. For a map that is its keys in Python, and its pairs elsewhere.
    pub fn entries(&mut self, value: &Value) -> Vec<Entry> {
        let value = self.force(value).present();
        self.entries_of(value)
    }

    fn entries_of(&mut self, value: Value) -> Vec<Entry> {
        match value {
            Value::List(sequence) => self.contents(&sequence),
            Value::Map(sequence) => {
                let in_pairs = self.language() != Language::Python;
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

    /// A collection that was made elsewhere and left empty is filled by code that this run does not see.
    fn contents(&mut self, sequence: &Sequence) -> Vec<Entry> {
        let mut entries = sequence.snapshot();
        if entries.is_empty() && self.is_shared(sequence.created) {
            entries.push(Entry { key: self.unknown(), value: self.unknown(), presence: Presence::Many(None) });
        }
        entries
    }

    /// Any one item of a value that is no known list.
    fn element(&mut self, value: &Value) -> Value {
        let Value::Symbol(symbol) = value else { return Symbol::derived("item", [value]).into() };
        let name = symbol.name.strip_suffix('s').unwrap_or("item");
        let item =
            Symbol { origin: Origin::Element(symbol.clone()), is_wide: symbol.is_wide, ..symbol.part("element", name) };
        let item = Symbol { nature: if item.nature == Nature::Config { Nature::Finite } else { item.nature }, ..item };
        match symbol.declared.as_deref() {
            Some((declared, home)) => self.element_of(declared, *home, item),
            None => item.into(),
        }
    }

    /// The keys and values of a map, or of a list of pairs.
    pub fn pairs(&mut self, value: &Value) -> Vec<Entry> {
        let value = self.force(value).present();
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
        let base = self.force(base);
        let base = self.unwrapped(&base);
        self.for_each(&base, |machine, base| match base {
            Value::List(sequence) => {
                let entries = machine.contents(sequence);
                let placed = entries.iter().take_while(|entry| entry.presence == Presence::Once).count();
                let skipped = key.as_symbol().and_then(|key| key.least).map_or(0, |least| placed.min(least.into()));
                let item = item_at(&entries[skipped..], key.as_int()).unwrap_or_else(|| machine.unknown());
                // A Lua table that is used as a set holds nothing for most keys.
                if machine.language() == Language::Lua
                    && matches!(item, Value::Bool(true) | Value::Int(1, _))
                    && key.as_int().is_none()
                {
                    item.join(Value::None)
                } else {
                    item
                }
            }
            Value::Map(sequence) => match machine.look_up(sequence, key) {
                (Value::Never, _) => machine.unknown(),
                (found, false) if machine.language() == Language::Lua => found.join(Value::None),
                (found, _) => found,
            },
            Value::Client(_) | Value::Object(_) if machine.language() == Language::Python => {
                machine.invoke(base, "__getitem__", vec![Argument::new(key.clone(), span)], span)
            }
            Value::External(path) => machine.foreign_index(path, key),
            Value::Class(_) => base.clone(),
            Value::Symbol(symbol) => machine.symbol_item(symbol, key),
            other => Symbol::derived("item", [other, key]).into(),
        })
    }

    pub fn symbol_item(&mut self, symbol: &Rc<Symbol>, key: &Value) -> Value {
        let name = key.as_literal().filter(|name| name.chars().all(|c| c.is_alphanumeric() || c == '_'));
        if let Some(client) = name.as_ref().and_then(|name| self.loose_client(name)) {
            return client;
        }
        let label = name.as_ref().map_or(symbol.name.clone(), |name| naming::of_attribute(&symbol.name, name));
        let mut item =
            Symbol { is_named: name.is_some(), is_wide: symbol.is_wide, ..symbol.part(key.identity(), &label) };
        if naming::holds_settings(&symbol.name) {
            item.nature = Nature::Config;
        }
        item.origin = name.map_or(Origin::Element(symbol.clone()), |name| Origin::Attribute(symbol.clone(), name));
        match symbol.declared.as_deref() {
            Some((declared, home)) => self.item_of(declared, *home, key.as_int(), item),
            None => naming::with_unit_of(&label, item.into()),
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
        for base in self.force(base).alternatives() {
            match base {
                Value::Map(sequence) => {
                    self.add(sequence, Entry { key: key.clone(), value: value.clone(), presence: Presence::Once })
                }
                Value::List(sequence) if self.language() == Language::Lua => {
                    self.add(sequence, Entry::item(value.clone(), Presence::Once))
                }
                Value::List(sequence) => self.add(sequence, Entry::item(value.clone(), Presence::Maybe)),
                Value::Client(_) | Value::Object(_) => {
                    let arguments = vec![Argument::new(key.clone(), key_span), Argument::new(value.clone(), span)];
                    self.invoke(base, "__setitem__", arguments, span);
                }
                _ => self.run.notes.loose_stores.extend(key.as_literal().map(|name| (name, value.clone()))),
            }
        }
    }

    /// Notes that a value which was read from the server has been changed in place.
    pub fn note_change(&mut self, value: &Value) {
        self.run.changed_replies.extend(value.taint().map(|taint| taint.call));
    }

    pub fn add(&mut self, sequence: &Sequence, entry: Entry) {
        if self.is_shared(sequence.created) {
            return;
        }
        let entry = Entry { presence: self.presence_since(sequence.created).and(entry.presence), ..entry };
        let mut entries = sequence.entries.borrow_mut();
        if entries.len() < MAX_ENTRIES {
            entries.push(entry);
        } else if let Some(last) = entries.last_mut() {
            *last = Entry {
                key: last.key.clone().join(entry.key),
                value: last.value.clone().join(entry.value),
                presence: Presence::Many(None),
            };
        }
    }

    pub fn slice(&mut self, base: &Value, start: Option<&Value>, stop: Option<&Value>) -> Value {
        let bounds = [start, stop].map(|bound| bound.map(Value::as_int));
        let base = self.unwrapped(base);
        self.for_each(&base, |machine, base| {
            if let Value::List(sequence) = base {
                let entries = sliced(machine.contents(sequence), bounds);
                return Value::List(machine.sequence(entries));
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
            const MAX_BUCKET_CHARACTERS: u64 = 4;
            if length.is_some_and(|length| length <= MAX_BUCKET_CHARACTERS) && part.nature != Nature::Config {
                part.nature = Nature::Bucket;
            }
            part.into()
        })
    }

    pub fn contains(&mut self, container: &Value, item: &Value, (item_span, span): (Span, Span)) -> Value {
        let known = match container {
            Value::Client(_) | Value::Object(_) => {
                return self.invoke(container, "__contains__", vec![Argument::new(item.clone(), item_span)], span);
            }
            Value::Symbol(symbol)
                if symbol.is_traceable()
                    && let client @ Value::Client(_) = self.force(container).present() =>
            {
                return self.contains(&client, item, (item_span, span));
            }
            Value::Map(map) => match self.look_up(map, item) {
                (Value::Never, _) => Some(false),
                (_, is_sure) => is_sure.then_some(true),
            },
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

    /// Calls `function` on each item. None in a result drops the item, as `filter_map` does.
    pub fn map_items(&mut self, items: &Value, function: &Value, span: Span) -> Value {
        let turns = self.turns(items).into_iter();
        let mapped = turns.map(|turn| Entry {
            value: self.as_often(turn.presence, |it| it.call_with(function, [turn.value], span)),
            ..turn
        });
        let mapped = mapped.collect();
        Value::List(self.sequence(mapped))
    }

    pub fn zip(&mut self, lists: &[Value]) -> Value {
        let columns: Vec<_> = lists.iter().map(|list| self.entries(list)).collect();
        let longest = columns.iter().max_by_key(|column| column.len()).cloned().unwrap_or_default();
        let rows = longest.iter().enumerate().map(|(position, entry)| {
            let row: Vec<_> =
                columns.iter().map(|column| item_at(column, Some(position as i64)).unwrap_or(Value::None)).collect();
            Entry::item(self.list(row), entry.presence)
        });
        let rows = rows.collect();
        Value::List(self.sequence(rows))
    }

    pub fn enumerate(&mut self, items: &Value, first: i64) -> Value {
        let entries = self.entries(items);
        let placed = entries.iter().take_while(|entry| entry.presence == Presence::Once).count();
        let rows = entries.into_iter().enumerate().map(|(position, entry)| {
            let number = if position < placed {
                Value::int(first + position as i64)
            } else {
                self.fresh("n").of_kind(Kind::Int).into()
            };
            Entry::item(self.list([number, entry.value]), entry.presence)
        });
        let rows = rows.collect();
        Value::List(self.sequence(rows))
    }

    pub fn flatten(&mut self, lists: &Value) -> Value {
        let outer = self.entries(lists).into_iter();
        let inner = outer.flat_map(|list| match list.value.present() {
            Value::Text(_) => vec![list],
            _ => self
                .entries(&list.value)
                .into_iter()
                .map(|it| Entry { presence: list.presence.and(it.presence), ..it })
                .collect(),
        });
        let entries = inner.take(MAX_ENTRIES).collect();
        Value::List(self.sequence(entries))
    }

    /// The same items, any of which may be gone.
    pub fn thinned(&mut self, items: &Value) -> Value {
        let entries = self.entries(items).into_iter();
        let kept = entries
            .filter(|entry| !entry.value.is_absent())
            .map(|it| Entry { presence: it.presence.and(Presence::Maybe), ..it });
        let kept = kept.collect();
        Value::List(self.sequence(kept))
    }

    pub fn any_item(&mut self, items: &Value) -> Value {
        item_at(&self.entries(items), None).unwrap_or_else(|| self.unknown())
    }
}

/// One list for several alternatives: by position if they are alike, else everything as optional.
fn align(lists: Vec<Vec<Entry>>) -> Vec<Entry> {
    let shortest = lists.iter().map(Vec::len).min().unwrap_or(0);
    let is_placed = |at: &usize| lists.iter().all(|list| list[*at].presence == Presence::Once);
    let shared = (0..shortest).take_while(is_placed).count();
    let placed = (0..shared)
        .map(|at| Entry::item(Value::any_of(lists.iter().map(|list| list[at].value.clone())), Presence::Once));
    let mut entries: Vec<_> = placed.collect();
    for entry in lists.iter().flat_map(|list| &list[shared..]).take(MAX_ENTRIES) {
        if !entries[shared..].iter().any(|earlier| earlier.value.is(&entry.value)) {
            entries.push(Entry { presence: entry.presence.and(Presence::Maybe), ..entry.clone() });
        }
    }
    entries
}

/// The item at a position, counted from the end if that is negative; without one, any item.
fn item_at(entries: &[Entry], position: Option<i64>) -> Option<Value> {
    let mut ordered: Vec<_> = entries.iter().collect();
    if position.is_some_and(|position| position < 0) {
        ordered.reverse();
    }
    let placed = ordered.iter().take_while(|entry| entry.presence == Presence::Once).count();
    let candidates = match position.map(|position| if position < 0 { !position } else { position } as usize) {
        Some(at) if at < placed => &ordered[at..=at],
        Some(_) => &ordered[placed..],
        None => &ordered[..],
    };
    (!candidates.is_empty()).then(|| Value::any_of(candidates.iter().map(|entry| entry.value.clone())))
}

fn sliced(mut entries: Vec<Entry>, bounds: [Option<Option<i64>>; 2]) -> Vec<Entry> {
    let placed = entries.iter().take_while(|entry| entry.presence == Presence::Once).count();
    let length = entries.len();
    let place = |bound: Option<Option<i64>>, absent: usize| match bound {
        None => Some(absent),
        Some(Some(at)) if at >= 0 && (at as usize <= placed || placed == length) => Some((at as usize).min(length)),
        Some(Some(at)) if at < 0 && placed == length => Some(length.saturating_sub(at.unsigned_abs() as usize)),
        _ => None,
    };
    match (place(bounds[0], 0), place(bounds[1], length)) {
        (Some(start), Some(stop)) => entries.drain(start..stop.max(start)).collect(),
        _ => {
            entries.into_iter().map(|entry| Entry { presence: entry.presence.and(Presence::Maybe), ..entry }).collect()
        }
    }
}
