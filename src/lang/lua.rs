//! Lowers a Lua script. Its text may have been assembled by the host program, with holes in it.

use std::cell::RefCell;
use std::sync::Arc;

use tree_sitter::{Node, Parser};

use super::literal::{self, Quoting};
use super::scopes::Scopes;
use super::standalone::Standalone;
use super::syntax::{self, children};
use super::{Classes, MAX_EXPRESSION_DEPTH, Maps, Modules, Semantics};
use crate::base::Language;
use crate::base::Name;
use crate::base::source::Span;
use crate::base::words;
use crate::ir::{
    Argument, Call, Expr, ExprKind, Function, HOLE_MARK, Operator, Parameter, ParameterKind, Passing, Piece, Style,
    Target,
};

/// A Lua file has no items: it is lowered as a [`Script`], once a client is found to run it.
pub(super) static FRONTEND: Standalone =
    Standalone { line_comments, semantics: &SEMANTICS, outline: |_, _| Err("not a source file".to_owned()) };

pub(super) const SEMANTICS: Semantics = Semantics {
    classes: Classes::Declared,
    modules: Modules::None,
    maps: Maps::Tables,
    text_methods: &[],
    own_class: None,
    global_keyword: None,
    export_list: None,
    structural_base: None,
    has_percent_format: false,
    is_match_exhaustive: false,
    are_errors_values: false,
    has_decorators: false,
    is_lowered_lazily: false,
};

const MAX_SCRIPT_BYTES: usize = 1 << 20;
const VARARG: &str = "...";

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new(syntax::parser(&tree_sitter_lua::LANGUAGE.into()));
}

/// A script's text, and where each run of it was written.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Script {
    text: String,
    runs: Vec<(usize, Span)>,
    holes: usize,
}

impl Script {
    /// The language that servers run.
    pub const LANGUAGE: Language = Language::Lua;

    pub fn push_text(&mut self, text: &str, span: Span) {
        self.runs.push((self.text.len(), span));
        self.text.push_str(text);
    }

    /// Gives the name under which the lowered script reads the hole's value.
    pub fn push_hole(&mut self) -> Name {
        let name = format!("{HOLE_MARK}{}_", self.holes);
        self.holes += 1;
        self.text.push_str(&name);
        name.into()
    }

    /// None if the text is not Lua, or cannot be understood as a whole.
    pub fn lower(&self) -> Option<Function> {
        if self.text.len() > MAX_SCRIPT_BYTES {
            return None;
        }
        let tree = PARSER.with_borrow_mut(|parser| syntax::parse(parser, &self.text))?;
        let mut lowering = Lowering { script: self, scopes: Scopes::default(), depth: 0, is_complete: true };
        let body = lowering.block(Some(tree.root_node()));
        let span = body.span;
        (lowering.is_complete && !tree.root_node().has_error())
            .then(|| Function::anonymous(Vec::new(), body, false, span))
    }

    fn span(&self, start: usize, end: usize) -> Span {
        let place = |at: usize| {
            let &(from, span) = self.runs.get(self.runs.partition_point(|&(from, _)| from <= at).saturating_sub(1))?;
            let offset = (span.start + at.saturating_sub(from) as u32).min(span.end.saturating_sub(1));
            Some(Span { start: offset, end: offset + 1, ..span })
        };
        let first = place(start).unwrap_or_default();
        place(end.saturating_sub(1)).map_or(first, |last| first.to(last))
    }
}

struct Lowering<'a> {
    script: &'a Script,
    scopes: Scopes,
    depth: usize,
    is_complete: bool,
}

impl<'a> Lowering<'a> {
    fn span(&self, node: Node) -> Span {
        self.script.span(node.start_byte(), node.end_byte())
    }

