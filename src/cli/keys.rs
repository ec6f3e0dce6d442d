//! `keylint keys`.

use clap::{Args, ValueEnum};

use super::shared::{Outcome, ProjectArguments, Terminal};
use crate::base::error::{Error, Result};
use crate::base::mistake::did_you_mean;
use crate::keyspace::Key;
use crate::redis::pattern::Pattern;
use crate::report::keys;

#[derive(Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    project: ProjectArguments,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Show how a pattern was derived. A real key, such as `user:42`, finds its pattern
    #[arg(long, value_name = "PATTERN")]
    derive: Option<String>,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Human,
    Json,
    Markdown,
}

pub(super) fn run(arguments: &Arguments, terminal: &Terminal) -> Result<Outcome> {
    let analyses = terminal.analyse(&arguments.project.paths, &arguments.project.settings.options())?;
    let keys = || analyses.iter().flat_map(|analysis| &analysis.keyspace.keys);
    let wanted =
        arguments.derive.as_deref().map(|text| (text, Pattern::parse(text).unwrap_or_else(|_| Pattern::literal(text))));
    let is_known =
        wanted.as_ref().is_some_and(|(_, pattern)| keys().any(|key| key.pattern.identity() == pattern.identity()));
    let is_wanted = |key: &Key| match &wanted {
        Some((_, pattern)) if is_known => key.pattern.identity() == pattern.identity(),
        Some((text, pattern)) => key.pattern.may_overlap(pattern) || key.pattern.may_overlap(&Pattern::literal(text)),
        None => true,
    };
    if let Some((text, _)) = wanted.as_ref().filter(|_| !keys().any(is_wanted)) {
        let close = did_you_mean(text, keys().map(|key| key.pattern.to_string()));
        let help =
            close.map_or("`keylint keys` lists the patterns".to_owned(), |close| format!("did you mean `{close}`?"));
        return Err(Error::new(format!("no key matches `{text}`")).help(help));
    }
    terminal.print(&match arguments.format {
        Format::Human => keys::human::render(&analyses, &terminal.view(), &is_wanted, wanted.is_some()),
        Format::Json => keys::json::render(&analyses, &terminal.view(), &is_wanted),
        Format::Markdown => keys::markdown::render(&analyses, &terminal.view(), &is_wanted),
    })?;
    Ok(Outcome::Clean)
}
