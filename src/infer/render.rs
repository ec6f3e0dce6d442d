//! Turns values into key patterns and into descriptions of stored data.

use super::machine::Machine;
use super::resolve::origin_key;
use super::symbol::Symbol;
use super::value::{Object, TextPart, Value, agreed};
use super::{Datum, Kind, foreign, naming, numbers};
use crate::base::Name;
use crate::base::source::Span;
use crate::base::words;
use crate::ir::Style;
use crate::redis::pattern::{Hole, Nature, Pattern};

/// A part whose alternatives would give more patterns than this becomes a placeholder.
const MAX_PATTERNS: usize = 24;
const MAX_DEPTH: usize = 6;
const MAX_PARTS: usize = 64;
/// Longer keys are not keys; the limit also bounds the cost of comparing two.
const MAX_KEY_BYTES: u64 = 2048;
const MAX_LITERAL_BYTES: usize = 256;

#[derive(Clone, Default)]
pub(super) struct Rendering {
    pub pattern: Pattern,
    /// Where its fixed text is written.
    pub sources: Vec<Span>,
}

impl Rendering {
    fn of_hole(hole: Hole) -> Self {
        let mut rendering = Rendering::default();
        rendering.pattern.push_hole(hole);
        rendering
    }

    fn of_text(text: &str, span: Span) -> Self {
        let is_telling = span.end > 0 && text.chars().any(char::is_alphanumeric);
        Rendering { pattern: Pattern::literal(text), sources: is_telling.then_some(span).into_iter().collect() }
    }

    fn then(&self, next: &Rendering) -> Rendering {
        let mut both = self.clone();
        next.pattern.parts().iter().for_each(|part| both.pattern.push(part));
        both.sources.extend(&next.sources);
        both
    }
}

