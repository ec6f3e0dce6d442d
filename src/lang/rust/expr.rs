//! Lowers Rust expressions and statements.

use std::sync::Arc;

use syn::{BinOp, Lit, Pat, Stmt, UnOp};

use super::types::member_name;
use super::{Lowering, name_of};
use crate::base::Name;
use crate::base::source::Span;
use crate::ir::{Argument, Arm, Call, Construct, Expr, ExprKind, Function, Operator, Piece, Style, Target};
use crate::ir::{Protocol, Type};
use crate::lang::literal::{self, Quoting};

/// Methods that add their argument to the text in their receiver.
const APPENDING: &[&str] = &["push_str", "write_str", "write_char", "write_arg", "write_arg_fmt", "write_fmt", "pad"];

/// Methods that lend the bytes of their receiver.
const OPENING: &[&str] = &["to_mut", "as_mut_vec"];

impl Lowering {
    pub(super) fn block(&mut self, block: &syn::Block) -> Expr {
        self.statements(&block.stmts, self.span(block.brace_token.span.join()))
    }

    pub(super) fn statements(&mut self, statements: &[Stmt], span: Span) -> Expr {
        self.scopes.enter();
        let mut lowered: Vec<_> = statements.iter().filter_map(|statement| self.statement(statement)).collect();
        self.scopes.leave();
        if !matches!(statements.last(), Some(Stmt::Expr(_, None) | Stmt::Macro(_))) {
            lowered.push(ExprKind::List(Vec::new()).at(span));
        }
        ExprKind::Block(lowered).at(span)
    }

    fn statement(&mut self, statement: &Stmt) -> Option<Expr> {
        match statement {
            Stmt::Local(local) => self.local(local),
            Stmt::Expr(expr, _) => Some(self.expr(expr)),
            Stmt::Macro(it) => Some(self.invocation(&it.mac)),
            Stmt::Item(item) => {
                self.item(item);
                None
            }
        }
    }

    fn local(&mut self, local: &syn::Local) -> Option<Expr> {
        let Some(init) = &local.init else {
            self.pattern(&local.pat);
            return None;
        };
        if let (Pat::Ident(alias), Some(buffer)) = (&local.pat, self.opened_buffer(&init.expr)) {
            self.scopes.alias(&name_of(&alias.ident), buffer);
            return None;
        }
        let mut value = self.expr(&init.expr);
        let span = value.span;
        if let Pat::Type(typed) = &local.pat {
            value = ExprKind::Typed(Some(Box::new(value)), Box::new(self.lower_type(&typed.ty))).at(span);
        }
        let otherwise = init.diverge.as_ref().map(|(_, otherwise)| self.expr(otherwise));
        let target = self.pattern(&local.pat);
        Some(match otherwise {
            None => Expr::assign(target, value, span),
            Some(_) => {
                let fits = ExprKind::Matches(Box::new(value), Box::new(target)).at(span);
                Expr::branch(fits, ExprKind::None.at(span), otherwise, span)
            }
        })
    }

    /// The local that an expression borrows in order to change it in place.
    fn opened_buffer(&self, expr: &syn::Expr) -> Option<Name> {
        let buffer = match expr {
            syn::Expr::Reference(it) if it.mutability.is_some() => &it.expr,
            syn::Expr::MethodCall(it) if OPENING.iter().any(|name| it.method == name) => &it.receiver,
            _ => return None,
        };
        let syn::Expr::Path(path) = &**buffer else { return None };
        self.scopes.find(&name_of(path.path.get_ident()?))
    }

    pub(super) fn expr(&mut self, expr: &syn::Expr) -> Expr {
        let owner = self.module.item(self.owner).span;
        if self.is_too_deep(owner) {
            return Expr::opaque(owner);
        }
        self.depth += 1;
        let lowered = self.flow(expr).or_else(|| self.value(expr));
        self.depth -= 1;
        lowered.unwrap_or_else(|| Expr::opaque(Span { end: owner.start, ..owner }))
    }

    fn optional(&mut self, expr: Option<&syn::Expr>, span: Span) -> Box<Expr> {
        Box::new(expr.map_or(ExprKind::List(Vec::new()).at(span), |expr| self.expr(expr)))
    }

    fn scoped(&mut self, lower: impl FnOnce(&mut Self) -> Expr) -> Expr {
        self.scopes.enter();
        let lowered = lower(self);
        self.scopes.leave();
        lowered
    }

