//! What a `Cargo.toml` says about where paths lead.

use toml::{Table, Value};

use super::Rust;
use crate::lang::Package;
use crate::lang::frontend::Imports;
use crate::project::join;

/// A workspace's own manifest gives a package without a name, since its members can inherit its dependencies.
pub(super) fn package(text: &str, folder: &str) -> Option<Package> {
    let manifest: Table = text.parse().ok()?;
    let name = ["lib", "package"].iter().find_map(|table| manifest.get(*table)?.get("name")?.as_str());
    let programs = manifest.get("bin").and_then(Value::as_array).into_iter().flatten();
    let paths = manifest.get("lib").into_iter().chain(programs).filter_map(|target| target.get("path")?.as_str());
    let roots = paths.map(|path| Rust.stem_of(&join(folder, path.trim_start_matches("./"))).to_owned());
    let targets = manifest.get("target").and_then(Value::as_table).into_iter().flat_map(Table::values);
    let nested = targets.chain(manifest.get("workspace")).filter_map(|table| table.get("dependencies"));
    let dependencies = manifest.get("dependencies").into_iter().chain(nested).filter_map(Value::as_table).flatten();
    let renames = dependencies.filter_map(|(own, it)| Some((in_code(own), in_code(it.get("package")?.as_str()?))));
    Some(Package {
        name: in_code(name.unwrap_or_default()),
        folder: folder.to_owned(),
        roots: roots.collect(),
        renames: renames.collect(),
    })
}

fn in_code(name: &str) -> String {
    name.replace('-', "_")
}
