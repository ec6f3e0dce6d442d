//! A static linter for Redis and Valkey key design.
//!
//! The command line is the interface; this library exposes only its entry point. `docs/architecture.md` describes the
//! modules, and `tests/layers.rs` holds each to the ones that it may import.

#![cfg_attr(not(test), deny(clippy::unwrap_used))]

mod analysis;
mod base;
mod change;
mod cli;
mod clients;
mod fix;
mod index;
mod infer;
mod init;
mod ir;
mod keyspace;
mod lang;
mod libraries;
mod live;
mod lsp;
mod migrate;
mod plan;
mod project;
mod rdb;
mod redis;
mod report;
mod rules;
#[cfg(test)]
mod tests;
mod trace;

pub use cli::run;
