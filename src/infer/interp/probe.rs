//! Gives the values of chosen expressions, for a model that reads a library's settings.

use super::Interpreter;
use crate::base::source::Span;
use crate::infer::domain::Value;
use crate::infer::eval::{Depth, InContext};
use crate::infer::state::Mode;
use crate::ir::{Expr, ExprKind, ItemId, ItemKind, Node, Target};

impl Interpreter<'_> {
    /// An expression that uses a local is given its value by a run of the function around it.
    pub fn value_at(&mut self, item: ItemId, expr: &Expr) -> Value {
        let outer = self.program.outermost(item);
        let is_function = self.program.item(outer).kind == ItemKind::Function;
        let home = if is_function { item } else { self.program.parent(item) };
        let work = |this: &mut Self| {
            if is_function && this.uses_local(item, expr) {
                this.probe = Some((expr.span, Value::Never));
                this.run_function(outer, None);
            }
            let value = match this.probe.take() {
                Some((_, value)) if !matches!(value, Value::Never) => value,
                _ => this.eval(expr),
            };
            this.resolve(Depth::Callers, &value)
        };
        self.separately(expr.span, home, Mode::Lookup, work).0
    }

    pub fn note_value(&mut self, span: Span, value: &Value) {
        if let Some((_, seen)) = self.probe.as_mut().filter(|(wanted, _)| *wanted == span) {
            *seen = std::mem::take(seen).join(value.clone());
        }
    }

    fn uses_local(&self, item: ItemId, expr: &Expr) -> bool {
        let binds = |name: &str| {
            let is_target = |node: Node| matches!(node, Node::Target(Target::Name(bound)) if bound == name);
            let mut functions = self.program.enclosing(item).filter_map(|outer| self.program.function(outer));
            functions.any(|it| it.parameters.iter().any(|parameter| parameter.name == name) || it.body.has(is_target))
        };
        expr.has(|node| matches!(node, Node::Expr(Expr { kind: ExprKind::Name(name), .. }) if binds(name)))
    }
}
