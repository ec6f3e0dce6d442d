//! What each Redis command does to its keys.

mod table;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum DataType {
    String,
    Hash,
    List,
    Set,
    Zset,
    Stream,
    Json,
}

#[derive(Debug)]
pub(crate) struct Command {
    pub name: &'static str,
    /// None for commands that work on any type, or on one that has no model.
    pub data_type: Option<DataType>,
    /// The name of its type, if that has no model.
    pub module_type: Option<&'static str>,
    /// What happens to the keys in its `key` and `keys` slots.
    pub effect: Effect,
    pub signature: Signature,
    /// The first Redis version that has it, as major and minor; (0, 0) if every supported one does.
    pub since: (u8, u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Effect {
    Read,
    /// Reads every element, or every element of a range.
    ReadAll,
    /// Creates or overwrites the key and clears its TTL.
    Replace,
    /// Creates the key or adds to it, and keeps its TTL.
    Write,
    /// Changes a key that exists, and creates none.
    Modify,
    /// Removes elements.
    Shrink,
    Delete,
    Expire,
    Persist,
    ExpireFields,
    /// Takes the value and the TTL of another key.
    Receive,
    /// Lists keys by a glob.
    Glob,
    /// Hands the key to a script.
    Script,
}

/// What an argument means. Client methods use the same slots in their own order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Slot {
    Key,
    /// A key with another effect than the command's own.
    OtherKey(Effect),
    /// How many of the following arguments are keys.
    KeyCount,
    /// Keys and values in turn.
    KeyPairs,
    /// A key, a path and a value in turn.
    Documents,
    /// Keys, then as many stream ids.
    Streams,
    Glob,
    Field,
    /// A value or a member.
    Value,
    /// Fields and values in turn.
    Pairs,
    /// Scores and members in turn, or a map from member to score.
    Scored,
    /// Longitude, latitude and member in turn.
    Located,
    /// What a counter goes up by.
    Amount,
    Ttl(TtlForm),
    Flag(Flags),
    /// A bound on a stream's length or on a range's size.
    Limit,
    Start,
    Stop,
    Script,
    /// The part of a document that is meant.
    Path,
    /// An argument of a script.
    Argument,
    /// Words such as `NX` or `EX 5`, or a client's object that stands for them.
    Options,
    Ignored,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum TtlForm {
    Seconds,
    Millis,
    AtSeconds,
    AtMillis,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub(crate) struct Flags: u32 {
        const NX = 1;
        const XX = 1 << 1;
        const GT = 1 << 2;
        const LT = 1 << 3;
        const GET = 1 << 4;
        const KEEPTTL = 1 << 5;
        const PERSIST = 1 << 6;
        /// MAXLEN, MINID, COUNT or LIMIT.
        const LIMITED = 1 << 7;
        const GROUP = 1 << 8;
        /// The range is the whole collection.
        const WHOLE = 1 << 9;
        /// Some options could not be read.
        const UNKNOWN = 1 << 10;
        /// The TTL is a point in time.
        const ABSTTL = 1 << 11;
        /// A stream is created if it is missing.
        const MKSTREAM = 1 << 12;
/// It writes only if the present value is, or is not, a given one.
const COMPARES = 1 << 13;
/// It says what a trim does to the references of consumer groups.
const REF_POLICY = 1 << 14;
const WITHSCORE = 1 << 15;
const NOVALUES = 1 << 16;
    }
}

/// Slots in order, each with whether it repeats.
#[derive(Debug)]
pub(crate) struct Signature(pub Vec<(Slot, bool)>);

/// A command by its name in any case.
pub(crate) fn find(name: &str) -> Option<&'static Command> {
    static BY_NAME: LazyLock<FxHashMap<&str, &Command>> =
        LazyLock::new(|| all().iter().map(|command| (command.name, command)).collect());
    BY_NAME.get(name).or_else(|| BY_NAME.get(name.to_ascii_uppercase().as_str())).copied()
}

pub(crate) fn all() -> &'static [Command] {
    static ALL: LazyLock<Vec<Command>> = LazyLock::new(table::commands);
    &ALL
}

