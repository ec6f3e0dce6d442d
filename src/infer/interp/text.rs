//! Templates, and what an instance becomes inside one.

use super::Interpreter;
use crate::base::source::Span;
use crate::base::words;
use crate::infer::domain::{MEMBER_VALUE, Object, Symbol, TextPart, Value, name_of};
use crate::infer::eval::{MakesCalls, MakesValues, TakesPaths};
use crate::infer::guess;

use crate::ir::Piece;
use crate::redis::pattern::Nature;

impl Interpreter<'_> {
    pub fn template(&mut self, pieces: &[Piece]) -> Value {
        if let [Piece::Literal(text, span)] = pieces {
            return Value::Text([TextPart::literal(text.clone(), *span)].into());
        }
        let parts = pieces.iter().map(|piece| match piece {
            Piece::Literal(text, span) => TextPart::literal(text.clone(), *span),
            Piece::Value(expr, style) => TextPart::Value(self.eval(expr), *style, name_of(expr)),
        });
        let parts: Vec<_> = parts.collect();
        self.concatenate(parts)
    }

    /// What a value becomes inside a text: an instance becomes what its own method makes of it.
    pub fn text_form(&mut self, value: &Value) -> Value {
        if !value.alternatives().iter().any(|value| matches!(value, Value::Object(_))) {
            return value.clone();
        }
        self.for_each(value, |this, value| {
            let Value::Object(object) = value else { return value.clone() };
            let method =
                this.program.semantics_of(object.class).text_methods.iter().find(|name| this.has_method(object, name));
            let text = match method {
                Some(name) => this.invoke(value, name, Vec::new(), Span::default()),
                None => {
                    object.field(MEMBER_VALUE).or_else(|| object.field("0")).unwrap_or_else(|| this.opaque_text(object))
                }
            };
            // A description means that the value was misjudged to be an instance.
            let text = if text.alternatives().iter().any(|text| text.has_literal(guess::is_description)) {
                this.opaque_text(object)
            } else {
                text
            };
            this.note_rendering(object.id, &text);
            text.filter(|text| !matches!(text, Value::Object(_)))
        })
    }

    pub fn note_rendering(&mut self, instance: u64, text: &Value) {
        let parts =
            text.alternatives().iter().flat_map(|text| if let Value::Text(parts) = text { &parts[..] } else { &[] });
        self.run.recorder.rendered.extend(
            parts.filter_map(
                |part| if let TextPart::Literal(_, span, _) = part { Some((instance, *span)) } else { None },
            ),
        );
    }

    /// An instance that has no text form of its own.
    pub fn opaque_text(&mut self, object: &Object) -> Value {
        let name = words::name_parts(&self.program.item(object.class).name).join("_");
        let is_enum = self.classes_of(object).iter().all(|&class| self.is_enum_member(&self.any_instance(class, 0)));
        let nature = if is_enum { Nature::Finite } else { Nature::Varying };
        Symbol { nature, inputs: object.inputs, taint: object.taint, ..Symbol::new(object.id, &name) }.into()
    }
}
