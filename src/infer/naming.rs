//! What the names in a program say about its values.

use super::Unit;
use super::symbol::{Origin, Symbol};
use super::value::Value;
use crate::base::Name;
use crate::base::words::name_parts;
use crate::ir::{Expr, ExprKind, written_name};
use crate::redis::pattern::Nature;

/// A value with one of these as the last part of its name is fixed for a deployment.
const CONFIG_WORDS: &[&str] = &[
    "prefix",
    "namespace",
    "ns",
    "queue",
    "qname",
    "suffix",
    "env",
    "environment",
    "keyspace",
    "separator",
    "delimiter",
    "sep",
    "topic",
    "table",
];
/// So is the name, key or id of one of these.
const CONFIG_OWNERS: &[&str] =
    &["queue", "namespace", "prefix", "app", "service", "stream", "topic", "cache", "index", "table", "pool"];
const SETTINGS_WORDS: &[&str] = &["settings", "config", "conf", "cfg", "configuration", "options", "environ"];
/// Names that say less about a value than the value's own name does.
const VAGUE_NAMES: &[&str] =
    &["key", "k", "x", "v", "s", "value", "val", "part", "arg", "item", "name", "self", "0", "1"];

/// A value with one of these as the last part of its name is one of a few.
const CATEGORY_WORDS: &[&str] = &[
    "type",
    "kind",
    "status",
    "state",
    "category",
    "level",
    "method",
    "lang",
    "language",
    "locale",
    "country",
    "region",
    "role",
    "mode",
    "metric",
    "gauge",
    "counter",
    "histogram",
    "field",
    "attr",
    "attribute",
    "option",
    "setting",
    "flag",
    "platform",
    "priority",
    "class",
    "cls",
    "provider",
    "backend",
    "shard",
    "partition",
    "weekday",
    "currency",
];

/// The last word of `snake_case` or `camelCase`, and what comes before it.
fn split_last(name: &str) -> (&str, &str) {
    let name = name.trim_end_matches('_');
    let bytes = name.as_bytes();
    let starts_word =
        |&at: &usize| bytes[at - 1] == b'_' || (bytes[at].is_ascii_uppercase() && bytes[at - 1].is_ascii_lowercase());
    name.split_at((1..bytes.len()).rfind(starts_word).unwrap_or(0))
}

fn ends_in(name: &str, words: &[&str]) -> bool {
    let last = split_last(name).1;
    words.iter().any(|word| word.eq_ignore_ascii_case(last))
}

pub(crate) fn is_config(name: &str) -> bool {
    ends_in(name, CONFIG_WORDS)
        || (ends_in(name, &["name", "key"]) && ends_in(split_last(name).0, CONFIG_OWNERS))
        || (ends_in(name, &["id"]) && ends_in(split_last(name).0, &["queue", "pool"]))
}

pub(super) fn is_id(name: &str) -> bool {
    ends_in(name, &["id", "ids", "pk", "uid", "uuid", "email", "token", "user", "request"])
}

pub(super) fn is_lifetime(name: &str) -> bool {
    ends_in(name, &["ttl", "lifetime"])
}

/// Whether a value that has no default is named as a date: `expires_at`, or the `exp` claim of a token.
pub(super) fn is_deadline(symbol: &Symbol) -> bool {
    let is_claim = matches!(&symbol.origin, Origin::Attribute(token, name) if name == "exp" && ends_in(&token.name, &["payload", "claims", "decoded", "jwt"]));
    let is_named_so =
        symbol.is_named && ends_in(&symbol.name, &["at"]) && symbol.name.to_ascii_lowercase().contains("expir");
    symbol.default.is_none()
        && (is_claim || is_named_so && !matches!(symbol.origin, Origin::Unknown if !symbol.is_input))
}

pub(super) fn is_category(name: &str) -> bool {
    // OAuth's `state` is a random token.
    let is_category = |name: &str| ends_in(name, CATEGORY_WORDS) && !name.eq_ignore_ascii_case("state");
    is_category(name) || (ends_in(name, &["name"]) && is_category(split_last(name).0))
}

/// The word that an instance of a class goes by, such as `job` for `ScheduledJob`.
pub(super) fn noun_of(class: &str) -> String {
    split_last(class).1.to_lowercase()
}

/// Whether everything in a thing of this name is configuration.
pub(super) fn holds_settings(name: &str) -> bool {
    ends_in(name, SETTINGS_WORDS)
}

pub(super) fn is_config_field(class: &str, field: &str) -> bool {
    holds_settings(class)
        || is_config(field)
        || (matches!(field.trim_start_matches('_'), "name" | "key") && ends_in(class, CONFIG_OWNERS))
}

pub(super) fn is_vague(name: &str) -> bool {
    name.is_empty()
        || name.starts_with('<')
        || name.starts_with(crate::lang::lua::HOLE_MARK)
        || VAGUE_NAMES.contains(&name)
}

/// Whether a function or attribute of this name may take part in making a key.
pub(super) fn may_make_key(name: &str) -> bool {
    ["key", "Key", "KEY", "prefix", "format", "namespace"].iter().any(|word| name.contains(word))
}

