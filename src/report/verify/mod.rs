//! Who uses the memory of a server or a dump, for `keylint verify`.

pub(crate) mod csv;
mod details;
pub(crate) mod html;
pub(crate) mod human;
pub(crate) mod json;
pub(crate) mod markdown;
mod outline;

use std::fmt::Write;

use crate::base::source::Span;
use crate::live::{Advice, Subject, Survey, Tally};
use crate::redis::pattern::Pattern;
use crate::report::View;

const LONGEST_NAME: usize = 200;

pub(crate) struct Report<'a> {
    pub survey: &'a Survey<'a>,
    pub advice: &'a [Advice<'a>],
    pub view: &'a View,
}

/// Keys that were found, with the pattern of the project that explains them if one does.
struct Family<'a> {
    pattern: &'a Pattern,
    tally: &'a Tally,
    subject: Option<Subject<'a>>,
}

impl<'a> Report<'a> {
    /// Largest first.
    fn families(&self) -> Vec<Family<'a>> {
        let rows = self.survey.rows.iter().filter(|row| row.tally.sampled > 0);
        let known =
            rows.map(|row| Family { pattern: &row.subject.key.pattern, tally: &row.tally, subject: Some(row.subject) });
        let strays = self.survey.unexplained.iter().map(|(pattern, tally)| Family { pattern, tally, subject: None });
        let mut families: Vec<_> = known.chain(strays).collect();
        families.sort_by_key(|family| std::cmp::Reverse((family.tally.bytes, family.tally.count)));
        families
    }
}

fn owner(subject: Subject<'_>) -> Option<&str> {
    subject.key.declaration.as_ref()?.owner.as_deref()
}

/// Never rounds to all or none.
fn percent(part: u64, whole: u64) -> String {
    match part as f64 / whole.max(1) as f64 * 100.0 {
        _ if part >= whole => "100%".to_owned(),
        share if share > 99.0 => ">99%".to_owned(),
        share if share < 1.0 && part > 0 => "<1%".to_owned(),
        share => format!("{share:.0}%"),
    }
}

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
