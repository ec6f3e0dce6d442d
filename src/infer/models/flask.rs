//! Flask-Caching, where its backend is Redis.

use std::rc::Rc;

use super::formatting::percent_format;
use crate::base::source::Span;
use crate::clients::Library;
use crate::index::Program;
use crate::infer::domain::{Argument, CacheSettings, Callable, Client, Site, Symbol, Value, by_keyword_or_position};
use crate::infer::eval::{Eval, InContext, MakesCalls, MakesValues};
use crate::infer::{guess, redis};
use crate::ir::{Expr, ExprKind};
use crate::ir::{ItemId, Node};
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
pub(crate) fn flask_cache(eval: &mut dyn Eval, constructor: &str) -> Option<Value> {
    constructor.split_once('.').filter(|path| FLASK_ENTRY_WORDS.contains(path))?;
    let (search, program) = (eval.search(), eval.program());
    let find = || {
        let files = search.sources().filter(|&file| program.is_seed(file) && program.mentions(file, TYPE_SETTING));
        let is_redis = |node: Node| matches!(node, Node::Expr(it) if it.as_text().is_some_and(|kind| guess::mentions_redis(&kind)));
        let choices = files.flat_map(|file| program.written_settings(file, TYPE_SETTING)).filter(|it| it.has(is_redis));
        let stage = |it: &&Expr| {
            let class = class_at(program, it.span).map_or("", |class| &program.item(class).name);
            (guess::stage_of(&format!("{}/{class}", program.project.path(it.span.file))), class)
        };
        choices.min_by_key(stage).map(|chosen| read_flask_settings(program, chosen.span))
    };
    eval.memo().flask_cache.get_or_insert_with(find).clone()
}

fn class_at(program: &Program, span: Span) -> Option<ItemId> {
    program.owner(*program.items_at(span.file, [span.start as usize]).first()?)
}

/// The settings that go with the one at `chosen`: those of its own class, or else of its bases or its file.
fn read_flask_settings(program: &Program, chosen: Span) -> Value {
    let own = class_at(program, chosen);
    let bases = own.and_then(|class| program.class_code(class)).map_or(&[][..], |code| &code.bases);
    let distance = |written: &Expr| match class_at(program, written.span) {
        class if class == own => Some(0),
        Some(class) => bases.iter().any(|base| base.last_name() == Some(&program.item(class).name)).then_some(1),
        None => Some(2),
    };
    let setting = |name: &str, label: &str, default: Value| {
        let written =
            program.written_settings(chosen.file, name).into_iter().filter_map(|it| Some((distance(it)?, it)));
        let Some((_, written)) = written.min_by_key(|(distance, _)| *distance) else { return default };
        match (&written.kind, written.as_text()) {
            (ExprKind::Int(number), _) => Value::int(*number),
            (_, Some(text)) => Value::text(&text, Span::default()),
            _ => Symbol { nature: Nature::Config, ..Symbol::new(0, label) }.into(),
        }
    };
    let prefix = setting("CACHE_KEY_PREFIX", "prefix", Value::text(DEFAULT_PREFIX, Span::default()));
    let timeout = setting("CACHE_DEFAULT_TIMEOUT", "timeout", Value::int(DEFAULT_TIMEOUT_SECONDS));
    Client::of_cache(
        Library::FlaskCaching,
        CacheSettings { prefix: vec![prefix], version_at: None, timeout, zero_is_forever: true },
        None,
    )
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
                    match template {
                        Value::Text(_) => percent_format(eval, &template, &path),
                        Value::Function(_) => eval.call_with(&template, [], site.whole),
                        _ => path,
                    }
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
        _ => redis::cache_method(eval, client, name, arguments, site),
    }
}
