//! Expressions. A statement is an expression whose value is dropped.

use std::sync::Arc;

use super::{Function, Protocol};
use crate::base::Name;
use crate::base::source::Span;

#[derive(Clone, Debug)]
pub(crate) struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum ExprKind {
    /// Syntax with no meaning here. Its parts still run, for the calls in them.
    Opaque(Vec<Expr>),
    None,
    Bool(bool),
    Int(i64),
    Float(f64),
    Template(Vec<Piece>),
    Name(Name),
    /// `a.b` and `a::b`.
    Attribute(Box<Expr>, Name),
    /// Only as a callee: the member that implements a protocol for a value.
    Operation(Box<Expr>, Protocol),
    /// Only as a callee: the method of this name that the enclosing class inherits.
    Inherited(Name),
    /// Counts from 0 in every language.
    Index(Box<Expr>, Box<Expr>),
    Slice(Box<Expr>, Option<Box<Expr>>, Option<Box<Expr>>),
    /// Excludes its end.
    Range(Box<Expr>, Box<Expr>),
    Call(Box<Call>),
    /// A Redis command in wire order, from a script or a transcript.
    Command(Vec<Argument>),
    List(Vec<Argument>),
    /// An entry without a key is a map that is spread into this one.
    Map(Vec<(Option<Expr>, Expr)>),
    Construct(Box<Construct>),
    Binary(Operator, Box<Expr>, Box<Expr>),
    Not(Box<Expr>),
    /// Whether the value is neither none nor false, which is Lua's truth.
    Present(Box<Expr>),
    /// Whether the value fits the target, whose names it then binds.
    Matches(Box<Expr>, Box<Target>),
    If(Box<Expr>, Box<Expr>, Box<Expr>),
    Match(Box<Expr>, Vec<Arm>),
    /// Has the value of its last expression.
    Block(Vec<Expr>),
    Assign(Box<Target>, Box<Expr>),
    /// Names that assignments in this function give to the module.
    Global(Vec<Name>),
    /// The same for the function around it.
    Nonlocal(Vec<Name>),
    Loop(Box<Loop>),
    /// A body, the handlers of its errors, and what runs in any case.
    Try(Box<Expr>, Vec<Expr>, Option<Box<Expr>>),
    Return(Box<Expr>),
    Yield(Box<Expr>),
    /// Leaves by an error, which no rule counts as a path.
    Raise(Box<Expr>),
    /// Leaves this turn of a loop: `break` or `continue`.
    Break,
    /// The value if it is present, as in Rust's `?`.
    Unwrap(Box<Expr>),
    /// A value that is certainly present, as in Rust's `Some`.
    Given(Box<Expr>),
    /// An error as a value, as in Rust's `Err`.
    Failure(Box<Expr>),
    Closure(Arc<Function>),
    /// The function or class at this index of the module's items.
    Item(u32),
    /// A module: how many packages up it starts (0 for an absolute name), and its path.
    Import(u32, Vec<Name>),
    /// The text of a file, by its path from this file's folder.
    Include(Box<Expr>),
    /// A value with a declared type. Without a value it is only a declaration.
    Typed(Option<Box<Expr>>, Box<Type>),
}

#[derive(Clone, Debug)]
pub(crate) enum Piece {
    Literal(Name, Span),
    Value(Expr, Style),
}