    fn flow(&mut self, expr: &syn::Expr) -> Option<Expr> {
        use syn::Expr as E;
        Some(match expr {
            E::Block(it) if it.label.is_some() => {
                let body = self.block(&it.block);
                let span = body.span;
                Expr::repeat(None, body, span)
            }
            E::Block(it) => self.bare(&it.block),
            E::Unsafe(it) => self.block(&it.block),
            E::Const(it) => self.block(&it.block),
            E::TryBlock(it) => self.block(&it.block),
            // It runs where it is written, but has its own `return`.
            E::Async(it) => {
                let body = self.block(&it.block);
                let span = body.span;
                let callee = ExprKind::Closure(Arc::new(Function::anonymous(Vec::new(), body, true, span))).at(span);
                ExprKind::Call(Call::new(callee, Vec::new(), span)).at(span)
            }
            E::If(it) => {
                self.scopes.enter();
                let (condition, then) = (self.expr(&it.cond), self.block(&it.then_branch));
                self.scopes.leave();
                let span = self.span(it.if_token.span).to(then.span);
                Expr::branch(condition, then, it.else_branch.as_ref().map(|(_, otherwise)| self.expr(otherwise)), span)
            }
            E::Let(it) => {
                let value = self.expr(&it.expr);
                let span = value.span;
                ExprKind::Matches(Box::new(value), Box::new(self.pattern(&it.pat))).at(span)
            }
            E::Match(it) => {
                let span = self.span(it.match_token.span).to(self.span(it.brace_token.span.close()));
                let subject = Box::new(self.expr(&it.expr));
                ExprKind::Match(subject, it.arms.iter().map(|arm| self.arm(arm)).collect()).at(span)
            }
            E::ForLoop(it) => {
                let (items, span) = (self.expr(&it.expr), self.span(it.for_token.span));
                self.scoped(|this| Expr::repeat(Some((this.pattern(&it.pat), items)), this.block(&it.body), span))
            }
            E::While(it) => self.scoped(|this| {
                let span = this.span(it.while_token.span);
                let turn =
                    Expr::branch(this.expr(&it.cond), this.block(&it.body), Some(ExprKind::Break.at(span)), span);
                Expr::repeat(None, turn, span)
            }),
            E::Loop(it) => Expr::repeat(None, self.block(&it.body), self.span(it.loop_token.span)),
            E::Break(it) => {
                let span = self.span(it.break_token.span);
                ExprKind::Block(vec![*self.optional(it.expr.as_deref(), span), ExprKind::Break.at(span)]).at(span)
            }
            E::Continue(it) => ExprKind::Break.at(self.span(it.continue_token.span)),
            E::Return(it) => {
                let span = self.span(it.return_token.span);
                let mut value = self.optional(it.expr.as_deref(), span);
                if let Some(formatter) = &self.formatter {
                    *value = ExprKind::Block(vec![(*value).clone(), Expr::name(formatter.clone(), span)]).at(span);
                }
                let fails = matches!(value.kind, ExprKind::Failure(_));
                if fails { ExprKind::Raise(value) } else { ExprKind::Return(value) }.at(span)
            }
            E::Closure(it) => self.scoped(|this| this.closure(it)),
            _ => return None,
        })
    }

    /// A formatter adds and removes the braces around the body of a closure or an arm.
    fn bare(&mut self, block: &syn::Block) -> Expr {
        let Expr { kind, span } = self.block(block);
        match kind {
            ExprKind::Block(mut statements) => {
                let leaves =
                    |last: &Expr| matches!(last.kind, ExprKind::Return(_) | ExprKind::Raise(_) | ExprKind::Break);
                if let Some(at) = statements.iter().position(leaves) {
                    statements.truncate(at + 1);
                }
                Expr::block(statements, span)
            }
            other => other.at(span),
        }
    }

    fn arm(&mut self, arm: &syn::Arm) -> Arm {
        self.scopes.enter();
        let target = self.pattern(&arm.pat);
        let guard = if let Pat::Guard(guarded) = &arm.pat { Some(self.expr(&guarded.guard)) } else { None };
        let body = self.expr(&arm.body);
        self.scopes.leave();
        Arm { target, guard, body }
    }

