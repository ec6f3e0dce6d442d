//! Fills the fields of `%` and `{}` templates.

use crate::base::source::Span;
use crate::infer::domain::{Argument, Entry, Presence, Symbol, TextPart, Value, merged, nth, sub_literal};
use crate::infer::eval::{Eval, MakesValues, TakesPaths};
use crate::ir::Style;

pub(crate) fn percent_format(eval: &mut dyn Eval, template: &Value, values: &Value) -> Value {
    let items = if matches!(values, Value::List(_)) {
        eval.entries(values)
    } else {
        vec![Entry::item(values.clone(), Presence::Once)]
    };
    substitute(eval, template, &percent_field, |eval, field, position| match field {
        "" => {
            nth(&items, position).unwrap_or_else(|| eval.index(values, &Value::int(position as i64), Span::default()))
        }
        name => eval.index(values, &Value::text(name, Span::default()), Span::default()),
    })
}

pub(super) fn brace_format(eval: &mut dyn Eval, template: &Value, arguments: &[Argument]) -> Value {
    let positional = arguments.iter().filter(|argument| argument.keyword.is_none());
    let items: Vec<_> = positional.map(|argument| Entry::item(argument.value.clone(), argument.presence)).collect();
    substitute(eval, template, &brace_field, |eval, field, position| {
        let mut path = field.split(['.', '[']);
        let head = path.next().unwrap_or_default();
        let found = match head.parse().ok().or(head.is_empty().then_some(position)) {
            Some(position) => nth(&items, position),
            None => {
                arguments.iter().find(|argument| argument.keyword.as_deref() == Some(head)).map(|it| it.value.clone())
            }
        };
        let value = found.unwrap_or_else(|| Symbol { is_named: true, ..eval.fresh(head) }.into());
        path.fold(value, |value, step| eval.attribute(&value, &step.trim_end_matches(']').into(), Span::default()))
    })
}

/// Replaces each field of a template. `find` locates the next field or escape in a literal.
fn substitute(
    eval: &mut dyn Eval,
    template: &Value,
    find: &FindField,
    mut value_of: impl FnMut(&mut dyn Eval, &str, usize) -> Value,
) -> Value {
    // Where a template is known, the unknown ones beside it are what a user may configure in its place.
    let known = template.filter(|it| matches!(it, Value::Text(_)));
    eval.for_each(&known, |eval, template| {
        let Value::Text(parts) = template else { return Symbol { is_wide: true, ..eval.fresh("key") }.into() };
        let (mut filled, mut position) = (Vec::new(), 0);
        for part in merged(parts) {
            let TextPart::Literal(text, span, _) = &part else {
                filled.push(part);
                continue;
            };
            let mut at = 0;
            while let Some((start, end, field)) = find(&text[at..]) {
                filled.push(sub_literal(text, *span, at, at + start));
                filled.push(match field {
                    Some((name, style)) => {
                        position += usize::from(name.is_empty());
                        let label = if name.starts_with(char::is_alphabetic) {
                            name.rsplit('.').next().unwrap_or(name)
                        } else {
                            ""
                        };
                        TextPart::Value(value_of(eval, name, position.saturating_sub(1)), style, label.into())
                    }
                    None => sub_literal(text, *span, at + start, at + start + 1),
                });
                at += end;
            }
            filled.push(sub_literal(text, *span, at, text.len()));
        }
        eval.concatenate(filled)
    })
}

/// Where the next field starts and ends, with its name and style; or where an escaped character does.
type Found<'t> = (usize, usize, Option<(&'t str, Style)>);

type FindField = dyn Fn(&str) -> Option<Found<'_>>;

fn percent_field(text: &str) -> Option<Found<'_>> {
    let start = text.find('%')?;
    let rest = &text[start + 1..];
    if rest.starts_with('%') {
        return Some((start, start + 2, None));
    }
    let (name, rest) = rest.strip_prefix('(').and_then(|named| named.split_once(')')).unwrap_or(("", rest));
    let length = rest.find(|c: char| c.is_ascii_alphabetic())? + 1;
    Some((start, text.len() - rest.len() + length, Some((name, Style::parse(&rest[..length])))))
}

fn brace_field(text: &str) -> Option<Found<'_>> {
    let start = text.find(['{', '}'])?;
    let rest = &text[start..];
    if rest.starts_with("{{") || rest.starts_with('}') {
        return Some((start, start + if rest.as_bytes().get(1) == Some(&rest.as_bytes()[0]) { 2 } else { 1 }, None));
    }
    let inner = &rest[1..rest.find('}')?];
    let (name, specifier) = inner.split_once(':').unwrap_or((inner, ""));
    Some((start, start + inner.len() + 2, Some((name.split('!').next().unwrap_or(name), Style::parse(specifier)))))
}
