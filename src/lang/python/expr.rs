//! Lowers Python expressions.

use std::sync::Arc;

use super::Lowering;
use super::tree::Node;
use crate::base::Name;
use crate::base::source::Span;
use crate::base::words;
use crate::ir::{Argument, Call, Expr, ExprKind, Function, Operator, Passing, Piece, Style, Target};
use crate::lang::literal::{self, Quoting};

impl Lowering<'_> {
    pub(super) fn expr(&mut self, node: &Node) -> Expr {
        let span = self.span(node);
        self.nested(span, |this| {
            let kind = this
                .known_expr(node)
                .unwrap_or_else(|| ExprKind::Opaque(node.children.iter().map(|part| this.expr(part)).collect()));
            kind.at(span)
        })
    }

    fn boxed(&mut self, node: &Node) -> Box<Expr> {
        Box::new(self.expr(node))
    }

    /// The operator between two operands.
    pub(super) fn between(&self, left: &Node, right: &Node) -> &str {
        self.text.get(left.range.end..right.range.start).unwrap_or_default().trim()
    }

    fn known_expr(&mut self, node: &Node) -> Option<ExprKind> {
        let kind = node.kind;
        Some(match kind {
            "identifier" => ExprKind::Name(self.comprehensions.resolve(self.text(node))),
            "none" => ExprKind::None,
            "true" | "false" => ExprKind::Bool(kind == "true"),
            "integer" => ExprKind::Int(integer(self.text(node))?),
            "float" => ExprKind::Float(self.text(node).replace('_', "").parse().ok()?),
            "string" => ExprKind::Template(self.string(node)),
            "assignment" => self.assignment(node)?,
            "augmented_assignment" => self.augmented(node)?,
            "list" | "tuple" | "set" | "expression_list" | "pattern_list" => ExprKind::List(self.arguments(node)),
            "list_comprehension" | "set_comprehension" | "generator_expression" | "dictionary_comprehension" => {
                self.comprehension(node)?
            }
            "lambda" => {
                let parameters = self.parameters(node.children.first().filter(|it| it.kind == "lambda_parameters"));
                let body = self.expr(node.children.last()?);
                ExprKind::Closure(Arc::new(Function::anonymous(parameters, body, true, self.span(node))))
            }
            _ => self.composite(node, kind)?,
        })
    }

    fn composite(&mut self, node: &Node, kind: &str) -> Option<ExprKind> {
        let parts = &node.children;
        Some(match (kind, parts.as_slice()) {
            ("attribute", [base, name]) => ExprKind::Attribute(self.boxed(base), self.text(name).into()),
            ("call", [callee, list]) => self.call(callee, list),
            ("await" | "parenthesized_expression" | "list_splat", [inner]) => self.expr(inner).kind,
            ("not_operator", [inner]) => ExprKind::Not(self.boxed(inner)),
            ("unary_operator", [inner]) if self.text(node).starts_with('-') => {
                let zero = Box::new(ExprKind::Int(0).at(self.span(node)));
                ExprKind::Binary(Operator::Subtract, zero, self.boxed(inner))
            }
            ("binary_operator" | "boolean_operator", [left, right]) => {
                ExprKind::Binary(operator(self.between(left, right)), self.boxed(left), self.boxed(right))
            }
            ("comparison_operator", [left, right]) => self.comparison(left, right),
            ("conditional_expression", [then, condition, otherwise]) => {
                ExprKind::If(self.boxed(condition), self.boxed(then), self.boxed(otherwise))
            }
            ("named_expression", [name, value]) => ExprKind::Assign(Box::new(self.target(name)), self.boxed(value)),
            ("subscript", [base, slice]) if slice.kind == "slice" => self.slice(base, slice),
            ("subscript", [base, index]) => ExprKind::Index(self.boxed(base), self.boxed(index)),
            ("subscript", [base, rest @ ..]) => {
                let items = rest.iter().map(|item| Argument::positional(self.expr(item))).collect();
                ExprKind::Index(self.boxed(base), Box::new(ExprKind::List(items).at(self.span(node))))
            }
            ("concatenated_string", parts) => {
                ExprKind::Template(parts.iter().flat_map(|part| self.string(part)).collect())
            }
            ("dictionary", entries) => ExprKind::Map(entries.iter().filter_map(|entry| self.entry(entry)).collect()),
            ("yield", parts) => self.produce(node, parts.first()),
            _ => return None,
        })
    }

    fn call(&mut self, callee: &Node, list: &Node) -> ExprKind {
        let mut name_span = self.span(callee);
        name_span.start =
            name_span.end.saturating_sub(words::last_word(self.text(callee)).len().max(1) as u32).max(name_span.start);
        let callee = as_inherited(self.expr(callee));
        let arguments = match list.kind {
            "argument_list" => self.arguments(list),
            _ => vec![Argument::positional(self.expr(list))],
        };
        ExprKind::Call(Call::new(callee, arguments, name_span))
    }

    pub(super) fn arguments(&mut self, list: &Node) -> Vec<Argument> {
        self.listed(&list.children)
    }

    pub(super) fn listed(&mut self, items: &[Node]) -> Vec<Argument> {
        let argument = |node: &Node| {
            let (passing, value) = match node.kind {
                "keyword_argument" => {
                    (Passing::Keyword(self.text(node.children.first()?).into()), node.children.get(1)?)
                }

                "dictionary_splat" => (Passing::SpreadKeywords, node.children.first()?),
                // The grammar may bind the star of `*a.b()` to `a` alone.
                _ if self.text(node).starts_with('*') => (Passing::Spread, node),
                _ => (Passing::Position, node),
            };
            Some(Argument { passing, value: self.expr(value) })
        };
        items.iter().filter_map(argument).collect()
    }

    fn entry(&mut self, node: &Node) -> Option<(Option<Expr>, Expr)> {
        match node.children.as_slice() {
            [key, value] => Some((Some(self.expr(key)), self.expr(value))),
            [spread] => Some((None, self.expr(spread))),
            _ => None,
        }
    }

    fn comparison(&mut self, left: &Node, right: &Node) -> ExprKind {
        let written = Name::from(self.between(left, right));
        let span = self.span(left).to(self.span(right));
        let (left, right) = (self.expr(left), self.expr(right));
        let compared = match written.as_str() {
            "<" => left.binary(Operator::Less, right, span),
            "<=" => left.binary(Operator::LessOrEqual, right, span),
            ">" => right.binary(Operator::Less, left, span),
            ">=" => right.binary(Operator::LessOrEqual, left, span),
            _ if written.ends_with("in") => left.binary(Operator::In, right, span),
            _ => left.binary(Operator::Equal, right, span),
        };
        if written == "!=" || written.contains("not") { compared.negated().kind } else { compared.kind }
    }

    fn slice(&mut self, base: &Node, slice: &Node) -> ExprKind {
        let mut bounds = [None, None, None];
        let (mut position, mut end) = (0, slice.range.start);
        for part in &slice.children {
            position += self.text[end..part.range.start].matches(':').count();
            end = part.range.end;
            if let Some(bound) = bounds.get_mut(position) {
                *bound = Some(self.boxed(part));
            }
        }
        let [start, stop, _] = bounds;
        ExprKind::Slice(self.boxed(base), start, stop)
    }

    fn produce(&mut self, node: &Node, value: Option<&Node>) -> ExprKind {
        let span = self.span(node);
        let value = self.optional(value, span);
        if words::first_word(self.text(node)["yield".len()..].trim_start()) != "from" {
            return ExprKind::Yield(Box::new(value));
        }
        let each = ExprKind::Yield(Box::new(Expr::name("<item>", span))).at(span);
        Expr::repeat(Some((Target::Name("<item>".into()), value)), each, span).kind
    }

    /// Becomes a loop that fills a list or a map.
    fn comprehension(&mut self, node: &Node) -> Option<ExprKind> {
        let span = self.span(node);
        let parts = &node.children;
        let (body, clauses) = parts.split_first().filter(|(_, clauses)| clauses.len() <= MAX_CLAUSES)?;
        self.comprehensions.enter();
        let result = Expr::name(self.comprehensions.declare("<items>"), span);
        let mut heads = Vec::new();
        for clause in clauses {
            match clause.children.as_slice() {
                [target, items, ..] => {
                    let items = self.expr(items);
                    words::each_word(self.text(target), |name, _| drop(self.comprehensions.declare(name)));
                    heads.push((Some(self.target(target)), items));
                }
                [condition] => heads.push((None, self.expr(condition))),
                [] => {}
            }
        }
        let (empty, add) = match (body.kind == "pair").then(|| self.entry(body)).flatten() {
            Some((Some(key), value)) => {
                (ExprKind::Map(Vec::new()), Expr::assign(Target::Index(result.clone(), key), value, span))
            }
            _ => (ExprKind::List(Vec::new()), result.clone().method("append", vec![self.expr(body)], span)),
        };
        let start = Expr::assign(Target::Name(self.comprehensions.resolve("<items>")), empty.at(span), span);
        self.comprehensions.leave();
        let fill = heads.into_iter().rfold(add, |inner, (target, head)| match target {
            Some(target) => Expr::repeat(Some((target, head)), inner, span),
            None => Expr::branch(head, inner, None, span),
        });
        Some(ExprKind::Block(vec![start, fill, result]))
    }

    fn string(&mut self, node: &Node) -> Vec<Piece> {
        let prefix = words::first_word(self.text(node));
        let quoting = Quoting {
            is_raw: prefix.contains(['r', 'R']),
            doubles_braces: prefix.contains(['f', 'F', 't', 'T']),
            has_named_escapes: true,
            ..Quoting::default()
        };
        let mut pieces = Vec::new();
        for part in &node.children {
            match part.kind {
                "string_content" => {
                    let Span { file, start, .. } = self.span(part);
                    let place = |from, to| Span::new(file, start as usize + from..start as usize + to);
                    literal::push_pieces(&mut pieces, self.text(part), quoting, place);
                }
                "interpolation" => pieces.extend(self.interpolation(part)),
                _ => {}
            }
        }
        pieces
    }

    fn interpolation(&mut self, node: &Node) -> Option<Piece> {
        let parts = &node.children;
        let (value, modifiers) = parts.split_first()?;
        let mut style = Style::default();
        for modifier in modifiers {
            match self.text(modifier) {
                "!s" => {}
                written => style = Style::parse(written.strip_prefix(':').unwrap_or("?")),
            }
        }
        Some(Piece::Value(self.expr(value), style))
    }
}

