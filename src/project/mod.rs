//! The files of one project and their text, from disk or from an editor's buffers.

mod roots;
mod walk;

use std::cell::Cell;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, OnceLock};

use encoding_rs::{Encoding, UTF_8};
use regex::bytes::Regex;
pub(crate) use roots::{CONFIG_NAME, Root, find_roots, normalise};
use rustc_hash::FxHashMap;
pub(crate) use walk::{is_out_of_reach, is_walked, walk};

use crate::ir::Language;
use crate::source::{FileId, Lines, Span};

/// Past this size a file is not even read.
const MAX_READ_BYTES: u64 = 64 << 20;

#[derive(Clone, Default)]
pub(crate) struct Project {
    pub root: PathBuf,
    files: Vec<Arc<File>>,
    by_path: FxHashMap<String, FileId>,
}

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

impl Project {
    pub fn new(root: PathBuf) -> Self {
        Self { root, ..Self::default() }
    }

    /// Makes a file known without reading it. A relative location starts at the root.
    pub fn add(&mut self, location: &Path) -> FileId {
        let file = self.unread(location);
        self.find(&file.path).unwrap_or_else(|| self.put(file))
    }

    /// Gives a file this text in place of what the disk has.
    pub fn set_text(&mut self, location: &Path, text: &str) -> FileId {
        let text = OnceLock::from(Ok(text.strip_prefix('\u{feff}').unwrap_or(text).into()));
        self.put(File { text, ..self.unread(location) })
    }

    /// Forgets a file's text, so that it is taken from the disk when next needed.
    pub fn reread(&mut self, location: &Path) {
        self.put(self.unread(location));
    }

    fn unread(&self, location: &Path) -> File {
        let location = normalise(&self.root.join(location));
        let path = relative_path(&location, &self.root);
        File { language: language_of(&path), path, location, text: OnceLock::new(), lines: OnceLock::new() }
    }

    fn put(&mut self, file: File) -> FileId {
        let id = *self.by_path.entry(file.path.clone()).or_insert(FileId(self.files.len() as u32));
        match self.files.get_mut(id.0 as usize) {
            Some(slot) => *slot = Arc::new(file),
            None => self.files.push(Arc::new(file)),
        }
        id
    }

    pub fn find(&self, path: &str) -> Option<FileId> {
        self.by_path.get(path).copied()
    }

    pub fn file(&self, id: FileId) -> &Arc<File> {
        &self.files[id.0 as usize]
    }

    pub fn files(&self) -> impl Iterator<Item = (FileId, &Arc<File>)> {
        self.files.iter().enumerate().map(|(index, file)| (FileId(index as u32), file))
    }

    pub fn path(&self, id: FileId) -> &str {
        &self.file(id).path
    }

    /// Sorts spans by path and then by place.
    pub fn order(&self, span: Span) -> (&str, u32) {
        (self.path(span.file), span.start)
    }

    pub fn snippet(&self, span: Span) -> &str {
        self.file(span.file).text_or_empty().get(span.range()).unwrap_or_default()
    }

    pub fn start(&self, span: Span) -> Position {
        self.file(span.file).position(span.start)
    }

    pub fn end(&self, span: Span) -> Position {
        self.file(span.file).position(span.end)
    }
}

impl File {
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

/// Python lets a file declare its encoding on one of its first two lines; everything else is UTF-8.
fn decode(bytes: &[u8], language: Option<Language>) -> std::borrow::Cow<'_, str> {
    static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u)\A(?:#.*\n)??#.*?coding[:=][ \t]*([-\w.]+)").expect("the expression is valid")
    });
    let declared = DECLARATION.captures(bytes).filter(|_| language == Some(Language::Python));
    let label =
        declared.map(|found| found[1].to_ascii_lowercase().escape_ascii().to_string().replace("latin-", "latin"));
    label.and_then(|label| Encoding::for_label(label.as_bytes())).unwrap_or(UTF_8).decode(bytes).0
}

pub(crate) fn language_of(path: &str) -> Option<Language> {
    match path.rsplit_once('.')?.1 {
        "py" => Some(Language::Python),
        "rs" => Some(Language::Rust),
        "lua" => Some(Language::Lua),
        "redis" => Some(Language::Transcript),
        _ => None,
    }
}

/// The way from `base` to `location`, with `/`. Both are absolute and normalised.
pub(crate) fn relative_path(location: &Path, base: &Path) -> String {
    let shared = location.components().zip(base.components()).take_while(|(a, b)| a == b).count();
    let up = base.components().skip(shared).map(|_| "..".into());
    let down = location.components().skip(shared).map(|part| part.as_os_str().to_string_lossy());
    up.chain(down).collect::<Vec<_>>().join("/")
}

/// The folder of a project path; empty at the root.
pub(crate) fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub(crate) fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { [folder, "/", name].concat() }
}

/// A folder and each folder above it, ending with the root.
pub(crate) fn ancestors(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder), |folder| (!folder.is_empty()).then(|| folder_of(folder)))
}
