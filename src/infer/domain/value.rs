//! Abstract values, and how two of them join.

use std::cell::Cell;
use std::rc::Rc;

use super::call::Callable;
use super::client::{Builder, Client};
use super::object::Object;
use super::sequence::{Presence, Sequence};
use super::symbol::{Inputs, Symbol, hash};
use super::text::{TextPart, literals, may_be_key};
use super::union::Union;
use crate::base::source::Span;
use crate::base::{Language, Name};
use crate::infer::limits::{MAX_ALTERNATIVES, MAX_PASSED_VALUES, SEARCH_DEPTH, SEARCH_WIDTH};
use crate::ir::ItemId;
use crate::redis::pattern::Nature;
use crate::trace::{Cause, Kind, Taint, Unit};

const FNV_PRIME: u64 = 0x100_0000_01b3;

#[derive(Clone, Default)]
pub(crate) enum Value {
    /// No value, because control has left.
    #[default]
    Never,
    None,
    /// None, as the default of a parameter that the caller left out.
    Omitted,
    Failure,
    Bool(bool),
    Int(i64, Unit),
    Float(f64),
    Text(Rc<[TextPart]>),
    Symbol(Rc<Symbol>),
    List(Rc<Sequence>),
    Map(Rc<Sequence>),
    Object(Rc<Object>),
    /// A class, which may stand for several subclasses, as `cls` does.
    Class(Rc<Object>),
    Function(Rc<Callable>),
    /// A file or folder of the project, by its stem.
    Module(Language, Name),
    /// A module written inside a file.
    Scope(ItemId),
    /// Something outside the project, by its dotted path.
    External(Name),
    Client(Rc<Client>),
    Builder(Rc<Builder>),
    /// A script that is known to the server, by its text.
    Script(Rc<Value>, Option<Rc<Client>>),
    /// A client's object for a command's options: each word, and what was passed with it.
    Options(Rc<[(Name, Vec<Value>)]>),
    Choice(Rc<[Value]>),
}

/// What the unknown parts of a value rest on, found in one pass over it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Dependence {
    pub inputs: Inputs,
    pub taint: Option<Taint>,
    /// That of the first part which is no setting, if there is one.
    pub nature: Option<Nature>,
}

impl Value {
    pub fn int(number: i64) -> Value {
        Value::Int(number, Unit::Unknown)
    }

    pub fn text(text: &str, span: Span) -> Value {
        Value::Text(Rc::new([TextPart::literal(text, span)]))
    }

    pub fn alternatives(&self) -> &[Value] {
        match self {
            Value::Choice(alternatives) => alternatives,
            Value::Never => &[],
            single => std::slice::from_ref(single),
        }
    }

    pub fn join(self, other: Value) -> Value {
        match (self, other) {
            (Value::Never, only) | (only, Value::Never) => only,
            (Value::Symbol(a), Value::Symbol(b)) if a.id == b.id => Value::Symbol(if a.is_present { b } else { a }),
            (a, b) if a.is(&b) => a,
            (a, b) => Value::any_of([a, b]),
        }
    }

    pub fn any_of(values: impl IntoIterator<Item = Value>) -> Value {
        let mut values = values.into_iter().filter(|value| !matches!(value, Value::Never));
        let Some(first) = values.next() else { return Value::Never };
        let Some(second) = values.next() else { return first };
        let mut union = Union::of(first);
        for value in [second].into_iter().chain(values) {
            union.add(value);
            if union.len() > MAX_ALTERNATIVES {
                return widen(union.finish().alternatives(), Some(Cause::Alternatives));
            }
        }
        union.finish()
    }

    /// Many ids or numbers are one unknown value, not so many cases. Words, which may be prefixes, and instances stay apart.
    pub fn generalised(self) -> Value {
        let is_distinct = |value: &Value| {
            value.has_literal(|text| text.contains(char::is_alphabetic))
                || matches!(value, Value::Object(_) | Value::Class(_) | Value::Function(_))
        };
        let alternatives = self.alternatives();
        if alternatives.len() > MAX_PASSED_VALUES && !alternatives.iter().any(is_distinct) {
            widen(alternatives, None)
        } else {
            self
        }
    }

