//! The projects that the editor's folders and buffers belong to, found as `check` finds them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use gen_lsp_types::Uri;

use super::buffers::Buffers;
use super::client::{location_of, spelt_location};
use super::open_project::OpenProject;
use crate::project::{self, CONFIG_NAME};

#[derive(Default)]
pub(super) struct Projects {
    /// By their real locations, as the editor spells them.
    folders: BTreeMap<PathBuf, PathBuf>,
    pub by_root: BTreeMap<PathBuf, OpenProject>,
}

impl Projects {
    pub fn add_folder(&mut self, uri: &Uri) {
        self.folders.extend(location_of(uri).zip(spelt_location(uri)));
    }

    pub fn remove_folder(&mut self, uri: &Uri) {
        self.folders.retain(|_, spelt| Some(&*spelt) != spelt_location(uri).as_ref());
    }

    /// A file's URI as the editor would spell it.
    pub fn uri(&self, location: &Path) -> Option<Uri> {
        let spelt =
            self.folders.iter().rev().find_map(|(real, spelt)| Some(spelt.join(location.strip_prefix(real).ok()?)));
        Uri::from_file_path(spelt.as_deref().unwrap_or(location)).ok()
    }

    pub fn scan(&mut self, buffers: &Buffers) {
        let mut known = std::mem::take(&mut self.by_root);
        // A library file that the user only looks at must not set off the analysis of its whole tree.
        let stray = buffers.keys().filter(|location| {
            self.folders.is_empty() || location.ancestors().any(|folder| folder.join(CONFIG_NAME).exists())
        });
        let mut roots: Vec<_> = self.folders.keys().chain(stray).filter_map(|path| root_of(path)).collect();
        while let Some(root) = roots.pop() {
            if self.by_root.contains_key(&root) {
                continue;
            }
            let mut project = known.remove(&root).unwrap_or_else(|| OpenProject::new(root.clone()));
            project.scan(buffers);
            let is_in_view = |nested: &&PathBuf| self.folders.keys().any(|folder| nested.starts_with(folder));
            roots.extend(project.nested.iter().filter(is_in_view).cloned());
            self.by_root.insert(root, project);
        }
    }

    /// The innermost project that holds a file. Where workspace folders overlap, several do.
    pub fn owner(&self, location: &Path) -> Option<&OpenProject> {
        location.ancestors().find_map(|folder| self.by_root.get(folder))
    }

    pub fn is_provisional(&self) -> bool {
        self.by_root.values().any(|project| project.is_provisional)
    }

    pub fn is_stale(&self) -> bool {
        self.by_root.values().any(|project| project.is_stale)
    }
}

fn root_of(path: &Path) -> Option<PathBuf> {
    // For a file that was never saved, look for the root from its folder.
    let on_disk = Some(path).filter(|it| it.exists()).or(path.parent().filter(|_| path.extension().is_some()))?;
    Some(project::find_roots(&[on_disk.to_owned()]).ok()?.pop()?.folder)
}
