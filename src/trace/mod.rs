//! What inference finds: each use of a key, in the order and on the paths where it happens.

mod gap;
mod guesses;
mod instances;
mod moved;
mod paths;
mod template;

use std::sync::Arc;

use smallvec::SmallVec;

pub(crate) use self::gap::{Cause, Gap};
pub(crate) use self::guesses::Guesses;
pub(crate) use self::template::{Filling, Template};

use crate::base::Name;
use crate::base::source::Span;
use crate::clients::Library;
use crate::redis::commands::{Command, Effect, Flags, TtlForm};
use crate::redis::pattern::Hole;
use crate::redis::pattern::Pattern;

pub(crate) struct Inference {
    pub traces: Vec<Arc<Trace>>,
    pub gaps: Vec<Gap>,
    /// Keys that an object of the client removes again, as a lock does its own.
    pub released: Vec<Pattern>,
    /// The calls on the line that was asked about.
    pub sightings: Vec<Sighting>,
    pub guesses: &'static Guesses,
    pub libraries: Libraries,
}

/// What the libraries do that the project sets up.
#[derive(Default)]
pub(crate) struct Libraries {
    pub traces: Vec<Arc<Trace>>,
    pub faults: Vec<LibraryFault>,
    /// The titles of those whose keys are known, if only to be none.
    pub settled: Vec<&'static str>,
}

/// A setting with which a library keeps keys for ever, or one that it ignores.
pub(crate) struct LibraryFault {
    pub span: Span,
    /// Where the keys are made, and the identity of their pattern.
    pub write: Option<(Span, String)>,
    pub message: String,
    pub help: String,
    pub is_minor: bool,
}

/// What a method was called on.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Sighting {
    pub site: Span,
    pub method: Name,
    pub receiver: Receiver,
    /// Whether a client has a command of that name.
    pub may_be_command: bool,
}

#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Receiver {
    Client(Library),
    /// A class of the project, or an instance of it.
    Class(Name),
    /// Something from outside the project, by its path.
    Foreign(Name),
    /// Text, a number, a list, a map or a module.
    Plain,
    Unknown,
}

