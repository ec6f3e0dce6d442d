//! The answer depends only on what the program does, and keylint says what it missed.

#[path = "../common/mod.rs"]
mod common;
mod gaps;
mod rewrites;
mod spellings;
mod threads;
mod why;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut entries: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    entries.sort();
    entries
}

fn items(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().unwrap().iter()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or("-")
}

/// A pattern without the names of its placeholders.
fn shape(pattern: &Value) -> String {
    static HOLE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\{\w*\}").unwrap());
    HOLE.replace_all(text(pattern), "{}").into_owned()
}

/// A key as `pattern type lifetime`.
fn summary(key: &Value) -> String {
    format!("{} {} {}", shape(&key["pattern"]), text(&key["type"]), text(&key["ttl"]))
}
