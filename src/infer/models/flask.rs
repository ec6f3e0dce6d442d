//! Flask-Caching, where its backend is Redis.

use std::rc::Rc;

use super::formatting::percent_format;
use crate::base::Name;
use crate::base::source::{FileId, Span};
use crate::clients::Library;
use crate::index::Program;
use crate::infer::domain::{Argument, CacheSettings, Callable, Client, Site, Symbol, Value, by_keyword_or_position};
use crate::infer::eval::{Eval, InContext, MakesValues};
use crate::infer::{guess, redis};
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
    eval.memo().caches.entry((Library::FlaskCaching, Name::default())).or_insert_with(find).clone()
}

fn read_flask_settings(program: &Program, file: FileId) -> Option<Value> {
    program.written_settings(file, TYPE_SETTING).into_iter().flatten().find(|kind| guess::mentions_redis(kind))?;
    let first = |name: &str| program.written_settings(file, name).first().copied();
    let unknown = |name: &str| Value::from(Symbol { nature: Nature::Config, ..Symbol::new(0, name) });
    let prefix = first("CACHE_KEY_PREFIX").unwrap_or(Some(DEFAULT_PREFIX));
    let prefix = prefix.map_or(unknown("prefix"), |text| Value::text(text, Span::default()));
    let timeout = first("CACHE_DEFAULT_TIMEOUT").map_or(Some(DEFAULT_TIMEOUT_SECONDS), |written| written?.parse().ok());
    let timeout = timeout.map_or(unknown("timeout"), Value::int);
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
