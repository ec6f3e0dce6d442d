//! Visits every node of some code.

use super::{Code, Expr, ExprKind, Function, Piece, Target};

#[derive(Clone, Copy)]
pub(crate) enum Node<'c> {
    Expr(&'c Expr),
    Target(&'c Target),
}

type Visit<'v, 'c> = &'v mut dyn FnMut(Node<'c>);

impl Code {
    /// A definition inside it is an item of its own, and is not entered.
    pub fn walk<'c>(&'c self, visit: Visit<'_, 'c>) {
        match self {
            Code::Function(function) => function.walk(visit),
            Code::Class(class) => class.bases.iter().for_each(|base| base.walk(visit)),
            Code::Statement(statement) => statement.walk(visit),
            Code::Nothing => {}
        }
    }

    pub fn has(&self, test: impl Fn(Node) -> bool) -> bool {
        let mut has_one = false;
        self.walk(&mut |node| has_one = has_one || test(node));
        has_one
    }
}

impl Function {
    fn walk<'c>(&'c self, visit: Visit<'_, 'c>) {
        let defaults = self.parameters.iter().filter_map(|parameter| parameter.default.as_ref());
        self.decorators.iter().chain(defaults).chain([&self.body]).for_each(|part| part.walk(visit));
    }
}

impl Expr {
    pub fn has(&self, test: impl Fn(Node) -> bool) -> bool {
        let mut has_one = false;
        self.walk(&mut |node| has_one = has_one || test(node));
        has_one
    }

    pub fn walk<'c>(&'c self, visit: Visit<'_, 'c>) {
        visit(Node::Expr(self));
        match &self.kind {
            ExprKind::None
            | ExprKind::Bool(_)
            | ExprKind::Int(_)
            | ExprKind::Float(_)
            | ExprKind::Name(_)
            | ExprKind::Inherited(_)
            | ExprKind::Global(_)
            | ExprKind::Nonlocal(_)
            | ExprKind::Break
            | ExprKind::Item(_)
            | ExprKind::Import(..) => {}
            ExprKind::Attribute(inner, _)
            | ExprKind::Operation(inner, _)
            | ExprKind::Not(inner)
            | ExprKind::Present(inner)
            | ExprKind::Return(inner)
            | ExprKind::Yield(inner)
            | ExprKind::Raise(inner)
            | ExprKind::Unwrap(inner)
            | ExprKind::Given(inner)
            | ExprKind::Failure(inner)
            | ExprKind::Include(inner) => inner.walk(visit),
            ExprKind::Index(a, b) | ExprKind::Range(a, b) | ExprKind::Binary(_, a, b) => walk_all([&**a, b], visit),
            ExprKind::If(condition, then, otherwise) => walk_all([&**condition, then, otherwise], visit),
            ExprKind::Slice(base, start, stop) => {
                walk_all([Some(&**base), start.as_deref(), stop.as_deref()].into_iter().flatten(), visit)
            }
            ExprKind::Opaque(parts) | ExprKind::Block(parts) => walk_all(parts, visit),
            ExprKind::Template(pieces) => walk_all(pieces.iter().filter_map(Piece::value), visit),
            ExprKind::Call(call) => {
                walk_all([&call.callee].into_iter().chain(call.arguments.iter().map(|it| &it.value)), visit)
            }
            ExprKind::Command(items) | ExprKind::List(items) => walk_all(items.iter().map(|item| &item.value), visit),
            ExprKind::Map(entries) => {
                walk_all(entries.iter().flat_map(|(key, value)| key.iter().chain([value])), visit)
            }
            ExprKind::Construct(literal) => {
                let fields = literal.fields.iter().map(|(_, value)| value);
                walk_all([&literal.class].into_iter().chain(fields).chain(&literal.rest), visit);
            }
            ExprKind::Matches(value, target) | ExprKind::Assign(target, value) => {
                value.walk(visit);
                target.walk(visit);
            }
            ExprKind::Match(subject, arms) => {
                subject.walk(visit);
                for arm in arms {
                    arm.target.walk(visit);
                    walk_all(arm.guard.iter().chain([&arm.body]), visit);
                }
            }
            ExprKind::Loop(repeat) => {
                if let Some((target, items)) = &repeat.over {
                    items.walk(visit);
                    target.walk(visit);
                }
                repeat.body.walk(visit);
            }
            ExprKind::Try(body, handlers, finally) => {
                walk_all([&**body].into_iter().chain(handlers).chain(finally.as_deref()), visit)
            }
            ExprKind::Closure(function) => function.walk(visit),
            ExprKind::Typed(value, _) => walk_all(value.as_deref(), visit),
        }
    }
}

impl Target {
    fn walk<'c>(&'c self, visit: Visit<'_, 'c>) {
        visit(Node::Target(self));
        match self {
            Target::Ignore | Target::Name(_) => {}
            Target::Attribute(inner, _) | Target::Equals(inner) => inner.walk(visit),
            Target::Index(base, key) => walk_all([base, key], visit),
            Target::Tuple(parts) | Target::Either(parts) | Target::All(parts) | Target::Opaque(parts) => {
                parts.iter().for_each(|part| part.walk(visit))
            }
            Target::Rest(inner) | Target::Present(inner) | Target::Failure(inner) => inner.walk(visit),
            Target::Variant(class, fields) => {
                class.walk(visit);
                fields.iter().for_each(|(_, field)| field.walk(visit));
            }
        }
    }
}

fn walk_all<'c>(parts: impl IntoIterator<Item = &'c Expr>, visit: Visit<'_, 'c>) {
    parts.into_iter().for_each(|part| part.walk(visit));
}
