//! The documents that the editor has open.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use gen_lsp_types::{TextDocumentContentChangeEvent as Change, TextDocumentItem, Uri};

use super::half_typed;
use super::positions::Encoding;
use crate::base::source::Lines;

pub(super) type Buffers = BTreeMap<PathBuf, Buffer>;

pub(super) struct Buffer {
    /// As the client spells it.
    pub uri: Uri,
    pub version: i32,
    pub text: String,
    pub lines: Lines,
    /// The text to analyse: the latest that was not half typed.
    pub settled: String,
    /// False while a file that was opened with a syntax error has had no sound text to fall back on.
    is_settled_sound: bool,
}

impl Buffer {
    pub fn open(location: &Path, document: TextDocumentItem) -> Self {
        let TextDocumentItem { uri, version, text, .. } = document;
        let is_settled_sound = !half_typed::is_broken(location, "", &text);
        Self { uri, version, lines: Lines::new(&text), settled: text.clone(), text, is_settled_sound }
    }

    pub fn change(&mut self, changes: Vec<Change>, version: i32, encoding: Encoding) {
        self.version = version;
        for change in changes {
            match change {
                Change::TextDocumentContentChangeWholeDocument(whole) => self.text = whole.text,
                Change::TextDocumentContentChangePartial(part) => {
                    let [start, end] =
                        [part.range.start, part.range.end].map(|it| encoding.offset(&self.text, &self.lines, it));
                    self.text.replace_range(start.min(end)..start.max(end), &part.text);
                }
            }
            self.lines = Lines::new(&self.text);
        }
    }

    /// Takes the current text for analysis, unless it is half typed.
    pub fn settle(&mut self, location: &Path) {
        let known_sound = if self.is_settled_sound { &self.settled } else { "" };
        let is_sound = !half_typed::is_broken(location, known_sound, &self.text);
        if is_sound || !self.is_settled_sound {
            self.settled.clone_from(&self.text);
            self.is_settled_sound = is_sound;
        }
    }
}

/// The text as a project holds it.
pub(super) fn without_mark(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}
