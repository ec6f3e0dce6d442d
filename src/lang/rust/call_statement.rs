//! Finds a call that is a whole statement in the syntax tree, for a fix.

use std::ops::Range;

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::parse::Parser;
use syn::spanned::Spanned;
use syn::{Expr, ExprMethodCall, Pat, Stmt};

use crate::lang::CallStatement;

pub(super) fn find(text: &str, item: Range<usize>, call: Range<usize>) -> Option<CallStatement> {
    let place = |span: proc_macro2::Span| item.start + span.byte_range().start..item.start + span.byte_range().end;
    let holds_call = |span| place(span).start <= call.start && call.end < place(span).end;
    let (mut tokens, mut block): (TokenStream, _) = (text[item.clone()].parse().ok()?, None);
    while let Some(TokenTree::Group(group)) = tokens.into_iter().find(|token| holds_call(token.span())) {
        tokens = group.stream();
        block = (group.delimiter() == Delimiter::Brace).then(|| group.stream());
    }
    let statements = syn::Block::parse_within.parse2(block?).ok()?;
    let position = statements.iter().position(|it| holds_call(it.span()))?;
    let (whole, called) = (place(statements[position].span()), dropped_call(&statements[position])?);
    let has_attribute = text[whole.start..].starts_with('#');
    (place(called.span()).end == call.end && !has_attribute && is_place(&called.receiver)).then(|| CallStatement {
        whole,
        method: place(called.method.span()),
        arguments: called.args.iter().map(|it| place(it.span())).collect(),
        next: statements.get(position + 1).map(|it| place(it.span()).start),
    })
}

fn dropped_call(statement: &Stmt) -> Option<&ExprMethodCall> {
    let mut value = match statement {
        Stmt::Expr(value, Some(_)) => value,
        Stmt::Local(local) if binds_nothing(&local.pat) => &local.init.as_ref().filter(|it| it.diverge.is_none())?.expr,
        _ => return None,
    };
    loop {
        value = match value {
            Expr::Try(inner) => &inner.expr,
            Expr::Await(inner) => &inner.base,
            Expr::MethodCall(call) if call.method == "unwrap" || call.method == "ok" => &call.receiver,
            Expr::MethodCall(call) => return Some(call),
            _ => return None,
        };
    }
}

fn binds_nothing(pattern: &Pat) -> bool {
    match pattern {
        Pat::Type(typed) => binds_nothing(&typed.pat),
        Pat::Tuple(tuple) => tuple.elems.is_empty(),
        other => matches!(other, Pat::Wild(_)),
    }
}

/// Whether it is the same client each time that it is written.
fn is_place(receiver: &Expr) -> bool {
    match receiver {
        Expr::Field(field) => is_place(&field.base),
        other => matches!(other, Expr::Path(_)),
    }
}
