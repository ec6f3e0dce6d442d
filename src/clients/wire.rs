//! The ways to reach a server that have no methods of their own: scripts, transcripts and configured wrappers.

use super::spec::{ClientSpec, Export, Remedies};
use crate::base::Language;

pub(super) const SCRIPT: ClientSpec = ClientSpec {
    name: "lua",
    language: Some(Language::Lua),
    modules: &["redis", "server"],
    exports: &[("call pcall", Export::Call), ("register_function", Export::Register)],
    remedies: Remedies {
        set_with_ttl: "`redis.call('SET', key, value, 'EX', seconds)`",
        transaction: "the same script",
        ..Remedies::COMMANDS
    },
    ..ClientSpec::BARE
};

pub(super) const TRANSCRIPT: ClientSpec = ClientSpec {
    name: "redis-cli",
    language: Some(Language::Transcript),
    splits_by_slot: |_, _| false,
    ..ClientSpec::BARE
};

pub(super) const WRAPPER: ClientSpec = ClientSpec { name: "wrapper", ..ClientSpec::BARE };

pub(super) const MODELLED: ClientSpec = ClientSpec { name: "library", ..ClientSpec::BARE };
