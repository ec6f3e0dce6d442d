//! `keylint diff`.

use clap::Args;

use super::shared::{Outcome, ProjectArguments, Terminal};
use super::{progress, reporting};
use crate::analysis::{self, Analysis, Options};
use crate::base::error::{Error, Result};
use crate::change::{Base, Change, baseline};
use crate::project::config::Increase;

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
    /// Fail if the keys with a count add more than this: a size, as in `200MB`, or money, as in `50/month`
    #[arg(long, value_name = "LIMIT")]
    max_increase: Option<Increase>,
}

pub(super) fn run(arguments: &Arguments, terminal: &Terminal) -> Result<Outcome> {
    let options = arguments.reporting.options(&arguments.project)?;
    let mut analyses = terminal.analyse(&arguments.project.paths, &options)?;
    let limit = arguments.max_increase;
    if matches!(limit, Some(Increase::MoneyPerMonth(_))) && !analyses.iter().any(|it| it.config.has_price()) {
        return Err(Error::new("`--max-increase` is money, and no store has a price")
            .help("set `price-per-gb-month` under [deployment] in keylint.toml, or give the limit as a size"));
    }
    let is_accepted = baseline::accepted(&analyses)?;
    let base = analyse_base(&arguments.revision, &arguments.project, &analyses, &options, terminal)?;
    let mut change = Change::between(base, &analyses, &options.selection, limit);
    reporting::leave_out(&mut analyses, &[change.is_old.clone(), is_accepted]);
    change.add_findings(&mut analyses);
    arguments.reporting.report(&analyses, Some(&change), terminal)
}

pub(super) fn analyse_base(
    revision: &str,
    project: &ProjectArguments,
    analyses: &[Analysis],
    options: &Options,
    terminal: &Terminal,
) -> Result<Base> {
    let roots = analysis::roots_of(&project.paths)?;
    let base = progress::during("Analysing the revision", || Base::analyse(revision, &roots, analyses, options))?;
    base.notes.iter().for_each(|note| terminal.note(note));
    Ok(base)
}
