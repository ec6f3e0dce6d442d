//! Finds where a file shows signs of a client. What counts as a sign is for the caller to say.

use regex::bytes::Regex;

use super::Program;
use super::filter::{WordFilter, WordHash};
use super::prose::is_in_code;
use crate::base::source::FileId;
use crate::base::{Language, Name, words};
use crate::ir::ItemId;
use crate::lang::Claim;

pub(crate) struct ClientSigns {
    /// Matches where a client library is named.
    pub name: Regex,
    /// Given the text after a match, whether the match was only the start of an unrelated word.
    pub is_other_word: fn(&str) -> bool,
    /// The methods that only a client has.
    pub methods: Vec<(&'static str, WordHash)>,
    /// Given a method's name and the text after it, whether only a client is called in that way.
    pub is_telling_call: fn(&str, &str) -> bool,
    pub library_claim: fn(Language, &str) -> Claim,
}

impl ClientSigns {
    pub(super) fn are_in(&self, text: &str, filter: &WordFilter) -> bool {
        self.offsets(text, |word| filter.may_hold(word)).next().is_some()
    }

    fn offsets(&self, text: &str, may_hold: impl Fn(WordHash) -> bool) -> impl Iterator<Item = usize> {
        let names = self.name.find_iter(text.as_bytes()).filter(|found| !(self.is_other_word)(&text[found.end()..]));
        let calls = self.methods.iter().filter(move |(_, hash)| may_hold(*hash)).flat_map(move |(name, _)| {
            let is_called =
                move |&at: &usize| text[..at].ends_with('.') && text[at + name.len()..].starts_with(['(', ':']);
            words::occurrences(text, name).filter(is_called)
        });
        names.map(|found| found.start()).chain(calls)
    }

    /// Whether this text starts with a call that only a client takes, as in `.hset(`.
    fn starts_with_telling_call(&self, text: &str) -> bool {
        let Some(call) = text.trim_start().strip_prefix('.') else { return false };
        let (method, after) = call.split_at(words::first_word(call).len());
        (self.is_telling_call)(method, after)
    }
}

impl Program {
    /// Where the code of a file shows a sign, in order. With `is_command`, also where such a method is called on one
    /// of the file's [`Self::client_receivers`].
    pub fn signs_in(&self, file: FileId, is_command: Option<&dyn Fn(&str) -> bool>) -> Vec<usize> {
        let text = self.project.file(file).text_or_empty();
        let mut offsets: Vec<_> = self.signs.offsets(text, |word| self.may_mention(file, word)).collect();
        if let Some(is_command) = is_command {
            let calls_command = |after: &str| {
                let call = after.strip_prefix("()").unwrap_or(after).strip_prefix('.');
                call.is_some_and(|call| is_command(words::first_word(call)))
            };
            for name in self.client_receivers(file) {
                offsets.extend(words::occurrences(text, name).filter(|at| calls_command(&text[at + name.len()..])));
            }
        }
        offsets.sort_unstable();
        offsets.retain(|&at| is_in_code(text, at));
        offsets
    }

    /// The names in a file on which a method is called that only a client has.
    pub fn client_receivers(&self, file: FileId) -> &[Name] {
        self.entry(file).client_receivers.get_or_init(|| {
            let (text, mut found) = (self.project.file(file).text_or_empty(), Vec::<Name>::new());
            let dots = memchr::memchr_iter(b'.', text.as_bytes());
            for dot in dots.filter(|&dot| self.signs.starts_with_telling_call(&text[dot..])) {
                let before = text[..dot].trim_end();
                let name = words::last_word(before.strip_suffix("()").unwrap_or(before));
                if !matches!(name, "" | "self") && found.iter().all(|known| known != name) {
                    found.push(name.into());
                }
            }
            found
        })
    }

    /// Whether a class calls, on one of its fields, a method that only a client has.
    pub fn uses_field_as_client(&self, class: ItemId, field: &str) -> bool {
        let text = &self.module_of(class).text;
        let is_receiver =
            |at: usize| text[..at].ends_with('.') && self.signs.starts_with_telling_call(&text[at + field.len()..]);
        self.occurrences_in(class, field).into_iter().any(is_receiver)
    }
}
