//! Decides which calls are worth following. Following them all would cost a run of the whole program per root.
//!
//! A light function is always followed. A heavy one is followed only with arguments that it has not seen and that
//! could change its keys; otherwise it stands as a root of its own, and the caller's trace is marked as partial.

use rustc_hash::{FxHashMap, FxHashSet};

use super::calls::Site;
use super::machine::Machine;
use super::symbol::{Symbol, hash};
use super::value::{Argument, ItemId, TextPart, Value};
use crate::base::Language;
use crate::base::words;
use crate::ir::ItemKind;

/// A call that takes more steps than this is heavy.
const LIGHT_STEPS: u64 = 250;
/// How often a heavy function is followed with new arguments.
const MAX_CONTEXTS: u32 = 200;
/// How deep calls may go that only compute a value, and how long such a function may be.
const MAX_HELPER_DEPTH: usize = 6;
const MAX_HELPER_BYTES: usize = 5000;

#[derive(Default)]
pub(super) struct Memory {
    summaries: FxHashMap<ItemId, Summary>,
    /// Functions that reach Redis with keys and TTLs that no caller can change.
    pub closed: FxHashSet<ItemId>,
    /// The root that followed a function with these arguments, and when its run began.
    contexts: FxHashMap<(ItemId, u64), (ItemId, u64)>,
}

#[derive(Default)]
struct Summary {
    steps: u64,
    contexts: u32,
    result: Value,
    /// It has returned text, or something that holds text, which a key or the fields of a Hash may be made of.
    makes_text: bool,
    /// It has been given something, and has returned only what says nothing.
    is_uninformative: bool,
}

pub(super) enum Verdict {
    Follow,
    /// It has no effect on Redis, as far as is known.
    PassOver,
    /// It is too heavy to follow again. This is what it returns.
    Summarised(Value),
}

