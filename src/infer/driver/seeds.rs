//! Where discovery starts: the code that names a client, a configured wrapper, or a framework with a cache.

use std::sync::LazyLock;

use super::reach::{Reach, UNREACHED};
use crate::base::source::FileId;
use crate::clients;
use crate::clients::Dialect;
use crate::index::{ClientSigns, Search, WordHash};
use crate::infer::{guess, models};
use crate::ir::ItemId;
use crate::project::config::Wrapper;

pub(crate) static CLIENT_SIGNS: LazyLock<ClientSigns> = LazyLock::new(|| ClientSigns {
    name: regex::bytes::Regex::new(clients::NAME_EXPRESSION).expect("the expression is valid"),
    is_other_word: guess::continues_other_word,
    methods: clients::TELLING_METHODS.iter().map(|&name| (name, WordHash::of(name))).collect(),
    ambiguous_methods: clients::AMBIGUOUS_METHODS,
    is_telling_call: clients::is_telling_call,
    library_claim: clients::claim,
});

impl Reach {
    /// With `is_eager`, every function of every file is queued.
    pub fn seed(&mut self, search: &Search, wrappers: &[Wrapper], is_eager: bool) {
        let program = search.program();
        let names_client = |file: FileId| {
            program.is_seed(file) || search.renamed_clients(file).iter().any(|name| program.mentions(file, name))
        };
        for file in program
            .files()
            .filter(|&file| !search.is_test_only(file) && names_client(file) && program.module(file).is_some())
        {
            let whole = ItemId::of_file(file);
            for (word, offset) in program.signs_in(file) {
                program.items_at(file, [offset]).into_iter().for_each(|item| self.visit(program, item, Some(word), 0));
            }
            if program.semantics_of(whole).is_lowered_lazily {
                let dialect = Dialect::of(program.language_of(whole));
                program
                    .senders_in(file, |method| dialect.may_send(method))
                    .into_iter()
                    .for_each(|item| self.visit(program, item, None, 0));
            } else {
                // The file is parsed in any case, and a trait's import lets any function use it.
                self.everything_in(program, whole, 0);
            }
        }
        let wrappers = wrappers.iter().filter_map(|wrapper| wrapper.path.rsplit(['.', ':']).next());
        let frameworks = models::django_entry_words(search).iter().chain(models::FLASK_ENTRY_WORDS).copied();
        let entry_words: Vec<_> = wrappers.map(|name| (name, name)).chain(frameworks).collect();
        for file in search.sources() {
            if is_eager && program.module(file).is_some() {
                self.everything_in(program, ItemId::of_file(file), UNREACHED);
            }
            for (_, word) in entry_words.iter().filter(|(sign, _)| program.mentions(file, sign)) {
                self.mention(program, file, word, 0, None);
            }
        }
    }
}