/// The accesses of one root: a module body, or a function that nothing in the project calls.
#[derive(Clone, Default)]
pub(crate) struct Trace {
    pub accesses: Vec<Access>,
    pub branches: Vec<Branch>,
    /// The calls that reach Redis and were not followed, so that accesses are missing.
    pub cuts: Vec<Gap>,
    /// The calls of whose replies only a slice is taken.
    pub sliced: Vec<u32>,
    pub instances: instances::Instances,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Branch {
    /// The arms that do not end in an error.
    pub live_arms: SmallVec<[u16; 8]>,
    /// For a loop, how often it runs if that is known.
    pub repeats: Option<Option<u64>>,
    /// The call whose reply decides it.
    pub reply: Option<u32>,
    /// Whether its first arm is taken when that very reply is false or empty.
    pub is_negated: bool,
    /// Whether its first arm is taken only when that reply is exactly 1.
    pub expects_one: bool,
    /// Earlier arms that are sure to lead to this branch's first arm.
    pub implied_by: Vec<Guard>,
    /// Whether its later arms handle errors of its first.
    pub catches: bool,
    /// Whether its condition asks about a cluster.
    pub tests_cluster: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Guard {
    pub branch: u32,
    pub arm: u16,
}

#[derive(Clone, Debug)]
pub(crate) struct Access {
    pub key: Pattern,
    pub effect: Effect,
    /// The call that the key's fixed text passes through first, else the client call.
    pub anchor: Span,
    /// The same without the literal values that were handed to the key's builder.
    pub family_anchor: Span,
    /// Where the key's fixed text is written.
    pub sources: Vec<Span>,
    /// None if all of its fixed text is its builder's own.
    pub template: Option<Arc<Template>>,
    /// The function of another package that gives the whole key, by which its uses can be told.
    pub builder: Option<Name>,
    /// The expression that gives the key, at the client call.
    pub key_span: Span,
    /// Whether the key depends on a parameter of the root.
    pub is_open: bool,
    /// The call whose reply the key is made from.
    pub reply: Option<u32>,
    /// Whether the key can have no other pattern here.
    pub is_certain: bool,
    /// No caller in the project gets here. Such an access can excuse a fault, and is never one.
    pub is_dormant: bool,
    pub call: Arc<Call>,
}

/// One command, shared by the accesses to each of its keys.
#[derive(Clone, Debug)]
pub(crate) struct Call {
    /// Its position in the trace.
    pub order: u32,
    pub command: &'static Command,
    pub library: Library,
    /// The title of the library that sends it, if the project only sets that library up.
    pub model: Option<&'static str>,
    /// The client method, or the command's name where the author wrote that.
    pub spelling: Name,
    /// From the method's name to the end of the call.
    pub site: Span,
    pub syntax: Option<Syntax>,
    /// The calls that lead here, outermost first.
    pub via: Vec<Span>,
    pub guards: Vec<Guard>,
    pub flags: Flags,
    pub ttl: Ttl,
    pub fields: Vec<Field>,
    pub values: Vec<Datum>,
    /// Whether it can be given several members or fields at once.
    pub takes_several: bool,
    /// The keys that go together in this one command, each with whether it stands for many.
    pub keys: Vec<(Pattern, bool)>,
    pub database: Option<Name>,
    /// A hash of the address that its client was given.
    pub address: Option<u64>,
    pub topology: Topology,
    pub batch: Option<Batch>,
    /// The invocation of the script that this call is in.
    pub script: Option<Span>,
    /// For a script's invocation, whether the script could be read.
    pub is_followed: bool,
    /// Whether a lock was taken earlier in the trace.
    pub is_locked: bool,
    /// The class whose method makes the call, and that class's furthest base in the project.
    pub class: Option<(Span, Span)>,
    /// The function that makes the call.
    pub function: Option<Span>,
}

/// What kind of server a client was made for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Topology {
    Unknown,
    Single,
    Cluster,
    /// The program chooses at run time.
    Either,
}

/// How a method call was written, which is what a fix needs.
#[derive(Clone, Debug)]
pub(crate) struct Syntax {
    pub whole: Span,
    /// Each argument's keyword, if it has one, and its value.
    pub arguments: Vec<(Option<Name>, Span)>,
    /// Whether its receiver is known to be the client itself: no guess, subclass or proxy.
    pub is_on_client: bool,
}

/// Commands that go to the server together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Batch {
    pub id: u64,
    pub is_atomic: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Ttl {
    #[default]
    None,
    /// A TTL parameter that was left at its default of none.
    Omitted,
    Given(GivenTtl),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct GivenTtl {
    /// How the server reads the number.
    pub form: TtlForm,
    /// What the program means by it.
    pub unit: Unit,
    pub number: Option<i64>,
    /// How long the key lives, if that is known or has a default.
    pub millis: Option<u64>,
    /// Equal for two uses of one value.
    pub id: u64,
    /// It is a string of digits.
    pub is_text: bool,
    /// It is configuration.
    pub is_setting: bool,
    /// It may be absent at run time.
    pub is_optional: bool,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Unit {
    #[default]
    Unknown,
    Seconds,
    Millis,
    AtSeconds,
    AtMillis,
    /// A typed length of time, such as a `timedelta`. Its number counts milliseconds.
    Duration,
    /// A typed point in time, such as a `datetime`.
    Moment,
}

#[derive(Clone, Debug)]
pub(crate) struct Field {
    pub name: Pattern,
    pub value: Option<Datum>,
    /// The command may go without it.
    pub is_optional: bool,
}

/// The format of a document that has been compressed, and has no members left to see.
pub(crate) const PACKED: &str = "a compressed document";

/// What is known about a value or a member.
#[derive(Clone, Debug, Default)]
pub(crate) struct Datum {
    pub bytes: Option<u64>,
    pub kind: Kind,
    /// The format of a serialised document, such as `JSON`.
    pub format: Option<&'static str>,
    /// Its text, if that is fixed.
    pub literal: Option<Name>,
    /// Whether that text is a word such as `true`.
    pub is_flag_word: bool,
    /// Whether it takes many values at run time.
    pub varies: bool,
    /// The run-time values that it is made of.
    pub parts: Vec<Hole>,
    pub taint: Option<Taint>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Kind {
    #[default]
    Unknown,
    Text,
    Int,
    Float,
    Flag,
}

/// The reply that a value was made from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Taint {
    pub call: u32,
    pub is_parsed: bool,
    /// It was added to, or a part of it was replaced.
    pub is_changed: bool,
}

impl Ttl {
    pub fn given(&self) -> Option<&GivenTtl> {
        if let Ttl::Given(given) = self { Some(given) } else { None }
    }
}

impl Access {
    /// The TTL that this access gives the whole key.
    pub fn key_ttl(&self) -> Option<&GivenTtl> {
        self.call.ttl.given().filter(|_| !self.call.command.ttl_is_per_field())
    }

    /// Whether it can give a TTL to a key that has none.
    pub fn sets_first_ttl(&self) -> bool {
        let only_later = self.effect == Effect::Expire && self.call.flags.intersects(Flags::GT | Flags::XX);
        self.key_ttl().is_some() && !only_later
    }

    pub fn creates(&self) -> bool {
        self.effect.creates() && !self.call.flags.contains(Flags::XX)
    }

    pub fn is(&self, command: &str) -> bool {
        self.call.command.name == command
    }
}

impl Call {
    /// The calls that lead here, outermost first, and then this one.
    pub fn route(&self) -> impl Iterator<Item = &Span> {
        self.via.iter().chain([&self.site])
    }

    /// Whether their clients were given different addresses, and so may well talk to different servers.
    pub fn may_be_elsewhere(&self, other: &Call) -> bool {
        self.address.zip(other.address).is_some_and(|(own, other)| own != other)
    }

    /// Whether the calls belong to different classes of one family, of which a program usually picks one.
    pub fn rivals(&self, other: &Call) -> bool {
        self.class.zip(other.class).is_some_and(|(own, other)| own.0 != other.0 && own.1 == other.1)
    }
}