impl Machine<'_> {
    pub fn judge(&mut self, item: ItemId, arguments: &[Argument], site: &Site) -> Verdict {
        if self.run.frames.len() == 1 && self.frame().home == item {
            return Verdict::Follow;
        }
        if !self.may_matter(item, arguments, site) || self.is_shown_off(item, self.run.frames[0].home.file) {
            return Verdict::PassOver;
        }
        if self.is_out_of_steps() && !self.hot.contains(&item) && !super::naming::may_make_data(&self.item(item).name) {
            return Verdict::PassOver;
        }
        let is_closed = self.economy.closed.contains(&item)
            && arguments.iter().all(|it| it.value.taint().is_none())
            && !self.is_told_of_client(item, arguments);
        let light = if is_closed { LIGHT_STEPS / 2 } else { LIGHT_STEPS };
        if self.economy.summaries.get(&item).is_none_or(|summary| summary.steps <= light) {
            return Verdict::Follow;
        }
        let told = arguments.iter().filter_map(|argument| telling(&self.glance(&argument.value), 2));
        let context = told.fold(0, |sum, own| hash((sum, own)));
        let (root, run) = (self.run.frames[0].home, self.run.started);
        let summary = self.economy.summaries.entry(item).or_default();
        let is_new = context != 0 && !is_closed && summary.contexts < MAX_CONTEXTS && {
            // A root that runs again replaces its earlier trace, so the context is still its own.
            let first = self.economy.contexts.entry((item, hash((context, self.run.is_muted)))).or_insert((root, 0));
            first.0 == root && std::mem::replace(&mut first.1, run) != run
        };
        summary.contexts += u32::from(is_new);
        if is_new || (summary.makes_text && site.is_used && !self.hot.contains(&item)) {
            return Verdict::Follow;
        }
        let result = summary.result.clone();
        Verdict::Summarised(self.generalised(&result, 1))
    }

    pub fn remember(&mut self, item: ItemId, steps: u64, result: &Value) {
        let is_text =
            |value: &Value| matches!(value, Value::Text(parts) if super::foreign::may_be_key(parts)).then_some(());
        let says_nothing = result.alternatives().iter().all(|value| match value {
            Value::Symbol(symbol) => symbol.kind == super::Kind::Flag,
            other => matches!(other, Value::None | Value::Bool(_)),
        });
        let is_record = matches!(result, Value::Map(_)) && super::naming::may_make_data(&self.item(item).name);
        let summary = self.economy.summaries.entry(item).or_default();
        summary.makes_text |= is_record || !matches!(result, Value::Object(_)) && result.find(2, &is_text).is_some();
        summary.is_uninformative = says_nothing && result.alternatives().iter().any(|value| !value.is_absent());
        if steps >= summary.steps {
            (summary.steps, summary.result) = (steps, result.clone());
        }
    }

    fn may_matter(&mut self, item: ItemId, arguments: &[Argument], site: &Site) -> bool {
        let is_made_here = |value: &Value| match value {
            Value::Object(object) => object.created.is_some_and(|created| !self.is_shared(created)),
            Value::List(sequence) | Value::Map(sequence) => !self.is_shared(sequence.created),
            _ => false,
        };
        let may_change_argument = arguments.iter().any(|argument| is_made_here(&argument.value));
        let is_constructor = self.item(item).name == "__init__";
        if self.run.is_muted && !site.is_used && !may_change_argument && !is_constructor {
            return false;
        }
        let carries = |value: &Value| {
            matches!(value, Value::Client(_) | Value::Builder(_) | Value::Script(..) | Value::Function(_))
        };
        if self.hot.contains(&item) || self.item(self.parent(item)).kind == ItemKind::Function {
            return true;
        }
        if arguments.iter().any(|argument| self.glance(&argument.value).alternatives().iter().any(carries)) {
            return true;
        }
        let text = self.text_of(item);
        let helpers = self
            .run
            .frames
            .iter()
            .rev()
            .take_while(|frame| !frame.function.is_some_and(|it| self.hot.contains(&it)))
            .count();
        if helpers > MAX_HELPER_DEPTH || text.len() > MAX_HELPER_BYTES * if is_constructor { 4 } else { 1 } {
            return false;
        }
        if !self.may_make_data(item, arguments) {
            return false;
        }
        match self.economy.summaries.get(&item) {
            _ if may_change_argument || is_constructor => true,
            Some(summary) => site.is_used && !summary.is_uninformative,
            None => {
                site.is_used
                    && (self.module(item).language == Language::Rust
                        || words::mentions(text, "return")
                        || words::mentions(text, "yield"))
            }
        }
    }

    /// Whether a call brings a client to a function that does not declare one, and so may have missed calls on it.
    fn is_told_of_client(&self, item: ItemId, arguments: &[Argument]) -> bool {
        let is_client =
            |argument: &&Argument| argument.value.alternatives().iter().any(|it| matches!(it, Value::Client(_)));
        let parameters = self.function(item).map_or(&[][..], |function| &function.parameters);
        arguments.iter().enumerate().filter(|(_, argument)| is_client(argument)).any(|(position, argument)| {
            let parameter = match &argument.keyword {
                Some(keyword) => parameters.iter().find(|parameter| parameter.name == *keyword),
                None => parameters.get(position),
            };
            parameter.is_some_and(|parameter| parameter.annotation.is_none())
        })
    }

    /// An argument as far as it is worth knowing to judge a call.
    fn glance(&mut self, value: &Value) -> Value {
        if self.run.is_survey { value.clone() } else { self.peek(value) }
    }

    /// Whether a Python helper could give a key, a TTL or a stored value. Parsing the others is most of the cost.
    fn may_make_data(&self, item: ItemId, arguments: &[Argument]) -> bool {
        const TINY_BYTES: usize = 240;
        const NEAR_BYTES: usize = 1200;
        let (name, bytes) = (&self.item(item).name, self.text_of(item).len());
        let is_near =
            self.program.is_seed(item.file) || self.run.frames.first().is_some_and(|root| root.home.file == item.file);
        let is_key =
            |argument: &Argument| matches!(&argument.value, Value::Text(parts) if super::foreign::may_be_key(parts));
        let named = if name == "__init__" { &self.item(self.parent(item)).name } else { name };
        self.module(item).language != Language::Python
            || bytes <= if is_near { NEAR_BYTES } else { TINY_BYTES }
            || super::naming::may_make_data(named)
            || arguments.iter().any(is_key)
            || (name == "__init__"
                && (is_near
                    || self.is_hot_name(named)
                    || self.run.frames.len() > 1
                        && self.frame().function.is_some_and(|it| self.item(it).name == "__init__")))
            || (bytes <= NEAR_BYTES && super::naming::spells_key(self.text_of(item)))
    }

    /// What a result has in common with those of other calls: its classes and its clients.
    fn generalised(&mut self, result: &Value, depth: u8) -> Value {
        let unknown = self.fresh("value");
        let kinds = result.alternatives().iter().map(|value| match value {
            Value::Object(object) => self.instance_for(&unknown, object.class),
            Value::Client(_) | Value::Script(..) | Value::Class(_) | Value::Function(_) => value.clone(),
            Value::List(items) if depth > 0 => {
                let entries = items
                    .snapshot()
                    .into_iter()
                    .map(|entry| super::value::Entry { value: self.generalised(&entry.value, depth - 1), ..entry });
                let entries: Vec<_> = entries.collect();
                if entries.iter().all(|entry| entry.value.as_symbol().is_some())
                    && (entries.len() < 2 || !items.is_exact())
                {
                    unknown.clone().into()
                } else {
                    Value::List(self.sequence(entries))
                }
            }
            Value::Symbol(symbol) => {
                Symbol { format: symbol.format, is_wide: symbol.is_wide, unit: symbol.unit, ..unknown.clone() }.into()
            }
            _ => unknown.clone().into(),
        });
        match Value::any_of(kinds.collect::<Vec<_>>()) {
            Value::Never => unknown.into(),
            general => general,
        }
    }
}

