//! Finds a file's functions, classes and top-level statements from indentation alone.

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
    let mut builder = Builder { module, open: Vec::new(), decorators: None };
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
        builder.take(&line, &text);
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
}

impl Builder {
    fn take(&mut self, line: &Line, text: &str) {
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

        if code.starts_with('@') {
            self.decorators.get_or_insert(line.code.start);
        } else if let Some((kind, name)) = definition(code) {
            let start = self.decorators.take().unwrap_or(line.code.start);
            self.open_item(decorated_name(name, &text[start..line.code.start]), kind, start, line, owner);
        } else if kind_of(owner) != ItemKind::Function && !is_inside_statement && !line.is_lone_string {
            let (kind, name) = statement(code);
            self.open_item(name.into(), kind, line.code.start, line, owner);
        }
        if !code.starts_with('@') {
            self.decorators = None;
        }
        for &(index, _) in &self.open {
            self.module.items[index as usize].span.end = line.code.end as u32;
        }
    }

    fn open_item(&mut self, name: Name, kind: ItemKind, start: usize, line: &Line, owner: u32) {
        let span = Span::new(self.module.file, start..line.code.end);
        self.open.push((self.module.add(Item::new(name, kind, span, owner)), line.indent));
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

/// Keeps setters, deleters and overloads from hiding the definition whose name they share.
fn decorated_name(name: &str, decorators: &str) -> Name {
    let has = |ending: &str| decorators.lines().any(|line| line.trim_end().ends_with(ending));
    if has(SETTER_SUFFIX) {
        format!("{name}{SETTER_SUFFIX}").into()
    } else if has(".deleter") || has("overload") {
        Name::default()
    } else {
        name.into()
    }
}

fn statement(code: &str) -> (ItemKind, &str) {
    let word = first_word(code);
    let rest = code[word.len()..].trim_start();
    match word {
        "from" if code.ends_with('*') => (ItemKind::GlobImport, ""),
        "import" | "from" if !code.contains(';') => (ItemKind::Import, ""),
        "if" | "try" | "with" | "for" | "while" | "async" | "match" | "type" | "import" | "from" | "" => {
            (ItemKind::Compound, "")
        }
        _ => match rest.as_bytes() {
            [b'=', ..] if first_word(rest[1..].trim_start()).is_empty() || !is_chained(&rest[1..]) => {
                (ItemKind::Assignment, word)
            }
            [b':', ..] | [b'+' | b'|' | b'*' | b'%', b'=', ..] => (ItemKind::Assignment, word),
            [b'=' | b',', ..] => (ItemKind::Compound, ""),
            _ => (ItemKind::Statement, ""),
        },
    }
}

/// Whether the right side of an assignment assigns again, as in `a = b = 1` or `a = 1; b = 2`.
fn is_chained(right: &str) -> bool {
    let right = right.trim_start();
    right[first_word(right).len()..].trim_start().starts_with('=') || right.contains(';')
}
