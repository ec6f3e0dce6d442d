//! Methods of values that are neither clients nor instances of the project's classes.

use std::rc::Rc;

use super::calls::Site;
use super::eval::flag;
use super::machine::Machine;
use super::symbol::{Origin, Symbol};
use super::value::{Argument, Entry, Presence, Sequence, Value, agreed};
use super::{Kind, Unit, fresh, naming, numbers};
use crate::base::Language;
use crate::base::source::Span;
use crate::ir::Operator;
use crate::redis::pattern::Nature;

/// Methods whose result is their receiver, as far as keys go.
fn is_transparent(name: &str) -> bool {
    matches!(
        name,
        "clone"
            | "cloned"
            | "copied"
            | "copy"
            | "to_owned"
            | "into"
            | "try_into"
            | "as_ref"
            | "as_mut"
            | "as_deref"
            | "as_deref_mut"
            | "as_str"
            | "as_bytes"
            | "as_slice"
            | "into_bytes"
            | "into_owned"
            | "to_vec"
            | "borrow"
            | "borrow_mut"
            | "deref"
            | "deref_mut"
            | "map_err"
            | "context"
            | "with_context"
            | "wrap_err"
            | "inspect_err"
            | "inspect"
            | "transpose"
            | "instrument"
            | "boxed"
            | "iter"
            | "iter_mut"
            | "into_iter"
            | "peekable"
            | "by_ref"
            | "collect"
            | "try_collect"
            | "encode"
            | "decode"
            | "into_inner"
            | "change_context"
            | "attach_printable"
            | "in_current_span"
            | "get_ref"
            | "ok"
            | "to_str"
            | "to_string_lossy"
            | "hyphenated"
    )
}

