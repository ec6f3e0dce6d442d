//! A project's modules, outlined when first needed, and an index of which file mentions which word.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::ClientSigns;
use super::filter::{FilterTable, WordFilter, WordHash, WordIndex};
use crate::base::file::File;
use crate::base::source::{FileId, Span};
use crate::base::words;
use crate::base::{Language, Name};
use crate::ir::{ItemId, Module};
use crate::lang::{self, Script};
use crate::project::Project;

/// How keylint's own scripts begin. They run once, so their EXPIRE or DEL must not excuse the application.
const MIGRATION_MARK: &str = "# Written by `keylint migrate`";

/// A file that is searched more often than this gets an index of its words.
const SEARCHES_WORTH_AN_INDEX: u32 = 250;

#[derive(Clone)]
pub(crate) struct Program {
    pub project: Project,
    entries: Vec<Arc<Entry>>,
    /// Each entry's filter again, since a search reads them all and should not chase two pointers for each.
    filters: Vec<WordFilter>,
    table: FilterTable,
    pub(super) signs: &'static ClientSigns,
    /// Like [`Entry::users`], over all files.
    pub(super) users: Arc<Mutex<Users>>,
}

/// The items that use a word, by the word and a hash of the usage.
pub(super) type Users = FxHashMap<(Name, u64), Vec<ItemId>>;

pub(super) struct Entry {
    file: Arc<File>,
    words: WordFilter,
    is_seed: bool,
    test_modules: Vec<String>,

    searches: AtomicU32,
    index: OnceLock<WordIndex>,
    prose: OnceLock<Prose>,
    pub client_receivers: OnceLock<Vec<Name>>,
    pub users: Mutex<Users>,
    /// By the index of their item, and the end of their call.
    pub call_statements: Mutex<FxHashMap<u32, FxHashMap<usize, lang::CallStatement>>>,
    module: OnceLock<Result<Arc<Module>, String>>,
}

impl Program {
    /// Reads every source once. The files that show `signs` are the seeds, where analysis starts;
    /// unchanged files keep their IR.
    pub fn load(project: Project, previous: Option<&Program>, signs: &'static ClientSigns) -> Self {
        let files: Vec<_> = project.files().collect();
        let entry = |&(id, file): &(FileId, &Arc<File>)| {
            let known = previous.and_then(|program| program.entries.get(id.0 as usize));
            known
                .filter(|entry| Arc::ptr_eq(&entry.file, file))
                .cloned()
                .unwrap_or_else(|| Arc::new(Entry::read(file, signs)))
        };
        let entries: Vec<_> = files.par_iter().map(entry).collect();
        let filters: Vec<_> = entries.iter().map(|entry| entry.words.clone()).collect();
        Self { project, entries, table: FilterTable::of(&filters), filters, signs, users: Arc::default() }
    }

    pub(super) fn entry(&self, file: FileId) -> &Entry {
        &self.entries[file.0 as usize]
    }

    pub fn files(&self) -> impl Iterator<Item = FileId> + use<> {
        (0..self.entries.len() as u32).map(FileId)
    }

    pub fn language(&self, file: FileId) -> Option<Language> {
        self.entry(file).file.language
    }

    pub(super) fn test_modules(&self, file: FileId) -> &[String] {
        &self.entry(file).test_modules
    }

    pub fn is_seed(&self, file: FileId) -> bool {
        self.entry(file).is_seed
    }

    /// Whether the other program has the very same text for a file.
    pub fn shares_file(&self, other: &Program, file: FileId) -> bool {
        other.entries.get(file.0 as usize).is_some_and(|entry| Arc::ptr_eq(entry, &self.entries[file.0 as usize]))
    }

    pub fn may_mention(&self, file: FileId, word: WordHash) -> bool {
        self.filters[file.0 as usize].may_hold(word)
    }

    /// Every file that may mention a word, in no order.
    pub fn likely_files(&self, word: WordHash) -> impl Iterator<Item = FileId> {
        self.table.holders(word).map(FileId)
    }

    /// Whether the code of a file has a word. Comments and documentation do not count.
    pub fn mentions(&self, file: FileId, word: &str) -> bool {
        /// Most files that are asked about are never needed, so only the text of a much-asked one is kept.
        const SEARCHES_WORTH_THE_TEXT: u32 = 8;
        let entry = self.entry(file);
        let is_in = |text: &str| words::occurrences(text, word).any(|at| !entry.prose(text).holds(at));
        self.may_mention(file, WordHash::of(word))
            && match entry.searches.fetch_add(1, Ordering::Relaxed) {
                ..SEARCHES_WORTH_THE_TEXT => entry.file.peek(is_in) == Ok(true),
                SEARCHES_WORTH_THE_TEXT..SEARCHES_WORTH_AN_INDEX => is_in(entry.file.text_or_empty()),
                _ => !self.occurrences(file, word).is_empty(),
            }
    }

