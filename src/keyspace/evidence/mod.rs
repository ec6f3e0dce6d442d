//! What the verdicts on a key rest on. It is worked out once, and rules only ask it.

mod clean_up;
mod contradiction;
mod gaps;
mod growth;
mod population;
mod purpose;
mod runs;
mod unused_ttl;

use rustc_hash::FxHashMap;

pub(crate) use self::clean_up::CleanUp;
pub(crate) use self::contradiction::prefixed_again;
pub(crate) use self::growth::Growth;
pub(crate) use self::population::Count;
pub(crate) use self::purpose::Purpose;
pub(super) use self::runs::Callers;
pub(crate) use self::runs::Runs;
use super::{Key, Keyspace, Use};
use crate::base::source::Span;
use crate::index::Program;
use crate::project::config::Config;
use crate::project::schema::Schema;
use crate::redis::commands::{Effect, Flags};
use crate::trace::{Guesses, Ttl};

#[derive(Default)]
pub(crate) struct Evidence {
    /// How many keys the family has.
    pub keys: Count,
    /// How many elements each of them holds.
    pub elements: Count,
    /// None unless writes add ever more elements to it.
    pub growth: Option<Growth>,
    /// Whether code that was followed may give it a TTL.
    pub may_expire: bool,
    pub clean_up: CleanUp,
    /// How the project shows that a key which does not expire was meant to.
    pub contradiction: Option<Reason>,
    /// Whether that is a TTL which is never used, and so cannot be behind a gap either.
    pub has_unused_ttl: bool,
    pub purpose: Purpose,
    /// Whether its store's being a database says nothing about it.
    pub is_no_record: bool,
}

/// One fact, and the place that shows it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Reason {
    pub span: Span,
    pub message: String,
}

/// All that evidence is drawn from.
#[derive(Clone, Copy)]
struct Sources<'a> {
    keyspace: &'a Keyspace,
    by_identity: &'a FxHashMap<String, Vec<&'a Key>>,
    program: &'a Program,
    config: &'a Config,
    schema: &'a Schema,
    guesses: &'a Guesses,
}

impl<'a> Sources<'a> {
    fn keys_named(self, identity: &str) -> impl Iterator<Item = &'a Key> + use<'a> {
        self.by_identity.get(identity).into_iter().flatten().copied()
    }
}

impl Reason {
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self { span, message: message.into() }
    }
}

impl Keyspace {
    /// It must be done again when counts change.
    pub fn weigh(&mut self, program: &Program, config: &Config, schema: &Schema, guesses: &Guesses) {
        let mut by_identity = FxHashMap::<_, Vec<_>>::default();
        self.keys.iter().for_each(|key| by_identity.entry(key.pattern.identity()).or_default().push(key));
        let sources = Sources { keyspace: self, by_identity: &by_identity, program, config, schema, guesses };
        let (stores, wrappers) = (purpose::Stores::of(sources), contradiction::Wrappers::of(self));
        let weigh = |key: &Key| {
            let (may_expire, clean_up) = (may_expire(key, self), CleanUp::of(key, sources));
            let (keys, purpose) = (Count::of_keys(key, sources), stores.purpose_of(key, sources));
            // A few lasting keys beside many that expire are usual, so they are not held against a habit.
            let habits =
                Some(&wrappers).filter(|_| keys.is_large() != Some(false) && !matches!(purpose, Purpose::Kept(_)));
            let unused_ttl = (!may_expire).then(|| unused_ttl::find(key, sources)).flatten();
            let other_reason = || (!may_expire).then(|| contradiction::find(key, &clean_up, habits, sources)).flatten();
            Evidence {
                has_unused_ttl: unused_ttl.is_some(),
                keys,
                elements: growth::elements_of(key, key.writers(), sources),
                growth: Growth::of(key, &clean_up, sources),
                contradiction: unused_ttl.or_else(other_reason),
                is_no_record: matches!(purpose, Purpose::Database(_)) && purpose::is_no_record(key, sources),
                purpose,
                may_expire,
                clean_up,
            }
        };
        let found: Vec<_> = self.keys.iter().chain(&self.nameless).map(weigh).collect();
        self.keys.iter_mut().chain(&mut self.nameless).zip(found).for_each(|(key, evidence)| key.evidence = evidence);
    }

    /// Whether a TTL parameter is one that no caller binds, and so an option that a library offers its users.
    pub fn is_ttl_offered(&self, it: &Use) -> bool {
        it.call.ttl == Ttl::Omitted && !self.timed_sites.contains(&it.call.site)
    }
}

fn may_expire(key: &Key, keyspace: &Keyspace) -> bool {
    let is_unknown = |it: &Use| !it.effect.reads() && it.call.flags.contains(Flags::UNKNOWN);
    key.lifetime.expires()
        || key.is_released
        || key.fields.iter().any(|field| field.expires)
        || key.uses.iter().any(|it| is_unknown(it) || keyspace.is_ttl_offered(it) || it.effect == Effect::Receive)
}
