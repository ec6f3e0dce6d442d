//! What a store and a key are for.

use std::collections::BTreeSet;

use super::{Reason, Sources};
use crate::base::source::Span;
use crate::keyspace::{Key, Use};
use crate::libraries;
use crate::project::schema::DeclaredTtl;
use crate::redis::commands::{DataType, Effect};
use crate::redis::pattern::{Part, SEPARATORS};
use crate::trace::{Syntax, Ttl};

/// A store is a database if so many families, from so many files, are kept for good and read back. Fewer may be leaks.
const KEPT_FAMILIES: usize = 12;
const KEPT_FILES: usize = 3;

#[derive(Clone, Default)]
pub(crate) enum Purpose {
    /// Nothing says that the key is meant to stay.
    #[default]
    Passing,
    /// The settings say so.
    Durable,
    /// Its store is used as the database.
    Database(Reason),
    /// The code shows that this key is meant to stay.
    Kept(Reason),
    /// Its server is thrown away with the job that it was made for.
    OneJob(Reason),
    /// A library, or a consumer outside the project, takes it away.
    HandedOn,
}

/// What holds for all the keys of a store.
pub(super) struct Stores {
    /// By store, how many families are kept for good.
    kept: Vec<Option<usize>>,
    job_server: Option<Span>,
    libraries: Vec<&'static str>,
}

impl Stores {
    pub fn of(sources: Sources) -> Self {
        let kept = |store: usize| {
            // What is never read back, such as a lock, holds no data and says nothing of what the store is for.
            let data =
                sources.keyspace.keys.iter().filter(|key| {
                    key.store == store && key.uses.iter().any(|it| it.effect.reads() && !it.is_one_off())
                });
            let (passing, kept): (Vec<_>, Vec<_>) = data.partition(|key| key.lifetime.expires());
            // The records of a job queue pile up too, but only until the work is done.
            let kept = homes(kept.into_iter().filter(|key| !key.pattern.texts().any(sources.guesses.is_work)));
            let passing = homes(passing.into_iter().filter(|key| key.writers().any(|it| !it.call.library.is_cache())));
            let files: BTreeSet<_> = kept.iter().map(|span| span.file).collect();
            (kept.len() >= KEPT_FAMILIES && files.len() >= KEPT_FILES && 2 * kept.len() >= passing.len())
                .then_some(kept.len())
        };
        Self {
            kept: (0..sources.config.stores.len()).map(kept).collect(),
            job_server: sources.program.address_with(sources.guesses.is_job_id),
            libraries: libraries::imported(sources.program),
        }
    }

    pub fn purpose_of(&self, key: &Key, sources: Sources) -> Purpose {
        let is_declared_durable = key.declaration.as_ref().is_some_and(|it| it.ttl == Some(DeclaredTtl::Never));
        let is_cached = key.writers().any(|it| it.call.library.is_cache());
        match (self.job_server, self.kept[key.store]) {
            _ if sources.config.stores[key.store].durable || is_declared_durable => Purpose::Durable,
            _ if key.library().is_some() => Purpose::HandedOn,
            _ if key.declaration.is_some() => Purpose::Passing,
            _ if self.is_of_library(key) || is_outbox(key, sources) => Purpose::HandedOn,
            (Some(span), _) => Purpose::OneJob(Reason::new(span, "each job has a server of its own")),
            (_, Some(families)) if !is_cached => Purpose::Database(Reason::new(
                key.home(),
                format!("this store keeps {families} families for good, so it is taken for a database"),
            )),
            _ => kept_on_purpose(key, sources).map_or(Purpose::Passing, Purpose::Kept),
        }
    }

    fn is_of_library(&self, key: &Key) -> bool {
        let Some(Part::Text(text)) = key.pattern.parts().first() else { return false };
        text.split(SEPARATORS)
            .next()
            .is_some_and(|word| self.libraries.iter().any(|title| title.eq_ignore_ascii_case(word)))
    }
}

/// Whether a key is no record, whatever its store is for: a mere marker, or one that is written to a cache by name.
pub(super) fn is_no_record(key: &Key, sources: Sources) -> bool {
    let is_constant = |it: &Use| it.effect == Effect::Replace && it.call.values.iter().all(|it| it.literal.is_some());
    let is_cached = |it: &Use| sources.program.receiver_at(it.call.site).is_some_and(sources.guesses.is_cache);
    key.is(DataType::String) && key.writers().all(is_constant) || key.writers().any(is_cached)
}

/// The places that write these keys. The patterns that one place writes count as one family.
fn homes<'k>(keys: impl IntoIterator<Item = &'k Key>) -> BTreeSet<Span> {
    keys.into_iter().filter_map(|key| Some(key.writers().next()?.anchor)).collect()
}

/// How the code shows that a String was given no TTL by choice.
fn kept_on_purpose(key: &Key, sources: Sources) -> Option<Reason> {
    let Sources { program, guesses, .. } = sources;
    let first = key.writers().next().filter(|_| key.is(DataType::String))?;
    let counts = |commands: [&str; 2]| key.writers().find(|it| commands.iter().any(|command| it.is(command)));
    if let Some(fall) = counts(["INCR", "INCRBY"]).and(counts(["DECR", "DECRBY"])) {
        return Some(Reason::new(fall.anchor, "it is counted down too, so a TTL would falsify it"));
    }
    if key.writers().all(|it| it.call.command.is_counter()) && key.pattern.texts().any(guesses.is_sequence) {
        return Some(Reason::new(first.anchor, "it numbers versions, so a TTL would make it repeat them"));
    }
    let says_so = |it: &Use| {
        let mut called = it.call.route().skip(1).filter_map(|&span| program.function_at(span));
        // A cache's entries expire unless the call asks otherwise.
        it.call.library.is_cache() && it.call.ttl == Ttl::None && it.call.syntax.as_ref().is_some_and(gives_timeout)
            || program.project.snippet(it.call.site).split('(').next().is_some_and(guesses.keeps_for_good)
            || called.any(|function| (guesses.keeps_for_good)(&program.item(function).name))
    };
    key.writers().all(says_so).then(|| Reason::new(first.anchor, "this call asks for a key that never expires"))
}

fn gives_timeout(call: &Syntax) -> bool {
    call.arguments.iter().any(|(keyword, _)| keyword.as_deref() == Some("timeout"))
}

/// A list of work that the project only pushes to is a queue whose consumer lives elsewhere.
fn is_outbox(key: &Key, sources: Sources) -> bool {
    key.hints.is_work_queue
        && !sources.keyspace.around(key).any(|it| it.effect == Effect::Read && !it.is("LLEN") && !it.is("ZCARD"))
}

impl Key {
    /// Whether the settings say that it is meant to stay.
    pub fn is_durable(&self) -> bool {
        matches!(self.evidence.purpose, Purpose::Durable)
    }
}
