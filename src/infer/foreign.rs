//! Calls of functions from outside the project, and the built-in ones among them.

use std::rc::Rc;

use super::calls::Site;
use super::eval::flag;
use super::machine::Machine;
use super::symbol::{Origin, Symbol, hash};
use super::value::{Argument, Callable, TextPart, Value, agreed};
use super::{Kind, Unit, naming, numbers};
use crate::base::source::Span;
use crate::base::{Language, Name};
use crate::ir::Operator;
use crate::redis::pattern::Nature;

impl Machine<'_> {
    pub fn call_foreign(&mut self, path: &Name, arguments: Vec<Argument>, site: &Site) -> Value {
        let (owner, name) = path.rsplit_once('.').unwrap_or(("", path));
        let values: Vec<_> =
            arguments.iter().filter(|argument| argument.keyword.is_none()).map(|it| it.value.clone()).collect();
        let known = self
            .configured_wrapper(path, &arguments, site)
            .or_else(|| self.run_elsewhere(name, &arguments, site))
            .or_else(|| self.call_library(path, &arguments, site))
            .or_else(|| self.built_in(owner, name, &values, &arguments, site.whole))
            .or_else(|| self.container(owner, name, &values, site.whole))
            .or_else(|| self.clock(owner, name, &arguments))
            .or_else(|| self.identifier(owner, name, values.first()))
            .or_else(|| self.coded(name, owner, values.first().unwrap_or(&Value::Never)))
            .or_else(|| values.iter().find_map(|value| self.lua_file(value)));
        known.unwrap_or_else(|| {
            let callbacks = self.hand_over(name, &arguments, site.whole);
            let result = Symbol {
                origin: Origin::Foreign(path.clone()),
                ..Symbol::derived(path, arguments.iter().map(|it| &it.value))
            };
            let id = if arguments.is_empty() { self.fresh("").id } else { result.id };
            let nature =
                if naming::holds_settings(name) || owner == "inspect" { Nature::Config } else { result.nature };
            let result = Symbol { id, nature, name: name.strip_prefix("get_").unwrap_or(name).into(), ..result };
            callbacks
                .filter(|value| matches!(value, Value::Client(_) | Value::Script(..)))
                .join(naming::with_unit_of(name, result.into()))
        })
    }

    /// A call that a thread makes, as in `to_thread(client.get, key)`.
    pub fn run_elsewhere(&mut self, runner: &str, arguments: &[Argument], site: &Site) -> Option<Value> {
        let position = match runner {
            "to_thread" | "run_sync" | "run_in_threadpool" | "submit" => 0,
            "run_in_executor" => 1,
            _ => return None,
        };
        let (function, rest) = arguments.get(position..)?.split_first()?;
        let is_known = function.value.alternatives().iter().all(|it| matches!(it, Value::Function(_)));
        is_known.then(|| self.call(&function.value, rest.to_vec(), site))
    }

    /// Unknown code may call the functions that it is given, and may do anything to the keys.
    pub fn hand_over(&mut self, callee: &str, arguments: &[Argument], span: Span) -> Value {
        self.run.has_passed_client |= arguments
            .iter()
            .any(|argument| argument.value.alternatives().iter().any(|it| matches!(it, Value::Client(_))));
        const HARMLESS: &[&str] = &[
            "debug",
            "info",
            "warn",
            "warning",
            "error",
            "exception",
            "critical",
            "log",
            "print",
            "publish",
            "subscribe",
        ];
        let mut results = Value::Never;
        for (position, argument) in arguments.iter().enumerate() {
            match &argument.value {
                Value::Function(_) => {
                    // As in `to_thread(client.get, key)`, what follows a function is often meant for it.
                    let rest = arguments[position + 1..].iter().filter(|it| it.keyword.is_none()).cloned().collect();
                    results = results.join(self.maybe(None, |machine| machine.call_back(&argument.value, rest, span)));
                }
                Value::Text(parts)
                    if !HARMLESS.contains(&callee) && !callee.ends_with("Error") && may_be_key(parts) =>
                {
                    self.run.escapes.push(argument.value.clone());
                }
                _ => {}
            }
        }
        results
    }

    fn built_in(
        &mut self,
        owner: &str,
        name: &str,
        values: &[Value],
        arguments: &[Argument],
        span: Span,
    ) -> Option<Value> {
        let first = values.first();
        let module = owner.rsplit('.').next().unwrap_or(owner);
        Some(match (module, name) {
            ("", "str" | "tostring" | "unicode" | "format" | "repr")
            | (
                _,
                "force_str" | "force_text" | "smart_str" | "force_bytes" | "smart_bytes" | "text_type" | "to_native"
                | "ensure_bytes" | "ensure_str" | "bytes_to_str" | "str_to_bytes",
            ) => self.stringify(first?),
            ("", "bytes")
            | (
                _,
                "quote" | "quote_plus" | "dedent" | "intern" | "deepcopy" | "wait_for" | "shield" | "create_task"
                | "ensure_future" | "sync_to_async" | "async_to_sync" | "closing" | "aclosing" | "block_on",
            )
            | ("copy", "copy")
            | ("asyncio", "run") => first?.clone(),
            ("re", "sub") if self.is_lua_file(values.get(2)?) => values[2].clone(),
            (_, "cast") => values.get(1)?.clone(),
            ("", "int" | "round" | "tonumber" | "float" | "abs") | ("math", "floor" | "ceil") => number(name, first?),
            ("", "min" | "max") | ("math" | "cmp", "min" | "max") if values.len() > 1 => {
                let unit = agreed(
                    values.iter().filter(|value| !value.is_constant()).map(|value| Some(numbers::unit_of(value))),
                );
                Symbol { unit: unit.unwrap_or_default(), ..Symbol::derived(name, values) }.into()
            }
            ("", "bool") => flag(self.truth(first?), first?),
            ("", "len") => self.length(first?),
            ("", "range" | "xrange") => self.range(values),
            ("", "divmod") if let [a, b] = values => {
                self.list([Operator::Divide, Operator::Remainder].map(|it| numbers::arithmetic(it, a, b)))
            }
            ("", "isinstance") => flag(self.is_instance(first?, values.get(1)?), first?),
            ("", "callable") => flag(agreed(first?.alternatives().iter().map(is_callable)), first?),
            ("", "getattr") => self.reflect(first?, values.get(1)?, values.get(2), span),
            ("", "setattr") => {
                self.note_change(first?);
                Value::None
            }
            ("dataclasses", "replace") | ("attrs" | "attr", "evolve") => {
                self.note_change(first?);
                return None;
            }
            ("", "type") if let Value::Object(object) = first? => Value::Class(object.clone()),
            ("", "dict") | (_, "OrderedDict") => {
                let entries = self.map_entries(arguments);
                Value::Map(self.sequence(entries))
            }
            (_, "partial" | "partialmethod") if !arguments.is_empty() => {
                Value::Function(Rc::new(Callable::Partial(arguments[0].value.clone(), arguments[1..].to_vec(), span)))
            }
            (_, "wraps" | "lru_cache") if owner.contains("functools") => Value::External("copy.copy".into()),
            (_, "TypeVar") => Value::any_of(arguments.iter().skip(1).map(|argument| argument.value.clone())),
            (_, "Depends" | "LocalProxy" | "SimpleLazyObject" | "lazy") => {
                let made = self.call_back(first?, Vec::new(), span);
                if matches!(made, Value::List(_)) { self.any_item(&made) } else { made }
            }
            (_, "field" | "Field" | "ib" | "attrib") if self.language() == Language::Python => {
                let keyword = |name: &str| {
                    arguments.iter().find(|it| it.keyword.as_deref() == Some(name)).map(|it| it.value.clone())
                };
                let made = keyword("default_factory").map(|factory| self.call_with(&factory, [], span));
                made.or_else(|| keyword("default")).or(first.cloned())?
            }
            ("os", "getenv") | ("environ", "get") | ("env", "var" | "str" | "int") | (_, "getenv" | "config")
                if first?.as_literal().is_some() =>
            {
                let default = values
                    .get(1)
                    .or(arguments.iter().find(|it| it.keyword.as_deref() == Some("default")).map(|it| &it.value));
                setting(&first?.as_literal()?, default)
            }
            ("string", "format") => {
                let rest = self.list(values.iter().skip(1).cloned());
                self.percent_format(first?, &rest)
            }
            ("string", "rep") => Symbol::derived(name, values).into(),
            _ => return None,
        })
    }

    fn container(&mut self, owner: &str, name: &str, values: &[Value], span: Span) -> Option<Value> {
        let first = values.first();
        let module = owner.rsplit('.').next().unwrap_or(owner);
        Some(match (module, name) {
            ("" | "table", "unpack") if values.len() > 1 => {
                let start = numbers::arithmetic(Operator::Subtract, &values[1], &Value::int(1));
                self.slice(first?, Some(&start), values.get(2))
            }
            ("", "list" | "tuple" | "set" | "frozenset" | "sorted" | "reversed" | "iter" | "unpack")
            | ("table", "unpack")
            | ("stream", "iter")
            | (_, "deque" | "join_all" | "try_join_all") => {
                let entries = first.map(|items| self.entries(items)).unwrap_or_default();
                Value::List(self.sequence(entries))
            }
            ("asyncio", "gather") | ("iter", "once") => self.list(values.iter().cloned()),
            ("", "next") | ("random", "choice") => self.any_item(first?),
            ("", "map") => self.map_items(values.get(1)?, first?, span),
            ("", "filter") => self.thinned(values.get(1)?),
            (_, "islice") => self.thinned(first?),
            (_, "batched" | "chunked" | "chunks") if self.language() == Language::Python => self.many(first?.clone()),
            ("", "zip") => self.zip(values),
            ("", "enumerate") => self.enumerate(first?, values.get(1).and_then(Value::as_int).unwrap_or(0)),
            ("", "pairs") if matches!(first?, Value::Map(_)) => first?.clone(),
            ("", "ipairs" | "pairs") => self.enumerate(first?, 1),
            (_, "chain") => {
                let lists = self.list(values.iter().cloned());
                self.flatten(&lists)
            }
            ("chain", "from_iterable") => self.flatten(first?),
            ("table", "insert") => {
                self.invoke(first?, "append", vec![Argument::new(values.last()?.clone(), span)], span)
            }
            ("table", "concat") => self.join(values.get(1).unwrap_or(&Value::text("", span)), first?),
            ("Vec" | "VecDeque" | "HashSet" | "BTreeSet" | "SmallVec", "new" | "with_capacity" | "default") => {
                self.list([])
            }
            ("HashMap" | "BTreeMap" | "IndexMap", "new" | "with_capacity" | "default") => {
                Value::Map(self.sequence(Vec::new()))
            }
            ("HashMap" | "BTreeMap" | "IndexMap", "from" | "from_iter") => {
                let entries = self.pairs(first?);
                Value::Map(self.sequence(entries))
            }
            ("String", "new" | "with_capacity" | "default") => Value::text("", span),
            ("Lazy" | "LazyLock" | "LazyCell", "new") => self.call_with(first?, [], span),
            (
                "Arc" | "Rc" | "Box" | "Mutex" | "RwLock" | "RefCell" | "Cell" | "Pin" | "Data",
                "new" | "pin" | "clone",
            )
            | ("Cow", _)
            | ("Option" | "Result" | "", "Some" | "Ok")
            | (
                _,
                "from" | "try_from" | "into" | "from_static" | "from_static_str" | "from_utf8" | "from_utf8_lossy"
                | "as_str" | "as_ref" | "to_owned" | "clone",
            ) if self.language() == Language::Rust => first?.clone(),
            (_, "to_string") if module != "serde_json" && matches!(module, "ToString" | "str" | "String") => {
                self.stringify(first?)
            }
            (_, "timeout" | "spawn")
                if self.language() == Language::Rust && !matches!(values.last()?, Value::Function(_)) =>
            {
                values.last()?.clone()
            }
            _ => return None,
        })
    }

    pub fn foreign_index(&mut self, path: &Name, key: &Value) -> Value {
        match (path.rsplit('.').next(), key.as_literal()) {
            (Some("environ"), Some(name)) => setting(&name, None),
            (Some("caches"), alias) => {
                self.django_cache(alias.as_deref().unwrap_or("default")).unwrap_or_else(|| self.unknown())
            }
            (Some("Union" | "Optional" | "Annotated" | "Type" | "type"), _) => {
                let members = if matches!(key, Value::List(_)) {
                    self.entries(key).into_iter().map(|it| it.value).collect()
                } else {
                    vec![key.clone()]
                };
                Value::any_of(members)
            }
            (Some(last), None)
                if last.starts_with(char::is_uppercase)
                    && !key.alternatives().iter().any(|it| matches!(it, Value::Symbol(_))) =>
            {
                Value::External(path.clone())
            }
            _ => self.symbol_item(&Rc::new(external_symbol(path)), key),
        }
    }

    fn reflect(&mut self, base: &Value, name: &Value, default: Option<&Value>, span: Span) -> Value {
        let found = self.for_each(name, |machine, name| match name.as_literal() {
            Some(name) => machine.attribute(base, &name, span),
            None => {
                if name.is_input() {
                    machine.note_lending(base);
                }
                Symbol::derived("value", [base, name]).into()
            }
        });
        match (found, default) {
            (Value::External(path), Some(default)) => setting(path.rsplit('.').next().unwrap_or(&path), Some(default)),
            (found @ Value::Symbol(_), Some(default)) => naming::with_fallback(found, default.clone()),
            (found, _) => found,
        }
    }

    pub fn is_instance(&mut self, value: &Value, class: &Value) -> Option<bool> {
        match class {
            Value::Class(class) => self.as_instance(value, class.class).1,
            Value::List(classes) => {
                let answers: Vec<_> =
                    classes.snapshot().iter().map(|entry| self.is_instance(value, &entry.value)).collect();
                if answers.contains(&Some(true)) { Some(true) } else { agreed(answers) }
            }
            Value::External(name) => agreed(value.alternatives().iter().map(|value| match (name.as_str(), value) {
                ("str", Value::Text(_)) | ("int", Value::Int(_, Unit::Unknown)) | ("dict", Value::Map(_)) => Some(true),
                ("list" | "tuple" | "set" | "dict" | "int" | "float" | "bool", Value::Text(_)) => Some(false),
                (
                    "str" | "bytes",
                    Value::List(_) | Value::Map(_) | Value::Int(..) | Value::Client(_) | Value::Object(_),
                ) => Some(false),
                (_, Value::None | Value::Omitted) => Some(false),
                _ => None,
            })),
            _ => None,
        }
    }
}

