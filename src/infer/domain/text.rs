//! Texts made of fixed parts and other values.

use super::numbers::kind_of;
use super::value::Value;
use crate::base::Name;
use crate::base::source::Span;
use crate::infer::guess;
use crate::infer::limits::{MAX_MERGED_LITERAL, MAX_PADDING, MAX_TEXT_PARTS};
use crate::ir::Style;
use crate::trace::Filling;
use crate::trace::Kind;

#[derive(Clone)]
pub(crate) enum TextPart {
    /// Fixed text, and the place in a template that it was put into, if it was.
    Literal(Name, Span, Option<Filling>),
    /// A value, its format, and the name of the expression that gave it.
    Value(Value, Style, Name),
}

pub(super) fn literals(parts: &[TextPart]) -> impl Iterator<Item = &Name> + Clone {
    parts.iter().filter_map(|part| if let TextPart::Literal(text, ..) = part { Some(text) } else { None })
}

pub(crate) fn may_be_key(parts: &[TextPart]) -> bool {
    !literals(parts).any(|text| guess::is_message(text))
        && (is_composed(parts) || literals(parts).any(|text| text.contains(':')))
}

/// Whether a text joins a value to something else.
pub(crate) fn is_composed(parts: &[TextPart]) -> bool {
    parts.len() > 1 && parts.iter().any(|part| matches!(part, TextPart::Value(..)))
}

impl TextPart {
    pub fn literal(text: impl Into<Name>, span: Span) -> Self {
        TextPart::Literal(text.into(), span, None)
    }

    /// A value with no format and no name.
    pub fn plain(value: Value) -> Self {
        TextPart::Value(value, Style::default(), Name::default())
    }
}

/// The parts of a text with another value in place of each `old`.
pub(crate) fn replaced(parts: &[TextPart], old: &str, new: &Value) -> Vec<TextPart> {
    let label = Name::from(old.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase());
    let mut replaced = Vec::new();
    for part in merged(parts) {
        let TextPart::Literal(literal, span, _) = &part else {
            replaced.push(part);
            continue;
        };
        let mut at = 0;
        for (start, _) in literal.match_indices(old).take(MAX_TEXT_PARTS) {
            replaced.push(sub_literal(literal, *span, at, start));
            replaced.push(TextPart::Value(new.clone(), Style::default(), label.clone()));
            at = start + old.len();
        }
        replaced.push(sub_literal(literal, *span, at, literal.len()));
    }
    replaced
}

pub(crate) fn sub_literal(text: &str, span: Span, start: usize, end: usize) -> TextPart {
    let offset = |at: usize| (span.start + at as u32).min(span.end);
    let is_verbatim = (span.end - span.start) as usize == text.len();
    TextPart::literal(
        &text[start..end],
        if is_verbatim { Span { start: offset(start), end: offset(end), ..span } } else { span },
    )
}

/// Joins short neighbouring literals, so that a field that was written in pieces is seen whole.
pub(crate) fn merged(parts: &[TextPart]) -> Vec<TextPart> {
    let mut merged: Vec<TextPart> = Vec::new();
    for part in parts {
        match (merged.last_mut(), part) {
            (Some(TextPart::Literal(last, span, filling)), TextPart::Literal(next, next_span, _))
                if last.len() + next.len() < MAX_MERGED_LITERAL =>
            {
                // The span stays that of the piece that says the most.
                *span = if next.len() > last.len() { *next_span } else { *span };
                (*last, *filling) = (format!("{last}{next}").into(), None);
            }
            _ => merged.push(part.clone()),
        }
    }
    merged
}

/// How many parts a value adds to a text.
pub(crate) fn weight(value: &Value) -> usize {
    let of_text = |parts: &[TextPart]| {
        parts.iter().map(|part| if let TextPart::Value(value, ..) = part { weight(value) } else { 1 }).sum()
    };
    value.alternatives().iter().map(|value| if let Value::Text(parts) = value { of_text(parts) } else { 1 }).sum()
}

pub(crate) fn styled(number: i64, style: Style) -> Name {
    let width = usize::from(style.width.min(MAX_PADDING));
    match (style.hexadecimal, style.zero_padded) {
        (true, _) => format!("{number:0width$x}").into(),
        (false, true) => format!("{number:0width$}").into(),
        (false, false) => format!("{number:width$}").into(),
    }
}

