//! What the method of a wrapper from another package sends, by its name.

use super::values::is_ttl;
use super::words::is_one_of;

/// They say what is stored or how it is encoded, and never change the command.
const FILLERS: &str = "key keys value values json str string bytes raw as with without and no serialize deserialize";

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Wrapped<'n> {
    /// The client's method that it is named after.
    pub method: &'n str,
    /// Whether its last argument is a TTL.
    pub takes_ttl: bool,
}

/// `set_json` is `set`, `rpush_with_expiry` is `rpush` with a TTL, and `set_expiry` is `expire`.
pub(crate) fn wrapped_method(name: &str) -> Option<Wrapped<'_>> {
    let words: Vec<_> = name.split('_').collect();
    let (&method, rest) =
        words[words.iter().position(|word| !is_one_of(word, FILLERS))?..].split_first().filter(|_| words.len() > 1)?;
    let has = |words: &str| rest.iter().any(|word| is_one_of(word, words));
    let takes_ttl = rest.iter().any(|word| is_ttl(word)) && !has("without no");
    let method = if method == "set" && takes_ttl && !has("with and") { "expire" } else { method };
    let is_plain = rest.iter().all(|word| is_ttl(word) || is_one_of(word, FILLERS));
    (is_plain && (!takes_ttl || method != "get")).then_some(Wrapped { method, takes_ttl })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_gives_the_command_and_whether_a_ttl_follows() {
        let read = |name| wrapped_method(name).map(|it| (it.method, it.takes_ttl));
        assert_eq!(read("set_json"), Some(("set", false)));
        assert_eq!(read("set_key_without_expiry"), Some(("set", false)));
        assert_eq!(read("rpush_with_ttl"), Some(("rpush", true)));
        assert_eq!(read("serialize_and_set"), Some(("set", false)));
        assert_eq!(read("set_expiry"), Some(("expire", true)));
        assert_eq!([read("set_response_callback"), read("get_ttl"), read("get_connection")], [None; 3]);
    }
}
