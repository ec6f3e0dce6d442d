//! Turns values into key patterns.

use std::iter::repeat_n;

use rustc_hash::FxHashMap;

use crate::base::Name;
use crate::base::source::Span;
use crate::infer::domain::filling_for;
use crate::infer::domain::{Symbol, TextPart, Value, external_symbol, kind_of, origin_key};
use crate::infer::eval::{Depth, Eval, InContext};
use crate::infer::guess;
use crate::infer::limits::{MAX_ALTERNATIVES, MAX_KEY_BYTES, MAX_KEY_DEPTH, MAX_KEY_PARTS, MAX_PATTERNS};
use crate::ir::Style;
use crate::redis::pattern::Part;
use crate::redis::pattern::Source;
use crate::redis::pattern::{Hole, Nature, Pattern};
use crate::trace::{Cause, Kind};
use crate::trace::{Filling, Template};

#[derive(Clone, Default)]
pub(crate) struct Rendering {
    pub pattern: Pattern,
    pub template: Template,
    /// Where its fixed text is written.
    pub sources: Vec<Span>,
    /// Those of them that are not values which were handed to its builder.
    pub own_sources: Vec<Span>,
    /// The limit that made a placeholder of some part.
    pub cut: Option<Cause>,
}

impl Rendering {
    fn of_hole(hole: Hole, cut: Option<Cause>) -> Self {
        let template = Template(vec![(Part::Hole(hole), None)]);
        Rendering { pattern: template.pattern(), template, cut, ..Self::default() }
    }

    fn of_text(text: &str, span: Span, filling: Option<Filling>) -> Self {
        let is_telling = span.end > 0 && text.chars().any(char::is_alphanumeric);
        let sources = Vec::from_iter(is_telling.then_some(span));
        let own_sources = if filling.is_none() { sources.clone() } else { Vec::new() };
        let template = Template(vec![(Part::Text(text.to_owned()), filling)]);
        Rendering { pattern: template.pattern(), template, sources, own_sources, cut: None }
    }

    /// As it is in the place `name` of a longer key.
    fn placed(mut self, name: &Name) -> Self {
        let filling =
            filling_for(name, self.pattern.as_literal().is_some(), self.pattern.texts().any(|it| it.contains(':')));
        if self.template.0.is_empty() {
            self.template.0.push((Part::Text(String::new()), None));
        }
        let texts = self.template.0.iter_mut().filter(|(part, own)| matches!(part, Part::Text(_)) && own.is_none());
        texts.for_each(|(_, own)| own.clone_from(&filling));
        self.own_sources.retain(|_| filling.is_none());
        self
    }

    fn then(mut self, next: &Rendering) -> Rendering {
        self.push(next);
        self
    }

    fn push(&mut self, next: &Rendering) {
        next.pattern.parts().iter().for_each(|part| self.pattern.push(part));
        self.template.0.extend_from_slice(&next.template.0);
        self.sources.extend(&next.sources);
        self.own_sources.extend(&next.own_sources);
        self.cut = self.cut.or(next.cut);
    }
}

/// The patterns that a value can have as a whole key or field name. There is always one.
pub(crate) fn render(eval: &mut dyn Eval, value: &Value) -> Vec<Rendering> {
    let mut renderings = alternatives_of(eval, value, Style::default(), &Name::default(), 0);
    let found = renderings.len();
    renderings.retain(|rendering| rendering.pattern.fixed_bytes() <= MAX_KEY_BYTES);
    if renderings.is_empty() {
        renderings.push(Rendering::of_hole(
            hole(&Symbol::derived("key", [value]), Style::default(), ""),
            (found > 0).then_some(Cause::LongText),
        ));
    }
    renderings
}

/// A field that is built from its own earlier value, as in `eval.prefix = outer + eval.prefix`, is unfolded once.
fn is_unfolded(eval: &dyn Eval, value: &Value) -> bool {
    let origin = value.as_symbol().filter(|symbol| symbol.is_traceable()).map(|symbol| origin_key(symbol));
    origin.is_some_and(|origin| eval.run().recorder.unfolding.iter().filter(|&&open| open == origin).count() > 1)
}