    fn closure(&mut self, closure: &syn::ExprClosure) -> Expr {
        let mut statements = Vec::new();
        let parameter = |input: &Pat| {
            let declared = if let Pat::Type(typed) = input { Some(self.lower_type(&typed.ty)) } else { None };
            self.parameter(input, declared, &mut statements)
        };
        let parameters = closure.inputs.iter().map(parameter).collect();
        let body = self.expr(&closure.body);
        let span = body.span;
        statements.push(body);
        let function = Function::anonymous(parameters, ExprKind::Block(statements).at(span), true, span);
        ExprKind::Closure(Arc::new(function)).at(span)
    }

    fn value(&mut self, expr: &syn::Expr) -> Option<Expr> {
        use syn::Expr as E;
        Some(match expr {
            E::Lit(it) => self.literal(&it.lit),
            E::Path(it) => match (&it.qself, it.path.segments.last()) {
                (Some(own), Some(last))
                    if let syn::Type::Path(owner) = &*own.ty
                        && owner.path.segments.last().is_some_and(|it| it.ident != "str" && it.ident != "String") =>
                {
                    let mut whole = owner.path.clone();
                    whole.segments.push(last.clone());
                    self.path(&whole)
                }
                _ => self.path(&it.path),
            },
            E::Macro(it) => self.invocation(&it.mac),
            E::Await(it) => {
                let mut awaited = self.expr(&it.base);
                if let ExprKind::Call(call) = &mut awaited.kind {
                    call.is_awaited = true;
                }
                awaited
            }
            E::Group(it) => self.expr(&it.expr),
            E::Cast(it) => self.expr(&it.expr),
            E::Paren(it) => self.expr(&it.expr).kind.at(self.span(it.paren_token.span.join())),
            E::Reference(it) => {
                let inner = self.expr(&it.expr);
                inner.kind.at(self.span(it.and_token.span).to(inner.span))
            }
            E::Try(it) => {
                let inner = self.expr(&it.expr);
                let span = inner.span.to(self.span(it.question_token.span));
                ExprKind::Unwrap(Box::new(inner)).at(span)
            }
            E::Unary(it) => {
                let inner = self.expr(&it.expr);
                let span = inner.span;
                match it.op {
                    UnOp::Not(_) => inner.negated(),
                    UnOp::Neg(_) => ExprKind::Int(0).at(span).binary(Operator::Subtract, inner, span),
                    _ => inner,
                }
            }
            E::Repeat(it) => ExprKind::Opaque(vec![self.expr(&it.expr)]).at(self.span(it.bracket_token.span.join())),
            E::Field(it) => {
                let base = self.expr(&it.base);
                let end = match &it.member {
                    syn::Member::Named(name) => name.span(),
                    syn::Member::Unnamed(position) => position.span,
                };
                let span = base.span.to(self.span(end));
                base.attribute(member_name(&it.member), span)
            }
            E::Index(it) => {
                let base = Box::new(self.expr(&it.expr));
                let span = base.span.to(self.span(it.bracket_token.span.close()));
                let mut bound = |bound: &Option<Box<E>>| bound.as_ref().map(|bound| Box::new(self.expr(bound)));
                match &*it.index {
                    E::Range(range) if range.start.is_none() && range.end.is_none() => base.kind.at(span),
                    E::Range(range) => ExprKind::Slice(base, bound(&range.start), bound(&range.end)).at(span),
                    index => ExprKind::Index(base, Box::new(self.expr(index))).at(span),
                }
            }
            E::Range(it) => {
                let (start, mut end) = (self.expr(it.start.as_ref()?), self.expr(it.end.as_ref()?));
                let span = start.span.to(end.span);
                if matches!(it.limits, syn::RangeLimits::Closed(_)) {
                    end = end.binary(Operator::Add, ExprKind::Int(1).at(span), span);
                }
                ExprKind::Range(Box::new(start), Box::new(end)).at(span)
            }
            E::Array(it) => ExprKind::List(self.arguments(&it.elems)).at(self.span(it.bracket_token.span.join())),
            E::Tuple(it) => ExprKind::List(self.arguments(&it.elems)).at(self.span(it.paren_token.span.join())),
            E::Struct(it) => {
                let class = self.path(&it.path);
                let span = class.span.to(self.span(it.brace_token.span.close()));
                let fields =
                    it.fields.iter().map(|field| (member_name(&field.member), self.expr(&field.expr))).collect();
                let rest = it.rest.as_ref().map(|rest| self.expr(rest));
                ExprKind::Construct(Box::new(Construct { class, fields, rest })).at(span)
            }
            E::Assign(it) => {
                let (left, value) = (self.expr(&it.left), self.expr(&it.right));
                let span = left.span.to(value.span);
                Expr::assign(target_of(left), value, span)
            }
            E::Binary(it) => binary(it.op, self.expr(&it.left), self.expr(&it.right)),
            E::Call(it) => self.call(it),
            E::MethodCall(it) => self.method_call(it),
            _ => return None,
        })
    }

