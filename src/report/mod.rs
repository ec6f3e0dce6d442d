//! Output formats. Each turns analyses into text, and none does any IO.

pub(crate) mod change;
pub(crate) mod columns;
pub(crate) mod concise;
pub(crate) mod cost;
pub(crate) mod github;
pub(crate) mod gitlab;
pub(crate) mod human;
pub(crate) mod json;
pub(crate) mod keys;
pub(crate) mod markdown;
pub(crate) mod markup;
mod page;
mod prose;
pub(crate) mod rdjson;
mod review;
pub(crate) mod sarif;
mod sheet;
mod snippet;
mod summary;
mod treemap;
pub(crate) mod verify;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::analysis::{Analysis, findings};
use crate::base::Severity;
use crate::base::file::Position;
use crate::base::source::Span;
use crate::project::{self, Project};
use crate::rules::finding::Finding;

/// What a format needs to know about its reader.
#[derive(Clone)]
pub(crate) struct View {
    /// Paths are shown from here.
    pub folder: PathBuf,
    pub has_color: bool,
    /// Findings below this are counted, not listed.
    pub min_severity: Severity,
}

pub(crate) struct Place {
    pub path: String,
    pub start: Position,
    pub end: Position,
}

impl View {
    pub fn path(&self, location: &Path) -> String {
        project::relative_path(location, &self.folder)
    }

    pub fn place(&self, project: &Project, span: Span) -> Place {
        Place {
            path: self.path(project.file(span.file).location()),
            start: project.start(span),
            end: project.end(span),
        }
    }

    /// `path:line`, safe for a terminal.
    pub fn line(&self, project: &Project, span: Span) -> String {
        let place = self.place(project, span);
        format!("{}:{}", crate::base::wording::printable(&place.path), place.start.line)
    }

    /// Wraps text in an ANSI style, given as its SGR parameters.
    pub fn paint(&self, style: &str, text: &str) -> String {
        if self.has_color { format!("\x1b[{style}m{text}\x1b[0m") } else { text.to_owned() }
    }

    pub fn listed<'a>(&self, analyses: &'a [Analysis]) -> impl Iterator<Item = (&'a Project, &'a Finding)> {
        let least = self.min_severity;
        findings(analyses).filter(move |(_, finding)| finding.severity >= least)
    }
}

fn unread_languages(analyses: &[Analysis]) -> Vec<&'static str> {
    let titles: BTreeSet<_> = analyses.iter().flat_map(|analysis| analysis.unread_languages.iter().copied()).collect();
    titles.into_iter().collect()
}

pub(crate) const BOLD: &str = "1";
pub(crate) const DIM: &str = "2";

fn style_of(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "1;31",
        Severity::Warning => "1;33",
        Severity::Info => "1;36",
    }
}