fn alternatives_of(eval: &mut dyn Eval, value: &Value, style: Style, name: &Name, depth: usize) -> Vec<Rendering> {
    eval.run_mut().step();
    eval.recorder().unfolding.push(value.as_symbol().map_or(0, |symbol| origin_key(symbol)));
    let renderings = unfold(eval, value, style, name, depth);
    eval.recorder().unfolding.pop();
    renderings
}

fn unfold(eval: &mut dyn Eval, value: &Value, style: Style, name: &Name, depth: usize) -> Vec<Rendering> {
    let resolved = if eval.recorder().unfolding.len() <= MAX_KEY_DEPTH && !eval.run().is_abandoned() {
        eval.resolve(Depth::Callers, value)
    } else {
        value.clone()
    };
    let was_traced = !resolved.is(value);
    let resolved = eval.text_form(&resolved.present());
    let mut renderings = distinct(match resolved.alternatives() {
        [only] => render_one(eval, only, style, name, depth),
        several => several.iter().flat_map(|value| render_one(eval, value, style, name, depth)).collect(),
    });
    if depth > 0 && renderings.iter().any(|it| it.pattern.is_family() && it.pattern.texts().next().is_none()) {
        renderings.retain(|it| {
            !it.pattern.as_literal().is_some_and(|text| guess::is_sentinel(text) || guess::is_message(text))
        });
    }
    // Beside a placeholder, the ids that some constructions pass are only instances of it.
    let is_bare = |it: &Rendering| it.pattern.texts().next().is_none() && it.pattern.holes().next().is_some();
    if depth > 0 && was_traced && renderings.iter().any(is_bare) {
        let is_prefix =
            guess::is_config(name) || value.as_symbol().is_some_and(|symbol| guess::is_prefix(&symbol.name));
        renderings.retain(|it| {
            it.pattern.as_literal().is_none_or(|text| text.contains(':') || (is_prefix && !guess::is_queue(name)))
        });
    }
    renderings
}

fn distinct(found: Vec<Rendering>) -> Vec<Rendering> {
    if found.len() <= 1 {
        return found;
    }
    let (mut renderings, mut positions) = (Vec::<Rendering>::new(), FxHashMap::default());
    for rendering in found {
        let position = *positions.entry(rendering.pattern.identity()).or_insert(renderings.len());
        match renderings.get_mut(position) {
            // A value is a joined list only if that is all that it can be.
            Some(known) if known.pattern.holes().any(|hole| hole.nature == Nature::Joined) => *known = rendering,
            Some(_) => {}
            None => renderings.push(rendering),
        }
    }
    renderings
}

fn render_one(eval: &mut dyn Eval, value: &Value, style: Style, name: &Name, depth: usize) -> Vec<Rendering> {
    let symbol = match value {
        Value::Text(parts) if style.width == 0 && !style.other => return render_parts(eval, parts, depth),
        Value::Int(number, _) if style == Style::default() => {
            return vec![Rendering::of_text(&number.to_string(), Span::default(), None)];
        }
        Value::Symbol(symbol) => Symbol::clone(symbol),
        Value::External(path) => external_symbol(path),
        Value::Bool(_) => Symbol { nature: Nature::Finite, ..Symbol::derived("flag", [value]) },
        Value::List(items) if depth > 0 && !items.is_exact() => {
            Symbol { nature: Nature::Joined, ..Symbol::derived("items", [value]) }
        }
        other => Symbol::derived("value", [other]),
    };
    let hole = hole(&symbol, style, name);

    let shows_default = depth == 0 || (hole.nature == Nature::Config && guess::keeps_its_default(&hole.name));
    match symbol
        .default
        .as_ref()
        .filter(|default| shows_default && depth < MAX_KEY_DEPTH && kind_of(default) == Kind::Text)
    {
        Some(default) if depth > 0 => alternatives_of(eval, default, style, name, depth + 1),
        Some(default) if default.truth() == Some(true) => alternatives_of(eval, default, style, name, depth + 1),
        _ => vec![Rendering::of_hole(hole, symbol.cut)],
    }
}

