//! Django's settings, and its caches whose backend is Redis.

use std::rc::Rc;

use crate::base::source::{FileId, Span};
use crate::clients::Library;
use crate::index::Search;
use crate::infer::domain::{CacheSettings, Client, Symbol, Value, setting};
use crate::infer::eval::{Eval, InContext};
use crate::infer::guess;

use crate::ir::ItemId;
use crate::project::folder_of;
use crate::redis::pattern::Nature;

const DEFAULT_ALIAS: &str = "default";
const DEFAULT_TIMEOUT_SECONDS: i64 = 300;
const CACHES: &str = "CACHES";

/// The words that show a file to use the cache, each with the word that the file must also have.
pub(crate) fn django_entry_words(search: &Search) -> &'static [(&'static str, &'static str)] {
    if cache_settings_files(search).next().is_some() { &[("django", "cache"), ("django", "caches")] } else { &[] }
}

fn cache_settings_files<'s>(search: &'s Search) -> impl Iterator<Item = FileId> + 's {
    let program = search.program();
    search.sources().filter(move |&file| program.is_seed(file) && program.mentions(file, CACHES))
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
    let search = eval.search();
    let find = || cache_settings_files(search).filter(|&file| search.program().module(file).is_some()).collect();
    let files = eval.memo().django_cache_files.get_or_insert_with(find).clone();
    files
        .iter()
        .map(|&file| ItemId::of_file(file))
        .find_map(|scope| eval.aside(scope, |eval| read_django_settings(eval, scope, alias)))
}

/// A setting that names a key or holds a client, as the project's settings modules give it.
fn django_setting(eval: &mut dyn Eval, name: &str) -> Option<Value> {
    if name.contains(|c: char| c.is_lowercase() || c == '.') || !guess::may_configure_redis(name) {
        return None;
    }
    let program = eval.program();
    let mut files = settings_files(eval).to_vec();
    files.retain(|&file| program.mentions(file, name) && program.module(file).is_some());
    let found = files.into_iter().find_map(|file| eval.member(ItemId::of_file(file), &name.into()))?;
    match found {
        Value::Text(_) if !guess::is_secret(name) => Some(setting(name, Some(&found))),
        Value::Client(_) => Some(found),
        _ => None,
    }
}

fn read_django_settings(eval: &mut dyn Eval, scope: ItemId, alias: &str) -> Option<Value> {
    let all = eval.member(scope, &CACHES.into())?;
    let mut setting = |map: &Value, name: &str| match map {
        Value::Map(map) => eval.look_up(map, &Value::text(name, Span::default())).0,
        _ => Value::Never,
    };
    let candidates = Value::any_of(all.alternatives().iter().map(|caches| setting(caches, alias)).collect::<Vec<_>>());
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
    let mut prefix =
        vec![or("KEY_PREFIX", Value::text("", Span::default())), colon.clone(), or("VERSION", Value::int(1)), colon];
    let timeout = or("TIMEOUT", Value::int(DEFAULT_TIMEOUT_SECONDS));
    if has_own_keys {
        prefix = vec![Symbol { nature: Nature::Config, ..Symbol::new(0, "prefix") }.into()];
    }
    Some(Client::of_cache(Library::DjangoCache, CacheSettings { prefix, timeout, zero_is_forever: false }))
}

fn settings_files(eval: &mut dyn Eval) -> Rc<[FileId]> {
    let search = eval.search();
    let is_settings = |path: &str| path.ends_with("settings.py") || folder_of(path).ends_with("settings");
    let find = || search.sources().filter(|&file| is_settings(search.program().project.path(file))).collect();
    eval.memo().settings_files.get_or_insert_with(find).clone()
}
