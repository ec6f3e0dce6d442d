//! `keylint check`.

use clap::{Args, ValueEnum};

use super::shared::{Outcome, ProjectArguments, Terminal};
use crate::analysis::Options;
use crate::error::Result;
use crate::finding::Severity;
use crate::report::{self, View};
use crate::rules::Selection;

#[derive(Args)]
#[group(id = "check")]
pub(super) struct Arguments {
    #[command(flatten)]
    project: ProjectArguments,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Run only these rules, or `all`
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    select: Vec<String>,
    /// Do not run these rules
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    ignore: Vec<String>,
    /// List findings of this severity and above; count the rest
    #[arg(long, value_enum, value_name = "SEVERITY", default_value = "warning")]
    min_severity: Severity,
    /// Exit with 1 on a finding of this severity or above
    #[arg(long, value_enum, value_name = "SEVERITY", default_value = "warning")]
    fail_on: Severity,
    /// Exit with 0 even if there are findings
    #[arg(long)]
    exit_zero: bool,
    #[command(flatten)]
    fixing: super::fix::Arguments,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Human,
    Concise,
    Json,
}

pub(super) fn run(arguments: &Arguments, terminal: &Terminal) -> Result<Outcome> {
    let options = Options {
        selection: Selection::new(&arguments.select, &arguments.ignore)?,
        ..arguments.project.settings.options()
    };
    if let Some(outcome) = super::fix::run(&arguments.fixing, &arguments.project.paths, &options, terminal)? {
        return Ok(if arguments.exit_zero { Outcome::Clean } else { outcome });
    }
    let analyses = terminal.analyse(&arguments.project.paths, &options)?;
    let view = View { min_severity: arguments.min_severity.min(arguments.fail_on), ..terminal.view() };
    terminal.print(&match arguments.format {
        Format::Human => report::human::render(&analyses, &view),
        Format::Concise => report::concise::render(&analyses, &view),
        Format::Json => report::json::render(&analyses, &view),
    })?;
    let fails =
        !arguments.exit_zero && report::findings(&analyses).any(|(_, finding)| finding.severity >= arguments.fail_on);
    // The process is about to end, and freeing every module takes a while.
    std::mem::forget(analyses);
    Ok(if fails { Outcome::Findings } else { Outcome::Clean })
}
