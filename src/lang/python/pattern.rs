//! Lowers the patterns of Python's `match`.

use super::Lowering;
use super::statement::dotted;
use super::tree::Node;
use crate::ir::{Expr, Target};
use crate::lang::MAX_EXPRESSION_DEPTH;

impl Lowering<'_> {
    pub(super) fn case_pattern(&mut self, node: &Node) -> Target {
        if self.depth == MAX_EXPRESSION_DEPTH {
            return may_fit();
        }
        self.depth += 1;
        let target = self.known_pattern(node);
        self.depth -= 1;
        target
    }

    fn known_pattern(&mut self, node: &Node) -> Target {
        let (written, span) = (self.text(node), self.span(node));
        match (node.kind, node.children.as_slice()) {
            ("case_pattern", []) => Target::Ignore,
            ("case_pattern", _) if written.starts_with('-') => may_fit(),
            ("case_pattern", [inner]) => self.case_pattern(inner),
            ("tuple_pattern", [inner]) if !written.trim_end_matches([')', ' ']).ends_with(',') => {
                self.case_pattern(inner)
            }
            ("tuple_pattern" | "list_pattern", items) => self.sequence_pattern(items),
            ("splat_pattern", name) => {
                Target::Rest(Box::new(name.first().map_or(Target::Ignore, |it| self.case_pattern(it))))
            }
            ("as_pattern", parts) => Target::All(parts.iter().map(|part| self.case_pattern(part)).collect()),
            ("union_pattern", cases) if !written.contains('-') => {
                Target::Either(cases.iter().map(|case| self.case_pattern(case)).collect())
            }
            ("identifier" | "dotted_name", _) => match dotted(written).as_slice() {
                [name] => Target::Name(name.clone()),
                [first, rest @ ..] => Target::Equals(
                    rest.iter().fold(Expr::name(first.clone(), span), |base, name| base.attribute(name.clone(), span)),
                ),
                [] => Target::Ignore,
            },
            ("string" | "concatenated_string" | "integer" | "none" | "true" | "false", _) => {
                Target::Equals(self.expr(node))
            }
            // A built-in class gives its one pattern the whole value, as in `str(key)`.
            ("class_pattern", [class, whole])
                if self.text(class).starts_with(char::is_lowercase) && whole.child("keyword_pattern").is_none() =>
            {
                Target::All(vec![may_fit(), self.case_pattern(whole)])
            }
            ("class_pattern" | "keyword_pattern", [_, parts @ ..]) | (_, parts) => {
                Target::Opaque(parts.iter().map(|part| self.case_pattern(part)).collect())
            }
        }
    }

    /// The length of the value is not checked, so it is never sure to fit.
    pub(super) fn sequence_pattern<'n>(&mut self, items: impl IntoIterator<Item = &'n Node>) -> Target {
        Target::All(vec![may_fit(), Target::Tuple(items.into_iter().map(|item| self.case_pattern(item)).collect())])
    }
}

fn may_fit() -> Target {
    Target::Opaque(Vec::new())
}
