//! Why keylint could not run.

use std::fmt::Display;
use std::sync::Arc;

use crate::config::Mistake;
use crate::project::{File, Project};
use crate::source::Span;

pub(crate) type Result<T> = std::result::Result<T, Error>;

pub(crate) struct Error {
    pub message: String,
    pub help: Option<String>,
    pub place: Option<(Arc<File>, Span)>,
}

impl Error {
    pub fn new(message: impl Display) -> Self {
        Self { message: message.to_string(), help: None, place: None }
    }

    pub fn help(self, help: impl Display) -> Self {
        Self { help: Some(help.to_string()), ..self }
    }

    pub fn of_mistake(mistake: Mistake, project: &Project) -> Self {
        let place = Some((project.file(mistake.span.file).clone(), mistake.span));
        Self { message: mistake.message, help: mistake.help, place }
    }
}
