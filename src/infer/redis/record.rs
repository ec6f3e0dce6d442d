//! Records a command as one access for each pattern of each of its keys.

use std::sync::Arc;

use super::render::{Rendering, render};
use super::slots::Bound;
use crate::base::source::Span;
use crate::infer::domain::{Place, Presence, TextPart, Value, hash};
use crate::infer::eval::{Depth, Eval, InContext, MakesCalls};
use crate::infer::guess;
use crate::infer::limits::MAX_SUPPLY_DEPTH;
use crate::project::comments::Directive;
use crate::redis::commands::{Effect, Flags};
use crate::redis::pattern::{Hole, Part, Pattern};
use crate::trace::{Access, Call, Cause};

pub(super) fn record(eval: &mut dyn Eval, mut call: Call, bound: &Bound, place: &Place) {
    let named = named_key(eval, place);
    let mut found = Vec::new();
    for (key, effect) in &bound.keys {
        let mut renderings = render(eval, &key.value);
        if let Some((pattern, span)) = named.as_ref().filter(|_| found.is_empty()) {
            renderings = vec![Rendering { pattern: pattern.clone(), sources: vec![*span], ..Rendering::default() }];
        }
        let is_certain = renderings.len() == 1;
        for (position, mut rendering) in renderings.into_iter().enumerate() {
            rendering.pattern = match call.command.effect {
                Effect::Glob => without_wildcards(&rendering.pattern),
                _ => rendering.pattern.with_ids_as_holes(),
            };
            if position == 0 {
                call.keys.push((rendering.pattern.clone(), matches!(key.presence, Presence::Many(_))));
            }
            found.push((key, effect.or(bound.effect).unwrap_or(call.command.effect), is_certain, rendering));
        }
    }
    let call = Arc::new(call);
    eval.recorder().is_locked |=
        call.flags.contains(Flags::NX) && call.command.name.starts_with("SET") || call.command.name == "WATCH";
    eval.observations().effective.extend(&place.functions);
    let (program, root) = (eval.program(), eval.run().stack.base());
    let route =
        place.functions.iter().map(|&function| program.outermost(function)).find(|&function| Some(function) != root);
    for (key, effect, is_certain, Rendering { pattern, template, sources, own_sources, cut }) in found {
        // A long function that gives only an id hides nothing.
        if let Some(cause) = cut.filter(|&cause| {
            !pattern.has_text() || !matches!(cause, Cause::LongHelper | Cause::Sources | Cause::Nesting)
        }) {
            eval.lose_track(call.site, cause, Vec::new());
        }
        eval.observations().routes.push(route);
        let inputs = key.value.inputs();
        // An id says no more in the caller than it does here; a whole key, or the rest of one, does.
        let may_be_text = |hole: &Hole| guess::is_vague(&hole.name) || guess::may_make_key(&hole.name) || hole.is_wide;
        if !pattern.has_text() || pattern.holes().any(|hole| !hole.is_held && may_be_text(hole)) {
            eval.note_opening(&key.value);
        }
        let anchor = if call.script.is_some() { None } else { supplier(eval, place, &sources) };
        let family_anchor = anchor
            .and_then(|anchor| if own_sources == sources { Some(anchor) } else { supplier(eval, place, &own_sources) });
        let access = Access {
            template: (template.is_filled() && template.pattern() == pattern).then(|| Arc::new(template)),
            builder: key
                .value
                .as_symbol()
                .and_then(|it| it.foreign_path())
                .filter(|path| !pattern.has_text() && guess::gives_key(path))
                .map(Into::into),
            key: pattern,
            effect,
            anchor: anchor.unwrap_or(call.site),
            family_anchor: family_anchor.unwrap_or(call.site),
            sources,
            key_span: key.span,
            is_open: inputs != 0,
            reply: key.value.taint().map(|taint| taint.call),
            is_certain,
            is_dormant: false,
            call: call.clone(),
        };
        eval.recorder().trace.accesses.push(access);
    }
}

/// The outermost call with an argument that brings fixed text to the key.
fn supplier(eval: &mut dyn Eval, place: &Place, sources: &[Span]) -> Option<Span> {
    let supplying = place
        .calls
        .iter()
        .find(|call| !sources.is_empty() && call.arguments.iter().any(|it| brings(eval, &it.value, sources, 0)));
    supplying.map(|call| call.site)
}

fn brings(eval: &mut dyn Eval, value: &Value, sources: &[Span], depth: usize) -> bool {
    let overlaps = |span: &Span| {
        sources.iter().any(|source| source.file == span.file && source.start < span.end && span.start < source.end)
    };
    let value = if depth == 0 { eval.resolve(Depth::Fields, value) } else { value.clone() };
    depth < MAX_SUPPLY_DEPTH
        && value.alternatives().iter().any(|value| match value {
            Value::Text(parts) => parts.iter().any(|part| match part {
                TextPart::Literal(_, span, _) => overlaps(span),
                TextPart::Value(inner, ..) => brings(eval, inner, sources, depth + 1),
            }),
            Value::List(items) | Value::Map(items) => items
                .snapshot()
                .iter()
                .any(|it| brings(eval, &it.key, sources, depth + 1) || brings(eval, &it.value, sources, depth + 1)),
            Value::Object(object) => {
                eval.recorder().rendered.iter().any(|(id, span)| *id == object.id && overlaps(span))
            }
            _ => false,
        })
}

/// The pattern that a `keylint: key[...]` comment gives to this call or to one that leads here, the outermost first.
fn named_key(eval: &dyn Eval, place: &Place) -> Option<(Pattern, Span)> {
    let sites = place.calls.iter().map(|call| call.site).chain([place.site]);
    let (mut pattern, span) = sites.into_iter().find_map(|site| {
        eval.program().comments_on(site).into_iter().find_map(|comment| {
            if let Directive::Key(pattern) = comment.directive { Some((pattern, comment.span)) } else { None }
        })
    })?;
    // Within one trace, placeholders of one name are one value.
    pattern.holes_mut().for_each(|hole| hole.id = hash(&hole.name));
    Some((pattern, span))
}

/// A glob as a pattern, in which each wildcard is a placeholder that may hold anything.
fn without_wildcards(glob: &Pattern) -> Pattern {
    let mut pattern = Pattern::default();
    for part in glob.parts() {
        let Part::Text(text) = part else {
            pattern.push(part);
            continue;
        };
        for (position, piece) in text.split(['*', '?']).enumerate() {
            if position > 0 {
                pattern.push_hole(Hole { is_wide: true, ..Hole::named("*") });
            }
            pattern.push_text(piece);
        }
    }
    pattern
}
