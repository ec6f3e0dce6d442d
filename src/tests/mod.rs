//! Tests that need several layers and the inside of the library. Those that need only the binary are in `/tests`.

mod commands;
mod config;
mod evidence;
mod fuzz;
mod revision;
mod rule_pages;
mod schema;
