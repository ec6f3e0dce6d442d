//! Builds text: templates, `%`, `format`, `join` and the other string methods.

use super::machine::Machine;
use super::symbol::Symbol;
use super::value::{Argument, Entry, Presence, TextPart, Value};
use super::{Kind, naming, numbers};
use crate::base::Name;
use crate::base::source::Span;
use crate::ir::{Piece, Style};
use crate::lang::rust::TO_TEXT;
use crate::redis::pattern::Nature;

/// Scripts have a part for each escape, so this is far above what a key has.
const MAX_PARTS: usize = 600;
const MAX_BYTES: usize = 1 << 20;
/// A joined list with this many optional items gives a text for each combination.
const MAX_OPTIONAL_ITEMS: usize = 4;

impl Machine<'_> {
    pub fn template(&mut self, pieces: &[Piece]) -> Value {
        if let [Piece::Literal(text, span)] = pieces {
            return Value::Text([TextPart::Literal(text.clone(), *span)].into());
        }
        let parts = pieces.iter().map(|piece| match piece {
            Piece::Literal(text, span) => TextPart::Literal(text.clone(), *span),
            Piece::Value(expr, style) => TextPart::Value(self.eval(expr), *style, naming::of_expr(expr)),
        });
        let parts: Vec<_> = parts.collect();
        self.concatenate(parts)
    }

    pub fn concatenate(&mut self, parts: impl IntoIterator<Item = TextPart>) -> Value {
        let mut flat = Vec::new();
        for part in parts {
            let TextPart::Value(value, style, name) = part else {
                flat.push(part);
                continue;
            };
            match self.text_form(&value) {
                Value::Text(inner) if style.width == 0 && !style.other => flat.extend(inner.iter().cloned()),
                Value::Int(number, _) if !style.other => {
                    flat.push(TextPart::Literal(styled(number, style), Span::default()))
                }
                other => flat.push(TextPart::Value(other, style, name)),
            }
        }
        let size = |part: &TextPart| match part {
            TextPart::Literal(text, _) => (1, text.len()),
            TextPart::Value(value, ..) => (weight(value), 0),
        };
        let (count, bytes) = flat.iter().map(size).fold((0, 0), |sum, size| (sum.0 + size.0, sum.1 + size.1));
        if count > MAX_PARTS || bytes > MAX_BYTES {
            return Symbol { is_wide: true, ..self.fresh("text") }.of_kind(Kind::Text).into();
        }
        Value::Text(flat.into())
    }

    /// What a value becomes inside a text: an instance becomes what its own method makes of it.
    pub fn text_form(&mut self, value: &Value) -> Value {
        if !value.alternatives().iter().any(|value| matches!(value, Value::Object(_))) {
            return value.clone();
        }
        self.for_each(value, |machine, value| {
            let Value::Object(object) = value else { return value.clone() };
            let method = [TO_TEXT, "__str__", "into", "as_ref", "as_str"]
                .into_iter()
                .find(|name| machine.has_method(object, name));
            let text = match method {
                Some(name) if machine.run.frames.len() < 16 => machine.invoke(value, name, Vec::new(), Span::default()),
                _ => object.field("value").or_else(|| object.field("0")).unwrap_or_else(|| machine.opaque_text(object)),
            };
            // A description such as `<Job 7: send>` is for people, and means that the value was misjudged to be an instance.
            let is_prose = |text: &Value| matches!(text, Value::Text(parts) if parts.iter().any(|it| matches!(it, TextPart::Literal(text, _) if text.contains([' ', '<']))));
            let text = if text.alternatives().iter().any(is_prose) { machine.opaque_text(object) } else { text };
            machine.note_rendering(object.id, &text);
            text.filter(|text| !matches!(text, Value::Object(_)))
        })
    }

    pub fn note_rendering(&mut self, instance: u64, text: &Value) {
        let parts =
            text.alternatives().iter().flat_map(|text| if let Value::Text(parts) = text { &parts[..] } else { &[] });
        self.run.rendered.extend(
            parts.filter_map(|part| if let TextPart::Literal(_, span) = part { Some((instance, *span)) } else { None }),
        );
    }

    pub fn stringify(&mut self, value: &Value) -> Value {
        match self.text_form(value) {
            Value::Never => self.unknown(),
            Value::Symbol(symbol) if matches!(symbol.kind, Kind::Unknown | Kind::Text) => {
                Symbol::clone(&symbol).of_kind(Kind::Text).into()
            }
            text @ Value::Text(_) => text,
            other => self.concatenate([TextPart::Value(other, Style::default(), Name::default())]),
        }
    }

    pub fn percent_format(&mut self, template: &Value, values: &Value) -> Value {
        let items = if matches!(values, Value::List(_)) {
            self.entries(values)
        } else {
            vec![Entry::item(values.clone(), Presence::Once)]
        };
        self.substitute(template, &percent_field, |machine, field, position| match field {
            "" => nth(&items, position)
                .unwrap_or_else(|| machine.index(values, &Value::int(position as i64), Span::default())),
            name => machine.index(values, &Value::text(name, Span::default()), Span::default()),
        })
    }

    pub fn brace_format(&mut self, template: &Value, arguments: &[Argument]) -> Value {
        let positional = arguments.iter().filter(|argument| argument.keyword.is_none());
        let items: Vec<_> = positional.map(|argument| Entry::item(argument.value.clone(), argument.presence)).collect();
        self.substitute(template, &brace_field, |machine, field, position| {
            let mut path = field.split(['.', '[']);
            let head = path.next().unwrap_or_default();
            let found = match head.parse().ok().or(head.is_empty().then_some(position)) {
                Some(position) => nth(&items, position),
                None => arguments
                    .iter()
                    .find(|argument| argument.keyword.as_deref() == Some(head))
                    .map(|it| it.value.clone()),
            };
            let value = found.unwrap_or_else(|| Symbol { is_named: true, ..machine.fresh(head) }.into());
            path.fold(value, |value, step| {
                machine.attribute(&value, &step.trim_end_matches(']').into(), Span::default())
            })
        })
    }

    /// Replaces each field of a template. `find` locates the next field or escape in a literal.
    fn substitute(
        &mut self,
        template: &Value,
        find: &FindField,
        mut value_of: impl FnMut(&mut Self, &str, usize) -> Value,
    ) -> Value {
        // Where a template is known, the unknown ones beside it are what a user may configure in its place.
        let known = template.filter(|it| matches!(it, Value::Text(_)));
        self.for_each(&known, |machine, template| {
            let Value::Text(parts) = template else { return Symbol { is_wide: true, ..machine.fresh("key") }.into() };
            let (mut filled, mut position) = (Vec::new(), 0);
            for part in merged(parts) {
                let TextPart::Literal(text, span) = &part else {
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
                            TextPart::Value(value_of(machine, name, position.saturating_sub(1)), style, label.into())
                        }
                        None => sub_literal(text, *span, at + start, at + start + 1),
                    });
                    at += end;
                }
                filled.push(sub_literal(text, *span, at, text.len()));
            }
            machine.concatenate(filled)
        })
    }

    pub fn join(&mut self, separator: &Value, items: &Value) -> Value {
        let entries = self.entries(items);
        let optional = entries.iter().filter(|entry| entry.presence == Presence::Maybe).count();
        let combinations = if optional <= MAX_OPTIONAL_ITEMS { 1 << optional } else { 1 };
        let texts = (0..combinations).map(|chosen: u32| {
            let (mut parts, mut bit) = (Vec::new(), 0);
            let mut is_open = false;
            for entry in &entries {
                let is_listed =
                    entry.presence == Presence::Once || (entry.presence == Presence::Maybe && combinations > 1);
                bit += u32::from(entry.presence == Presence::Maybe);
                if (is_listed && entry.presence == Presence::Maybe && chosen >> (bit - 1) & 1 == 1)
                    || (is_open && !is_listed)
                {
                    continue;
                }
                is_open = !is_listed;
                let value = if is_listed { entry.value.clone() } else { joined(items, entry, separator) };
                let separator = (!parts.is_empty()).then(|| separator.clone());
                parts.extend(
                    separator
                        .into_iter()
                        .chain([value])
                        .map(|part| TextPart::Value(part, Style::default(), Name::default())),
                );
            }
            self.concatenate(parts)
        });
        Value::any_of(texts.collect::<Vec<_>>())
    }

    /// None for a method that text does not have.
    pub fn text_method(&mut self, text: &Value, name: &str, arguments: &[Argument]) -> Option<Value> {
        let literal = |position: usize| arguments.get(position)?.value.as_literal();
        let derived =
            || Symbol::derived(name, std::iter::once(text).chain(arguments.iter().map(|argument| &argument.value)));
        Some(match name {
            "format" => self.brace_format(text, arguments),
            "format_map" | "substitute" => {
                let pairs = self.pairs(&arguments.first()?.value).into_iter();
                let named = pairs.map(|entry| Argument {
                    keyword: entry.key.as_literal(),
                    ..Argument::new(entry.value, Span::default())
                });
                self.brace_format(text, &named.collect::<Vec<_>>())
            }
            "join" => self.join(text, &arguments.first()?.value),
            "lower" | "to_lowercase" | "to_ascii_lowercase" | "casefold" => map_literals(text, str::to_lowercase),
            "upper" | "to_uppercase" | "to_ascii_uppercase" => map_literals(text, str::to_uppercase),
            "replace" | "replacen" => self.replace(text, literal(0), &arguments.get(1)?.value),
            "strip" | "lstrip" | "rstrip" | "trim" | "trim_start" | "trim_end" | "trim_matches"
            | "trim_start_matches" | "trim_end_matches" => trimmed(text, name, literal(0)),
            "startswith" | "starts_with" => {
                let (Value::Text(parts), prefix) = (text, literal(0)) else { return None };
                let known = match (merged(parts).first(), prefix) {
                    (Some(TextPart::Literal(start, _)), Some(prefix)) if start.len() >= prefix.len() => {
                        Some(start.starts_with(&*prefix))
                    }
                    _ => None,
                };
                super::eval::flag(known, text)
            }
            "is_empty" => super::eval::flag(text.truth().map(|truth| !truth), text),
            "split" | "rsplit"
                if let (Some(whole), Some(separator), 1) =
                    (text.as_literal(), literal(0).filter(|it| !it.is_empty()), arguments.len()) =>
            {
                self.list(whole.split(&*separator).take(64).map(|part| Value::text(part, Span::default())))
            }
            // A glob that is escaped character by character is still that glob.
            "chars" | "bytes" => self.many(Symbol { is_wide: true, ..derived() }.into()),
            _ => return None,
        })
    }

    fn replace(&mut self, text: &Value, old: Option<Name>, new: &Value) -> Value {
        let (Value::Text(parts), Some(old)) = (text, old.filter(|old| !old.is_empty())) else {
            return Symbol { is_wide: true, ..Symbol::derived("replaced", [text, new]) }.of_kind(Kind::Text).into();
        };
        let label = Name::from(old.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase());
        let mut replaced = Vec::new();
        for part in merged(parts) {
            let TextPart::Literal(literal, span) = &part else {
                replaced.push(part);
                continue;
            };
            let mut at = 0;
            for (start, _) in literal.match_indices(&*old).take(MAX_PARTS) {
                replaced.push(sub_literal(literal, *span, at, start));
                replaced.push(TextPart::Value(new.clone(), Style::default(), label.clone()));
                at = start + old.len();
            }
            replaced.push(sub_literal(literal, *span, at, literal.len()));
        }
        self.concatenate(replaced)
    }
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

