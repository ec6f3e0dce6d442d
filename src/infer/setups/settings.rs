//! The values that a project gives to a model's settings.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::places::{self, Place};
use crate::base::source::Span;
use crate::infer::domain::{Symbol, TextPart, Value, hash};
use crate::infer::eval::InContext;
use crate::infer::guess;
use crate::infer::interp::Engine;
use crate::ir::{Call, Expr, ItemId, Node, Passing};
use crate::libraries::{Model, Setting, Special};
use crate::redis::pattern::{Part, Pattern};

pub(super) struct Reader<'e, 'p> {
    pub engine: &'e mut dyn Engine<'p>,
    pub model: &'static Model,
    places: FxHashMap<&'static str, Vec<Rc<Place<'p>>>>,
    values: FxHashMap<Span, Value>,
    /// The expressions that have a name or a text with "redis" in it.
    named_for_redis: FxHashSet<Span>,
}

#[derive(Clone)]
pub(super) struct Given {
    /// `Never` if it is not given and has no default.
    pub value: Value,
    /// Where the project gives it.
    pub span: Option<Span>,
}

impl<'e, 'p> Reader<'e, 'p> {
    pub fn new(engine: &'e mut dyn Engine<'p>, model: &'static Model) -> Self {
        Self {
            engine,
            model,
            places: FxHashMap::default(),
            values: FxHashMap::default(),
            named_for_redis: FxHashSet::default(),
        }
    }

