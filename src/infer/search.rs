//! Finds the items that may use a name, without parsing any.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::machine::Machine;
use super::value::ItemId;
use crate::ir::{ItemKind, Language, Name};
use crate::lang::python::imports;
use crate::lang::rust::modules;
use crate::lang::words::{self, WordHash};
use crate::project::{file_name, folder_of};
use crate::source::FileId;

/// An outermost Python package, a folder of scripts, or a crate.
pub(super) type Unit = (Language, Name);

#[derive(Default)]
pub(super) struct Memory {
    layout: Option<Rc<Layout>>,
    spreads: FxHashMap<(Unit, Name), usize>,
    viewers: FxHashMap<(Unit, Name), Rc<[FileId]>>,
    /// By the address of a list of viewers, and the hash of the words.
    found: FxHashMap<(usize, u64), Vec<FileId>>,
}

#[derive(Default)]
struct Layout {
    unit_of: FxHashMap<FileId, Unit>,
    /// In path order.
    files: FxHashMap<Unit, Vec<FileId>>,
    sources: Vec<FileId>,
    crates: Vec<(String, String)>,
}

impl Machine<'_> {
    fn layout(&mut self) -> Rc<Layout> {
        let program = self.program;
        let build = || {
            let mut layout = Layout { crates: modules::crates(program), ..Layout::default() };
            layout.sources = program
                .files()
                .filter(|&file| matches!(program.language(file), Some(Language::Python | Language::Rust)))
                .collect();
            layout.sources.sort_by_key(|&file| program.project.path(file));
            let mut by_folder: FxHashMap<(Language, &str), Unit> = FxHashMap::default();
            for &file in &layout.sources {
                let language = program.language(file).unwrap_or(Language::Python);
                let unit =
                    by_folder.entry((language, folder_of(program.project.path(file)))).or_insert_with(
                        || match language {
                            Language::Rust => (language, modules::crate_folder(program, file).into()),
                            _ => (language, imports::unit_of(program, file).0.into()),
                        },
                    );
                layout.files.entry(unit.clone()).or_default().push(file);
                layout.unit_of.insert(file, unit.clone());
            }
            Rc::new(layout)
        };
        self.search.layout.get_or_insert_with(build).clone()
    }

    pub fn unit_of(&mut self, file: FileId) -> Unit {
        self.layout().unit_of.get(&file).cloned().unwrap_or((Language::Transcript, Name::default()))
    }

    /// The Python and Rust files, in path order.
    pub fn sources(&mut self) -> Vec<FileId> {
        self.layout().sources.clone()
    }

    pub fn crate_named(&mut self, name: &str) -> Option<String> {
        self.layout().crates.iter().find(|(known, _)| known == name).map(|(_, folder)| folder.clone())
    }

    /// The only outermost package of this name, wherever it lies, as in a repository of several libraries.
    pub fn package_named(&mut self, name: &str) -> Option<String> {
        let layout = self.layout();
        let units =
            layout.files.keys().filter(|(language, folder)| *language == Language::Python && file_name(folder) == name);
        let mut packages = units.filter(|(_, folder)| imports::file_of(self.program, folder).is_some());
        packages.next().filter(|_| packages.next().is_none()).map(|(_, folder)| folder.to_string())
    }

    /// The files that can import something from `file`: its own unit, and those that name that unit.
    fn viewers(&mut self, file: FileId) -> Rc<[FileId]> {
        let (layout, unit, program) = (self.layout(), self.unit_of(file), self.program);
        let name: Name = match unit.0 {
            Language::Rust => layout
                .crates
                .iter()
                .find(|(_, folder)| *folder == unit.1)
                .map(|(name, _)| name.into())
                .unwrap_or_default(),
            _ => imports::unit_of(program, file).1.into(),
        };
        let key = (unit, name);
        if let Some(known) = self.search.viewers.get(&key) {
            return known.clone();
        }
        let (unit, name) = &key;
        let word = WordHash::of(name);
        let mut viewers = layout.files.get(unit).cloned().unwrap_or_default();
        for &other in layout.sources.iter().filter(|&&other| !name.is_empty() && program.may_mention(other, word)) {
            let is_outside = layout.unit_of.get(&other).is_some_and(|own| own != unit && own.0 == unit.0);
            // Another copy of the same package has its own importers.
            let mut is_other_copy = || {
                unit.0 == Language::Python
                    && self.top_level(other, name).is_some_and(|stem| !program.project.path(file).starts_with(&*stem))
            };
            if is_outside && !is_other_copy() {
                viewers.push(other);
            }
        }
        self.search.viewers.entry(key).or_insert(viewers.into()).clone()
    }

    /// The files that can see `file` and hold all of these words.
    pub fn files_with(&mut self, file: FileId, words: &[&str]) -> Vec<FileId> {
        let viewers = self.viewers(file);
        let key = (Rc::as_ptr(&viewers).cast::<FileId>() as usize, super::symbol::hash(words));
        if let Some(known) = self.search.found.get(&key) {
            return known.clone();
        }
        let (hashes, program): (Vec<_>, _) = (words.iter().map(|word| WordHash::of(word)).collect(), self.program);
        let likely = |other: &FileId| hashes.iter().all(|&hash| program.may_mention(*other, hash));
        let found = viewers
            .iter()
            .copied()
            .filter(likely)
            .filter(|&other| words.iter().all(|word| program.mentions(other, word)));
        self.search.found.entry(key).or_insert(found.collect()).clone()
    }

    /// About how many files of the same unit hold a word.
    pub fn spread_of(&mut self, file: FileId, word: &str) -> usize {
        let key = (self.unit_of(file), Name::from(word));
        if let Some(&known) = self.search.spreads.get(&key) {
            return known;
        }
        let (layout, hash) = (self.layout(), WordHash::of(word));
        let files = layout.files.get(&self.unit_of(file)).into_iter().flatten();
        *self.search.spreads.entry(key).or_insert(files.filter(|&&other| self.program.may_mention(other, hash)).count())
    }

    /// The outermost functions and statements in which `word` stands in a place that `fits`, given the text on each side.
    pub fn items_with(&mut self, file: FileId, word: &str, fits: impl Fn(&str, &str) -> bool) -> Vec<ItemId> {
        let text = self.program.project.file(file).text_or_empty();
        let offsets = words::occurrences(text, word)
            .filter(|&at| fits(&text[..at], &text[at + word.len()..]) && !is_in_comment(text, at));
        let mut items: Vec<_> = offsets.filter_map(|at| self.runnable_at(file, at)).collect();
        items.dedup();
        items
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
