//! Holds a keyspace against the keys of a live server or of a dump.

mod address;
mod advice;
mod classify;
mod dumps;
mod facts;
mod fit;
mod forms;
mod grouping;
mod measure;
mod node;
mod pace;
mod primaries;
mod record;
mod sample;
mod server;
mod surprises;
mod tally;
pub(crate) mod write_counts;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::SystemTime;

use indicatif::ProgressBar;

pub(crate) use self::address::{Address, TlsFiles};
pub(crate) use self::advice::Advice;
use self::classify::Sorter;
pub(crate) use self::dumps::Dumps;
pub(crate) use self::facts::Facts;
pub(crate) use self::node::Manners;
use self::node::{Node, Read, Refusal};
pub(crate) use self::server::Sampling;
pub(crate) use self::tally::Tally;
use crate::analysis::Analysis;
use crate::base::error::{Error, Result};
use crate::base::mistake::Problem;
use crate::keyspace::Key;
use crate::keyspace::estimate::{Basis, COUNT};
use crate::project::config::Store;
use crate::project::schema::DEFAULT_STORE;
use crate::project::statistics::{self, Measurement, Statistics};
use crate::redis::commands::Effect;
use crate::redis::cost::{Model, Release};
use crate::redis::pattern::{Part, Pattern};

/// So many keys of each pattern in a dump give the sizes of its placeholders, fields and members.
const EXAMPLES_FROM_DUMP: usize = 200;

pub(crate) enum Source {
    Server(Box<Sampling>),
    Dumps(Dumps),
}

pub(crate) struct Request<'a> {
    pub store: Option<&'a str>,
    /// Predict for this server, whichever one answers.
    pub server: Option<Release>,
    pub has_all_databases: bool,
    /// No part of a key's name may be shown that varies from key to key.
    pub is_redacted: bool,
}

/// The databases to count.
#[derive(Clone, Copy)]
struct Scope {
    database: i64,
    /// The user has named that database, or its store.
    is_chosen: bool,
    is_all: bool,
}

/// What a count of the keys has found, apart from the keys.
#[derive(Default)]
struct Census {
    facts: Facts,
    primaries: usize,
    total_keys: u64,
    sampled: u64,
    expired: u64,
    is_partial: bool,
    left_out: BTreeMap<i64, u64>,
    nodes: Vec<Node>,
    refused: BTreeMap<Read, Refusal>,
}

pub(crate) struct Survey<'a> {
    pub store: &'a Store,
    pub facts: Facts,
    /// What the predictions are made with.
    pub model: Model,
    pub primaries: usize,
    pub total_keys: u64,
    pub sampled: u64,
    /// About how many of the keys have expired, and wait to be removed.
    pub expired: u64,
    /// The databases that were not looked at, each with its number of keys.
    pub left_out: BTreeMap<i64, u64>,
    /// Dearest first.
    pub rows: Vec<Row<'a>>,
    pub unexplained: Vec<(Pattern, Tally)>,
    pub missing: Vec<Missing>,
}

/// A command that a server refused.
pub(crate) struct Missing {
    pub command: &'static str,
    pub lacks: &'static str,
    /// It was refused only for some keys.
    pub is_partial: bool,
}

/// A pattern of the code or the schema.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a> {
    pub analysis: &'a Analysis,
    pub key: &'a Key,
}

pub(crate) struct Row<'a> {
    pub subject: Subject<'a>,
    pub tally: Tally,
    /// None for a fixed name that is declared as an example of many.
    pub measurement: Option<Measurement>,
    /// None for a pattern that is only read.
    pub prediction: Option<Prediction>,
}

pub(crate) struct Prediction {
    /// None if the model has no count of its own, and the measured one was priced.
    pub count: Option<u64>,
    pub bytes: u64,
    pub encoding: &'static str,
    /// The sizes that the model had to assume.
    pub assumed: Vec<&'static str>,
}

pub(crate) fn survey<'a>(
    analyses: &'a [Analysis],
    source: Source,
    request: &Request,
    progress: &ProgressBar,
) -> Result<Survey<'a>> {
    let in_url = if let Source::Server(sampling) = &source { Some(sampling.address.database()) } else { None };
    let store = choose_store(analyses, request.store, in_url.unwrap_or(0))?;
    let database = in_url.or(store.db.map(i64::from));
    let scope =
        Scope { database: database.unwrap_or(0), is_chosen: database.is_some(), is_all: request.has_all_databases };
    let subjects = subjects(analyses, store, scope);

    let mut sorter = Sorter::new(&subjects, if in_url.is_some() { usize::MAX } else { EXAMPLES_FROM_DUMP })?;
    let mut census = match source {
        Source::Server(sampling) => server::count(&sampling, scope, store.model, &subjects, &mut sorter, progress)?,
        Source::Dumps(dumps) => dumps.count(scope, store.model, request.server, &mut sorter)?,
    };
    let (families, strays) = sorter.finish();

    let mut rows = Vec::new();
    // A pattern that is only read, and names nothing here, has nothing to verify.
    for (&subject, family) in
        subjects.iter().zip(families).filter(|(it, family)| it.key.is_stored() || family.sum.sampled > 0)
    {
        let mut tally = family.sum.tally(census.total_keys);
        tally.is_exact |= !census.is_partial || subject.key.pattern.as_literal().is_some();
        let measurement = measure::of(subject, &family, &tally, census.facts.model, &mut census.nodes)?;
        rows.push(Row { subject, tally, measurement, prediction: None });
    }
    let model = census.facts.model.on(request.server.unwrap_or(census.facts.model.release));
    predict(&mut rows, model)?;
    rows.sort_by_key(|row| Reverse((row.tally.bytes, row.tally.count)));

    let groups = strays.patterns(request.is_redacted).into_iter();
    let mut unexplained: Vec<_> = groups.map(|(pattern, sum)| (pattern, sum.tally(census.total_keys))).collect();
    unexplained.sort_by_key(|(_, tally)| Reverse((tally.bytes, tally.count)));
    if request.is_redacted {
        rows.iter_mut().for_each(|row| mask(&mut row.tally, &row.subject.key.pattern));
        unexplained.iter_mut().for_each(|(pattern, tally)| mask(tally, pattern));
    }
    let missing = census.missing();
    let Census { facts, primaries, total_keys, sampled, expired, left_out, .. } = census;
    Ok(Survey { store, facts, model, primaries, total_keys, sampled, expired, left_out, rows, unexplained, missing })
}

