//! Every budget of inference, and why it is there. `docs/inference.md` says what passing one does.

// Steps. One step is one expression evaluated, or one part of a key unfolded.

/// After this many, a root follows only the calls that can give it new keys, so that it does not run the whole program.
pub(super) const ROOT_STEPS: u64 = 4_000;
/// After this many it follows no call and unrolls no loop.
pub(super) const MAX_ROOT_STEPS: u64 = 1_000_000;
/// The same two for a run that only looks for a value, of which one root can start hundreds.
pub(super) const LOOKUP_STEPS: u64 = 400;
pub(super) const MAX_LOOKUP_STEPS: u64 = 2_000;
/// After this many, any run is abandoned.
pub(super) const MAX_RUN_STEPS: u64 = 2_000_000;
/// Copying this many entries of a list counts as a step.
pub(super) const ENTRIES_PER_STEP: usize = 8;
/// An analysis that takes no more feels instant, so an editor needs no provisional answer first.
pub(super) const INSTANT_STEPS: u64 = 20_000;

// Threads.

/// Helpers are started once a round has this many roots. Fewer take less time than a helper's own lookups would.
pub(super) const ROOTS_WORTH_THREADS: usize = 64;
/// Each thread repeats lookups and keeps its own answers, so more would cost more time and memory than they save.
pub(super) const MAX_THREADS: usize = 8;

// Calls.

/// Deeper calls are not followed. Recursion is caught sooner; this bounds the stack on long chains.
pub(super) const MAX_CALL_DEPTH: usize = 64;
/// Proxies can hand a call round in a circle without entering any function.
pub(super) const MAX_OPEN_CALLS: u32 = 256;
/// Looking up one value can need another. This bounds the stack on long chains of them.
pub(super) const MAX_NESTED_QUERIES: usize = 64;
/// Each lookup in a cycle is worked out afresh from its own start, which is quadratic. The lookups of a larger cycle
/// keep what the first of them found.
pub(super) const MAX_CYCLE: usize = 100;
/// A loop over at most this many known items runs once for each. A longer one would multiply its accesses.
pub(super) const MAX_UNROLLED: usize = 12;

// Which calls are followed.

/// A function that reaches Redis through others and takes more is heavy. It is checked alone, and is followed only by
/// callers that give it a key or a TTL.
pub(super) const HEAVY_STEPS: u64 = 600;
/// A function that only computes a value is followed at once if it has at most this many nodes,
pub(super) const TINY_HELPER_NODES: u32 = 30;
/// or this many near Redis code,
pub(super) const NEAR_HELPER_NODES: u32 = 120;
/// or this many if it shows signs of making a key. A longer one is put off until a key or a TTL needs its result.
pub(super) const KEY_HELPER_NODES: u32 = 500;
/// The same for a constructor near Redis code, which may set a prefix or a client among many other fields.
pub(super) const CONSTRUCTOR_NODES: u32 = 2_000;
/// Once such functions have taken this many steps within one another, those that they call are put off too.
pub(super) const HELPER_STEPS: u64 = 500;
/// Arguments are compared this deep to tell whether they are new. Keys are passed at the top, or in a list.
pub(super) const FINGERPRINT_DEPTH: u8 = 2;
/// Only so many items of a list are compared, since later ones are usually like the first.
pub(super) const FINGERPRINT_ITEMS: usize = 8;

// Discovery.

/// The search goes through this many objects that hold one another, and at last a client. Further out lies the whole
/// application.
pub(super) const MAX_HOPS: u8 = 6;
/// Past the last hop, the callers of a function that is given its key are still looked for if it has at most this many
/// nodes. It is then a mere wrapper, and not the application's logic.
pub(super) const WRAPPER_NODES: u32 = 60;
/// Where a key lies inside an argument, such as a request or a map of options, so many levels of callers are looked for.
/// Such arguments are handed all through an application.
pub(super) const MAX_INDIRECT_CALLERS: u8 = 2;
/// Where callers can add only detail, the search starts this near to its end.
pub(super) const LAST_HOPS: u8 = MAX_HOPS - 1;
/// A class that more files mention is a model that everything uses, and one member does not make it a carrier.
pub(super) const POPULAR_FILES: usize = 24;
/// A member that at most this many files mention is looked for in all of them, whatever the receiver.
pub(super) const RARE_FILES: usize = 24;
/// The same for a long name, which is unlikely to mean anything else.
pub(super) const SPECIFIC_FILES: usize = 200;

// Fields, parameters and classes.

