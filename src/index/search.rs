//! Finds the files and items that may use a name, without parsing any.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::layout::Layout;
use super::prose::is_in_comment;
use super::{PackageId, Program, WordHash};
use crate::base::source::FileId;
use crate::base::{Language, Name, words};
use crate::ir::ItemId;
use crate::lang::{self, Frontend, PathStart, Tree, Usage};
use crate::project::{file_name, folder_of};

/// Up to this many files are quicker to ask one by one than through the table of all.
const FEW_FILES: usize = 500;
/// No caller tells a wider spread from this one.
const WIDEST_SPREAD: usize = 256;

/// The searches of one analysis, with what they have found so far.
pub(crate) struct Search<'p> {
    program: &'p Program,
    layout: Layout,
    spreads: RefCell<FxHashMap<(PackageId, Name), usize>>,
    viewers: RefCell<FxHashMap<(PackageId, Name), Rc<Viewers>>>,
    import_starts: RefCell<FxHashMap<(FileId, Name), Option<Name>>>,
}

/// The files that can import something from a file: its own package, and those that name that package.
struct Viewers {
    files: Vec<FileId>,
    positions: FxHashMap<FileId, u32>,
    packages: Vec<PackageId>,
    holders: RefCell<FxHashMap<Vec<WordHash>, Vec<FileId>>>,
}

impl<'p> Search<'p> {
    pub fn new(program: &'p Program) -> Self {
        let layout = Layout::of(program);
        Self {
            program,
            layout,
            spreads: RefCell::default(),
            viewers: RefCell::default(),
            import_starts: RefCell::default(),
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
                && program.has_usage(other, &name, Usage::Import)
        });
        let files = [self.layout.members(package), &others].concat();
        let mut packages: Vec<_> = files.iter().map(|&file| self.package_of(file)).collect();
        packages.dedup();
        let positions = files.iter().copied().zip(0..).collect();
        let viewers = Rc::new(Viewers { files, positions, packages, holders: RefCell::default() });
        self.viewers.borrow_mut().insert((package, name), viewers.clone());
        viewers
    }

    /// The files that can see `file` and hold all of these words.
    pub fn files_with(&self, file: FileId, words: &[&str]) -> Vec<FileId> {
        let find = || {
            let mut found = self.files_likely_with(file, words);
            found.retain(|&other| words.iter().all(|word| self.program.mentions(other, word)));
            found
        };
        let hashes = words.iter().map(|word| WordHash::of(word)).collect();
        self.viewers(file).holders.borrow_mut().entry(hashes).or_insert_with(find).clone()
    }

    /// The same and a few more, without reading any.
    pub fn files_likely_with(&self, file: FileId, words: &[&str]) -> Vec<FileId> {
        let hashes: Vec<_> = words.iter().map(|word| WordHash::of(word)).collect();
        let (viewers, program) = (self.viewers(file), self.program);
        let is_likely = |other: &FileId| hashes.iter().all(|&hash| program.may_mention(*other, hash));
        if viewers.files.len() <= FEW_FILES {
            return viewers.files.iter().copied().filter(is_likely).collect();
        }
        let seeing = program.likely_files(hashes[0]).filter(|other| viewers.positions.contains_key(other));
        let mut found: Vec<_> = seeing.filter(is_likely).collect();
        found.sort_by_cached_key(|other| viewers.positions[other]);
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
        let mut files = self.files_likely_with(file, &[name]);
        files.retain(|&other| other == file || is_importer(other));
        files
    }

    /// About how many files of the same package hold a word.
    pub fn spread_of(&self, file: FileId, word: &str) -> usize {
        let (package, program, hash) = (self.package_of(file), self.program, WordHash::of(word));
        let count = || match self.layout.members(package) {
            few if few.len() <= FEW_FILES => few.iter().filter(|&&other| program.may_mention(other, hash)).count(),
            _ => program
                .likely_files(hash)
                .filter(|&other| self.package_of(other) == package)
                .take(WIDEST_SPREAD)
                .count(),
        };
        *self.spreads.borrow_mut().entry((package, word.into())).or_insert_with(count)
    }

    /// The outermost functions and statements that use a word in this way, in all the files that can see `file`.
    pub fn users_of(&self, file: FileId, word: &str, usage: Usage) -> Vec<ItemId> {
        self.files_with(file, &[word])
            .into_iter()
            .flat_map(|other| self.program.items_with(other, word, usage))
            .collect()
    }
}

impl Program {
    /// The outermost functions and statements of a file that use a word in this way.
    pub fn items_with(&self, file: FileId, word: &str, usage: Usage) -> Vec<ItemId> {
        let source = self.project.file(file);
        // Most files that name a word do not use it in the way that is sought, and need not stay in memory.
        if source.text_if_read().is_none() && !self.has_usage(file, word, usage) {
            return Vec::new();
        }
        let text = source.text_or_empty();
        let offsets = self.occurrences(file, word).into_iter();
        let fitting = offsets.filter(|&at| self.is_usage(file, text, at, word, usage) && !is_in_comment(text, at));
        let mut items: Vec<_> = fitting.filter_map(|at| self.runnable_at(file, at)).collect();
        items.dedup();
        items
    }

    fn has_usage(&self, file: FileId, word: &str, usage: Usage) -> bool {
        let has_one = |text: &str| words::occurrences(text, word).any(|at| self.is_usage(file, text, at, word, usage));
        self.project.file(file).peek(has_one) == Ok(true)
    }

    pub(super) fn is_usage(&self, file: FileId, text: &str, at: usize, word: &str, usage: Usage) -> bool {
        let (before, after) = (&text[..at], &text[at + word.len()..]);
        self.language(file).is_some_and(|language| lang::frontend(language).is_usage(usage, before, after))
    }
}
