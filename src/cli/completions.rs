//! `keylint completions`.

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use super::Cli;
use super::shared::{Outcome, Terminal};
use crate::base::error::Result;

#[derive(Args)]
pub(super) struct Arguments {
    shell: Shell,
}

pub(super) fn run(arguments: &Arguments, terminal: &Terminal) -> Result<Outcome> {
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut Cli::command(), "keylint", &mut script);
    terminal.print(&String::from_utf8_lossy(&script))?;
    Ok(Outcome::Clean)
}
