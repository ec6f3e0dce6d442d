//! What a server is: its commands, the patterns of its keys, and what data costs on it.

pub(crate) mod commands;
pub(crate) mod cost;
pub(crate) mod pattern;
