//! Where a Rust path leads. A module is known by its stem: its path without `.rs`, `/mod.rs` or `/lib.rs`.

use crate::base::source::FileId;
use crate::project::Project;
use crate::project::{ancestors, file_name, folder_of, join};

const MANIFEST: &str = "Cargo.toml";
const FOLDER_FILES: [&str; 3] = ["mod.rs", "lib.rs", "main.rs"];

pub(crate) fn stem_of(path: &str) -> &str {
    if FOLDER_FILES.contains(&file_name(path)) { folder_of(path) } else { path.trim_end_matches(".rs") }
}

/// A crate's root has two files when it has both a library and a binary.
pub(crate) fn files_of(project: &Project, stem: &str) -> Vec<FileId> {
    let paths = FOLDER_FILES.iter().map(|name| join(stem, name)).chain([format!("{stem}.rs")]);
    paths.filter_map(|path| project.find(&path)).collect()
}

/// The folder of a file's manifest, or else of its `src` folder, or else its own.
pub(crate) fn crate_folder(project: &Project, file: FileId) -> &str {
    let own = folder_of(project.path(file));
    let manifest = ancestors(own).find(|folder| project.find(&join(folder, MANIFEST)).is_some());
    manifest.or_else(|| ancestors(own).find(|folder| file_name(folder) == "src").map(folder_of)).unwrap_or(own)
}

pub(crate) fn crate_root(project: &Project, folder: &str) -> String {
    let sources = join(folder, "src");
    if project.has_folder(&sources) { sources } else { folder.to_owned() }
}

/// The crates of the project: the name under which each is imported, and its folder.
pub(crate) fn crates(project: &Project) -> Vec<(String, String)> {
    let manifests = project.files().filter(|(_, file)| file_name(&file.path) == MANIFEST);
    let named = manifests.filter_map(|(_, file)| {
        let manifest: toml::Table = file.text_or_empty().parse().ok()?;
        let name = ["lib", "package"].iter().find_map(|table| manifest.get(*table)?.get("name")?.as_str())?;
        Some((name.replace('-', "_"), folder_of(&file.path).to_owned()))
    });
    named.collect()
}
