//! Inference: from the IR of any language to traces of accesses. `docs/architecture.md` describes its parts.

mod domain;
mod driver;
mod eval;
mod guess;
mod interp;
mod limits;
mod models;
mod redis;
mod resolve;
mod setups;
mod state;

pub(crate) use self::driver::{CLIENT_SIGNS, Exploration, Settings, infer};
