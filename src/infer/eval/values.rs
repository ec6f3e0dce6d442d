//! Makes values, and changes those that belong to the present run.

use std::cell::RefCell;
use std::rc::Rc;

use super::Eval;
use super::context::InContext;
use crate::base::Name;
use crate::base::source::Span;
use crate::infer::domain::{
    Argument, Entry, Presence, Sequence, Symbol, TextPart, Value, hash, item_at, styled, weight,
};
use crate::infer::domain::{filling_for, placed};
use crate::infer::limits::{ENTRIES_PER_STEP, MAX_ENTRIES, MAX_TEXT_BYTES, MAX_TEXT_PARTS, MAX_UNROLLED};
use crate::ir::Style;
use crate::trace::{Cause, Kind};

/// Operations on values that need the heap, and call no code.
pub(crate) trait MakesValues<'p>: InContext<'p> {
    /// A symbol that equals no other.
    fn fresh(&mut self, name: &str) -> Symbol {
        Symbol::new(hash(("fresh", self.tick())), name)
    }

    fn unknown(&mut self) -> Value {
        self.fresh("value").into()
    }

    fn sequence(&mut self, mut entries: Vec<Entry>) -> Rc<Sequence> {
        self.run_mut().steps += (entries.len() / ENTRIES_PER_STEP) as u64;
        if entries.len() > MAX_ENTRIES {
            let rest = entries.split_off(MAX_ENTRIES - 1);
            let key = Value::any_of(rest.iter().map(|entry| entry.key.clone()));
            entries.push(Entry {
                key,
                value: Value::any_of(rest.into_iter().map(|entry| entry.value)),
                presence: Presence::Many(None),
            });
        }
        Rc::new(Sequence { created: self.tick(), entries: RefCell::new(entries) })
    }

    fn list(&mut self, items: impl IntoIterator<Item = Value>) -> Value {
        Value::List(self.sequence(items.into_iter().map(|item| Entry::item(item, Presence::Once)).collect()))
    }

    /// A list of any number of values like `item`.
    fn many(&mut self, item: Value) -> Value {
        Value::List(self.sequence(vec![Entry::item(item, Presence::Many(None))]))
    }

    /// How often the current point is reached for each time that something made at `created` is.
    fn presence_since(&self, created: u64) -> Presence {
        let inner = self.run().recorder.regions.iter().filter(|(began, _)| *began > created);
        inner.fold(Presence::Once, |outer, &(_, presence)| outer.and(presence))
    }

    /// Whether something made at this time belongs to another run.
    fn is_shared(&self, created: u64) -> bool {
        !self.run().has_made(created)
    }

    /// The part of a value that is neither none nor a failure; unknown if there is no such part.
    fn unwrapped(&mut self, value: &Value) -> Value {
        if !value.alternatives().iter().any(Value::is_absent) {
            return value.clone();
        }
        match value.present() {
            Value::Never => self.unknown(),
            // `Option` and `Result` are one here, so the none that is dropped may have been of an inner one.
            present => Value::any_of(present.alternatives().iter().map(Value::maybe_absent)),
        }
    }

    fn truth(&self, value: &Value) -> Option<bool> {
        match value {
            Value::List(sequence) | Value::Map(sequence) if sequence.entries.borrow().is_empty() => {
                (!self.is_shared(sequence.created)).then_some(false)
            }
            _ => value.truth(),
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

    fn add(&mut self, sequence: &Sequence, entry: Entry) {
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

    /// Notes that a value which was read from the server has been changed in place.
    fn note_change(&mut self, value: &Value) {
        if let Some(taint) = value.taint() {
            self.recorder().changed_replies.push(taint.call);
            self.recorder().changed_parts.push(value.identity());
        }
    }

    fn any_item(&mut self, items: &Value) -> Value {
        item_at(&self.entries(items), None).unwrap_or_else(|| self.unknown())
    }

    /// The turns of a loop over `items`: one for each known item, or one for them all.
    fn turns(&mut self, items: &Value) -> Vec<Entry> {
        let entries = self.entries(items);
        if entries.len() <= 1 || (entries.len() <= MAX_UNROLLED && !self.run().is_far_out_of_steps()) {
            return entries;
        }
        let turns = entries.iter().all(|entry| entry.presence == Presence::Once).then_some(entries.len() as u64);
        let item = Value::any_of(entries.into_iter().map(|entry| entry.value));
        vec![Entry::item(item.generalised(), Presence::Many(turns))]
    }

    /// The entries that a map's constructor makes of its arguments.
    fn map_entries(&mut self, arguments: &[Argument]) -> Vec<Entry> {
        let entries = |argument: &Argument| match &argument.keyword {
            Some(keyword) if !keyword.is_empty() => {
                vec![Entry {
                    key: Value::text(keyword, argument.span),
                    value: argument.value.clone(),
                    presence: argument.presence,
                }]
            }
            _ => self.pairs(&argument.value),
        };
        arguments.iter().flat_map(entries).collect()
    }

    fn concatenate(&mut self, parts: impl IntoIterator<Item = TextPart>) -> Value {
        let mut flat = Vec::new();
        for part in parts {
            let TextPart::Value(value, style, name) = part else {
                flat.push(part);
                continue;
            };
            match self.text_form(&value) {
                Value::Text(inner) if style.width == 0 && !style.other => flat.extend(placed(&inner, &name)),
                Value::Int(number, _) if !style.other => flat.push(TextPart::Literal(
                    styled(number, style),
                    Span::default(),
                    filling_for(&name, true, false),
                )),
                other => flat.push(TextPart::Value(other, style, name)),
            }
        }
        let size = |part: &TextPart| match part {
            TextPart::Literal(text, ..) => (1, text.len()),
            TextPart::Value(value, ..) => (weight(value), 0),
        };
        let (count, bytes) = flat.iter().map(size).fold((0, 0), |sum, size| (sum.0 + size.0, sum.1 + size.1));
        if count > MAX_TEXT_PARTS || bytes > MAX_TEXT_BYTES {
            return Symbol { is_wide: true, cut: Some(Cause::LongText), ..self.fresh("text") }
                .of_kind(Kind::Text)
                .into();
        }
        Value::Text(flat.into())
    }

    fn stringify(&mut self, value: &Value) -> Value {
        match self.text_form(value) {
            Value::Never => self.unknown(),
            Value::Symbol(symbol) if matches!(symbol.kind, Kind::Unknown | Kind::Text) => {
                Symbol::clone(&symbol).of_kind(Kind::Text).into()
            }
            text @ Value::Text(_) => text,
            other => self.concatenate([TextPart::Value(other, Style::default(), Name::default())]),
        }
    }
}

impl<'p, E: Eval<'p> + ?Sized> MakesValues<'p> for E {}
