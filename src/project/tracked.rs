//! Finds the files that git tracks although an ignore file matches them. They are the project's code like any other.

use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

/// The question to git, which works on it while the folders are walked.
pub(super) struct TrackedIgnored(Option<Child>);

impl TrackedIgnored {
    pub fn ask(folder: &Path) -> Self {
        let mut git = Command::new("git");
        // A file system monitor is a program that the repository's own settings choose.
        git.args(["-c", "core.fsmonitor=false", "ls-files", "-z", "--cached", "--ignored", "--exclude-standard"]);
        // A hook sets these for the folder that it starts in, which need not be ours.
        git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
        git.current_dir(folder).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
        let is_in_repository = folder.ancestors().any(|folder| folder.join(".git").exists());
        Self(is_in_repository.then(|| git.spawn().ok()).flatten())
    }

    /// Paths from the folder. There are none without git.
    pub fn answer(self) -> Vec<PathBuf> {
        let listing =
            self.0.and_then(|git| git.wait_with_output().ok()).map(|output| output.stdout).unwrap_or_default();
        String::from_utf8_lossy(&listing).split_terminator('\0').map(PathBuf::from).collect()
    }
}
