//! Which files have moved since a commit, whether or not git has been told.

use super::git::Repository;
use super::snapshot::is_read;
use crate::base::error::Result;
use crate::change::identity::Pairing;
use crate::project::file_name;

/// Keeps a command line within every system's limit.
const PATHS_PER_CALL: usize = 100;

struct Content {
    object: String,
    path: String,
}

impl Repository {
    /// The old and the new path of each file that has been renamed since a commit.
    pub fn renames(&self, commit: &str) -> Result<Vec<(String, String)>> {
        let listing = self.output(&["diff-index", "-M", "--diff-filter=RD", "--raw", "-z", commit, "--"])?;
        let (mut renames, mut deleted) = (Vec::new(), Vec::new());
        let mut fields = listing.split('\0').map(str::to_owned);
        while let Some((details, path)) = fields.next().zip(fields.next()) {
            // The details are the old and new mode, the old and new object, and the status.
            match details.split(' ').collect::<Vec<_>>()[..] {
                [_, _, object, _, "D"] => deleted.push(Content { object: object.to_owned(), path }),
                _ => renames.extend(fields.next().map(|new| (path, new))),
            }
        }
        if deleted.iter().any(|file| is_read(&file.path)) {
            let untracked = self.untracked()?;
            let pairing =
                Pairing::new(&deleted, &untracked).by(|it| (&it.object, file_name(&it.path))).by(|it| &it.object);
            renames.extend(pairing.pairs().filter_map(|(old, new)| Some((old?.path.clone(), new.path.clone()))));
        }
        Ok(renames)
    }

    /// Leaves out empty files, since each would match any deleted empty file.
    fn untracked(&self) -> Result<Vec<Content>> {
        let listing = self.output(&["ls-files", "--others", "--exclude-standard", "-z"])?;
        let has_content = |path: &str| {
            let file = self.top.join(path);
            file.symlink_metadata().is_ok_and(|it| it.is_file() && it.len() > 0) && std::fs::File::open(file).is_ok()
        };
        let paths: Vec<_> = listing.split('\0').filter(|path| is_read(path) && has_content(path)).collect();
        let mut files = Vec::new();
        for batch in paths.chunks(PATHS_PER_CALL) {
            let objects = self.output(&[&["hash-object", "--"], batch].concat())?;
            let content =
                |(object, path): (&str, &&str)| Content { object: object.to_owned(), path: (*path).to_owned() };
            files.extend(objects.lines().zip(batch).map(content));
        }
        Ok(files)
    }
}
