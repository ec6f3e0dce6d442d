//! The versions of a Python package that a project asks for.

use std::path::Path;

use regex::Regex;

use super::Project;
use crate::base::source::FileId;

const MANIFESTS: &[&str] = &["pyproject.toml", "setup.py", "setup.cfg", "Pipfile", "poetry.lock", "uv.lock"];

impl Project {
    /// Whether a manifest in a folder above a file names an older version of a package, if only as its lowest.
    pub fn may_have_older(&self, file: FileId, package: &str, version: [u32; 2]) -> bool {
        let name = format!(r#"(?im)(?:^|["'\s]){package}(?:\[.*?\])?["']?\s*(?:version)?"#);
        let pin = Regex::new(&(name + r#"[ ="'(^~>{]*(?:version[ ="'^~>]*)?(<?)=? *(\d+)(?:\.(\d+))?"#));
        let pin = pin.expect("the expression is valid");
        let is_older = |found: regex::Captures| {
            let named = [2, 3].map(|part| found.get(part).and_then(|it| it.as_str().parse().ok()).unwrap_or(0));
            named < version || named == version && !found[1].is_empty()
        };
        let folders = self.file(file).location().ancestors().skip(1).take_while(|it| it.starts_with(&self.root));
        let entries = folders.flat_map(|it| [it.to_owned(), it.join("requirements")]).flat_map(std::fs::read_dir);
        let manifests = entries.flatten().flatten().map(|entry| entry.path()).filter(|path| is_manifest(path));
        manifests.flat_map(std::fs::read_to_string).any(|text| pin.captures_iter(&text).any(is_older))
    }
}

fn is_manifest(path: &Path) -> bool {
    let is_list = path.iter().rev().take(2).any(|part| part.to_string_lossy().contains("requirements"));
    path.is_file() && (is_list || MANIFESTS.iter().any(|name| path.ends_with(name)))
}
