//! Rules on how keys are read and written.

pub(super) mod cross_slot;
pub(super) mod deprecated_command;
pub(super) mod key_mismatch;
pub(super) mod keys_command;
pub(super) mod lost_update;
pub(super) mod type_conflict;
pub(super) mod unbounded_read;
