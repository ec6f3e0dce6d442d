//! Finds the calls that are whole statements in the syntax tree, for a fix.

use std::ops::Range;

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::parse::Parser;
use syn::spanned::Spanned;
use syn::{Expr, ExprMethodCall, Pat, Stmt};

use crate::lang::CallStatement;

pub(super) fn all_in(text: &str, item: Range<usize>) -> Vec<CallStatement> {
    let (mut waiting, mut found) = (Vec::from_iter(text[item.clone()].parse::<TokenStream>()), Vec::new());
    while let Some(tokens) = waiting.pop() {
        for group in
            tokens.into_iter().filter_map(|it| if let TokenTree::Group(group) = it { Some(group) } else { None })
        {
            let block =
                (group.delimiter() == Delimiter::Brace).then(|| syn::Block::parse_within.parse2(group.stream()).ok());
            let statements = block.flatten().unwrap_or_default();
            found.extend(
                statements.iter().zip(1..).filter_map(|(it, next)| of(it, statements.get(next), text, item.start)),
            );
            waiting.push(group.stream());
        }
    }
    found
}

fn of(statement: &Stmt, next: Option<&Stmt>, text: &str, offset: usize) -> Option<CallStatement> {
    let place = |span: proc_macro2::Span| offset + span.byte_range().start..offset + span.byte_range().end;
    let called = dropped_call(statement).filter(|it| is_place(&it.receiver))?;
    let whole = place(statement.span());
    let has_attribute = text[whole.start..].starts_with('#');
    (!has_attribute).then(|| CallStatement {
        whole,
        call_end: place(called.span()).end,
        method: place(called.method.span()),
        arguments: called.args.iter().map(|it| place(it.span())).collect(),
        next: next.map(|it| place(it.span()).start),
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
