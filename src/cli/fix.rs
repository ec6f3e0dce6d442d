//! `check --fix` and `check --diff`.

use std::path::PathBuf;

use clap::Args;

use super::shared::{Outcome, Terminal};
use crate::analysis::{self, Options};
use crate::base::error::Result;
use crate::base::wording;
use crate::fix;

#[derive(Args)]
#[group(id = "fixing", multiple = false)]
pub(super) struct Arguments {
    /// Apply the safe fixes, then report what is left
    #[arg(long)]
    fix: bool,
    /// Print the safe fixes as a diff, and change nothing
    #[arg(long)]
    diff: bool,
}

/// Returns an outcome if the command is finished, and None if the check should go on.
pub(super) fn run(
    arguments: &Arguments,
    paths: &[PathBuf],
    options: &Options,
    terminal: &Terminal,
) -> Result<Option<Outcome>> {
    if !arguments.fix && !arguments.diff {
        return Ok(None);
    }
    let (view, mut changes) = (terminal.view(), Vec::new());
    // After `--fix`, the check that follows names the skipped files.
    let analyses =
        if arguments.diff { terminal.analyse(paths, options) } else { analysis::analyse_paths(paths, options) };
    for analysis in analyses? {
        let plan = fix::plan(analysis, options)?;
        for (location, reason) in &plan.refused {
            terminal.note(&format!("not fixed: {}, {reason}", view.path(location)));
        }
        changes.extend(plan.changes);
    }
    if arguments.diff {
        terminal.print(&changes.iter().map(|change| change.diff(&view.path(&change.location))).collect::<String>())?;
        return Ok(Some(if changes.is_empty() { Outcome::Clean } else { Outcome::Findings }));
    }
    let mut fixed = 0;
    for change in changes {
        match change.write()? {
            true => fixed += change.fixes as u64,
            false => terminal
                .note(&format!("not fixed: {} is not clean UTF-8, or changed meanwhile", view.path(&change.location))),
        }
    }
    terminal.note(&format!("Fixed {}.", wording::counted(fixed, "finding")));
    Ok(None)
}
