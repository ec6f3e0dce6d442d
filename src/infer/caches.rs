//! Django's cache and Flask-Caching, which count only when their backend is Redis.

use std::rc::Rc;
use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashMap;

use super::calls::Site;
use super::client::Client;
use super::machine::Machine;
use super::slots::Bound;
use super::symbol::Symbol;
use super::value::{Argument, Callable, ItemId, Presence, TextPart, Value};
use crate::base::Name;
use crate::base::source::{FileId, Span};
use crate::clients::Library;
use crate::ir::Style;
use crate::project::folder_of;
use crate::redis::commands::{Command, Effect, TtlForm};
use crate::redis::pattern::Nature;

/// Both frameworks' default.
const DEFAULT_TIMEOUT_SECONDS: i64 = 300;
const FLASK_DEFAULT_PREFIX: &str = "flask_cache_";
const WRAP: &str = "<wrap>";

#[derive(Default)]
pub(super) struct Memory {
    django: FxHashMap<Name, Option<Value>>,
    flask: Option<Option<Value>>,
    settings_files: Option<Rc<[FileId]>>,
}

pub(super) struct CacheSettings {
    /// What goes before every key.
    prefix: Vec<Value>,
    timeout: Value,
    /// Flask-Caching keeps a key for ever on a timeout of 0, and takes none for the default.
    is_flask: bool,
}

pub(super) fn is_decorator(name: &str) -> bool {
    matches!(name, "cached" | "memoize")
}

