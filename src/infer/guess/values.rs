//! What the name of a value says about it.

use super::words::ends_in;
use crate::base::Name;
use crate::base::words::{name_parts, split_last_part};
use crate::ir::HOLE_MARK;
use crate::trace::Unit;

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

pub(crate) fn is_id(name: &str) -> bool {
    ends_in(name, &["id", "ids", "pk", "uid", "uuid", "email", "token", "user", "request"])
}

pub(crate) fn is_lifetime(name: &str) -> bool {
    ends_in(name, &["ttl", "lifetime"])
}

pub(crate) fn is_expiry_date(name: &str) -> bool {
    ends_in(name, &["at"]) && name.to_ascii_lowercase().contains("expir")
}

/// The `exp` claim of a token is a date.
pub(crate) fn is_expiry_claim(owner: &str, name: &str) -> bool {
    name == "exp" && ends_in(owner, &["payload", "claims", "decoded", "jwt"])
}

/// Whether what is passed to an option of this name says when a key expires.
pub(crate) fn is_expiry_option(name: &str) -> bool {
    name.contains("expir")
}

/// Whether a list of this name holds the pieces of one text.
pub(crate) fn is_split_text(name: &str) -> bool {
    name == "split"
}

pub(crate) fn is_category(name: &str) -> bool {
    // OAuth's `state` is a random token.
    let is_category = |name: &str| ends_in(name, CATEGORY_WORDS) && !name.eq_ignore_ascii_case("state");
    is_category(name) || (ends_in(name, &["name"]) && is_category(split_last_part(name).0))
}

/// The word that an instance of a class goes by, such as `job` for `ScheduledJob`.
pub(crate) fn noun_of(class: &str) -> String {
    split_last_part(class).1.to_lowercase()
}

pub(crate) fn is_vague(name: &str) -> bool {
    name.is_empty() || name.starts_with('<') || name.starts_with(HOLE_MARK) || VAGUE_NAMES.contains(&name)
}

/// `user.id` is `user_id`, `user.email` is `email`, and `colour.value` is `colour`.
pub(crate) fn attribute_name(owner: &str, name: &str) -> Name {
    let is_telling = !is_vague(owner) && owner != "cls";
    if is_telling && name == "value" {
        return owner.trim_start_matches('_').into();
    }
    let is_qualified = is_telling && matches!(name, "id" | "pk" | "name" | "key");
    if is_qualified {
        format!("{}_{name}", owner.trim_start_matches('_')).into()
    } else {
        name.trim_start_matches('_').into()
    }
}

pub(crate) fn unit_named(name: &str) -> Unit {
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

/// Whether an argument of this name says how long a key lives.
pub(crate) fn is_ttl(name: &str) -> bool {
    name_parts(name)
        .iter()
        .any(|part| part.starts_with("expir") || matches!(part.as_str(), "ttl" | "timeout" | "lifetime" | "ex" | "px"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::infer::guess::assert_tells;

    #[test]
    fn a_name_gives_the_role_of_a_value() {
        assert_tells(is_id, &["user_id", "sessionToken", "email"], &["identity", "idle"]);
        assert_tells(is_lifetime, &["cache_ttl", "LIFETIME"], &["ttl_days"]);
        assert_tells(is_expiry_date, &["expires_at"], &["created_at", "expires"]);
        assert_tells(|owner| is_expiry_claim(owner, "exp"), &["payload", "jwt_claims"], &["player"]);
        assert_tells(is_expiry_option, &["with_expiration"], &["get"]);
        assert_tells(is_split_text, &["split"], &["splits"]);
        assert_tells(is_category, &["job_status", "metric_name", "order_state"], &["state", "user_name"]);
        assert_tells(is_vague, &["k", "value", "<item>", "__keylint_hole_0_"], &["user_id"]);
    }

    #[test]
    fn a_name_gives_its_unit() {
        let names = ["HOLD_MS", "expires_at_secs", "ttl_at_most_secs", "MILLIS_PER_SEC", "items"];
        assert_eq!(names.map(unit_named), [Unit::Millis, Unit::AtSeconds, Unit::Seconds, Unit::Unknown, Unit::Unknown]);
    }

    #[test]
    fn an_attribute_that_could_be_anyones_is_named_after_its_owner() {
        let names =
            [("user", "id"), ("user", "_email"), ("self", "id")].map(|(owner, name)| attribute_name(owner, name));
        assert_eq!(names, ["user_id", "email", "id"]);
        assert_eq!(noun_of("ScheduledJob"), "job");
    }
}