/// A receiver is looked for through this many fields that hold one another. Every method call pays for this.
pub(super) const FIELDS_IN_A_ROW: usize = 3;
/// With more constructions of a class, a field is taken to be anything, since each must be run.
pub(super) const MAX_CONSTRUCTIONS: usize = 500;
/// The same for the callers of another function. This concerns only a parameter that is stored, to be part of a key
/// later. One that goes straight into a key is followed from every caller.
pub(super) const MAX_CALLERS: usize = 20;
/// With more ids or numbers from its callers or from a list, a value is one placeholder and not a pattern for each.
pub(super) const MAX_PASSED_VALUES: usize = 24;
/// A survey notes the calls of its function and of what that calls, such as a constructor calling its base.
pub(super) const NOTED_CALL_DEPTH: usize = 2;
/// A class with more descendants is taken alone: it is a base for everything, and says little.
pub(super) const MAX_FAMILY: usize = 256;
/// The subclasses of a class that more files mention are looked for only if it has to do with Redis.
pub(super) const MAX_FILES_WITH_SUBCLASSES: usize = 32;
/// An enum with more members is one placeholder, not a pattern for each.
pub(super) const MAX_ENUM_ALTERNATIVES: usize = 8;

// Values.

/// More widen to an unknown value, since every operation runs once for each.
pub(super) const MAX_ALTERNATIVES: usize = 256;
/// The later entries of a longer list or map are merged into one, since loops can double a list.
pub(super) const MAX_ENTRIES: usize = 1024;
/// A text with more widens to unknown. A script has a part for each escape, so this is far above any key.
pub(super) const MAX_TEXT_PARTS: usize = 600;
/// The same for its fixed text, which can also be doubled in a loop.
pub(super) const MAX_TEXT_BYTES: usize = 1 << 20;
/// Of a longer text that is made by repeating another, only the length matters.
pub(super) const MAX_REPEATED_TEXT: i64 = 256;
/// A number is padded to at most this width, whatever a format asks for.
pub(super) const MAX_PADDING: u16 = 64;
/// Splitting a text gives at most so many parts. Keys have far fewer.
pub(super) const MAX_SPLIT_PARTS: usize = 64;
/// Neighbouring literals are merged up to this length. Longer ones are code, and must keep their exact places.
pub(super) const MAX_MERGED_LITERAL: usize = 80;
/// A joined list with this many optional items gives a text for each combination, of which there are 2 to that power.
pub(super) const MAX_OPTIONAL_ITEMS: usize = 4;
/// A range this short is a fixed set of values, such as shard numbers.
pub(super) const MAX_FINITE: u64 = 16;
/// A slice of an id this short names a bucket of ids.
pub(super) const MAX_BUCKET_CHARACTERS: u64 = 4;
/// What a value depends on is looked for this deep in it, since values can hold themselves.
pub(super) const SEARCH_DEPTH: u8 = 3;
/// The same where only a list of texts or of pairs matters.
pub(super) const SHALLOW_DEPTH: u8 = 2;
/// Only so many entries or fields are searched at each depth, since every operation asks.
pub(super) const SEARCH_WIDTH: usize = 16;

// Commands and keys.

/// A root records no more, since rules compare the accesses of a trace with each other.
pub(super) const MAX_ACCESSES: usize = 20_000;
/// Later words of a command are dropped. One list cannot give so many, so they come from lists within lists.
pub(super) const MAX_COMMAND_WORDS: usize = 2 * MAX_ENTRIES + 8;
/// An options object keeps this many. No command has more, but a loop could add them for ever.
pub(super) const MAX_OPTION_WORDS: usize = 32;
/// Lists in an argument are flattened this deep. Clients accept no more, and a list can hold itself.
pub(super) const MAX_ARGUMENT_NESTING: usize = 3;
/// A larger count of keys is cut to this, so that arithmetic on it cannot overflow.
pub(super) const MAX_KEY_COUNT: i64 = 1 << 20;
/// A script is followed through this many digests, handles and fragments, which can refer to each other.
pub(super) const MAX_SCRIPT_NESTING: usize = 4;
/// An argument is searched this deep for a key's text, to find the call that supplied it.
pub(super) const MAX_SUPPLY_DEPTH: usize = 4;
/// Where the alternatives of two parts would multiply to more patterns, the later part becomes a placeholder.
pub(super) const MAX_PATTERNS: usize = 24;
/// A key is unfolded through this many texts within texts, since a field can be built from itself.
pub(super) const MAX_KEY_DEPTH: usize = 6;
/// A text with more parts is no key.
pub(super) const MAX_KEY_PARTS: usize = 64;
/// Nor is one with more fixed text. This also bounds the cost of comparing two keys.
pub(super) const MAX_KEY_BYTES: u64 = 2048;
/// Of a longer stored value only the length is kept, since rules look only at flags and numbers.
pub(super) const MAX_LITERAL_BYTES: usize = 256;
/// So many of the run-time parts of a stored value are described. A member has few, and a document does not need them.
pub(super) const MAX_VALUE_PARTS: usize = 4;
