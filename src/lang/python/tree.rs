//! Gives one item to tree-sitter, and copies the tree that comes back.

use std::cell::RefCell;
use std::ops::Range;

use tree_sitter::Parser;

use super::lines::Scanner;
use crate::base::words::first_word;
use crate::lang::{MAX_EXPRESSION_DEPTH, syntax};

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new(syntax::parser(&tree_sitter_python::LANGUAGE.into()));
}

pub(super) struct Tree {
    pub root: Node,
    /// Where the parser first had to recover.
    pub error: Option<Range<usize>>,
}

/// The text of an item with spaces in place of what the grammar handles badly, so that every offset stays.
///
/// It takes quadratic time on a run of comments, ends a block at a line in brackets that is indented less, fails on
/// a lone CR and on the default of a type parameter, and takes `type(x).y = z` for an alias.
pub(super) fn prepared(source: &str, item: Range<usize>) -> String {
    let mut text = vec![b' '; item.len()];
    let mut scanner = Scanner::new(source, item.clone());
    while let Some(line) = scanner.next_line() {
        let start = line.code.start - item.start;
        for run in &scanner.runs {
            text[run.start - item.start..run.end - item.start].copy_from_slice(&source.as_bytes()[run.clone()]);
        }
        // The indentation stays as it is written, after a line break.
        let indentation = source.as_bytes()[item.start..line.code.start]
            .iter()
            .rev()
            .take_while(|byte| b" \t".contains(byte))
            .count();
        if let Some(line_break) = start.checked_sub(indentation + 1) {
            text[line_break] = b'\n';
            text[line_break + 1..start]
                .copy_from_slice(&source.as_bytes()[line.code.start - indentation..line.code.start]);
        }
        let code = &source[line.code];
        if first_word(code) == "type" && first_word(code["type".len()..].trim_start()).is_empty() {
            text[start] = b'_';
        }
        // `lazy import x` becomes `pass;import x`.
        if let Some(rest) = super::outline::after_lazy(code) {
            let keyword = &mut text[start..start + code.len() - rest.len()];
            keyword.fill(b' ');
            keyword[..5].copy_from_slice(b"pass;");
        }
        if let Some(parameters) = type_parameters(code) {
            text[start + parameters.start..start + parameters.end].fill(b' ');
        }
    }
    String::from_utf8(text).unwrap_or_default()
}

/// The brackets after the name of a generic function, class or alias.
fn type_parameters(code: &str) -> Option<Range<usize>> {
    let header = code.strip_prefix("async ").unwrap_or(code).trim_start();
    let name = ["def ", "class ", "type "].iter().find_map(|keyword| header.strip_prefix(keyword))?.trim_start();
    let list = Some(&name[first_word(name).len()..]).filter(|list| list.starts_with('['))?;
    let mut depth = 0;
    let last = list.bytes().position(|byte| {
        depth += i32::from(byte == b'[') - i32::from(byte == b']');
        depth == 0
    })?;
    let start = code.len() - list.len();
    Some(start..start + last + 1)
}

/// None if it has too many errors.
pub(super) fn parse(text: &str) -> Option<Tree> {
    let parsed = PARSER.with_borrow_mut(|parser| syntax::parse(parser, text))?;
    let error = syntax::first_error(parsed.root_node()).map(|node| node.byte_range());
    Some(Tree { root: copied(parsed.root_node(), &mut parsed.walk(), 0), error })
}

/// Walking a copy is several times quicker than asking tree-sitter for each child.
pub(super) struct Node {
    pub kind: &'static str,
    pub range: Range<usize>,
    /// The named ones.
    pub children: Vec<Node>,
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

impl Node {
    pub fn child(&self, kind: &str) -> Option<&Node> {
        self.children.iter().find(|child| child.kind == kind)
    }
}
