//! One project: its files, and its settings, schemas, comments and statistics as typed values.

pub(crate) mod comments;
pub(crate) mod config;
mod pins;
mod roots;
pub(crate) mod schema;
mod server_settings;
pub(crate) mod statistics;
mod tracked;
mod unread;
pub(crate) mod values;
mod walk;
pub(crate) mod workspace;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use self::roots::{CONFIG_NAME, Root, find_roots, normalise};
pub(crate) use self::walk::{is_out_of_reach, is_walked, walk};
use crate::base::error::Error;
use crate::base::file::{File, Position};
use crate::base::mistake::Mistake;
use crate::base::source::{FileId, Span};

#[derive(Clone, Default)]
pub(crate) struct Project {
    pub root: PathBuf,
    files: Vec<Arc<File>>,
    by_path: FxHashMap<String, FileId>,
    /// The folders that hold source files, however deep.
    folders: FxHashSet<String>,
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
        self.put(self.unread(location).with_text(text))
    }

    /// Forgets a file's text, so that it is taken from the disk when next needed.
    pub fn reread(&mut self, location: &Path) {
        self.put(self.unread(location));
    }

    fn unread(&self, location: &Path) -> File {
        let location = normalise(&self.root.join(location));
        File::on_disk(relative_path(&location, &self.root), location)
    }

    fn put(&mut self, file: File) -> FileId {
        for folder in ancestors(folder_of(&file.path)).filter(|_| file.language.is_some()) {
            if self.folders.contains(folder) {
                break;
            }
            self.folders.insert(folder.to_owned());
        }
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

    pub fn find_location(&self, location: &Path) -> Option<FileId> {
        self.find(&relative_path(location, &self.root))
    }

    pub fn folders_named(&self, name: &str) -> impl Iterator<Item = &str> {
        self.folders.iter().map(String::as_str).filter(move |folder| file_name(folder) == name)
    }

    pub fn has_folder(&self, path: &str) -> bool {
        self.folders.contains(path)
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

    /// A mistake in one of its files, as an error that shows the place.
    pub fn error(&self, mistake: Mistake) -> Error {
        let place = Some((self.file(mistake.span.file).clone(), mistake.span));
        Error { message: mistake.message, help: mistake.help, place }
    }

    /// Sorts spans by path and then by place.
    pub fn order(&self, span: Span) -> (&str, u32) {
        (self.path(span.file), span.start)
    }

    /// A line of a file, counted from 1. None if the project has no such file or line.
    pub fn line_at(&self, location: &Path, line: usize) -> Option<Span> {
        let id = self.find_location(location)?;
        let file = self.file(id);
        (1..=file.lines().count())
            .contains(&line)
            .then(|| Span::new(id, file.lines().range(line - 1, file.text_or_empty())))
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
