//! Writes the scripts that change stored keys. keylint only prints them.

mod expire;
mod hash_name;
mod merge;
mod read_through;
mod selection;
mod text;
mod writers;

use std::time::Duration;

use crate::analysis::Analysis;
use crate::base::error::{Error, Result};
use crate::keyspace::fan_out::FanOut;
use crate::redis::pattern::Pattern;

pub(crate) struct Request<'a> {
    pub pattern: &'a str,
    /// The name of the Hash, if not the one that the finding gives.
    pub into: Option<&'a str>,
    /// Without it, Strings are merged.
    pub expiry: Option<Expiry>,
    /// The fixed text of placeholders, by name.
    pub settings: &'a [(String, String)],
    pub allows_colons: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Expiry {
    pub ttl: Duration,
    pub jitter: Duration,
}

pub(crate) struct Script {
    pub text: String,
    /// What the user should know before running it.
    pub notes: Vec<String>,
}

pub(crate) fn script(analyses: &[Analysis], request: &Request) -> Result<Script> {
    let asked = Pattern::parse(request.pattern).map_err(|cause| Error::new(format!("invalid pattern: {cause}")))?;
    match request.expiry {
        Some(expiry) => expire::script(analyses, &asked, expiry, request),
        None => merge::script(analyses, &asked, request),
    }
}

/// A pattern may be given as reports show it, with its control characters escaped.
fn is_named(pattern: &Pattern, asked: &Pattern) -> bool {
    pattern.identity() == asked.identity() || pattern.to_string() == asked.to_string()
}

/// The groups that `string-fan-out` reports.
fn fan_outs(analyses: &[Analysis]) -> impl Iterator<Item = (&Analysis, FanOut<'_>)> {
    analyses.iter().flat_map(|analysis| {
        let least = crate::rules::fewest_strings(&analysis.config);
        analysis.keyspace.fan_outs(&analysis.config, least).into_iter().map(move |group| (analysis, group))
    })
}