fn sub_literal(text: &str, span: Span, start: usize, end: usize) -> TextPart {
    let offset = |at: usize| (span.start + at as u32).min(span.end);
    let is_verbatim = (span.end - span.start) as usize == text.len();
    TextPart::Literal(
        text[start..end].into(),
        if is_verbatim { Span { start: offset(start), end: offset(end), ..span } } else { span },
    )
}

/// Joins short neighbouring literals, so that a field that was written in pieces is seen whole.
fn merged(parts: &[TextPart]) -> Vec<TextPart> {
    const SHORT: usize = 80;
    let mut merged: Vec<TextPart> = Vec::new();
    for part in parts {
        match (merged.last_mut(), part) {
            (Some(TextPart::Literal(last, span)), TextPart::Literal(next, next_span))
                if last.len() + next.len() < SHORT =>
            {
                // The span stays that of the piece that says the most.
                *span = if next.len() > last.len() { *next_span } else { *span };
                *last = format!("{last}{next}").into();
            }
            _ => merged.push(part.clone()),
        }
    }
    merged
}

fn nth(items: &[Entry], position: usize) -> Option<Value> {
    let is_placed = items.get(..=position)?.iter().all(|item| item.presence == Presence::Once);
    is_placed.then(|| items[position].value.clone())
}

