//! Where discovery starts: the code that names a client, a configured wrapper, or a framework with a cache.

use std::sync::LazyLock;

use super::reach::Reach;
use crate::clients;
use crate::clients::Dialect;
use crate::index::{ClientSigns, WordHash};
use crate::infer::eval::InContext;
use crate::infer::interp::Engine;
use crate::infer::limits::MAX_HOPS;
use crate::infer::{guess, models};
use crate::ir::ItemId;

pub(crate) static CLIENT_SIGNS: LazyLock<ClientSigns> = LazyLock::new(|| ClientSigns {
    name: regex::bytes::Regex::new(clients::NAME_EXPRESSION).expect("the expression is valid"),
    is_other_word: guess::continues_other_word,
    methods: clients::TELLING_METHODS.iter().map(|&name| (name, WordHash::of(name))).collect(),
    is_telling_call: clients::is_telling_call,
    library_claim: clients::claim,
});

impl Reach {
    /// With `is_eager`, every function of every file is queued.
    pub fn seed(&mut self, engine: &mut dyn Engine, is_eager: bool) {
        let (search, program) = (engine.search(), engine.program());
        let mut files: Vec<_> = program.files().filter(|&file| program.is_seed(file)).collect();
        files.sort_by_key(|&file| program.project.path(file));
        for file in files.into_iter().filter(|&file| program.module(file).is_some()) {
            let whole = ItemId::of_file(file);
            let is_lazy = program.semantics_of(whole).is_lowered_lazily;
            let is_command = |method: &str| Dialect::of(program.language_of(whole)).may_send(method);
            for offset in program.signs_in(file, is_lazy.then_some(&is_command)) {
                self.visit(engine, file, offset, 0);
            }
            // The file is parsed in any case, and a trait's import lets any function use it.
            if !is_lazy {
                self.everything_in(engine, whole, 0);
            }
        }
        let wrappers = engine.wrappers().iter().filter_map(|wrapper| wrapper.path.rsplit(['.', ':']).next());
        let frameworks = models::django_entry_words(search).iter().chain(models::FLASK_ENTRY_WORDS).copied();
        let entry_words: Vec<_> = wrappers.map(|name| (name, name)).chain(frameworks).collect();
        for file in search.sources() {
            if is_eager && program.module(file).is_some() {
                self.everything_in(engine, ItemId::of_file(file), MAX_HOPS);
            }
            for (_, word) in entry_words.iter().filter(|(sign, _)| program.mentions(file, sign)) {
                self.mention(engine, file, word, 0, None);
            }
        }
    }
}