impl Machine<'_> {
    /// The patterns that a value can have as a whole key or field name. There is always one.
    pub fn render(&mut self, value: &Value) -> Vec<Rendering> {
        let mut renderings = self.alternatives_of(value, Style::default(), &Name::default(), 0);
        renderings.retain(|rendering| rendering.pattern.fixed_bytes() <= MAX_KEY_BYTES);
        if renderings.is_empty() {
            renderings.push(Rendering::of_hole(hole(&Symbol::derived("key", [value]), Style::default(), "")));
        }
        renderings
    }

    /// A field that is built from its own earlier value, as in `self.prefix = outer + self.prefix`, is unfolded once.
    fn is_unfolded(&self, value: &Value) -> bool {
        let origin = value.as_symbol().filter(|symbol| symbol.is_traceable()).map(|symbol| origin_key(symbol));
        origin.is_some_and(|origin| self.run.unfolding.iter().filter(|&&open| open == origin).count() > 1)
    }

    fn alternatives_of(&mut self, value: &Value, style: Style, name: &Name, depth: usize) -> Vec<Rendering> {
        self.task_steps += 1;
        self.run.steps += 1;
        self.run.unfolding.push(value.as_symbol().map_or(0, |symbol| origin_key(symbol)));
        let renderings = self.unfold(value, style, name, depth);
        self.run.unfolding.pop();
        renderings
    }

    fn unfold(&mut self, value: &Value, style: Style, name: &Name, depth: usize) -> Vec<Rendering> {
        let resolved = if self.run.unfolding.len() <= MAX_DEPTH && self.task_steps < super::machine::MAX_STEPS {
            self.resolve(value)
        } else {
            value.clone()
        };
        let was_traced = !resolved.is(value);
        let resolved = self.text_form(&resolved.present());
        let mut renderings: Vec<Rendering> = Vec::new();
        for alternative in resolved.alternatives() {
            for rendering in self.render_one(alternative, style, name, depth) {
                match renderings.iter_mut().find(|known| known.pattern.identity() == rendering.pattern.identity()) {
                    // A value is a joined list only if that is all that it can be.
                    Some(known) if known.pattern.holes().any(|hole| hole.nature == Nature::Joined) => {
                        *known = rendering
                    }
                    Some(_) => {}
                    None => renderings.push(rendering),
                }
            }
        }
        // Empty text, or a sentinel such as `__none__`, is what an id is before it is known.
        if depth > 0 && renderings.iter().any(|it| it.pattern.is_family() && it.pattern.texts().next().is_none()) {
            let is_sentinel =
                |text: &str| text.starts_with('_') || !text.contains(|c: char| c.is_alphabetic() || c == ':');
            renderings.retain(|it| !it.pattern.as_literal().is_some_and(is_sentinel));
        }
        // Beside a placeholder, the ids that some constructions pass are only instances of it.
        let is_bare = |it: &Rendering| it.pattern.texts().next().is_none() && it.pattern.holes().next().is_some();
        if depth > 0 && was_traced && renderings.iter().any(is_bare) {
            let is_prefix =
                naming::is_config(name) || value.as_symbol().is_some_and(|symbol| symbol.name.ends_with("prefix"));
            renderings.retain(|it| {
                it.pattern.as_literal().is_none_or(|text| text.contains(':') || (is_prefix && !name.contains("queue")))
            });
        }
        renderings
    }

    fn render_one(&mut self, value: &Value, style: Style, name: &Name, depth: usize) -> Vec<Rendering> {
        let symbol = match value {
            Value::Text(parts) if style.width == 0 && !style.other => return self.render_parts(parts, depth),
            Value::Int(number, _) if style == Style::default() => {
                return vec![Rendering::of_text(&number.to_string(), Span::default())];
            }
            Value::Symbol(symbol) => Symbol::clone(symbol),
            Value::External(path) => foreign::external_symbol(path),
            Value::Bool(_) => Symbol { nature: Nature::Finite, ..Symbol::derived("flag", [value]) },
            Value::List(items) if depth > 0 && !items.is_exact() => {
                Symbol { nature: Nature::Joined, ..Symbol::derived("items", [value]) }
            }
            other => Symbol::derived("value", [other]),
        };
        let hole = hole(&symbol, style, name);
        // A setting is shown at its default, which is what the server holds unless someone changed it.
        let shows_default =
            depth == 0 || (hole.nature == Nature::Config && !hole.name.contains("queue") && hole.name != "name");
        match symbol
            .default
            .as_ref()
            .filter(|default| shows_default && depth < MAX_DEPTH && numbers::kind_of(default) == Kind::Text)
        {
            Some(default) if depth > 0 => self.alternatives_of(default, style, name, depth + 1),
            Some(default) if default.truth() == Some(true) => self.alternatives_of(default, style, name, depth + 1),
            _ => vec![Rendering::of_hole(hole)],
        }
    }

    fn render_parts(&mut self, parts: &[TextPart], depth: usize) -> Vec<Rendering> {
        let mut renderings = vec![Rendering::default()];
        for part in parts {
            let next = match part {
                TextPart::Literal(text, span) => vec![Rendering::of_text(text, *span)],
                TextPart::Value(value, ..)
                    if self.is_unfolded(value) || renderings[0].pattern.parts().len() > MAX_PARTS =>
                {
                    return Vec::new();
                }
                TextPart::Value(..) if self.task_steps > super::machine::MAX_STEPS => return Vec::new(),
                TextPart::Value(value, style, name) => {
                    let found =
                        self.alternatives_of(value, *style, name, depth + usize::from(parts.len() > 1 || depth > 0));
                    if found.is_empty() || found.len() * renderings.len() > MAX_PATTERNS {
                        let is_finite = !found.is_empty() && found.iter().all(|it| !it.pattern.is_family());
                        let nature = if is_finite { Nature::Finite } else { Nature::Varying };
                        let symbol =
                            Symbol { nature, is_wide: !found.is_empty(), ..Symbol::new(value.identity(), "value") };
                        vec![Rendering::of_hole(hole(value.as_symbol().map_or(&symbol, |it| it), *style, name))]
                    } else {
                        found
                    }
                }
            };
            renderings = renderings.iter().flat_map(|start| next.iter().map(|end| start.then(end))).collect();
        }
        renderings
    }

    /// An instance that has no text form of its own.
    pub fn opaque_text(&mut self, object: &Object) -> Value {
        let name = words::name_parts(&self.item(object.class).name).join("_");
        let is_enum = self.classes_of(object).iter().all(|&class| self.is_enum_member(&self.any_instance(class, 0)));
        let nature = if is_enum { Nature::Finite } else { Nature::Varying };
        Symbol { nature, is_input: object.is_input, taint: object.taint, ..Symbol::new(object.id, &name) }.into()
    }

    pub fn datum(&mut self, value: &Value) -> Datum {
        let value = self.peek(value).present();
        let literal = value.as_literal().or_else(|| value.as_int().map(|number| number.to_string().into()));
        let formats = value.alternatives().iter().map(|it| it.as_symbol().and_then(|symbol| symbol.format));
        let is_setting = value
            .as_symbol()
            .is_some_and(|symbol| naming::is_config(&symbol.name) || naming::is_category(&symbol.name));
        let nature = if is_setting { Some(Nature::Config) } else { value.nature() };
        Datum {
            bytes: value
                .alternatives()
                .iter()
                .map(text_bytes)
                .collect::<Option<Vec<_>>>()
                .and_then(|sizes| sizes.into_iter().max()),
            kind: agreed(value.alternatives().iter().map(|it| Some(stored_kind(it)))).unwrap_or_default(),
            format: formats
                .flatten()
                .next()
                .or_else(|| literal.as_deref().filter(|text| is_json(text)).map(|_| "JSON")),
            literal: literal.filter(|text| text.len() <= MAX_LITERAL_BYTES),
            varies: nature.is_some_and(|nature| !matches!(nature, Nature::Config | Nature::Finite | Nature::Bucket)),
            taint: value.taint(),
        }
    }
}

