//! Finds and reads each store's `redis.conf`, and the files that it includes.

use std::path::{Component, Path, PathBuf};

use globset::GlobBuilder;

use super::config::Store;
use super::{Project, normalise};
use crate::base::mistake::Mistake;
use crate::base::source::FileId;

/// Adds the files to `sources`. Returns a note on each thing that leaves the settings less than whole.
pub(super) fn read(
    store: &mut Store,
    project: &mut Project,
    sources: &mut Vec<FileId>,
) -> Result<Vec<String>, Mistake> {
    let Some((path, span)) = store.redis_conf.clone() else { return Ok(Vec::new()) };
    let file = project.add(Path::new(&path));
    let text = project.file(file).text().map_err(|reason| {
        Mistake::new(span, format!("{} {reason}", project.path(file))).help("the path starts at the project's root")
    })?;
    store.apply_conf(file, text)?;
    sources.push(file);
    let mut notes = Vec::from_iter(note_on_line_ends(project, file));
    let folder = project.file(file).location().parent().map(Path::to_owned).unwrap_or_default();
    let mut next = 0;
    while let Some(include) = store.conf.as_ref().and_then(|conf| conf.includes.get(next)).cloned() {
        next += 1;
        let found: Vec<_> = files_named(&folder, &include.path).iter().map(|location| project.add(location)).collect();
        let texts: Vec<_> = found.iter().filter_map(|&it| Some((it, project.file(it).text().ok()?))).collect();
        if let Some(conf) = store.conf.as_mut().filter(|_| texts.is_empty()) {
            conf.is_whole = false;
            let (path, line) = (project.path(include.span.file), project.start(include.span).line);
            notes.push(format!("{path}:{line}: cannot read `{}`, so its settings are not known.", include.path));
        }
        for (included, text) in texts {
            store.apply_include(&include, included, text)?;
            sources.push(included);
            notes.extend(note_on_line_ends(project, included));
        }
    }
    Ok(notes)
}

/// An absolute path is one on the server, so its longest ending that exists under `folder` stands for it.
fn files_named(folder: &Path, written: &str) -> Vec<PathBuf> {
    let path = Path::new(written);
    if path.is_relative() {
        return expand(folder, path);
    }
    let steps: Vec<_> = path.components().filter(|it| matches!(it, Component::Normal(_))).collect();
    // A bare `*.conf` would match files that have nothing to do with it.
    let shortest = 1 + usize::from(is_glob(written));
    let endings = (0..(steps.len() + 1).saturating_sub(shortest)).map(|start| PathBuf::from_iter(&steps[start..]));
    endings.map(|ending| expand(folder, &ending)).find(|files| files.iter().any(|it| it.is_file())).unwrap_or_default()
}

/// In the order of their names, as the server reads them.
fn expand(folder: &Path, path: &Path) -> Vec<PathBuf> {
    let descend = |folders: Vec<PathBuf>, step: Component| {
        let name = step.as_os_str().to_string_lossy();
        let Some(glob) = GlobBuilder::new(&name).build().ok().filter(|_| is_glob(&name)) else {
            return folders.iter().map(|it| normalise(&it.join(step))).collect();
        };
        let matcher = glob.compile_matcher();
        let entries = folders.iter().filter_map(|it| it.read_dir().ok()).flatten().flatten();
        let is_hidden = |entry: &std::fs::DirEntry| entry.file_name().as_encoded_bytes().starts_with(b".");
        let matching = entries.filter(|entry| matcher.is_match(entry.file_name()) && !is_hidden(entry));
        let mut found: Vec<_> = matching.map(|entry| entry.path()).collect();
        found.sort();
        found
    };
    path.components().fold(vec![folder.to_owned()], descend)
}

fn is_glob(text: &str) -> bool {
    text.contains(['*', '?', '['])
}

fn note_on_line_ends(project: &Project, file: FileId) -> Option<String> {
    let has_bare_return = project.file(file).text_or_empty().lines().any(|line| line.trim().contains('\r'));
    has_bare_return.then(|| {
        format!(
            "{}: a bare CR does not end a line for the server, so no setting after one is read.",
            project.path(file)
        )
    })
}
