//! Where a Rust path leads. A module is known by its stem: its path without `.rs`, `/mod.rs` or `/lib.rs`.

use super::Rust;
use crate::base::source::FileId;
use crate::lang::frontend::{Claim, Imports, Package, PathStart, Tree};
use crate::project::Project;
use crate::project::{ancestors, file_name, folder_of, join};

const MANIFEST: &str = "Cargo.toml";
const FOLDER_FILES: [&str; 3] = ["mod.rs", "lib.rs", "main.rs"];

impl Imports for Rust {
    fn package_folder<'p>(&self, project: &'p Project, file: FileId) -> Option<&'p str> {
        Some(crate_folder(project, file))
    }

    fn packages(&self, project: &Project, _: &[&str]) -> Vec<Package> {
        let manifests = project.files().filter(|(_, file)| file_name(&file.path) == MANIFEST);
        let named = manifests.filter_map(|(_, file)| {
            let manifest: toml::Table = file.text_or_empty().parse().ok()?;
            let name = ["lib", "package"].iter().find_map(|table| manifest.get(*table)?.get("name")?.as_str())?;
            Some(Package { name: name.replace('-', "_"), folder: folder_of(&file.path).to_owned() })
        });
        named.collect()
    }

    fn public_name<'t>(&self, tree: &Tree<'t>, file: FileId) -> &'t str {
        let folder = crate_folder(tree.project, file);
        tree.packages.iter().find(|package| package.folder == folder).map_or("", |package| &package.name)
    }

    fn stem_of<'p>(&self, path: &'p str) -> &'p str {
        if FOLDER_FILES.contains(&file_name(path)) { folder_of(path) } else { path.trim_end_matches(".rs") }
    }

    /// A crate's root has two files when it has both a library and a binary.
    fn files_of(&self, project: &Project, stem: &str) -> Vec<FileId> {
        let paths = FOLDER_FILES.iter().map(|name| join(stem, name)).chain([format!("{stem}.rs")]);
        paths.filter_map(|path| project.find(&path)).collect()
    }

    fn is_module(&self, project: &Project, stem: &str) -> bool {
        !self.files_of(project, stem).is_empty()
    }

    /// A `use` is lowered to a path like any other.
    fn import_start(&self, _: &Tree, _: FileId, _: &str) -> Option<String> {
        None
    }

    fn path_start(&self, tree: &Tree, file: FileId, name: &str) -> Option<PathStart> {
        let project = tree.project;
        let stem = self.stem_of(project.path(file));
        Some(match name {
            "Self" => PathStart::OwnClass,
            "crate" => PathStart::Module(crate_root(project, crate_folder(project, file))),
            "self" => PathStart::OwnModule(stem.to_owned()),
            "super" => PathStart::OuterModule(folder_of(stem).to_owned()),
            _ if name.starts_with(char::is_uppercase) => return None,
            _ if self.is_module(project, &join(stem, name)) => PathStart::Module(join(stem, name)),
            _ if (tree.library_claim)(name) != Claim::None => return None,
            _ => PathStart::Module(crate_root(
                project,
                &tree.packages.iter().find(|package| package.name == name)?.folder,
            )),
        })
    }
}

/// The folder of a file's manifest, or else of its `src` folder, or else its own.
fn crate_folder(project: &Project, file: FileId) -> &str {
    let own = folder_of(project.path(file));
    let manifest = ancestors(own).find(|folder| project.find(&join(folder, MANIFEST)).is_some());
    manifest.or_else(|| ancestors(own).find(|folder| file_name(folder) == "src").map(folder_of)).unwrap_or(own)
}

fn crate_root(project: &Project, folder: &str) -> String {
    let sources = join(folder, "src");
    if project.has_folder(&sources) { sources } else { folder.to_owned() }
}