fn hole(symbol: &Symbol, style: Style, written: &str) -> Hole {
    let is_constant_name = !written.contains(char::is_lowercase);
    let name = if naming::is_vague(written) && (symbol.is_named || written.is_empty())
        || is_constant_name && symbol.is_named
    {
        &symbol.name
    } else {
        written
    };
    let name: String = name.trim_matches('_').chars().filter(|&c| c.is_alphanumeric() || c == '_').collect();
    let is_config = symbol.nature == Nature::Varying && (naming::is_config(&name) || naming::is_config(&symbol.name));
    let bytes = symbol.text_bytes().filter(|_| !style.other && (!style.hexadecimal || symbol.bytes.is_some()));
    Hole {
        name: if name.is_empty() { "value".into() } else { name.as_str().into() },
        id: symbol.id,
        nature: match symbol.nature {
            _ if is_config => Nature::Config,
            Nature::Varying if naming::is_category(&name) => Nature::Finite,
            nature => nature,
        },
        bytes: if style.width > 0 { bytes.max(Some(style.width.into())) } else { bytes },
        count: symbol.count,
        is_integer: symbol.kind == Kind::Int && style == Style::default(),
        is_wide: symbol.is_wide,
        is_held: symbol.owner.is_some(),
    }
}

fn text_bytes(value: &Value) -> Option<u64> {
    match value {
        Value::Int(number, _) => Some(number.to_string().len() as u64),
        Value::Float(number) => Some(format!("{number:?}").len() as u64),
        Value::Bool(_) => Some(1),
        Value::Symbol(symbol) => symbol.text_bytes(),
        Value::Choice(alternatives) => {
            alternatives.iter().map(text_bytes).try_fold(0, |longest, bytes| Some(bytes?.max(longest)))
        }
        Value::Text(parts) => parts.iter().try_fold(0u64, |sum, part| match part {
            TextPart::Literal(text, _) => sum.checked_add(text.len() as u64),
            TextPart::Value(value, style, _) => {
                sum.checked_add(text_bytes(value).filter(|_| !style.other)?.max(style.width.into()))
            }
        }),
        _ => None,
    }
}

/// The server stores text that spells an integer as that integer.
fn stored_kind(value: &Value) -> Kind {
    match value {
        Value::Text(parts) => match (&**parts, value.as_literal()) {
            (_, Some(text)) if text.parse::<i64>().is_ok_and(|number| number.to_string() == text) => Kind::Int,
            (_, Some(text)) if text.contains('.') && text.parse::<f64>().is_ok() => Kind::Float,
            ([TextPart::Value(inner, style, _)], _) if *style == Style::default() => numbers::kind_of(inner),
            _ => Kind::Text,
        },
        other => numbers::kind_of(other),
    }
}

fn is_json(text: &str) -> bool {
    text.len() > 2 && text.starts_with(['{', '[']) && serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok()
}
