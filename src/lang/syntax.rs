//! What the two tree-sitter front ends share.

use std::ops::ControlFlow;

use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

/// Recovery from errors can be quadratic, so it gets this many of the parser's reports, each a hundred operations.
/// Counting them, not seconds, gives every machine the same result.
const MAX_REPORTS_IN_RECOVERY: u32 = 200;

pub(super) fn parser(language: &tree_sitter::Language) -> Parser {
    let mut parser = Parser::new();
    parser.set_language(language).expect("the grammar matches the tree-sitter version");
    parser
}

/// None if it has too many errors.
pub(super) fn parse(parser: &mut Parser, text: &str) -> Option<Tree> {
    let mut reports = 0;
    let mut progress = |state: &ParseState| {
        reports += u32::from(state.has_error());
        if reports > MAX_REPORTS_IN_RECOVERY { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let mut read = |offset: usize, _| text.as_bytes().get(offset..).unwrap_or_default();
    let tree = parser.parse_with_options(&mut read, None, Some(ParseOptions::new().progress_callback(&mut progress)));
    if tree.is_none() {
        parser.reset();
    }
    tree
}

/// The named children, without comments.
pub(super) fn children(node: Node<'_>) -> Vec<Node<'_>> {
    // Indexing needs no cursor, but is quadratic.
    let count = node.named_child_count();
    let mut found: Vec<_> = match count {
        0..=3 => (0..count as u32).filter_map(|index| node.named_child(index)).collect(),
        _ => node.named_children(&mut node.walk()).collect(),
    };
    found.retain(|child| !child.is_extra() || child.is_error());
    found
}

/// The first place where the parser had to recover.
pub(super) fn first_error(mut node: Node<'_>) -> Option<Node<'_>> {
    if !node.has_error() {
        return None;
    }
    while !node.is_error() {
        let broken = node.children(&mut node.walk()).find(Node::has_error);
        let Some(child) = broken else { break };
        node = child;
    }
    Some(node)
}
