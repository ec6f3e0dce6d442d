//! A value that is only known by what can be said about it.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use rustc_hash::FxHasher;

use super::call::DeferredCall;
use super::value::{Dependence, Value};
use crate::base::Name;
use crate::infer::guess;
use crate::ir::{ItemId, Type};
use crate::redis::pattern::Nature;
use crate::redis::pattern::Source;
use crate::trace::{Cause, Kind, Taint, Unit};

/// A set of a function's parameters, with a bit for each position. The last bit stands for all later ones too.
pub(crate) type Inputs = u32;

pub(crate) fn input_at(position: usize) -> Inputs {
    1 << position.min(Inputs::BITS as usize - 1)
}

#[derive(Clone, Default)]
pub(crate) struct Symbol {
    /// Equal for symbols that stand for one run-time value.
    pub id: u64,
    pub name: Name,
    /// Whether the name is the author's, rather than a stand-in that an assignment should replace.
    pub is_named: bool,
    pub origin: Origin,
    pub nature: Nature,
    pub source: Option<Source>,
    pub kind: Kind,
    pub unit: Unit,
    /// Inclusive.
    pub range: Option<(i64, i64)>,
    /// The lower end of a range whose upper end is not known.
    pub least: Option<u16>,
    pub bytes: Option<u64>,
    pub count: Option<u64>,
    pub format: Option<&'static str>,
    pub taint: Option<Taint>,
    /// The value that it has unless someone says otherwise.
    pub default: Option<Value>,
    /// The id of the instance that holds it, if one does.
    pub owner: Option<u64>,
    /// A declared class or collection type, and the item in which its names are to be looked up.
    pub declared: Option<Rc<(Type, ItemId)>>,
    /// The parameters of the root that it depends on.
    pub inputs: Inputs,
    /// It is one of them as a whole, or an item of one that is a list.
    pub is_parameter: bool,
    /// It is certainly not none.
    pub is_present: bool,
    pub is_wide: bool,
    /// It is any one of a map's values, so it may well be a scalar.
    pub is_item: bool,
    /// It is a list of the pieces of one text.
    pub is_pieces: bool,
    /// The limit that keeps it unknown. It becomes a gap if the symbol ends up in a key.
    pub cut: Option<Cause>,
}

/// Where to look when more needs to be known about a symbol.
#[derive(Clone, Default)]
pub(crate) enum Origin {
    #[default]
    Unknown,
    /// Whatever the function's callers pass, when they construct this class if one is given.
    Parameter(ItemId, usize, Option<ItemId>),
    /// A field of an instance of one of these classes.
    Field(Rc<[ItemId]>, Name),
    /// What the functions of a file assign to one of its names.
    Global(ItemId, Name),
    Attribute(Rc<Symbol>, Name),
    Element(Rc<Symbol>),
    /// Made by this function or class from outside the project.
    Foreign(Name),
    /// The result of a call that has been put off.
    Deferred(Rc<DeferredCall>),
    /// The same for a long call, which is made only for the sake of a key or a TTL.
    PutOff(Rc<DeferredCall>),
    /// The digest of a text, which may be a script.
    DigestOf(Value),
}

pub(crate) fn hash(parts: impl Hash) -> u64 {
    let mut hasher = FxHasher::default();
    parts.hash(&mut hasher);
    // Fx alone maps small inputs to small outputs, which then collide when they are combined again.
    (hasher.finish() ^ 0x5bd1_e995).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29)
}

impl Symbol {
    pub fn new(id: u64, name: &str) -> Self {
        Self { id, name: name.into(), ..Self::default() }
    }

