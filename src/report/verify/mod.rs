//! A live server against the model, for `keylint verify`.

pub(crate) mod human;
pub(crate) mod json;

use std::fmt::Write;

use crate::base::source::Span;
use crate::live::Subject;

const LONGEST_NAME: usize = 200;

/// A key's name in printable ASCII. Between double quotes, `redis-cli` reads it back.
fn escaped(name: &[u8]) -> String {
    let mut text = String::new();
    for &byte in name.iter().take(LONGEST_NAME) {
        let _ = match byte {
            b'"' | b'\\' => write!(text, "\\{}", char::from(byte)),
            b' '..=b'~' => write!(text, "{}", char::from(byte)),
            _ => write!(text, "\\x{byte:02x}"),
        };
    }
    if name.len() > LONGEST_NAME {
        let _ = write!(text, "... ({} bytes)", name.len());
    }
    text
}

/// The place that stands for a pattern, and what happens to the key there.
fn origin(Subject { key, .. }: Subject) -> (&'static str, Span) {
    let verb = match () {
        () if key.writers().next().is_some() || key.library().is_some() => "written",
        () if key.declaration.is_some() => "declared",
        () => "used",
    };
    (verb, key.home())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_steer_a_terminal_or_flood_it() {
        assert_eq!(escaped(b"a\x1b[2J\n\xff\"\\"), r#"a\x1b[2J\x0a\xff\"\\"#);
        assert!(escaped(&[b'k'; 5000]).ends_with("k... (5000 bytes)"));
    }
}
