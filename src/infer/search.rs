//! Finds the items that may use a name, without parsing any.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::machine::Machine;
use super::value::ItemId;
use crate::base::source::FileId;
use crate::base::words;
use crate::base::{Language, Name};
use crate::index::Program;
use crate::index::filter::WordHash;
use crate::ir::ItemKind;
use crate::lang::python::imports;
use crate::lang::rust::modules;
use crate::project::{file_name, folder_of};

/// Up to this many files are quicker to ask one by one than through the table of all.
const FEW_FILES: usize = 500;

/// An outermost Python package, a folder of scripts, or a crate: its position in the layout.
pub(super) type Unit = u32;

#[derive(Default)]
pub(super) struct Memory {
    spreads: FxHashMap<(Unit, Name), usize>,
    viewers: FxHashMap<(Unit, Name), Rc<Viewers>>,
    /// By the address of the viewers, and the hash of the words.
    found: FxHashMap<(usize, u64), Vec<FileId>>,
}

/// What can import something from a file: its own unit, and the files that name that unit.
struct Viewers {
    files: Vec<FileId>,
    positions: FxHashMap<FileId, u32>,
    units: Vec<Unit>,
}

pub(super) struct Layout {
    /// By file. One that is no source has a unit past the last.
    unit_of: Vec<Unit>,
    units: Vec<Members>,
    /// The Python and Rust files, in path order.
    pub sources: Vec<FileId>,
    crates: Vec<(String, String)>,
}

struct Members {
    language: Language,
    folder: String,
    /// In path order.
    files: Vec<FileId>,
}

impl Layout {
    pub fn of(program: &Program) -> Self {
        let is_source = |file: &FileId| matches!(program.language(*file), Some(Language::Python | Language::Rust));
        let mut sources: Vec<_> = program.files().filter(is_source).collect();
        sources.sort_by_key(|&file| program.project.path(file));
        let (mut unit_of, mut units) = (vec![Unit::MAX; program.files().count()], Vec::new());
        let (mut by_folder, mut by_root) = (FxHashMap::default(), FxHashMap::default());
        for &file in &sources {
            let language = program.language(file).unwrap_or(Language::Python);
            let unit = *by_folder.entry((language, folder_of(program.project.path(file)))).or_insert_with(|| {
                let root = match language {
                    Language::Rust => modules::crate_folder(&program.project, file),
                    _ => imports::unit_of(&program.project, file).0,
                };
                *by_root.entry((language, root)).or_insert_with(|| {
                    units.push(Members { language, folder: root.to_owned(), files: Vec::new() });
                    units.len() - 1
                })
            });
            units[unit].files.push(file);
            unit_of[file.0 as usize] = unit as Unit;
        }
        Self { unit_of, units, sources, crates: modules::crates(&program.project) }
    }
}