    fn text(&self, node: Node) -> &'a str {
        self.script.text.get(node.byte_range()).unwrap_or_default()
    }

    fn block(&mut self, node: Option<Node>) -> Expr {
        let Some(node) = node else { return ExprKind::None.at(Span::default()) };
        self.scopes.enter();
        let statements = children(node).into_iter().map(|child| self.expr(child)).collect();
        self.scopes.leave();
        ExprKind::Block(statements).at(self.span(node))
    }

    fn expr(&mut self, node: Node) -> Expr {
        let span = self.span(node);
        if self.depth == MAX_EXPRESSION_DEPTH {
            self.is_complete = false;
            return Expr::opaque(span);
        }
        self.depth += 1;
        let kind = self.statement(node, span).or_else(|| self.value(node, span));
        self.depth -= 1;
        kind.unwrap_or(ExprKind::Opaque(Vec::new())).at(span)
    }

    fn field(&mut self, node: Node, name: &str) -> Option<Expr> {
        node.child_by_field_name(name).map(|child| self.expr(child))
    }

    /// Only nil and false are false in Lua, so 0 and the empty string need an explicit test.
    fn condition(&mut self, node: Node) -> Option<Expr> {
        self.field(node, "condition").map(truth)
    }

    fn statement(&mut self, node: Node, span: Span) -> Option<ExprKind> {
        let body = node.child_by_field_name("body");
        Some(match node.kind() {
            "variable_declaration" => self.assignment(node.named_child(0)?, true)?,
            "assignment_statement" => self.assignment(node, false)?,
            "if_statement" => self.branches(node, span)?.kind,
            "do_statement" => self.block(body).kind,
            "break_statement" => ExprKind::Break,
            "return_statement" => {
                let values = children(node).first().map(|list| self.values(*list)).unwrap_or_default();
                ExprKind::Return(Box::new(one_or_list(values, span)))
            }
            "while_statement" => {
                let turn = Expr::branch(self.condition(node)?, self.block(body), Some(ExprKind::Break.at(span)), span);
                Expr::repeat(None, turn, span).kind
            }
            "repeat_statement" => {
                let turn = ExprKind::Block(vec![self.block(body), self.condition(node)?]).at(span);
                Expr::repeat(None, turn, span).kind
            }
            "for_statement" => {
                self.scopes.enter();
                let over = self.loop_head(node.child_by_field_name("clause"), span);
                let body = self.block(body);
                self.scopes.leave();
                Expr::repeat(Some(over?), body, span).kind
            }
            "function_declaration" => {
                let name = node.child_by_field_name("name")?;
                if self.text(node).starts_with("local") {
                    self.scopes.declare(self.text(name));
                }
                ExprKind::Assign(Box::new(self.target(name)), Box::new(self.function(node, span).at(span)))
            }
            _ => return None,
        })
    }

    fn assignment(&mut self, node: Node, is_local: bool) -> Option<ExprKind> {
        let span = self.span(node);
        let parts = children(node);
        let (names, values) = match node.kind() {
            "assignment_statement" => (children(*parts.first()?), self.values(*parts.get(1)?)),
            _ => (parts, Vec::new()),
        };
        for name in names.iter().filter(|_| is_local) {
            self.scopes.declare(self.text(*name));
        }
        let mut targets: Vec<_> = names.into_iter().map(|name| self.target(name)).collect();
        let target = if targets.len() == 1 { targets.remove(0) } else { Target::Tuple(targets) };
        Some(ExprKind::Assign(Box::new(target), Box::new(one_or_list(values, span))))
    }

    fn target(&mut self, node: Node) -> Target {
        match self.expr(node).kind {
            ExprKind::Name(name) => Target::Name(name),
            ExprKind::Index(base, index) => Target::Index(*base, *index),
            ExprKind::Attribute(base, name) => Target::Attribute(*base, name),
            _ => Target::Ignore,
        }
    }

    fn branches(&mut self, node: Node, span: Span) -> Option<Expr> {
        let (mut arms, mut otherwise) = (Vec::new(), None);
        let clauses = children(node).into_iter().filter(|clause| clause.kind().starts_with("else"));
        for clause in std::iter::once(node).chain(clauses) {
            match self.condition(clause) {
                Some(condition) => arms.push((condition, self.block(clause.child_by_field_name("consequence")))),
                None => otherwise = Some(self.block(clause.child_by_field_name("body"))),
            }
        }
        self.is_complete &= self.depth + arms.len() <= MAX_EXPRESSION_DEPTH;
        arms.truncate(MAX_EXPRESSION_DEPTH);
        arms.into_iter().rfold(otherwise, |rest, (condition, body)| Some(Expr::branch(condition, body, rest, span)))
    }

    fn loop_head(&mut self, clause: Option<Node>, span: Span) -> Option<(Target, Expr)> {
        let clause = clause?;
        if clause.kind() == "for_numeric_clause" {
            let name = clause.child_by_field_name("name")?;
            let end = self.field(clause, "end")?.binary(Operator::Add, ExprKind::Int(1).at(span), span);
            let bounds = [Some(self.field(clause, "start")?), Some(end), self.field(clause, "step")];
            let range =
                call(Expr::name("range", span), bounds.into_iter().flatten().map(Argument::positional).collect());
            return Some((Target::Name(self.scopes.declare(self.text(name))), range.at(span)));
        }
        let &[names, items] = children(clause).as_slice() else { return None };
        let items = one_or_list(self.values(items), span);
        let names = children(names).into_iter().map(|name| Target::Name(self.scopes.declare(self.text(name))));
        Some((Target::Tuple(names.collect()), items))
    }

    fn function(&mut self, node: Node, span: Span) -> ExprKind {
        self.scopes.enter();
        let names = node.child_by_field_name("parameters").map(children).unwrap_or_default();
        let parameter = |name: Node| {
            let kind = if self.text(name) == VARARG { ParameterKind::Rest } else { ParameterKind::Plain };
            let default = Some(ExprKind::None.at(span));
            Parameter { name: self.scopes.declare(self.text(name)), kind, default, annotation: None, is_lent: false }
        };
        let parameters = names.into_iter().map(parameter).collect();
        let body = self.block(node.child_by_field_name("body"));
        self.scopes.leave();
        ExprKind::Closure(Arc::new(Function::anonymous(parameters, body, false, span)))
    }

    fn values(&mut self, list: Node) -> Vec<Argument> {
        children(list).into_iter().map(|node| self.argument(node)).collect()
    }

    /// `unpack(t)` and `...` stand for several values.
    fn argument(&mut self, node: Node) -> Argument {
        let callee = node.child_by_field_name("name").filter(|_| node.kind() == "function_call");
        let is_spread =
            self.text(node) == VARARG || callee.is_some_and(|name| words::last_word(self.text(name)) == "unpack");
        Argument { passing: if is_spread { Passing::Spread } else { Passing::Position }, value: self.expr(node) }
    }

    fn value(&mut self, node: Node, span: Span) -> Option<ExprKind> {
        Some(match node.kind() {
            "identifier" | "vararg_expression" => ExprKind::Name(self.scopes.resolve(self.text(node))),
            "nil" => ExprKind::None,
            "true" | "false" => ExprKind::Bool(node.kind() == "true"),
            "number" => {
                let written = self.text(node);
                written.parse().map(ExprKind::Int).or_else(|_| written.parse().map(ExprKind::Float)).ok()?
            }
            "string" => ExprKind::Template(self.string(node)),
            "parenthesized_expression" => self.expr(*children(node).first()?).kind,
            "function_definition" => self.function(node, span),
            "function_call" => self.call(node, span)?,
            "table_constructor" => self.table(node),
            "dot_index_expression" | "method_index_expression" => {
                let name = self.text(*children(node).last()?);
                ExprKind::Attribute(Box::new(self.field(node, "table")?), name.into())
            }
            "bracket_index_expression" => {
                let (table, index) = (self.field(node, "table")?, self.field(node, "field")?);
                let is_text = matches!(index.kind, ExprKind::Template(_));
                let index =
                    if is_text { index } else { index.binary(Operator::Subtract, ExprKind::Int(1).at(span), span) };
                ExprKind::Index(Box::new(table), Box::new(index))
            }
            "unary_expression" => {
                let operand = self.field(node, "operand")?;
                match self.text(node).as_bytes().first()? {
                    b'#' => call(Expr::name("len", span), vec![Argument::positional(operand)]),
                    b'-' => ExprKind::Int(0).at(span).binary(Operator::Subtract, operand, span).kind,
                    _ => truth(operand).negated().kind,
                }
            }
            "binary_expression" => {
                let operator = self.text(node.child_by_field_name("operator")?);
                binary(operator, self.field(node, "left")?, self.field(node, "right")?, span).kind
            }
            _ => return None,
        })
    }

    fn call(&mut self, node: Node, span: Span) -> Option<ExprKind> {
        let name = node.child_by_field_name("name")?;
        let arguments = self.values(node.child_by_field_name("arguments")?);
        let callee = self.expr(name);
        // An alias such as `local call = redis.call` is followed by the interpreter.
        Some(ExprKind::Call(Box::new(Call {
            name_span: Span { end: callee.span.end, ..span },
            callee,
            arguments,
            is_awaited: false,
        })))
    }

    fn table(&mut self, node: Node) -> ExprKind {
        let fields = children(node);
        if fields.iter().all(|field| field.child_by_field_name("name").is_none()) {
            let values = fields.iter().filter_map(|field| field.child_by_field_name("value"));
            return ExprKind::List(values.map(|value| self.argument(value)).collect());
        }
        let entry = |field: Node| {
            let name = field.child_by_field_name("name")?;
            let is_computed = self.text(field).starts_with('[');
            let key = if is_computed { self.expr(name) } else { Expr::text(self.text(name), self.span(name)) };
            Some((Some(key), self.field(field, "value")?))
        };
        ExprKind::Map(fields.into_iter().filter_map(entry).collect())
    }

    fn string(&mut self, node: Node) -> Vec<Piece> {
        let mut pieces = Vec::new();
        let Some(content) = node.child_by_field_name("content") else { return pieces };
        let quoting = Quoting { is_raw: self.text(node).starts_with('['), ..Quoting::default() };
        let (mut rest, mut start) = (self.text(content), content.start_byte());
        loop {
            let hole = rest
                .find(HOLE_MARK)
                .and_then(|at| Some((at, at + HOLE_MARK.len() + rest[at + HOLE_MARK.len()..].find('_')? + 1)));
            let before = hole.map_or(rest, |(at, _)| &rest[..at]);
            literal::push_pieces(&mut pieces, before, quoting, |from, to| self.script.span(start + from, start + to));
            let Some((at, end)) = hole else { return pieces };
            pieces.push(Piece::Value(Expr::name(&rest[at..end], self.span(node)), Style::default()));
            (rest, start) = (&rest[end..], start + end);
        }
    }
}

