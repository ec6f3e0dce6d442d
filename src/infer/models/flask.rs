//! Flask-Caching, where its backend is Redis.

use std::rc::Rc;

use super::formatting::percent_format;
use crate::base::source::{FileId, Span};
use crate::clients::Library;
use crate::index::Program;
use crate::infer::domain::{Argument, CacheSettings, Callable, Client, Site, Symbol, Value, by_keyword_or_position};
use crate::infer::eval::{Eval, InContext, MakesValues};
use crate::infer::{guess, redis};
use crate::ir::{Expr, ExprKind};
use crate::redis::pattern::Nature;

const DEFAULT_TIMEOUT_SECONDS: i64 = 300;
const DEFAULT_PREFIX: &str = "flask_cache_";
const TYPE_SETTING: &str = "CACHE_TYPE";
/// The method by which a decorator that has its options is given its function. No source can spell it.
const WRAP: &str = "<wrap>";

/// The words that show a file to use the cache, each with the word that the file must also have.
pub(crate) const FLASK_ENTRY_WORDS: &[(&str, &str)] = &[("flask_caching", "Cache"), ("flask_cache", "Cache")];

pub(crate) fn is_cache_decorator(name: &str) -> bool {
    matches!(name, "cached" | "memoize")
}

/// `Cache(...)`, whose settings may be given in a dictionary, a class or a module.
pub(super) fn flask_cache(eval: &mut dyn Eval, constructor: &str) -> Option<Value> {
    constructor.split_once('.').filter(|path| FLASK_ENTRY_WORDS.contains(path))?;
    let (search, program) = (eval.search(), eval.program());
    let find = || {
        let mut files = search.sources().filter(|&file| program.is_seed(file) && program.mentions(file, TYPE_SETTING));
        files.find_map(|file| read_flask_settings(program, file))
    };
    eval.memo().flask_cache.get_or_insert_with(find).clone()
}

fn read_flask_settings(program: &Program, file: FileId) -> Option<Value> {
    program
        .written_settings(file, TYPE_SETTING)
        .into_iter()
        .filter_map(Expr::as_text)
        .find(|kind| guess::mentions_redis(kind))?;
    let setting = |name: &str, label: &str, default: Value| {
        let Some(&written) = program.written_settings(file, name).first() else { return default };
        match (&written.kind, written.as_text()) {
            (ExprKind::Int(number), _) => Value::int(*number),
            (_, Some(text)) => Value::text(&text, Span::default()),
            _ => Symbol { nature: Nature::Config, ..Symbol::new(0, label) }.into(),
        }
    };
    let prefix = setting("CACHE_KEY_PREFIX", "prefix", Value::text(DEFAULT_PREFIX, Span::default()));
    let timeout = setting("CACHE_DEFAULT_TIMEOUT", "timeout", Value::int(DEFAULT_TIMEOUT_SECONDS));
    Some(Client::of_cache(
        Library::FlaskCaching,
        CacheSettings { prefix: vec![prefix], timeout, zero_is_forever: true },
    ))
}

/// The methods of a cache that send no command themselves.
pub(crate) fn cache_method(
    eval: &mut dyn Eval,
    client: &Rc<Client>,
    name: &str,
    arguments: &[Argument],
    site: &Site,
) -> Option<Value> {
    client.cache.as_ref()?;
    let receiver = Value::Client(client.clone());
    match name {
        "get_client" => Some(Value::Client(Client::new(Library::RedisPy))),
        _ if is_cache_decorator(name) => {
            let wrap = Value::Function(Rc::new(Callable::Method(receiver, WRAP.into(), site.span())));
            let first = Argument::word(name, site.name);
            Some(Value::Function(Rc::new(Callable::Partial(wrap, [&[first], arguments].concat(), site.whole))))
        }
        WRAP => {
            let (function, options) = (arguments.iter().rfind(|it| it.keyword.is_none())?, &arguments[1..]);
            let option = |keyword: &str, position: usize| {
                let given = by_keyword_or_position(options, keyword, position);
                given
                    .filter(|it| it.keyword.is_some() || !matches!(it.value, Value::Function(_)))
                    .map(|it| it.value.clone())
            };
            let key = match arguments[0].value.as_literal()?.as_str() {
                "cached" => {
                    let template = option("key_prefix", 1).unwrap_or(Value::text("view/%s", site.name));
                    let path = Symbol { is_wide: true, is_named: true, ..eval.fresh("path") }.into();
                    if matches!(template, Value::Text(_)) { percent_format(eval, &template, &path) } else { path }
                }
                _ => Symbol { nature: Nature::Digest, ..eval.fresh("digest") }.into(),
            };
            let result = Symbol { format: Some("pickle"), ..eval.fresh("result") }.into();
            let values = [key, result, option("timeout", 0).unwrap_or(Value::None)];
            redis::known_method(
                eval,
                client,
                &"set".into(),
                &values.map(|value| Argument::new(value, site.whole)),
                site,
            );
            Some(function.value.clone())
        }
        _ => None,
    }
}
