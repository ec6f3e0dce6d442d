//! Sends the commands by which a library makes one family of keys.

use std::mem::take;
use std::sync::Arc;

use super::places::{self, Place};
use super::settings::{Given, Reader, is_one_of, spelling, usual};
use crate::base::source::Span;
use crate::base::wording::duration;
use crate::infer::domain::{Argument, Symbol, TextPart, Value, arithmetic, external_symbol};
use crate::infer::eval::{Eval, InContext, MakesCalls, MakesValues};
use crate::infer::guess;
use crate::infer::redis::{self, LibraryWrite};
use crate::infer::state::Mode;
use crate::ir::Operator;
use crate::libraries::{Family, Level, Model, Setting, TtlUnit};
use crate::redis::commands::TtlForm;
use crate::redis::pattern::{Nature, Part, Pattern};
use crate::trace::{LibraryFault, Trace};

/// A default TTL from here on is worth a note.
const LONG_SECONDS: i64 = 90 * 86_400;
/// As [`guess::stage_of`] numbers it.
const OTHER_STAGE: u8 = 2;

pub(super) enum Outcome {
    Written(Arc<Trace>, Option<LibraryFault>),
    /// Whether its store is Redis is not known.
    Unsure,
    Absent,
}

pub(super) fn write<'p>(reader: &mut Reader<'_, 'p>, family: &'static Family, place: &Place<'p>) -> Outcome {
    let model = reader.model;
    let store = family.store.as_ref().map(|name| reader.get(name, place));
    match store.as_ref().map_or(Some(true), |it| is_redis(&it.value).or(reader.is_named_for_redis(it).then_some(true)))
    {
        Some(false) => return Outcome::Absent,
        _ if !reader.holds(&family.when, place) => return Outcome::Absent,
        None => return Outcome::Unsure,
        Some(true) => {}
    }
    let ttl = family.ttl.as_ref().map(|name| (&model.settings[name], reader.get(name, place)));
    if ttl.as_ref().is_some_and(|(setting, given)| is_one_of(&given.value, &setting.at_once)) {
        return Outcome::Absent;
    }
    let cause = family.blame.as_ref().map_or_else(|| ttl.as_ref()?.1.span, |name| reader.get(name, place).span);
    let ttl = ttl.filter(|(setting, given)| !is_one_of(&given.value, &setting.forever));
    let pattern = Pattern::parse(&family.pattern).unwrap_or_default();
    let settings: Vec<_> = pattern
        .holes()
        .map(|hole| {
            model.settings.get(hole.name.as_str()).map(|setting| (setting, reader.get(&hole.name, place).value))
        })
        .collect();
    let server = family.client.as_ref().map(|name| reader.get(name, place).value).or(store.map(|it| it.value));
    let subject = (place.span, &family.pattern, &family.ttl);
    let (trace, _) = reader.engine.separately(subject, place.item, Mode::Record, |engine| {
        let write = LibraryWrite {
            title: &model.title,
            family,
            key: key_of(engine, model, &pattern, settings, place.span),
            server: server.unwrap_or_default(),
            ttl: ttl.as_ref().map(|(setting, given)| ttl_of(setting, given, place.span)),
            site: place.span,
        };
        redis::send_for_library(engine, write);
        take(&mut engine.recorder().trace)
    });
    let fault = fault(reader, family, ttl.map(|(_, given)| given), (cause.unwrap_or(place.span), place.span), &trace);
    Outcome::Written(Arc::new(trace), fault)
}

/// None if it is not known.
fn is_redis(server: &Value) -> Option<bool> {
    let words = spelling(server).to_lowercase();
    let names_it = guess::mentions_redis(&words) || ["valkey", "sentinel:"].iter().any(|it| words.contains(it));
    let is_other = |value: &Value| {
        let is_class = matches!(value, Value::External(path) if !path.contains("settings"));
        usual(value).is_constant() || is_class || spelling(value).contains("://")
    };
    match () {
        () if names_it || server.holds_client() => Some(true),
        () => server.alternatives().iter().all(is_other).then_some(false),
    }
}

fn key_of(
    eval: &mut dyn Eval,
    model: &Model,
    pattern: &Pattern,
    settings: Vec<Option<(&Setting, Value)>>,
    site: Span,
) -> Value {
    let (mut settings, mut parts) = (settings.into_iter(), Vec::new());
    for part in pattern.parts() {
        parts.push(match part {
            Part::Text(text) => TextPart::literal(text.as_str(), site),
            Part::Hole(hole) => TextPart::plain(match settings.next().flatten() {
                Some((setting, value)) => as_written(eval, &hole.name, setting, &value),
                None => own_placeholder(eval, model, &hole.name),
            }),
        });
    }
    eval.concatenate(parts)
}

