//! Lowers Python definitions and statements.

use tree_sitter::Node;

use super::chunk::ITEM_MARK;
use super::{Lowering, annotation};
use crate::ir::{
    Arm, Binding, Class, Expr, ExprKind, Function, Name, Operator, Parameter, ParameterKind, Passing, Target, Type,
};
use crate::lang::syntax::children;
use crate::source::Span;

impl Lowering<'_> {
    pub(super) fn function(&mut self, root: Node, is_method: bool) -> Option<Function> {
        let (node, mut decorators) = self.definition(root, "function_definition")?;
        let name = node.child_by_field_name("name")?;
        let mut binding = if is_method { Binding::Instance } else { Binding::Static };
        decorators.retain(|decorator| {
            let (ExprKind::Name(name) | ExprKind::Attribute(_, name)) = &decorator.kind else { return true };
            binding = match name.as_str() {
                "staticmethod" => Binding::Static,
                "classmethod" => Binding::Class,
                _ if name.ends_with("property") || name == "reify" => Binding::Property,
                _ => return true,
            };
            false
        });
        Some(Function {
            name: self.text(name).into(),
            span: self.span(name),
            parameters: self.parameters(node.child_by_field_name("parameters")),
            returns: self.annotation(node.child_by_field_name("return_type")),
            body: self.block(node.child_by_field_name("body")?),
            binding,
            decorators,
            returns_body: false,
        })
    }

    pub(super) fn class(&mut self, root: Node) -> Class {
        let node = self.definition(root, "class_definition").map(|(node, _)| node);
        let list = node.and_then(|node| node.child_by_field_name("superclasses"));
        let arguments = list.map(|list| self.arguments(list)).unwrap_or_default();
        let bases = arguments.into_iter().filter(|base| base.passing == Passing::Position).map(|base| base.value);
        Class { bases: bases.collect(), fields: Vec::new() }
    }

    fn definition<'t>(&mut self, root: Node<'t>, kind: &str) -> Option<(Node<'t>, Vec<Expr>)> {
        let first = root.named_child(0)?;
        let parts = if first.kind() == kind { vec![first] } else { children(first) };
        let decorators = parts.iter().filter(|part| part.kind() == "decorator").filter_map(|part| part.named_child(0));
        let decorators = decorators.map(|decorator| self.expr(decorator)).collect();
        Some((parts.into_iter().find(|part| part.kind() == kind)?, decorators))
    }

    pub(super) fn parameters(&mut self, list: Option<Node>) -> Vec<Parameter> {
        let mut plain = ParameterKind::Plain;
        let mut parameters = Vec::new();
        for node in list.map(children).unwrap_or_default() {
            let parts = children(node);
            let (head, annotation, default) = match (node.kind(), parts.as_slice()) {
                ("typed_parameter", &[head, annotation]) => (head, Some(annotation), None),
                ("default_parameter", &[head, default]) => (head, None, Some(default)),
                ("typed_default_parameter", &[head, annotation, default]) => (head, Some(annotation), Some(default)),
                _ => (node, None, None),
            };
            let written = self.text(head);
            let name = written.trim_start_matches(['*', ' ']);
            let kind = match written {
                _ if written.starts_with("**") => ParameterKind::Keywords,
                _ if written.starts_with('*') => ParameterKind::Rest,
                _ => plain,
            };
            if kind == ParameterKind::Rest {
                plain = ParameterKind::KeywordOnly;
            }
            if !matches!(name, "" | "/") {
                let (default, annotation) = (default.map(|node| self.expr(node)), self.annotation(annotation));
                parameters.push(Parameter { name: name.into(), kind, default, annotation });
            }
        }
        parameters
    }

    fn annotation(&self, node: Option<Node>) -> Option<Type> {
        node.map(|node| annotation::parse(self.text(node)))
    }

    pub(super) fn block(&mut self, node: Node) -> Expr {
        let statements = children(node).into_iter().map(|child| self.statement(child)).collect();
        ExprKind::Block(statements).at(self.span(node))
    }

    fn statement(&mut self, node: Node) -> Expr {
        self.nested(node, |this| this.known_statement(node).unwrap_or_else(|| this.block(node)))
    }

    fn known_statement(&mut self, node: Node) -> Option<Expr> {
        let span = self.span(node);
        let parts = children(node);
        let kind = match node.kind() {
            "expression_statement" => return Some(self.expression_statement(*parts.first()?)),
            "return_statement" => ExprKind::Return(Box::new(self.optional(parts.first(), span))),
            "raise_statement" => ExprKind::Raise(Box::new(self.optional(parts.first(), span))),
            "pass_statement" | "nonlocal_statement" | "future_import_statement" | "assert_statement" => ExprKind::None,
            "break_statement" | "continue_statement" => ExprKind::Break,
            "global_statement" => ExprKind::Global(parts.iter().map(|name| self.text(*name).into()).collect()),
            "if_statement" => return self.branches(&parts, span),
            "for_statement" | "while_statement" => self.repetition(node.kind(), &parts, span)?,
            "try_statement" => self.attempt(&parts, span)?,
            "with_statement" => self.context(&parts)?,
            "match_statement" => self.cases(&parts)?,
            "import_statement" => ExprKind::Block(parts.iter().map(|name| self.import(*name)).collect()),
            "import_from_statement" => self.import_from(&parts)?,
            "type_alias_statement" => {
                let declared = ExprKind::Typed(None, Box::new(annotation::parse(self.text(*parts.get(1)?)))).at(span);
                ExprKind::Assign(Box::new(Target::Name(self.text(parts[0]).into())), Box::new(declared))
            }
            "delete_statement" => match self.target(*parts.first()?) {
                Target::Index(base, index) => return Some(base.method("__delitem__", vec![index], span)),
                _ => ExprKind::None,
            },
            "block" | "else_clause" | "finally_clause" | "ERROR" => return None,
            _ => return Some(self.expr(node)),
        };
        Some(kind.at(span))
    }

    fn expression_statement(&mut self, node: Node) -> Expr {
        let index = self.text(node).strip_prefix(ITEM_MARK).and_then(|index| index.parse::<u32>().ok());
        match index.and_then(|index| Some((index, self.module.items.get(index as usize)?))) {
            Some((index, item)) => {
                Expr::assign(Target::Name(item.name.clone()), ExprKind::Item(index).at(item.span), item.span)
            }
            None => self.expr(node),
        }
    }

    pub(super) fn assignment(&mut self, node: Node) -> Option<ExprKind> {
        let parts = children(node);
        let declared = parts.get(1).filter(|part| part.kind() == "type").copied();
        let value = parts.get(1 + usize::from(declared.is_some())).map(|value| self.expr(*value));
        let value = match self.annotation(declared) {
            Some(declared) => ExprKind::Typed(value.map(Box::new), Box::new(declared)).at(self.span(node)),
            None => value?,
        };
        Some(ExprKind::Assign(Box::new(self.target(*parts.first()?)), Box::new(value)))
    }

    pub(super) fn optional(&mut self, node: Option<&Node>, span: Span) -> Expr {
        node.map_or(ExprKind::None.at(span), |node| self.expr(*node))
    }

    fn branches(&mut self, parts: &[Node], span: Span) -> Option<Expr> {
        let (&[condition, body], clauses) = parts.split_first_chunk()?;
        let (mut arms, mut otherwise) = (vec![(self.expr(condition), self.block(body))], None);
        for clause in clauses {
            match children(*clause).as_slice() {
                &[condition, body] => arms.push((self.expr(condition), self.block(body))),
                _ => otherwise = Some(self.block(*clause)),
            }
        }
        if arms.len() > self.remaining_depth() {
            self.module.note_flaw(span, "too many `elif` branches");
            return Some(Expr::opaque(span));
        }
        arms.into_iter().rfold(otherwise, |rest, (condition, body)| Some(Expr::branch(condition, body, rest, span)))
    }

    fn remaining_depth(&self) -> usize {
        super::MAX_EXPRESSION_DEPTH - self.depth
    }

    fn repetition(&mut self, kind: &str, parts: &[Node], span: Span) -> Option<ExprKind> {
        let (repeat, after) = if kind == "for_statement" {
            let (&[target, items, body], after) = parts.split_first_chunk()?;
            (Expr::repeat(Some((self.target(target), self.expr(items))), self.block(body), span), after)
        } else {
            let (&[condition, body], after) = parts.split_first_chunk()?;
            let turn = Expr::branch(self.expr(condition), self.block(body), Some(ExprKind::Break.at(span)), span);
            (Expr::repeat(None, turn, span), after)
        };
        let after = after.iter().map(|clause| Expr::branch(Expr::opaque(span), self.block(*clause), None, span));
        Some(ExprKind::Block(std::iter::once(repeat).chain(after).collect()))
    }

    fn attempt(&mut self, parts: &[Node], span: Span) -> Option<ExprKind> {
        let (body, clauses) = parts.split_first()?;
        let (mut body, mut handlers, mut finally) = (vec![self.block(*body)], Vec::new(), None);
        for clause in clauses {
            let block = self.block(*children(*clause).last()?);
            match clause.kind() {
                "else_clause" => body.push(block),
                "finally_clause" => finally = Some(block),
                _ => handlers.push(block),
            }
        }
        Some(ExprKind::Try(Box::new(ExprKind::Block(body).at(span)), handlers, finally.map(Box::new)))
    }

    fn context(&mut self, parts: &[Node]) -> Option<ExprKind> {
        let &[clause, body] = parts else { return None };
        let mut statements = Vec::new();
        for item in children(clause) {
            let (span, value) = (self.span(item), item.named_child(0)?);
            let (value, target) = match (value.kind(), children(value).as_slice()) {
                ("as_pattern", &[value, alias]) => (value, self.target(alias.named_child(0).unwrap_or(alias))),
                _ => (value, Target::Ignore),
            };
            statements.push(Expr::assign(target, self.expr(value).method("__enter__", Vec::new(), span), span));
        }
        statements.push(self.block(body));
        Some(ExprKind::Block(statements))
    }

    fn cases(&mut self, parts: &[Node]) -> Option<ExprKind> {
        let subject = self.expr(*parts.first()?);
        let mut arms = Vec::new();
        for case in children(*parts.last()?) {
            let parts = children(case);
            let guard = parts.iter().find(|part| part.kind() == "if_clause").and_then(|part| part.named_child(0));
            let is_single = parts.iter().filter(|part| part.kind() == "case_pattern").count() == 1;
            let target = if is_single { self.case_pattern(*parts.first()?) } else { Target::Opaque(Vec::new()) };
            arms.push(Arm { target, guard: guard.map(|node| self.expr(node)), body: self.block(*parts.last()?) });
        }
        Some(ExprKind::Match(Box::new(subject), arms))
    }

    fn case_pattern(&mut self, node: Node) -> Target {
        let (written, span) = (self.text(node), self.span(node));
        let Some(inner) = node.named_child(0) else { return Target::Ignore };
        match inner.kind() {
            "dotted_name" => match dotted(written).as_slice() {
                [name] => Target::Name(name.clone()),
                [first, rest @ ..] => Target::Equals(
                    rest.iter().fold(Expr::name(first.clone(), span), |base, name| base.attribute(name.clone(), span)),
                ),
                [] => Target::Ignore,
            },
            "string" | "integer" | "none" | "true" | "false" if !written.starts_with('-') => {
                Target::Equals(self.expr(inner))
            }
            _ => Target::Opaque(Vec::new()),
        }
    }

    /// The path of `a.b` or `a.b as c`, and its alias.
    fn imported(&self, node: Node) -> (Vec<Name>, Option<Name>) {
        match (node.kind(), children(node).as_slice()) {
            ("aliased_import", &[path, alias]) => (dotted(self.text(path)), Some(self.text(alias).into())),
            _ => (dotted(self.text(node)), None),
        }
    }

    fn import(&mut self, node: Node) -> Expr {
        let span = self.span(node);
        let (mut path, alias) = self.imported(node);
        let name = alias.unwrap_or_else(|| {
            path.truncate(1);
            path.first().cloned().unwrap_or_default()
        });
        Expr::assign(Target::Name(name), ExprKind::Import(0, path).at(span), span)
    }

    /// A glob import has the value of its module.
    fn import_from(&mut self, parts: &[Node]) -> Option<ExprKind> {
        let (source, names) = parts.split_first()?;
        let written = self.text(*source);
        let dots = written.bytes().take_while(|&byte| byte == b'.').count() as u32;
        let module = ExprKind::Import(dots, dotted(written)).at(self.span(*source));
        let bindings = names.iter().map(|node| {
            let (path, alias) = self.imported(*node);
            match path.first().filter(|name| *name != "*") {
                Some(name) => {
                    let value = module.clone().attribute(name.clone(), self.span(*node));
                    Expr::assign(Target::Name(alias.unwrap_or_else(|| name.clone())), value, self.span(*node))
                }
                None => module.clone(),
            }
        });
        Some(ExprKind::Block(bindings.collect()))
    }

    pub(super) fn augmented(&mut self, node: Node) -> Option<ExprKind> {
        let &[left, right] = children(node).as_slice() else { return None };
        let operator = self.between(left, right).strip_suffix('=').map_or(Operator::Other, super::expr::operator);
        let value = self.expr(left).binary(operator, self.expr(right), self.span(node));
        Some(ExprKind::Assign(Box::new(self.target(left)), Box::new(value)))
    }

    pub(super) fn target(&mut self, node: Node) -> Target {
        match node.kind() {
            "pattern_list" | "tuple_pattern" | "list_pattern" | "tuple" | "list" | "expression_list" => {
                Target::Tuple(children(node).into_iter().map(|part| self.target(part)).collect())
            }
            "list_splat_pattern" | "list_splat" => {
                Target::Rest(Box::new(node.named_child(0).map_or(Target::Ignore, |inner| self.target(inner))))
            }
            _ => match self.expr(node).kind {
                ExprKind::Name(name) => Target::Name(name),
                ExprKind::Attribute(base, name) => Target::Attribute(*base, name),
                ExprKind::Index(base, index) => Target::Index(*base, *index),
                _ => Target::Ignore,
            },
        }
    }
}

fn dotted(text: &str) -> Vec<Name> {
    text.split('.').map(str::trim).filter(|name| !name.is_empty()).map(Name::from).collect()
}
