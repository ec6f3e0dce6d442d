//! `keylint init`.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use clap::Args;

use super::progress;
use super::shared::{Outcome, Terminal};
use crate::base::error::{Error, Result};
use crate::base::wording::counted;
use crate::init;
use crate::project::{self, CONFIG_NAME, Root};

#[derive(Args)]
pub(super) struct Arguments {
    /// The project's root
    #[arg(default_value = ".", value_name = "FOLDER")]
    folder: PathBuf,
    /// Print the draft instead of writing it. An existing keylint.toml is not read
    #[arg(long)]
    stdout: bool,
}

pub(super) fn run(arguments: &Arguments, terminal: &Terminal) -> Result<Outcome> {
    let root = root_at(&arguments.folder)?;
    let location = root.folder.join(CONFIG_NAME);
    let shown = terminal.view().path(&location);
    if !arguments.stdout && location.symlink_metadata().is_ok() {
        return Err(Error::new(format!("{shown} already exists")).help("`keylint init --stdout` prints a fresh draft"));
    }
    let bare = progress::during("Analysing", || init::analyse_with(&root, "", None))?;
    for skipped in &bare.skipped {
        terminal.note(&format!("skipped {}: {}", terminal.view().path(&skipped.location), skipped.reason));
    }
    let draft = progress::during("Checking the draft", || init::draft(&root, &bare))?;
    if arguments.stdout {
        terminal.print(&draft.text)?;
        return Ok(Outcome::Clean);
    }
    File::create_new(&location)
        .and_then(|mut file| file.write_all(draft.text.as_bytes()))
        .map_err(|error| Error::new(format!("cannot write {shown}: {error}")))?;
    let next = if draft.keys == 0 { "" } else { " Fill in the lines marked TODO, then run `keylint cost`." };
    terminal.note(&format!("Wrote {shown} with {}.{next}", counted(draft.keys as u64, "key pattern")));
    if let Some(outer) = root.folder.ancestors().skip(1).find(|folder| folder.join(CONFIG_NAME).exists()) {
        let outer = terminal.view().path(&outer.join(CONFIG_NAME));
        terminal.note(&format!("This folder is now a project of its own: {outer} no longer applies to it."));
    }
    Ok(Outcome::Clean)
}

fn root_at(folder: &Path) -> Result<Root> {
    let cannot_open = |error| Error::new(format!("cannot open {}: {error}", folder.display()));
    if !folder.metadata().map_err(cannot_open)?.is_dir() {
        return Err(Error::new(format!("{} is not a folder", folder.display())).help("name the project's root"));
    }
    Ok(Root { folder: project::normalise(&std::path::absolute(folder).map_err(cannot_open)?), targets: Vec::new() })
}