/// Stands for the items of a run-time list, with separators between them.
fn joined(list: &Value, entry: &Entry, separator: &Value) -> Value {
    let item = Symbol::derived("items", [&entry.value]);
    let name = list.as_symbol().or(entry.value.as_symbol()).map_or(item.name.clone(), |symbol| symbol.name.clone());
    // Optional items and a function's own arguments are as many as the source spells out.
    let is_bounded = entry.presence != Presence::Many(None)
        || entry.value.find(2, &|it| it.as_symbol()?.is_item.then_some(())).is_some()
        || entry.value.nature().is_none_or(|nature| matches!(nature, Nature::Finite | Nature::Config));
    // Characters, or the words of a name, make a text no longer than the one that they came from.
    let is_respelt = separator.truth() == Some(false) || list.as_symbol().is_some_and(|it| it.name == "split");
    let nature = if item.nature == Nature::Config || is_bounded || is_respelt { item.nature } else { Nature::Joined };
    Symbol { name, nature, is_wide: true, is_named: true, ..item }.of_kind(Kind::Text).into()
}

fn weight(value: &Value) -> usize {
    let of_text = |parts: &[TextPart]| {
        parts.iter().map(|part| if let TextPart::Value(value, ..) = part { weight(value) } else { 1 }).sum()
    };
    value.alternatives().iter().map(|value| if let Value::Text(parts) = value { of_text(parts) } else { 1 }).sum()
}

