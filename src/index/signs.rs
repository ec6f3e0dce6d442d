//! Finds where a file shows signs of a client. What counts as a sign is for the caller to say.

use regex::bytes::Regex;

use super::Program;
use super::filter::WordHash;
use super::program::Prose;
use crate::base::source::FileId;
use crate::base::{Language, Name, words};
use crate::ir::{Call, Expr, ExprKind, ItemId, Node};
use crate::lang::Claim;

pub(crate) struct ClientSigns {
    /// Matches where a client library is named.
    pub name: Regex,
    /// Given the text after a match, whether the match was only the start of an unrelated word.
    pub is_other_word: fn(&str) -> bool,
    /// The methods that only a client has.
    pub methods: Vec<(&'static str, WordHash)>,
    /// The methods that other types have too, but not with a client's arguments.
    pub ambiguous_methods: &'static [&'static str],
    /// Given a method's name, whether only a client is called in this way.
    pub is_telling_call: fn(&str, &Call) -> bool,
    pub library_claim: fn(Language, &str) -> Claim,
}

impl ClientSigns {
    /// Where the code names a client, or has one of its methods after a dot.
    pub(super) fn offsets<'t>(
        &'t self,
        text: &'t str,
        may_hold: impl Fn(WordHash) -> bool + 't,
        prose: impl Fn() -> &'t Prose + Copy + 't,
    ) -> impl Iterator<Item = usize> + 't {
        let names = self.name.find_iter(text.as_bytes()).filter(|found| !(self.is_other_word)(&text[found.end()..]));
        let methods = self.methods.iter().filter(move |(_, hash)| may_hold(*hash)).flat_map(move |(name, _)| {
            words::occurrences(text, name).filter(move |&at| before_dot(text, at, prose()).is_some())
        });
        names.map(|found| found.start()).chain(methods).filter(move |&at| !prose().holds(at))
    }
}

/// Where the code ends that stands before the dot in front of an offset, if there is such a dot.
fn before_dot(text: &str, offset: usize, prose: &Prose) -> Option<usize> {
    let code_before = |offset: usize| {
        let mut before = text[..offset].trim_end_matches(|c: char| c.is_whitespace() || c == '\\');
        while let Some(comment) = before.len().checked_sub(1).and_then(|last| prose.around(last)) {
            before = text[..comment.start].trim_end();
        }
        before
    };
    code_before(offset).strip_suffix('.').map(|receiver| code_before(receiver.len()).len())
}

impl Program {
    pub(super) fn before_dot(&self, file: FileId, offset: usize) -> Option<usize> {
        let text = self.project.file(file).text_or_empty();
        before_dot(text, offset, self.entry(file).prose(text))
    }

    /// The words of a file's code that are signs, each with its offset.
    pub fn signs_in(&self, file: FileId) -> Vec<(&str, usize)> {
        let (entry, text) = (self.entry(file), self.project.file(file).text_or_empty());
        let offsets = self.signs.offsets(text, move |word| self.may_mention(file, word), || entry.prose(text));
        let word_at = |at: usize| {
            let start = at - words::last_word(&text[..at]).len();
            (words::first_word(&text[start..]), start)
        };
        offsets.map(word_at).collect()
    }

    /// The items of a file that call such a method on one of its [`Self::client_receivers`].
    pub fn senders_in(&self, file: FileId, is_command: impl Fn(&str) -> bool) -> Vec<ItemId> {
        let names = self.client_receivers(file);
        let sends = |node: Node| matches!(node, Node::Expr(Expr { kind: ExprKind::Attribute(receiver, method), .. }) if is_command(method) && names.contains(&receiver.receiver_name()));
        let mut items = self.items_at(file, names.iter().flat_map(|name| self.occurrences(file, name)));
        items.retain(|&item| self.code(item).has(sends));
        items
    }

    /// The names in a file on which a method is called that only a client has.
    pub fn client_receivers(&self, file: FileId) -> &[Name] {
        self.entry(file).client_receivers.get_or_init(|| {
            let methods =
                self.signs.methods.iter().map(|(name, _)| *name).chain(self.signs.ambiguous_methods.iter().copied());
            let mut names = Vec::new();
            let offsets = methods.flat_map(|name| self.occurrences(file, name));
            for item in self.items_at(file, offsets.filter(|&at| self.may_be_attribute(file, at))) {
                self.code(item).walk(&mut |node| names.extend(self.telling_receiver(node).map(Expr::receiver_name)));
            }
            names.retain(|name: &Name| !matches!(name.as_str(), "" | "self"));
            names.sort();
            names.dedup();
            names
        })
    }

    /// Whether a class calls, on one of its fields, a method that only a client has.
    pub fn uses_field_as_client(&self, class: ItemId, field: &str) -> bool {
        let is_on_field = |node: Node| matches!(self.telling_receiver(node), Some(Expr { kind: ExprKind::Attribute(_, name), .. }) if name == field);
        self.client_receivers(class.file).iter().any(|name| name == field)
            && self
                .items_at(class.file, self.occurrences_in(class, field))
                .into_iter()
                .any(|item| self.code(item).has(is_on_field))
    }

    fn telling_receiver<'c>(&self, node: Node<'c>) -> Option<&'c Expr> {
        let Node::Expr(Expr { kind: ExprKind::Call(call), .. }) = node else { return None };
        let ExprKind::Attribute(receiver, method) = &call.callee.kind else { return None };
        (self.signs.is_telling_call)(method, call).then_some(receiver)
    }
}
