//! The part of Lua's standard library that a server gives to scripts.

use super::builtins::{Builtins, CollectionFunction, Intrinsic, ListMethod, SymbolMethod, TextMethod};
use super::types::Types;
use crate::base::table::NameTable;
use crate::trace::Kind;

pub(super) static BUILTINS: Builtins = Builtins {
    functions: NameTable::new(&[
        ("tostring", Intrinsic::Stringify),
        ("tonumber", Intrinsic::Number(Kind::Unknown)),
        ("math.floor math.ceil", Intrinsic::Number(Kind::Int)),
        ("math.min math.max", Intrinsic::Extreme),
        ("string.format", Intrinsic::PercentFormat),
        ("string.rep", Intrinsic::Pure),
        // The front end writes `#list` and a counting loop with these two.
        ("len", Intrinsic::Collection(CollectionFunction::Length)),
        ("range", Intrinsic::Collection(CollectionFunction::Range)),
        ("unpack table.unpack", Intrinsic::Collection(CollectionFunction::Unpack)),
        ("unpack table.unpack", Intrinsic::Collection(CollectionFunction::ListOf)),
        ("next", Intrinsic::Collection(CollectionFunction::AnyItem)),
        ("pairs", Intrinsic::Collection(CollectionFunction::Pairs)),
        ("ipairs", Intrinsic::Collection(CollectionFunction::NumberedItems)),
        ("table.insert", Intrinsic::Collection(CollectionFunction::Insert("append"))),
        ("table.concat", Intrinsic::Collection(CollectionFunction::Join)),
    ]),
    runners: NameTable::new(&[]),
    optional_methods: NameTable::new(&[]),
    text_methods: NameTable::new(&[
        ("format", TextMethod::Format),
        ("lower", TextMethod::Lower),
        ("upper", TextMethod::Upper),
    ]),
    list_methods: NameTable::new(&[("append", ListMethod::Push)]),
    map_methods: NameTable::new(&[]),
    symbol_methods: NameTable::new(&[("lower upper", SymbolMethod::Normalise), ("len", SymbolMethod::Length)]),
    time_methods: NameTable::new(&[]),
    other_methods: NameTable::new(&[]),
    attributes: NameTable::new(&[]),
    subscripts: NameTable::new(&[]),
    classes: NameTable::new(&[]),
    types: Types {
        shapes: NameTable::new(&[]),
        wrappers: NameTable::new(&[]),
        named: NameTable::new(&[]),
        byte: None,
        enum_base: None,
        map_base: None,
        pooled: &[],
        conversion: None,
    },
};
