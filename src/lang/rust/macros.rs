//! Lowers macro invocations: the well-known ones by meaning, the others by the expressions inside them.

use proc_macro2::{TokenStream, TokenTree};
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Macro, Token};

use super::expr::append;
use super::{Lowering, macro_rules, name_of};
use crate::base::Name;
use crate::base::source::Span;
use crate::ir::{Argument, Arm, Call, Expr, ExprKind, ItemKind, Piece, Style, Target};
use crate::lang::literal::Quoting;

/// Bounds the work that macros which invoke each other can cause in one file.
const MAX_EXPANSIONS: usize = 2000;
const MAX_OPEN_MACROS: usize = 4;
const LOGGING: &[&str] = &["trace", "debug", "info", "warn", "error", "println", "eprintln", "print", "eprint"];

impl Lowering {
    pub(super) fn item_macro(&mut self, item: &syn::ItemMacro) {
        if let Some(name) = &item.ident {
            self.macros
                .extend(macro_rules::Macro::parse(item.mac.tokens.clone()).map(|rules| (name.to_string(), rules)));
        } else if macro_name(&item.mac) == "lazy_static" {
            let is_ref = |token: &TokenTree| matches!(token, TokenTree::Ident(word) if word == "ref");
            let statics = item.mac.tokens.clone().into_iter().filter(|token| !is_ref(token)).collect();
            syn::parse2::<syn::File>(statics).iter().flat_map(|file| &file.items).for_each(|item| self.item(item));
        } else if macro_name(&item.mac) == "include" {
            self.include(&item.mac);
        } else {
            self.declare_by_macro(&item.mac);
            self.expand_constants(&item.mac);
        }
    }

    pub(super) fn invocation(&mut self, invocation: &Macro) -> Expr {
        let start = invocation.path.segments.first().map(|first| self.span(first.ident.span())).unwrap_or_default();
        let span = start.to(self.span(invocation.delimiter.span().close()));
        let name = macro_name(invocation);
        if let Some(expanded) = self.expand(invocation, span) {
            return expanded;
        }
        let list = invocation.parse_body_with(Punctuated::<syn::Expr, Token![,]>::parse_terminated).ok();
        let list: Option<Vec<_>> = list.map(|list| list.into_iter().collect());
        let known = match (name.as_str(), list.as_deref()) {
            ("select" | "select_biased", _) => self.select(invocation.tokens.clone(), span),
            ("stringify", Some([syn::Expr::Path(word)])) => {
                word.path.get_ident().map(|word| Expr::text(&word.to_string(), self.span(word.span())))
            }
            ("json", _) => {
                let mut parts = self.calls_in(invocation.tokens.clone(), 0);
                parts.push(self.call_named("serde_json", "json", Vec::new(), span));
                Some(ExprKind::Block(parts).at(span))
            }
            (_, None) if name.ends_with("map") => self.map_entries(invocation, span),
            (_, Some(list)) => self.known(&name, list, span),
            _ => None,
        };
        known.unwrap_or_else(|| match list {
            Some(list) => ExprKind::Opaque(list.iter().map(|expr| self.expr(expr)).collect()).at(span),
            None => match syn::Block::parse_within.parse2(invocation.tokens.clone()) {
                Ok(statements) => self.statements(&statements, span),
                Err(_) => ExprKind::Opaque(self.calls_in(invocation.tokens.clone(), 0)).at(span),
            },
        })
    }

    /// The calls among tokens of a macro's own syntax, such as `{"a": value}` or `name = %value`.
    fn calls_in(&mut self, tokens: TokenStream, depth: usize) -> Vec<Expr> {
        const MAX_DEPTH: usize = 6;
        const MAX_VALUE_TOKENS: usize = 48;
        let tokens: Vec<_> = tokens.into_iter().collect();
        let is_mark =
            |token: &TokenTree, marks: &str| matches!(token, TokenTree::Punct(it) if marks.contains(it.as_char()));
        let mut calls = Vec::new();
        let mut rest = if depth < MAX_DEPTH { &tokens[..] } else { &[] };
        while !rest.is_empty() {
            let starts_value = |at: &usize| {
                matches!(rest[*at], TokenTree::Ident(_)) && rest.get(at + 1).is_some_and(|next| is_mark(next, "."))
            };
            let start = (0..rest.len()).find(starts_value).unwrap_or(rest.len());
            for token in &rest[..start] {
                if let TokenTree::Group(group) = token {
                    calls.extend(self.calls_in(group.stream(), depth + 1));
                }
            }
            let window = &rest[start..rest.len().min(start + MAX_VALUE_TOKENS)];
            let leading = |input: ParseStream| {
                Ok((input.parse::<syn::Expr>()?, input.parse::<TokenStream>()?.into_iter().count()))
            };
            let parsed = leading.parse2(window.iter().cloned().collect()).ok();
            calls.extend(parsed.iter().filter(|(value, _)| may_call(value)).map(|(value, _)| self.expr(value)));
            rest = rest.get(start + parsed.map_or(1, |(_, left)| window.len() - left)..).unwrap_or_default();
        }
        calls
    }

