//! Holds a keyspace against a live server, with read-only commands that never return a value.

mod address;
mod classify;
mod facts;
mod fit;
mod grouping;
mod measure;
mod node;
mod pace;
mod primaries;
mod sample;
mod tally;
pub(crate) mod write_counts;

use std::collections::BTreeSet;
use std::time::SystemTime;

use indicatif::ProgressBar;

pub(crate) use self::address::{Address, TlsFiles};
pub(crate) use self::facts::Facts;
pub(crate) use self::node::Manners;
use self::node::{Node, Refusal};
use self::sample::Record;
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
use crate::redis::cost::{Model, Server};
use crate::redis::pattern::Pattern;

pub(crate) struct Request<'a> {
    pub address: &'a Address,
    pub manners: Manners,
    /// How many keys to sample, over all primaries.
    pub sample: u64,
    pub store: Option<&'a str>,
    /// Predict for this server, whichever one answers.
    pub server: Option<Server>,
}

pub(crate) struct Survey<'a> {
    pub store: &'a Store,
    pub facts: Facts,
    /// What the predictions are made with.
    pub model: Model,
    pub primaries: usize,
    pub total_keys: u64,
    pub sampled: u64,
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
    /// None if no key was sampled.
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

pub(crate) fn survey<'a>(analyses: &'a [Analysis], request: &Request, progress: &ProgressBar) -> Result<Survey<'a>> {
    let store = choose_store(analyses, request)?;
    let subjects = subjects(analyses, &store.name, request.address.database());

    let mut first = Node::open(request.address.clone(), request.manners)?;
    let mut facts = Facts::read(&mut first, store.model)?;
    let mut refused = first.refused().clone();
    let mut nodes = primaries::find(first, facts.is_cluster)?;
    facts.read_memory(&mut nodes)?;

    let literals: BTreeSet<_> =
        subjects.iter().filter_map(|it| it.key.pattern.as_literal()).map(str::as_bytes).collect();
    let sample = sample::take(&mut nodes, request.sample, &literals, facts.model, progress)?;
    let (matches, strays) = classify::sort(&subjects, &sample.records)?;

    let mut rows = Vec::new();
    for (subject, matches) in subjects.into_iter().zip(matches) {
        let records: Vec<&Record> = matches.iter().map(|it| it.record).collect();
        let mut tally = Tally::of(&records, sample.total_keys);
        tally.is_exact |= sample.is_complete || subject.key.pattern.as_literal().is_some();
        let measurement = measure::of(subject, &matches, &tally, facts.model, &mut nodes)?;
        // A pattern that is only read, and names nothing here, has nothing to verify.
        if subject.key.is_stored() || tally.sampled > 0 {
            rows.push(Row { subject, tally, measurement, prediction: None });
        }
    }
    let model = Model { server: request.server.unwrap_or(facts.model.server), ..facts.model };
    predict(&mut rows, model)?;
    rows.sort_by_key(|row| std::cmp::Reverse((row.tally.bytes, row.tally.count)));

    let groups = grouping::group(strays, |record| &record.name).into_iter();
    let mut unexplained: Vec<_> = groups.map(|(pattern, it)| tally_strays(pattern, &it, sample.total_keys)).collect();
    unexplained.sort_by_key(|(_, tally)| std::cmp::Reverse((tally.bytes, tally.count)));

    refused.extend(nodes.iter().flat_map(Node::refused));
    let missing = refused.into_iter().filter_map(|(read, refusal)| {
        Some(Missing { command: read.name(), lacks: read.gives()?, is_partial: refusal == Refusal::ForSomeKeys })
    });
    Ok(Survey {
        store,
        facts,
        model,
        primaries: nodes.len(),
        total_keys: sample.total_keys,
        sampled: sample.sampled,
        rows,
        unexplained,
        missing: missing.collect(),
    })
}

impl Survey<'_> {
    /// Unexplained patterns are left out, since they are made from the names of keys.
    pub fn statistics(&self, taken: SystemTime) -> Statistics {
        Statistics {
            version: statistics::VERSION,
            taken: humantime::format_rfc3339_seconds(taken).to_string(),
            server: self.facts.model.server.to_string(),
            store: self.store.name.clone(),
            total_keys: self.total_keys,
            sampled: self.sampled,
            keys: self.rows.iter().filter_map(|row| row.measurement.clone()).collect(),
        }
    }
}

/// The named store, else the one that claims the URL's database, else the default one.
fn choose_store<'a>(analyses: &'a [Analysis], request: &Request) -> Result<&'a Store> {
    let stores = || analyses.iter().flat_map(|analysis| &analysis.config.stores);
    let database = request.address.database();
    let claims = |store: &&Store| store.paths.is_empty() && store.db.is_some_and(|db| i64::from(db) == database);
    let name = request.store.or_else(|| Some(stores().find(claims)?.name.as_str())).unwrap_or(DEFAULT_STORE);
    stores().find(|store| store.name == name).ok_or_else(|| {
        let mistake = Problem::unknown("store", name, stores().map(|it| it.name.as_str())).at(Default::default());
        Error { help: mistake.help, ..Error::new(mistake.message) }
    })
}

/// One for each distinct pattern of the store. Where projects or databases share one, its writer stands for it.
fn subjects<'a>(analyses: &'a [Analysis], store: &str, database: i64) -> Vec<Subject<'a>> {
    let all =
        analyses.iter().flat_map(|analysis| analysis.keyspace.keys.iter().map(move |key| Subject { analysis, key }));
    let is_only_glob = |key: &Key| !key.is_stored() && key.uses.iter().all(|it| it.effect == Effect::Glob);
    let mut subjects: Vec<_> =
        all.filter(|it| it.analysis.config.stores[it.key.store].name == store && !is_only_glob(it.key)).collect();
    let is_elsewhere = |key: &Key| key.database.as_ref().is_some_and(|own| own.parse() != Ok(database));
    subjects.sort_by_cached_key(|it| (it.key.pattern.identity(), is_elsewhere(it.key), !it.key.is_stored()));
    subjects.dedup_by_key(|it| it.key.pattern.identity());
    subjects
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

/// A name with no placeholder counts as one key, and is not scaled up from the sample.
fn tally_strays(pattern: Pattern, records: &[&Record], total_keys: u64) -> (Pattern, Tally) {
    let tally = match records {
        [only] if pattern.as_literal().is_some() => {
            Tally::of(&[&Record { weight: 1.0, ..(*only).clone() }], total_keys)
        }
        _ => Tally::of(records, total_keys),
    };
    (pattern, tally)
}
