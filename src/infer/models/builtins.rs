//! The table that each language fills in, and the intrinsics that its names can mean.

use super::types::Types;
use crate::base::table::NameTable;
use crate::infer::domain::Ends;
use crate::ir::Operator;
use crate::trace::{Kind, Unit};

pub(crate) struct Builtins {
    /// A function of a module is written `module.name`, with only the last step of the module's path.
    pub functions: NameTable<Intrinsic>,
    /// Functions and methods that call one of their arguments on another thread, with the position of that argument.
    pub runners: NameTable<usize>,
    /// Methods that see all the alternatives of their receiver at once, none included.
    pub optional_methods: NameTable<OptionalMethod>,
    pub text_methods: NameTable<TextMethod>,
    pub list_methods: NameTable<ListMethod>,
    pub map_methods: NameTable<MapMethod>,
    pub symbol_methods: NameTable<SymbolMethod>,
    pub time_methods: NameTable<TimeMethod>,
    /// Methods of any value, which apply if no other does.
    pub other_methods: NameTable<OtherMethod>,
    pub attributes: NameTable<Attribute>,
    /// Names from outside that can be indexed.
    pub subscripts: NameTable<Subscript>,
    /// The classes that a value can be tested for.
    pub classes: NameTable<BuiltinClass>,
    pub types: Types,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Intrinsic {
    /// Gives the argument at this position, as far as keys go.
    Argument(usize),
    /// Gives its last argument, unless that is a function.
    LastArgument,
    /// Gives the argument at this position if that is a script file, which it only tidies.
    ScriptArgument(usize),
    /// Gives a value that depends on its arguments alone.
    Pure,
    Stringify,
    EmptyText,
    PercentFormat,
    Number(Kind),
    /// The least or the greatest of its arguments.
    Extreme,
    QuotientAndRemainder,
    Truth,
    IsInstance,
    IsCallable,
    ClassOf,
    GetAttribute,
    SetAttribute,
    /// Gives a changed copy of a record.
    Evolve,
    Partial,
    /// Gives the function from outside at this path, which is then called with the names of a tuple's items first.
    TupleClass(&'static str),
    /// Gives a list whose items have those names.
    NamedTuple,
    /// Gives a decorator that leaves a function as it is: the function from outside at this path.
    Decorator(&'static str),
    TypeVariable,
    /// Stands for what its argument returns.
    Lazy,
    /// The same, where the caller supplies the function's parameters and takes what it yields.
    Injected,
    /// Declares a field of a record, and stands for its default.
    Field,
    /// Reads a setting by name, with an optional default.
    Setting,
    Collection(CollectionFunction),
    Clock(Reading),
    /// A length of time from amounts by keyword, or in the order of days, seconds and smaller units.
    DurationOfParts,
    /// A length of time in the unit that the function is named after.
    DurationInUnit,
    /// A new id, with the name of its placeholder.
    Id(&'static str, IdLength),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum CollectionFunction {
    Length,
    Range,
    EmptyList,
    EmptyMap,
    /// A list of the items of its argument.
    ListOf,
    ListOfArguments,
    /// The items of a list between two positions that count from 1.
    Unpack,
    /// A map of its keyword arguments, and of the pairs of the others.
    MapOfArguments,
    MapOfPairs,
    AnyItem,
    /// Calls its first argument on each item of its second.
    Map,
    /// Some of the items of the argument at this position.
    Filter(usize),
    Chunks,
    Zip,
    /// Numbers the items, from its second argument or 0.
    Enumerate,
    /// The pairs of a map, or else as `NumberedItems`.
    Pairs,
    /// Numbers the items from 1.
    NumberedItems,
    Chain,
    Flatten,
    /// Calls this method of its first argument with its last.
    Insert(&'static str),
    /// Joins the items of its first argument with its second.
    Join,
}

/// What a clock gives.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Reading {
    pub unit: Unit,
    pub kind: Kind,
    pub digits: Option<u64>,
}

impl Reading {
    pub const MOMENT: Self = Self { unit: Unit::Moment, ..Self::OPAQUE };
    pub const OPAQUE: Self = Self { unit: Unit::Unknown, kind: Kind::Unknown, digits: None };
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum IdLength {
    Fixed(u64),
    /// Its argument counts random bytes, and it writes this many bits of them in each character.
    BitsPerCharacter(u64),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum OptionalMethod {
    /// With this many arguments.
    Unwrap(usize),
    /// Leaves a none as it is.
    Convert,
    IsPresent,
    IsAbsent,
    /// Any call may fail, so this is never certain.
    HasFailed,
    OrDefault,
    Or,
    MapOr,
    AndThen,
    /// Unless the receiver is a list.
    Map,
    Filter,
    /// On a flag.
    Then,
    Initialise,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum TextMethod {
    Format,
    FormatFromMap,
    Join,
    Lower,
    Upper,
    Replace,
    Trim(Ends),
    StartsWith,
    IsEmpty,
    Split,
    Characters,
    /// Adds to a local in place.
    Append,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ListMethod {
    Push,
    /// At a position, or as `Push` with one argument.
    Insert,
    Extend,
    /// The same, but a text is one item.
    ExtendWithBytes,
    /// Takes some items out, and gives one.
    Remove,
    Join,
    Concatenate,
    Map,
    FlatMap,
    Fold,
    Flatten,
    Filter,
    /// Gives the same items in some order.
    Reorder,
    Chain,
    Zip,
    Enumerate,
    Chunks,
    /// Gives an item, or none.
    Find,
    /// Gives an item, as entering a generator's scope does.
    Enter,
    /// Gives the keys in one page of a scan.
    Results,
    Length,
    IsEmpty,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum MapMethod {
    Get,
    GetToChange,
    Remove,
    GetOrInsert,
    Insert,
    Entry,
    Update,
    Copy,
    Contains,
    Length,
    View(View),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum View {
    Keys,
    Values,
    Pairs,
}

/// A method of a value whose type is not known.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum SymbolMethod {
    View(View),
    Iterate,
    Chunks,
    Characters,
    /// An item by key, with an optional fallback.
    Get,
    /// An item of a declared collection.
    Next,
    /// Changes case or white space, and so gives the same text as far as keys go.
    Normalise,
    Replace,
    StartsWith,
    Split,
    /// The receiver is the list.
    JoinWith,
    /// The receiver is the separator.
    JoinItems,
    Format,
    /// Gives its argument as text, if its receiver is a buffer for that, as those of itoa and ryu are.
    SpellNumber,
    Digest,
    /// The digest as bytes, which are half as many as its hexadecimal digits.
    RawDigest,
    UuidDigits,
    Parse,
    Length,
    /// Gives the fields of a record as a map.
    AsMap,
    /// Takes a lock, and gives no guard.
    Acquire,
    /// Takes a lock, and gives what it guards.
    Lock,
    /// The same if it has no argument; otherwise it is output.
    LockToWrite,
    Enter,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum TimeMethod {
    Seconds,
    Millis,
    TimestampInSeconds,
    TimestampInMillis,
    /// The time between its receiver and its argument or now. The epoch is the constant whose name ends in this.
    Since(&'static str),
    AsDate,
    /// The same, if its receiver is known to be a point in time.
    Format,
    Arithmetic(Operator),
    Clamp,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum OtherMethod {
    Stringify,
    /// Gives its receiver, as far as keys go.
    Same,
    /// The same, and an instance has it without declaring it.
    Conversion,
    /// With no argument, gives what a lock or a cell holds.
    Held,
    /// Gives its receiver; with keywords, a changed copy.
    Copy,
    /// With keywords, gives a changed copy.
    Evolve,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Attribute {
    /// The function behind a method.
    Function,
    /// The name of a function or class.
    Name,
    Class,
    ScriptDigest,
    /// What a member of an enum stands for.
    Value,
    /// The seconds of a length of time, without its days.
    SecondsOfDay,
    UuidDigits,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Subscript {
    Environment,
    DjangoCaches,
    /// A type that stands for any of its arguments.
    Union,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum BuiltinClass {
    Text,
    Bytes,
    Int,
    Map,
    /// Some other class that no text is of.
    Other,
}
