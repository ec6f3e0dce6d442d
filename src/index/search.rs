//! Finds the files and items that may use a name, without parsing any.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::layout::Layout;

use super::{PackageId, Program, Usage, WordHash};
use crate::base::source::FileId;
use crate::base::{Language, Name};
use crate::ir::ItemId;
use crate::lang::{self, Frontend, PathStart, Tree};
use crate::project::{file_name, folder_of};

/// Up to this many files are quicker to ask one by one than through the table of all.
const FEW_FILES: usize = 500;

/// The searches of one analysis, with what they have found so far.
pub(crate) struct Search<'p> {
    program: &'p Program,
    layout: Layout,
    spreads: RefCell<FxHashMap<(PackageId, Name, usize), bool>>,
    viewers: RefCell<FxHashMap<(PackageId, Name), Rc<Viewers>>>,
    holders: Holders<PackageId>,
    import_starts: RefCell<FxHashMap<(FileId, Name), Option<Name>>>,
    portions: RefCell<FxHashMap<Vec<Name>, Option<String>>>,
}

/// Who can import something from a file, besides its own package: the files that name that package.
struct Viewers {
    /// In path order.
    others: Vec<FileId>,
    /// With its own.
    packages: Vec<PackageId>,
    holders: Holders<()>,
}

/// The files that hold some words, among those that the key stands for.
type Holders<K> = RefCell<FxHashMap<(K, Vec<WordHash>), Vec<FileId>>>;

impl<'p> Search<'p> {
    pub fn new(program: &'p Program) -> Self {
        let layout = Layout::of(program);
        Self {
            program,
            layout,
            spreads: RefCell::default(),
            viewers: RefCell::default(),
            holders: RefCell::default(),
            import_starts: RefCell::default(),
            portions: RefCell::default(),
        }
    }

