//! Describes a command: its fields, its values and its TTL.

use std::cell::RefCell;

use super::render::hole;
use super::render::render;
use super::slots::Bound;
use crate::base::Name;
use crate::base::source::Span;
use crate::index::Program;
use crate::infer::domain::{
    Argument, Client, Place, Presence, TextPart, Value, agreed, is_composed, is_deadline, kind_of, may_be_key,
    text_bytes, unit_of,
};
use crate::infer::eval::{Depth, Eval, InContext, MakesCalls};
use crate::infer::guess;
use crate::infer::limits::MAX_LITERAL_BYTES;
use crate::infer::limits::{MAX_VALUE_PARTS, SHALLOW_DEPTH};
use crate::ir::ItemId;
use crate::ir::Style;
use crate::redis::commands::{Command, Flags, TtlForm};
use crate::redis::pattern::Hole;
use crate::redis::pattern::Nature;
use crate::trace::{Call, Cause, Datum, Field, GivenTtl, Kind, Syntax, Ttl, Unit};

pub(super) fn describe(
    eval: &mut dyn Eval,
    client: &Client,
    command: &'static Command,
    spelling: Name,
    bound: &Bound,
    place: &Place,
    is_followed: bool,
) -> Call {
    let mut fields = Vec::new();
    for (name, value) in &bound.fields {
        let value = value.as_ref().map(|value| stored_datum(eval, value, command));
        let mut names = render(eval, &name.value);
        // Beside a run-time name, a fixed one is only what stands in for it when it is missing.
        if names.iter().any(|it| !it.pattern.has_text()) && names.len() == 2 {
            names.retain(|it| it.pattern.as_literal().is_none());
        }
        fields.extend(names.into_iter().map(|it| Field {
            name: it.pattern,
            value: value.clone(),
            is_optional: name.presence == Presence::Maybe,
        }));
    }
    let mut values: Vec<_> = bound.values.iter().map(|value| stored_datum(eval, value, command)).collect();
    if command.is_counter() && values.is_empty() && fields.is_empty() {
        values.push(Datum { kind: Kind::Int, varies: true, ..Datum::default() });
    }
    let mut flags = bound.flags.difference(Flags::WHOLE);
    flags.set(Flags::WHOLE, bound.takes_whole_range(command));
    flags.set(Flags::NX, flags.contains(Flags::NX) || command.name.ends_with("NX"));
    bound.ttl.iter().for_each(|(ttl, _)| eval.note_opening(&ttl.value));
    let elements = || bound.values.iter().chain(bound.fields.iter().map(|(name, _)| name));
    Call {
        order: 0,
        command,
        library: client.library,
        model: None,
        spelling,
        site: place.site,
        syntax: place.syntax.clone().map(|it| Syntax { is_on_client: it.is_on_client && !client.is_uncertain, ..it }),
        via: place
            .calls
            .iter()
            .map(|call| call.site)
            .chain(eval.run().recorder.script.as_ref().map(|script| script.site))
            .collect(),
        guards: place.guards.clone(),
        flags,
        ttl: bound.ttl.as_ref().map_or(Ttl::None, |(ttl, form)| ttl_of(eval, ttl, *form, command)),
        fields,
        values,
        takes_several: elements().nth(1).is_some() && elements().all(|it| it.presence == Presence::Once)
            || elements().any(|it| matches!(it.presence, Presence::Many(_))),
        keys: Vec::new(),
        database: client.database.clone(),
        address: client.address,
        topology: client.topology,
        batch: client.batch.as_ref().map(|batch| batch.get()),
        script: eval.run().recorder.script.as_ref().map(|script| script.site),
        is_followed,
        is_locked: eval.recorder().is_locked,
        function: place.functions.last().map(|&function| eval.program().item(function).span),
        class: place
            .functions
            .last()
            .and_then(|&function| among_twins(eval.program(), function).or_else(|| eval.class_and_base(function))),
    }
}

/// A function and its scope, if that has another of the same name. A build then has only one of them.
fn among_twins(program: &Program, function: ItemId) -> Option<(Span, Span)> {
    let (own, scope) = (program.item(function), program.parent(function));
    let has_twin = || {
        program.children(scope).any(|(other, item)| other != function && item.name == own.name && item.kind == own.kind)
    };
    (!program.semantics_of(function).is_lowered_lazily && has_twin()).then(|| (own.span, program.item(scope).span))
}

