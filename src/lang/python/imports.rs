//! Where a Python import leads. A module is known by its stem: its path without `.py` or `/__init__.py`.

use super::Python;
use crate::base::Name;
use crate::base::source::FileId;
use crate::lang::frontend::{Claim, Imports, Package, PathStart, Tree};
use crate::project::Project;
use crate::project::{ancestors, file_name, folder_of, join};

/// A project file of one of these names does not hide the library from absolute imports.
const STANDARD_MODULES: &[&str] = &[
    "json",
    "time",
    "uuid",
    "os",
    "datetime",
    "hashlib",
    "pickle",
    "typing",
    "secrets",
    "random",
    "functools",
    "asyncio",
    "logging",
];

impl Imports for Python {
    fn package_folder<'p>(&self, project: &'p Project, file: FileId) -> Option<&'p str> {
        Some(package_of(project, file).0)
    }

    fn packages(&self, project: &Project, folders: &[&str]) -> Vec<Package> {
        let importable = folders.iter().filter(|folder| file_of(project, folder).is_some());
        importable
            .map(|&folder| Package {
                name: file_name(folder).to_owned(),
                folder: folder.to_owned(),
                ..Package::default()
            })
            .collect()
    }

    fn public_name<'t>(&self, tree: &Tree<'t>, file: FileId) -> &'t str {
        package_of(tree.project, file).1
    }

    fn stem_of<'p>(&self, path: &'p str) -> &'p str {
        if path.ends_with("__init__.py") { folder_of(path) } else { path.trim_end_matches(".py") }
    }

    fn files_of(&self, project: &Project, stem: &str) -> Vec<FileId> {
        file_of(project, stem).into_iter().collect()
    }

    fn is_module(&self, project: &Project, stem: &str) -> bool {
        exists(project, stem)
    }

    fn import_start(&self, tree: &Tree, importer: FileId, name: &str) -> Option<String> {
        let is_own_package = || {
            let (folder, package) = package_of(tree.project, importer);
            package == name && file_name(folder) == name
        };
        let is_library = match (tree.library_claim)(name) {
            Claim::None => STANDARD_MODULES.contains(&name),
            Claim::Usual => !is_own_package(),
            Claim::Always => true,
        };
        if is_library {
            return None;
        }
        // In a repository of several libraries, a package is on the path wherever it lies.
        let only_package = || {
            let mut named = tree.packages.iter().filter(|package| package.name == name);
            named.next().filter(|_| named.next().is_none()).map(|package| package.folder.clone())
        };
        // A file that adds folders to the path can name a package that lies inside another.
        let inner_package = || {
            let mut named = tree.project.folders_named(name).filter(|folder| is_package(tree.project, folder));
            let only = named.next().filter(|_| named.next().is_none())?;
            tree.project.file(importer).text_or_empty().contains("sys.path").then(|| only.to_owned())
        };
        nearest(tree.project, importer, name).or_else(only_package).or_else(inner_package)
    }

    /// A folder without an `__init__.py` is one portion of a namespace package.
    fn other_portion(&self, project: &Project, path: &[Name]) -> Option<String> {
        let (namespace, rest) = path.split_first().filter(|(_, rest)| !rest.is_empty())?;
        let is_portion = |folder: &&str| !is_package(project, folder) && !is_package(project, folder_of(folder));
        let stems = project.folders_named(namespace).filter(is_portion).map(|folder| join(folder, &rest.join("/")));
        stems.filter(|stem| file_of(project, stem).is_some()).min()
    }

    fn path_start(&self, _: &Tree, _: FileId, _: &str) -> Option<PathStart> {
        None
    }
}

/// The module of this name in the nearest folder that may be on the path.
fn nearest(project: &Project, importer: FileId, name: &str) -> Option<String> {
    let folders = ancestors(folder_of(project.path(importer)));
    let (packages, plain): (Vec<_>, Vec<_>) =
        folders.partition(|folder| !folder.is_empty() && is_package(project, folder));
    let sources = plain.iter().map(|folder| join(folder, "src"));
    // A folder with an `__init__.py` can still be put on the path, so those come last.
    let bases = plain
        .iter()
        .map(|folder| folder.to_string())
        .chain(sources)
        .chain(packages.last().map(|folder| folder.to_string()));
    let mut stems = bases.map(|base| join(&base, name));
    let is_root = || is_package(project, "") && project.root.file_name().is_some_and(|root| root == name);
    // `celery.py` that imports `celery` means the library, not itself.
    let found = stems.find(|stem| exists(project, stem) && project.path(importer) != format!("{stem}.py"));
    found.or_else(|| is_root().then(String::new))
}

fn file_of(project: &Project, stem: &str) -> Option<FileId> {
    project.find(&join(stem, "__init__.py")).or_else(|| project.find(&format!("{stem}.py")))
}

fn exists(project: &Project, stem: &str) -> bool {
    project.has_folder(stem) || file_of(project, stem).is_some()
}

/// The folder of a file's outermost package, or its own folder; and the name that importers must write.
fn package_of(project: &Project, file: FileId) -> (&str, &str) {
    let path = project.path(file);
    let outermost = ancestors(folder_of(path)).skip_while(|folder| !is_package(project, folder));
    match outermost.take_while(|folder| is_package(project, folder)).last() {
        Some(package) => (package, file_name(package)),
        None => (folder_of(path), file_name(path).trim_end_matches(".py")),
    }
}

fn is_package(project: &Project, folder: &str) -> bool {
    project.find(&join(folder, "__init__.py")).is_some()
}
