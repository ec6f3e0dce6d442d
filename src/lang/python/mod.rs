//! Python. A quick scan outlines a file; tree-sitter then parses only the items that inference asks for.

mod annotation;
mod chunk;
mod expr;
pub(crate) mod imports;
mod lines;
mod outline;
mod statement;

use std::cell::RefCell;
use std::sync::Arc;

pub(crate) use outline::{SETTER_SUFFIX, outline};
use tree_sitter::{Node, Parser};

use self::chunk::Chunk;
use super::scopes::Scopes;
use super::{MAX_EXPRESSION_DEPTH, syntax};
use crate::ir::{Code, Expr, ItemKind, Module};
use crate::source::Span;

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new(syntax::parser(&tree_sitter_python::LANGUAGE.into()));
}

fn lower_item(module: &Module, index: u32) -> Code {
    let item = module.item(index);
    if item.kind == ItemKind::Scope {
        return Code::Nothing;
    }
    let chunk = Chunk::of(module, index);
    let Some(tree) = PARSER.with_borrow_mut(|parser| syntax::parse(parser, &chunk.text)) else {
        module.note_flaw(item.span, "took too long to parse");
        return Code::Nothing;
    };
    let root = tree.root_node();
    let mut lowering = Lowering { module, chunk: &chunk, depth: 0, comprehensions: Scopes::default() };
    // The grammar lacks newer syntax for the headers of classes and aliases, where nothing is lost with it.
    let is_harmless = item.kind == ItemKind::Class || chunk.text.starts_with("type ");
    if let Some(error) = syntax::first_error(root).filter(|_| !is_harmless) {
        module.note_flaw(lowering.span(error), "syntax error");
    }
    let is_method = module.item(item.parent).kind == ItemKind::Class;
    let code = match item.kind {
        ItemKind::Function => lowering.function(root, is_method).map(|function| Code::Function(Arc::new(function))),
        ItemKind::Class => Some(Code::Class(lowering.class(root))),
        _ => Some(Code::Statement(lowering.block(root))),
    };
    code.unwrap_or(Code::Nothing)
}

struct Lowering<'a> {
    module: &'a Module,
    chunk: &'a Chunk,
    depth: usize,
    comprehensions: Scopes,
}

impl<'a> Lowering<'a> {
    fn span(&self, node: Node) -> Span {
        self.chunk.span(node.start_byte(), node.end_byte())
    }

    fn text(&self, node: Node) -> &'a str {
        self.chunk.text.get(node.byte_range()).unwrap_or_default()
    }

    fn nested(&mut self, node: Node, lower: impl FnOnce(&mut Self) -> Expr) -> Expr {
        if self.depth == MAX_EXPRESSION_DEPTH {
            self.module.note_flaw(self.span(node), format!("nested more than {MAX_EXPRESSION_DEPTH} deep"));
            return Expr::opaque(self.span(node));
        }
        self.depth += 1;
        let lowered = lower(self);
        self.depth -= 1;
        lowered
    }
}
