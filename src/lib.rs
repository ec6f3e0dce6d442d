//! A static linter for Redis and Valkey key design.
//!
//! The command line is the interface; this library exposes only its entry point.

#![cfg_attr(not(test), deny(clippy::unwrap_used))]

mod analysis;
mod baseline;
mod change;
mod cli;
mod clients;
mod commands;
mod comments;
mod config;
mod cost;
mod error;
mod finding;
mod fix;
#[cfg(test)]
mod fuzz;
mod identity;
mod infer;
mod init;
mod ir;
mod keyspace;
mod lang;
mod live;
mod lsp;
mod migrate;
mod pattern;
mod plan;
mod project;
mod report;
mod rules;
mod schema;
mod source;
mod statistics;
#[cfg(test)]
mod testing;
mod wording;
mod workspace;

pub use cli::run;
