//! The analysis of a git revision, and how its files map to those of the working tree.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::git::Repository;
use super::snapshot::Snapshot;
use crate::analysis::{self, Analysis, Options};
use crate::base::error::{Error, Result};
use crate::project::Root;

pub(crate) struct Base {
    /// As the user wrote it.
    pub revision: String,
    pub analyses: Vec<Analysis>,
    /// What makes the comparison less than exact.
    pub notes: Vec<String>,
    /// From the old to the new location. Like `targets`, these are locations in the snapshot.
    renames: FxHashMap<PathBuf, PathBuf>,
    /// The same for whole projects, whose files may have changed too much to be paired one by one.
    moved_roots: Vec<(PathBuf, PathBuf)>,
    targets: Vec<PathBuf>,
    snapshot: Snapshot,
}

impl Base {
    /// `roots` and `present` are the working tree's.
    pub fn analyse(revision: &str, roots: &[Root], present: &[Analysis], options: &Options) -> Result<Self> {
        let repository = Repository::around(roots.first().map_or(Path::new("."), |root| &root.folder))?;
        if let Some(root) = roots.iter().find(|root| !canonical(&root.folder).starts_with(&repository.top)) {
            let message = format!("{} is outside the repository {}", root.folder.display(), repository.top.display());
            return Err(Error::new(message).help("compare one repository at a time"));
        }
        let commit = repository.resolve(revision)?;
        let snapshot = Snapshot::take(&repository, &commit, options.config.as_deref())?;
        let copied = |path: &str| snapshot.mirror(&repository.top.join(path));
        let renames = repository.renames(&commit)?.iter().map(|(old, new)| (copied(old), copied(new))).collect();
        let notes = snapshot.missing.iter().map(|path| {
            format!("The submodule {path} lacks its commit at {revision}, so all of it counts as new; fetch it.")
        });
        let mut base = Self {
            revision: revision.to_owned(),
            analyses: Vec::new(),
            notes: notes.collect(),
            renames,
            moved_roots: Vec::new(),
            targets: Vec::new(),
            snapshot,
        };
        base.targets = roots.iter().flat_map(|root| &root.targets).map(|target| base.mirror(target)).collect();
        let folders = roots.iter().map(|root| base.mirror(&root.folder));
        let moves = folders.map(|new| (base.former(new.clone()), new));
        // A project counts as moved only if its old folder is gone. Otherwise it was split off from that folder.
        let is_gone = |old: &Path| {
            old.strip_prefix(base.mirror(&repository.top)).is_ok_and(|it| !repository.top.join(it).exists())
        };
        base.moved_roots = moves.filter(|(old, _)| is_gone(old)).collect();
        base.analyses = base.run(roots, options).or_else(|error| {
            // Without this fallback, the change that mends a broken keylint.toml could never pass.
            base.notes.push(format!("Using the present settings for {revision}, whose own fail: {}", error.message));
            base.adopt_settings(present)?;
            base.run(roots, options)
        })?;
        Ok(base)
    }

    /// The place in the snapshot that stands for a place in the working tree.
    pub fn mirror(&self, location: &Path) -> PathBuf {
        self.snapshot.mirror(&canonical(location))
    }

    /// Where a file of the revision has moved to, in the terms of [`Self::mirror`].
    pub(super) fn renamed(&self, location: &Path) -> PathBuf {
        let with_root =
            || self.moved_roots.iter().find_map(|(old, new)| Some(new.join(location.strip_prefix(old).ok()?)));
        self.renames.get(location).cloned().or_else(with_root).unwrap_or_else(|| location.to_owned())
    }

    pub(super) fn is_target(&self, location: &Path) -> bool {
        self.targets.iter().any(|target| location.starts_with(target))
    }

    fn run(&self, roots: &[Root], options: &Options) -> Result<Vec<Analysis>> {
        let roots = roots.iter().map(|root| {
            let folder = self.former(self.mirror(&root.folder));
            let mut targets: Vec<_> = root.targets.iter().map(|it| self.former(self.mirror(it))).collect();
            targets.retain(|target| target.exists());
            Root { folder, targets }
        });
        let config =
            options.config.as_ref().map(|own| Some(self.mirror(own)).filter(|it| it.exists()).unwrap_or(own.clone()));
        let roots = roots.filter(|root| root.folder.is_dir()).collect();
        analysis::analyse_roots(roots, &Options { config, ..options.clone() })
    }

    /// What a file or folder was called in the revision.
    fn former(&self, location: PathBuf) -> PathBuf {
        if location.exists() {
            return location;
        }
        let origins = self.renames.iter().filter_map(|(old, new)| {
            let inner = new.strip_prefix(&location).ok().filter(|inner| old.ends_with(inner))?;
            old.ancestors().nth(inner.components().count())
        });
        origins.min().map_or(location.clone(), Path::to_owned)
    }

    fn adopt_settings(&self, present: &[Analysis]) -> Result<()> {
        let files = present.iter().flat_map(|analysis| analysis.project().files());
        for (_, file) in files.filter(|(_, file)| file.language.is_none()) {
            if let Ok(text) = file.text() {
                self.snapshot.replace(&canonical(file.location()), text.as_bytes())?;
            }
        }
        Ok(())
    }
}

/// Resolves links among the folders. A link to a file stays, as git knows it by its own name.
fn canonical(location: &Path) -> PathBuf {
    let resolved = match (location.parent(), location.file_name()) {
        (Some(folder), Some(name)) if !location.is_dir() => folder.canonicalize().map(|folder| folder.join(name)),
        _ => location.canonicalize(),
    };
    resolved.unwrap_or_else(|_| location.to_owned())
}
