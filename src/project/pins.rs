//! The versions of a Python package that a project asks for.

use std::path::Path;

use regex::Regex;

use super::Project;
use crate::base::source::FileId;

const MANIFESTS: &[&str] = &["pyproject.toml", "setup.py", "setup.cfg", "Pipfile", "poetry.lock", "uv.lock"];

impl Project {
    /// Whether a manifest in a folder above a file names an older version of a package, if only as its lowest.
    /// If the manifests list other packages alone, one of those picks the version, and it may be any.
    pub fn may_have_older(&self, file: FileId, package: &str, version: [u32; 2]) -> bool {
        let name = format!(r#"(?im)(?:^|["'\s]){package}(?:\[.*?\])?["']?\s*(?:version)?"#);
        let mention = Regex::new(&format!(r"{name}(?:[^\w-]|$)")).expect("the expression is valid");
        let pin = Regex::new(&(name + r#"[ ="'(^~>{]*(?:version[ ="'^~>]*)?(<?)=? *(\d+)(?:\.(\d+))?"#));
        let pin = pin.expect("the expression is valid");
        let is_older = |found: regex::Captures| {
            let named = [2, 3].map(|part| found.get(part).and_then(|it| it.as_str().parse().ok()).unwrap_or(0));
            named < version || named == version && !found[1].is_empty()
        };
        let folders = self.file(file).location().ancestors().skip(1).take_while(|it| it.starts_with(&self.root));
        let entries = folders.flat_map(|it| [it.to_owned(), it.join("requirements")]).flat_map(std::fs::read_dir);
        let manifests = entries.flatten().flatten().map(|entry| entry.path()).filter(|path| is_manifest(path));
        let read = manifests.filter_map(|path| Some((std::fs::read_to_string(&path).ok()?, path)));
        let lists: Vec<_> = read.filter(|(text, path)| lists_packages(path, text)).map(|(text, _)| text).collect();
        let is_left_to_others = !lists.is_empty() && !lists.iter().any(|text| mention.is_match(text));
        is_left_to_others || lists.iter().any(|text| pin.captures_iter(text).any(is_older))
    }
}

fn is_manifest(path: &Path) -> bool {
    path.is_file() && (is_requirements(path) || MANIFESTS.iter().any(|name| path.ends_with(name)))
}

fn is_requirements(path: &Path) -> bool {
    path.iter().rev().take(2).any(|part| part.to_string_lossy().contains("requirements"))
}

/// A `pyproject.toml` or a `setup.cfg` may hold only the settings of tools.
fn lists_packages(path: &Path, text: &str) -> bool {
    is_requirements(path) || ["dependencies", "_require", "package]", "packages]"].iter().any(|it| text.contains(it))
}
