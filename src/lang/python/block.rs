//! Lowers Python definitions and compound statements, whose nesting the indentation gives.

use std::iter::Peekable;

use super::clauses::{Clause, Content, Line, clauses};
use super::shape::Node;
use super::tokens::Token;
use super::{Lowering, annotation};
use crate::base::source::Span;
use crate::base::words::first_word;
use crate::ir::{Arm, Binding, Class, Expr, ExprKind, Function, Passing, Target};
use crate::lang::MAX_EXPRESSION_DEPTH;

impl<'a> Lowering<'a> {
    pub(super) fn function(&mut self, lines: &[Line], is_method: bool) -> Option<Function> {
        let mut binding = if is_method { Binding::Instance } else { Binding::Static };
        let mut decorators = Vec::new();
        for line in
            lines.iter().map_while(|line| if let Content::Simple(tokens) = &line.content { Some(tokens) } else { None })
        {
            if self.written(&line[0]) != "@" {
                self.module.note_flaw(Span::new(self.module.file, line[0].range.clone()), "syntax error");
                return None;
            }
            let decorator = self.expression(&line[1..]);
            let name =
                if let ExprKind::Name(name) | ExprKind::Attribute(_, name) = &decorator.kind { name } else { "" };
            match name {
                "staticmethod" => binding = Binding::Static,
                "classmethod" => binding = Binding::Class,
                _ if name.ends_with("property") || name == "reify" => binding = Binding::Property,
                _ => decorators.push(decorator),
            }
        }
        let clause = clauses(lines).find(|clause| matches!(clause.line.content, Content::Header(_)))?;
        let (name, parameters, returns) = self.header(clause, "", |this, node| {
            let part = |kind: &str| node.children.iter().find(|child| child.kind == kind);
            let returns = part("type").map(|node| annotation::parse(this.text(node)));
            Some((this.span(part("identifier")?), this.parameters(part("parameters")), returns))
        })?;
        let body = self.body(clause);
        let written = self.module.text[name.range()].into();
        Some(Function {
            name: written,
            span: name,
            parameters,
            returns,
            body,
            binding,
            decorators,
            returns_body: false,
        })
    }

    pub(super) fn class(&mut self, lines: &[Line]) -> Class {
        let Some(clause) = clauses(lines).last() else { return Class::default() };
        let arguments = self.header(clause, "", |this, node| {
            Some(this.arguments(node.children.iter().find(|child| child.kind == "argument_list")?))
        });
        let bases = arguments.into_iter().flatten().filter(|base| base.passing == Passing::Position);
        Class { bases: bases.map(|base| base.value).collect(), fields: Vec::new() }
    }

    pub(super) fn block(&mut self, lines: &[Line], otherwise: Span) -> Expr {
        let span = lines
            .first()
            .zip(lines.last())
            .map_or(otherwise, |(first, last)| self.span_of(first).to(self.span_of(last)));
        let mut statements = Vec::with_capacity(clauses(lines).count());
        let mut clauses = clauses(lines).peekable();
        while let Some(clause) = clauses.next() {
            let span = self.span_of(clause.line);
            match &clause.line.content {
                Content::Header(_) => {
                    let lowered = self
                        .nested(span, |this| this.compound(clause, &mut clauses).unwrap_or_else(|| this.body(clause)));
                    statements.push(lowered);
                    continue;
                }
                Content::Simple(tokens) => {
                    let lower = |this: &mut Self, root: &Node| {
                        statements.extend(root.children.iter().map(|it| this.statement(it)));
                        Some(())
                    };
                    self.parsed("", tokens, "", lower);
                }
                Content::Item(index) => {
                    let item = self.module.item(*index);
                    statements.push(Expr::assign(
                        Target::Name(item.name.clone()),
                        ExprKind::Item(*index).at(item.span),
                        item.span,
                    ));
                }
                Content::Raise => statements.push(ExprKind::Raise(Box::new(ExprKind::None.at(span))).at(span)),
                Content::Nothing => statements.push(ExprKind::None.at(span)),
            }
            if !clause.body.is_empty() {
                self.module.note_flaw(span, "syntax error");
                statements.push(self.body(clause));
            }
        }
        ExprKind::Block(statements).at(span)
    }

    fn body(&mut self, clause: Clause) -> Expr {
        let span = self.span_of(clause.line);
        if clause.body.is_empty() {
            self.module.note_flaw(span, "syntax error");
        }
        self.block(clause.body, span)
    }

