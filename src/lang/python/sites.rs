//! What Python's text says without being parsed.

use super::Python;
use crate::base::words;
use crate::ir::{Binding, ItemKind, Module, Protocol};
use crate::lang::frontend::Sites;
use crate::lang::usage::{self, Usage};

/// A list of bases is looked for this far back from one of them.
const MAX_HEADER_BYTES: usize = 300;
const GLOBAL: &str = "global";

impl Sites for Python {
    fn is_usage(&self, usage: Usage, before: &str, after: &str) -> bool {
        match usage {
            Usage::Call => after.starts_with(['(', '[']) && !before.ends_with("def "),
            Usage::Definition => before.ends_with("def "),
            Usage::Base => is_base(before, after),
            Usage::Construction { .. } => after.starts_with('('),
            Usage::Qualifier(function) => after.strip_prefix('.').map(words::first_word) == Some(function),
            Usage::Store => usage::is_store(before, after),
            Usage::PlainStore => usage::is_plain_store(before, after),
            Usage::OwnStore { except } => usage::is_own_store(before, after, except),
            Usage::Attribute => usage::is_attribute(before),
            Usage::Member => usage::is_member(before),
            Usage::Global => words::first_word(last_line(before)) == GLOBAL,
            Usage::Import => may_be_imported(last_line(before)),
        }
    }

    fn binding(&self, module: &Module, function: u32) -> Binding {
        if module.text_of(function).starts_with('@') {
            return module.function(function).map_or(Binding::Static, |function| function.binding);
        }
        let is_method = module.item(module.item(function).parent).kind == ItemKind::Class;
        if is_method { Binding::Instance } else { Binding::Static }
    }

    fn decorators<'t>(&self, item: &'t str) -> &'t str {
        if item.starts_with('@') { &item[..words::occurrences(item, "def").next().unwrap_or(0)] } else { "" }
    }

    fn may_give_value(&self, item: &str) -> bool {
        words::mentions(item, "return") || words::mentions(item, "yield")
    }

    fn may_format(&self, _: &str) -> bool {
        true
    }

    fn calls_own(&self, item: &str, function: &str) -> bool {
        Protocol::Construct.is(function) && item.contains("cls(")
    }

    fn builds_own(&self, _: &str, _: bool) -> bool {
        false
    }

    fn is_annotated(&self, item: &str, name: &str) -> bool {
        item.get(name.len()..).is_some_and(|rest| rest.trim_start().starts_with(':'))
    }

    fn structural_mark(&self) -> Option<&'static str> {
        Some("Protocol")
    }

    fn global_mark(&self) -> Option<&'static str> {
        Some(GLOBAL)
    }

    fn imported_names_start(&self, item: &str) -> usize {
        words::occurrences(item, "import").next().unwrap_or(0)
    }

    fn is_awaited(&self, _: &str) -> bool {
        false
    }

    fn is_bare_statement(&self, earlier: &str, lead: &str, tail: &str) -> bool {
        let is_continued = usage::is_unfinished(earlier) || earlier.trim_end().ends_with('{');
        matches!(lead, "" | "await") && tail.is_empty() && !is_continued
    }
}

fn last_line(before: &str) -> &str {
    before.rsplit('\n').next().unwrap_or_default().trim_start()
}

fn is_base(before: &str, after: &str) -> bool {
    let may_be_listed = before.ends_with(['(', ' ', '.', '\t']) && after.starts_with([',', ')', '[', '\r', '\n']);
    may_be_listed && {
        let near = &before.as_bytes()[before.len().saturating_sub(MAX_HEADER_BYTES)..];
        let header = &near[memchr::memrchr(b':', near).unwrap_or(0)..];
        header.windows(6).rposition(|word| word == b"class ").is_some_and(|at| header[at..].contains(&b'('))
    }
}

/// Whether the word after this start of a line is in an import, is alone on its line in a list, or starts a string.
fn may_be_imported(line: &str) -> bool {
    matches!(words::first_word(line), "from" | "import")
        || line.is_empty()
        || line.contains(" import ")
        || line.ends_with(['"', '\''])
}
