//! What a store, a key and a piece of code are for.

use std::cell::RefCell;
use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::{Reason, Sources};
use crate::base::source::Span;
use crate::index::Program;
use crate::ir::ItemId;
use crate::keyspace::{Key, Use};
use crate::libraries;
use crate::project::file_name;
use crate::project::schema::DeclaredTtl;
use crate::redis::commands::Effect;
use crate::redis::pattern::{Part, SEPARATORS};
use crate::trace::{Access, Guesses};

/// A store is a database if so many families, from so many files, are kept for good and read back. Fewer may be leaks.
const KEPT_FAMILIES: usize = 12;
const KEPT_FILES: usize = 3;
/// A library may have a script or two. An application may be nothing but scripts.
const SCRIPTS_OF_APPLICATION: usize = 8;

#[derive(Clone, Default)]
pub(crate) enum Purpose {
    /// Nothing says that the key is meant to stay.
    #[default]
    Passing,
    /// The settings say so.
    Durable,
    /// Its store is used as the database.
    Database(Reason),
    /// Its server is thrown away with the job that it was made for.
    OneJob(Reason),
    /// A library, or a consumer outside the project, takes it away.
    HandedOn,
}

/// When a piece of code runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Runs {
    #[default]
    Normally,
    /// When an operator asks for it.
    ByHand,
    /// As a migration does.
    Once,
    /// It is an application's, and nothing calls it.
    Never,
}

/// Tells when the code runs that makes an access.
pub(in crate::keyspace) struct Callers<'a> {
    program: &'a Program,
    guesses: &'a Guesses,
    pub is_application: bool,
    uncalled: RefCell<FxHashMap<ItemId, bool>>,
}

impl<'a> Callers<'a> {
    pub fn new(program: &'a Program, guesses: &'a Guesses) -> Self {
        let path = |file| program.project.path(file);
        let own =
            || program.files().filter(|&file| program.language(file).is_some() && !(guesses.is_example)(path(file)));
        let is_application = own().any(|file| (guesses.starts_application)(file_name(path(file))))
            || own().filter(|&file| program.is_script(file)).nth(SCRIPTS_OF_APPLICATION - 1).is_some();
        Self { program, guesses, is_application, uncalled: RefCell::default() }
    }

    pub fn when(&self, access: &Access) -> Runs {
        let start = *access.call.via.first().unwrap_or(&access.call.site);
        let path = self.program.project.path(start.file);
        match () {
            () if (self.guesses.is_one_off)(path) => Runs::Once,
            () if (self.guesses.is_for_operators)(path) => Runs::ByHand,
            () if self.is_application && !access.effect.reads() && self.is_uncalled(start) => Runs::Never,
            () => Runs::Normally,
        }
    }

    fn is_uncalled(&self, span: Span) -> bool {
        let (program, Some(function)) = (self.program, self.program.function_at(span)) else { return false };
        let find = || !(self.guesses.may_be_hook)(&program.item(function).name) && program.is_never_named(function);
        *self.uncalled.borrow_mut().entry(function).or_insert_with(find)
    }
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
            let kept = homes(kept);
            let passing = homes(passing.into_iter().filter(|key| key.writers().any(|it| !it.call.library.is_cache())));
            let files: BTreeSet<_> = kept.iter().map(|span| span.file).collect();
            (kept.len() >= KEPT_FAMILIES && files.len() >= KEPT_FILES && 2 * kept.len() >= passing.len())
                .then_some(kept.len())
        };
        Self {
            kept: (0..sources.config.stores.len()).map(kept).collect(),
            job_server: sources.program.address_with(sources.guesses.is_job_id),
            libraries: libraries::unmodelled(sources.program),
        }
    }

    pub fn purpose_of(&self, key: &Key, sources: Sources) -> Purpose {
        let is_declared_durable = key.declaration.as_ref().is_some_and(|it| it.ttl == Some(DeclaredTtl::Never));
        let is_cached = key.writers().any(|it| it.call.library.is_cache());
        match (self.job_server, self.kept[key.store]) {
            _ if sources.config.stores[key.store].durable || is_declared_durable => Purpose::Durable,
            _ if key.declaration.is_some() => Purpose::Passing,
            _ if self.is_of_library(key) || is_outbox(key, sources) => Purpose::HandedOn,
            (Some(span), _) => Purpose::OneJob(Reason::new(span, "each job has a server of its own")),
            (_, Some(families)) if !is_cached => Purpose::Database(Reason::new(
                key.home(),
                format!("this store keeps {families} families for good, so it is taken for a database"),
            )),
            _ => Purpose::Passing,
        }
    }

    fn is_of_library(&self, key: &Key) -> bool {
        let Some(Part::Text(text)) = key.pattern.parts().first() else { return false };
        text.split(SEPARATORS)
            .next()
            .is_some_and(|word| self.libraries.iter().any(|title| title.eq_ignore_ascii_case(word)))
    }
}

/// The places that write these keys. The patterns that one place writes count as one family.
fn homes<'k>(keys: impl IntoIterator<Item = &'k Key>) -> BTreeSet<Span> {
    keys.into_iter().filter_map(|key| Some(key.writers().next()?.anchor)).collect()
}

/// A list of work that the project only pushes to is a queue whose consumer lives elsewhere.
fn is_outbox(key: &Key, sources: Sources) -> bool {
    key.hints.is_work_queue
        && !sources.keyspace.around(key).any(|it| it.effect == Effect::Read && !it.is("LLEN") && !it.is("ZCARD"))
}

impl Use {
    /// Such code neither accuses nor excuses.
    pub fn is_one_off(&self) -> bool {
        self.hints.runs == Runs::Once
    }
}

impl Key {
    /// Whether the settings say that it is meant to stay.
    pub fn is_durable(&self) -> bool {
        matches!(self.evidence.purpose, Purpose::Durable)
    }
}
