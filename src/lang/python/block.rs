//! Lowers Python's definitions and compound statements.

use super::tree::Node;
use super::{Lowering, annotation};
use crate::ir::{Arm, Binding, Class, Expr, ExprKind, Function, Passing, Protocol, Target};
use crate::lang::MAX_EXPRESSION_DEPTH;

impl Lowering<'_> {
    pub(super) fn function(&mut self, root: &Node, is_method: bool) -> Option<Function> {
        let outer = root.child("decorated_definition").unwrap_or(root);
        let definition = outer.child("function_definition")?;
        let mut binding = if is_method { Binding::Instance } else { Binding::Static };
        let mut decorators = Vec::new();
        for written in outer.children.iter().filter(|child| child.kind == "decorator") {
            let decorator = self.optional(written.children.first(), self.span(written));
            match decorator.last_name().map_or("", |name| name) {
                "staticmethod" => binding = Binding::Static,
                "classmethod" => binding = Binding::Class,
                name if name.ends_with("property") || name == "reify" => binding = Binding::Property,
                _ => decorators.push(decorator),
            }
        }
        let name = definition.child("identifier")?;
        Some(Function {
            name: self.text(name).into(),
            span: self.span(name),
            parameters: self.parameters(definition.child("parameters")),
            returns: definition.child("type").map(|node| annotation::parse(self.text(node))),
            body: self.body(definition),
            binding,
            decorators,
            returns_body: false,
        })
    }

    pub(super) fn class(&mut self, root: &Node) -> Class {
        let definition = root.child("decorated_definition").unwrap_or(root).child("class_definition");
        let arguments = definition.and_then(|it| it.child("argument_list")).map(|list| self.arguments(list));
        let bases = arguments.into_iter().flatten().filter(|base| base.passing == Passing::Position);
        let mut bases: Vec<_> = bases.map(|base| base.value).collect();
        // zope.interface names a class's interfaces in a decorator.
        let decorators = root
            .child("decorated_definition")
            .into_iter()
            .flat_map(|it| &it.children)
            .filter(|it| it.kind == "decorator");
        for written in decorators {
            if let ExprKind::Call(call) = self.optional(written.children.first(), self.span(written)).kind
                && call.callee.last_name().is_some_and(|name| name == "implementer")
            {
                bases.extend(call.arguments.into_iter().map(|interface| interface.value));
            }
        }
        Class { bases, ..Class::default() }
    }

    pub(super) fn block(&mut self, node: &Node) -> Expr {
        let statements = node.children.iter().filter(|child| !does_nothing(child)).map(|child| self.statement(child));
        Expr::block(statements.collect(), self.span(node))
    }

    /// The block of a statement or a clause, with what the parser could not place before it.
    fn body(&mut self, node: &Node) -> Expr {
        let parts = node.children.iter().filter(|child| matches!(child.kind, "block" | "ERROR"));
        Expr::block(parts.map(|part| self.block(part)).collect(), self.span(node))
    }

    /// None for a statement that is not compound.
    pub(super) fn compound(&mut self, node: &Node) -> Option<Expr> {
        let span = self.span(node);
        Some(match node.kind {
            "if_statement" => self.branches(node),
            "for_statement" | "while_statement" => self.repetition(node)?,
            "try_statement" => self.attempt(node).at(span),
            "with_statement" => {
                let mut statements = Vec::new();
                node.child("with_clause")?.children.iter().for_each(|item| self.enter(item, &mut statements));
                statements.push(self.body(node));
                ExprKind::Block(statements).at(span)
            }
            "match_statement" => self.cases(node)?.at(span),
            "function_definition" | "class_definition" | "decorated_definition" => {
                let index = self.module.item_at(span.start as usize);
                let item = Some(self.module.item(index)).filter(|item| item.span.start == span.start)?;
                Expr::assign(Target::Name(item.name.clone()), ExprKind::Item(index).at(item.span), item.span)
            }
            _ => return None,
        })
    }

    fn branches(&mut self, node: &Node) -> Expr {
        let span = self.span(node);
        let later: Vec<_> = node.children.iter().filter(|child| child.kind.ends_with("_clause")).collect();
        if later.len() >= MAX_EXPRESSION_DEPTH - self.depth {
            self.module.note_flaw(span, "too many `elif` branches");
            return Expr::opaque(span);
        }
        let clauses = [node].into_iter().chain(later);
        let lowered = clauses.rfold(None, |rest, clause| match clause.kind {
            "else_clause" => Some(self.body(clause)),
            _ => Some(Expr::branch(self.optional(clause.children.first(), span), self.body(clause), rest, span)),
        });
        lowered.unwrap_or_else(|| Expr::opaque(span))
    }

    fn repetition(&mut self, node: &Node) -> Option<Expr> {
        let span = self.span(node);
        let repeat = match (node.kind, node.children.as_slice()) {
            ("for_statement", [target, items, ..]) => {
                Expr::repeat(Some((self.target(target), self.expr(items))), self.body(node), span)
            }
            (_, [condition, ..]) => {
                let turn = Expr::branch(self.expr(condition), self.body(node), Some(ExprKind::Break.at(span)), span);
                Expr::repeat(None, turn, span)
            }
            (_, []) => return None,
        };
        let after =
            node.child("else_clause").map(|clause| Expr::branch(Expr::opaque(span), self.body(clause), None, span));
        Some(Expr::block([repeat].into_iter().chain(after).collect(), span))
    }

    fn attempt(&mut self, node: &Node) -> ExprKind {
        let (mut body, mut handlers, mut finally) = (vec![self.body(node)], Vec::new(), None);
        for clause in node.children.iter().filter(|child| child.kind.ends_with("_clause")) {
            let block = self.body(clause);
            match clause.kind {
                "else_clause" => body.push(block),
                "finally_clause" => finally = Some(Box::new(block)),
                _ => {
                    let alias = clause.child("as_pattern").and_then(|it| it.children.last()?.children.first());
                    let error =
                        alias.map(|it| Expr::assign(self.target(it), Expr::opaque(self.span(it)), self.span(it)));
                    handlers.push(match error {
                        Some(error) => Expr::block(vec![error, block], self.span(clause)),
                        None => block,
                    });
                }
            }
        }
        ExprKind::Try(Box::new(Expr::block(body, self.span(node))), handlers, finally)
    }

    /// Brackets around the items of a `with` are parsed as those of an expression.
    fn enter(&mut self, item: &Node, statements: &mut Vec<Expr>) {
        let (value, target) = match (item.kind, item.children.as_slice()) {
            ("with_item" | "parenthesized_expression" | "tuple", items) => {
                return items.iter().for_each(|item| self.enter(item, statements));
            }
            ("as_pattern", [value, alias]) => (value, self.target(alias.children.first().unwrap_or(alias))),
            _ => (item, Target::Ignore),
        };
        let span = self.span(item);
        statements.push(Expr::assign(target, self.expr(value).operation(Protocol::Enter, Vec::new(), span), span));
    }

    fn cases(&mut self, node: &Node) -> Option<ExprKind> {
        let (block, subjects) = node.children.split_last()?;
        let subject = match subjects {
            [only] => self.expr(only),
            _ => ExprKind::List(self.listed(subjects)).at(self.span(node)),
        };
        let arms = block.children.iter().map(|case| {
            let patterns: Vec<_> = case.children.iter().filter(|part| part.kind == "case_pattern").collect();
            let target = match patterns.as_slice() {
                [only] => self.case_pattern(only),
                _ => self.sequence_pattern(patterns),
            };
            let guard = case.child("if_clause").and_then(|clause| clause.children.first()).map(|it| self.expr(it));
            Arm { target, guard, body: self.body(case) }
        });
        Some(ExprKind::Match(Box::new(subject), arms.collect()))
    }
}

/// `pass`, `...` and documentation.
fn does_nothing(statement: &Node) -> bool {
    let is_inert =
        |value: &Node| value.kind == "ellipsis" || value.kind == "string" && value.child("interpolation").is_none();
    statement.kind == "pass_statement"
        || statement.kind == "expression_statement" && statement.children.iter().all(is_inert)
}