    fn compound<'l>(
        &mut self,
        first: Clause<'l>,
        rest: &mut Peekable<impl Iterator<Item = Clause<'l>>>,
    ) -> Option<Expr> {
        let keyword = self.keyword(first);
        let followers: &[&str] = match keyword {
            "if" => &["elif", "else"],
            "for" | "while" => &["else"],
            "try" => &["except", "else", "finally"],
            _ => &[],
        };
        let later: Vec<_> =
            std::iter::from_fn(|| rest.next_if(|next| followers.contains(&self.keyword(*next)))).collect();
        let last = later.last().unwrap_or(&first);
        let span = self.span_of(first.line).to(self.span_of(last.body.last().unwrap_or(last.line)));
        Some(match keyword {
            "if" => self.branches(first, &later, span),
            "for" | "while" => self.repetition(first, later.first().copied(), span)?.at(span),
            "try" => self.attempt(first, &later, span).at(span),
            "with" => self.context(first)?.at(span),
            "match" => self.cases(first).at(span),
            _ => {
                self.module.note_flaw(self.span_of(first.line), "syntax error");
                return None;
            }
        })
    }

    fn branches(&mut self, first: Clause, later: &[Clause], span: Span) -> Expr {
        if later.len() >= MAX_EXPRESSION_DEPTH - self.depth {
            self.module.note_flaw(span, "too many `elif` branches");
            return Expr::opaque(span);
        }
        let otherwise = later.iter().rfold(None, |rest, &clause| match self.keyword(clause) {
            "else" => Some(self.body(clause)),
            _ => Some(Expr::branch(self.subject(clause), self.body(clause), rest, span)),
        });
        Expr::branch(self.subject(first), self.body(first), otherwise, span)
    }

    fn repetition(&mut self, clause: Clause, after: Option<Clause>, span: Span) -> Option<ExprKind> {
        let repeat = if self.keyword(clause) == "for" {
            let over = self.header(clause, "", |this, node| {
                let [target, items, ..] = node.children.as_slice() else { return None };
                Some((this.target(target), this.expr(items)))
            });
            Expr::repeat(over, self.body(clause), span)
        } else {
            let turn = Expr::branch(self.subject(clause), self.body(clause), Some(ExprKind::Break.at(span)), span);
            Expr::repeat(None, turn, span)
        };
        let after = after.map(|clause| Expr::branch(Expr::opaque(span), self.body(clause), None, span));
        Some(ExprKind::Block(std::iter::once(repeat).chain(after).collect()))
    }

    fn attempt(&mut self, first: Clause, later: &[Clause], span: Span) -> ExprKind {
        if later.is_empty() {
            self.module.note_flaw(self.span_of(first.line), "syntax error");
        }
        let (mut body, mut handlers, mut finally) = (vec![self.body(first)], Vec::new(), None);
        for &clause in later {
            let block = self.body(clause);
            match self.keyword(clause) {
                "else" => body.push(block),
                "finally" => finally = Some(block),
                _ => handlers.push(block),
            }
        }
        ExprKind::Try(Box::new(ExprKind::Block(body).at(span)), handlers, finally.map(Box::new))
    }

    fn context(&mut self, clause: Clause) -> Option<ExprKind> {
        let mut statements: Vec<_> = self.header(clause, "", |this, node| {
            node.children.first()?.children.iter().map(|item| this.entered(item)).collect()
        })?;
        statements.push(self.body(clause));
        Some(ExprKind::Block(statements))
    }

    fn entered(&mut self, item: &Node) -> Option<Expr> {
        let (span, value) = (self.span(item), item.children.first()?);
        let (value, target) = match (value.kind, value.children.as_slice()) {
            ("as_pattern", [value, alias]) => (value, self.target(alias.children.first().unwrap_or(alias))),
            _ => (value, Target::Ignore),
        };
        Some(Expr::assign(target, self.expr(value).operation(crate::ir::Protocol::Enter, Vec::new(), span), span))
    }

    fn cases(&mut self, clause: Clause) -> ExprKind {
        let subject = self.subject(clause);
        let arms = clauses(clause.body).map(|case| {
            let head = self.header(case, "match x:\n ", |this, node| {
                let parts = &node.children.last()?.children.first()?.children;
                let guard = parts.iter().find(|part| part.kind == "if_clause").and_then(|part| part.children.first());
                let is_single = parts.iter().filter(|part| part.kind == "case_pattern").count() == 1;
                let target = if is_single { this.case_pattern(parts.first()?) } else { Target::Opaque(Vec::new()) };
                Some((target, guard.map(|node| this.expr(node))))
            });
            let (target, guard) = head.unwrap_or((Target::Opaque(Vec::new()), None));
            Arm { target, guard, body: self.body(case) }
        });
        let arms = arms.collect();
        ExprKind::Match(Box::new(subject), arms)
    }

    /// Lowers the statement that a header makes with an empty body.
    fn header<T>(
        &mut self,
        clause: Clause,
        before: &str,
        lower: impl FnOnce(&mut Self, &Node) -> Option<T>,
    ) -> Option<T> {
        let Content::Header(tokens) = &clause.line.content else {
            self.module.note_flaw(self.span_of(clause.line), "syntax error");
            return None;
        };
        self.parsed(before, tokens, "pass", |this, root| lower(this, root.children.first()?))
    }

    /// The expression between a header's keyword and its colon.
    fn subject(&mut self, clause: Clause) -> Expr {
        match &clause.line.content {
            Content::Header(tokens) if tokens.len() > 2 => self.expression(&tokens[1..tokens.len() - 1]),
            _ => {
                self.module.note_flaw(self.span_of(clause.line), "syntax error");
                Expr::opaque(self.span_of(clause.line))
            }
        }
    }

    fn expression(&mut self, tokens: &[Token]) -> Expr {
        let lowered = self.parsed("(", tokens, ")", |this, root| Some(this.statement(root.children.first()?)));
        lowered.unwrap_or_else(|| Expr::opaque(Span::default()))
    }

    fn keyword(&self, clause: Clause) -> &'a str {
        let is_header = matches!(clause.line.content, Content::Header(_));
        if is_header { first_word(&self.module.text[clause.line.code.clone()]) } else { "" }
    }

    fn written(&self, token: &Token) -> &'a str {
        &self.module.text[token.range.clone()]
    }

    fn span_of(&self, line: &Line) -> Span {
        Span::new(self.module.file, line.code.clone())
    }
}
