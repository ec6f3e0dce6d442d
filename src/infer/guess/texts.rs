//! What a piece of fixed text is for.

use std::sync::LazyLock;

use regex::Regex;

/// Keys have no spaces, which tells them from messages.
pub(crate) fn is_message(text: &str) -> bool {
    text.contains([' ', '\n'])
}

/// A description such as `<Job 7: send>` is for people.
pub(crate) fn is_description(text: &str) -> bool {
    text.contains([' ', '<'])
}

/// Text that is put into a script is a fragment of code if it has a space, and otherwise a value.
pub(crate) fn is_code(text: &str) -> bool {
    text.contains(' ')
}

pub(crate) fn is_script(text: &str) -> bool {
    text.contains("redis.")
}

/// Empty text, or a word such as `__none__`, is what an id is before it is known.
pub(crate) fn is_sentinel(text: &str) -> bool {
    text.starts_with('_') || !text.contains(|c: char| c.is_alphabetic() || c == ':')
}

pub(crate) fn is_flag(text: &str) -> bool {
    ["true", "false", "yes", "no"].iter().any(|word| text.eq_ignore_ascii_case(word))
}

/// Whether source code that could not be parsed may expire, trim or delete a key.
pub(super) fn may_clean_up(source: &str) -> bool {
    static CLEAN_UP: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u)expir|ttl|\bdel|unlink|trim|pop|[a-z]rem|hdel|set_?ex|\b[ep]x\b")
            .expect("the expression is valid")
    });
    CLEAN_UP.is_match(source)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::infer::guess::assert_tells;

    #[test]
    fn text_is_told_by_its_characters() {
        assert_tells(is_message, &["no cart"], &["cart:1"]);
        assert_tells(is_description, &["<Job>", "a job"], &["job:1"]);
        assert_tells(is_code, &["return 1"], &["cart:"]);
        assert_tells(is_script, &["redis.call('GET')"], &["redis"]);
        assert_tells(is_sentinel, &["__none__", "0", "-"], &["guest", "1:"]);
        assert_tells(is_flag, &["True", "no"], &["none"]);
        assert_tells(may_clean_up, &["r.DELETE(k)", "r.srem(k)", "set(k, ex=1)"], &["r.get(model)", "index"]);
    }
}
