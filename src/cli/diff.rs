//! `keylint diff`.

use clap::Args;

use super::shared::{Outcome, ProjectArguments, Terminal};
use super::{progress, reporting};
use crate::analysis::{self, Analysis, Options};
use crate::base::error::Result;
use crate::change::{Base, Change};

#[derive(Args)]
#[group(id = "diff")]
pub(super) struct Arguments {
    /// A commit, branch or tag. `main...` is the point where HEAD left main
    #[arg(value_name = "REV")]
    revision: String,
    #[command(flatten)]
    project: ProjectArguments,
    #[command(flatten)]
    reporting: reporting::Arguments,
}

pub(super) fn run(arguments: &Arguments, terminal: &Terminal) -> Result<Outcome> {
    let options = arguments.reporting.options(&arguments.project)?;
    let mut analyses = terminal.analyse(&arguments.project.paths, &options)?;
    let change = compare(&arguments.revision, &arguments.project, &analyses, &options, terminal)?;
    reporting::leave_out(&mut analyses, &[&change.is_old]);
    arguments.reporting.report(&analyses, Some(&change), terminal)
}

pub(super) fn compare(
    revision: &str,
    project: &ProjectArguments,
    analyses: &[Analysis],
    options: &Options,
    terminal: &Terminal,
) -> Result<Change> {
    let roots = analysis::roots_of(&project.paths)?;
    let base = progress::during("Analysing the revision", || Base::analyse(revision, &roots, analyses, options))?;
    base.notes.iter().for_each(|note| terminal.note(note));
    Ok(Change::between(base, analyses))
}