    pub fn program(&self) -> &'p Program {
        self.program
    }

    pub fn package_of(&self, file: FileId) -> PackageId {
        self.layout.package_of(file)
    }

    /// The files that belong to a package, in path order.
    pub fn sources(&self) -> impl Iterator<Item = FileId> {
        self.layout.sources.iter().copied()
    }

    /// The stem that the first name of an absolute import leads to, if that is in the project.
    pub fn import_start(&self, importer: FileId, name: &Name) -> Option<Name> {
        let find = || {
            self.ask(importer, |frontend, tree| frontend.import_start(tree, importer, name)).flatten().map(Name::from)
        };
        self.import_starts.borrow_mut().entry((importer, name.clone())).or_insert_with(find).clone()
    }

    /// The stem of a module whose package is spread over several folders.
    pub fn other_portion(&self, language: Language, path: &[Name]) -> Option<String> {
        let is_library =
            path.first().is_some_and(|first| (self.program.signs.library_claim)(language, first) != lang::Claim::None);
        let find = || lang::frontend(language).other_portion(&self.program.project, path).filter(|_| !is_library);
        self.portions.borrow_mut().entry(path.to_vec()).or_insert_with(find).clone()
    }

    /// Whether a program or a library starts from the module of this stem.
    pub fn is_root(&self, language: Language, stem: &str) -> bool {
        self.layout.named(language).iter().any(|package| package.roots.iter().any(|root| root == stem))
    }

    /// The names by which a file's package knows client libraries, where those are not their own.
    pub fn renamed_clients(&self, file: FileId) -> Vec<&str> {
        let Some(language) = self.program.language(file) else { return Vec::new() };
        let path = self.program.project.path(file);
        let around =
            self.layout.named(language).iter().filter(|it| !it.renames.is_empty() && path.starts_with(&it.folder));
        let is_client = |real: &str| (self.program.signs.library_claim)(language, real) != lang::Claim::None;
        around.flat_map(|it| &it.renames).filter(|(_, real)| is_client(real)).map(|(name, _)| name.as_str()).collect()
    }

    /// Whether a file is compiled only for tests.
    pub fn is_test_only(&self, file: FileId) -> bool {
        self.layout.test_only.contains(&file)
    }

    /// What a name that no scope binds means at the start of a path.
    pub fn path_start(&self, file: FileId, name: &str) -> Option<PathStart> {
        self.ask(file, |frontend, tree| frontend.path_start(tree, file, name)).flatten()
    }

    fn ask<T>(&self, file: FileId, question: impl FnOnce(&dyn Frontend, &Tree) -> T) -> Option<T> {
        let language: Language = self.program.language(file)?;
        let library_claim = &|name: &str| (self.program.signs.library_claim)(language, name);
        let tree = Tree { project: &self.program.project, packages: self.layout.named(language), library_claim };
        Some(question(lang::frontend(language), &tree))
    }

    /// The packages that can use what a file defines.
    pub fn packages_seeing(&self, file: FileId) -> Vec<PackageId> {
        self.viewers(file).packages.clone()
    }

    fn viewers(&self, file: FileId) -> Rc<Viewers> {
        let (package, program) = (self.package_of(file), self.program);
        let name = self.ask(file, |frontend, tree| Name::from(frontend.public_name(tree, file))).unwrap_or_default();
        if let Some(known) = self.viewers.borrow().get(&(package, name.clone())) {
            return known.clone();
        }
        let likely = program.likely_files(WordHash::of(&name));
        let mut others: Vec<_> =
            likely.filter(|&other| !name.is_empty() && self.package_of(other) != package).collect();
        others.sort_by_key(|&other| program.project.path(other));
        // Another copy of the same package has its own importers.
        let means_other_copy = |other: FileId| {
            self.import_start(other, &name).is_some_and(|stem| !program.project.path(file).starts_with(&*stem))
        };
        others.retain(|&other| {
            program.language(other) == program.language(file)
                && !means_other_copy(other)
                && program.mentions(other, &name)
        });
        let members = self.layout.members(package).iter().take(1);
        let mut packages: Vec<_> = members.chain(&others).map(|&file| self.package_of(file)).collect();
        packages.dedup();
        let viewers = Rc::new(Viewers { others, packages, holders: RefCell::default() });
        self.viewers.borrow_mut().insert((package, name), viewers.clone());
        viewers
    }

    /// The files that can see `file` and hold all of these words.
    pub fn files_with(&self, file: FileId, words: &[&str]) -> Vec<FileId> {
        let (package, viewers) = (self.package_of(file), self.viewers(file));
        let hashes: Vec<_> = words.iter().map(|word| WordHash::of(word)).collect();
        let in_package = || self.holders_among(self.layout.members(package), words, &hashes);
        let elsewhere = || self.holders_among(&viewers.others, words, &hashes);
        let mut found = self.holders.borrow_mut().entry((package, hashes.clone())).or_insert_with(in_package).clone();
        found.extend(&*viewers.holders.borrow_mut().entry(((), hashes.clone())).or_insert_with(elsewhere));
        found
    }

    /// `files` are in path order.
    fn holders_among(&self, files: &[FileId], words: &[&str], hashes: &[WordHash]) -> Vec<FileId> {
        let program = self.program;
        let is_likely = |other: &FileId| hashes.iter().all(|&hash| program.may_mention(*other, hash));
        let mut found: Vec<_> = if files.len() <= FEW_FILES {
            files.iter().copied().filter(is_likely).collect()
        } else {
            let position =
                |other| files.binary_search_by_key(&program.project.path(other), |&it| program.project.path(it)).ok();
            let mut positions: Vec<_> =
                program.likely_files(hashes[0]).filter(is_likely).filter_map(position).collect();
            positions.sort_unstable();
            positions.into_iter().map(|position| files[position]).collect()
        };
        found.retain(|&other| words.iter().all(|word| program.mentions(other, word)));
        found
    }

    /// The files that may use a name of a file's top level: that file, and those that name it or lie beside it.
    pub fn likely_importers(&self, file: FileId, name: &str) -> Vec<FileId> {
        let (program, path) = (self.program, self.program.project.path(file));
        let stem = program.language(file).map_or(path, |language| lang::frontend(language).stem_of(path));
        let is_importer = |other: FileId| {
            program.mentions(other, file_name(stem))
                || program.project.path(other).starts_with(stem)
                || stem == folder_of(program.project.path(other))
                || file_name(stem) == "src"
        };
        let mut files = self.files_with(file, &[name]);
        files.retain(|&other| other == file || is_importer(other));
        files
    }

    /// Whether more than `most` files of the same package have a word in their code.
    pub fn is_widespread(&self, file: FileId, word: &str, most: usize) -> bool {
        let (package, program, hash) = (self.package_of(file), self.program, WordHash::of(word));
        let count = || {
            let likely: Vec<_> = match self.layout.members(package) {
                few if few.len() <= FEW_FILES => {
                    few.iter().copied().filter(|&it| program.may_mention(it, hash)).collect()
                }
                _ => program.likely_files(hash).filter(|&other| self.package_of(other) == package).collect(),
            };
            likely.len() > most && likely.into_iter().filter(|&other| program.mentions(other, word)).nth(most).is_some()
        };
        *self.spreads.borrow_mut().entry((package, word.into(), most)).or_insert_with(count)
    }

    /// The outermost functions and statements that use a word in this way, in all the files that can see `file`.
    pub fn users_of(&self, file: FileId, word: &str, usage: Usage) -> Vec<ItemId> {
        self.files_with(file, &[word])
            .into_iter()
            .flat_map(|other| self.program.items_with(other, word, usage))
            .collect()
    }
}