/// Whether a function or class of this name may give a key, a TTL or a stored value.
pub(super) fn may_make_data(name: &str) -> bool {
    const WORDS: &[&str] = &[
        "key",
        "prefix",
        "namespace",
        "ttl",
        "expir",
        "serial",
        "dump",
        "loads",
        "json",
        "pack",
        "to_dict",
        "as_dict",
        "script",
        "lua",
        "redis",
    ];
    let name = name.to_ascii_lowercase();
    WORDS.iter().any(|word| name.contains(word))
}

/// Whether source text has a colon between a placeholder and other text, or a string that is one.
pub(super) fn spells_key(source: &str) -> bool {
    [":{", "}:", ":%", "%s:", ":\"", ":'"].iter().any(|mark| source.contains(mark))
}

/// The name that an expression gives to a placeholder; empty if it has none.
pub(super) fn of_expr(expr: &Expr) -> Name {
    match &expr.kind {
        ExprKind::Name(name) => written_name(name).into(),
        ExprKind::Attribute(base, name) => match &base.kind {
            ExprKind::Name(owner) | ExprKind::Attribute(_, owner) => of_attribute(written_name(owner), name),
            _ => name.clone(),
        },
        _ => Name::default(),
    }
}

/// `user.id` is `user_id`, and `user.email` is `email`.
pub(super) fn of_attribute(owner: &str, name: &str) -> Name {
    let is_qualified = matches!(name, "id" | "pk" | "name" | "key") && !is_vague(owner) && owner != "cls";
    if is_qualified {
        format!("{}_{name}", owner.trim_start_matches('_')).into()
    } else {
        name.trim_start_matches('_').into()
    }
}

/// The value as it is known once it is bound to a name.
pub(super) fn named(name: &str, value: &Value) -> Value {
    let name = written_name(name);
    let value = match value {
        Value::Symbol(symbol) if !symbol.is_named && !is_vague(name) => {
            Symbol { name: name.trim_start_matches('_').into(), is_named: true, ..(**symbol).clone() }.into()
        }
        other => other.clone(),
    };
    with_unit_of(name, value)
}

/// Gives a number the unit that its name ends in, unless it has one.
pub(super) fn with_unit_of(name: &str, value: Value) -> Value {
    if !matches!(name.as_bytes().last(), Some(b's' | b'S' | b'c' | b'C' | b'0'..=b'9')) {
        return value;
    }
    if let (Value::Choice(alternatives), false) = (&value, unit_of(written_name(name)) == Unit::Unknown) {
        return Value::any_of(alternatives.iter().map(|alternative| with_unit_of(name, alternative.clone())));
    }
    let has_none = match &value {
        Value::Int(_, unit) => *unit == Unit::Unknown,
        Value::Symbol(symbol) => symbol.unit == Unit::Unknown,
        _ => false,
    };
    match (if has_none { unit_of(written_name(name)) } else { Unit::Unknown }, value) {
        (Unit::Unknown, value) => value,
        (unit, Value::Int(number, _)) => Value::Int(number, unit),
        (unit, Value::Symbol(symbol)) => Symbol { unit, ..(*symbol).clone() }.into(),
        (_, value) => value,
    }
}

fn unit_of(name: &str) -> Unit {
    if !name.ends_with(['s', 'S', 'c', 'C']) {
        return Unit::Unknown;
    }
    let (stem, last) = name.rsplit_once('_').unwrap_or(("", name));
    let is_one_of = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(last));
    let (length, moment) = match () {
        () if is_one_of(&["ms", "millis", "msec", "msecs", "milliseconds"]) => (Unit::Millis, Unit::AtMillis),
        () if is_one_of(&["sec", "secs", "seconds"]) => (Unit::Seconds, Unit::AtSeconds),
        () => return Unit::Unknown,
    };
    let parts = name_parts(stem);
    let says = |words: &[&str]| parts.iter().any(|part| words.contains(&part.as_str()));
    match () {
        // `MS_PER_SEC` is a ratio.
        () if says(&["per"]) => Unit::Unknown,
        () if says(&["now", "at", "timestamp", "epoch", "unix", "deadline"])
            && !says(&["ttl", "until", "to", "from"]) =>
        {
            moment
        }
        () => length,
    }
}

/// `value or fallback`. A setting with a constant fallback stays one value, which has that default.
pub(super) fn with_fallback(value: Value, fallback: Value) -> Value {
    match &value {
        Value::Symbol(symbol)
            if fallback.is_constant() && (symbol.nature == Nature::Config || is_config(&symbol.name)) =>
        {
            Symbol { default: symbol.default.clone().or(Some(fallback)), ..(**symbol).clone() }.into()
        }
        _ => value.join(fallback),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_gives_its_unit() {
        assert_eq!(unit_of("HOLD_MS"), Unit::Millis);
        assert_eq!(unit_of("expires_at_secs"), Unit::AtSeconds);
        assert_eq!(unit_of("MILLIS_PER_SEC"), Unit::Unknown);
        assert_eq!(unit_of("items"), Unit::Unknown);
    }
}
