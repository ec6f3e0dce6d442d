//! The shape of a line is its text with one letter for each name, constant and annotation. Most lines share a few
//! shapes, so tree-sitter parses each shape once, and every line of that shape is read through the same tree.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use tree_sitter::Parser;

use super::tokens::Token;
use crate::base::words::is_word_byte;
use crate::lang::{MAX_EXPRESSION_DEPTH, syntax};

const MAX_KEPT_SHAPES: usize = 6_000;
const MAX_KEPT_BYTES: usize = 100;

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new(syntax::parser(&tree_sitter_python::LANGUAGE.into()));
    static TREES: RefCell<FxHashMap<String, Rc<Tree>>> = RefCell::default();
}

#[derive(Default)]
pub(super) struct Shape {
    pub text: String,
    /// For each byte of the text, the start and end of what it stands for in the file.
    places: Vec<(u32, u32)>,
}

pub(super) struct Tree {
    pub root: Node,
    /// Where in the shape the parser first had to recover.
    pub error: Option<Range<usize>>,
}

pub(super) struct Node {
    pub kind: &'static str,
    pub range: Range<usize>,
    /// The named ones.
    pub children: Vec<Node>,
}

impl Shape {
    /// Becomes the shape of some tokens, between the text that makes a statement of them.
    pub fn set(&mut self, source: &str, before: &str, tokens: &[Token], after: &str) {
        self.text.clear();
        self.places.clear();
        let mut end = tokens.first().map_or(0, |token| token.range.start);
        self.put(before, end..end);
        for token in tokens {
            let text = if token.is_atom() { "x" } else { &source[token.range.clone()] };
            let would_join = self.text.bytes().last().is_some_and(is_word_byte) && is_word_byte(text.as_bytes()[0]);
            if would_join || token.range.start > end && !is_padding(&self.text, text) {
                self.put(" ", end..end);
            }
            end = token.range.end;
            if token.is_atom() {
                self.put(text, token.range.clone());
            } else {
                self.text.push_str(text);
                self.places.extend(token.range.clone().map(|at| (at as u32, at as u32 + 1)));
            }
        }
        self.put(after, end..end);
    }

    fn put(&mut self, text: &str, place: Range<usize>) {
        self.text.push_str(text);
        self.places.resize(self.text.len(), (place.start as u32, place.end as u32));
    }

    /// The place in the file of a range of the shape.
    pub fn place(&self, range: &Range<usize>) -> Range<usize> {
        let place = |at: usize| self.places.get(at).or(self.places.last()).copied().unwrap_or_default();
        let start = place(range.start).0;
        let end = if range.is_empty() { start } else { place(range.end - 1).1.max(start) };
        start as usize..end as usize
    }

    /// None if the parse took too long.
    pub fn tree(&self) -> Option<Rc<Tree>> {
        if let Some(known) = TREES.with_borrow(|trees| trees.get(&self.text).cloned()) {
            return Some(known);
        }
        let parsed = PARSER.with_borrow_mut(|parser| syntax::parse(parser, &self.text))?;
        let error = syntax::first_error(parsed.root_node()).map(|node| node.byte_range());
        let tree = Rc::new(Tree { root: copied(parsed.root_node(), &mut parsed.walk(), 0), error });
        TREES.with_borrow_mut(|trees| {
            if trees.len() == MAX_KEPT_SHAPES {
                trees.clear();
            }
            trees.extend((self.text.len() <= MAX_KEPT_BYTES).then(|| (self.text.clone(), tree.clone())));
        });
        Some(tree)
    }
}

/// Whether the space between two tokens only lays out a list.
fn is_padding(before: &str, next: &str) -> bool {
    before.ends_with(['(', '[', '{', ',', '=']) && next != "=" || next.starts_with([')', ']', '}'])
}

/// The cursor is at `node`.
fn copied(node: tree_sitter::Node, cursor: &mut tree_sitter::TreeCursor, depth: usize) -> Node {
    let mut children = Vec::new();
    // Lowering gives up, and says so, well before this depth.
    if depth < 4 * MAX_EXPRESSION_DEPTH && node.named_child_count() > 0 && cursor.goto_first_child() {
        loop {
            let child = cursor.node();
            if child.is_named() {
                children.push(copied(child, cursor, depth + 1));
            }
            if !cursor.goto_next_sibling() {
                break;
            }
        }
        cursor.goto_parent();
        children.shrink_to_fit();
    }
    Node { kind: kind_name(node.kind_id()), range: node.byte_range(), children }
}

fn kind_name(id: u16) -> &'static str {
    static NAMES: std::sync::LazyLock<Vec<String>> = std::sync::LazyLock::new(|| {
        let language = tree_sitter::Language::from(tree_sitter_python::LANGUAGE);
        (0..language.node_kind_count() as u16)
            .map(|id| language.node_kind_for_id(id).unwrap_or_default().to_owned())
            .collect()
    });
    NAMES.get(usize::from(id)).map_or("ERROR", String::as_str)
}
