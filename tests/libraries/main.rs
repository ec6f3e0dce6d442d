//! The keys of libraries: against the real libraries, and through the ways that projects set them up.

#[path = "../common/mod.rs"]
mod common;
mod differential;
mod fit;
mod recorded;
mod reports;
mod setups;
