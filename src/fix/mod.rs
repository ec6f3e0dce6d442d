//! Applies the safe fixes to files, or shows them as a diff.

mod rounds;

use std::io::Write;
use std::path::{Path, PathBuf};

pub(crate) use self::rounds::plan;
use crate::base::error::{Error, Result};
use crate::base::wording::printable;

const BOM: &str = "\u{feff}";

#[derive(Default)]
pub(crate) struct Plan {
    pub changes: Vec<Change>,
    /// The fixes that did not pass their check, each with its file and the reason.
    pub refused: Vec<(PathBuf, String)>,
}

pub(crate) struct Change {
    pub location: PathBuf,
    pub before: String,
    pub after: String,
    pub fixes: usize,
}

impl Change {
    pub fn diff(&self, path: &str) -> String {
        let (diff, path) = (similar::TextDiff::from_lines(&self.before, &self.after), printable(path));
        let text = diff.unified_diff().header(&format!("a/{path}"), &format!("b/{path}")).to_string();
        let shown = |line: &str| {
            let code = line.strip_suffix("\r\n").or(line.strip_suffix('\n')).unwrap_or(line);
            code.split('\t').map(printable).collect::<Vec<_>>().join("\t") + &line[code.len()..]
        };
        text.split_inclusive('\n').map(shown).collect()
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

/// Replaces a file in one step, keeping its owner, its permissions and any symbolic link to it.
pub(crate) fn replace(location: &Path, text: &str) -> std::io::Result<()> {
    let target = location.canonicalize()?;
    let mut file = tempfile::NamedTempFile::new_in(target.parent().unwrap_or(&target))?;
    file.write_all(text.as_bytes())?;
    let old = target.metadata()?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        fchown(file.as_file(), Some(old.uid()), Some(old.gid()))?;
    }
    file.as_file().set_permissions(old.permissions())?;
    file.as_file().sync_all()?;
    file.persist(&target).map(drop).map_err(|failure| failure.error)
}
