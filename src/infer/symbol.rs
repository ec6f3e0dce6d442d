//! A value that is only known by what can be said about it.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use rustc_hash::FxHasher;

use super::value::{ItemId, Value};
use super::{Kind, Taint, Unit};
use crate::base::Name;
use crate::ir::Type;
use crate::redis::pattern::Nature;

#[derive(Clone, Default)]
pub(super) struct Symbol {
    /// Equal for symbols that stand for one run-time value.
    pub id: u64,
    pub name: Name,
    /// Whether the name is the author's, rather than a stand-in that an assignment should replace.
    pub is_named: bool,
    pub origin: Origin,
    pub nature: Nature,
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
    /// It depends on a parameter of the root.
    pub is_input: bool,
    pub is_wide: bool,
    /// It is any one of a map's values, so it may well be a scalar.
    pub is_item: bool,
}

/// Where to look when more needs to be known about a symbol.
#[derive(Clone, Default)]
pub(super) enum Origin {
    #[default]
    Unknown,
    /// Whatever the function's callers pass, when they construct this class if one is given.
    Parameter(ItemId, usize, Option<ItemId>),
    /// A field of an instance of one of these classes.
    Field(Rc<[ItemId]>, Name),
    Attribute(Rc<Symbol>, Name),
    Element(Rc<Symbol>),
    /// Made by this function or class from outside the project.
    Foreign(Name),
    /// The result of a call that has been put off.
    Pending(Rc<super::pending::Pending>),
    /// The digest of a text, which may be a script.
    DigestOf(Value),
}

pub(super) fn hash(parts: impl Hash) -> u64 {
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
            symbol.is_input |= operand.is_input();
            symbol.taint = symbol.taint.or_else(|| operand.taint());
            if let Some(nature) = operand.nature() {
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
        let (taint, is_input, owner) = (self.taint, self.is_input, self.owner);
        Symbol { nature, taint, is_input, owner, ..Symbol::new(hash((self.id, step)), name) }
    }

    pub fn of_kind(self, kind: Kind) -> Self {
        Symbol { kind, ..self }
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
