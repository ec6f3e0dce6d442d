//! `keylint keys`.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};

use super::shared::{Outcome, ProjectArguments, Terminal};
use crate::analysis::{self, Options};
use crate::base::Language;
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
    /// Show the fields, writers and readers of each key, the calls whose key is unknown, and the gaps
    #[arg(long)]
    details: bool,
    /// Show how a pattern was derived. A real key, such as `user:42`, finds its pattern
    #[arg(long, value_name = "PATTERN")]
    derive: Option<String>,
    /// Show what inference made of a line: the receiver, the command, the key, the TTL and each gap on the way
    #[arg(long, value_name = "FILE:LINE", value_parser = file_and_line, conflicts_with = "derive")]
    why: Option<(PathBuf, usize)>,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Human,
    Json,
    Markdown,
}

pub(super) fn run(arguments: &Arguments, terminal: &Terminal) -> Result<Outcome> {
    if let Some((file, line)) = &arguments.why {
        return explain_line(arguments, file, *line, terminal);
    }
    let analyses = terminal.analyse(&arguments.project.paths, &arguments.project.settings.options())?;
    let keys = || analyses.iter().flat_map(|analysis| analysis.keyspace.families());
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
        Format::Human if !arguments.details && wanted.is_none() => keys::overview::render(&analyses, &terminal.view()),
        Format::Human => keys::human::render(&analyses, &terminal.view(), &is_wanted, wanted.is_some()),
        Format::Json => keys::json::render(&analyses, &terminal.view(), &is_wanted),
        Format::Markdown => keys::markdown::render(&analyses, &terminal.view(), &is_wanted),
    })?;
    Ok(Outcome::Clean)
}

fn file_and_line(text: &str) -> std::result::Result<(PathBuf, usize), String> {
    let parts =
        text.rsplit_once(':').and_then(|(file, line)| Some((file.into(), line.parse().ok().filter(|&line| line > 0)?)));
    parts.ok_or("expected a file and a line, such as `app/cart.py:42`".to_owned())
}

fn explain_line(arguments: &Arguments, file: &Path, line: usize, terminal: &Terminal) -> Result<Outcome> {
    let paths = [file.to_owned()];
    let own = analysis::roots_of(&paths)?.swap_remove(0);
    let location = own.targets[0].clone();
    if !location.is_file() || Language::of_path(&location.to_string_lossy()).is_none() {
        return Err(Error::new(format!("{} is not a source file that keylint reads", file.display())));
    }
    let options = Options { watched: Some((location.clone(), line)), ..arguments.project.settings.options() };
    // Outside a repository the file's own folder would be taken for the project, which `keys` alone does not do.
    let has_no_project = !own.is_marked()
        && analysis::roots_of(&arguments.project.paths)?.iter().any(|root| location.starts_with(&root.folder));
    let mut analyses = if has_no_project { terminal.analyse(&arguments.project.paths, &options)? } else { Vec::new() };
    if analyses.iter().all(|analysis| analysis.watched.is_none()) {
        // Naming the file has it read even where it would be skipped.
        analyses = terminal.analyse(&paths, &options)?;
    }
    let watched = analyses.iter().find_map(|analysis| Some((analysis, analysis.watched.as_ref()?)));
    let (analysis, (span, sightings)) =
        watched.ok_or_else(|| Error::new(format!("{} has no line {line}", file.display())))?;
    let render = if matches!(arguments.format, Format::Json) { keys::why::json } else { keys::why::human };
    terminal.print(&render(analysis, *span, sightings, &terminal.view()))?;
    Ok(Outcome::Clean)
}