fn stored_datum(eval: &mut dyn Eval, argument: &Argument, command: &Command) -> Datum {
    // A key that is kept in another key is usually cleaned up through that one.
    let is_key = |value: &Value| matches!(value, Value::Text(parts) if may_be_key(parts) && is_composed(parts));
    let value = eval.resolve(Depth::Fields, &argument.value);
    eval.lose_track(
        argument.span,
        Cause::StoredKey,
        value.alternatives().iter().filter(|it| is_key(it)).cloned().collect(),
    );
    let datum = datum_of(eval, &argument.value);
    match command.is_counter() {
        true => Datum {
            kind: if command.name.ends_with("FLOAT") { Kind::Float } else { Kind::Int },
            varies: true,
            ..Datum::default()
        },
        false => datum,
    }
}

fn ttl_of(eval: &mut dyn Eval, argument: &Argument, form: TtlForm, command: &Command) -> Ttl {
    let value = eval.resolve(Depth::Number, &argument.value);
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
    let unit = match unit_of(&present) {
        Unit::Unknown if form == TtlForm::Seconds && present.as_symbol().is_some_and(|it| is_deadline(it)) => {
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
    let is_setting = matches!(present, Value::External(_)) || present.nature() == Some(Nature::Config);
    let (id, is_text) = (argument.value.identity(), present.as_literal().is_some());
    Ttl::Given(GivenTtl { form, unit, number, millis, id, is_text, is_setting, is_optional, span: argument.span })
}

fn datum_of(eval: &mut dyn Eval, value: &Value) -> Datum {
    let value = eval.resolve(Depth::Fields, value).present();
    let literal = value.as_literal().or_else(|| value.as_int().map(|number| number.to_string().into()));
    let formats = value.alternatives().iter().map(|it| it.as_symbol().and_then(|symbol| symbol.format));
    // A script's argument at a place that is not known may be any of them, and so is no evidence of a document.
    let is_any_argument = eval.run().recorder.script.is_some() && formats.clone().any(|format| format.is_none());
    let formats = formats.filter(|_| !is_any_argument);
    let is_setting =
        value.as_symbol().is_some_and(|symbol| guess::is_config(&symbol.name) || guess::is_category(&symbol.name));
    let nature = if is_setting { Some(Nature::Config) } else { value.nature() };
    Datum {
        bytes: value
            .alternatives()
            .iter()
            .map(text_bytes)
            .collect::<Option<Vec<_>>>()
            .and_then(|sizes| sizes.into_iter().max()),
        kind: agreed(value.alternatives().iter().map(|it| Some(stored_kind(it)))).unwrap_or_default(),
        format: formats.flatten().next().or_else(|| literal.as_deref().filter(|text| is_json(text)).map(|_| "JSON")),
        is_flag_word: literal.as_deref().is_some_and(guess::is_flag),
        literal: literal.filter(|text| text.len() <= MAX_LITERAL_BYTES),
        varies: nature.is_some_and(|nature| !matches!(nature, Nature::Config | Nature::Finite | Nature::Bucket)),
        parts: parts_of(eval, &value),
        taint: value.taint(),
    }
}

fn parts_of(eval: &dyn Eval, value: &Value) -> Vec<Hole> {
    let parts = RefCell::new(Vec::new());
    value.find(SHALLOW_DEPTH, &|part| {
        let part = match part {
            Value::Symbol(symbol) => hole(symbol, Style::default(), ""),
            Value::Object(object) => Hole::named(&guess::noun_of(&eval.program().item(object.class).name)),
            _ => return None,
        };
        parts.borrow_mut().push(part);
        (parts.borrow().len() >= MAX_VALUE_PARTS).then_some(())
    });
    parts.into_inner()
}

/// The server stores text that spells an integer as that integer.
fn stored_kind(value: &Value) -> Kind {
    match value {
        Value::Text(parts) => match (&**parts, value.as_literal()) {
            (_, Some(text)) if text.parse::<i64>().is_ok_and(|number| number.to_string() == text) => Kind::Int,
            (_, Some(text)) if text.contains('.') && text.parse::<f64>().is_ok() => Kind::Float,
            ([TextPart::Value(inner, style, _)], _) if *style == Style::default() => kind_of(inner),
            _ => Kind::Text,
        },
        other => kind_of(other),
    }
}

fn is_json(text: &str) -> bool {
    text.len() > 2 && text.starts_with(['{', '[']) && serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok()
}