impl DataType {
    pub fn name(self) -> &'static str {
        match self {
            DataType::String => "string",
            DataType::Hash => "hash",
            DataType::List => "list",
            DataType::Set => "set",
            DataType::Zset => "zset",
            DataType::Stream => "stream",
            DataType::Json => "json",
        }
    }

    pub fn reply_of_type(self) -> &'static str {
        if self == DataType::Json { "ReJSON-RL" } else { self.name() }
    }

    /// The name in a sentence.
    pub fn title(self) -> &'static str {
        match self {
            DataType::String => "String",
            DataType::Hash => "Hash",
            DataType::List => "List",
            DataType::Set => "Set",
            DataType::Zset => "Sorted Set",
            DataType::Stream => "Stream",
            DataType::Json => "JSON document",
        }
    }

    pub fn is_collection(self) -> bool {
        !matches!(self, DataType::String | DataType::Json)
    }
}

impl Effect {
    pub fn creates(self) -> bool {
        matches!(self, Effect::Replace | Effect::Write | Effect::Receive)
    }

    pub fn reads(self) -> bool {
        matches!(self, Effect::Read | Effect::ReadAll | Effect::Glob)
    }
}

impl Command {
    pub fn is_counter(&self) -> bool {
        ["INCR", "DECR", "HINCR"].iter().any(|stem| self.name.starts_with(stem))
    }

    /// Whether it blocks until a key has something to take.
    pub fn waits(&self) -> bool {
        self.name.starts_with('B') && (self.name.contains("POP") || self.name == "BLMOVE")
    }

    /// Whether a TTL in its arguments belongs to fields rather than to the key.
    pub fn ttl_is_per_field(&self) -> bool {
        self.data_type == Some(DataType::Hash)
    }
}

impl Signature {
    /// Reads slot names such as `key *value`, where a star marks a slot that repeats.
    pub fn parse(text: &str) -> Self {
        let slot = |word: &str| {
            let name = word.trim_start_matches('*');
            (Slot::named(name).unwrap_or_else(|| panic!("no slot is named `{name}`")), word.starts_with('*'))
        };
        Self(text.split_whitespace().map(slot).collect())
    }

    pub fn find(&self, wanted: impl Fn(Slot) -> bool) -> Option<Slot> {
        self.0.iter().map(|&(slot, _)| slot).find(|&slot| wanted(slot))
    }

    pub fn has(&self, wanted: Slot) -> bool {
        self.find(|slot| slot == wanted).is_some()
    }
}

impl Slot {
    pub fn named(name: &str) -> Option<Slot> {
        Some(match name {
            "key" => Slot::Key,
            "source" => Slot::OtherKey(Effect::Read),
            "store" => Slot::OtherKey(Effect::Replace),
            "into" => Slot::OtherKey(Effect::Write),
            "target" => Slot::OtherKey(Effect::Receive),
            "numkeys" => Slot::KeyCount,
            "keypairs" => Slot::KeyPairs,
            "documents" => Slot::Documents,
            "streams" => Slot::Streams,
            "glob" => Slot::Glob,
            "field" => Slot::Field,
            "value" => Slot::Value,
            "pairs" => Slot::Pairs,
            "scored" => Slot::Scored,
            "located" => Slot::Located,
            "amount" => Slot::Amount,
            "ex" => Slot::Ttl(TtlForm::Seconds),
            "px" => Slot::Ttl(TtlForm::Millis),
            "exat" => Slot::Ttl(TtlForm::AtSeconds),
            "pxat" => Slot::Ttl(TtlForm::AtMillis),
            "nx" => Slot::Flag(Flags::NX),
            "xx" => Slot::Flag(Flags::XX),
            "gt" => Slot::Flag(Flags::GT),
            "lt" => Slot::Flag(Flags::LT),
            "get" => Slot::Flag(Flags::GET),
            "keepttl" => Slot::Flag(Flags::KEEPTTL),
            "persist" => Slot::Flag(Flags::PERSIST),
            "absttl" => Slot::Flag(Flags::ABSTTL),
            "mkstream" => Slot::Flag(Flags::MKSTREAM),
            "nomkstream" => Slot::Flag(Flags::XX),
            "path" => Slot::Path,
            "limit" => Slot::Limit,
            "start" => Slot::Start,
            "stop" => Slot::Stop,
            "script" => Slot::Script,
            "argument" => Slot::Argument,
            "options" => Slot::Options,
            "_" => Slot::Ignored,
            _ => return None,
        })
    }

    pub fn holds_keys(self) -> bool {
        matches!(self, Slot::Key | Slot::OtherKey(_) | Slot::KeyPairs | Slot::Documents | Slot::Streams | Slot::Glob)
    }
}
