//! What one pass over an item's code says about it. Comments and layout have no part in that.

use super::{Code, ExprKind, Node, Piece};

#[derive(Clone, Copy, Default)]
pub(crate) struct Traits {
    pub nodes: u32,
    /// It may give its caller a value.
    pub gives_value: bool,
    /// It puts a value into a text.
    pub formats_text: bool,
    /// It has a text with a colon and no space, such as `cart:{id}`.
    pub spells_path: bool,
}

impl Traits {
    pub fn of(code: &Code) -> Self {
        let mut traits =
            Self { gives_value: matches!(code, Code::Function(function) if function.returns_body), ..Self::default() };
        code.walk(&mut |node| {
            traits.nodes += 1;
            let Node::Expr(expr) = node else { return };
            traits.gives_value |= matches!(expr.kind, ExprKind::Return(_) | ExprKind::Yield(_));
            if let ExprKind::Template(pieces) = &expr.kind {
                let has =
                    |character: char| pieces.iter().filter_map(Piece::literal).any(|text| text.contains(character));
                traits.formats_text |= pieces.iter().any(|piece| piece.value().is_some());
                traits.spells_path |= has(':') && !has(' ');
            }
        });
        traits
    }
}