const MAX_CLAUSES: usize = 16;

pub(super) fn operator(written: &str) -> Operator {
    match written {
        "+" => Operator::Add,
        "-" => Operator::Subtract,
        "*" => Operator::Multiply,
        "//" => Operator::Divide,
        "/" => Operator::DivideExactly,
        "%" => Operator::Remainder,
        "**" => Operator::Power,
        "&" => Operator::BitAnd,
        "|" => Operator::BitOr,
        "and" => Operator::And,
        "or" => Operator::Or,
        _ => Operator::Other,
    }
}

fn integer(written: &str) -> Option<i64> {
    let digits = written.replace('_', "").to_ascii_lowercase();
    let prefixed = [("0x", 16), ("0o", 8), ("0b", 2)].into_iter().find(|(prefix, _)| digits.starts_with(prefix));
    prefixed.map_or_else(|| digits.parse(), |(_, radix)| i64::from_str_radix(&digits[2..], radix)).ok()
}

/// `super().name`, where it is called.
fn as_inherited(callee: Expr) -> Expr {
    match &callee.kind {
        ExprKind::Attribute(base, name)
            if let ExprKind::Call(call) = &base.kind
                && matches!(&call.callee.kind, ExprKind::Name(function) if function == "super") =>
        {
            ExprKind::Inherited(name.clone()).at(callee.span)
        }
        _ => callee,
    }
}
