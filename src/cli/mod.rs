//! The command line.

mod baseline;
mod check;
mod completions;
mod cost;
mod diff;
mod explain;
mod fix;
mod init;
mod keys;
mod lsp;
mod migrate;
mod progress;
mod reporting;
mod shared;
mod verify;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use self::shared::{Color, Outcome, Terminal};
use crate::base::error::Result;

/// A static linter for Redis and Valkey key design.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    /// Bare `keylint` is `keylint check .`
    #[command(flatten)]
    check: check::Arguments,
    /// When to use colour.
    #[arg(long, global = true, value_enum, default_value_t, value_name = "WHEN")]
    color: Color,
}

#[derive(Subcommand)]
enum Command {
    /// Report faults in the design of keys
    Check(check::Arguments),
    /// List every key pattern, with its type, fields, lifetime, writers and readers
    Keys(keys::Arguments),
    /// Price the keyspace: per pattern, in total, and after the advised changes
    Cost(cost::Arguments),
    /// Print a rule's page, or the list of rules
    Explain(explain::Arguments),
    /// Draft a keylint.toml from the code
    Init(init::Arguments),
    /// Print the JSON Schema of keylint.toml, for an editor
    JsonSchema,
    /// Run the language server on stdin and stdout
    Lsp(lsp::Arguments),
    /// Show what the working tree changes against a git revision: keys, cost, new and fixed findings
    Diff(diff::Arguments),
    /// Show who uses the memory of a live server or a dump, down to the line of code
    Verify(verify::Arguments),
    /// Print a script that moves fanned-out Strings into their Hash, or gives keys a TTL
    Migrate(migrate::Arguments),
    /// Print a completion script for a shell
    Completions(completions::Arguments),
}

/// Runs keylint with the arguments of this process.
pub fn run() -> ExitCode {
    let cli = Cli::parse();
    let terminal = Terminal::new(cli.color);
    match dispatch(cli.command.unwrap_or(Command::Check(cli.check)), &terminal) {
        Ok(Outcome::Clean) => ExitCode::SUCCESS,
        Ok(Outcome::Findings) => ExitCode::from(1),
        Err(error) => {
            terminal.report_error(&error);
            ExitCode::from(2)
        }
    }
}

fn dispatch(command: Command, terminal: &Terminal) -> Result<Outcome> {
    match command {
        Command::Check(arguments) => check::run(&arguments, terminal),
        Command::Keys(arguments) => keys::run(&arguments, terminal),
        Command::Cost(arguments) => cost::run(&arguments, terminal),
        Command::Explain(arguments) => explain::run(&arguments, terminal),
        Command::Init(arguments) => init::run(&arguments, terminal),
        Command::JsonSchema => {
            terminal.print(&crate::project::config::json_schema(&crate::rules::specs())).map(|()| Outcome::Clean)
        }
        Command::Lsp(_) => lsp::run(),
        Command::Diff(arguments) => diff::run(&arguments, terminal),
        Command::Verify(arguments) => verify::run(&arguments, terminal),
        Command::Migrate(arguments) => migrate::run(&arguments, terminal),
        Command::Completions(arguments) => completions::run(&arguments, terminal),
    }
}
