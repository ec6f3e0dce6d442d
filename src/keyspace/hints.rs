//! What names suggest about a key and its uses. Rules read these facts, and have no word lists of their own.

use super::Key;
use crate::project::Project;
use crate::redis::pattern::{Hole, Nature};
use crate::trace::{Access, Guesses};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct KeyHints {
    /// It is named as work for a consumer.
    pub is_work_queue: bool,
    /// It has a vector among its fields, so a search index reads it.
    pub is_search_document: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct UseHints {
    /// The position, among its placeholders, of the first whose text has no limit on its length.
    pub free_text: Option<usize>,
    /// Some placeholder could stand for anything.
    pub is_generic: bool,
    /// All that varies is the name of a long-lived object, such as a counter or a scheduler.
    pub is_named_by_owner: bool,
    pub is_in_migration: bool,
}

impl UseHints {
    pub(super) fn of(access: &Access, project: &Project, guesses: &Guesses) -> Self {
        let holes = || access.key.holes();
        Self {
            free_text: holes().position(|hole| is_free_text(hole, guesses)),
            is_generic: holes().any(|hole| (guesses.is_generic)(&hole.name)),
            is_named_by_owner: access.key.is_family()
                && holes().filter(|hole| hole.varies()).all(|hole| hole.is_held && (guesses.is_owner_name)(&hole.name)),
            is_in_migration: (guesses.is_migration)(project.path(access.anchor.file)),
        }
    }
}

pub(super) fn fill(key: &mut Key, guesses: &Guesses) {
    for field in &mut key.fields {
        field.is_opaque = field.name.as_literal().is_some_and(guesses.is_opaque);
    }
    key.hints = KeyHints {
        is_work_queue: key
            .data_type
            .is_some_and(|data_type| (guesses.is_work_queue)(data_type, &key.pattern.to_string())),
        is_search_document: key.fields.iter().any(|field| field.name.as_literal().is_some_and(guesses.is_vector)),
    };
}

fn is_free_text(hole: &Hole, guesses: &Guesses) -> bool {
    let is_free = match hole.nature {
        Nature::Document | Nature::Joined => true,
        Nature::Varying => {
            (guesses.is_free_text)(&hole.name)
                && !hole.is_integer
                && !(hole.is_held && (guesses.is_address)(&hole.name))
        }
        _ => false,
    };
    is_free && hole.bytes.is_none()
}
