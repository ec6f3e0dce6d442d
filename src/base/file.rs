//! One file and its text, from disk or from an editor's buffer.

use std::cell::Cell;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, OnceLock};

use encoding_rs::{Encoding, UTF_8};
use regex::bytes::Regex;

use super::Language;
use super::source::Lines;

/// Past this size a file is not even read.
const MAX_READ_BYTES: u64 = 64 << 20;

pub(crate) struct File {
    /// From the root, with `/`.
    pub path: String,
    pub language: Option<Language>,
    location: PathBuf,
    text: OnceLock<Result<Arc<str>, String>>,
    lines: OnceLock<Lines>,
}

/// A line and a column in characters, both counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Position {
    pub line: usize,
    pub column: usize,
}

impl File {
    /// It is read when its text is first needed.
    pub fn on_disk(path: String, location: PathBuf) -> Self {
        Self { language: Language::of_path(&path), path, location, text: OnceLock::new(), lines: OnceLock::new() }
    }

    /// The same file with this text in place of what the disk has.
    pub fn with_text(self, text: &str) -> Self {
        Self { text: OnceLock::from(Ok(text.strip_prefix('\u{feff}').unwrap_or(text).into())), ..self }
    }

    pub fn location(&self) -> &Path {
        &self.location
    }

    pub fn text(&self) -> Result<&Arc<str>, &str> {
        self.text
            .get_or_init(|| self.with_bytes(|bytes| decode(bytes, self.language).into()))
            .as_ref()
            .map_err(String::as_str)
    }

    pub fn text_if_read(&self) -> Option<&str> {
        self.text.get()?.as_deref().ok()
    }

    pub fn text_or_empty(&self) -> &str {
        self.text().map_or("", |text| text)
    }

    /// Looks at the text without keeping it, since most files are never needed again.
    pub fn peek<T>(&self, look: impl FnOnce(&str) -> T) -> Result<T, String> {
        match self.text.get() {
            Some(text) => text.as_deref().map(look).map_err(String::clone),
            None => self.with_bytes(|bytes| look(&decode(bytes, self.language))),
        }
    }

    fn with_bytes<T>(&self, look: impl FnOnce(&[u8]) -> T) -> Result<T, String> {
        thread_local! {
            /// Buffers of ever different sizes would leave the heap full of holes.
            static BUFFER: Cell<Vec<u8>> = Cell::default();
        }
        let mut bytes = BUFFER.take();
        bytes.clear();
        let read = File::open_limited(&self.location).and_then(|mut file| file.read_to_end(&mut bytes));
        let seen = read.map(|_| look(&bytes)).map_err(|error| format!("cannot be read: {error}"));
        BUFFER.set(bytes);
        seen
    }

    fn open_limited(location: &Path) -> std::io::Result<std::io::Take<std::fs::File>> {
        let file = std::fs::File::open(location)?;
        match file.metadata()?.len() {
            size @ ..=MAX_READ_BYTES => Ok(file.take(size)),
            _ => Err(std::io::Error::other(format!("larger than {} MiB", MAX_READ_BYTES >> 20))),
        }
    }

    pub fn lines(&self) -> &Lines {
        self.lines.get_or_init(|| Lines::new(self.text_or_empty()))
    }

    pub fn position(&self, offset: u32) -> Position {
        let text = self.text_or_empty();
        let line = self.lines().line_of(offset);
        let before = text.get(self.lines().range(line, text).start..offset as usize).unwrap_or_default();
        Position { line: line + 1, column: before.chars().count() + 1 }
    }
}

/// A file that declares no encoding is UTF-8.
fn decode(bytes: &[u8], language: Option<Language>) -> std::borrow::Cow<'_, str> {
    static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u)\A(?:#.*\n)??#.*?coding[:=][ \t]*([-\w.]+)").expect("the expression is valid")
    });
    let declared = DECLARATION.captures(bytes).filter(|_| language.is_some_and(|it| it.notation().declares_encoding));
    let label =
        declared.map(|found| found[1].to_ascii_lowercase().escape_ascii().to_string().replace("latin-", "latin"));
    label.and_then(|label| Encoding::for_label(label.as_bytes())).unwrap_or(UTF_8).decode(bytes).0
}