    /// `key => value, ...`, as `phf_map!` and `hashmap!` take them.
    fn map_entries(&mut self, invocation: &Macro, span: Span) -> Option<Expr> {
        fn entry(input: ParseStream) -> syn::Result<(syn::Expr, Token![=>], syn::Expr)> {
            Ok((input.parse()?, input.parse()?, input.parse()?))
        }
        let entries = invocation.parse_body_with(|input: ParseStream| input.parse_terminated(entry, Token![,])).ok()?;
        Some(
            ExprKind::Map(entries.iter().map(|(key, _, value)| (Some(self.expr(key)), self.expr(value))).collect())
                .at(span),
        )
    }

    fn known(&mut self, name: &str, list: &[syn::Expr], span: Span) -> Option<Expr> {
        Some(match name {
            "format" | "format_args" | "formatdoc" | "formatcp" | "format_compact" | "format_smolstr" => {
                self.format(list, span)?
            }
            "write" | "writeln" => {
                let (buffer, rest) = list.split_first()?;
                append(self.expr(buffer), self.format(rest, span)?, span)
            }
            "concat" | "concatcp" | "indoc" => {
                ExprKind::Template(list.iter().map(|part| Piece::Value(self.expr(part), Style::default())).collect())
                    .at(span)
            }
            "include_str" | "include_bytes" => ExprKind::Include(Box::new(self.expr(list.first()?))).at(span),
            "vec" | "smallvec" | "join" | "try_join" => ExprKind::List(self.arguments(list)).at(span),
            "panic" | "unreachable" | "todo" | "unimplemented" | "bail" => {
                ExprKind::Raise(Box::new(Expr::opaque(span))).at(span)
            }
            "env" | "option_env" => {
                let arguments = self.arguments(list);
                self.call_named("env", "var", arguments, span)
            }
            "cmd" => {
                let arguments = self.arguments(list.first());
                self.call_named("fred", "cmd", arguments, span)
            }
            _ if LOGGING.contains(&name) && !list.iter().any(may_call) => ExprKind::None.at(span),
            _ => return None,
        })
    }

    fn call_named(&self, module: &str, function: &str, arguments: Vec<Argument>, span: Span) -> Expr {
        let callee = Expr::name(module, span).attribute(function, span);
        ExprKind::Call(Call::new(callee, arguments, span)).at(span)
    }

    fn format(&mut self, list: &[syn::Expr], span: Span) -> Option<Expr> {
        let (syn::Expr::Lit(template), rest) = list.split_first().filter(|_| !self.is_quoted)? else { return None };
        let (body, quoting) = self.string_body(self.span(template.lit.span()));
        let quoting = Quoting { doubles_braces: true, ..quoting };
        let text = self.module.text.clone();
        let (mut pieces, mut next_position) = (Vec::new(), 0);
        let mut literal = body;
        for (open, close) in placeholders(text.get(body.range())?, quoting.is_raw) {
            let hole = Span { start: body.start + open as u32, end: body.start + close as u32 + 1, ..body };
            self.push_literal(&mut pieces, Span { end: hole.start, ..literal }, quoting);
            literal.start = hole.end;
            let inner = &text[hole.start as usize + 1..hole.end as usize - 1];
            let (which, specifier) = inner.split_once(':').unwrap_or((inner, ""));
            let argument = match which.trim() {
                "" => {
                    next_position += 1;
                    rest.get(next_position - 1).map(|argument| named(argument).map_or(argument, |(_, value)| value))
                }
                which => match which.parse::<usize>() {
                    Ok(position) => rest.get(position),
                    Err(_) => rest.iter().filter_map(named).find(|(name, _)| name == which).map(|(_, value)| value),
                },
            };
            let value = argument.map(|argument| self.expr(argument));
            let value = value.unwrap_or_else(|| Expr::name(self.scopes.resolve(which.trim()), hole));
            pieces.push(Piece::Value(value, Style::parse(specifier)));
        }
        self.push_literal(&mut pieces, literal, quoting);
        Some(ExprKind::Template(pieces).at(span))
    }

