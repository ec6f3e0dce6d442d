//! Which projects the paths on a command line belong to.

use std::io;
use std::path::{Component, Path, PathBuf};

pub(crate) const CONFIG_NAME: &str = "keylint.toml";

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Root {
    pub folder: PathBuf,
    /// The paths that were named; only findings under them are shown.
    pub targets: Vec<PathBuf>,
}

impl Root {
    /// Whether settings or a repository say that the project starts here.
    pub fn is_marked(&self) -> bool {
        [CONFIG_NAME, ".git"].iter().any(|marker| self.folder.join(marker).exists())
    }
}

/// Groups paths by their project. The error names the path that could not be used.
pub(crate) fn find_roots(paths: &[PathBuf]) -> Result<Vec<Root>, (PathBuf, io::Error)> {
    let mut roots: Vec<Root> = Vec::new();
    for path in paths {
        let absolute = path.metadata().and_then(|_| std::path::absolute(path));
        let target = normalise(&absolute.map_err(|error| (path.clone(), error))?);
        let folder = root_of(&target).to_owned();
        match roots.iter_mut().find(|root| root.folder == folder) {
            Some(root) => root.targets.push(target),
            None => roots.push(Root { folder, targets: vec![target] }),
        }
    }
    Ok(roots)
}

fn root_of(target: &Path) -> &Path {
    let nearest = |marker: &str| target.ancestors().find(|folder| folder.join(marker).exists());
    nearest(CONFIG_NAME).unwrap_or_else(|| match target.is_dir() {
        true => target,
        false => nearest(".git").or(target.parent()).unwrap_or(target),
    })
}

/// Resolves `.` and `..` without following links, so that paths stay as the user wrote them.
pub(crate) fn normalise(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(normal.pop()),
            other => normal.push(other),
        }
    }
    normal
}
