//! Sorts the source files into packages: a crate, an outermost Python package, or a folder of scripts.

use rustc_hash::FxHashMap;

use super::Program;
use crate::base::Language;
use crate::base::source::FileId;
use crate::lang::{self, Package};
use crate::project::folder_of;
use crate::project::join;
use rustc_hash::FxHashSet;

/// A package's position in the layout.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct PackageId(u32);

/// That of every file which belongs to none.
const NO_PACKAGE: PackageId = PackageId(u32::MAX);

pub(super) struct Layout {
    /// The files that belong to a package, in path order.
    pub sources: Vec<FileId>,
    pub test_only: FxHashSet<FileId>,
    /// By file.
    package_of: Vec<PackageId>,
    /// The files of each package, in path order.
    members: Vec<Vec<FileId>>,
    named: FxHashMap<Language, Vec<Package>>,
}

impl Layout {
    pub fn of(program: &Program) -> Self {
        let project = &program.project;
        let mut files: Vec<_> = program.files().filter_map(|file| Some((file, program.language(file)?))).collect();
        files.sort_by_key(|&(file, _)| project.path(file));
        let test_only = test_only(program, &files);
        files.retain(|(file, _)| !test_only.contains(file));
        let (mut sources, mut package_of) = (Vec::new(), vec![NO_PACKAGE; program.files().count()]);
        let (mut roots, mut members) = (Vec::new(), Vec::new());
        let (mut by_folder, mut by_root) = (FxHashMap::default(), FxHashMap::default());
        for (file, language) in files {
            let package = *by_folder.entry((language, folder_of(project.path(file)))).or_insert_with(|| {
                let root = (language, lang::frontend(language).package_folder(project, file)?);
                Some(*by_root.entry(root).or_insert_with(|| {
                    roots.push(root);
                    members.push(Vec::new());
                    members.len() - 1
                }))
            });
            if let Some(package) = package {
                sources.push(file);
                members[package].push(file);
                package_of[file.0 as usize] = PackageId(package as u32);
            }
        }
        let named = Language::ALL.into_iter().map(|language| {
            let folders: Vec<_> = roots.iter().filter(|(own, _)| *own == language).map(|(_, folder)| *folder).collect();
            (language, lang::frontend(language).packages(project, &folders))
        });
        Self { sources, test_only, package_of, members, named: named.collect() }
    }

    pub fn package_of(&self, file: FileId) -> PackageId {
        self.package_of[file.0 as usize]
    }

    pub fn members(&self, package: PackageId) -> &[FileId] {
        self.members.get(package.0 as usize).map_or(&[], Vec::as_slice)
    }

    /// The packages that code in this language can name.
    pub fn named(&self, language: Language) -> &[Package] {
        &self.named[&language]
    }
}

/// The files of the modules that are declared for tests only. `files` are in path order.
fn test_only(program: &Program, files: &[(FileId, Language)]) -> FxHashSet<FileId> {
    let (project, mut found) = (&program.project, FxHashSet::default());
    for &(file, language) in files {
        let frontend = lang::frontend(language);
        for name in program.test_modules(file) {
            let stem = join(frontend.stem_of(project.path(file)), name);
            found.extend(frontend.files_of(project, &stem));
            let folder = stem + "/";
            let inside = files[files.partition_point(|&(other, _)| project.path(other) < folder.as_str())..].iter();
            found.extend(inside.map(|&(other, _)| other).take_while(|&other| project.path(other).starts_with(&folder)));
        }
    }
    found
}
