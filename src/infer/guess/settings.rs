//! Whether a value is fixed for a deployment, by its name.

use super::words::{contains_any, ends_in, is_qualified_by};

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

const SETTINGS_WORDS: &[&str] = &["settings", "config", "conf", "cfg", "configuration", "options"];

pub(crate) fn is_config(name: &str) -> bool {
    ends_in(name, CONFIG_WORDS)
        || (ends_in(name, &["name", "key"]) && is_qualified_by(name, CONFIG_OWNERS))
        || (ends_in(name, &["id"]) && is_qualified_by(name, &["queue", "pool"]))
}

/// Whether everything in a thing of this name is configuration.
pub(crate) fn holds_settings(name: &str) -> bool {
    ends_in(name, SETTINGS_WORDS)
}

pub(crate) fn is_config_field(class: &str, field: &str) -> bool {
    holds_settings(class) && !super::population::is_record_id(class, field)
        || is_config(field)
        || (matches!(field.trim_start_matches('_'), "name" | "key") && ends_in(class, CONFIG_OWNERS))
}

/// Whether the functions of a library describe the program itself, which is the same on every run.
pub(crate) fn describes_code(library: &str) -> bool {
    library == "inspect"
}

pub(crate) fn is_prefix(name: &str) -> bool {
    name.ends_with("prefix")
}

/// A deployment has several queues, so no one value stands for such a setting.
pub(crate) fn is_queue(name: &str) -> bool {
    name.contains("queue")
}

/// Whether a setting is shown at its default, which is what the server holds unless someone changed it.
pub(crate) fn keeps_its_default(name: &str) -> bool {
    !is_queue(name) && name != "name"
}

/// Whether a framework's setting may name a key or hold a client.
pub(crate) fn may_configure_redis(setting: &str) -> bool {
    contains_any(setting, "KEY PREFIX REDIS STREAM QUEUE")
}

pub(crate) fn is_secret(setting: &str) -> bool {
    setting.contains("SECRET")
}

pub(crate) fn is_settings_file(path: &str) -> bool {
    contains_any(path, "settings config conf.py")
}

/// How far the settings in a file or class of this name are from production's: 0 if it is named for that, 2 if for
/// another stage, and otherwise 1.
pub(crate) fn stage_of(name: &str) -> u8 {
    let parts = crate::base::words::name_parts(&name.replace(['/', '.', '-'], "_"));
    let has = |words: &str| parts.iter().any(|part| super::words::is_one_of(part, words));
    match () {
        () if has("dev development debug local test tests testing ci e2e example sample staging") => 2,
        () if has("prod production live") => 0,
        () => 1,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::infer::guess::assert_tells;

    #[test]
    fn settings_are_told_by_the_last_parts_of_their_names() {
        assert_tells(
            is_config,
            &["KEY_PREFIX", "keyPrefix", "queue_name", "pool_id", "_ns_"],
            &["prefix_length", "user_name", "user_id"],
        );
        assert_tells(holds_settings, &["settings", "AppConfig"], &["configure"]);
        assert_tells(|field| is_config_field("JobQueue", field), &["_name", "key", "prefix"], &["job"]);
        assert_tells(|class| is_config_field(class, "anything"), &["AppSettings"], &["JobQueue"]);
    }

    #[test]
    fn only_some_settings_stand_for_one_value() {
        assert_tells(describes_code, &["inspect"], &["inspector"]);
        assert_tells(is_prefix, &["key_prefix"], &["prefixes"]);
        assert_tells(is_queue, &["queue_name"], &["topic"]);
        assert_tells(keeps_its_default, &["prefix", "app_name"], &["queue", "name"]);
        assert_tells(may_configure_redis, &["CART_KEY", "REDIS_URL"], &["DEBUG"]);
        assert_tells(is_secret, &["SECRET_KEY"], &["CART_KEY"]);
    }
}