impl Machine<'_> {
    pub fn unit_of(&self, file: FileId) -> Unit {
        self.layout.unit_of[file.0 as usize]
    }

    pub fn sources(&self) -> Vec<FileId> {
        self.layout.sources.clone()
    }

    pub fn crate_named(&self, name: &str) -> Option<String> {
        self.layout.crates.iter().find(|(known, _)| known == name).map(|(_, folder)| folder.clone())
    }

    /// The only outermost package of this name, wherever it lies, as in a repository of several libraries.
    pub fn package_named(&self, name: &str) -> Option<String> {
        let units = self
            .layout
            .units
            .iter()
            .filter(|unit| unit.language == Language::Python && file_name(&unit.folder) == name);
        let mut packages = units.filter(|unit| imports::file_of(&self.program.project, &unit.folder).is_some());
        packages.next().filter(|_| packages.next().is_none()).map(|unit| unit.folder.clone())
    }

    fn viewers(&mut self, file: FileId) -> Rc<Viewers> {
        let (layout, unit, program) = (self.layout, self.unit_of(file), self.program);
        let members = layout.units.get(unit as usize);
        let name: Name = match members {
            Some(Members { language: Language::Rust, folder, .. }) => {
                layout.crates.iter().find(|(_, own)| own == folder).map(|(name, _)| name.into()).unwrap_or_default()
            }
            Some(_) => imports::unit_of(&program.project, file).1.into(),
            None => Name::default(),
        };
        if let Some(known) = self.search.viewers.get(&(unit, name.clone())) {
            return known.clone();
        }
        let (word, language) = (WordHash::of(&name), program.language(file));
        let mut files = members.map(|members| members.files.clone()).unwrap_or_default();
        let mut others: Vec<_> =
            program.likely_files(word).filter(|&other| !name.is_empty() && self.unit_of(other) != unit).collect();
        others.sort_by_key(|&other| program.project.path(other));
        for other in others {
            // Another copy of the same package has its own importers.
            let mut is_other_copy = || {
                language == Some(Language::Python)
                    && self.top_level(other, &name).is_some_and(|stem| !program.project.path(file).starts_with(&*stem))
            };
            let imports = |text: &str| {
                words::occurrences(text, &name).any(|at| language != Some(Language::Python) || is_in_import(text, at))
            };
            if program.language(other) == language
                && !is_other_copy()
                && program.project.file(other).peek(imports) == Ok(true)
            {
                files.push(other);
            }
        }
        let mut units: Vec<_> = files.iter().map(|&file| self.unit_of(file)).collect();
        units.dedup();
        self.search
            .viewers
            .entry((unit, name))
            .or_insert(Rc::new(Viewers { positions: files.iter().copied().zip(0..).collect(), files, units }))
            .clone()
    }

    /// Notes that a function or class reaches Redis, for the units that can see it and for no other.
    pub fn heat_name(&mut self, item: ItemId) {
        let name = &self.item(item).name;
        let viewers = self.viewers(item.file);
        self.hot_names.extend(viewers.units.iter().map(|&unit| (unit, WordHash::of(name))));
    }

    pub fn is_hot_name(&self, name: &str) -> bool {
        self.hot_names.contains(&(self.run.unit, WordHash::of(name)))
    }

    /// The files that can see `file` and hold all of these words.
    pub fn files_with(&mut self, file: FileId, words: &[&str]) -> Vec<FileId> {
        let viewers = self.viewers(file);
        let key = (Rc::as_ptr(&viewers) as usize, super::symbol::hash(words));
        if let Some(known) = self.search.found.get(&key) {
            return known.clone();
        }
        let mut found = self.files_likely_with(file, words);
        found.retain(|&other| words.iter().all(|word| self.program.mentions(other, word)));
        self.search.found.entry(key).or_insert(found).clone()
    }

    /// The same and a few more, without reading any.
    pub fn files_likely_with(&mut self, file: FileId, words: &[&str]) -> Vec<FileId> {
        let hashes: Vec<_> = words.iter().map(|word| WordHash::of(word)).collect();
        let (viewers, program) = (self.viewers(file), self.program);
        let is_likely = |other: &FileId| hashes.iter().all(|&hash| program.may_mention(*other, hash));
        if viewers.files.len() <= FEW_FILES {
            return viewers.files.iter().copied().filter(is_likely).collect();
        }
        let mut found: Vec<_> = program
            .likely_files(hashes[0])
            .filter(|other| viewers.positions.contains_key(other))
            .filter(is_likely)
            .collect();
        found.sort_by_cached_key(|other| viewers.positions[other]);
        found
    }

    /// About how many files of the same unit hold a word, up to more than any caller tells apart.
    pub fn spread_of(&mut self, file: FileId, word: &str) -> usize {
        const WIDEST_SPREAD: usize = 256;
        let key = (self.unit_of(file), Name::from(word));
        if let Some(&known) = self.search.spreads.get(&key) {
            return known;
        }
        let hash = WordHash::of(word);
        let spread = match self.layout.units.get(key.0 as usize).map_or(&[][..], |members| &members.files) {
            few if few.len() <= FEW_FILES => few.iter().filter(|&&other| self.program.may_mention(other, hash)).count(),
            _ => self
                .program
                .likely_files(hash)
                .filter(|&other| self.unit_of(other) == key.0)
                .take(WIDEST_SPREAD)
                .count(),
        };
        *self.search.spreads.entry(key).or_insert(spread)
    }

    /// The outermost functions and statements in which `word` stands in a place that `fits`, given the text on each side.
    pub fn items_with(&mut self, file: FileId, word: &str, fits: impl Fn(&str, &str) -> bool) -> Vec<ItemId> {
        let source = self.program.project.file(file);
        // Most files that name a word do not use it in the way that is sought, and need not stay in memory.
        let has_fit = |text: &str| words::occurrences(text, word).any(|at| fits(&text[..at], &text[at + word.len()..]));
        if source.text_if_read().is_none() && source.peek(has_fit) != Ok(true) {
            return Vec::new();
        }
        let text = source.text_or_empty();
        let offsets = self
            .program
            .occurrences(file, word)
            .into_iter()
            .filter(|&at| fits(&text[..at], &text[at + word.len()..]) && !is_in_comment(text, at));
        let mut items: Vec<_> = offsets.filter_map(|at| self.runnable_at(file, at)).collect();
        items.dedup();
        items
    }

    /// The offsets in its file at which an item has a word.
    pub fn occurrences_in(&self, item: ItemId, word: &str) -> Vec<usize> {
        let mut found = self.program.occurrences(item.file, word);
        found.retain(|at| self.item(item).span.range().contains(at));
        found
    }

    /// The outermost function around a byte of a file, or else the innermost item.
    pub fn runnable_at(&self, file: FileId, offset: usize) -> Option<ItemId> {
        let item = ItemId { file, index: self.program.module(file)?.item_at(offset) };
        Some(self.outermost(item)).filter(|item| item.index != 0)
    }

    /// Whether a caller is only an example of how to use an item, whose real callers pass other values.
    pub fn is_shown_off(&self, item: ItemId, caller: FileId) -> bool {
        self.program.is_example(caller) && !self.program.is_example(item.file)
    }

    pub fn outermost(&self, item: ItemId) -> ItemId {
        self.enclosing(item).filter(|&outer| self.item(outer).kind == ItemKind::Function).last().unwrap_or(item)
    }
}