impl<'a> Subject<'a> {
    pub fn store(&self) -> &'a Store {
        &self.analysis.config.stores[self.key.store]
    }
}

impl Survey<'_> {
    /// Those of one store. Unexplained patterns are left out, since they are made from the names of keys.
    pub fn statistics(&self, store: &str, taken: SystemTime) -> Statistics {
        let rows = self.rows.iter().filter(|row| row.subject.store().name == store);
        Statistics {
            version: statistics::VERSION,
            taken: humantime::format_rfc3339_seconds(taken).to_string(),
            server: self.facts.model.release.to_string(),
            store: store.to_owned(),
            total_keys: self.total_keys,
            sampled: self.sampled,
            keys: rows.filter_map(|row| row.measurement.clone()).collect(),
        }
    }

    /// The bytes of all keys, and of those that the project explains. None if they could not be measured.
    pub fn bytes(&self) -> Option<(u64, u64)> {
        let known = || self.rows.iter().map(|row| &row.tally);
        let all = || known().chain(self.unexplained.iter().map(|(_, tally)| tally));
        let sum =
            |tallies: &mut dyn Iterator<Item = &Tally>| tallies.filter_map(|it| it.bytes).fold(0, u64::saturating_add);
        let is_measured = self.sampled == 0 || all().any(|it| it.sampled > 0 && it.bytes.is_some());
        is_measured.then(|| (sum(&mut all()), sum(&mut known())))
    }
}

/// The named store, else the one that claims the database, else the default one.
fn choose_store<'a>(analyses: &'a [Analysis], named: Option<&str>, database: i64) -> Result<&'a Store> {
    let stores = || analyses.iter().flat_map(|analysis| &analysis.config.stores);
    let claims = |store: &&Store| store.paths.is_empty() && store.db.is_some_and(|db| i64::from(db) == database);
    let name = named.or_else(|| Some(stores().find(claims)?.name.as_str())).unwrap_or(DEFAULT_STORE);
    stores().find(|store| store.name == name).ok_or_else(|| {
        let mistake = Problem::unknown("store", name, stores().map(|it| it.name.as_str())).at(Default::default());
        Error { help: mistake.help, ..Error::new(mistake.message) }
    })
}

/// One for each distinct pattern of a store. Where projects or databases share one, its writer stands for it.
fn subjects<'a>(analyses: &'a [Analysis], store: &Store, scope: Scope) -> Vec<Subject<'a>> {
    let all =
        analyses.iter().flat_map(|analysis| analysis.keyspace.keys.iter().map(move |key| Subject { analysis, key }));
    let is_only_glob = |key: &Key| !key.is_stored() && key.uses.iter().all(|it| it.effect == Effect::Glob);
    // A store that is told by its database alone is on the same server as the default one.
    let is_here =
        |own: &Store| own.name == store.name || scope.is_all && own.paths.is_empty() && store.paths.is_empty();
    let mut subjects: Vec<_> = all.filter(|it| is_here(it.store()) && !is_only_glob(it.key)).collect();
    let is_elsewhere = |key: &Key| key.database.as_ref().is_some_and(|own| own.parse() != Ok(scope.database));
    let identity = |it: &Subject<'a>| (it.key.pattern.identity(), &it.store().name);
    subjects.sort_by_cached_key(|it| (identity(it), is_elsewhere(it.key), !it.key.is_stored()));
    subjects.dedup_by_key(|it| identity(it));
    subjects
}

/// Puts the pattern, with a `*` for each placeholder, in place of the names of its biggest keys.
fn mask(tally: &mut Tally, pattern: &Pattern) {
    let masked: String =
        pattern.parts().iter().map(|part| if let Part::Text(text) = part { text } else { "*" }).collect();
    tally.biggest.iter_mut().for_each(|(name, _)| *name = masked.clone().into_bytes());
}

fn predict(rows: &mut [Row], model: Model) -> Result<()> {
    let mut stored: Vec<_> = rows.iter_mut().filter(|row| row.subject.key.is_stored()).collect();
    let mut shapes = Vec::new();
    for row in &mut stored {
        let mut estimate = row.subject.key.estimate(&row.subject.analysis.schema);
        let has_count = !matches!(estimate.count_basis, Basis::Assumed | Basis::MonthOfGrowth);
        let count = has_count.then_some(estimate.shape.count);
        estimate.shape.count = count.unwrap_or(row.tally.count);
        estimate.assumed.retain(|what| *what != COUNT);
        row.prediction = Some(Prediction { count, bytes: 0, encoding: "", assumed: estimate.assumed });
        shapes.push(estimate.shape);
    }
    let prices = model.price(&shapes).map_err(|cause| {
        Error::new(format!("cannot price the keyspace: {cause}")).help("`keylint cost` points at the key")
    })?;
    for (prediction, price) in stored.into_iter().filter_map(|row| row.prediction.as_mut()).zip(prices) {
        (prediction.bytes, prediction.encoding) = (price.total(), price.encoding);
    }
    Ok(())
}
