//! Questions about one item or one place that are answered from its source text.

use std::sync::LazyLock;

use regex::Regex;

use super::prose::is_in_code;
use super::{Program, WordHash};
use crate::base::source::{FileId, Span};
use crate::base::words;
use crate::ir::{Binding, ItemId};
use crate::lang::{self, Frontend, Usage};
use crate::project::comments::{self, Comment};

/// A call that is a whole statement, alone on its lines.
pub(crate) struct Statement<'p> {
    /// With its indentation and its line break.
    pub lines: Span,
    /// What stands before the method's name, such as `await self.db.` or `let _: () = con.`.
    pub lead: &'p str,
    pub tail: &'p str,
}

impl Program {
    fn text_of(&self, item: ItemId) -> &str {
        self.module_of(item).text_of(item.index)
    }

    fn frontend_of(&self, item: ItemId) -> &'static dyn Frontend {
        lang::frontend(self.language_of(item))
    }

    fn text_after(&self, span: Span) -> &str {
        self.project.file(span.file).text_or_empty().get(span.end as usize..).unwrap_or_default()
    }

    pub fn bytes_of(&self, item: ItemId) -> usize {
        self.item(item).span.range().len()
    }

    pub fn binding_of(&self, function: ItemId) -> Binding {
        self.frontend_of(function).binding(self.module_of(function), function.index)
    }

    /// Whether some word of a function's decorators passes a test.
    pub fn has_decorator_word(&self, function: ItemId, test: impl Fn(&str) -> bool) -> bool {
        let mut has_one = false;
        words::each_word(self.frontend_of(function).decorators(self.text_of(function)), |word, _| {
            has_one |= test(word)
        });
        has_one
    }

    pub fn may_give_value(&self, function: ItemId) -> bool {
        self.frontend_of(function).may_give_value(self.text_of(function))
    }

    pub fn may_format(&self, function: ItemId) -> bool {
        self.frontend_of(function).may_format(self.text_of(function))
    }

    /// Whether a method calls this function of its own class without naming the class.
    pub fn calls_own(&self, method: ItemId, function: &str) -> bool {
        self.frontend_of(method).calls_own(self.text_of(method), function)
    }

    /// Whether a method writes out an instance of its own class without naming the class.
    pub fn builds_own(&self, method: ItemId, is_positional: bool) -> bool {
        self.frontend_of(method).builds_own(self.text_of(method), is_positional)
    }

    /// Whether a member of a class declares a type.
    pub fn is_annotated(&self, member: ItemId) -> bool {
        self.frontend_of(member).is_annotated(self.text_of(member), &self.item(member).name)
    }

    /// Whether a member of a class is more than a declaration.
    pub fn has_value(&self, member: ItemId) -> bool {
        self.text_of(member).contains('=')
    }

    /// Whether other classes fit this one by having its methods.
    pub fn is_structural(&self, class: ItemId) -> bool {
        let header = self.text_of(class).split(':').next().unwrap_or_default();
        self.frontend_of(class).structural_mark().is_some_and(|mark| words::mentions(header, mark))
    }

    /// Whether a function of this file may assign to a name of its top level.
    pub fn may_rebind_globals(&self, file: ItemId) -> bool {
        self.frontend_of(file).global_mark().is_some_and(|mark| self.mentions(file.file, mark))
    }

    pub fn starts_with_word(&self, item: ItemId, word: &str) -> bool {
        words::first_word(self.text_of(item)) == word
    }

    pub fn item_mentions(&self, item: ItemId, word: &str) -> bool {
        words::mentions(self.text_of(item), word)
    }

    pub fn item_contains_any(&self, item: ItemId, pieces: &[&str]) -> bool {
        pieces.iter().any(|piece| self.text_of(item).contains(piece))
    }

    /// The offsets in its file at which an item has a word.
    pub fn occurrences_in(&self, item: ItemId, word: &str) -> Vec<usize> {
        let mut found = self.occurrences(item.file, word);
        found.retain(|at| self.item(item).span.range().contains(at));
        found
    }

    /// The innermost item around each place where an item uses a word in this way.
    pub fn usages_in(&self, item: ItemId, word: &str, usage: Usage) -> Vec<ItemId> {
        let module = self.module_of(item);
        let offsets = self.occurrences_in(item, word).into_iter();
        let fitting = offsets.filter(|&at| self.is_usage(item.file, &module.text, at, word, usage));
        fitting.map(|at| ItemId { index: module.item_at(at), ..item }).collect()
    }

    /// Where the code of a file has a word, in any usage or in this one.
    pub fn mentions_in_code(&self, file: FileId, word: &str, usage: Option<Usage>) -> Vec<usize> {
        if !self.mentions(file, word) {
            return Vec::new();
        }
        let (text, mut found) = (self.project.file(file).text_or_empty(), self.occurrences(file, word));
        found
            .retain(|&at| is_in_code(text, at) && usage.is_none_or(|usage| self.is_usage(file, text, at, word, usage)));
        found
    }

    /// Where in its file the names that an import binds begin, after the name of their module.
    pub fn imported_names_start(&self, import: ItemId) -> usize {
        self.item(import).span.start as usize + self.frontend_of(import).imported_names_start(self.text_of(import))
    }

    /// Whether an offset lies before a span, on the line where that starts.
    pub fn leads_on_line(&self, offset: usize, span: Span) -> bool {
        let text = self.project.file(span.file).text_or_empty();
        offset < span.start as usize && !text[offset..span.start as usize].contains('\n')
    }

    pub fn is_awaited(&self, call: Span) -> bool {
        self.language(call.file).is_some_and(|language| lang::frontend(language).is_awaited(self.text_after(call)))
    }

    /// The method that is called on the result of a call.
    pub fn chained_method(&self, call: Span) -> Option<&str> {
        self.text_after(call).trim_start_matches([' ', '\t', '\r', '\n', '\\']).strip_prefix('.').map(words::first_word)
    }

    /// The statement that a call makes up, given the whole call and the part from its method's name on.
    pub fn statement_of(&self, whole: Span, named: Span) -> Option<Statement<'_>> {
        let file = self.project.file(named.file);
        let (text, index) = (file.text_or_empty(), file.lines());
        let (first, last) = (index.line_of(whole.start), index.line_of(whole.end));
        let (start, end) = (index.range(first, text).start, index.range(last, text).end);
        let (before, tail) = (text.get(start..whole.start as usize)?, text.get(whole.end as usize..end)?.trim());
        let lead = text.get(start..named.start as usize)?;
        let is_direct = !lead.contains(['\n', '\r']) && !lead.trim_start_matches(before).contains('(');
        let is_bare = lang::frontend(file.language?).is_bare_statement(&text[..start], before.trim(), tail);
        let lines = Span::new(named.file, start..index.range(last + 1, text).start);
        (is_direct && is_bare).then_some(Statement { lines, lead, tail })
    }

    /// The comments that speak to keylint about a call.
    pub fn comments_on(&self, call: Span) -> Vec<Comment> {
        let is_possible = self.may_mention(call.file, WordHash::of(comments::MARK.trim_end_matches(':')));
        if is_possible { comments::applying_to(self.project.file(call.file), call) } else { Vec::new() }
    }

    /// Each value that a file gives to a setting, as an assignment or a map's entry: its text if it is a plain string
    /// or a whole number, and otherwise none.
    pub fn written_settings(&self, file: FileId, name: &str) -> Vec<Option<&str>> {
        static VALUE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"^["']?\]?\s*[:=]\s*(?:["']([^"'\n]*)["']|(\d+)\s*[,}\r\n)]|\S)"#)
                .expect("the expression is valid")
        });
        let text = self.project.file(file).text_or_empty();
        let values = text.match_indices(name).filter_map(|(at, _)| VALUE.captures(&text[at + name.len()..]));
        values.map(|found| found.get(1).or(found.get(2)).map(|value| value.as_str())).collect()
    }

    /// Whether the text of a file passes a test. It is for files that could not be parsed.
    pub fn unread_text_has(&self, file: FileId, test: impl Fn(&str) -> bool) -> bool {
        test(self.project.file(file).text_or_empty())
    }

    /// Whether some file imports a package of this name that is not the project's own.
    pub fn imports_from_outside(&self, name: &str) -> bool {
        let project = &self.project;
        let is_imported = |file: FileId| {
            let is_own = project.path(file).split('/').any(|part| part.trim_end_matches(".py") == name);
            let starts_line = |before: &str| {
                matches!(before.rsplit('\n').next().map(str::trim_start), Some("import " | "from " | "use "))
            };
            let imports = |text: &str| words::occurrences(text, name).any(|at| starts_line(&text[..at]));
            !is_own && project.file(file).peek(imports) == Ok(true)
        };
        let is_own_crate = || {
            let manifest = project.find("Cargo.toml").map(|file| project.file(file).text_or_empty());
            manifest.is_some_and(|text| text.contains(&format!("name = \"{name}\"")))
        };
        !project.has_folder(name) && !is_own_crate() && self.likely_files(WordHash::of(name)).any(is_imported)
    }
}
