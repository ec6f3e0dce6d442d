//! Where a Rust path leads. A module is known by its stem: its path without `.rs`, `/mod.rs` or `/lib.rs`.

use super::Rust;
use super::manifest;
use crate::base::Name;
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
        let mut packages: Vec<_> =
            manifests.filter_map(|(_, file)| manifest::package(file.text_or_empty(), folder_of(&file.path))).collect();
        for (_, file) in
            project.files().filter(|(_, file)| file.path.ends_with(".rs") && folder_of(&file.path).ends_with("src/bin"))
        {
            let owner = packages.iter_mut().find(|it| join(&it.folder, "src/bin") == folder_of(&file.path));
            owner.into_iter().for_each(|package| package.roots.push(self.stem_of(&file.path).to_owned()));
        }
        packages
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

    fn other_portion(&self, _: &Project, _: &[Name]) -> Option<String> {
        None
    }

    fn path_start(&self, tree: &Tree, file: FileId, name: &str) -> Option<PathStart> {
        let project = tree.project;
        let stem = self.stem_of(project.path(file));
        let is_root = || tree.packages.iter().any(|package| package.roots.iter().any(|root| root == stem));
        Some(match name {
            "Self" => PathStart::OwnClass,
            "crate" => PathStart::Module(root_of(tree, file)),
            "self" => PathStart::OwnModule(stem.to_owned()),
            "super" => PathStart::OuterModule(folder_of(stem).to_owned()),
            _ if name.starts_with(char::is_uppercase) => return None,
            _ if self.is_module(project, &join(stem, name)) => PathStart::Module(join(stem, name)),
            _ if is_root() && self.is_module(project, &join(folder_of(stem), name)) => {
                PathStart::Module(join(folder_of(stem), name))
            }
            _ => {
                let around = tree.packages.iter().filter(|package| project.path(file).starts_with(&package.folder));
                let real =
                    around.flat_map(|package| &package.renames).find(|(own, _)| own == name).map(|(_, real)| real);
                let member = tree.packages.iter().find(|package| package.name == *real.map_or(name, |it| it));
                match member.filter(|it| (tree.library_claim)(&it.name) == Claim::None) {
                    Some(member) => PathStart::Module(library_root(project, member)),
                    None => PathStart::Renamed(real?.clone()),
                }
            }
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

/// The stem of the root that `crate` means in a file: that of the nearest program or library around it.
fn root_of(tree: &Tree, file: FileId) -> String {
    let (project, path) = (tree.project, tree.project.path(file));
    let folder = crate_folder(project, file);
    let named = tree.packages.iter().find(|package| package.folder == folder).map_or(&[][..], |package| &package.roots);
    let has_root = |folder: &&str| ["main.rs", "lib.rs"].iter().any(|name| project.find(&join(folder, name)).is_some());
    // A module may be called `main` or `lib` too, but only Cargo's own places and the manifest's hold roots.
    let may_hold_root = |own: &&str| {
        matches!(file_name(folder_of(own)), "bin" | "examples")
            || named.iter().any(|root| root == own)
            || *own == crate_root(project, folder)
    };
    let itself = named.iter().find(|root| *root == Rust.stem_of(path)).cloned();
    let around = || {
        ancestors(folder_of(path)).take_while(|it| it.len() >= folder.len()).find_map(|own| {
            let beside = || named.iter().find(|root| folder_of(root) == own && !project.has_folder(root)).cloned();
            Some(own).filter(may_hold_root).filter(has_root).map(str::to_owned).or_else(beside)
        })
    };
    itself.or_else(around).unwrap_or_else(|| crate_root(project, folder))
}

fn library_root(project: &Project, package: &Package) -> String {
    let usual = crate_root(project, &package.folder);
    let named = package.roots.first().filter(|_| project.find(&join(&usual, "lib.rs")).is_none());
    named.cloned().unwrap_or(usual)
}