/// What a format specifier does to the length of a value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Style {
    pub width: u16,
    pub zero_padded: bool,
    pub hexadecimal: bool,
    /// Anything else, such as a precision or a debug form: the exact text is then unknown.
    pub other: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Call {
    pub callee: Expr,
    pub arguments: Vec<Argument>,
    /// The name of the function or method, which is where the call is said to be.
    pub name_span: Span,
    /// Whether its result is awaited, in a language where that shows.
    pub is_awaited: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Argument {
    pub passing: Passing,
    pub value: Expr,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Passing {
    Position,
    Keyword(Name),
    Spread,
    SpreadKeywords,
}

#[derive(Clone, Debug)]
pub(crate) struct Construct {
    pub class: Expr,
    pub fields: Vec<(Name, Expr)>,
    pub rest: Option<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Operator {
    Add,
    Subtract,
    Multiply,
    /// Rounds down.
    Divide,
    DivideExactly,
    /// Also Python's `%` formatting.
    Remainder,
    Power,
    BitAnd,
    BitOr,
    Equal,
    Less,
    LessOrEqual,
    In,
    And,
    Or,
    Other,
}

/// The left side of an assignment, or a pattern.
#[derive(Clone, Debug)]
pub(crate) enum Target {
    Ignore,
    Name(Name),
    Attribute(Expr, Name),
    Index(Expr, Expr),
    Tuple(Vec<Target>),
    /// Takes what the other parts of a tuple leave.
    Rest(Box<Target>),
    Equals(Expr),
    /// Anything but none or a failure, as in Rust's `Some` and `Ok`.
    Present(Box<Target>),
    Failure(Box<Target>),
    Variant(Expr, Vec<(Name, Target)>),
    Either(Vec<Target>),
    /// Each part is given the whole value.
    All(Vec<Target>),
    /// A pattern that may or may not fit; its names are bound to unknown values.
    Opaque(Vec<Target>),
}

#[derive(Clone, Debug)]
pub(crate) struct Arm {
    pub target: Target,
    pub guard: Option<Expr>,
    pub body: Expr,
}

#[derive(Clone, Debug)]
pub(crate) struct Loop {
    pub over: Option<(Target, Expr)>,
    pub body: Expr,
    /// Locals that the body assigns from their own value, so that they differ between turns.
    pub accumulators: Vec<Name>,
}

/// Its parts are shared, since every value that is declared to be of it holds a copy.
#[derive(Clone, Debug, Default, Hash)]
pub(crate) struct Type {
    pub path: Arc<[Name]>,
    pub arguments: Arc<[Type]>,
}

impl Type {
    pub const UNION: &str = "Union";
    pub const TUPLE: &str = "tuple";
    pub const LIST: &str = "list";

    pub fn named(name: &str, arguments: Vec<Type>) -> Self {
        Self::new(vec![name.into()], arguments)
    }

    pub fn new(path: Vec<Name>, arguments: Vec<Type>) -> Self {
        Self { path: path.into(), arguments: if arguments.is_empty() { Arc::default() } else { arguments.into() } }
    }

    pub fn name(&self) -> &str {
        self.path.last().map_or("", Name::as_str)
    }
}

impl Call {
    pub fn new(callee: Expr, mut arguments: Vec<Argument>, name_span: Span) -> Box<Self> {
        arguments.shrink_to_fit();
        Box::new(Self { callee, arguments, name_span, is_awaited: false })
    }
}

impl Piece {
    pub fn value(&self) -> Option<&Expr> {
        if let Piece::Value(value, _) = self { Some(value) } else { None }
    }

    pub fn literal(&self) -> Option<&Name> {
        if let Piece::Literal(text, _) = self { Some(text) } else { None }
    }
}

impl ExprKind {
    /// The IR is most of an analysis's memory, so its lists keep no room to grow.
    pub fn at(mut self, span: Span) -> Expr {
        match &mut self {
            ExprKind::Template(pieces) => pieces.shrink_to_fit(),
            ExprKind::Block(parts) | ExprKind::Opaque(parts) => parts.shrink_to_fit(),
            ExprKind::List(items) => items.shrink_to_fit(),
            ExprKind::Map(entries) => entries.shrink_to_fit(),
            _ => {}
        }
        Expr { kind: self, span }
    }
}

impl Expr {
    pub fn opaque(span: Span) -> Self {
        ExprKind::Opaque(Vec::new()).at(span)
    }

    pub fn name(name: impl Into<Name>, span: Span) -> Self {
        ExprKind::Name(name.into()).at(span)
    }

    pub fn text(text: &str, span: Span) -> Self {
        ExprKind::Template(vec![Piece::Literal(text.into(), span)]).at(span)
    }

    /// Braces around one expression change nothing, and a formatter adds and removes them.
    pub fn block(mut statements: Vec<Expr>, span: Span) -> Self {
        if statements.len() == 1 { statements.remove(0) } else { ExprKind::Block(statements).at(span) }
    }

    /// The name that it is, or ends in.
    pub fn last_name(&self) -> Option<&Name> {
        match &self.kind {
            ExprKind::Name(name) | ExprKind::Attribute(_, name) | ExprKind::Inherited(name) => Some(name),
            _ => None,
        }
    }

    /// Its text, if it is a string with no values in it.
    pub fn as_text(&self) -> Option<Name> {
        let ExprKind::Template(pieces) = &self.kind else { return None };
        match pieces.as_slice() {
            [only] => only.literal().cloned(),
            _ => {
                pieces.iter().map(|piece| piece.literal().map(Name::as_str)).collect::<Option<String>>().map(Name::from)
            }
        }
    }

    /// The name by which a receiver goes: `db` for `self.db`, `db()` or `app["db"]`. Empty if there is none.
    pub fn receiver_name(&self) -> Name {
        match &self.kind {
            ExprKind::Call(call) => call.callee.receiver_name(),
            ExprKind::Unwrap(inner) | ExprKind::Given(inner) => inner.receiver_name(),
            ExprKind::Index(_, key) => key.as_text().unwrap_or_default(),
            _ => self.last_name().map(|name| super::written_name(name).into()).unwrap_or_default(),
        }
    }

    pub fn attribute(self, name: impl Into<Name>, span: Span) -> Self {
        ExprKind::Attribute(Box::new(self), name.into()).at(span)
    }

    pub fn method(self, name: &str, arguments: Vec<Expr>, span: Span) -> Self {
        let arguments = arguments.into_iter().map(Argument::positional).collect();
        ExprKind::Call(Call::new(self.attribute(name, span), arguments, span)).at(span)
    }

    pub fn operation(self, protocol: Protocol, arguments: Vec<Expr>, span: Span) -> Self {
        let callee = ExprKind::Operation(Box::new(self), protocol).at(span);
        let arguments = arguments.into_iter().map(Argument::positional).collect();
        ExprKind::Call(Call::new(callee, arguments, span)).at(span)
    }

    pub fn binary(self, operator: Operator, right: Expr, span: Span) -> Self {
        ExprKind::Binary(operator, Box::new(self), Box::new(right)).at(span)
    }

    pub fn negated(self) -> Self {
        let span = self.span;
        ExprKind::Not(Box::new(self)).at(span)
    }

    pub fn assign(target: Target, value: Expr, span: Span) -> Self {
        ExprKind::Assign(Box::new(target), Box::new(value)).at(span)
    }

    pub fn branch(condition: Expr, then: Expr, otherwise: Option<Expr>, span: Span) -> Self {
        let otherwise = otherwise.unwrap_or(ExprKind::None.at(span));
        ExprKind::If(Box::new(condition), Box::new(then), Box::new(otherwise)).at(span)
    }

    pub fn repeat(over: Option<(Target, Expr)>, body: Expr, span: Span) -> Self {
        let mut accumulators = Vec::new();
        body.each_assignment(&mut |target, value, _| {
            if let Target::Name(name) = target
                && value.reads(name)
                && !accumulators.contains(name)
            {
                accumulators.push(name.clone());
            }
        });
        ExprKind::Loop(Box::new(Loop { over, body, accumulators })).at(span)
    }

    /// Visits each assignment in this statement and the statements in it: its target, its value and itself.
    pub fn each_assignment<'e>(&'e self, visit: &mut impl FnMut(&'e Target, &'e Expr, &'e Expr)) {
        match &self.kind {
            ExprKind::Assign(target, value) => {
                visit(target, value, self);
                value.each_assignment(visit);
            }
            ExprKind::Block(parts) => parts.iter().for_each(|part| part.each_assignment(visit)),
            ExprKind::If(_, then, otherwise) => {
                [then, otherwise].into_iter().for_each(|part| part.each_assignment(visit))
            }
            ExprKind::Match(_, arms) => arms.iter().for_each(|arm| arm.body.each_assignment(visit)),
            ExprKind::Loop(repeat) => repeat.body.each_assignment(visit),
            ExprKind::Unwrap(inner) => inner.each_assignment(visit),
            ExprKind::Try(body, handlers, finally) => {
                std::iter::once(&**body)
                    .chain(handlers)
                    .chain(finally.as_deref())
                    .for_each(|part| part.each_assignment(visit));
            }
            _ => {}
        }
    }

    fn reads(&self, name: &Name) -> bool {
        match &self.kind {
            ExprKind::Name(read) => read == name,
            ExprKind::Binary(_, left, right) => left.reads(name) || right.reads(name),
            ExprKind::Template(pieces) => {
                pieces.iter().any(|piece| matches!(piece, Piece::Value(value, _) if value.reads(name)))
            }
            _ => false,
        }
    }
}

impl Argument {
    pub fn positional(value: Expr) -> Self {
        Self { passing: Passing::Position, value }
    }
}

impl Target {
    pub fn each_name(&self, visit: &mut dyn FnMut(&Name)) {
        match self {
            Target::Name(name) => visit(name),
            Target::Tuple(parts) | Target::Either(parts) | Target::All(parts) | Target::Opaque(parts) => {
                parts.iter().for_each(|part| part.each_name(visit));
            }
            Target::Rest(inner) | Target::Present(inner) | Target::Failure(inner) => inner.each_name(visit),
            Target::Variant(_, fields) => fields.iter().for_each(|(_, field)| field.each_name(visit)),
            Target::Ignore | Target::Attribute(..) | Target::Index(..) | Target::Equals(_) => {}
        }
    }
}

impl Style {
    /// Reads the part after `:` in Python's and Rust's format strings, or after `%` in printf's.
    pub fn parse(specifier: &str) -> Self {
        let digits = specifier.bytes().take_while(u8::is_ascii_digit).count();
        let (width, kind) = specifier.split_at(digits);
        Self {
            width: width.parse().unwrap_or(0),
            zero_padded: width.starts_with('0'),
            hexadecimal: kind == "x",
            other: !matches!(kind, "" | "d" | "i" | "s" | "b" | "x"),
        }
    }
}