/// Whether the word here may be a module's name: it is in an import, alone on its line in a list, or starts a string.
fn is_in_import(text: &str, offset: usize) -> bool {
    let line = text[..offset].rsplit('\n').next().unwrap_or_default().trim_start();
    matches!(words::first_word(line), "from" | "import")
        || line.is_empty()
        || line.contains(" import ")
        || line.ends_with(['"', '\''])
}

/// Whether the line up to here is a comment of its own.
pub(super) fn is_in_comment(text: &str, offset: usize) -> bool {
    const LOOK_BACK: usize = 240;
    let before = &text.as_bytes()[offset.saturating_sub(LOOK_BACK)..offset];
    let line = memchr::memrchr(b'\n', before).map(|end| before[end + 1..].trim_ascii_start());
    line.is_some_and(|line| line.starts_with(b"# ") || line.starts_with(b"//"))
}

/// Whether the word here follows another that is no keyword, which happens only in messages and documentation.
pub(super) fn is_in_prose(text: &str, offset: usize) -> bool {
    const KEYWORDS: &[&str] = &[
        "and", "as", "assert", "await", "case", "class", "const", "def", "del", "dyn", "elif", "else", "enum",
        "except", "fn", "for", "from", "global", "if", "impl", "import", "in", "is", "lambda", "let", "match", "mod",
        "mut", "not", "or", "pub", "raise", "ref", "return", "static", "struct", "trait", "type", "use", "where",
        "while", "with", "yield",
    ];
    let before = text.get(..offset).unwrap_or_default();
    let start = before.len() - words::last_word(before).len();
    let Some(earlier) = before[..start].strip_suffix(' ') else { return before[..start].ends_with('`') };
    let previous = words::last_word(earlier);
    let is_lifetime = earlier[..earlier.len() - previous.len()].ends_with("&'");
    !previous.is_empty() && !is_lifetime && !KEYWORDS.contains(&previous)
}