    /// `pattern = future, if guard => body`: every future runs, then one of the bodies.
    fn select(&mut self, tokens: TokenStream, span: Span) -> Option<Expr> {
        let branches = select_branches.parse2(tokens).ok()?;
        let (mut statements, mut arms) = (Vec::new(), Vec::new());
        self.scopes.enter();
        for (head, body) in &branches {
            if let Some((pattern, future)) = head {
                let value = self.expr(future);
                statements.push(Expr::assign(self.pattern(pattern), value, span));
            }
            arms.push(Arm { target: Target::Opaque(Vec::new()), guard: None, body: self.expr(body) });
        }
        self.scopes.leave();
        statements.push(ExprKind::Match(Box::new(Expr::opaque(span)), arms).at(span));
        Some(ExprKind::Block(statements).at(span))
    }

    /// The tokens that a macro of this file gives.
    fn expansion(&mut self, invocation: &Macro) -> Option<TokenStream> {
        let has_room = self.expansions < MAX_EXPANSIONS && self.open_macros < MAX_OPEN_MACROS;
        let expanded =
            self.macros.get(macro_name(invocation).as_str()).filter(|_| has_room)?.expand(&invocation.tokens);
        self.expansions += 1;
        expanded.filter(|tokens| super::limits::check_nesting(tokens).is_ok())
    }

    fn expand(&mut self, invocation: &Macro, span: Span) -> Option<Expr> {
        let statements = syn::Block::parse_within.parse2(self.expansion(invocation)?).ok()?;
        self.open_macros += 1;
        let expanded = self.statements(&statements, span);
        self.open_macros -= 1;
        Some(expanded)
    }

    /// The constants that a macro defines under names that it is given. Each stands where its name does.
    fn expand_constants(&mut self, invocation: &Macro) {
        let Some(file) = self.expansion(invocation).and_then(|tokens| syn::parse2::<syn::File>(tokens).ok()) else {
            return;
        };
        let mut constants: Vec<_> = file
            .items
            .iter()
            .filter_map(|item| if let syn::Item::Const(it) = item { Some(it) } else { None })
            .collect();
        constants.retain(|it| self.span(invocation.delimiter.span().join()).contains(self.span(it.ident.span())));
        constants.sort_by_key(|it| self.span(it.ident.span()));
        for constant in constants {
            let value = self.constant_value(&constant.ty, &constant.expr);
            self.bind(name_of(&constant.ident), value, ItemKind::Assignment, self.span(constant.ident.span()));
        }
    }
}

fn macro_name(invocation: &Macro) -> Name {
    invocation.path.segments.last().map(|last| name_of(&last.ident)).unwrap_or_default()
}

fn may_call(expr: &syn::Expr) -> bool {
    !matches!(expr, syn::Expr::Lit(_) | syn::Expr::Path(_) | syn::Expr::Field(_))
}

/// The two sides of a `name = value` argument.
fn named(argument: &syn::Expr) -> Option<(Name, &syn::Expr)> {
    let syn::Expr::Assign(assignment) = argument else { return None };
    let syn::Expr::Path(name) = &*assignment.left else { return None };
    Some((name_of(name.path.get_ident()?), &assignment.right))
}

/// Where each placeholder of a format string opens and closes.
fn placeholders(template: &str, is_raw: bool) -> Vec<(usize, usize)> {
    let bytes = template.as_bytes();
    let closing = |from: usize| memchr::memchr(b'}', &bytes[from..]).map(|length| from + length);
    let (mut found, mut at) = (Vec::new(), 0);
    while at < bytes.len() {
        match bytes[at..] {
            [b'\\', b'u', b'{', ..] if !is_raw => at = closing(at).unwrap_or(bytes.len()),
            [b'\\', ..] if !is_raw => at += 1,
            [b'{', b'{', ..] => at += 1,
            [b'{', ..] => {
                let Some(close) = closing(at) else { break };
                found.push((at, close));
                at = close;
            }
            _ => {}
        }
        at += 1;
    }
    found
}

type SelectBranch = (Option<(syn::Pat, syn::Expr)>, syn::Expr);

fn select_branches(input: ParseStream) -> syn::Result<Vec<SelectBranch>> {
    if input.peek2(Token![;]) {
        input.parse::<syn::Ident>()?;
        input.parse::<Token![;]>()?;
    }
    let mut branches = Vec::new();
    while !input.is_empty() {
        let mut head = None;
        if input.parse::<Option<Token![else]>>()?.is_none() {
            let pattern = syn::Pat::parse_multi(input)?;
            if !input.peek(Token![=>]) {
                input.parse::<Token![=]>()?;
                head = Some((pattern, input.parse()?));
            }
            if input.parse::<Option<Token![,]>>()?.is_some() {
                input.parse::<Token![if]>()?;
                input.parse::<syn::Expr>()?;
            }
        }
        input.parse::<Token![=>]>()?;
        branches.push((head, syn::Expr::parse_with_earlier_boundary_rule(input)?));
        input.parse::<Option<Token![,]>>()?;
    }
    Ok(branches)
}