fn render_parts(eval: &mut dyn Eval, parts: &[TextPart], depth: usize) -> Vec<Rendering> {
    let mut renderings = vec![Rendering::default()];
    for part in parts {
        let next = match part {
            TextPart::Literal(text, span, filling) => vec![Rendering::of_text(text, *span, filling.clone())],
            TextPart::Value(value, ..) if is_unfolded(eval, value) => return Vec::new(),
            TextPart::Value(value, ..) if renderings[0].pattern.parts().len() > MAX_KEY_PARTS => {
                return vec![Rendering::of_hole(
                    hole(&Symbol::derived("key", [value]), Style::default(), ""),
                    Some(Cause::LongText),
                )];
            }
            TextPart::Value(..) if eval.run().is_abandoned() => return Vec::new(),
            TextPart::Value(value, style, name) => {
                let found =
                    alternatives_of(eval, value, *style, name, depth + usize::from(parts.len() > 1 || depth > 0));
                // Each prefix is a key of its own. Later on, many values are one placeholder, and lose little.
                let is_prefix = renderings.len() == 1 && renderings[0].pattern.parts().is_empty() && depth == 0;
                let most = if is_prefix { MAX_ALTERNATIVES } else { MAX_PATTERNS.max(renderings.len()) };
                if found.is_empty() || found.len() * renderings.len() > most {
                    let is_loss = found.iter().any(|it| is_prefix || it.pattern.texts().any(|text| text.contains(':')));
                    let is_finite = !found.is_empty() && found.iter().all(|it| !it.pattern.is_family());
                    let nature = if is_finite { Nature::Finite } else { Nature::Varying };
                    let symbol =
                        Symbol { nature, is_wide: !found.is_empty(), ..Symbol::new(value.identity(), "value") };
                    vec![Rendering::of_hole(
                        hole(value.as_symbol().map_or(&symbol, |it| it), *style, name),
                        is_loss.then_some(Cause::Alternatives),
                    )]
                } else {
                    found.into_iter().map(|it| it.placed(name)).collect()
                }
            }
        };
        if let [only] = next.as_slice() {
            renderings.iter_mut().for_each(|start| start.push(only));
            continue;
        }
        let continued = |start| repeat_n(start, next.len()).zip(&next).map(|(start, end)| Rendering::then(start, end));
        renderings = renderings.into_iter().flat_map(continued).collect();
    }
    renderings
}

pub(super) fn hole(symbol: &Symbol, style: Style, written: &str) -> Hole {
    let is_constant_name = !written.contains(char::is_lowercase);
    let name =
        if guess::is_vague(written) && (symbol.is_named || written.is_empty()) || is_constant_name && symbol.is_named {
            &symbol.name
        } else {
            written
        };
    let name: String = name.trim_matches('_').chars().filter(|&c| c.is_alphanumeric() || c == '_').collect();
    let is_config = symbol.nature == Nature::Varying && (guess::is_config(&name) || guess::is_config(&symbol.name));
    let bytes = symbol.text_bytes().filter(|_| !style.other && (!style.hexadecimal || symbol.bytes.is_some()));
    Hole {
        name: if name.is_empty() { "value".into() } else { name.as_str().into() },
        id: symbol.id,
        nature: match symbol.nature {
            _ if is_config => Nature::Config,
            // What a caller passes as options may carry the id of its own record.
            Nature::Config if symbol.inputs != 0 && guess::is_record_id("", &name) => Nature::Varying,
            Nature::Varying if guess::is_category(&name) => Nature::Finite,
            nature => nature,
        },
        bytes: if style.width > 0 { bytes.max(Some(style.width.into())) } else { bytes },
        source: symbol.source.or((symbol.is_parameter && !guess::is_vague(&name)).then_some(Source::Callers)),
        count: symbol.count,
        is_integer: symbol.kind == Kind::Int && style == Style::default(),
        is_wide: symbol.is_wide,
        is_held: symbol.owner.is_some(),
    }
}