pub(crate) fn map_literals(text: &Value, change: fn(&str) -> String) -> Value {
    let changed = |part: &TextPart| match part {
        TextPart::Literal(literal, span, filling) => TextPart::Literal(change(literal).into(), *span, filling.clone()),
        TextPart::Value(value, style, name) if kind_of(value) == Kind::Text => TextPart::Value(
            Value::any_of(value.alternatives().iter().map(|it| map_literals(it, change))),
            *style,
            name.clone(),
        ),
        other => other.clone(),
    };
    if let Value::Text(parts) = text { Value::Text(parts.iter().map(changed).collect()) } else { text.clone() }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ends {
    Start,
    End,
    Both,
}

pub(crate) fn trimmed(text: &Value, ends: Ends, characters: Option<Name>) -> Value {
    let Value::Text(parts) = text else { return text.clone() };
    let is_trimmed = |c: char| characters.as_ref().map_or(c.is_whitespace(), |characters| characters.contains(c));
    let mut parts: Vec<_> =
        parts.iter().filter(|part| !matches!(part, TextPart::Literal(text, ..) if text.is_empty())).cloned().collect();
    if let Some(TextPart::Literal(first, span, _)) = parts.first().filter(|_| ends != Ends::End) {
        parts[0] = sub_literal(first, *span, first.len() - first.trim_start_matches(is_trimmed).len(), first.len());
    }
    if let Some(TextPart::Literal(last, span, _)) = parts.last().filter(|_| ends != Ends::Start) {
        let kept = sub_literal(last, *span, 0, last.trim_end_matches(is_trimmed).len());
        parts.pop();
        parts.push(kept);
    }
    Value::Text(parts.into())
}

/// The length of a value as text, if that is known.
pub(crate) fn text_bytes(value: &Value) -> Option<u64> {
    match value {
        Value::Int(number, _) => Some(number.to_string().len() as u64),
        Value::Float(number) => Some(format!("{number:?}").len() as u64),
        Value::Bool(_) => Some(1),
        Value::Symbol(symbol) => symbol.text_bytes(),
        Value::Choice(alternatives) => {
            alternatives.iter().map(text_bytes).try_fold(0, |longest, bytes| Some(bytes?.max(longest)))
        }
        Value::Text(parts) => parts.iter().try_fold(0u64, |sum, part| match part {
            TextPart::Literal(text, ..) => sum.checked_add(text.len() as u64),
            TextPart::Value(value, style, _) => {
                sum.checked_add(text_bytes(value).filter(|_| !style.other)?.max(style.width.into()))
            }
        }),
        _ => None,
    }
}

/// How the fixed text of a value counts once it is put into the place `name` of a template. None if it is more than
/// one value among others: a key on its way through a wrapper, or a constant that the template names itself.
pub(crate) fn filling_for(name: &Name, is_literal: bool, has_separator: bool) -> Option<Filling> {
    let is_constant = !name.is_empty() && !name.contains(char::is_lowercase);
    let is_value = !has_separator || guess::is_id(name) || is_literal && !guess::is_vague(name);
    (is_value && !is_constant && !guess::is_whole_key(name)).then(|| Filling {
        slot: name.clone(),
        is_word: is_literal && !has_separator && !guess::is_vague(name) && !guess::names_family(name),
    })
}

/// The parts of a text as they are in the place `name` of a longer one.
pub(crate) fn placed<'t>(parts: &'t [TextPart], name: &Name) -> impl Iterator<Item = TextPart> + use<'t> {
    let filling = filling_for(name, literals(parts).count() == parts.len(), literals(parts).any(|it| it.contains(':')));
    parts.iter().map(move |part| match part {
        TextPart::Literal(text, span, None) => TextPart::Literal(text.clone(), *span, filling.clone()),
        other => other.clone(),
    })
}

/// Whether a text starts with another. A text that the source spells is taken not to start with a run-time value.
pub(crate) fn starts_with(text: &[TextPart], start: &[TextPart]) -> Option<bool> {
    let tokens = |parts: &[TextPart]| -> Vec<Result<u8, u64>> {
        let of_part = |part: &TextPart| match part {
            TextPart::Literal(text, ..) => text.bytes().map(Ok).collect(),
            TextPart::Value(value, ..) => vec![Err(value.identity())],
        };
        parts.iter().flat_map(of_part).collect()
    };
    let (text, start) = (tokens(text), tokens(start));
    let shared = text.iter().zip(&start).take_while(|(a, b)| a == b).count();
    match (text.get(shared), start.get(shared)) {
        (_, None) => Some(true),
        (None, Some(Ok(_))) | (Some(Ok(_)), _) => Some(false),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::source::FileId;
    use crate::infer::domain::Symbol;

    fn text(literal: &str) -> Value {
        Value::text(literal, Span::new(FileId(0), 10..10 + literal.len()))
    }

    #[test]
    fn a_key_has_a_separator_or_a_placeholder_and_no_space() {
        let with_hole =
            [TextPart::Literal("cart".into(), Span::default(), None), TextPart::plain(Symbol::new(1, "id").into())];
        assert!(text("cart:1").may_be_key() && may_be_key(&with_hole));
        assert!(!text("cart").may_be_key() && !text("error: no cart").may_be_key());
    }

    #[test]
    fn what_is_left_of_a_literal_still_points_at_its_source() {
        let Value::Text(parts) = trimmed(&text(":a*b:"), Ends::Start, Some(":".into())) else { panic!("no text") };
        let places = replaced(&parts, "*", &Value::None).into_iter().map(|part| match part {
            TextPart::Literal(text, span, _) => format!("{text}@{:?}", span.range()),
            TextPart::Value(..) => "value".to_owned(),
        });
        assert_eq!(places.collect::<Vec<_>>(), ["a@11..12", "value", "b:@13..15"]);
    }

    #[test]
    fn a_number_is_written_in_its_style() {
        assert_eq!(["04d", "3", "x"].map(|specifier| styled(26, Style::parse(specifier))), ["0026", " 26", "1a"]);
    }
}