impl Machine<'_> {
    /// Methods that `Option`, `Result` and every other value have. They see all alternatives at once.
    pub fn universal_method(
        &mut self,
        receiver: &Value,
        name: &str,
        arguments: &[Argument],
        span: Span,
    ) -> Option<Value> {
        if self.language() != Language::Rust {
            return None;
        }
        let is_present = agreed(receiver.alternatives().iter().map(numbers::is_surely_present));
        let argument = |position: usize| arguments.get(position).map(|argument| argument.value.clone());
        let is_list = receiver.alternatives().iter().any(|value| matches!(value, Value::List(_) | Value::Map(_)));
        Some(match (name, arguments.len()) {
            ("unwrap", 0) | ("expect" | "ok_or" | "ok_or_else", 1) => self.unwrapped(receiver),
            ("is_some" | "is_ok", 0) => flag(is_present.filter(|_| name == "is_some"), receiver),
            ("is_none" | "is_err", 0) => {
                flag(is_present.filter(|_| name == "is_none").map(|present| !present), receiver)
            }
            ("unwrap_or_default", 0) => match receiver.present() {
                Value::Never => Value::text("", span),
                Value::Symbol(symbol) if naming::is_config(&symbol.name) => Value::Symbol(symbol),
                present => present,
            },
            ("unwrap_or" | "unwrap_or_else" | "or" | "or_else", 1) => {
                let fallback = self.fallback(is_present, &argument(0)?, span);
                naming::with_fallback(receiver.present(), fallback)
            }
            ("map_or" | "map_or_else", 2) => {
                let fallback = self.fallback(is_present, &argument(0)?, span);
                self.if_present(receiver, &argument(1)?, span).present().join(fallback)
            }
            ("and_then" | "map_ok" | "is_some_and", 1) => self.if_present(receiver, &argument(0)?, span),
            ("map", 1) if !is_list => self.if_present(receiver, &argument(0)?, span),
            ("filter", 1) if !is_list => receiver.clone().join(Value::None),
            ("then" | "then_some", 1) if numbers::kind_of(receiver) == Kind::Flag => {
                self.fallback(receiver.truth().map(|truth| !truth), &argument(0)?, span).join(Value::None)
            }
            ("get_or_init" | "get_or_try_init" | "get_or_insert_with", 1) => self.call_with(&argument(0)?, [], span),
            _ => return None,
        })
    }

    fn fallback(&mut self, is_present: Option<bool>, fallback: &Value, span: Span) -> Value {
        match (is_present, fallback) {
            (Some(true), _) => Value::Never,
            (_, Value::External(path)) if path.ends_with("MAX") => fallback.clone(),
            (_, Value::Function(_) | Value::External(_)) => {
                self.maybe(None, |machine| machine.call_with(fallback, [], span))
            }
            _ => fallback.clone(),
        }
    }

    fn if_present(&mut self, receiver: &Value, function: &Value, span: Span) -> Value {
        let absent = receiver.filter(Value::is_absent);
        match receiver.present() {
            Value::Never => absent,
            present => {
                let may_be_absent =
                    present.alternatives().iter().any(|value| numbers::is_surely_present(value).is_none());
                let mapped = self.call_with(function, [present], span);
                mapped.join(absent).join(if may_be_absent { Value::None } else { Value::Never })
            }
        }
    }

    pub fn plain_method(&mut self, receiver: &Value, name: &str, arguments: Vec<Argument>, site: &Site) -> Value {
        if matches!(name, "model_copy" | "copy" | "_replace") && arguments.iter().any(|it| it.keyword.is_some()) {
            self.note_change(receiver);
        }
        let known = match receiver {
            Value::Text(_) if self.is_lua_file(receiver) && name.starts_with(['r', 'o', '_']) && name != "replace" => {
                Some(receiver.clone())
            }
            Value::Text(_) => self.text_method(receiver, name, &arguments),
            Value::List(list) => self.list_method(receiver, list, name, &arguments, site.whole),
            Value::Map(map) => self.map_method(receiver, map, name, &arguments, site.whole),
            Value::Symbol(symbol) => self.symbol_method(receiver, symbol, name, &arguments),
            _ => None,
        };
        let known = known.or_else(|| time_method(receiver, name, &arguments));
        match known {
            Some(result) => result,
            None if name == "to_string" || name == "__str__" => self.stringify(receiver),
            None if is_transparent(name) || name == "__enter__" || is_guard(name, &arguments) => receiver.clone(),
            None => self.unknown_method(receiver, name, &arguments, site),
        }
    }

    fn unknown_method(&mut self, receiver: &Value, name: &str, arguments: &[Argument], site: &Site) -> Value {
        if let Some(result) = self.coded(name, "", arguments.first().map_or(receiver, |argument| &argument.value)) {
            return result;
        }
        if let Some(result) = self.run_elsewhere(name, arguments, site) {
            return result;
        }
        let path = receiver.as_symbol().and_then(|symbol| symbol.foreign_path());
        if let Some(result) =
            path.as_ref().and_then(|path| self.configured_wrapper(&format!("{path}.{name}"), arguments, site))
        {
            return result;
        }
        if let Some(script) = arguments.iter().find_map(|argument| self.lua_file(&argument.value)) {
            return script;
        }
        self.hand_over(name, arguments, site.whole);
        let mut result =
            Symbol::derived(name, std::iter::once(receiver).chain(arguments.iter().map(|argument| &argument.value)));
        result.name = name.strip_prefix("get_").unwrap_or(name).into();
        result.origin = path.map_or(Origin::Unknown, |path| Origin::Foreign(format!("{path}.{name}").into()));
        naming::with_unit_of(name, result.into())
    }

    fn list_method(
        &mut self,
        receiver: &Value,
        list: &Rc<Sequence>,
        name: &str,
        arguments: &[Argument],
        span: Span,
    ) -> Option<Value> {
        let first = arguments.first().map(|argument| &argument.value);
        Some(match (name, first) {
            ("append" | "push" | "add" | "push_back", Some(item)) | ("insert", Some(item)) if arguments.len() == 1 => {
                self.add(list, Entry::item(item.clone(), Presence::Once));
                Value::None
            }
            ("insert", Some(position)) => {
                let at = position.as_int().and_then(|at| usize::try_from(at).ok());
                self.add(list, Entry::item(arguments.get(1)?.value.clone(), Presence::Once));
                let mut entries = list.entries.borrow_mut();
                if let Some(at) = at.filter(|&at| at < entries.len() && !self.is_shared(list.created)) {
                    entries[at..].rotate_right(1);
                }
                Value::None
            }
            ("extend" | "update" | "extend_from_slice", Some(items)) => {
                let is_bytes = name == "extend_from_slice" && numbers::kind_of(items) == Kind::Text;
                let entries =
                    if is_bytes { vec![Entry::item(items.clone(), Presence::Once)] } else { self.entries(items) };
                entries.into_iter().for_each(|entry| self.add(list, entry));
                Value::None
            }
            ("remove" | "discard" | "retain" | "clear" | "truncate" | "pop", _) => {
                let item = self.any_item(receiver);
                if !self.is_shared(list.created) {
                    list.entries
                        .borrow_mut()
                        .iter_mut()
                        .for_each(|entry| entry.presence = entry.presence.and(Presence::Maybe));
                }
                item
            }
            ("join", Some(separator)) => self.join(separator, receiver),
            ("concat", None) => self.join(&Value::text("", span), receiver),
            ("map" | "filter_map" | "for_each" | "try_for_each" | "then" | "map_while", Some(function)) => {
                self.map_items(receiver, function, span)
            }
            ("flat_map", Some(function)) => {
                let lists = self.map_items(receiver, function, span);
                self.flatten(&lists)
            }
            ("fold" | "try_fold", Some(start)) => {
                let (function, turns) = (&arguments.get(1)?.value, self.turns(receiver));
                let step = |sum: Value, turn: Entry| match turn.presence {
                    Presence::Once => self.call_with(function, [sum, turn.value], span),
                    presence => {
                        let next = self
                            .as_often(presence, |machine| machine.call_with(function, [sum.clone(), turn.value], span));
                        if next.is(&sum) { sum } else { self.unknown() }
                    }
                };
                turns.into_iter().fold(start.clone(), step)
            }
            ("flatten", None) => self.flatten(receiver),
            (
                "filter" | "take" | "skip" | "take_while" | "skip_while" | "step_by" | "difference" | "intersection",
                _,
            ) => self.thinned(receiver),
            (
                "rev" | "drain" | "sorted" | "unique" | "buffer_unordered" | "buffered" | "par_iter" | "into_par_iter",
                _,
            ) => receiver.clone(),
            ("chain" | "union", Some(more)) => {
                let both = self.list([receiver.clone(), more.clone()]);
                self.flatten(&both)
            }
            ("zip", Some(other)) => self.zip(&[receiver.clone(), other.clone()]),
            ("enumerate", None) => self.enumerate(receiver, 0),
            ("chunks" | "chunks_exact", Some(_)) => {
                let chunk = self.thinned(receiver);
                self.many(chunk)
            }
            ("first" | "last" | "next" | "next_item" | "try_next" | "find" | "get" | "choose" | "min" | "max", _) => {
                self.any_item(receiver).join(Value::None)
            }
            // What a generator yields is what `with` gives, and what a scan's page holds.
            ("__enter__", None) => self.any_item(receiver),
            ("take_results" | "results", None) => receiver.clone(),
            ("len" | "count", None) => self.length(receiver),
            ("is_empty", None) => flag(self.truth(receiver).map(|truth| !truth), receiver),
            _ => return None,
        })
    }

    pub fn length(&mut self, value: &Value) -> Value {
        match value {
            Value::List(items) | Value::Map(items) if items.is_exact() && self.truth(value).is_some() => {
                Value::int(items.entries.borrow().len() as i64)
            }
            _ => Symbol::derived("length", [value]).of_kind(Kind::Int).into(),
        }
    }

    fn map_method(
        &mut self,
        receiver: &Value,
        map: &Rc<Sequence>,
        name: &str,
        arguments: &[Argument],
        span: Span,
    ) -> Option<Value> {
        let value = |position: usize| arguments.get(position).map(|argument| argument.value.clone());
        Some(match name {
            "get" | "pop" | "remove" | "setdefault" | "get_mut" => {
                let (found, is_sure) = self.look_up(map, &value(0)?);
                let fallback = if is_sure {
                    Value::Never
                } else {
                    value(1).unwrap_or(if name == "get" { Value::Omitted } else { Value::None })
                };
                if name == "setdefault" && !is_sure {
                    self.add(
                        map,
                        Entry {
                            key: value(0)?,
                            value: fallback.clone(),
                            presence: if matches!(found, Value::Never) { Presence::Once } else { Presence::Maybe },
                        },
                    );
                } else if matches!(name, "pop" | "remove")
                    && !self.is_shared(map.created)
                    && self.presence_since(map.created) == Presence::Once
                {
                    map.entries.borrow_mut().retain(|entry| !entry.key.is(&arguments[0].value));
                }
                found.join(fallback)
            }
            "insert" => {
                self.add(map, Entry { key: value(0)?, value: value(1)?, presence: Presence::Once });
                Value::None
            }
            "entry" => {
                let held = self.unknown();
                self.add(map, Entry { key: value(0)?, value: held.clone(), presence: Presence::Maybe });
                held
            }
            "update" | "extend" => {
                let entries = self.map_entries(arguments);
                entries.into_iter().for_each(|entry| self.add(map, entry));
                Value::None
            }
            "copy" => Value::Map(self.sequence(map.snapshot())),
            "contains_key" => self.contains(receiver, &value(0)?, (span, span)),
            "len" => self.length(receiver),
            "items" | "keys" | "values" | "iter" | "into_iter" | "drain" | "into_keys" | "into_values" => {
                self.view(receiver, name)
            }
            _ => return None,
        })
    }

    /// The entries that `dict(...)` makes of its arguments.
    pub fn map_entries(&mut self, arguments: &[Argument]) -> Vec<Entry> {
        let entries = |argument: &Argument| match &argument.keyword {
            Some(keyword) if !keyword.is_empty() => {
                vec![Entry {
                    key: Value::text(keyword, argument.span),
                    value: argument.value.clone(),
                    presence: argument.presence,
                }]
            }
            _ => self.pairs(&argument.value),
        };
        arguments.iter().flat_map(entries).collect()
    }

    /// The keys, the values or the pairs of a map.
    fn view(&mut self, map: &Value, name: &str) -> Value {
        let entries = self.pairs(map).into_iter().map(|entry| {
            let item = match name.trim_start_matches("into_") {
                "keys" => entry.key,
                "values" => entry.value,
                _ => {
                    let item = |value: &Value| {
                        value
                            .as_symbol()
                            .map_or(value.clone(), |it| Symbol { is_item: true, ..Symbol::clone(it) }.into())
                    };
                    self.list([entry.key, Value::any_of(entry.value.alternatives().iter().map(item))])
                }
            };
            Entry::item(item, entry.presence)
        });
        let entries = entries.collect();
        Value::List(self.sequence(entries))
    }

    fn symbol_method(
        &mut self,
        receiver: &Value,
        symbol: &Rc<Symbol>,
        name: &str,
        arguments: &[Argument],
    ) -> Option<Value> {
        let first = arguments.first().map(|argument| &argument.value);
        let changed = |symbol: Symbol| Some(Value::from(symbol));
        let same = || Symbol::clone(symbol);
        match (name, first) {
            ("items" | "keys" | "values" | "iteritems" | "into_keys" | "into_values", None) => {
                Some(self.view(receiver, name))
            }
            ("iter" | "into_iter" | "iter_mut" | "drain" | "par_iter" | "into_par_iter", _) => {
                let entries = self.entries(receiver);
                Some(Value::List(self.sequence(entries)))
            }
            ("chunks" | "chunks_exact", Some(_)) | ("chars" | "bytes", None) => Some(self.many(receiver.clone())),
            ("get" | "pop" | "remove" | "get_mut", Some(key)) => {
                let item = self.symbol_item(symbol, key);
                Some(naming::with_fallback(
                    item,
                    arguments.get(1).map_or(Value::Never, |fallback| fallback.value.clone()),
                ))
            }
            ("recv" | "next" | "first" | "last" | "try_recv", None) if symbol.declared.is_some() => {
                Some(self.any_item(receiver).join(Value::None))
            }
            (
                "strip" | "lstrip" | "rstrip" | "lower" | "upper" | "casefold" | "trim" | "trim_end_matches"
                | "trim_start_matches" | "trim_matches" | "to_lowercase" | "to_uppercase" | "to_ascii_lowercase"
                | "to_ascii_uppercase",
                _,
            ) => Some(receiver.clone()),
            ("replace", Some(old))
                if symbol.nature == Nature::Config && old.as_literal().is_some_and(|old| old.len() == 1) =>
            {
                Some(receiver.clone())
            }
            ("join", Some(separator)) if self.language() == Language::Rust => Some(self.join(separator, receiver)),
            ("join", Some(items)) if self.language() == Language::Python => {
                let separator = self.resolve(receiver).present();
                (numbers::kind_of(&separator) == Kind::Text).then(|| self.join(&separator, items))
            }
            ("format", _) if symbol.nature != Nature::Clock && self.language() == Language::Python => match &symbol
                .default
            {
                Some(template @ Value::Text(_)) => Some(self.brace_format(template, arguments)),
                _ => changed(Symbol {
                    is_wide: true,
                    ..Symbol::derived(&symbol.name, [receiver].into_iter().chain(arguments.iter().map(|it| &it.value)))
                }),
            },
            ("hexdigest" | "digest" | "finalize" | "to_hex" | "finish", _) => match symbol.nature {
                Nature::Digest if name == "digest" => {
                    changed(Symbol { bytes: symbol.bytes.map(|bytes| bytes / 2), ..same() })
                }
                Nature::Digest => Some(receiver.clone()),
                _ => changed(Symbol { nature: Nature::Digest, ..symbol.part(name, "digest") }),
            },
            ("simple" | "as_simple" | "to_simple", None) => {
                changed(Symbol { bytes: Some(fresh::UUID_HEX_BYTES), ..same() })
            }
            ("parse", None) => changed(Symbol { kind: Kind::Unknown, ..same() }),
            ("len" | "count", None) => Some(self.length(receiver)),
            ("to_dict" | "as_dict" | "dict" | "model_dump" | "_asdict", _) => changed(symbol.part(name, &symbol.name)),
            ("acquire" | "__enter__" | "lock" | "write", _) if name != "write" || arguments.is_empty() => {
                self.run.is_locked |= name != "__enter__" || symbol.name.to_lowercase().contains("lock");
                (name != "acquire").then(|| receiver.clone())
            }
            _ => None,
        }
    }
}

