//! `check --fix` and `check --diff`.

use std::path::PathBuf;

use clap::Args;

use super::shared::{Outcome, Terminal};
use crate::analysis::{self, Options};
use crate::base::error::Result;
use crate::base::wording;
use crate::fix;

/// One fix can make another possible, as moving an EXPIRE does for merging it.
const MAX_ROUNDS: usize = 4;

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
    let view = terminal.view();
    if arguments.diff {
        let changes: Vec<_> = terminal.analyse(paths, options)?.iter().flat_map(fix::changes).collect();
        terminal.print(&changes.iter().map(|change| change.diff(&view.path(&change.location))).collect::<String>())?;
        return Ok(Some(if changes.is_empty() { Outcome::Clean } else { Outcome::Findings }));
    }
    let (mut fixed, mut refused) = (0, Vec::new());
    for _ in (0..MAX_ROUNDS).filter(|_| arguments.fix) {
        let before = fixed;
        for change in analysis::analyse_paths(paths, options)?.iter().flat_map(fix::changes) {
            if change.write()? {
                fixed += change.fixes as u64;
            } else if !refused.contains(&change.location) {
                terminal.note(&format!(
                    "not fixed: {} is not clean UTF-8, or changed meanwhile",
                    view.path(&change.location)
                ));
                refused.push(change.location);
            }
        }
        if fixed == before {
            terminal.note(&format!("Fixed {}.", wording::counted(fixed, "finding")));
            break;
        }
    }
    Ok(None)
}
