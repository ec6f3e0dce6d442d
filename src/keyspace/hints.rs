//! What names suggest about a key and its uses. Rules read these facts, and have no word lists of their own.

use super::Key;
use super::evidence::{Callers, Runs};
use crate::redis::pattern::{Hole, Nature, Population};
use crate::trace::{Access, Guesses};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct KeyHints {
    /// It is named as work for a consumer.
    pub is_work_queue: bool,
    /// It has a vector among its fields, so a search index reads it.
    pub is_search_document: bool,
    /// It is named as a lock.
    pub is_lock: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct UseHints {
    /// The position, among its placeholders, of the first whose text has no limit on its length.
    pub free_text: Option<usize>,
    /// Some placeholder could stand for anything.
    pub is_generic: bool,
    pub runs: Runs,
}

impl UseHints {
    pub(super) fn of(access: &Access, callers: &Callers, guesses: &Guesses) -> Self {
        let holes = || access.key.holes();
        Self {
            free_text: holes().position(|hole| is_free_text(hole, guesses)),
            is_generic: holes().any(|hole| (guesses.is_generic)(&hole.name)),
            runs: callers.when(access),
        }
    }
}

pub(super) fn fill(key: &mut Key, guesses: &Guesses) {
    for field in &mut key.fields {
        field.is_opaque = field.name.as_literal().is_some_and(guesses.is_opaque);
    }
    key.hints = KeyHints {
        is_lock: key.pattern.texts().any(guesses.is_lock),
        is_work_queue: key
            .data_type
            .is_some_and(|data_type| (guesses.is_work_queue)(data_type, &key.pattern.to_string())),
        is_search_document: key.fields.iter().any(|field| field.name.as_literal().is_some_and(guesses.is_vector)),
    };
}

fn is_free_text(hole: &Hole, guesses: &Guesses) -> bool {
    let is_free = match hole.nature {
        Nature::Document => true,
        Nature::Joined => (guesses.population_named)(&hole.name) != Population::Few,
        Nature::Varying => {
            (guesses.is_free_text)(&hole.name)
                && (guesses.population_named)(&hole.name) != Population::Few
                && !hole.is_integer
                && !(hole.is_held && (guesses.is_address)(&hole.name))
        }
        _ => false,
    };
    is_free && hole.bytes.is_none()
}