    /// The result of a pure operation. It keeps what its operands depend on.
    pub fn derived<'v>(operation: &str, operands: impl IntoIterator<Item = &'v Value>) -> Self {
        let mut symbol = Symbol::new(hash(operation), operation);
        let (mut is_fresh, mut shared) = (None, None);
        for operand in operands {
            symbol.id = hash((symbol.id, operand.identity()));
            let Dependence { inputs, taint, nature } = operand.dependence();
            symbol.inputs |= inputs;
            symbol.source = symbol.source.or_else(|| operand.as_symbol()?.source);
            symbol.taint = symbol.taint.or(taint);
            if let Some(nature) = nature {
                is_fresh = is_fresh.or(matches!(nature, Nature::Random | Nature::Clock).then_some(nature));
                shared = Some(if shared.is_none_or(|shared| shared == nature) { nature } else { Nature::Varying });
            }
        }
        let lasting = shared.filter(|nature| matches!(nature, Nature::Config | Nature::RecordField));
        Symbol { nature: is_fresh.or(lasting).unwrap_or_default(), ..symbol }
    }

    /// Something reached through this symbol, such as an attribute or an item.
    pub fn part(&self, step: impl Hash, name: &str) -> Self {
        let nature = match self.nature {
            Nature::Config | Nature::Clock | Nature::Random | Nature::RecordField => self.nature,
            _ => Nature::Varying,
        };
        let (taint, inputs, owner) = (self.taint, self.inputs, self.owner);
        Symbol {
            nature,
            source: self.source.or_else(|| guess::is_input(&self.name).then_some(Source::Input)),
            taint,
            inputs,
            owner,
            cut: self.cut.filter(|&cause| cause == Cause::LongHelper),
            ..Symbol::new(hash((self.id, step)), name)
        }
    }

    pub fn of_kind(self, kind: Kind) -> Self {
        Symbol { kind, ..self }
    }

    pub fn is_positive(&self) -> bool {
        self.is_present && self.least.is_some_and(|least| least > 0)
    }

    /// Whether looking at constructions and callers could say more about it.
    pub fn is_traceable(&self) -> bool {
        match &self.origin {
            Origin::Field(..) | Origin::Parameter(..) => true,
            Origin::Attribute(parent, _) | Origin::Element(parent) => parent.is_traceable(),
            _ => false,
        }
    }

    /// The outside function or class that it comes from, with the attributes that were read on the way.
    pub fn foreign_path(&self) -> Option<String> {
        match &self.origin {
            Origin::Foreign(path) => Some(path.to_string()),
            Origin::Attribute(parent, name) => Some(format!("{}.{name}", parent.foreign_path()?)),
            _ => None,
        }
    }

    /// The length of a typical value as text.
    pub fn text_bytes(&self) -> Option<u64> {
        let middle = |(low, high): (i64, i64)| (low / 2 + high / 2 + 1).min(high).to_string().len() as u64;
        self.bytes.or(self.range.map(middle))
    }
}

impl From<Symbol> for Value {
    fn from(symbol: Symbol) -> Self {
        Value::Symbol(Rc::new(symbol))
    }
}

/// Equal for symbols that come from one place, whichever instance holds them.
pub(crate) fn origin_key(symbol: &Symbol) -> u64 {
    match &symbol.origin {
        Origin::Field(classes, name) => hash((classes, name)),
        Origin::Parameter(function, position, class) => hash((function, position, class)),
        Origin::Attribute(parent, name) => hash((origin_key(parent), name)),
        Origin::Element(parent) => hash((origin_key(parent), "element")),
        _ => symbol.id,
    }
}

/// Something outside the project, used as a value. A constant or a setting there is fixed for a deployment.
pub(crate) fn external_symbol(path: &Name) -> Symbol {
    let mut steps = path.rsplit('.');
    let (name, owner) = (steps.next().unwrap_or_default(), steps.next().unwrap_or_default());
    let is_fixed = !name.contains(char::is_lowercase)
        || path.starts_with("os.environ")
        || path.split('.').any(guess::holds_settings);
    let nature = if is_fixed { Nature::Config } else { Nature::Varying };
    Symbol {
        nature,
        is_named: true,
        origin: Origin::Foreign(path.clone()),
        ..Symbol::new(hash(path), &guess::attribute_name(owner, name))
    }
}

pub(crate) fn setting(name: &str, default: Option<&Value>) -> Value {
    let default = default
        .filter(|default| !default.is_absent())
        .map(|it| it.as_symbol().and_then(|it| it.default.clone()).unwrap_or_else(|| it.clone()));
    Symbol { nature: Nature::Config, is_named: true, default, ..Symbol::new(hash(("setting", name)), name) }.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(nature: Nature, id: u64) -> Value {
        Symbol { nature, ..Symbol::new(id, "x") }.into()
    }

    #[test]
    fn one_operation_on_the_same_values_gives_the_same_symbol() {
        let (a, b) = (of(Nature::Varying, 1), of(Nature::Varying, 2));
        assert_eq!(Symbol::derived("f", [&a]).id, Symbol::derived("f", [&a]).id);
        assert_ne!(Symbol::derived("f", [&a]).id, Symbol::derived("f", [&b]).id);
        assert_ne!(Symbol::derived("f", [&a]).id, Symbol::derived("g", [&a]).id);
    }

    #[test]
    fn a_result_is_a_setting_only_if_all_its_operands_are_and_is_fresh_if_any_is() {
        let nature = |a, b| Symbol::derived("f", [&of(a, 1), &of(b, 2), &Value::int(3)]).nature;
        assert_eq!(nature(Nature::Config, Nature::Config), Nature::Config);
        assert_eq!(nature(Nature::Config, Nature::Varying), Nature::Varying);
        assert_eq!(nature(Nature::Config, Nature::Random), Nature::Random);
    }
}