    /// The offsets at which a word stands alone in the code of a file.
    pub fn occurrences(&self, file: FileId, word: &str) -> Vec<usize> {
        if !self.may_mention(file, WordHash::of(word)) {
            return Vec::new();
        }
        let (entry, text) = (self.entry(file), self.project.file(file).text_or_empty());
        let mut found = match entry.searches.fetch_add(1, Ordering::Relaxed) < SEARCHES_WORTH_AN_INDEX {
            true => words::occurrences(text, word).collect(),
            false => entry.index.get_or_init(|| WordIndex::of(text)).find(text, word),
        };
        found.retain(|&at| !entry.prose(text).holds(at));
        found
    }

    /// Outlines the file if that has not been done. None if it cannot be, or is a script, which has no items.
    pub fn module(&self, file: FileId) -> Option<&Module> {
        let entry = Some(self.entry(file)).filter(|entry| entry.file.language != Some(Script::LANGUAGE))?;
        entry.module.get_or_init(|| outline(file, &entry.file).map(Arc::new)).as_deref().ok()
    }

    /// Where and why a file that was needed could not be used, in whole or in part.
    pub fn problem(&self, file: FileId) -> Option<(Span, String)> {
        match self.entry(file).module.get()? {
            Err(reason) => Some((Span::new(file, 0..0), reason.clone())),
            Ok(module) => {
                let (span, reason) = module.flaw.lock().ok()?.clone()?;
                Some((
                    span,
                    format!("line {}: {reason}; the rest of the file was checked", self.project.start(span).line),
                ))
            }
        }
    }
}

/// The comments and documentation of a file, in order.
pub(super) struct Prose(Vec<Range<usize>>);

impl Prose {
    pub fn holds(&self, offset: usize) -> bool {
        self.around(offset).is_some()
    }

    pub fn around(&self, offset: usize) -> Option<&Range<usize>> {
        self.0.get(self.0.partition_point(|range| range.end <= offset)).filter(|range| range.start <= offset)
    }
}

impl Entry {
    pub fn prose(&self, text: &str) -> &Prose {
        self.prose
            .get_or_init(|| Prose(self.file.language.map(|it| lang::frontend(it).prose(text)).unwrap_or_default()))
    }

    fn read(file: &Arc<File>, signs: &'static ClientSigns) -> Self {
        let mut entry = Entry {
            file: file.clone(),
            words: WordFilter::default(),
            is_seed: false,
            test_modules: Vec::new(),
            searches: AtomicU32::new(0),
            index: OnceLock::new(),
            prose: OnceLock::new(),
            client_receivers: OnceLock::new(),
            users: Mutex::default(),
            call_statements: Mutex::default(),
            module: OnceLock::new(),
        };
        if file.language.is_none_or(|language| language == Script::LANGUAGE) {
            return entry;
        }
        let read = file.peek(|text| {
            if text.starts_with(MIGRATION_MARK) {
                return Default::default();
            }
            let filter = WordFilter::of(text);
            let is_seed = file.language == Some(Language::Transcript)
                || signs.offsets(text, |word| filter.may_hold(word), || entry.prose(text)).next().is_some();
            let frontend = file.language.map(lang::frontend).filter(|_| filter.may_hold(WordHash::of("test")));
            (filter, is_seed, frontend.map(|it| it.test_modules(text)).unwrap_or_default())
        });
        match read {
            Ok(found) => (entry.words, entry.is_seed, entry.test_modules) = found,
            Err(reason) => entry.module = OnceLock::from(Err(reason)),
        }
        entry
    }
}

fn outline(id: FileId, file: &File) -> Result<Module, String> {
    let (text, frontend) = (file.text()?.clone(), lang::frontend(file.language.ok_or("not a source file")?));
    if text.len() > frontend.max_bytes() {
        return Err(format!("larger than {} MiB", frontend.max_bytes() >> 20));
    }
    catch_unwind(AssertUnwindSafe(|| frontend.outline(id, text)))
        .unwrap_or_else(|_| Err("keylint failed while parsing it, which is a bug".into()))
}
