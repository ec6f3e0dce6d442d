//! Django's settings, and its caches whose backend is Redis.

use std::rc::Rc;

use crate::base::Name;
use crate::base::source::{FileId, Span};
use crate::clients::Library;
use crate::index::Search;
use crate::infer::domain::{
    Argument, CacheSettings, Client, Entry, Presence, Symbol, Value, by_keyword_or_position, setting,
};
use crate::infer::eval::{Depth, Eval, InContext, MakesValues};
use crate::infer::guess;
use crate::infer::redis::database_in_url;
use crate::ir::ItemId;
use crate::project::folder_of;
use crate::redis::pattern::Nature;

const DEFAULT_ALIAS: &str = "default";
const DEFAULT_TIMEOUT_SECONDS: i64 = 300;
const CACHES: &str = "CACHES";

/// The words that show a file to use the cache, each with the word that the file must also have.
pub(crate) fn django_entry_words(search: &Search) -> &'static [(&'static str, &'static str)] {
    let program = search.program();
    let names_redis = |file: FileId| {
        program.is_seed(file) && (program.mentions(file, CACHES) || is_settings(program.project.path(file)))
    };
    if search.sources().any(names_redis) { &[("django", "cache"), ("django", "caches")] } else { &[] }
}

/// Whether a path leads into a framework that has a model of its own.
pub(crate) fn is_framework(path: &str) -> bool {
    matches!(path.split('.').next(), Some("django" | "flask"))
}

pub(super) fn django_name(eval: &mut dyn Eval, path: &str) -> Option<Value> {
    match path {
        "django.core.cache.cache" => django_cache(eval, None),
        _ => django_setting(eval, path.strip_prefix("django.conf.settings.")?),
    }
}

/// The cache of this alias, if the project's `CACHES` gives it a Redis backend.
pub(super) fn django_cache(eval: &mut dyn Eval, alias: Option<&str>) -> Option<Value> {
    let alias = alias.unwrap_or(DEFAULT_ALIAS);
    let files = settings_files(eval);
    files
        .iter()
        .map(|&file| ItemId::of_file(file))
        .find_map(|scope| eval.aside(scope, |eval| read_cache(eval, scope, alias)))
}

/// A setting that names a key or holds a client, as the project's settings modules give it.
fn django_setting(eval: &mut dyn Eval, name: &str) -> Option<Value> {
    if name.contains(|c: char| c.is_lowercase() || c == '.') || !guess::may_configure_redis(name) {
        return None;
    }
    let program = eval.program();
    let mut files = settings_files(eval).to_vec();
    files.retain(|&file| program.mentions(file, name));
    let found = files.into_iter().find_map(|file| eval.member(ItemId::of_file(file), &name.into()))?;
    match found {
        Value::Text(_) if !guess::is_secret(name) => Some(setting(name, Some(&found))),
        Value::Client(_) => Some(found),
        _ => None,
    }
}

/// What django-environ's `env(...)` and its methods read, given the path of `env`.
pub(super) fn from_environment(eval: &mut dyn Eval, path: &str, method: &str, arguments: &[Argument]) -> Option<Value> {
    let (name, span) = (arguments.first().and_then(|it| it.value.as_literal()), Span::default());
    let default = |position: usize| by_keyword_or_position(arguments, "default", position).map(|it| &it.value);
    match method {
        _ if !path.ends_with(".Env") && !path.ends_with(".FileAwareEnv") => None,
        "__call__" => Some(setting(&name?, default(2))),
        "str" | "int" => Some(setting(&name?, default(1))),
        "cache" | "cache_url" | "dj_cache_url" => {
            // The scheme of the URL chooses the backend.
            let url =
                default(1).filter(|url| names_redis(url)).cloned().or(name.map(|name| Value::text(&name, span)))?;
            let entry = |key: &str| Entry { key: Value::text(key, span), value: url.clone(), presence: Presence::Once };
            Some(Value::Map(eval.sequence(vec![entry("BACKEND"), entry("LOCATION")])))
        }
        _ => None,
    }
}

