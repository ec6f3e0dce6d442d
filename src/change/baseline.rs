//! The baseline file: the findings that a team has accepted, one a line.

use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result};
use crate::change::identity::{Identity, Pairing};

const HEADER: &str = "# keylint baseline, version ";
const VERSION: u32 = 1;

/// Identical findings get a line each, since a count would make merges conflict.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Entry {
    /// From the baseline's folder.
    pub path: String,
    #[serde(flatten)]
    pub identity: Identity,
}

/// A finding whose code has moved to another file keeps its entry, and so does one that has a better key or rule now.
pub(crate) fn pair<'a>(accepted: &'a [Entry], found: &'a [Entry]) -> Pairing<'a, Entry> {
    Pairing::new(accepted, found)
        .by(|entry| entry)
        .by(|entry| &entry.identity)
        .by_test(|old, new| new.identity.succeeds(&old.identity))
}

pub(crate) fn render(mut entries: Vec<Entry>) -> String {
    entries.sort();
    let lines = entries.iter().map(|entry| format!("{}\n", serde_json::json!(entry)));
    format!("{HEADER}{VERSION}\n{}", lines.collect::<String>())
}

/// `name` is the file's name in messages.
pub(crate) fn parse(text: &str, name: &str) -> Result<Vec<Entry>> {
    let mut lines = text.trim_start_matches('\u{feff}').lines().map(str::trim).zip(1..);
    match lines.next().and_then(|(line, _)| line.strip_prefix(HEADER)?.parse::<u32>().ok()) {
        Some(VERSION) => {}
        Some(version) if version > VERSION => {
            let message = format!("{name} is a baseline of version {version}, and this keylint reads {VERSION}");
            return Err(Error::new(message).help("upgrade keylint"));
        }
        _ => {
            return Err(Error::new(format!("{name} is not a keylint baseline"))
                .help(format!("a baseline starts with `{HEADER}{VERSION}`")));
        }
    }
    let entry = |(line, number): (&str, usize)| {
        if line.starts_with("<<<<<<<") {
            return Err(Error::new(format!("{name}:{number}: a merge conflict is unresolved"))
                .help("keep the lines of both sides, then run with `--prune-baseline`"));
        }
        serde_json::from_str(line).map_err(|error| {
            let cause = error.to_string().replace(" at line 1 column", " at column");
            Error::new(format!("{name}:{number}: not a baseline entry: {cause}"))
        })
    };
    lines.filter(|(line, _)| !line.is_empty() && !line.starts_with('#')).map(entry).collect()
}
