//! Helpers for unit tests.

#[path = "../../tests/common/server.rs"]
pub(crate) mod server;

use proptest::test_runner::{Config, RngSeed};

use super::source::{FileId, Span};

pub(crate) const FILE: FileId = FileId(3);

pub(crate) fn excerpt(text: &str, span: Span) -> &str {
    &text[span.start as usize..span.end as usize]
}

pub(crate) fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(0x6b65_796c), failure_persistence: None, ..Config::default() }
}