    pub(super) fn arguments<'e>(&mut self, values: impl IntoIterator<Item = &'e syn::Expr>) -> Vec<Argument> {
        values.into_iter().map(|value| Argument::positional(self.expr(value))).collect()
    }

    fn call(&mut self, call: &syn::ExprCall) -> Expr {
        let callee = self.expr(&call.func);
        let span = callee.span.to(self.span(call.paren_token.span.close()));
        let mut arguments = self.arguments(&call.args);
        let last = if let syn::Expr::Path(path) = &*call.func { path.path.segments.last() } else { None };
        match (&callee.kind, arguments.len()) {
            (ExprKind::Name(name), 1) if name == "Some" => {
                let value = arguments.remove(0).value;
                let span = value.span;
                ExprKind::Given(Box::new(value)).at(span)
            }
            (ExprKind::Name(name), 1) if name == "Ok" => arguments.remove(0).value,
            (ExprKind::Name(name), 1) if name == "Err" => {
                ExprKind::Failure(Box::new(arguments.remove(0).value)).at(span)
            }
            _ => {
                let name_span = last.map_or(callee.span, |last| self.span(last.ident.span()));
                ExprKind::Call(Call::new(callee, arguments, name_span)).at(span)
            }
        }
    }

    fn method_call(&mut self, call: &syn::ExprMethodCall) -> Expr {
        let receiver = self.expr(&call.receiver);
        if OPENING.iter().any(|name| call.method == name) {
            return receiver;
        }
        let (name, name_span) = (name_of(&call.method), self.span(call.method.span()));
        let span = receiver.span.to(self.span(call.paren_token.span.close()));
        let mut arguments = self.arguments(&call.args);
        if let [argument] = arguments.as_slice() {
            let writes_self = matches!(&argument.value.kind, ExprKind::Name(to) if Some(to) == self.formatter.as_ref());
            if writes_self && matches!(name.as_str(), "fmt" | "write_redis_args") {
                return append(arguments.remove(0).value, receiver, span);
            }
            let is_character =
                matches!(call.args.first(), Some(syn::Expr::Lit(it)) if matches!(it.lit, Lit::Char(_) | Lit::Byte(_)));
            if APPENDING.contains(&name.as_str()) || (name == "push" && is_character) {
                return append(receiver, arguments.remove(0).value, span);
            }
        }
        let callee = ExprKind::Attribute(Box::new(receiver), name).at(span);
        ExprKind::Call(Call::new(callee, arguments, name_span)).at(span)
    }

    pub(super) fn path(&mut self, path: &syn::Path) -> Expr {
        let mut segments =
            path.segments.iter().map(|segment| (name_of(&segment.ident), self.span(segment.ident.span())));
        let (first, start) = segments.next().unwrap_or_default();
        match path.segments.len() {
            1 if first == "None" => ExprKind::None.at(start),
            1 => Expr::name(self.scopes.resolve(&first), start),
            _ => segments.fold(
                self.type_parameter(&first, start).unwrap_or_else(|| Expr::name(first, start)),
                |base, (name, end)| base.attribute(name, start.to(end)),
            ),
        }
    }

    /// A type parameter at the start of a path stands for an argument of that type, or else for any type within its bounds.
    fn type_parameter(&self, name: &Name, span: Span) -> Option<Expr> {
        if let Some((_, parameter)) = self.witnesses.iter().find(|(own, _)| own == name) {
            return Some(Expr::name(parameter.clone(), span).operation(Protocol::ClassOf, Vec::new(), span));
        }
        let bounds = self
            .generics
            .iter()
            .filter(|(own, _)| own == name)
            .flat_map(|(_, bounds)| bounds.arguments.iter().cloned());
        let bounds: Vec<_> = bounds.collect();
        let any =
            (!bounds.is_empty()).then(|| ExprKind::Typed(None, Box::new(Type::named(Type::UNION, bounds))).at(span))?;
        Some(any.operation(Protocol::ClassOf, Vec::new(), span))
    }

    pub(super) fn literal(&mut self, written: &Lit) -> Expr {
        let span = self.span(written.span());
        let kind = match written {
            Lit::Str(text) if self.is_quoted => return Expr::text(&text.value(), span),
            Lit::Str(_) | Lit::ByteStr(_) | Lit::Char(_) | Lit::Byte(_) => {
                let (body, quoting) = self.string_body(span);
                let mut pieces = Vec::new();
                self.push_literal(&mut pieces, body, quoting);
                Some(ExprKind::Template(pieces))
            }
            Lit::Int(number) => number.base10_parse().ok().map(ExprKind::Int),
            Lit::Float(number) => number.base10_parse().ok().map(ExprKind::Float),
            Lit::Bool(flag) => Some(ExprKind::Bool(flag.value)),
            _ => None,
        };
        kind.map_or(Expr::opaque(span), |kind| kind.at(span))
    }

    /// What lies between the quotes of the literal at `span`.
    pub(super) fn string_body(&self, span: Span) -> (Span, Quoting) {
        let written = self.module.text.get(span.range()).unwrap_or_default();
        let start = written.find(['"', '\'']).map_or(0, |quote| quote + 1);
        let end = written.rfind(['"', '\'']).unwrap_or(0).max(start);
        let quoting = Quoting { is_raw: written[..start].contains('r'), joins_lines: true, ..Quoting::default() };
        (Span { start: span.start + start as u32, end: span.start + end as u32, ..span }, quoting)
    }

    pub(super) fn push_literal(&self, pieces: &mut Vec<Piece>, body: Span, quoting: Quoting) {
        let place =
            |from: usize, to: usize| Span { start: body.start + from as u32, end: body.start + to as u32, ..body };
        literal::push_pieces(pieces, self.module.text.get(body.range()).unwrap_or_default(), quoting, place);
    }
}

