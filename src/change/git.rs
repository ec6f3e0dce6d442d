//! Reads a git repository through the `git` program. Nothing here writes to it.

use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::{Component, Path, PathBuf};
use std::process::{Command, Stdio};

use rustc_hash::FxHashSet;

use crate::base::error::{Error, Result};

pub(super) struct Repository {
    /// Canonical.
    pub top: PathBuf,
}

pub(super) struct TreeEntry {
    pub kind: EntryKind,
    pub object: String,
    pub path: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum EntryKind {
    File,
    Link,
    Submodule,
}

impl Repository {
    pub fn around(folder: &Path) -> Result<Self> {
        let top = Self { top: folder.to_owned() }.line(&["rev-parse", "--show-toplevel"]).map_err(|error| {
            Error::new(format!("cannot compare {} with a revision: {}", folder.display(), error.message))
                .help("this needs git and a checkout; `--baseline` needs neither")
        })?;
        Ok(Self { top: Path::new(&top).canonicalize().unwrap_or_else(|_| top.into()) })
    }

    /// The commit that a revision names; for `main...`, the merge base. Before the first commit, HEAD is the empty tree.
    pub fn resolve(&self, revision: &str) -> Result<String> {
        if let Some(branch) = revision.strip_suffix("...").or(revision.strip_suffix("...HEAD")) {
            return self.line(&["merge-base", &self.resolve(branch)?, "HEAD"]).map_err(|_| {
                self.lacks(format!("`{branch}` and HEAD have no common commit"), "name a commit to compare with")
            });
        }
        let commit = format!("{revision}^{{commit}}");
        self.line(&["rev-parse", "--verify", "--quiet", "--end-of-options", &commit]).or_else(|_| match revision {
            "HEAD" => self.line(&["hash-object", "-t", "tree", "--stdin"]),
            _ => Err(self.lacks(
                format!("git knows no commit `{revision}`"),
                "name one commit, branch or tag; a remote branch needs `git fetch` and its prefix, as in `origin/main`",
            )),
        })
    }

    fn lacks(&self, message: String, help: &str) -> Error {
        match self.line(&["rev-parse", "--is-shallow-repository"]).is_ok_and(|answer| answer == "true") {
            true => Error::new(format!("{message}, and this clone is shallow")).help(
                "run `git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'`, \
                 or set `fetch-depth: 0` on GitHub or `GIT_DEPTH: 0` on GitLab",
            ),
            false => Error::new(message).help(help),
        }
    }

    pub fn tree(&self, commit: &str) -> Result<Vec<TreeEntry>> {
        let entry = |record: &str| {
            let (details, path) = record.split_once('\t')?;
            let kind = match details.split(' ').next()? {
                "120000" => EntryKind::Link,
                "160000" => EntryKind::Submodule,
                _ => EntryKind::File,
            };
            // A crafted tree can hold `..`, which would lead out of the folder that it is copied to.
            let stays_inside = Path::new(path).components().all(|part| matches!(part, Component::Normal(_)));
            let object = details.rsplit(' ').next()?.to_owned();
            stays_inside.then(|| TreeEntry { kind, object, path: path.to_owned() })
        };
        Ok(self.output(&["ls-tree", "-r", "-z", commit])?.split('\0').filter_map(entry).collect())
    }

    /// The tracked paths that a sparse checkout keeps out of the working tree.
    pub fn left_out(&self) -> Result<FxHashSet<String>> {
        let listing = self.output(&["ls-files", "-t", "-z"])?;
        let marked = listing.split('\0').filter_map(|record| record.strip_prefix("S "));
        // The same mark is set by hand on files that are present, to hide local edits.
        Ok(marked.filter(|path| self.top.join(path).symlink_metadata().is_err()).map(str::to_owned).collect())
    }

    /// Hands over the content of each entry, as committed: no checkout filter runs.
    pub fn read(
        &self,
        entries: &[TreeEntry],
        mut take: impl FnMut(&TreeEntry, Vec<u8>) -> io::Result<()>,
    ) -> io::Result<()> {
        // The requests come from a file, so that neither process can block on a full pipe.
        let mut requests = tempfile::tempfile()?;
        requests.write_all(entries.iter().flat_map(|entry| [&*entry.object, "\n"]).collect::<String>().as_bytes())?;
        requests.rewind()?;
        if self.is_partial() {
            // `cat-file` would fetch each missing file alone. Packing them has git fetch them all at once.
            let mut pack = self.command(&["pack-objects", "--stdout", "--quiet", "--window=0", "--compression=0"]);
            pack.stdin(requests.try_clone()?).stdout(Stdio::null()).stderr(Stdio::null()).status()?;
            requests.rewind()?;
        }
        let mut git = self.command(&["cat-file", "--batch"]).stdin(requests).stdout(Stdio::piped()).spawn()?;
        let mut replies = BufReader::new(git.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
        let outcome = entries.iter().try_for_each(|entry| {
            let mut header = String::new();
            replies.read_line(&mut header)?;
            let size: Option<usize> = header.split_whitespace().nth(2).and_then(|size| size.parse().ok());
            let size = size.ok_or_else(|| io::Error::other(format!("git lacks the content of {}", entry.path)))?;
            let mut content = vec![0; size + 1];
            replies.read_exact(&mut content)?;
            content.pop();
            take(entry, content)
        });
        drop(replies);
        git.wait()?;
        outcome
    }

    /// Whether it was cloned with a filter, and fetches the content of files on demand.
    fn is_partial(&self) -> bool {
        self.output(&["config", "--get-regexp", r"^(remote\..*\.promisor|extensions\.partialclone)$"]).is_ok()
    }

    pub fn line(&self, arguments: &[&str]) -> Result<String> {
        Ok(self.output(arguments)?.trim_end_matches(['\r', '\n']).to_owned())
    }

    pub fn output(&self, arguments: &[&str]) -> Result<String> {
        let output =
            self.command(arguments).output().map_err(|error| Error::new(format!("cannot run git: {error}")))?;
        match output.status.success() {
            true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
            false => Err(Error::new(String::from_utf8_lossy(&output.stderr).lines().next().unwrap_or("git failed"))),
        }
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new("git");
        command.current_dir(&self.top).args(arguments);
        // A hook sets these for the repository and folder that it starts in, which need not be ours.
        command.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
        command
    }
}
