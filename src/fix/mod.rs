//! Applies the safe fixes to files, or shows them as a diff.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use crate::analysis::Analysis;
use crate::base::error::{Error, Result};
use crate::base::source::FileId;
use crate::rules::finding::Edit;

const BOM: &str = "\u{feff}";

pub(crate) struct Change {
    pub location: PathBuf,
    pub before: String,
    pub after: String,
    pub fixes: usize,
}

/// Of two fixes that touch the same text, only the first is taken; the next run finds the other again.
pub(crate) fn changes(analysis: &Analysis) -> Vec<Change> {
    let mut by_file: BTreeMap<FileId, (Vec<&Edit>, usize)> = BTreeMap::new();
    for fix in analysis.findings.iter().filter_map(|finding| finding.fix.as_ref()) {
        let Some((first, last)) = fix.edits.first().zip(fix.edits.last()) else { continue };
        let (taken, count) = by_file.entry(first.span.file).or_default();
        if taken.iter().all(|edit| edit.span.end <= first.span.start || last.span.end <= edit.span.start) {
            taken.extend(&fix.edits);
            *count += 1;
        }
    }
    let changed = by_file.into_iter().map(|(file, (mut edits, fixes))| {
        let file = analysis.project().file(file);
        let mut after = file.text_or_empty().to_owned();
        edits.sort_by_key(|edit| edit.span);
        edits.iter().rev().for_each(|edit| after.replace_range(edit.span.range(), &edit.text));
        Change { location: file.location().to_owned(), before: file.text_or_empty().to_owned(), after, fixes }
    });
    changed.collect()
}

impl Change {
    pub fn diff(&self, path: &str) -> String {
        let diff = similar::TextDiff::from_lines(&self.before, &self.after);
        diff.unified_diff().header(&format!("a/{path}"), &format!("b/{path}")).to_string()
    }

    /// Returns false, and leaves the file alone, if its bytes are not exactly the UTF-8 text that was analysed.
    pub fn write(&self) -> Result<bool> {
        let failed = |error: std::io::Error| Error::new(format!("cannot fix {}: {error}", self.location.display()));
        let bytes = std::fs::read(&self.location).map_err(failed)?;
        let mark = if bytes.starts_with(BOM.as_bytes()) { BOM } else { "" };
        if bytes[mark.len()..] != *self.before.as_bytes() {
            return Ok(false);
        }
        replace(&self.location, &format!("{mark}{}", self.after)).map_err(failed)?;
        Ok(true)
    }
}

/// Replaces a file in one step, keeping its permissions and any link to it.
pub(crate) fn replace(location: &Path, text: &str) -> std::io::Result<()> {
    let target = location.canonicalize()?;
    let mut file = tempfile::NamedTempFile::new_in(target.parent().unwrap_or(&target))?;
    file.write_all(text.as_bytes())?;
    file.as_file().set_permissions(target.metadata()?.permissions())?;
    file.as_file().sync_all()?;
    file.persist(&target).map(drop).map_err(|failure| failure.error)
}
