//! `keylint cost`.

use clap::{Args, ValueEnum};

use super::shared::{Outcome, ProjectArguments, Terminal, parse_server};
use crate::base::error::Result;
use crate::redis::cost::Release;
use crate::report::cost::{self, Report};

#[derive(Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    project: ProjectArguments,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// What a row of the table stands for
    #[arg(long, value_enum, default_value_t)]
    by: Grouping,
    /// Also price the same keys on this server
    #[arg(long, value_name = "SERVER", value_parser = parse_server)]
    compare: Option<Release>,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Human,
    Json,
    Markdown,
    Csv,
    Html,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum Grouping {
    #[default]
    Pattern,
    Owner,
}

pub(super) fn run(arguments: &Arguments, terminal: &Terminal) -> Result<Outcome> {
    let analyses = terminal.analyse(&arguments.project.paths, &arguments.project.settings.options())?;
    let view = terminal.view();
    let report = Report::new(&analyses, &view, arguments.compare, arguments.by == Grouping::Owner)?;
    terminal.print(&match arguments.format {
        Format::Human => cost::human::render(&report, &view),
        Format::Json => cost::json::render(&report, &view),
        Format::Markdown => cost::markdown::render(&report),
        Format::Csv => cost::csv::render(&report),
        Format::Html => cost::html::render(&report),
    })?;
    Ok(Outcome::Clean)
}
