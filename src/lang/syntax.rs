//! What the two tree-sitter front ends share.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

/// Error recovery can be quadratic; sound code of the largest size allowed takes under a second.
const TIME_LIMIT: Duration = Duration::from_secs(4);

pub(super) fn parser(language: &tree_sitter::Language) -> Parser {
    let mut parser = Parser::new();
    parser.set_language(language).expect("the grammar matches the tree-sitter version");
    parser
}

/// None if the parse took too long.
pub(super) fn parse(parser: &mut Parser, text: &str) -> Option<Tree> {
    let started = Instant::now();
    let mut checks = 0u32;
    let mut progress = |_: &ParseState| {
        checks += 1;
        if checks.is_multiple_of(16) && started.elapsed() > TIME_LIMIT {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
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
