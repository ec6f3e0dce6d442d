//! `keylint check`.

use std::path::Path;

use clap::Args;

use super::shared::{Outcome, ProjectArguments, Terminal};
use super::{baseline, diff, fix, reporting};
use crate::analysis;
use crate::base::error::Result;
use crate::change::Change;
use crate::project::relative_path;

#[derive(Args)]
#[group(id = "check")]
pub(super) struct Arguments {
    #[command(flatten)]
    project: ProjectArguments,
    #[command(flatten)]
    reporting: reporting::Arguments,
    /// Report only the findings that this git revision lacks. `main...` is the point where HEAD left main
    #[arg(long, value_name = "REV", conflicts_with = "fixing")]
    since: Option<String>,
    #[command(flatten)]
    baseline: baseline::Arguments,
    #[command(flatten)]
    fixing: fix::Arguments,
}

pub(super) fn run(arguments: &Arguments, terminal: &Terminal) -> Result<Outcome> {
    let Arguments { project, reporting, .. } = arguments;
    let options = reporting.options(project)?;
    if let Some(outcome) = fix::run(&arguments.fixing, &project.paths, &options, terminal)? {
        return Ok(if reporting.exit_zero { Outcome::Clean } else { outcome });
    }
    let mut analyses = terminal.analyse(&project.paths, &options)?;

    let roots = analysis::roots_of(&project.paths)?;
    let covers = |rule: &str, location: &Path| {
        let holders = analyses.iter().filter(|it| location.starts_with(&it.project().root));
        roots.iter().any(|root| root.targets.iter().any(|target| location.starts_with(target)))
            && holders.max_by_key(|it| &it.project().root).is_some_and(|it| {
                it.skipped.iter().all(|skipped| !location.starts_with(&skipped.location))
                    && reporting.runs(rule, it.config.level(rule, &relative_path(location, &it.project().root)))
            })
    };
    let base = arguments.since.as_ref().map(|since| diff::analyse_base(since, project, &analyses, &options, terminal));
    let mut change = base.transpose()?.map(|base| Change::between(base, &analyses, &options.selection, None));
    let mut marks = arguments.baseline.apply(&analyses, &covers, terminal)?;
    marks.extend(change.iter().map(|change| change.is_old.clone()));
    reporting::leave_out(&mut analyses, &marks);
    change.iter_mut().for_each(|change| change.add_findings(&mut analyses));
    let outcome = reporting.report(&analyses, None, terminal);
    // The process is about to end, and freeing every module takes a while.
    std::mem::forget(analyses);
    outcome
}
