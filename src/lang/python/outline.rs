//! Finds a file's functions, classes and top-level statements from indentation alone.

use std::ops::Range;
use std::sync::Arc;

use super::lines::{Line, Scanner};
use crate::base::source::{FileId, Span};
use crate::base::words::first_word;
use crate::base::{Language, Name};
use crate::ir::{Item, ItemKind, Module, SETTER_SUFFIX};

/// CPython's own limits.
const MAX_INDENT_LEVELS: usize = 100;
const MAX_BRACKET_DEPTH: usize = 200;

pub(super) fn outline(file: FileId, text: Arc<str>) -> Result<Module, String> {
    let module = Module::new(file, Language::Python, text.clone(), super::lower_item);
    let mut builder = Builder { module, open: Vec::new(), decorators: None, suffix: Some("") };
    let mut scanner = Scanner::new(&text, 0..text.len());
    let mut indents: Vec<usize> = Vec::new();
    while let Some(line) = scanner.next_line() {
        indents.truncate(indents.partition_point(|&indent| indent < line.indent));
        indents.push(line.indent);
        if indents.len() > MAX_INDENT_LEVELS {
            return Err(format!("indented more than {MAX_INDENT_LEVELS} levels"));
        }
        if line.deepest_bracket > MAX_BRACKET_DEPTH {
            return Err(format!("brackets nested more than {MAX_BRACKET_DEPTH} deep"));
        }
        builder.take(&line, &scanner.semicolons, &text);
    }
    builder.module.items.shrink_to_fit();
    Ok(builder.module)
}

struct Builder {
    module: Module,
    /// The items that the current line may belong to, each with the column of its first line.
    open: Vec<(u32, usize)>,
    /// Where the decorators of the coming definition start.
    decorators: Option<usize>,
    /// The ending that they give its name; none if they leave it without one.
    suffix: Option<&'static str>,
}

impl Builder {
    fn take(&mut self, line: &Line, semicolons: &[usize], text: &str) {
        let code = &text[line.code.clone()];
        let continues = matches!(first_word(code), "else" | "elif" | "except" | "finally");
        while let Some(&(_, indent)) = self.open.last()
            && (indent > line.indent || (indent == line.indent && !continues))
        {
            self.open.pop();
        }
        let kind_of = |index: u32| self.module.item(index).kind;
        let mut open = self.open.iter().rev().map(|&(index, _)| index);
        let owner = open.find(|&index| matches!(kind_of(index), ItemKind::Class | ItemKind::Function)).unwrap_or(0);
        let is_inside_statement = self.open.last().is_some_and(|&(index, _)| index != owner);

        if let Some(decorator) = code.strip_prefix('@') {
            self.decorators.get_or_insert(line.code.start);
            // Setters, deleters and overloads must not hide the definition whose name they share.
            match decorator.rsplit('.').next().map(str::trim) {
                Some("setter") => self.suffix = Some(SETTER_SUFFIX),
                Some("deleter" | "overload") => self.suffix = None,
                _ => {}
            }
        } else if let Some((kind, name)) = definition(code) {
            let start = self.decorators.take().unwrap_or(line.code.start);
            let name = self.suffix.map(|suffix| [name, suffix].concat()).unwrap_or_default();
            let index = self.open_item(name.into(), kind, start, line, owner);
            if let Some(colon) = line.colon.filter(|_| kind == ItemKind::Class) {
                self.add_simple(colon + 1..line.code.end, semicolons, text, index);
            }
        } else if kind_of(owner) != ItemKind::Function && !is_inside_statement && !line.is_lone_string {
            if is_compound(code) {
                self.open_item(Name::default(), ItemKind::Compound, line.code.start, line, owner);
            } else {
                self.add_simple(line.code.clone(), semicolons, text, owner);
            }
        }
        if !code.starts_with('@') {
            (self.decorators, self.suffix) = (None, Some(""));
        }
        for &(index, _) in &self.open {
            self.module.items[index as usize].span.end = line.code.end as u32;
        }
    }

    fn open_item(&mut self, name: Name, kind: ItemKind, start: usize, line: &Line, owner: u32) -> u32 {
        let index = self.module.add(Item::new(name, kind, Span::new(self.module.file, start..line.code.end), owner));
        self.open.push((index, line.indent));
        index
    }

    /// An item for each of the statements that semicolons separate.
    fn add_simple(&mut self, range: Range<usize>, semicolons: &[usize], text: &str, owner: u32) {
        let mut start = range.start;
        for &end in semicolons.iter().filter(|at| range.contains(at)).chain([&range.end]) {
            let code = text[start..end].trim_start_matches([' ', '\t', '\\', '\r', '\n']);
            if !code.is_empty() {
                let (kind, name) = simple_statement(code);
                self.module.add(Item::new(
                    name.into(),
                    kind,
                    Span::new(self.module.file, end - code.len()..end),
                    owner,
                ));
            }
            start = end + 1;
        }
    }
}

fn definition(code: &str) -> Option<(ItemKind, &str)> {
    let keyword = first_word(code);
    let rest = code[keyword.len()..].trim_start();
    match keyword {
        "def" => Some((ItemKind::Function, first_word(rest))),
        "class" => Some((ItemKind::Class, first_word(rest))),
        "async" if first_word(rest) == "def" => Some((ItemKind::Function, first_word(rest[3..].trim_start()))),
        _ => None,
    }
}

/// `match` is also an ordinary name, whose statement never ends in a colon.
fn is_compound(code: &str) -> bool {
    match first_word(code) {
        "match" => code.ends_with(':'),
        word => matches!(word, "if" | "try" | "with" | "for" | "while" | "async"),
    }
}

/// The import that follows the soft keyword `lazy`.
pub(super) fn after_lazy(code: &str) -> Option<&str> {
    code.strip_prefix("lazy ").map(str::trim_start).filter(|rest| matches!(first_word(rest), "import" | "from"))
}

fn simple_statement(code: &str) -> (ItemKind, &str) {
    let code = after_lazy(code).unwrap_or(code);
    let word = first_word(code);
    let rest = code[word.len()..].trim_start_matches([' ', '\t', '\\', '\r', '\n']);
    match (word, rest.as_bytes()) {
        ("from", _) if code.trim_end().ends_with('*') => (ItemKind::GlobImport, ""),
        ("import" | "from", _) => (ItemKind::Import, ""),
        ("", _) => (ItemKind::Compound, ""),
        ("type", _) if !first_word(rest).is_empty() => (ItemKind::Assignment, first_word(rest)),
        (_, [b'=', b'=', ..]) => (ItemKind::Statement, ""),
        (_, [b'=', ..]) if !is_chained(&rest[1..]) => (ItemKind::Assignment, word),
        (_, [b':', ..] | [b'+' | b'|' | b'*' | b'%', b'=', ..]) => (ItemKind::Assignment, word),
        (_, [b'=' | b',', ..]) => (ItemKind::Compound, ""),
        _ => (ItemKind::Statement, ""),
    }
}

/// Whether the right side of an assignment assigns again, as in `a = b = 1`.
fn is_chained(right: &str) -> bool {
    let right = right.trim_start();
    let after = right[first_word(right).len()..].trim_start();
    after.starts_with('=') && !after.starts_with("==")
}
