//! What the name of a function says that it does.

use std::sync::LazyLock;

use regex::Regex;

use super::words::{any_word, starts_with_any};
use crate::base::table::NameTable;
use crate::ir::Protocol;

/// Whether a function or attribute of this name may take part in making a key.
pub(crate) fn may_make_key(name: &str) -> bool {
    ["key", "Key", "KEY", "prefix", "format", "namespace"].iter().any(|word| name.contains(word))
}

/// Whether a function or class of this name may give a key, a TTL or a stored value.
pub(crate) fn may_make_data(name: &str) -> bool {
    const WORDS: &str = "key|prefix|namespace|ttl|expir|serial|dump|loads|json|pack|to_dict|as_dict|script|lua|redis";
    static ANY: LazyLock<Regex> = LazyLock::new(|| any_word(WORDS));
    ANY.is_match(name)
}

pub(crate) fn gives_key(method: &str) -> bool {
    method.ends_with("_key")
}

pub(crate) fn holds_key_text(attribute: &str) -> bool {
    attribute.contains('_')
        && attribute.split('_').any(|part| ["key", "prefix"].iter().any(|word| part.eq_ignore_ascii_case(word)))
}

/// Whether a function that is given a class or an interface gives an instance of it, as a service registry does.
pub(crate) fn looks_up_service(function: &str) -> bool {
    starts_with_any(function, "find get resolve inject provide lookup require instance make query_utility queryUtility")
}

/// Whether a method's name is the author's own, and is neither a test nor a conversion.
pub(crate) fn is_own_operation(method: &str) -> bool {
    method.contains('_') && !starts_with_any(method, "is_ to_ as_ into_ with_")
}

/// Whether a name is long enough to mean one thing in a whole project.
pub(crate) fn is_specific(name: &str) -> bool {
    name.len() >= 8 && name.trim_start_matches('_').contains('_')
}

/// Whether too many types have a method of this name for one of them to be meant.
pub(crate) fn is_common_method(method: &str) -> bool {
    const METHODS: &str = "add append clear close count create delete execute extend fetch filter find flush get insert \
        items join keys len list load lock new next open pop push put read remove run save send set start stop update \
        values wait write acquire release publish cancel reset connect commit";
    static COMMON: NameTable<()> = NameTable::new(&[(METHODS, ())]);
    COMMON.has(method) || Protocol::is_reserved(method)
}

/// Whether a function that a class has from outside makes an instance of it.
pub(crate) fn makes_instance(function: &str) -> bool {
    starts_with_any(function, "default new from parse model_validate try_from")
}

pub(crate) fn takes_lock(function: &str) -> bool {
    function.ends_with("_lock") && !function.contains("release")
}

/// Whether a function only reports the text that it is given, and so cannot change the key that the text names.
pub(crate) fn only_reports(function: &str) -> bool {
    static REPORTING: NameTable<()> =
        NameTable::new(&[("debug info warn warning error exception critical log print publish subscribe", ())]);
    REPORTING.has(function) || function.ends_with("Error")
}

/// Whether a method of a file's path or handle leads to its text, as `resolve`, `open` and `read_text` do.
pub(crate) fn leads_to_contents(method: &str) -> bool {
    method.starts_with(['r', 'o', '_']) && method != "replace"
}

/// What a function gives, as in `user` for `get_user`.
pub(crate) fn result_name(function: &str) -> &str {
    function.strip_prefix("get_").unwrap_or(function)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::infer::guess::assert_tells;

    #[test]
    fn helpers_for_keys_and_data_are_told_by_name() {
        assert_tells(may_make_key, &["cacheKey", "format_name"], &["monkeY", "load"]);
        assert_tells(may_make_data, &["to_JSON", "expires_in"], &["render"]);
        assert_tells(gives_key, &["cart_key"], &["key", "cart_keys"]);
        assert_tells(holds_key_text, &["cart_key", "cart_prefix"], &["prefix"]);
    }

    #[test]
    fn only_some_names_point_to_one_method() {
        assert_tells(is_own_operation, &["user_cache"], &["is_empty", "to_vec", "fetch"]);
        assert_tells(is_specific, &["purge_cart"], &["_purgecart", "get_id"]);
        assert_tells(is_common_method, &["get", "__len__"], &["get_user"]);
    }

    #[test]
    fn a_name_gives_the_effect_of_unknown_code() {
        assert_tells(makes_instance, &["default", "from_row", "model_validate_json"], &["all"]);
        assert_tells(takes_lock, &["acquire_lock"], &["release_lock", "unlock"]);

        assert_tells(only_reports, &["info", "KeyError"], &["enqueue"]);
        assert_tells(leads_to_contents, &["read_text", "open", "__enter__"], &["replace", "exists"]);
        assert_tells(|name| result_name(name) == "user", &["get_user", "user"], &["get_users"]);
    }
}
