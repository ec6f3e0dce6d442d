//! `--baseline`, `--write-baseline` and `--prune-baseline`.

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::Args;

use super::shared::Terminal;
use crate::analysis::Analysis;
use crate::base::error::{Error, Result};
use crate::base::wording::counted;
use crate::change::baseline::{self, Entry};
use crate::project::{normalise, relative_path};

const MAX_STALE_LISTED: usize = 10;

#[derive(Args)]
#[group(id = "baselines")]
pub(super) struct Arguments {
    /// Leave out the findings that this file records, in place of the `baseline` of keylint.toml
    #[arg(long, value_name = "FILE", conflicts_with = "fixing")]
    baseline: Option<PathBuf>,
    /// Record the present findings in this file, and exit with 0
    #[arg(long, value_name = "FILE", conflicts_with_all = ["baseline", "since"])]
    write_baseline: Option<PathBuf>,
    /// Remove from the baseline the entries that match no finding
    #[arg(long, conflicts_with_all = ["write_baseline", "fixing"])]
    prune_baseline: bool,
}

/// Whether the run would have reported a rule's finding in a file. Other entries are neither stale nor dropped.
type Coverage<'a> = &'a dyn Fn(&str, &Path) -> bool;

impl Arguments {
    /// For each baseline in force, whether it accepts each finding.
    pub fn apply(&self, analyses: &[Analysis], covers: Coverage, terminal: &Terminal) -> Result<Vec<Vec<bool>>> {
        let folder = terminal.view().folder;
        let files: Vec<PathBuf> = match self.baseline.as_ref().or(self.write_baseline.as_ref()) {
            Some(file) => vec![file.clone()],
            None => baseline::configured(analyses).iter().map(|file| relative_path(file, &folder).into()).collect(),
        };
        if self.prune_baseline && files.is_empty() {
            return Err(
                Error::new("there is no baseline to prune").help("name one with `--baseline`, or in keylint.toml")
            );
        }
        files.iter().map(|file| self.apply_one(file, analyses, covers, terminal)).collect()
    }

    fn apply_one(
        &self,
        file: &Path,
        analyses: &[Analysis],
        covers: Coverage,
        terminal: &Terminal,
    ) -> Result<Vec<bool>> {
        let location = normalise(&terminal.view().folder.join(file));
        let folder = location.parent().unwrap_or(&location);
        let found = baseline::entries(analyses, folder);
        let is_fresh = self.write_baseline.is_some() && !file.metadata().is_ok_and(|it| it.len() > 0);
        let recorded = if is_fresh { Vec::new() } else { baseline::read(file)? };
        let is_found: rustc_hash::FxHashSet<_> = found.iter().collect();
        let (judged, mut kept): (Vec<_>, Vec<_>) = recorded.into_iter().partition(|entry| {
            is_found.contains(entry) || covers(&entry.identity.rule, &normalise(&folder.join(&entry.path)))
        });

        if self.write_baseline.is_some() {
            kept.extend(found.iter().cloned());
            write(file, kept)?;
            terminal.note(&format!("Recorded {} in {}.", counted(found.len() as u64, "finding"), file.display()));
            return Ok(vec![true; found.len()]);
        }
        let pairing = baseline::pair(&judged, &found);
        let accepted: Vec<_> = pairing.pairs().filter_map(|(old, new)| old.map(|_| new.clone())).collect();
        terminal.note(&format!("{} accepts {}.", file.display(), counted(accepted.len() as u64, "finding")));
        let stale: Vec<_> = pairing.gone().map(|(_, entry)| entry).collect();
        if self.prune_baseline {
            kept.extend(accepted);
            write(file, kept)?;
            terminal.note(&format!("Pruned {}.", counted(stale.len() as u64, "stale entry")));
        } else {
            note_stale(&stale, terminal);
        }
        Ok(pairing.pairs().map(|(old, _)| old.is_some()).collect())
    }
}

fn note_stale(stale: &[&Entry], terminal: &Terminal) {
    if stale.is_empty() {
        return;
    }
    terminal.note(&format!("It has {}, which `--prune-baseline` removes:", counted(stale.len() as u64, "stale entry")));
    for Entry { path, identity } in stale.iter().take(MAX_STALE_LISTED) {
        terminal.note(format!("  {} in {path} {}", identity.rule, identity.key.as_deref().unwrap_or("")).trim_end());
    }
    if stale.len() > MAX_STALE_LISTED {
        terminal.note(&format!("  and {} more", stale.len() - MAX_STALE_LISTED));
    }
}

/// Through a rename, so that an interrupted run leaves the old file whole.
fn write(file: &Path, entries: Vec<Entry>) -> Result<()> {
    let replace = || {
        let permissions = std::fs::File::options().create(true).append(true).open(file)?.metadata()?.permissions();
        let target = file.canonicalize()?;
        let mut draft = tempfile::NamedTempFile::new_in(target.parent().unwrap_or(&target))?;
        draft.write_all(baseline::render(entries).as_bytes())?;
        draft.as_file().set_permissions(permissions)?;
        draft.persist(&target)?;
        std::io::Result::Ok(())
    };
    replace().map_err(|error| Error::new(format!("cannot write the baseline {}: {error}", file.display())))
}
