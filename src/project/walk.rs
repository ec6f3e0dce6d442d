//! Finds the files of a project on disk.

use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};

use ignore::WalkBuilder;

use super::tracked::TrackedIgnored;
use super::unread::is_unread_source;
use super::{CONFIG_NAME, relative_path};
use crate::base::Language;

/// Test code is left out, because a test that deletes a key would hide that the application never does.
const SKIPPED_FOLDERS: &[&str] = &["tests", "test", "benches", "node_modules", "site-packages", "__pycache__"];
const BUILD_FOLDER: &str = "target";
const SKIPPED_FILES: &[&str] = &["conftest.py", "tests.py", "tests.rs"];
const SKIPPED_ENDINGS: &[&str] = &["_test.py", "_tests.py", "_test.rs", "_tests.rs"];

#[derive(Default)]
pub(crate) struct Walk {
    pub files: Vec<PathBuf>,
    /// Source files in languages that keylint cannot read.
    pub unread: Vec<PathBuf>,
    /// Folders with a `keylint.toml` of their own.
    pub nested: Vec<PathBuf>,
    pub failures: Vec<(PathBuf, String)>,
}

/// Walks from `start`, which is read whatever its name. `excluded` is given paths from `root`.
pub(crate) fn walk(root: &Path, start: &Path, excluded: impl Fn(&str) -> bool + Send + Sync + 'static) -> Walk {
    let (nested_sender, nested) = mpsc::channel();
    let root = root.to_owned();
    let tracked = TrackedIgnored::ask(start);
    let is_taken = Arc::new(move |path: &Path, is_folder: bool| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_skipped = match is_folder {
            true => SKIPPED_FOLDERS.contains(&&*name) || is_generated(path),
            false => !is_wanted(&name) && !is_unread_source(&name),
        };
        if is_skipped || excluded(&relative_path(path, &root)) {
            return false;
        }
        let is_project = is_folder && path.join(CONFIG_NAME).exists();
        !is_project || nested_sender.send(path.to_owned()).is_err()
    });
    let mut builder = WalkBuilder::new(start);
    let filter = is_taken.clone();
    builder
        .ignore(false)
        .filter_entry(move |entry| filter(entry.path(), entry.file_type().is_some_and(|kind| kind.is_dir())));
    let mut found = Walk::default();
    for entry in builder.build() {
        match entry {
            Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_file()) => found.files.push(entry.into_path()),
            // Links to folders are not followed, so a loop cannot form.
            Ok(entry) if entry.path_is_symlink() && is_link_to_outside_file(entry.path(), start) => {
                found.files.push(entry.into_path());
            }
            Ok(_) => {}
            Err(error) => found.failures.push(describe(error, start)),
        }
    }
    for relative in tracked.answer().iter().filter(|path| !is_out_of_reach(&path.to_string_lossy())) {
        let (file, mut path) = (start.join(relative), start.to_owned());
        let mut is_passed = |step| {
            path.push(step);
            is_taken(&path, path != file)
        };
        if file.symlink_metadata().is_ok_and(|it| it.is_file()) && relative.iter().all(&mut is_passed) {
            found.files.push(file);
        }
    }
    found.unread = found.files.extract_if(.., |file| is_unread_source(&file.to_string_lossy())).collect();
    found.nested.extend(nested.try_iter());
    found.files.sort_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    found.files.dedup();
    found.nested.sort();
    found.nested.dedup();
    found
}

/// Whether a walk would take a file at this path from the root, as far as names alone tell.
pub(crate) fn is_walked(path: &str) -> bool {
    !is_out_of_reach(path) && is_wanted(super::file_name(path))
}

/// Whether a path from the root is, or lies under, something hidden or a folder that is always skipped.
pub(crate) fn is_out_of_reach(path: &str) -> bool {
    let is_built =
        !path.ends_with(".py") && path.split('/').take_while(|part| *part != "src").any(|part| part == BUILD_FOLDER);
    is_built || path.split('/').any(|part| part.starts_with('.') || SKIPPED_FOLDERS.contains(&part))
}

/// Whether a folder is a virtual environment or Cargo's output. A package of the project may be called `target` too.
fn is_generated(folder: &Path) -> bool {
    let is_built = || folder.with_file_name("Cargo.toml").exists() || folder.join("CACHEDIR.TAG").exists();
    folder.ends_with(BUILD_FOLDER) && is_built() || folder.join("pyvenv.cfg").exists()
}

fn is_wanted(name: &str) -> bool {
    let is_test = SKIPPED_FILES.contains(&name)
        || SKIPPED_ENDINGS.iter().any(|ending| name.ends_with(ending))
        || (name.starts_with("test_") && name.ends_with(".py"));
    !is_test && (Language::of_path(name).is_some() || name.ends_with(".toml"))
}

/// A link to a file inside the tree would only repeat that file's findings.
fn is_link_to_outside_file(link: &Path, tree: &Path) -> bool {
    let (Ok(target), Ok(tree)) = (link.canonicalize(), tree.canonicalize()) else { return false };
    target.is_file() && (target == tree || !target.starts_with(tree))
}

fn describe(error: ignore::Error, start: &Path) -> (PathBuf, String) {
    match error {
        ignore::Error::WithPath { path, err } => {
            let cause = err.io_error().map_or_else(|| err.to_string(), |error| error.kind().to_string());
            (path, format!("cannot be read: {cause}"))
        }
        ignore::Error::WithDepth { err, .. } => describe(*err, start),
        other => (start.to_owned(), format!("cannot be read: {other}")),
    }
}
