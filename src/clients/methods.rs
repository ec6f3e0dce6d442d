//! Which command a client's method sends, and what its arguments mean.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::Name;
use crate::redis::commands::{self, Command, Signature, Slot};

pub(crate) struct Method {
    pub command: &'static Command,
    pub signature: Signature,
}

/// Method names, the command that they send (empty for the one of their own name), and their arguments.
type Row = (&'static str, &'static str, &'static str);

pub(super) struct Table {
    /// Whether a repeated slot is written as several arguments, rather than as one collection.
    pub variadic: bool,
    /// Whether every command is also a method, in wire order, unless a row says otherwise.
    pub complete: bool,
    pub rows: &'static [Row],
}

pub(super) struct Methods(FxHashMap<Name, Method>);

impl Methods {
    pub fn find(&self, name: &str) -> Option<&Method> {
        let plain = |name: &str| self.0.get(&name.chars().filter(|&letter| letter != '_').collect::<Name>());
        if let Some(method) = self.0.get(name).or_else(|| name.contains('_').then(|| plain(name))?) {
            return Some(method);
        }
        // Variants such as `zrange_withscores` and `xinfo_groups` send the command of their stem.
        let stems = name.rmatch_indices('_').map(|(at, _)| name.split_at(at));
        let mut variants = stems.take_while(|(_, suffix)| suffix.split('_').skip(1).all(is_variant_word));
        variants.find_map(|(stem, _)| plain(stem))
    }
}

impl Table {
    pub fn build(&self) -> Methods {
        let spelling = |name: &str| Name::from(name.to_ascii_lowercase().replace(['_', '.'], ""));
        let mut methods = FxHashMap::default();
        for command in commands::all().iter().filter(|_| self.complete) {
            methods.insert(spelling(command.name), Method { command, signature: self.default_signature(command) });
        }
        for &(names, command, signature) in self.rows {
            for name in names.split_whitespace() {
                let command = commands::find(if command.is_empty() { name } else { command });
                let command = command.unwrap_or_else(|| panic!("`{name}` sends no known command"));
                methods.insert(spelling(name), Method { command, signature: Signature::parse(signature) });
            }
        }
        Methods(methods)
    }

    /// Wire order, without the key count and the option words that clients supply themselves.
    fn default_signature(&self, command: &Command) -> Signature {
        let slots = command.signature.0.iter().filter(|(slot, _)| !matches!(slot, Slot::KeyCount | Slot::Options));
        // Commands such as XINFO and OBJECT have the subcommand in the method's name.
        let has_subcommand = matches!(command.name, "XINFO" | "XGROUP" | "OBJECT" | "MEMORY");
        let slots = slots.skip(usize::from(has_subcommand));
        Signature(slots.map(|&(slot, repeats)| (slot, repeats && self.variadic)).collect())
    }
}

fn is_variant_word(word: &str) -> bool {
    const WORDS: &str = "withscores withscore with scores options limit map count match iter min max weights multiple \
        mkstream create createconsumer delconsumer destroy setid del consumer consumers groups stream full range \
        usage encoding idletime freq refcount justid just id values withvalues nonatomic novalues no buffered \
        cluster page maxlen minid to a score len idx idle time set readonly read only idempotency int ints";
    static KNOWN: LazyLock<FxHashSet<&str>> = LazyLock::new(|| WORDS.split(' ').collect());
    KNOWN.contains(word)
}
