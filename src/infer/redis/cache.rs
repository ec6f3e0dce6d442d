//! What a framework's cache does to a command on its way to the server.

use super::render::render;
use super::slots::Bound;
use crate::base::source::Span;
use crate::infer::domain::{Argument, CacheSettings, Presence, TextPart, Value};
use crate::infer::eval::{Eval, MakesValues};
use crate::redis::commands::{Command, Effect, TtlForm};

/// Rewrites a command's keys and TTL as the framework does.
pub(super) fn apply_cache(
    eval: &mut dyn Eval,
    cache: &CacheSettings,
    command: &Command,
    bound: &mut Bound,
    site: Span,
) {
    for (key, _) in &mut bound.keys {
        // A key that is unknown stays so, rather than becoming a pattern that is only the prefix.
        if render(eval, &key.value).iter().any(|it| it.pattern.has_text()) {
            let parts = cache.prefix.iter().chain([&key.value]);
            key.value = eval.concatenate(parts.map(|part| TextPart::plain(part.clone())));
        }
    }
    // A list or a map is pickled whole.
    if bound.values.len() > bound.keys.len() || bound.values.iter().any(|value| value.presence != Presence::Once) {
        bound.values = vec![Argument::new(eval.unknown(), site)];
    }
    if !matches!(command.effect, Effect::Replace | Effect::Expire) {
        return;
    }
    let given = bound.ttl.take().filter(|(ttl, _)| !(cache.zero_is_forever && ttl.value.is_absent()));
    let (mut ttl, form) = given.unwrap_or((Argument::new(cache.timeout.clone(), site), TtlForm::Seconds));
    if cache.zero_is_forever && ttl.value.as_int() == Some(0) {
        ttl.value = Value::None;
    }
    bound.ttl = Some((ttl, form));
}
