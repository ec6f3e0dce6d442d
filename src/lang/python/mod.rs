//! Python. A quick scan outlines a file; tree-sitter then parses each item that inference asks for.

mod annotation;
mod block;
mod call_statement;
mod expr;
mod imports;
mod lines;
mod outline;
mod pattern;
mod sites;
mod statement;
#[cfg(test)]
mod tests;
mod tree;

use std::ops::Range;
use std::sync::Arc;

use self::lines::Scanner;
use self::tree::Node;
use super::scopes::Scopes;
use super::{Classes, Frontend, MAX_EXPRESSION_DEPTH, Maps, Modules, Semantics};
use crate::base::source::{FileId, Span};
use crate::ir::{Code, Expr, ItemKind, Module};

pub(super) struct Python;

impl Frontend for Python {
    fn semantics(&self) -> &'static Semantics {
        &Semantics {
            classes: Classes::Open,
            modules: Modules::Objects,
            maps: Maps::OfKeys,
            text_methods: &["to_string", "__str__", "as_str"],
            own_class: Some("cls"),
            global_keyword: Some("global"),
            export_list: Some("__all__"),
            structural_base: Some("Protocol"),
            has_percent_format: true,
            is_match_exhaustive: false,
            are_errors_values: false,
            has_decorators: true,
            is_lowered_lazily: true,
        }
    }

    fn max_bytes(&self) -> usize {
        4 << 20
    }

    fn outline(&self, file: FileId, text: Arc<str>) -> Result<Module, String> {
        outline::outline(file, text)
    }
}

fn lower_item(module: &Module, index: u32) -> Code {
    let item = module.item(index);
    let text = match item.kind {
        ItemKind::Scope => return Code::Nothing,
        ItemKind::Class => class_header(&module.text, item.span.range()),
        _ => tree::prepared(&module.text, item.span.range()),
    };
    let Some(tree) = tree::parse(&text) else {
        module.note_flaw(item.span, "too many syntax errors");
        return Code::Nothing;
    };
    let mut lowering = Lowering { module, item: item.span, text: &text, depth: 0, comprehensions: Scopes::default() };
    if let Some(error) = &tree.error {
        module.note_flaw(lowering.place(error), "syntax error");
    }
    match item.kind {
        ItemKind::Function => {
            let function = lowering.function(&tree.root, module.item(item.parent).kind == ItemKind::Class);
            function.map_or(Code::Nothing, |function| Code::Function(Arc::new(function)))
        }
        ItemKind::Class => Code::Class(lowering.class(&tree.root)),
        _ => Code::Statement(lowering.block(&tree.root)),
    }
}

/// A class without its members, which are items of their own.
fn class_header(source: &str, class: Range<usize>) -> String {
    let mut scanner = Scanner::new(source, class.clone());
    let header = std::iter::from_fn(|| scanner.next_line()).find(|line| !source[line.code.start..].starts_with('@'));
    let end = header.map_or(class.end, |line| line.colon.map_or(line.code.end, |colon| colon + 1));
    tree::prepared(source, class.start..end) + " pass"
}

struct Lowering<'a> {
    module: &'a Module,
    item: Span,
    /// The item's text as it was parsed.
    text: &'a str,
    depth: usize,
    comprehensions: Scopes,
}

impl<'a> Lowering<'a> {
    fn place(&self, range: &Range<usize>) -> Span {
        let at = |offset: usize| (self.item.start + offset as u32).min(self.item.end);
        Span { start: at(range.start), end: at(range.end), ..self.item }
    }

    fn span(&self, node: &Node) -> Span {
        self.place(&node.range)
    }

    /// Without the comments and line breaks inside it.
    fn text(&self, node: &Node) -> &'a str {
        match node.kind {
            "identifier" => self.module.text.get(self.span(node).range()),
            _ => self.text.get(node.range.clone()),
        }
        .unwrap_or_default()
    }

    fn nested(&mut self, span: Span, lower: impl FnOnce(&mut Self) -> Expr) -> Expr {
        if self.depth == MAX_EXPRESSION_DEPTH {
            self.module.note_flaw(span, format!("nested more than {MAX_EXPRESSION_DEPTH} deep"));
            return Expr::opaque(span);
        }
        self.depth += 1;
        let lowered = lower(self);
        self.depth -= 1;
        lowered
    }
}
