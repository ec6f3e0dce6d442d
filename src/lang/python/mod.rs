//! Python. A quick scan outlines a file; tree-sitter then parses the lines of the items that inference asks for.

mod annotation;
mod block;
mod clauses;
mod expr;
mod imports;
mod lines;
mod outline;
mod shape;
mod sites;
mod statement;
mod tokens;

use std::sync::Arc;

use self::shape::{Node, Shape};
use self::tokens::Token;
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
    if item.kind == ItemKind::Scope {
        return Code::Nothing;
    }
    let lines = clauses::lines_of(module, index);
    let mut lowering = Lowering { module, shape: Shape::default(), depth: 0, comprehensions: Scopes::default() };
    let is_method = module.item(item.parent).kind == ItemKind::Class;
    match item.kind {
        ItemKind::Function => {
            lowering.function(&lines, is_method).map_or(Code::Nothing, |it| Code::Function(Arc::new(it)))
        }
        ItemKind::Class => Code::Class(lowering.class(&lines)),
        _ => Code::Statement(lowering.block(&lines, item.span)),
    }
}

struct Lowering<'a> {
    module: &'a Module,
    /// That of the line which is being lowered.
    shape: Shape,
    depth: usize,
    comprehensions: Scopes,
}

impl<'a> Lowering<'a> {
    /// Parses tokens between the text that makes a statement of them, and lowers what did parse.
    fn parsed<T>(
        &mut self,
        before: &str,
        tokens: &[Token],
        after: &str,
        lower: impl FnOnce(&mut Self, &Node) -> Option<T>,
    ) -> Option<T> {
        let (file, first) = (self.module.file, tokens.first()?);
        self.shape.set(&self.module.text, before, tokens, after);
        let Some(tree) = self.shape.tree() else {
            self.module.note_flaw(Span::new(file, first.range.clone()), "took too long to parse");
            return None;
        };
        if let Some(error) = &tree.error {
            self.module.note_flaw(Span::new(file, self.shape.place(error)), "syntax error");
        }
        lower(self, &tree.root)
    }

    fn span(&self, node: &Node) -> Span {
        Span::new(self.module.file, self.shape.place(&node.range))
    }

    fn text(&self, node: &Node) -> &'a str {
        self.module.text.get(self.shape.place(&node.range)).unwrap_or_default()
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