    pub fn places(&mut self, groups: &'static [String]) -> Vec<Rc<Place<'p>>> {
        groups.iter().flat_map(|group| self.places_of(group)).collect()
    }

    fn places_of(&mut self, group: &'static str) -> Vec<Rc<Place<'p>>> {
        let Self { engine, model, places, .. } = self;
        let find = || {
            let found: Vec<_> = match model.calls.get(group) {
                Some(paths) => paths.iter().flat_map(|path| places::calls(*engine, group, path)).collect(),
                None => Vec::from_iter(places::setting(*engine, group, None).last().map(|&(item, expr)| Place {
                    group,
                    path: group,
                    item,
                    span: expr.span,
                    call: None,
                    chained: Vec::new(),
                    is_decorator: false,
                })),
            };
            found.into_iter().map(Rc::new).collect()
        };
        places.entry(group).or_insert_with(find).clone()
    }

    /// Whether all of a model's tests hold. A value that is not known counts as given, and as having no given text.
    pub fn holds(&mut self, tests: &[String], place: &Place<'p>) -> bool {
        tests.iter().all(|test| {
            let (test, expected) = test.strip_prefix('!').map_or((test.as_str(), true), |test| (test, false));
            let (name, text) = test.split_once('~').map_or((test, None), |(name, text)| (name, Some(text)));
            let value = self.get(name, place).value;
            let fits = |value: &Value| match text {
                Some(text) => spelling(value).to_lowercase().contains(text),
                None => usual(value).truth() != Some(false),
            };
            value.alternatives().iter().any(fits) == expected
        })
    }

    /// As in `setting("redis_uri")`, whose value is not known.
    pub fn is_named_for_redis(&self, given: &Given) -> bool {
        given.span.is_some_and(|span| self.named_for_redis.contains(&span))
    }

    pub fn get(&mut self, name: &str, place: &Place<'p>) -> Given {
        let setting: &'static Setting = &self.model.settings[name];
        let given = setting.from.iter().find_map(|source| {
            self.read(source, setting, place).filter(|given| !is_one_of(&given.value, &setting.unset))
        });
        given.unwrap_or_else(|| Given { value: default_of(name, setting), span: None })
    }

    /// A source is `call:argument` or the name of a setting, and then any keys to look up in it, each after a `/`.
    fn read(&mut self, source: &'static str, setting: &Setting, place: &Place<'p>) -> Option<Given> {
        let mut steps = source.split('/');
        let start = steps.next()?;
        let given = match start.split_once(':') {
            Some((call, argument)) => self.argument_of_any(call, argument, setting, place)?,
            None => {
                let name = self.filled(start, place)?;
                let written = places::setting(self.engine, &name, Some(place.item.file));
                let values: Vec<_> = written.iter().map(|&(item, expr)| self.value(item, expr)).collect();
                Given { value: Value::any_of(values), span: Some(written.last()?.1.span) }
            }
        };
        steps.try_fold(given, |given, step| {
            let key = self.filled(step, place)?;
            self.entry(&given, &key)
        })
    }

    /// A text with the values of settings in its placeholders. None unless they are all known.
    fn filled(&mut self, text: &str, place: &Place<'p>) -> Option<String> {
        let pattern = Pattern::parse(text).ok()?;
        let parts = pattern.parts().iter().map(|part| match part {
            Part::Text(text) => Some(text.clone()),
            Part::Hole(hole) => usual(&self.get(&hole.name, place).value).as_literal().map(String::from),
        });
        parts.collect()
    }

    /// The place's own argument if it is such a call, and otherwise what all such calls give.
    fn argument_of_any(
        &mut self,
        call: &'static str,
        argument: &str,
        setting: &Setting,
        place: &Place<'p>,
    ) -> Option<Given> {
        let (group, method) = call.split_once('.').map_or((call, None), |(group, method)| (group, Some(method)));
        if place.group == group {
            return self.argument(place, method, argument);
        }
        let mut others = self.places_of(group);
        if !setting.is_unanimous
            && others.iter().any(|it| it.item.file == place.item.file)
            && self.model.setup.iter().any(|it| it == group)
        {
            others.retain(|it| it.item.file == place.item.file);
        }
        let given: Vec<_> = others.iter().filter_map(|other| self.argument(other, method, argument)).collect();
        if setting.is_unanimous && (given.len() < others.len() || given.iter().any(|it| it.value.truth() != Some(true)))
        {
            return None;
        }
        Some(Given { span: given.first()?.span, value: Value::any_of(given.into_iter().map(|it| it.value)) })
    }

    fn argument(&mut self, place: &Place<'p>, method: Option<&str>, argument: &str) -> Option<Given> {
        let is_method = |call: &&Call| call.callee.last_name().map(|name| name.as_str()) == method;
        let call = if method.is_some() { Some(place.chained.iter().copied().find(is_method)?) } else { place.call };
        let function = self.engine.program().item(place.item).name.clone();
        let fact = |value: Value| Some(Given { value, span: Some(place.span) });
        match argument {
            "<path>" => fact(Value::text(place.path, place.span)),
            "<function>" if place.is_decorator => fact(Value::text(&function, place.span)),
            "<unread>" if place.is_decorator && places::has_unread_result(self.engine, place.item) => {
                fact(Value::Bool(true))
            }
            _ => self.written_argument(place.item, call?, argument),
        }
    }

    fn written_argument(&mut self, item: ItemId, call: &'p Call, argument: &str) -> Option<Given> {
        let mut positional = call.arguments.iter().take_while(|it| it.passing == Passing::Position);
        let own = match argument.parse() {
            Ok(position) => positional.nth(position),
            Err(_) => {
                call.arguments.iter().find(|it| matches!(&it.passing, Passing::Keyword(name) if name == argument))
            }
        };
        if let Some(own) = own {
            return Some(Given { value: self.value(item, &own.value), span: Some(own.value.span) });
        }
        let mut spread = call.arguments.iter().filter(|it| it.passing == Passing::SpreadKeywords);
        spread.find_map(|it| {
            let options = Given { value: self.value(item, &it.value), span: Some(it.value.span) };
            self.entry(&options, argument).filter(|_| !argument.starts_with(['<', '0', '1', '2', '3', '4']))
        })
    }

    /// What a map holds under a key. `*` is any of its values, and `<keys>` any of its keys.
    fn entry(&mut self, map: &Given, key: &str) -> Option<Given> {
        let mut found = Vec::new();
        for value in map.value.alternatives() {
            match value {
                Value::Map(entries) => found.extend(entries.snapshot().into_iter().filter_map(|entry| {
                    let span = written_at(&entry.key).or(map.span);
                    match entry.key.as_literal() {
                        _ if key == "<keys>" => Some(Given { value: entry.key, span }),
                        Some(own) if own != key && key != "*" => None,
                        Some(_) => Some(Given { value: entry.value, span }),
                        None => Some(Given { value: unknown(key), span }),
                    }
                })),
                // Options that cannot be read may hold it.
                Value::Symbol(_) | Value::External(_) => found.push(Given { value: unknown(key), span: map.span }),
                _ => {}
            }
        }
        Some(Given { span: found.last()?.span, value: Value::any_of(found.into_iter().map(|it| it.value)) })
    }

    fn value(&mut self, item: ItemId, expr: &Expr) -> Value {
        let Self { engine, values, named_for_redis, .. } = self;
        let names_redis = |node: Node| matches!(node, Node::Expr(it) if it.last_name().cloned().or(it.as_text()).is_some_and(|it| guess::mentions_redis(&it)));
        named_for_redis.extend(expr.has(names_redis).then_some(expr.span));
        values.entry(expr.span).or_insert_with(|| engine.value_at(item, expr)).clone()
    }
}

fn default_of(name: &str, setting: &Setting) -> Value {
    match &setting.default {
        Some(toml::Value::String(text)) => Value::text(text, Span::default()),
        Some(toml::Value::Integer(number)) => Value::int(*number),
        Some(toml::Value::Boolean(flag)) => Value::Bool(*flag),
        _ if setting.is_open => unknown(name),
        _ => Value::Never,
    }
}

fn unknown(name: &str) -> Value {
    Symbol::new(hash(("library setting", name)), name).into()
}

fn written_at(text: &Value) -> Option<Span> {
    let Value::Text(parts) = text else { return None };
    parts
        .iter()
        .find_map(|part| if let TextPart::Literal(_, span, _) = part { (span.end > 0).then_some(*span) } else { None })
}

/// A setting's default, where it has one.
pub(super) fn usual(value: &Value) -> &Value {
    value.as_symbol().and_then(|symbol| symbol.default.as_ref()).unwrap_or(value)
}

/// All the words that a value shows: its text, and the names of its unknown parts.
pub(super) fn spelling(value: &Value) -> String {
    match value {
        Value::Text(parts) => parts
            .iter()
            .map(|part| match part {
                TextPart::Literal(text, ..) => text.to_string(),
                TextPart::Value(inner, _, name) => format!("{name} {}", spelling(inner)),
            })
            .collect(),
        Value::Symbol(symbol) if let Some(default) = &symbol.default => spelling(default),
        Value::Symbol(symbol) => format!("{} {}", symbol.name, symbol.foreign_path().unwrap_or_default()),
        Value::External(path) => path.to_string(),
        Value::Choice(alternatives) => alternatives.iter().map(spelling).collect::<Vec<_>>().join(" "),
        Value::List(items) => items.snapshot().iter().map(|it| spelling(&it.value)).collect::<Vec<_>>().join(" "),
        _ => String::new(),
    }
}

/// Whether each of its alternatives is among these. A value that is not given is none.
pub(super) fn is_one_of(value: &Value, specials: &[Special]) -> bool {
    let is_listed = |value: &Value| {
        specials.iter().any(|special| match special {
            Special::Number(number) => usual(value).as_int() == Some(*number),
            Special::Word(_) => value.is_absent() || matches!(value, Value::Never),
        })
    };
    if matches!(value, Value::Never) { is_listed(value) } else { value.alternatives().iter().all(is_listed) }
}
