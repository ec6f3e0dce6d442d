//! A temporary copy of what analysis reads from a commit, so that both trees are walked by the same rules.

use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use tempfile::TempDir;

use super::git::{EntryKind, Repository, TreeEntry};
use crate::base::Language;
use crate::base::error::{Error, Result};
use crate::project::{CONFIG_NAME, file_name, folder_of, normalise};

/// Files that are not analysed but decide what is.
const STEERING_FILES: &[&str] = &["pyvenv.cfg"];

pub(super) struct Snapshot {
    folder: TempDir,
    /// Each with its target. They are made last, so that no file is written through one.
    links: Vec<(PathBuf, PathBuf)>,
    /// Submodules whose commit is not at hand.
    pub missing: Vec<String>,
}

impl Snapshot {
    /// `config` is a settings file of another name than the usual.
    pub fn take(repository: &Repository, commit: &str, config: Option<&Path>) -> Result<Self> {
        let folder = tempfile::Builder::new().prefix("keylint-").tempdir().map_err(cannot_copy)?;
        let mut snapshot = Self { folder, links: Vec::new(), missing: Vec::new() };
        let config = config.and_then(Path::file_name).unwrap_or_default().to_string_lossy();
        snapshot.copy(repository, commit, &config)?;
        #[cfg(unix)]
        for (link, target) in &snapshot.links {
            if !snapshot.is_behind_link(link) && link.symlink_metadata().is_err() {
                std::os::unix::fs::symlink(target, link).map_err(cannot_copy)?;
            }
        }
        Ok(snapshot)
    }

    /// Where the copy of a canonical path is. The whole path is repeated, so relative paths are alike in both trees.
    pub fn mirror(&self, location: &Path) -> PathBuf {
        let parts = location.components().filter(|part| matches!(part, Component::Normal(_)));
        self.folder.path().join(parts.collect::<PathBuf>())
    }

    /// Gives the copy of a canonical path other content.
    pub fn replace(&self, location: &Path, content: &[u8]) -> Result<()> {
        let file = self.mirror(location);
        if self.is_behind_link(&file) {
            return Ok(());
        }
        if file.is_symlink() {
            fs::remove_file(&file).map_err(cannot_copy)?;
        }
        write(&file, content).map_err(cannot_copy)
    }

    /// Whether a folder above the file is a link, through which a write could leave the copy.
    fn is_behind_link(&self, file: &Path) -> bool {
        file.ancestors().skip(1).take_while(|folder| *folder != self.folder.path()).any(Path::is_symlink)
    }

    fn copy(&mut self, repository: &Repository, commit: &str, config: &str) -> Result<()> {
        let top = self.mirror(&repository.top);
        // It marks where the project starts. Every file of a commit is tracked, so no ignore file is copied.
        fs::create_dir_all(top.join(".git")).map_err(cannot_copy)?;
        let mut rest = checked_out(repository, commit)?;
        let submodules: Vec<_> = rest.extract_if(.., |entry| entry.kind == EntryKind::Submodule).collect();
        // A redis.conf may have any name and include others, so whatever the settings mention is copied too.
        let mut mentions = format!("{CONFIG_NAME} {config}");
        while !mentions.is_empty() {
            let mentioned = std::mem::take(&mut mentions);
            let is_mentioned = |entry: &TreeEntry| {
                let is_globbed = |folder: &str| mentioned.contains(&format!("{}/*", file_name(folder)));
                mentioned.contains(file_name(&entry.path))
                    || mentioned.contains("include ")
                        && (entry.path.ends_with(".conf") || is_globbed(folder_of(&entry.path)))
            };
            let wanted: Vec<_> = rest.extract_if(.., |entry| is_read(&entry.path) || is_mentioned(entry)).collect();
            let take = |entry: &TreeEntry, content: Vec<u8>| {
                if is_mentioned(entry) || entry.kind == EntryKind::Link {
                    mentions += &String::from_utf8_lossy(&content);
                }
                match entry.kind {
                    EntryKind::Link => self.plan_link(repository, &entry.path, &String::from_utf8_lossy(&content)),
                    _ => write(&top.join(&entry.path), &content),
                }
            };
            repository.read(&wanted, take).map_err(cannot_copy)?;
        }

        for TreeEntry { path, object, .. } in submodules {
            let submodule = Repository { top: repository.top.join(&path) };
            match submodule.top.join(".git").exists() {
                true if submodule.resolve(&object).is_ok() => self.copy(&submodule, &object, config)?,
                true => self.missing.push(path),
                false => {}
            }
        }
        Ok(())
    }

    fn plan_link(&mut self, repository: &Repository, path: &str, target: &str) -> io::Result<()> {
        let link = repository.top.join(path);
        let target = normalise(&link.with_file_name(target));
        let target = if target.starts_with(&repository.top) { self.mirror(&target) } else { target };
        let link = self.mirror(&link);
        link.parent().map_or(Ok(()), fs::create_dir_all)?;
        self.links.push((link, target));
        Ok(())
    }
}

/// What a sparse checkout hides in the working tree is hidden in the commit too, or it would count as removed.
fn checked_out(repository: &Repository, commit: &str) -> Result<Vec<TreeEntry>> {
    let (mut entries, mut hidden) = (repository.tree(commit)?, repository.left_out()?);
    if !hidden.is_empty() {
        let mut moved = repository.renames(commit)?;
        moved.retain(|(_, new)| hidden.contains(new));
        hidden.extend(moved.into_iter().map(|(old, _)| old));
        entries.retain(|entry| !hidden.contains(&entry.path));
    }
    Ok(entries)
}

pub(super) fn is_read(path: &str) -> bool {
    Language::of_path(path).is_some() || path.ends_with(".toml") || STEERING_FILES.contains(&file_name(path))
}

fn write(file: &Path, content: &[u8]) -> io::Result<()> {
    file.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::write(file, content)
}

fn cannot_copy(error: io::Error) -> Error {
    Error::new(format!("cannot copy the revision to a temporary folder: {error}"))
}
