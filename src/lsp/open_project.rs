//! One project, kept in step with the disk and the buffers so that only what changed is parsed again.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use globset::GlobSet;

use super::buffers::{Buffers, without_mark};
use crate::analysis::{self, Analysis, Options};
use crate::base::error::Error;
use crate::base::source::FileId;
use crate::index::{Edit, Program};
use crate::project::config::Config;
use crate::project::workspace::Workspace;
use crate::project::{self, CONFIG_NAME, Project};

pub(super) struct OpenProject {
    pub root: PathBuf,
    /// Folders that hold projects of their own.
    pub nested: Vec<PathBuf>,
    /// Why the settings cannot be used. The last sound ones, if there were any, stay in force.
    pub mistake: Option<Error>,
    pub analysis: Option<Analysis>,
    pub is_stale: bool,
    /// The analysis is a quick one, which a full one replaces when the editor is idle.
    pub is_provisional: bool,
    workspace: Option<Workspace>,
    /// What a cancelled analysis had parsed.
    unfinished: Option<Program>,
    exclude: GlobSet,
    /// The files that the last scan found.
    listed: Vec<PathBuf>,
    /// For each file whose text comes from the disk, its stamp when it was taken in.
    stamps: BTreeMap<PathBuf, Option<Stamp>>,
}

/// Changes when a file's content does.
type Stamp = (SystemTime, u64);

fn stamp_of(location: &Path) -> Option<Stamp> {
    let metadata = location.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

impl OpenProject {
    pub fn new(root: PathBuf) -> Self {
        Self {
            root,
            nested: Vec::new(),
            mistake: None,
            analysis: None,
            is_stale: false,
            is_provisional: false,
            workspace: None,
            unfinished: None,
            exclude: GlobSet::empty(),
            listed: Vec::new(),
            stamps: BTreeMap::new(),
        }
    }

    /// Takes in the current text of one source buffer, without looking at the disk.
    pub fn edit(&mut self, location: &Path, text: &str) {
        let Some(Workspace { project, .. }) = &mut self.workspace else { return };
        if find(project, location).is_some() {
            self.is_stale |= set_text(project, location, text);
            self.stamps.remove(location);
        }
    }

    /// Makes the next scan read a file again, whatever its stamp says. Returns whether a scan is needed.
    /// A file that the project does not read, such as a build's output, needs none.
    pub fn note_change_on_disk(&mut self, location: &Path) -> bool {
        self.stamps.remove(location).is_some()
            || location.ends_with(CONFIG_NAME)
            || location.ends_with(".gitignore")
            || !project::is_out_of_reach(&project::relative_path(location, &self.root))
    }

    /// Takes in whatever changed on disk or in a buffer.
    pub fn scan(&mut self, buffers: &Buffers) {
        let listed = self.list(buffers);
        // File ids are positions in a list, so the project is built anew when a file disappears.
        let has_lost_file = self.listed.iter().any(|location| listed.binary_search(location).is_err());
        let kept = self.workspace.as_ref().filter(|_| !has_lost_file).map(|it| it.project.clone());
        let is_same_list = kept.is_some() && listed == self.listed;
        let mut project = kept.unwrap_or_else(|| Project::new(self.root.clone()));
        // Add every open `.conf` file, because the settings that name one have not been read yet.
        let server_settings = buffers.keys().filter(|it| it.extension().is_some_and(|ending| ending == "conf"));
        listed.iter().chain(server_settings).for_each(|location| _ = project.add(location));

        let (mut stamps, mut is_changed) = (BTreeMap::new(), !is_same_list);
        for location in project.files().map(|(_, file)| file.location().to_owned()).collect::<Vec<_>>() {
            if let Some(buffer) = buffers.get(&location) {
                is_changed |= set_text(&mut project, &location, &buffer.settled);
                continue;
            }
            let stamp = stamp_of(&location);
            if self.stamps.get(&location) != Some(&stamp) {
                project.reread(&location);
                is_changed = true;
            }
            stamps.insert(location, stamp);
        }
        self.mistake = None;
        match is_changed.then(|| Workspace::of_project(project, &Options::default().reading())) {
            None => {}
            Some(Err(mistake)) => self.mistake = Some(mistake),
            Some(Ok(workspace)) => {
                (self.workspace, self.listed, self.stamps, self.is_stale) = (Some(workspace), listed, stamps, true);
            }
        }
    }

    /// The files that `check` would read if every buffer were saved, in order.
    fn list(&mut self, buffers: &Buffers) -> Vec<PathBuf> {
        let config = self.root.join(CONFIG_NAME);
        let settings = buffers.get(&config).map(|it| it.text.clone()).or_else(|| std::fs::read_to_string(&config).ok());
        if let Ok((parsed, _)) = Config::parse(
            FileId::default(),
            without_mark(settings.as_deref().unwrap_or_default()),
            &crate::rules::specs(),
        ) {
            self.exclude = parsed.exclude;
        }
        let exclude = self.exclude.clone();
        let found = project::walk(&self.root, &self.root, move |path| exclude.is_match(path));
        self.nested = found.nested;

        let is_own_and_new = |location: &&PathBuf| {
            let path = project::relative_path(location, &self.root);
            let is_own = location.starts_with(&self.root) && !self.nested.iter().any(|it| location.starts_with(it));
            is_own && project::is_walked(&path) && !self.exclude.is_match(&path) && !location.exists()
        };
        let mut files = found.files;
        files.extend(buffers.keys().filter(is_own_and_new).cloned());
        if config.exists() {
            files.push(config);
        }
        files.sort();
        files.dedup();
        files
    }

    /// Leaves the project stale if it is cancelled. The error is a failure of keylint's own.
    pub fn analyse(&mut self, is_cancelled: &(dyn Fn() -> bool + Sync)) -> Result<(), String> {
        let Some(workspace) = self.workspace.as_ref().filter(|_| self.is_stale && !is_cancelled()) else {
            return Ok(());
        };
        let options = Options::default();
        let run = || {
            let previous = self.unfinished.as_ref().or(self.analysis.as_ref().map(|it| &it.program));
            let mut workspace = workspace.clone();
            let program = analysis::load(std::mem::take(&mut workspace.project), previous);
            let slow = self.analysis.as_mut().filter(|analysis| analysis.is_slow());
            match slow.and_then(|earlier| Some((Edit::between(&earlier.program, &program)?, earlier))) {
                Some((edit, earlier)) => (earlier.revised(edit, program, workspace, &options), true),
                None => (Analysis::of_program(program, workspace, &options, is_cancelled), false),
            }
        };
        match catch_unwind(AssertUnwindSafe(run)) {
            Ok((incomplete, false)) if is_cancelled() => self.unfinished = Some(incomplete.program),
            Ok((analysis, is_provisional)) => {
                (self.analysis, self.unfinished, self.is_stale) = (Some(analysis), None, false);
                self.is_provisional = is_provisional;
            }
            Err(_) => {
                (self.analysis, self.unfinished, self.is_stale) = (None, None, false);
                self.is_provisional = false;
                return Err(format!("keylint failed while analysing {}, which is a bug", self.root.display()));
            }
        }
        Ok(())
    }
}

pub(super) fn find(project: &Project, location: &Path) -> Option<FileId> {
    project.find(&project::relative_path(location, &project.root))
}

/// Returns whether the text was new. A file whose text is the same keeps its IR.
fn set_text(project: &mut Project, location: &Path, text: &str) -> bool {
    let known = find(project, location).and_then(|file| project.file(file).text_if_read());
    let is_new = known != Some(without_mark(text));
    if is_new {
        project.set_text(location, text);
    }
    is_new
}
