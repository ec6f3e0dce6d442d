//! `keylint migrate`.

use std::time::Duration;

use clap::Args;

use super::shared::{Outcome, ProjectArguments, Terminal};
use super::verify::parse_duration;
use crate::base::error::Result;
use crate::migrate::{self, Expiry, Request};

#[derive(Args)]
pub(super) struct Arguments {
    /// The Hash that a `string-fan-out` finding names, or one of its Strings. With `--ttl`, any pattern
    pattern: String,
    /// Name the Hash, with the placeholders of the Strings in their order
    #[arg(long, value_name = "PATTERN", conflicts_with = "ttl")]
    into: Option<String>,
    /// Give this TTL to the keys that have none, and move nothing
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    ttl: Option<Duration>,
    /// Add up to this much to each TTL, so that the keys do not expire together. Default: a tenth of the TTL
    #[arg(long, value_name = "TIME", value_parser = parse_duration, requires = "ttl")]
    jitter: Option<Duration>,
    /// Fix a placeholder, such as a configured prefix. May be repeated
    #[arg(long = "set", value_name = "NAME=TEXT", value_parser = parse_setting)]
    settings: Vec<(String, String)>,
    /// Let a placeholder's text hold colons, as a URL does
    #[arg(long)]
    allow_colons: bool,
    #[command(flatten)]
    project: ProjectArguments,
}

pub(super) fn run(arguments: &Arguments, terminal: &Terminal) -> Result<Outcome> {
    let analyses = terminal.analyse(&arguments.project.paths, &arguments.project.settings.options())?;
    let request = Request {
        pattern: &arguments.pattern,
        into: arguments.into.as_deref(),
        expiry: arguments.ttl.map(|ttl| Expiry { ttl, jitter: arguments.jitter.unwrap_or(ttl / 10) }),
        settings: &arguments.settings,
        allows_colons: arguments.allow_colons,
    };
    let script = migrate::script(&analyses, &request)?;
    terminal.print(&script.text)?;
    script.notes.iter().for_each(|note| terminal.note(note));
    Ok(Outcome::Clean)
}

fn parse_setting(text: &str) -> std::result::Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write a placeholder and its text, as in `prefix=shop`")?;
    Ok((name.to_owned(), value.to_owned()))
}