fn styled(number: i64, style: Style) -> Name {
    let width = usize::from(style.width.min(64));
    match (style.hexadecimal, style.zero_padded) {
        (true, _) => format!("{number:0width$x}").into(),
        (false, true) => format!("{number:0width$}").into(),
        (false, false) => format!("{number:width$}").into(),
    }
}

fn map_literals(text: &Value, change: fn(&str) -> String) -> Value {
    let changed = |part: &TextPart| match part {
        TextPart::Literal(literal, span) => TextPart::Literal(change(literal).into(), *span),
        TextPart::Value(value, style, name) if numbers::kind_of(value) == Kind::Text => TextPart::Value(
            Value::any_of(value.alternatives().iter().map(|it| map_literals(it, change))),
            *style,
            name.clone(),
        ),
        other => other.clone(),
    };
    if let Value::Text(parts) = text { Value::Text(parts.iter().map(changed).collect()) } else { text.clone() }
}

fn trimmed(text: &Value, method: &str, characters: Option<Name>) -> Value {
    let Value::Text(parts) = text else { return text.clone() };
    let is_trimmed = |c: char| characters.as_ref().map_or(c.is_whitespace(), |characters| characters.contains(c));
    let mut parts: Vec<_> =
        parts.iter().filter(|part| !matches!(part, TextPart::Literal(text, _) if text.is_empty())).cloned().collect();
    if let Some(TextPart::Literal(first, span)) =
        parts.first().filter(|_| method != "rstrip" && !method.starts_with("trim_end"))
    {
        parts[0] = sub_literal(first, *span, first.len() - first.trim_start_matches(is_trimmed).len(), first.len());
    }
    if let Some(TextPart::Literal(last, span)) =
        parts.last().filter(|_| method != "lstrip" && !method.starts_with("trim_start"))
    {
        let kept = sub_literal(last, *span, 0, last.trim_end_matches(is_trimmed).len());
        parts.pop();
        parts.push(kept);
    }
    Value::Text(parts.into())
}
