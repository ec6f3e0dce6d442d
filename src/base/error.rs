//! Why keylint could not run.

use std::fmt::Display;
use std::sync::Arc;

use super::file::File;
use super::source::Span;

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
}