impl Machine<'_> {
    /// The cache of this alias, if the project's `CACHES` gives it a Redis backend.
    pub fn django_cache(&mut self, alias: &str) -> Option<Value> {
        if let Some(known) = self.caches.django.get(alias) {
            return known.clone();
        }
        self.caches.django.insert(alias.into(), None);
        let program = self.program;
        let files =
            self.sources().into_iter().filter(|&file| program.is_seed(file) && program.mentions(file, "CACHES"));
        let cache = files.filter(|&file| program.module(file).is_some()).find_map(|file| {
            let scope = ItemId { file, index: 0 };
            self.quietly(scope, |machine| machine.read_django_settings(scope, alias))?.0
        });
        self.caches.django.insert(alias.into(), cache.clone());
        cache
    }

    /// A setting that names a key or holds a client, as the project's settings modules give it.
    pub fn django_setting(&mut self, name: &str) -> Option<Value> {
        if name.contains(|c: char| c.is_lowercase() || c == '.')
            || !["KEY", "PREFIX", "REDIS", "STREAM", "QUEUE"].iter().any(|word| name.contains(word))
        {
            return None;
        }
        let program = self.program;
        let mut files = self.settings_files().to_vec();
        files.retain(|&file| program.mentions(file, name) && program.module(file).is_some());
        let found = files.into_iter().find_map(|file| self.member(ItemId { file, index: 0 }, &name.into()))?;
        match found {
            Value::Text(_) if !name.contains("SECRET") => Some(super::foreign::setting(name, Some(&found))),
            Value::Client(_) => Some(found),
            _ => None,
        }
    }

    fn settings_files(&mut self) -> Rc<[FileId]> {
        if self.caches.settings_files.is_none() {
            let is_settings = |path: &str| path.ends_with("settings.py") || folder_of(path).ends_with("settings");
            let files = self.sources().into_iter().filter(|&file| is_settings(self.program.project.path(file)));
            self.caches.settings_files = Some(files.collect());
        }
        self.caches.settings_files.clone().unwrap_or_default()
    }

    fn read_django_settings(&mut self, scope: ItemId, alias: &str) -> Option<Value> {
        let all = self.member(scope, &"CACHES".into())?;
        let mut setting = |map: &Value, name: &str| match map {
            Value::Map(map) => self.look_up(map, &Value::text(name, Span::default())).0,
            _ => Value::Never,
        };
        let candidates =
            Value::any_of(all.alternatives().iter().map(|caches| setting(caches, alias)).collect::<Vec<_>>());
        let is_redis = |backend: Value| {
            backend
                .alternatives()
                .iter()
                .filter_map(Value::as_literal)
                .any(|it| it.contains("redis") || it.contains("valkey"))
        };
        let chosen = candidates.alternatives().iter().find(|cache| is_redis(setting(cache, "BACKEND")))?;
        let has_own_keys = !matches!(setting(chosen, "KEY_FUNCTION"), Value::Never);
        let mut or = |name: &str, default: Value| {
            Some(setting(chosen, name)).filter(|it| !matches!(it, Value::Never)).unwrap_or(default)
        };
        let colon = Value::text(":", Span::default());
        let mut prefix = vec![
            or("KEY_PREFIX", Value::text("", Span::default())),
            colon.clone(),
            or("VERSION", Value::int(1)),
            colon,
        ];
        let timeout = or("TIMEOUT", Value::int(DEFAULT_TIMEOUT_SECONDS));
        if has_own_keys {
            prefix = vec![Symbol { nature: Nature::Config, ..Symbol::new(0, "prefix") }.into()];
        }
        Some(cache_client(Library::DjangoCache, CacheSettings { prefix, timeout, is_flask: false }))
    }

    /// `Cache(...)` of Flask-Caching, whose settings may be given in a dictionary, a class or a module.
    pub fn flask_cache(&mut self, constructor: &str) -> Option<Value> {
        static SETTING: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"CACHE_(TYPE|KEY_PREFIX|DEFAULT_TIMEOUT)["']?\]?\s*[:=]\s*(?:["']([^"'\n]*)["']|(\d+)\s*[,}\r\n)]|\S)"#).expect("the expression is valid")
        });
        if !matches!(constructor, "flask_caching.Cache" | "flask_cache.Cache") {
            return None;
        }
        if let Some(known) = &self.caches.flask {
            return known.clone();
        }
        let program = self.program;
        let files =
            self.sources().into_iter().filter(|&file| program.is_seed(file) && program.mentions(file, "CACHE_TYPE"));
        let cache = files.map(|file| program.project.file(file).text_or_empty()).find_map(|text| {
            let setting = |name: &str| {
                SETTING
                    .captures_iter(text)
                    .filter(|found| &found[1] == name)
                    .map(|found| found.get(2).or(found.get(3)).map(|it| it.as_str()))
                    .collect::<Vec<_>>()
            };
            setting("TYPE").iter().flatten().find(|kind| kind.to_lowercase().contains("redis"))?;
            let unknown = |name: &str| Value::from(Symbol { nature: Nature::Config, ..Symbol::new(0, name) });
            let prefix = setting("KEY_PREFIX")
                .first()
                .map_or(Some(FLASK_DEFAULT_PREFIX), |it| *it)
                .map_or(unknown("prefix"), |it| Value::text(it, Span::default()));
            let timeout = setting("DEFAULT_TIMEOUT")
                .first()
                .map_or(Some(DEFAULT_TIMEOUT_SECONDS), |it| it.and_then(|it| it.parse().ok()));
            let timeout = timeout.map_or(unknown("timeout"), Value::int);
            Some(cache_client(Library::FlaskCaching, CacheSettings { prefix: vec![prefix], timeout, is_flask: true }))
        });
        self.caches.flask = Some(cache.clone());
        cache
    }

    /// Rewrites a command's keys and TTL as the framework does.
    pub fn apply_cache(&mut self, cache: &CacheSettings, command: &Command, bound: &mut Bound, site: Span) {
        for (key, _) in &mut bound.keys {
            // A key that is unknown stays so, rather than becoming a pattern that is only the prefix.
            if self.render(&key.value).iter().any(|it| it.pattern.has_text()) {
                let parts = cache.prefix.iter().chain([&key.value]);
                key.value = self
                    .concatenate(parts.map(|part| TextPart::Value(part.clone(), Style::default(), Name::default())));
            }
        }
        // A list or a map is pickled whole.
        if bound.values.len() > bound.keys.len() || bound.values.iter().any(|value| value.presence != Presence::Once) {
            bound.values = vec![Argument::new(self.unknown(), site)];
        }
        if !matches!(command.effect, Effect::Replace | Effect::Expire) {
            return;
        }
        let given = bound.ttl.take().filter(|(ttl, _)| !(cache.is_flask && ttl.value.is_absent()));
        let (mut ttl, form) = given.unwrap_or((Argument::new(cache.timeout.clone(), site), TtlForm::Seconds));
        if cache.is_flask && ttl.value.as_int() == Some(0) {
            ttl.value = Value::None;
        }
        bound.ttl = Some((ttl, form));
    }

    pub fn cache_method(
        &mut self,
        client: &Rc<Client>,
        name: &str,
        arguments: &[Argument],
        site: &Site,
    ) -> Option<Value> {
        client.cache.as_ref()?;
        let receiver = Value::Client(client.clone());
        match name {
            "get_client" => Some(Value::Client(Client::new(Library::RedisPy))),
            "cached" | "memoize" => {
                let wrap = Value::Function(Rc::new(Callable::Method(receiver, WRAP.into(), site.span())));
                let first = Argument::word(name, site.name);
                Some(Value::Function(Rc::new(Callable::Partial(wrap, [&[first], arguments].concat(), site.whole))))
            }
            WRAP => {
                let (function, options) = (arguments.iter().rfind(|it| it.keyword.is_none())?, &arguments[1..]);
                let option = |keyword: &str, position: usize| {
                    let by_position = options
                        .get(position)
                        .filter(|it| it.keyword.is_none() && !matches!(it.value, Value::Function(_)));
                    options
                        .iter()
                        .find(|it| it.keyword.as_deref() == Some(keyword))
                        .or(by_position)
                        .map(|it| it.value.clone())
                };
                let key = match arguments[0].value.as_literal()?.as_str() {
                    "cached" => {
                        let template = option("key_prefix", 1).unwrap_or(Value::text("view/%s", site.name));
                        let path = Symbol { is_wide: true, is_named: true, ..self.fresh("path") }.into();
                        if matches!(template, Value::Text(_)) { self.percent_format(&template, &path) } else { path }
                    }
                    _ => Symbol { nature: Nature::Digest, ..self.fresh("digest") }.into(),
                };
                let result = Symbol { format: Some("pickle"), ..self.fresh("result") }.into();
                let values = [key, result, option("timeout", 0).unwrap_or(Value::None)];
                self.client_method(
                    client,
                    &"set".into(),
                    values.map(|value| Argument::new(value, site.whole)).into(),
                    site,
                );
                Some(function.value.clone())
            }
            _ => None,
        }
    }
}

fn cache_client(library: Library, settings: CacheSettings) -> Value {
    Value::Client(Rc::new(Client { cache: Some(Rc::new(settings)), ..Client::clone(&Client::new(library)) }))
}