    pub fn filter(&self, keep: impl Fn(&Value) -> bool) -> Value {
        match self.alternatives().iter().all(&keep) {
            true => self.clone(),
            false => Value::any_of(self.alternatives().iter().filter(|value| keep(value)).cloned()),
        }
    }

    /// A quick test that never calls different values the same.
    pub fn is(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::Symbol(a), Value::Symbol(b)) => a.id == b.id,
            (Value::Text(a), Value::Text(b)) if Rc::ptr_eq(a, b) => true,
            (Value::Choice(a), Value::Choice(b)) => {
                Rc::ptr_eq(a, b) || a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| a.is(b))
            }
            (Value::Object(a), Value::Object(b)) if Rc::ptr_eq(a, b) => true,
            (Value::Function(a), Value::Function(b)) if Rc::ptr_eq(a, b) => true,
            (Value::Client(a), Value::Client(b)) if Rc::ptr_eq(a, b) => true,
            (Value::List(a), Value::List(b)) | (Value::Map(a), Value::Map(b)) => a.created == b.created,
            _ => std::mem::discriminant(self) == std::mem::discriminant(other) && self.identity() == other.identity(),
        }
    }

    /// Equal for values that are the same at run time.
    pub fn identity(&self) -> u64 {
        let tag = std::mem::discriminant(self);
        match self {
            Value::Never | Value::None | Value::Omitted | Value::Failure => hash(tag),
            Value::Bool(flag) => hash((tag, flag)),
            Value::Int(number, unit) => hash((tag, number, unit)),
            Value::Float(number) => hash((tag, number.to_bits())),
            Value::Symbol(symbol) => symbol.id,
            Value::Text(parts) => hash(parts.iter().fold(hash(tag), |sum, part| match part {
                // Byte by byte, so that it does not matter where the source splits a text.
                TextPart::Literal(text, ..) => {
                    text.bytes().fold(sum, |sum, byte| (sum ^ u64::from(byte)).wrapping_mul(FNV_PRIME))
                }
                TextPart::Value(value, ..) => hash((sum, value.identity())),
            })),
            Value::List(sequence) | Value::Map(sequence) => hash((tag, sequence.created)),
            Value::Object(object) | Value::Class(object) => hash((tag, object.id, object.class, &object.among)),
            Value::Function(callable) => match &**callable {
                Callable::Closure(closure) => {
                    let place = closure.code.as_ref().map(|code| code.span);
                    let captured =
                        closure.captured.iter().fold(0, |sum, (_, value)| hash((sum, value.shallow_identity())));
                    hash((closure.item, place, captured, closure.receiver.as_ref().map(Value::identity)))
                }
                Callable::Method(receiver, name, _) => hash((receiver.identity(), name)),
                Callable::Partial(_, _, span) => hash(span),
            },
            Value::Module(_, name) | Value::External(name) => hash((tag, name)),
            Value::Scope(item) => hash(item),
            Value::Client(client) => client.identity(),
            Value::Builder(builder) => builder.created,
            Value::Script(text, _) => hash((tag, text.identity())),
            Value::Options(words) => words.iter().fold(hash(tag), |sum, (word, values)| {
                values.iter().fold(hash((sum, word)), |sum, value| hash((sum, value.identity())))
            }),
            Value::Choice(alternatives) => {
                alternatives.iter().fold(hash(tag), |sum, value| hash((sum, value.identity())))
            }
        }
    }

    /// Closures that capture closures would make a full identity exponential.
    fn shallow_identity(&self) -> u64 {
        if matches!(self, Value::Function(_) | Value::Choice(_)) { 0 } else { self.identity() }
    }

    pub fn is_absent(&self) -> bool {
        matches!(self, Value::None | Value::Omitted | Value::Failure)
    }

    pub fn present(&self) -> Value {
        self.filter(|value| !value.is_absent())
    }

    /// The same, no longer known to be present.
    pub fn maybe_absent(&self) -> Value {
        match self.as_symbol().filter(|symbol| symbol.is_present) {
            Some(symbol) => Symbol { is_present: false, ..Symbol::clone(symbol) }.into(),
            None => self.clone(),
        }
    }

    /// Whether it counts as true, where none, zero and what is empty do not.
    pub fn truth(&self) -> Option<bool> {
        match self {
            Value::None | Value::Omitted | Value::Failure => Some(false),
            Value::Bool(flag) => Some(*flag),
            Value::Int(number, _) => Some(*number != 0),
            Value::Float(number) => Some(*number != 0.0),
            Value::Text(parts)
                if parts.iter().any(|part| matches!(part, TextPart::Literal(text, ..) if !text.is_empty())) =>
            {
                Some(true)
            }
            Value::Text(_) => self.as_literal().map(|_| false),
            Value::List(sequence) | Value::Map(sequence) => {
                sequence.entries.borrow().iter().any(|entry| entry.presence == Presence::Once).then_some(true)
            }
            Value::Choice(alternatives) => agreed(alternatives.iter().map(Value::truth)),
            Value::Object(object) => object.created.map(|_| true),
            Value::Symbol(symbol) => symbol.is_positive().then_some(true),
            Value::Never | Value::External(_) => None,
            _ => Some(true),
        }
    }

    pub fn as_literal(&self) -> Option<Name> {
        let Value::Text(parts) = self else { return None };
        if let [TextPart::Literal(text, ..)] = &**parts {
            return Some(text.clone());
        }
        let texts =
            parts.iter().map(|part| if let TextPart::Literal(text, ..) = part { Some(text.as_str()) } else { None });
        texts.collect::<Option<String>>().map(Name::from)
    }

    pub fn as_int(&self) -> Option<i64> {
        if let Value::Int(number, _) = self { Some(*number) } else { None }
    }

    pub fn as_symbol(&self) -> Option<&Rc<Symbol>> {
        if let Value::Symbol(symbol) = self { Some(symbol) } else { None }
    }

    pub fn as_client(&self) -> Option<&Rc<Client>> {
        if let Value::Client(client) = self { Some(client) } else { None }
    }

    /// Whether some alternative is a client.
    pub fn holds_client(&self) -> bool {
        self.alternatives().iter().any(|value| value.as_client().is_some())
    }

    /// Whether it is a text that could name a key.
    pub fn may_be_key(&self) -> bool {
        matches!(self, Value::Text(parts) if may_be_key(parts))
    }

    /// Whether it is a text, some fixed part of which passes a test.
    pub fn has_literal(&self, test: impl Fn(&str) -> bool) -> bool {
        matches!(self, Value::Text(parts) if literals(parts).any(|text| test(text)))
    }

    pub fn is_constant(&self) -> bool {
        matches!(self, Value::None | Value::Omitted | Value::Bool(_) | Value::Int(..) | Value::Float(_))
            || self.as_literal().is_some()
    }

    /// The parameters of the root that it depends on.
    pub fn inputs(&self) -> Inputs {
        self.dependence().inputs
    }

    /// Whether it is, or is a text or list made with, a whole parameter of the root.
    pub fn has_parameter(&self) -> bool {
        self.find(SEARCH_DEPTH, &|value| value.as_symbol().filter(|symbol| symbol.is_parameter).map(drop)).is_some()
    }

    pub fn taint(&self) -> Option<Taint> {
        self.find(SEARCH_DEPTH, &|value| match value {
            Value::Symbol(symbol) => symbol.taint,
            Value::Object(object) => object.taint,
            _ => None,
        })
    }

    /// None for a value that is fixed.
    pub fn nature(&self) -> Option<Nature> {
        self.dependence().nature
    }

    pub fn dependence(&self) -> Dependence {
        let found = Cell::new(Dependence::default());
        self.find(SEARCH_DEPTH, &|value| {
            let (inputs, taint, nature) = match value {
                Value::Symbol(symbol) => (symbol.inputs, symbol.taint, symbol.nature),
                Value::Object(object) => (object.inputs, object.taint, Nature::Varying),
                _ => return None::<()>,
            };
            found.update(|known| Dependence {
                inputs: known.inputs | inputs,
                taint: known.taint.or(taint),
                nature: known.nature.filter(|&it| it != Nature::Config).or(Some(nature)),
            });
            None
        });
        found.get()
    }

    /// The first answer for this value or for something in it.
    pub fn find<T>(&self, depth: u8, ask: &impl Fn(&Value) -> Option<T>) -> Option<T> {
        let inner = |value: &Value| value.find(depth.checked_sub(1)?, ask);
        ask(self).or_else(|| match self {
            Value::Choice(alternatives) => alternatives.iter().find_map(inner),
            Value::Text(parts) => {
                parts.iter().find_map(|part| if let TextPart::Value(value, ..) = part { inner(value) } else { None })
            }
            Value::List(sequence) | Value::Map(sequence) => sequence
                .entries
                .borrow()
                .iter()
                .take(SEARCH_WIDTH)
                .find_map(|entry| inner(&entry.key).or_else(|| inner(&entry.value))),
            Value::Object(object) => {
                object.fields.borrow().iter().take(SEARCH_WIDTH).find_map(|(_, value)| inner(value))
            }
            _ => None,
        })
    }
}