fn own_placeholder(eval: &mut dyn Eval, model: &Model, name: &str) -> Value {
    let bytes = model.ids.get(name).copied();
    let nature = match bytes {
        _ if model.few.iter().any(|it| it == name) => Nature::Finite,
        Some(_) => Nature::Random,
        None => Nature::Varying,
    };
    // What the library is handed, such as an address or a function's arguments, may hold any separator.
    Symbol { nature, bytes, is_named: true, is_wide: bytes.is_none(), ..eval.fresh(name) }.into()
}

/// A setting as the library puts it into a key.
fn as_written(eval: &mut dyn Eval, name: &str, setting: &Setting, value: &Value) -> Value {
    let mut one = |value: &Value| {
        let Some(text) = usual(value).as_literal() else {
            // One that has a default is fixed for a deployment. Any other is the caller's own id.
            let own = match value {
                Value::External(path) => external_symbol(path).into(),
                Value::Text(_) | Value::Int(..) => value.clone(),
                Value::Function(_) if setting.default.is_none() => {
                    let id = Symbol { nature: Nature::Random, is_named: true, ..eval.fresh("id") };
                    eval.call_with(value, [id.into()], Span::default())
                }
                Value::Symbol(_) if setting.default.is_none() => value.clone(),
                _ if setting.default.is_none() => Symbol { is_named: true, ..eval.fresh(name) }.into(),
                _ => Symbol { nature: Nature::Config, is_named: true, ..eval.fresh(name) }.into(),
            };
            let ending = setting.ending.as_ref().map(|it| TextPart::literal(&it[..1], Span::default()));
            return eval.concatenate([TextPart::plain(own)].into_iter().chain(ending));
        };
        let mut text: String =
            text.chars().filter(|&c| !setting.is_stripped || c.is_ascii_alphanumeric() || c == '_').collect();
        if let Some(ending) =
            setting.ending.as_ref().filter(|it| !text.is_empty() && !text.ends_with(|c| it.contains(c)))
        {
            text += &ending[..1];
        }
        if usual(value).as_literal().as_deref() == Some(&text) {
            usual(value).clone()
        } else {
            Value::text(&text, Span::default())
        }
    };
    match value.present() {
        Value::Never => one(&setting
            .default
            .as_ref()
            .and_then(toml::Value::as_str)
            .map_or(Value::None, |it| Value::text(it, Span::default()))),
        present => Value::any_of(present.alternatives().iter().map(one).collect::<Vec<_>>()),
    }
}

fn ttl_of(setting: &Setting, given: &Given, site: Span) -> (Argument, TtlForm) {
    let one = |value: &Value| match setting.unit {
        _ if is_one_of(value, &setting.forever) => Value::None,
        TtlUnit::Minutes => arithmetic(Operator::Multiply, value, &Value::int(60)),
        _ => value.clone(),
    };
    let form = if setting.unit == TtlUnit::Milliseconds { TtlForm::Millis } else { TtlForm::Seconds };
    let value = Value::any_of(given.value.alternatives().iter().map(one));
    (Argument::new(value, given.span.unwrap_or(site)), form)
}

fn fault(
    reader: &Reader,
    family: &Family,
    ttl: Option<Given>,
    (cause, site): (Span, Span),
    trace: &Trace,
) -> Option<LibraryFault> {
    let (help, key) = (family.advice.clone()?, &trace.accesses.first()?.key);
    let (program, title) = (reader.engine.program(), &reader.model.title);
    let message = match &ttl {
        None if key.is_family() => format!("{title} keeps each `{key}` for ever"),
        None => format!("{title} adds to `{key}`, and nothing removes what it adds"),
        Some(given) => {
            let seconds = given.value.as_int().filter(|&it| given.span.is_none() && it >= LONG_SECONDS)?;
            format!("by default, {title} can keep each `{key}` for {}", duration(seconds as u64 * 1000))
        }
    };
    let item = program.items_at(cause.file, [cause.start as usize]).first().copied();
    let is_for_development = item.is_some_and(|item| places::stage_of(program, item) == OTHER_STAGE);
    let is_minor = ttl.is_some() || family.level == Level::Info || is_for_development;
    Some(LibraryFault { span: cause, write: Some((site, key.identity())), message, help, is_minor })
}