/// A fingerprint of what an argument could contribute to a key, a value or a command; none if nothing.
fn telling(value: &Value, depth: u8) -> Option<u64> {
    let of_all = |values: &mut dyn Iterator<Item = &Value>| {
        values.filter_map(|value| telling(value, depth.checked_sub(1)?)).reduce(|a, b| hash((a, b)))
    };
    match value {
        Value::Text(parts) => {
            let mut literals =
                parts.iter().filter_map(|part| if let TextPart::Literal(text, _) = part { Some(text) } else { None });
            let is_name =
                literals.clone().all(|text| !text.contains(' ')) || literals.any(|text| text.contains("redis."));
            is_name.then(|| {
                parts.iter().fold(
                    1,
                    |sum, part| if let TextPart::Literal(text, _) = part { hash((sum, text)) } else { sum + 1 },
                )
            })
        }
        Value::Client(_) => Some(1),
        Value::Builder(_) | Value::Script(..) | Value::Options(_) => Some(value.identity()),
        Value::Function(callable) if let super::value::Callable::Closure(closure) = &**callable => {
            Some(hash((closure.item, closure.code.as_ref().map(|code| code.span))))
        }
        Value::Symbol(symbol) => {
            symbol.format.map(hash).or_else(|| super::naming::may_make_key(&symbol.name).then(|| hash(&symbol.name)))
        }
        Value::Choice(alternatives) => of_all(&mut alternatives.iter()),
        Value::List(items) | Value::Map(items) => {
            of_all(&mut items.entries.borrow().iter().take(8).flat_map(|entry| [&entry.key, &entry.value]))
        }
        Value::Object(object) => of_all(
            &mut object
                .fields
                .borrow()
                .iter()
                .filter(|(name, _)| super::naming::may_make_key(name))
                .map(|(_, value)| value),
        ),
        _ => None,
    }
}
