//! The keys of libraries: against the real libraries, and through the ways that projects set them up.

#[path = "../common/mod.rs"]
mod common;
mod differential;
mod reports;
mod setups;
