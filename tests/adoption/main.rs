//! Baselines, comparison with a revision, the formats for code hosts, the hooks, the action and the installations.

mod action;
mod baseline;
#[path = "../common/mod.rs"]
mod common;
mod diff;
mod formats;
mod gate;
mod github_api;
mod install;
mod prices;
mod recipes;
mod release;
mod scratch;
mod spelling;
