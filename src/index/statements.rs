//! What a fix must know about the code that it changes.

use std::ops::Range;

use super::{Program, Usage};
use crate::base::source::{FileId, Span};
use crate::ir::{Expr, ExprKind, ItemId, Node, ParameterKind, Target};
use crate::lang::{self, Classes};

/// How many locals a constant is followed through.
const MAX_LOCALS: usize = 4;

/// A method call that is a whole statement, and whose result is dropped.
pub(crate) struct Statement {
    pub whole: Span,
    pub method: Span,
    /// Each with its keyword, if it has one.
    pub arguments: Vec<Span>,
    /// Where the next statement of its block starts.
    pub next: Option<u32>,
}

impl Program {
    pub fn statement_of(&self, call: Span) -> Option<Statement> {
        let (file, item) = (self.project.file(call.file), self.item_around(call)?);
        let (frontend, mut known) =
            (lang::frontend(file.language?), self.entry(call.file).call_statements.lock().ok()?);
        let statements = known.entry(item.index).or_insert_with(|| {
            let all = frontend.call_statements(file.text_or_empty(), self.item(item).span.range());
            all.into_iter().map(|it| (it.call_end, it)).collect()
        });
        let (found, place) =
            (statements.get(&(call.end as usize))?, |range: &Range<usize>| Span::new(call.file, range.clone()));
        Some(Statement {
            whole: place(&found.whole),
            method: place(&found.method),
            arguments: found.arguments.iter().map(place).collect(),
            next: found.next.map(|start| start as u32),
        })
    }

    /// Whether any comment is in a span, or after it on its last line.
    pub fn has_comment(&self, span: Span) -> bool {
        let file = self.project.file(span.file);
        let (text, lines) = (file.text_or_empty(), file.lines());
        let (prose, end) = (self.entry(span.file).prose(text), lines.range(lines.line_of(span.end), text).end);
        (span.start as usize..end)
            .any(|at| prose.holds(at) && !text.as_bytes()[at].is_ascii_whitespace() && text.as_bytes()[at] != b'\\')
    }

    /// The comments that run to the end of their line. None if the file is not in a language that is parsed.
    pub fn line_comments(&self, file: FileId) -> Option<Vec<Span>> {
        let found = lang::frontend(self.language(file)?).line_comments(self.project.file(file).text_or_empty());
        Some(found.into_iter().map(|range| Span::new(file, range)).collect())
    }

    /// Whether an expression calls a function, and so may give another value the next time.
    pub fn makes_call(&self, span: Span) -> bool {
        let is_call = |node: Node| matches!(node, Node::Expr(Expr { kind: ExprKind::Call(call), .. }) if span.contains(call.name_span));
        self.item_around(span).is_none_or(|item| self.code(item).has(is_call))
    }

    /// Whether a class of the project has a call's method, and `other`, so that it could take the receiver's place.
    /// The class that makes the call does not count, since that is a wrapper.
    pub fn has_stand_in(&self, call: &Statement, other: &str) -> bool {
        let caller = self.item_around(call.whole).filter(|&item| self.semantics_of(item).classes == Classes::Open);
        let Some(caller) = caller else { return false };
        let takes_arguments = |method: &ItemId| {
            let parameters = self.function(*method).map_or(&[][..], |function| &function.parameters);
            parameters.len() >= call.arguments.len() || parameters.iter().any(|it| it.kind == ParameterKind::Rest)
        };
        let methods = self.all_users(self.project.snippet(call.method), Usage::Definition);
        methods.into_iter().filter(takes_arguments).filter_map(|method| self.owner(method)).any(|class| {
            Some(class) != self.owner(caller)
                && self.language_of(class) == self.language_of(caller)
                && self.own_member(class, other).is_some()
        })
    }

    /// Whether an expression has the same value whoever calls its function, and whenever.
    pub fn is_constant(&self, span: Span) -> bool {
        let Some(item) = self.item_around(span) else { return false };
        let is_it =
            |node: Node| matches!(node, Node::Expr(it) if it.span == span && self.is_fixed(item, it, MAX_LOCALS));
        self.code(item).has(is_it)
    }

    /// Only literals, constants, arithmetic and calls to other packages count. A field or an entry of a map may have been
    /// loaded from a file, whatever its default is.
    fn is_fixed(&self, item: ItemId, expr: &Expr, locals_left: usize) -> bool {
        let is_fixed = |part: &Expr| self.is_fixed(item, part, locals_left);
        match &expr.kind {
            ExprKind::Int(_) | ExprKind::Float(_) => true,
            ExprKind::Name(name) => self.is_constant_name(item, name, locals_left),
            ExprKind::Binary(_, left, right) => is_fixed(left) && is_fixed(right),
            ExprKind::Typed(Some(value), _) => is_fixed(value),
            ExprKind::Attribute(_, name) => {
                !name.contains(char::is_lowercase)
                    && self.all_users(name, Usage::Store).is_empty()
                    && is_fixed(start_of_path(expr))
            }
            ExprKind::Call(call) => {
                call.callee.last_name().is_some_and(|name| self.all_users(name, Usage::Definition).is_empty())
                    && is_fixed(start_of_path(&call.callee))
                    && call.arguments.iter().all(|it| is_fixed(&it.value))
            }
            _ => false,
        }
    }

    /// A name from outside every function, or a local that is assigned once, from such names.
    fn is_constant_name(&self, item: ItemId, name: &str, locals_left: usize) -> bool {
        self.enclosing(item).filter_map(|outer| self.function(outer)).all(|function| {
            let (mut bindings, mut is_constant) = (0, false);
            function.body.walk(&mut |node| match node {
                Node::Target(Target::Name(bound)) if bound == name => bindings += 1,
                Node::Expr(Expr { kind: ExprKind::Closure(inner), .. }) => {
                    bindings += 2 * inner.parameters.iter().filter(|it| it.name == name).count();
                }
                Node::Expr(Expr { kind: ExprKind::Assign(target, value), .. })
                    if locals_left > 0 && matches!(&**target, Target::Name(bound) if bound == name) =>
                {
                    is_constant = self.is_fixed(item, value, locals_left - 1);
                }
                _ => {}
            });
            function.parameters.iter().all(|it| it.name != name) && (bindings == 0 || bindings == 1 && is_constant)
        })
    }

    /// Parses all of a file, and says whether that went well.
    pub fn is_sound(&self, file: FileId) -> bool {
        self.module(file)
            .iter()
            .for_each(|module| (0..module.items.len() as u32).for_each(|item| _ = module.code(item)));
        self.problem(file).is_none()
    }

    fn item_around(&self, span: Span) -> Option<ItemId> {
        self.items_at(span.file, [span.start as usize]).first().copied()
    }
}

/// The `a` of `a.b.c`.
fn start_of_path(expr: &Expr) -> &Expr {
    if let ExprKind::Attribute(base, _) = &expr.kind { start_of_path(base) } else { expr }
}