fn call(callee: Expr, arguments: Vec<Argument>) -> ExprKind {
    let name_span = callee.span;
    ExprKind::Call(Call::new(callee, arguments, name_span))
}

fn one_or_list(mut values: Vec<Argument>, span: Span) -> Expr {
    match values.len() {
        0 => ExprKind::None.at(span),
        1 => values.remove(0).value,
        _ => ExprKind::List(values).at(span),
    }
}

fn truth(value: Expr) -> Expr {
    let span = value.span;
    match value.kind {
        ExprKind::Binary(Operator::And, left, right) => truth(*left).binary(Operator::And, truth(*right), span),
        ExprKind::Binary(Operator::Or, left, right) => truth(*left).binary(Operator::Or, truth(*right), span),
        ExprKind::Binary(..) | ExprKind::Not(_) | ExprKind::Bool(_) => value,
        _ => ExprKind::Present(Box::new(value)).at(span),
    }
}

fn binary(written: &str, left: Expr, right: Expr, span: Span) -> Expr {
    let operator = match written {
        ".." => {
            let pieces = [left, right].map(|part| Piece::Value(part, Style::default()));
            return ExprKind::Template(pieces.into()).at(span);
        }
        "~=" => return left.binary(Operator::Equal, right, span).negated(),
        ">" => return right.binary(Operator::Less, left, span),
        ">=" => return right.binary(Operator::LessOrEqual, left, span),
        "==" => Operator::Equal,
        "<" => Operator::Less,
        "<=" => Operator::LessOrEqual,
        "+" => Operator::Add,
        "-" => Operator::Subtract,
        "*" => Operator::Multiply,
        "/" => Operator::DivideExactly,
        "%" => Operator::Remainder,
        "and" => Operator::And,
        "or" => Operator::Or,
        _ => Operator::Other,
    };
    left.binary(operator, right, span)
}

fn line_comments(text: &str) -> Vec<std::ops::Range<usize>> {
    let Some(tree) = syntax::parse(&mut syntax::parser(&tree_sitter_lua::LANGUAGE.into()), text) else {
        return Vec::new();
    };
    let comment_at = |at: usize| {
        let innermost = tree.root_node().descendant_for_byte_range(at, at + 1);
        std::iter::successors(innermost, |node| node.parent()).take(2).find(|node| node.kind() == "comment")
    };
    let mut found: Vec<_> = text.match_indices("--").filter_map(|(at, _)| Some(comment_at(at)?.byte_range())).collect();
    found.dedup();
    found.retain(|comment| !text[comment.start..].starts_with("--["));
    found
}