/// `lock()`, `read()` and `write()` on a Rust lock give what it guards; `get()` does so on a cell.
fn is_guard(name: &str, arguments: &[Argument]) -> bool {
    arguments.is_empty()
        && matches!(name, "lock" | "read" | "write" | "get" | "get_mut" | "load" | "take" | "blocking_lock")
}

fn time_method(receiver: &Value, name: &str, arguments: &[Argument]) -> Option<Value> {
    let first = arguments.first().map(|argument| &argument.value);
    let converted = |unit: Unit, kind: Kind, divisor: i64| match receiver {
        Value::Int(millis, Unit::Duration) => Value::Int(millis / divisor, unit),
        _ => Symbol { unit, kind, ..Symbol::derived(name, [receiver]) }.into(),
    };
    let is_moment = numbers::unit_of(receiver) == Unit::Moment;
    Some(match (name, first) {
        ("total_seconds" | "as_secs" | "as_secs_f64" | "num_seconds" | "whole_seconds", None) => {
            converted(if is_moment { Unit::AtSeconds } else { Unit::Seconds }, Kind::Unknown, 1000)
        }
        ("as_millis" | "num_milliseconds" | "whole_milliseconds", None) => {
            converted(if is_moment { Unit::AtMillis } else { Unit::Millis }, Kind::Int, 1)
        }
        ("timestamp" | "unix_timestamp", None) => converted(Unit::AtSeconds, Kind::Unknown, 1),
        ("timestamp_millis", None) => converted(Unit::AtMillis, Kind::Int, 1),
        // The time since the epoch is a point in time; the time since anything else is a length.
        ("duration_since", Some(Value::External(origin))) if origin.ends_with("UNIX_EPOCH") => {
            converted(Unit::Moment, Kind::Unknown, 1)
        }
        ("duration_since" | "elapsed" | "signed_duration_since", _) => {
            let is_epoch = matches!(receiver, Value::External(origin) if origin.ends_with("UNIX_EPOCH"));
            converted(if is_epoch { Unit::Moment } else { Unit::Duration }, Kind::Unknown, 1)
        }
        ("strftime" | "isoformat" | "date" | "date_naive" | "to_rfc3339", _) | ("format", _)
            if is_moment || name != "format" =>
        {
            Symbol {
                nature: Nature::Clock,
                name: "date".into(),
                ..Symbol::derived(name, [receiver].into_iter().chain(first))
            }
            .into()
        }
        ("saturating_add" | "checked_add" | "wrapping_add", Some(other)) => {
            numbers::arithmetic(Operator::Add, receiver, other)
        }
        ("saturating_sub" | "checked_sub" | "wrapping_sub", Some(other)) => {
            numbers::arithmetic(Operator::Subtract, receiver, other)
        }
        ("saturating_mul" | "checked_mul", Some(other)) => numbers::arithmetic(Operator::Multiply, receiver, other),
        ("div_ceil", Some(other)) => numbers::arithmetic(Operator::Divide, receiver, other),
        ("min" | "max" | "clamp", Some(other)) => {
            Symbol { unit: numbers::unit_of(receiver), ..Symbol::derived(name, [receiver, other]) }.into()
        }
        _ => return None,
    })
}