/// Something outside the project, used as a value. A constant or a setting there is fixed for a deployment.
pub(super) fn external_symbol(path: &Name) -> Symbol {
    let mut steps = path.rsplit('.');
    let (name, owner) = (steps.next().unwrap_or_default(), steps.next().unwrap_or_default());
    let is_fixed = !name.contains(char::is_lowercase) || path.split('.').any(naming::holds_settings);
    let nature = if is_fixed { Nature::Config } else { Nature::Varying };
    Symbol {
        nature,
        is_named: true,
        origin: Origin::Foreign(path.clone()),
        ..Symbol::new(hash(path), &naming::of_attribute(owner, name))
    }
}

pub(super) fn setting(name: &str, default: Option<&Value>) -> Value {
    let default = default
        .filter(|default| !default.is_absent())
        .map(|it| it.as_symbol().and_then(|it| it.default.clone()).unwrap_or_else(|| it.clone()));
    Symbol { nature: Nature::Config, is_named: true, default, ..Symbol::new(hash(("setting", name)), name) }.into()
}

fn number(function: &str, value: &Value) -> Value {
    let kind = match function {
        "float" => Kind::Float,
        "tonumber" | "abs" => Kind::Unknown,
        _ => Kind::Int,
    };
    Value::any_of(value.alternatives().iter().map(|value| match value {
        Value::Int(..) | Value::None | Value::Omitted => value.clone(),
        Value::Float(number) if kind == Kind::Int => Value::int(*number as i64),
        Value::Float(_) => value.clone(),
        Value::Text(_) if let Some(number) = value.as_literal().and_then(|text| text.parse().ok()) => {
            Value::int(number)
        }
        Value::Symbol(symbol) => {
            let default = symbol.default.as_ref().map(|default| number(function, default));
            const TIMESTAMP_DIGITS: u64 = 10;
            let bytes = (symbol.unit == Unit::AtSeconds && kind == Kind::Int).then_some(TIMESTAMP_DIGITS);
            Symbol {
                kind: if kind == Kind::Unknown { symbol.kind } else { kind },
                default,
                bytes,
                ..Symbol::clone(symbol)
            }
            .into()
        }
        other => Symbol::derived("n", [other]).of_kind(kind).into(),
    }))
}

fn is_callable(value: &Value) -> Option<bool> {
    match value {
        Value::Function(_) | Value::Class(_) => Some(true),
        Value::Symbol(_) | Value::External(_) | Value::Object(_) => None,
        _ => Some(false),
    }
}

/// Keys have no spaces, which tells them from messages.
pub(super) fn may_be_key(parts: &[TextPart]) -> bool {
    let literals =
        || parts.iter().filter_map(|part| if let TextPart::Literal(text, _) = part { Some(text) } else { None });
    literals().all(|text| !text.contains([' ', '\n'])) && (parts.len() > 1 || literals().any(|text| text.contains(':')))
}