fn names_redis(value: &Value) -> bool {
    value.alternatives().iter().any(|it| match it {
        Value::Symbol(symbol) => symbol.default.as_ref().is_some_and(names_redis),
        text => text.has_literal(|text| guess::mentions_redis(text) || text.contains("valkey")),
    })
}

fn read_cache(eval: &mut dyn Eval, scope: ItemId, alias: &str) -> Option<Value> {
    let all = eval.member(scope, &CACHES.into())?;
    let all = eval.resolve(Depth::Callers, &all);
    let mut caches: Vec<(Name, Value)> = Vec::new();
    for Entry { key, value, .. } in eval.pairs(&all) {
        for cache in eval.resolve(Depth::Callers, &value).alternatives() {
            if let Some(name) = key.as_literal().filter(|_| names_redis(&option(eval, cache, "BACKEND"))) {
                caches.retain(|(known, _)| *known != name);
                caches.push((name, cache.clone()));
            }
        }
    }
    let chosen = &caches.iter().find(|(name, _)| name == alias)?.1;
    // Aliases with one location share their keys, and go by the first of their names.
    let location = option(eval, chosen, "LOCATION").identity();
    let sharing: Vec<_> = caches.iter().filter(|(_, it)| option(eval, it, "LOCATION").identity() == location).collect();
    let alias = sharing.iter().map(|(name, _)| name.clone()).min().filter(|_| sharing.len() < caches.len());
    let mut number_of = |cache: &Value| database_in_url(&option(eval, cache, "LOCATION"));
    let number = number_of(chosen);
    // Two servers may use the same number, and then only the alias tells their keys apart.
    let is_unique = caches.iter().filter(|(_, it)| number_of(it) == number).count() == sharing.len();
    let database = number.filter(|_| is_unique).or(alias);
    let has_own_keys = !matches!(option(eval, chosen, "KEY_FUNCTION"), Value::Never);
    let mut or = |name: &str, default: Value| {
        Some(option(eval, chosen, name)).filter(|it| !matches!(it, Value::Never)).unwrap_or(default)
    };
    let colon = Value::text(":", Span::default());
    let (prefix, version_at) = match has_own_keys {
        true => (vec![Symbol { nature: Nature::Config, ..Symbol::new(0, "prefix") }.into()], None),
        false => (
            vec![
                or("KEY_PREFIX", Value::text("", Span::default())),
                colon.clone(),
                or("VERSION", Value::int(1)),
                colon,
            ],
            Some(2),
        ),
    };
    let timeout = or("TIMEOUT", Value::int(DEFAULT_TIMEOUT_SECONDS));
    Some(Client::of_cache(
        Library::DjangoCache,
        CacheSettings { prefix, version_at, timeout, zero_is_forever: false },
        database,
    ))
}

fn option(eval: &mut dyn Eval, cache: &Value, name: &str) -> Value {
    let Value::Map(map) = cache else { return Value::Never };
    eval.look_up(map, &Value::text(name, Span::default())).0
}

fn is_settings(path: &str) -> bool {
    path.ends_with("settings.py") || folder_of(path).ends_with("settings")
}

/// The settings modules, with production's first. One that takes over another's names comes before that.
fn settings_files(eval: &mut dyn Eval) -> Rc<[FileId]> {
    let (search, program) = (eval.search(), eval.program());
    let find = || {
        let is_wanted = |file: FileId| {
            is_settings(program.project.path(file)) || program.is_seed(file) && program.mentions(file, CACHES)
        };
        let mut files: Vec<_> =
            search.sources().filter(|&file| is_wanted(file) && program.module(file).is_some()).collect();
        files.sort_by_cached_key(|&file| (guess::stage_of(program.project.path(file)), !program.has_glob_import(file)));
        files.into()
    };
    eval.memo().settings_files.get_or_insert_with(find).clone()
}
