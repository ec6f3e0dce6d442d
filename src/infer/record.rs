//! Records a command as accesses, and makes up its reply.

use std::rc::Rc;
use std::sync::Arc;

use super::calls::Site;
use super::client::Client;
use super::machine::{CallRecord, Machine};
use super::render::Rendering;
use super::slots::Bound;
use super::symbol::Symbol;
use super::value::{Argument, ItemId, Presence, TextPart, Value, agreed};
use super::{Access, Call, Datum, Field, GivenTtl, Guard, Kind, Syntax, Taint, Ttl, Unit, foreign, naming, numbers};
use crate::base::source::Span;
use crate::base::words;
use crate::base::{Language, Name};
use crate::redis::commands::{Command, Effect, Flags, TtlForm};
use crate::redis::pattern::{Hole, Part, Pattern};

/// A root with more accesses than this records no more.
const MAX_ACCESSES: usize = 20_000;

/// Where a command is sent from.
#[derive(Clone)]
pub(super) struct Place {
    pub site: Span,
    pub syntax: Option<Syntax>,
    pub calls: Vec<Rc<CallRecord>>,
    pub functions: Vec<ItemId>,
    pub guards: Vec<Guard>,
}

impl Machine<'_> {
    pub fn place(&self, site: &Site, arguments: Option<&[Argument]>) -> Place {
        let is_plain = |arguments: &&[Argument]| {
            arguments.windows(2).all(|pair| pair[0].span != pair[1].span)
                && arguments.iter().all(|it| it.presence == Presence::Once)
        };
        let written = |arguments: &[Argument]| {
            arguments.iter().map(|argument| (argument.keyword.clone(), argument.span)).collect()
        };
        Place {
            site: site.span(),
            syntax: arguments
                .filter(is_plain)
                .filter(|_| site.name != site.whole)
                .map(|it| Syntax { whole: site.whole, arguments: written(it) }),
            calls: self.run.frames.iter().filter_map(|frame| frame.call.clone()).collect(),
            functions: self.run.frames.iter().filter_map(|frame| frame.function).collect(),
            guards: self.run.guards.clone(),
        }
    }

    pub fn send(
        &mut self,
        client: &Rc<Client>,
        command: &'static Command,
        spelling: Name,
        mut bound: Bound,
        place: &Place,
    ) -> Value {
        if let Some(cache) = &client.cache {
            self.apply_cache(cache, command, &mut bound, place.site);
        }
        if command.effect == Effect::Glob && bound.keys.is_empty() {
            bound.keys.push((Argument::word("*", place.site), None));
        }
        let order = self.run.calls;
        // Iterators such as `scan_iter` give keys; one page of a scan comes with its cursor.
        let has_cursor = matches!(spelling.as_str(), "SCAN" | "scan_page")
            || (spelling == "scan" && self.language() == Language::Python);
        if !self.run.is_muted && self.run.trace.accesses.len() < MAX_ACCESSES {
            self.run.calls += 1;
            let scripts = bound.script.as_ref().and_then(|script| self.scripts_in(script, 0));
            let call = self.describe(client, command, spelling, &bound, place, scripts.is_some());
            self.record(Call { order, ..call }, &bound, place);
            if let Some(scripts) = scripts {
                self.run_scripts(scripts, client, &bound, place.site);
            }
        }
        match (command.effect, bound.keys.first()) {
            (Effect::Glob, Some((glob, _))) => self.matching_keys(&glob.value, has_cursor, order),
            _ => self.reply(order).into(),
        }
    }

    pub fn reply(&mut self, call: u32) -> Symbol {
        let taint = (!self.run.is_muted).then_some(Taint { call, is_parsed: false, is_changed: false });
        Symbol { taint, is_wide: true, ..self.fresh("reply") }
    }

    /// The keys that KEYS or SCAN gives: the glob, with a placeholder for each wildcard.
    fn matching_keys(&mut self, glob: &Value, has_cursor: bool, call: u32) -> Value {
        let glob = self.resolve(glob);
        // What follows `queue:` is a queue's name, and so a setting.
        let stem = glob.as_literal().map(|glob| Name::from(words::last_word(glob.trim_end_matches([':', '*']))));
        let name = stem.filter(|stem| naming::is_config(stem)).unwrap_or("id".into());
        let rest = Value::from(Symbol { name, is_named: true, ..self.reply(call) });
        let key = Value::any_of(
            glob.alternatives()
                .iter()
                .map(|glob| match glob {
                    Value::Text(_) => self
                        .text_method(
                            glob,
                            "replace",
                            &[Argument::word("*", Span::default()), Argument::new(rest.clone(), Span::default())],
                        )
                        .unwrap_or_default(),
                    _ => rest.clone(),
                })
                .collect::<Vec<_>>(),
        );
        let keys = self.many(key);
        if has_cursor {
            let cursor = self.reply(call).into();
            return self.list([cursor, keys]);
        }
        keys
    }

    fn describe(
        &mut self,
        client: &Client,
        command: &'static Command,
        spelling: Name,
        bound: &Bound,
        place: &Place,
        is_followed: bool,
    ) -> Call {
        let mut fields = Vec::new();
        for (name, value) in &bound.fields {
            let value = value.as_ref().map(|value| self.stored(value, command));
            fields.extend(self.render(&name.value).into_iter().map(|it| Field {
                name: it.pattern,
                value: value.clone(),
                is_optional: name.presence == Presence::Maybe,
            }));
        }
        let mut values: Vec<_> = bound.values.iter().map(|value| self.stored(value, command)).collect();
        if command.is_counter() && values.is_empty() && fields.is_empty() {
            values.push(Datum { kind: Kind::Int, varies: true, ..Datum::default() });
        }
        let mut flags = bound.flags.difference(Flags::WHOLE);
        flags.set(Flags::WHOLE, bound.takes_whole_range(command));
        flags.set(Flags::NX, flags.contains(Flags::NX) || command.name.ends_with("NX"));
        self.run.is_open |= bound.ttl.as_ref().is_some_and(|(ttl, _)| ttl.value.is_input());
        Call {
            order: 0,
            command,
            library: client.library,
            spelling,
            site: place.site,
            syntax: place.syntax.clone(),
            via: place
                .calls
                .iter()
                .map(|call| call.site)
                .chain(self.run.script.as_ref().map(|script| script.site))
                .collect(),
            guards: place.guards.clone(),
            flags,
            ttl: bound.ttl.as_ref().map_or(Ttl::None, |(ttl, form)| self.ttl(ttl, *form, command)),
            fields,
            values,
            keys: Vec::new(),
            database: client.database.clone(),
            is_clustered: client.is_clustered,
            batch: client.batch.as_ref().map(|batch| batch.get()),
            script: self.run.script.as_ref().map(|script| script.site),
            is_followed,
            is_locked: self.run.is_locked,
            function: place.functions.last().map(|&function| self.item(function).span),
            class: place.functions.last().and_then(|&function| self.class_and_base(function)),
        }
    }

    fn class_and_base(&mut self, function: ItemId) -> Option<(Span, Span)> {
        let class = self.extended(self.owner(function)?)?;
        // A mixin belongs to the family that it is mixed into.
        let is_python = self.module(class).language == Language::Python;
        let member = if is_python { *self.family(class).last()? } else { class };
        let base = *self.lineage(member).classes.last()?;
        Some((self.item(class).span, self.item(base).span))
    }

    fn stored(&mut self, argument: &Argument, command: &Command) -> Datum {
        // A key that is kept in another key is usually cleaned up through that one.
        let is_key =
            |value: &Value| matches!(value, Value::Text(parts) if foreign::may_be_key(parts) && parts.len() > 1);
        let value = self.peek(&argument.value);
        self.run.escapes.extend(value.alternatives().iter().filter(|it| is_key(it)).cloned());
        let datum = self.datum(&argument.value);
        match command.is_counter() {
            true => Datum {
                kind: if command.name.ends_with("FLOAT") { Kind::Float } else { Kind::Int },
                varies: true,
                ..Datum::default()
            },
            false => datum,
        }
    }

    fn ttl(&mut self, argument: &Argument, form: TtlForm, command: &Command) -> Ttl {
        let value = self.resolve_number(&argument.value);
        let present = value.present();
        let number_of = |value: &Value| value.as_int().or_else(|| value.as_literal()?.parse().ok());
        let is_forever = command.name == "RESTORE" && number_of(&present) == Some(0);
        if matches!(present, Value::Never) || is_forever {
            return if value.alternatives().iter().any(|it| matches!(it, Value::Omitted)) {
                Ttl::Omitted
            } else {
                Ttl::None
            };
        }
        let number = agreed(present.alternatives().iter().map(number_of));
        let usual = present
            .alternatives()
            .iter()
            .filter_map(|it| number_of(it).or_else(|| number_of(it.as_symbol()?.default.as_ref()?)))
            .max();
        let unit = match numbers::unit_of(&present) {
            Unit::Unknown
                if form == TtlForm::Seconds && present.as_symbol().is_some_and(|it| naming::is_deadline(it)) =>
            {
                Unit::AtSeconds
            }
            unit => unit,
        };
        let millis = usual.and_then(|usual| u64::try_from(usual).ok()).and_then(|usual| match form {
            _ if unit == Unit::Duration => Some(usual),
            TtlForm::Seconds => usual.checked_mul(1000),
            TtlForm::Millis => Some(usual),
            TtlForm::AtSeconds | TtlForm::AtMillis => None,
        });
        let is_optional = argument.presence != Presence::Once || value.alternatives().iter().any(Value::is_absent);
        Ttl::Given(GivenTtl {
            form,
            unit,
            number,
            millis,
            id: argument.value.identity(),
            is_optional,
            span: argument.span,
        })
    }

    fn record(&mut self, mut call: Call, bound: &Bound, place: &Place) {
        let named = self.named_key(place);
        let mut found = Vec::new();
        for (key, effect) in &bound.keys {
            let mut renderings = self.render(&key.value);
            if let Some((pattern, span)) = named.as_ref().filter(|_| found.is_empty()) {
                renderings = vec![Rendering { pattern: pattern.clone(), sources: vec![*span] }];
            }
            let is_certain = renderings.len() == 1;
            for (position, mut rendering) in renderings.into_iter().enumerate() {
                rendering.pattern = match call.command.effect {
                    Effect::Glob => without_wildcards(&rendering.pattern),
                    _ => rendering.pattern.with_ids_as_holes(),
                };
                call.keys.extend(
                    (position == 0).then(|| (rendering.pattern.clone(), matches!(key.presence, Presence::Many(_)))),
                );
                found.push((key, effect.unwrap_or(call.command.effect), is_certain, rendering));
            }
        }
        let call = Arc::new(call);
        self.run.is_locked |=
            call.flags.contains(Flags::NX) && call.command.name.starts_with("SET") || call.command.name == "WATCH";
        self.run.effective.extend(&place.functions);
        for (key, effect, is_certain, Rendering { pattern, sources }) in found {
            let is_open = key.value.is_input();
            // An id says no more in the caller than it does here; a whole key, or the rest of one, does.
            let may_be_text =
                |hole: &Hole| naming::is_vague(&hole.name) || naming::may_make_key(&hole.name) || hole.is_wide;
            self.run.is_open |=
                is_open && (!pattern.has_text() || pattern.holes().any(|hole| !hole.is_held && may_be_text(hole)));
            let anchor = if call.script.is_some() { None } else { self.supplier(place, &sources) };
            let access = Access {
                key: pattern,
                effect,
                anchor: anchor.unwrap_or(call.site),
                sources,
                key_span: key.span,
                is_open,
                reply: key.value.taint().map(|taint| taint.call),
                is_certain,
                is_dormant: false,
                call: call.clone(),
            };
            self.run.trace.accesses.push(access);
        }
    }

    /// The outermost call with an argument that brings fixed text to the key.
    fn supplier(&mut self, place: &Place, sources: &[Span]) -> Option<Span> {
        let supplying = place
            .calls
            .iter()
            .find(|call| !sources.is_empty() && call.arguments.iter().any(|it| self.brings(&it.value, sources, 0)));
        supplying.map(|call| call.site)
    }

    fn brings(&mut self, value: &Value, sources: &[Span], depth: usize) -> bool {
        let overlaps = |span: &Span| {
            sources.iter().any(|source| source.file == span.file && source.start < span.end && span.start < source.end)
        };
        let value = if depth == 0 { self.peek(value) } else { value.clone() };
        depth < 4
            && value.alternatives().iter().any(|value| match value {
                Value::Text(parts) => parts.iter().any(|part| match part {
                    TextPart::Literal(_, span) => overlaps(span),
                    TextPart::Value(inner, ..) => self.brings(inner, sources, depth + 1),
                }),
                Value::List(items) | Value::Map(items) => items
                    .snapshot()
                    .iter()
                    .any(|it| self.brings(&it.key, sources, depth + 1) || self.brings(&it.value, sources, depth + 1)),
                Value::Object(object) => self.run.rendered.iter().any(|(id, span)| *id == object.id && overlaps(span)),
                _ => false,
            })
    }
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
