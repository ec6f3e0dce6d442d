//! What a key holds: its fields and values, as written and as declared.

use super::Key;
use super::placeholders::apply_placeholders;
use crate::base::source::Span;
use crate::project::schema::{Format, Schema, Size};
use crate::redis::commands::Effect;
use crate::redis::pattern::{Nature, Pattern};
use crate::trace::{Datum, Kind};

#[derive(Clone, Debug)]
pub(crate) struct KeyField {
    pub name: Pattern,
    pub value: Datum,
    /// Its first write, or else its declaration.
    pub span: Span,
    pub is_declared: bool,
    pub expires: bool,
    /// It is named as a value that is carried whole.
    pub is_opaque: bool,
    /// Its names are drawn from a declared placeholder, of whose values one key of a family holds only some.
    is_drawn: bool,
}

impl KeyField {
    /// How many fields it stands for, if that is known.
    pub fn count(&self) -> Option<u64> {
        self.ceiling().filter(|_| !self.is_drawn)
    }

    /// The most fields that it can stand for.
    pub fn ceiling(&self) -> Option<u64> {
        let counts = self.name.holes().map(|hole| hole.count.or((hole.nature == Nature::Config).then_some(1)));
        counts.into_iter().try_fold(1u64, |product, count| Some(product.saturating_mul(count?)))
    }

    /// Whether its name takes ever more values at run time.
    pub fn is_unbounded(&self) -> bool {
        self.name.holes().any(|hole| hole.varies() && hole.nature != Nature::Bucket && hole.count.is_none())
    }
}

pub(super) fn fill(key: &mut Key, schema: &Schema) {
    let (mut fields, mut value): (Vec<KeyField>, Option<Datum>) = (Vec::new(), None);
    let is_own = |it: &&super::Use| {
        matches!(it.effect, Effect::Replace | Effect::Write) && it.call.command.data_type == key.data_type
    };
    let mut seen = rustc_hash::FxHashMap::default();
    for write in key.uses.iter().filter(is_own).filter(|it| !it.is_dormant || key.writers().next().is_none()) {
        for field in &write.call.fields {
            let written = field.value.clone().unwrap_or_default();
            let position = *seen.entry(field.name.identity()).or_insert(fields.len());
            match fields.get_mut(position) {
                Some(known) => {
                    known.value = merged(&known.value, &written);
                    if field.name.is_family() && !known.name.is_family() {
                        known.name = field.name.clone();
                    }
                }
                None => {
                    let expires = write.call.command.ttl_is_per_field() && write.call.ttl.given().is_some();
                    fields.push(KeyField {
                        name: field.name.clone(),
                        value: written,
                        span: write.anchor,
                        is_declared: false,
                        is_opaque: false,
                        is_drawn: false,
                        expires,
                    });
                }
            }
        }
        value = write
            .call
            .values
            .iter()
            .fold(value, |known, written| Some(known.map_or(written.clone(), |known| merged(&known, written))));
    }
    for declared in key.declaration.iter().flat_map(|declaration| &declaration.fields) {
        let known = seen.get(&declared.name.identity()).and_then(|&position| fields.get_mut(position));
        let value = as_declared(declared.size, known.as_ref().map(|known| &known.value));
        let field = KeyField {
            name: declared.name.clone(),
            value,
            span: declared.span,
            is_declared: true,
            is_opaque: false,
            is_drawn: false,
            expires: declared.ttl.is_some(),
        };
        match known {
            Some(known) => *known = KeyField { span: known.span, ..field },
            None => fields.push(field),
        }
    }
    let expired = key.uses.iter().filter(|it| it.effect == Effect::ExpireFields).flat_map(|it| &it.call.fields);
    for name in expired.map(|field| &field.name) {
        fields.iter_mut().filter(|field| field.name.may_overlap(name)).for_each(|field| field.expires = true);
    }
    for field in &mut fields {
        let is_counted_in_code = field.count().is_some();
        apply_placeholders(&mut field.name, schema);
        field.is_drawn = key.is_family() && !is_counted_in_code && field.name.is_family();
    }
    let declared = key.declaration.as_ref().and_then(|it| Some(as_declared(it.value?, value.as_ref())));
    (key.fields, key.value) = (fields, declared.or(value));
}

/// A first value, such as 0 or an empty text, says little about the size of later ones.
fn merged(a: &Datum, b: &Datum) -> Datum {
    let telling = if b.format.is_some() && a.format.is_none() || b.varies && !a.varies { b } else { a };
    Datum {
        bytes: a.bytes.zip(b.bytes).map(|(a, b)| a.max(b)),
        kind: if a.kind == b.kind { a.kind } else { Kind::Unknown },
        literal: a.literal.clone().filter(|_| a.literal == b.literal),
        is_flag_word: a.is_flag_word && a.literal == b.literal,
        ..telling.clone()
    }
}

fn as_declared(size: Size, written: Option<&Datum>) -> Datum {
    Datum {
        bytes: size.bytes.or(written.and_then(|written| written.bytes)),
        kind: if size.format == Format::Int { Kind::Int } else { Kind::Text },
        format: (size.format == Format::Json).then_some("JSON").or(written.and_then(|written| written.format)),
        varies: true,
        ..Datum::default()
    }
}
