//! Lowers Python's simple statements, parameters and targets.

use super::tree::Node;
use super::{Lowering, annotation};
use crate::base::Name;
use crate::base::source::Span;
use crate::ir::{Expr, ExprKind, Operator, Parameter, ParameterKind, Protocol, Target, Type};

impl Lowering<'_> {
    pub(super) fn parameters(&mut self, list: Option<&Node>) -> Vec<Parameter> {
        let mut plain = ParameterKind::Plain;
        let mut parameters = Vec::with_capacity(list.map_or(0, |list| list.children.len()));
        for node in list.into_iter().flat_map(|list| &list.children) {
            let parts = &node.children;
            let (head, annotation, default) = match (node.kind, parts.as_slice()) {
                ("typed_parameter", [head, annotation]) => (head, Some(annotation), None),
                ("default_parameter", [head, default]) => (head, None, Some(default)),
                ("typed_default_parameter", [head, annotation, default]) => (head, Some(annotation), Some(default)),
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
                parameters.push(Parameter { name: name.into(), kind, default, annotation, is_lent: false });
            }
        }
        parameters
    }

    fn annotation(&self, node: Option<&Node>) -> Option<Type> {
        node.map(|node| annotation::parse(self.text(node)))
    }

    pub(super) fn statement(&mut self, node: &Node) -> Expr {
        let span = self.span(node);
        self.nested(span, |this| {
            this.compound(node).or_else(|| this.known_statement(node)).unwrap_or_else(|| this.block(node))
        })
    }

    fn known_statement(&mut self, node: &Node) -> Option<Expr> {
        let span = self.span(node);
        let parts = &node.children;
        let kind = match node.kind {
            "expression_statement" | "assert_statement" => {
                return Some(Expr::block(parts.iter().map(|part| self.expr(part)).collect(), span));
            }
            "return_statement" => ExprKind::Return(Box::new(self.optional(parts.first(), span))),
            "raise_statement" => ExprKind::Raise(Box::new(self.optional(parts.first(), span))),
            "nonlocal_statement" => ExprKind::Nonlocal(parts.iter().map(|name| self.text(name).into()).collect()),
            "future_import_statement" => ExprKind::None,

            "break_statement" | "continue_statement" => ExprKind::Break,
            "global_statement" => ExprKind::Global(parts.iter().map(|name| self.text(name).into()).collect()),
            "import_statement" => ExprKind::Block(parts.iter().map(|name| self.import(name)).collect()),
            "import_from_statement" => self.import_from(parts)?,
            "type_alias_statement" => {
                let declared = ExprKind::Typed(None, Box::new(annotation::parse(self.text(parts.get(1)?)))).at(span);
                ExprKind::Assign(Box::new(Target::Name(self.text(&parts[0]).into())), Box::new(declared))
            }
            "delete_statement" => return Some(deletion(self.target(parts.first()?), span)),
            "block" | "ERROR" | "function_definition" | "class_definition" | "decorated_definition" => return None,
            _ => return Some(self.expr(node)),
        };
        Some(kind.at(span))
    }

    pub(super) fn assignment(&mut self, node: &Node) -> Option<ExprKind> {
        let parts = &node.children;
        let declared = parts.get(1).filter(|part| part.kind == "type");
        let value = parts.get(1 + usize::from(declared.is_some())).map(|value| self.expr(value));
        let value = match self.annotation(declared) {
            Some(declared) => ExprKind::Typed(value.map(Box::new), Box::new(declared)).at(self.span(node)),
            None => value?,
        };
        Some(ExprKind::Assign(Box::new(self.target(parts.first()?)), Box::new(value)))
    }

    pub(super) fn optional(&mut self, node: Option<&Node>, span: Span) -> Expr {
        node.map_or(ExprKind::None.at(span), |node| self.expr(node))
    }

    /// The path of `a.b` or `a.b as c`, and its alias.
    fn imported(&self, node: &Node) -> (Vec<Name>, Option<Name>) {
        match (node.kind, node.children.as_slice()) {
            ("aliased_import", [path, alias]) => (dotted(self.text(path)), Some(self.text(alias).into())),
            _ => (dotted(self.text(node)), None),
        }
    }

    fn import(&mut self, node: &Node) -> Expr {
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
        let written = self.text(source);
        let dots = written.bytes().take_while(|byte| b". ".contains(byte)).filter(|&byte| byte == b'.').count() as u32;
        let module = ExprKind::Import(dots, dotted(written)).at(self.span(source));
        let bindings = names.iter().map(|node| {
            let (path, alias) = self.imported(node);
            match path.first().filter(|name| *name != "*") {
                Some(name) => {
                    let value = module.clone().attribute(name.clone(), self.span(node));
                    Expr::assign(Target::Name(alias.unwrap_or_else(|| name.clone())), value, self.span(node))
                }
                None => module.clone(),
            }
        });
        Some(ExprKind::Block(bindings.collect()))
    }

    pub(super) fn augmented(&mut self, node: &Node) -> Option<ExprKind> {
        let [left, right] = node.children.as_slice() else { return None };
        let operator = self.between(left, right).strip_suffix('=').map_or(Operator::Other, super::expr::operator);
        let value = self.expr(left).binary(operator, self.expr(right), self.span(node));
        Some(ExprKind::Assign(Box::new(self.target(left)), Box::new(value)))
    }

    pub(super) fn target(&mut self, node: &Node) -> Target {
        match node.kind {
            "tuple_pattern"
                if let [only] = node.children.as_slice()
                    && !self.text[only.range.end..node.range.end].contains(',') =>
            {
                self.target(only)
            }
            "pattern_list" | "tuple_pattern" | "list_pattern" | "tuple" | "list" | "expression_list" => {
                Target::Tuple(node.children.iter().map(|part| self.target(part)).collect())
            }
            "list_splat_pattern" | "list_splat" => {
                Target::Rest(Box::new(node.children.first().map_or(Target::Ignore, |inner| self.target(inner))))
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

pub(super) fn dotted(text: &str) -> Vec<Name> {
    text.split('.').map(str::trim).filter(|name| !name.is_empty()).map(Name::from).collect()
}

fn deletion(target: Target, span: Span) -> Expr {
    match target {
        Target::Index(base, index) => base.operation(Protocol::DeleteItem, vec![index], span),
        Target::Tuple(parts) => Expr::block(parts.into_iter().map(|part| deletion(part, span)).collect(), span),
        Target::Attribute(base, _) => base,
        _ => ExprKind::None.at(span),
    }
}
