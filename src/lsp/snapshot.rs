//! The server's state as features read it, with spans turned into places in what the editor shows.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gen_lsp_types::{Location, Position, Range, Uri};

use super::buffers::{Buffers, without_mark};
use super::client::{Client, location_of};
use super::drift::Drift;
use super::open_project;
use super::projects::Projects;
use crate::analysis::Analysis;
use crate::base::file::File;
use crate::base::source::{FileId, Span};
use crate::project::Project;

pub(super) struct Snapshot<'s> {
    pub client: &'s Client,
    pub buffers: &'s Buffers,
    pub projects: &'s Projects,
    /// By the address of the analysed file, since one location can have a text in each of several projects.
    drifts: RefCell<BTreeMap<*const File, Drift>>,
    uris: RefCell<BTreeMap<PathBuf, Option<Uri>>>,
}

/// A file that a request is about.
#[derive(Clone, Copy)]
pub(super) struct Document<'s> {
    pub analysis: &'s Analysis,
    pub id: FileId,
    pub file: &'s Arc<File>,
}

impl<'s> Snapshot<'s> {
    pub fn new(client: &'s Client, buffers: &'s Buffers, projects: &'s Projects) -> Self {
        Self { client, buffers, projects, drifts: RefCell::default(), uris: RefCell::default() }
    }

    pub fn document(&self, uri: &Uri) -> Option<Document<'s>> {
        let location = location_of(uri)?;
        let analysis = self.projects.owner(&location)?.analysis.as_ref()?;
        let id = open_project::find(analysis.project(), &location)?;
        Some(Document { analysis, id, file: analysis.project().file(id) })
    }

    pub fn uri(&self, location: &Path) -> Option<Uri> {
        let spell = || self.buffers.get(location).map(|it| it.uri.clone()).or_else(|| self.projects.uri(location));
        self.uris.borrow_mut().entry(location.to_owned()).or_insert_with(spell).clone()
    }

    /// Whether the editor shows the very text that was analysed.
    pub fn is_current(&self, file: &File) -> bool {
        self.buffers.get(file.location()).is_none_or(|buffer| without_mark(&buffer.text) == file.text_or_empty())
    }

    pub fn location(&self, project: &'s Project, span: Span) -> Option<Location> {
        let file = project.file(span.file);
        Some(Location { uri: self.uri(file.location())?, range: self.range(file, span) })
    }

    pub fn range(&self, file: &'s File, span: Span) -> Range {
        let (text, lines, start, end) = match self.buffers.get(file.location()) {
            None => (file.text_or_empty(), file.lines(), span.start as usize, span.end as usize),
            Some(buffer) => self.with_drift(file, &buffer.text, |drift| {
                let start = drift.start(span.start as usize);
                (&*buffer.text, &buffer.lines, start, drift.end(span.end as usize).max(start))
            }),
        };
        let [start, end] = [start, end].map(|offset| self.client.encoding.position(text, lines, offset));
        Range { start, end }
    }

    /// The offset in the analysed text. None in text that was typed since.
    pub fn offset(&self, file: &'s File, position: Position) -> Option<u32> {
        let encoding = self.client.encoding;
        let offset = match self.buffers.get(file.location()) {
            None => encoding.offset(file.text_or_empty(), file.lines(), position),
            Some(buffer) => {
                let shown = encoding.offset(&buffer.text, &buffer.lines, position);
                self.with_drift(file, &buffer.text, |drift| drift.back(shown))?
            }
        };
        Some(offset as u32)
    }

    fn with_drift<T>(&self, file: &'s File, shown: &str, look: impl FnOnce(&Drift) -> T) -> T {
        look(self.drifts.borrow_mut().entry(file).or_insert_with(|| Drift::between(file.text_or_empty(), shown)))
    }
}

/// Whether two ranges share a line.
pub(super) fn share_a_line(a: Range, b: Range) -> bool {
    a.start.line <= b.end.line && b.start.line <= a.end.line
}
