//! The baseline file: the findings that a team has accepted, one a line.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::analysis::{self, Analysis};
use crate::base::error::{Error, Result};
use crate::change::identity::{Identity, Pairing};
use crate::project::{Project, normalise, relative_path};
use crate::rules::finding::Finding;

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

/// The entry that each finding would have in a baseline in this folder.
pub(crate) fn entries(analyses: &[Analysis], folder: &Path) -> Vec<Entry> {
    let entry = |(project, finding): (&Project, &Finding)| Entry {
        path: relative_path(project.file(finding.span.file).location(), folder),
        identity: Identity::of(project, finding),
    };
    analysis::findings(analyses).map(entry).collect()
}

/// The baselines that the projects' settings name.
pub(crate) fn configured(analyses: &[Analysis]) -> BTreeSet<PathBuf> {
    let location = |it: &Analysis| Some(normalise(&it.project().root.join(it.config.baseline.as_ref()?)));
    analyses.iter().filter_map(location).collect()
}

/// For each finding, whether one of those accepts it.
pub(crate) fn accepted(analyses: &[Analysis]) -> Result<Vec<bool>> {
    let mut marks = vec![false; analysis::findings(analyses).count()];
    for file in configured(analyses) {
        let (recorded, found) = (read(&file)?, entries(analyses, file.parent().unwrap_or(&file)));
        marks.iter_mut().zip(pair(&recorded, &found).pairs()).for_each(|(mark, (entry, _))| *mark |= entry.is_some());
    }
    Ok(marks)
}

pub(crate) fn read(file: &Path) -> Result<Vec<Entry>> {
    let name = file.display().to_string();
    let text = std::fs::read_to_string(file).map_err(|error| {
        Error::new(format!("cannot read the baseline {name}: {error}"))
            .help(format!("`keylint check --write-baseline {name}` creates one"))
    })?;
    parse(&text, &name)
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
