//! Decides what to run: finds the code that reaches Redis, runs each root, and joins their traces.

mod carriers;
mod crew;
mod exploration;
mod follow_policy;
mod nearness;
mod outcomes;
mod reach;
mod roots;
mod rounds;
mod runner;
mod seeds;

pub(crate) use self::exploration::{Exploration, Settings, infer};
pub(crate) use self::seeds::CLIENT_SIGNS;