/// The answer that all give, if they do.
pub(crate) fn agreed<T: PartialEq>(answers: impl IntoIterator<Item = Option<T>>) -> Option<T> {
    let mut answers = answers.into_iter();
    let first = answers.next()??;
    answers.all(|answer| answer.as_ref() == Some(&first)).then_some(first)
}

/// Keeps a client, since losing one would lose every call on it.
fn widen(alternatives: &[Value], cut: Option<Cause>) -> Value {
    let nature = if alternatives.iter().all(Value::is_constant) { Nature::Finite } else { Nature::Varying };
    let unknown =
        Symbol { nature, is_wide: true, cut, name: "value".into(), ..Symbol::derived("choice", alternatives) };
    match alternatives.iter().find(|value| matches!(value, Value::Client(_))) {
        Some(client) => Value::Choice(Rc::new([client.clone(), unknown.into()])),
        None => unknown.into(),
    }
}

/// A truth value, which remembers the reply that it was drawn from when it is unknown.
pub(crate) fn flag(truth: Option<bool>, subject: &Value) -> Value {
    truth.map_or_else(
        || Symbol { taint: subject.taint(), ..Symbol::new(subject.identity() ^ 1, "flag") }.of_kind(Kind::Flag).into(),
        Value::Bool,
    )
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::clients::Library;

    fn numbers(value: &Value) -> Vec<i64> {
        let mut numbers: Vec<_> = value.alternatives().iter().filter_map(Value::as_int).collect();
        numbers.sort_unstable();
        numbers
    }

    proptest! {
        #![proptest_config(crate::base::testing::seeded(128))]

        #[test]
        fn a_join_has_each_alternative_once_in_either_order(a in prop::collection::btree_set(0..12i64, 0..9), b in prop::collection::btree_set(0..12i64, 0..9)) {
            let [left, right] = [&a, &b].map(|set| Value::any_of(set.iter().copied().map(Value::int)));
            let expected: Vec<_> = a.union(&b).copied().collect();
            prop_assert_eq!(numbers(&left.clone().join(right.clone())), &expected[..]);
            prop_assert_eq!(numbers(&right.join(left)), expected);
        }
    }

    #[test]
    fn too_many_alternatives_widen_but_keep_a_client() {
        let many = || (0..=MAX_ALTERNATIVES as i64).map(Value::int);
        assert_eq!(Value::any_of(many()).as_symbol().map(|symbol| symbol.nature), Some(Nature::Finite));
        assert_eq!(Value::any_of(many().skip(1)).alternatives().len(), MAX_ALTERNATIVES);
        assert!(Value::any_of([Value::Client(Client::new(Library::RedisPy))].into_iter().chain(many())).holds_client());
    }

    #[test]
    fn a_choice_is_true_or_false_only_if_all_of_it_is() {
        let (empty, word) = (Value::text("", Span::default()), Value::text("a", Span::default()));
        assert_eq!(empty.clone().join(Value::None).truth(), Some(false));
        assert_eq!(word.clone().join(Value::int(1)).truth(), Some(true));
        assert_eq!(word.join(empty).truth(), None);
    }
}
