//! Where a Python import leads. A module is known by its stem: its path without `.py` or `/__init__.py`.

use crate::base::source::FileId;
use crate::project::Project;
use crate::project::{ancestors, file_name, folder_of, join};

/// The stem of the first name of an absolute import.
pub(crate) fn top_level(project: &Project, importer: FileId, name: &str) -> Option<String> {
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

/// The package that an import with this many dots starts from.
pub(crate) fn relative(project: &Project, importer: FileId, dots: u32) -> Option<String> {
    ancestors(folder_of(project.path(importer))).nth(dots as usize - 1).map(str::to_owned)
}

pub(crate) fn file_of(project: &Project, stem: &str) -> Option<FileId> {
    project.find(&join(stem, "__init__.py")).or_else(|| project.find(&format!("{stem}.py")))
}

pub(crate) fn exists(project: &Project, stem: &str) -> bool {
    project.has_folder(stem) || file_of(project, stem).is_some()
}

/// The folder of a file's outermost package, or its own folder; and the name that importers must write.
pub(crate) fn unit_of(project: &Project, file: FileId) -> (&str, &str) {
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
