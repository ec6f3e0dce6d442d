//! What a framework's cache does to a command on its way to the server.

use super::methods::known_method;
use super::render::render;
use super::slots::Bound;
use crate::base::source::Span;
use crate::clients::Quirks;
use crate::infer::domain::{Argument, CacheSettings, Presence, TextPart, Value};
use crate::infer::domain::{Client, Site, by_keyword, by_keyword_or_position};
use crate::infer::eval::{Eval, MakesValues};
use crate::ir::Style;
use crate::redis::commands::Flags;
use crate::redis::commands::{Command, Effect, TtlForm};
use std::rc::Rc;

/// Rewrites a command's keys and TTL as the framework does.
pub(super) fn apply_cache(
    eval: &mut dyn Eval,
    cache: &CacheSettings,
    command: &Command,
    spelling: &str,
    bound: &mut Bound,
    site: Span,
) {
    for (key, _) in &mut bound.keys {
        // A key that is unknown stays so, rather than becoming a pattern that is only the prefix.
        if render(eval, &key.value).iter().any(|it| it.pattern.has_text()) {
            key.value = prefixed(eval, cache, &key.value);
        }
    }
    // A list or a map is pickled whole.
    if bound.values.len() > bound.keys.len() || bound.values.iter().any(|value| value.presence != Presence::Once) {
        bound.values = vec![Argument::new(eval.unknown(), site)];
    }
    // Django refuses to count on a key that does not exist.
    if command.is_counter() && !cache.zero_is_forever {
        bound.flags |= Flags::XX;
    }
    let is_lock = spelling == "lock";
    if is_lock || !matches!(command.effect, Effect::Replace | Effect::Expire) {
        return;
    }
    let given = bound.ttl.take().filter(|(ttl, _)| !(cache.zero_is_forever && ttl.value.is_absent()));
    let (mut ttl, form) = given.unwrap_or((Argument::new(cache.timeout.clone(), site), TtlForm::Seconds));
    if cache.zero_is_forever && ttl.value.as_int() == Some(0) {
        ttl.value = Value::None;
    }
    bound.ttl = Some((ttl, form));
}

/// The methods of Django's cache that do more or less than the command that they send. None for any other.
pub(crate) fn cache_method(
    eval: &mut dyn Eval,
    client: &Rc<Client>,
    name: &str,
    arguments: &[Argument],
    site: &Site,
) -> Option<Value> {
    let cache = client.cache.as_ref().filter(|_| client.library.has(Quirks::VERSIONED_KEYS))?;
    if let Some((version, at)) =
        by_keyword(arguments, "version").filter(|it| !it.value.is_absent()).zip(cache.version_at)
    {
        let mut cache = CacheSettings::clone(cache);
        cache.prefix[at] = version.value.present();
        let client = Rc::new(Client { cache: Some(Rc::new(cache)), ..Client::clone(client) });
        let rest: Vec<_> = arguments.iter().filter(|it| it.keyword.as_deref() != Some("version")).cloned().collect();
        return Some(eval.method(&Value::Client(client), &name.into(), rest, site));
    }
    let key = arguments.first()?;
    let expires_at_once =
        || by_keyword_or_position(arguments, "timeout", 2).and_then(|it| it.value.as_int()).is_some_and(|it| it <= 0);
    match name {
        "make_key" | "make_and_validate_key" => Some(prefixed(eval, cache, &key.value)),
        "set" | "aset" if expires_at_once() => known_method(eval, client, &"delete".into(), &arguments[..1], site),
        "delete_pattern" => {
            let keys =
                known_method(eval, client, &"iter_keys".into(), &[Argument::new(key.value.clone(), key.span)], site)?;
            known_method(eval, client, &"delete".into(), &[Argument::new(keys, key.span)], site)
        }
        _ => None,
    }
}

fn prefixed(eval: &mut dyn Eval, cache: &CacheSettings, key: &Value) -> Value {
    // The name says that the key is whole, and no value among others.
    let key = TextPart::Value(key.clone(), Style::default(), "key".into());
    eval.concatenate(cache.prefix.iter().cloned().map(TextPart::plain).chain([key]))
}