/// `buffer = buffer + text`.
pub(super) fn append(buffer: Expr, text: Expr, span: Span) -> Expr {
    if !matches!(buffer.kind, ExprKind::Name(_)) {
        return ExprKind::Opaque(vec![buffer, text]).at(span);
    }
    let pieces = [buffer.clone(), text].map(|part| Piece::Value(part, Style::default()));
    Expr::assign(target_of(buffer), ExprKind::Template(pieces.into()).at(span), span)
}

fn target_of(place: Expr) -> Target {
    match place.kind {
        ExprKind::Name(name) => Target::Name(name),
        ExprKind::Attribute(base, name) => Target::Attribute(*base, name),
        ExprKind::Index(base, index) => Target::Index(*base, *index),
        ExprKind::List(items) => Target::Tuple(items.into_iter().map(|item| target_of(item.value)).collect()),
        _ => Target::Ignore,
    }
}

fn binary(written: BinOp, left: Expr, right: Expr) -> Expr {
    let span = left.span.to(right.span);
    let (operator, assigns) = match written {
        BinOp::Ne(_) => return left.binary(Operator::Equal, right, span).negated(),
        BinOp::Gt(_) => return right.binary(Operator::Less, left, span),
        BinOp::Ge(_) => return right.binary(Operator::LessOrEqual, left, span),
        BinOp::Eq(_) => (Operator::Equal, false),
        BinOp::Lt(_) => (Operator::Less, false),
        BinOp::Le(_) => (Operator::LessOrEqual, false),
        BinOp::And(_) => (Operator::And, false),
        BinOp::Or(_) => (Operator::Or, false),
        BinOp::Add(_) => (Operator::Add, false),
        BinOp::Sub(_) => (Operator::Subtract, false),
        BinOp::Mul(_) => (Operator::Multiply, false),
        BinOp::Div(_) => (Operator::Divide, false),
        BinOp::Rem(_) => (Operator::Remainder, false),
        BinOp::BitAnd(_) => (Operator::BitAnd, false),
        BinOp::BitOr(_) | BinOp::BitXor(_) | BinOp::Shl(_) | BinOp::Shr(_) => (Operator::Other, false),
        BinOp::AddAssign(_) => (Operator::Add, true),
        BinOp::SubAssign(_) => (Operator::Subtract, true),
        BinOp::MulAssign(_) => (Operator::Multiply, true),
        _ => (Operator::Other, true),
    };
    if !assigns {
        return left.binary(operator, right, span);
    }
    Expr::assign(target_of(left.clone()), left.binary(operator, right, span), span)
}
