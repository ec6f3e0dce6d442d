//! The places where inference lost track, and why.

use crate::base::source::Span;
use crate::redis::pattern::Pattern;

#[derive(Clone, Debug)]
pub(crate) struct Gap {
    pub span: Span,
    pub cause: Cause,
    /// The keys that are known to reach it.
    pub keys: Vec<Pattern>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Cause {
    UnreadFile,
    UnreadScript,
    Failure,
    HandedClient,
    HandedKey,
    StoredKey,
    UnknownCommand,
    /// A command removes or expires a key that could not be named.
    UnknownCleanUp,
    Apart,
    Steps,
    CallDepth,
    Recursion,
    Commands,
    Callers,
    Holders,
    Subclasses,
    LongHelper,
    Sources,
    Nesting,
    Alternatives,
    LongText,
}

impl Gap {
    pub fn at(span: Span, cause: Cause) -> Self {
        Self { span, cause, keys: Vec::new() }
    }
}

impl Cause {
    /// What happened there.
    pub fn text(self) -> &'static str {
        match self {
            Cause::UnreadFile => "this file could not be read in full",
            Cause::UnreadScript => "the text of this script could not be found or parsed",
            Cause::Failure => "keylint failed while analysing this code",
            Cause::HandedClient => "a client is handed to code that cannot be followed",
            Cause::HandedKey => "a key is handed to code that cannot be followed",
            Cause::StoredKey => "a key's name is stored as a value, and may be read back",
            Cause::UnknownCommand => "the name of this command is not known",
            Cause::UnknownCleanUp => "this command removes or expires a key whose name is unknown",
            Cause::Apart => {
                "this long function was checked alone, so the order of its commands and its caller's is unknown"
            }
            Cause::Steps => "this was not followed, since its caller had used up its steps",
            Cause::CallDepth => "this call lies too deep in other calls to be followed",
            Cause::Recursion => "this call is recursive, and brings a new key",
            Cause::Commands => "too many commands come before this one in a single run",
            Cause::Callers => "this function's callers decide a key, but are too far from the command to be looked for",
            Cause::Holders => "this holds a client through too many other objects for its users to be looked for",
            Cause::Subclasses => "this class has too many subclasses to tell which one a call is made on",
            Cause::LongHelper => "the key comes from a function that is too long or too deep to follow",
            Cause::Sources => "part of the key is set in too many places to follow",
            Cause::Nesting => "part of the key comes through too long a chain of fields and callers",
            Cause::Alternatives => "the key, or part of it, has too many forms to list",
            Cause::LongText => "the key's text is too long or too deeply nested",
        }
    }

    /// What the author can do about it.
    pub fn remedy(self) -> &'static str {
        match self {
            Cause::UnreadFile => "mend the file, or list it under `exclude` in keylint.toml",
            Cause::UnreadScript => "keep the script in a string or a `.lua` file, or declare its keys under `[keys]`",
            Cause::Failure => "this is a bug in keylint; please report it",
            Cause::HandedClient | Cause::HandedKey => {
                "describe that function under `[wrappers]` in keylint.toml, or declare its keys under `[keys]`"
            }
            Cause::Apart => "give each key its TTL in the function that writes it",
            Cause::StoredKey => "name the key where it is used again, with a `keylint: key[pattern]` comment",
            Cause::UnknownCommand
            | Cause::Steps
            | Cause::CallDepth
            | Cause::Recursion
            | Cause::Commands
            | Cause::Callers
            | Cause::Holders
            | Cause::Subclasses => "declare the keys that it touches under `[keys]` in keylint.toml",
            Cause::UnknownCleanUp
            | Cause::LongHelper
            | Cause::Sources
            | Cause::Nesting
            | Cause::Alternatives
            | Cause::LongText => "name the key with a `keylint: key[pattern]` comment on the call",
        }
    }

    /// Much text looks like a key, so such a gap counts only once some key turns out to reach it.
    pub fn needs_key(self) -> bool {
        matches!(self, Cause::Recursion | Cause::HandedKey | Cause::StoredKey | Cause::UnknownCleanUp)
    }
}
