//! Finds a call that is a whole statement in the syntax tree, for a fix.

use std::ops::Range;

use super::tree::{self, Node};
use crate::lang::CallStatement;

pub(super) fn find(text: &str, item: Range<usize>, call: Range<usize>) -> Option<CallStatement> {
    let tree = tree::parse(&tree::prepared(text, item.clone())).filter(|tree| tree.error.is_none())?;
    let place = |node: &Node| item.start + node.range.start..item.start + node.range.end;
    let (mut node, mut statement) = (&tree.root, None);
    while let Some(position) = node.children.iter().position(|it| place(it).contains(&(call.end - 1))) {
        if matches!(node.kind, "block" | "module") {
            statement = Some((&node.children[position], node.children.get(position + 1)));
        }
        node = &node.children[position];
    }
    let (statement, next) = statement?;
    let mut called = statement;
    while let ("expression_statement" | "await", [inner]) = (called.kind, called.children.as_slice()) {
        called = inner;
    }
    let [callee, list] = called.children.as_slice() else { return None };
    let is_plain = called.kind == "call"
        && place(statement).end == call.end
        && (callee.kind, list.kind) == ("attribute", "argument_list")
        && !has(callee, &["call"])
        && !has(list, &["named_expression", "yield"])
        && list.children.iter().all(|it| !it.kind.ends_with("_splat"));
    Some(CallStatement {
        whole: place(statement),
        method: place(callee.children.last().filter(|_| is_plain)?),
        arguments: list.children.iter().map(place).collect(),
        next: next.map(|it| place(it).start),
    })
}

fn has(node: &Node, kinds: &[&str]) -> bool {
    kinds.contains(&node.kind) || node.children.iter().any(|child| has(child, kinds))
}
