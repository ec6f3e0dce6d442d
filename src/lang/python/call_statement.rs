//! Finds the calls that are whole statements in the syntax tree, for a fix.

use std::ops::Range;

use super::tree::{self, Node};
use crate::lang::CallStatement;

pub(super) fn all_in(text: &str, item: Range<usize>) -> Vec<CallStatement> {
    let tree = tree::parse(&tree::prepared(text, item.clone())).filter(|tree| tree.error.is_none());
    let (mut waiting, mut found) = (Vec::from_iter(tree.as_ref().map(|tree| &tree.root)), Vec::new());
    while let Some(node) = waiting.pop() {
        let statements = node.children.iter().enumerate().filter(|_| matches!(node.kind, "block" | "module"));
        found.extend(statements.filter_map(|(position, it)| of(it, node.children.get(position + 1), item.start)));
        waiting.extend(&node.children);
    }
    found
}

fn of(statement: &Node, next: Option<&Node>, offset: usize) -> Option<CallStatement> {
    let place = |node: &Node| offset + node.range.start..offset + node.range.end;
    let mut called = statement;
    while let ("expression_statement" | "await", [inner]) = (called.kind, called.children.as_slice()) {
        called = inner;
    }
    let [callee, list] = called.children.as_slice() else { return None };
    let is_plain = called.kind == "call"
        && statement.range.end == called.range.end
        && (callee.kind, list.kind) == ("attribute", "argument_list")
        && !has(callee, &["call"])
        && !has(list, &["named_expression", "yield"])
        && list.children.iter().all(|it| !it.kind.ends_with("_splat"));
    Some(CallStatement {
        whole: place(statement),
        call_end: place(called).end,
        method: place(callee.children.last().filter(|_| is_plain)?),
        arguments: list.children.iter().map(place).collect(),
        next: next.map(|it| place(it).start),
    })
}

fn has(node: &Node, kinds: &[&str]) -> bool {
    kinds.contains(&node.kind) || node.children.iter().any(|child| has(child, kinds))
}
