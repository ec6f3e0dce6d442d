//! Each kind of evidence, from source text.

mod clean_up;
mod contradiction;
mod gaps;
mod growth;
mod population;
mod purpose;

use crate::keyspace::Key;

/// Asks something of one key of a Python module, in which `r` is a client.
fn ask<T>(code: &str, pattern: &str, question: impl FnOnce(&Key) -> T) -> T {
    ask_of(&[("app.py", code)], pattern, question)
}

fn ask_of<T>(modules: &[(&str, &str)], pattern: &str, question: impl FnOnce(&Key) -> T) -> T {
    let texts: Vec<_> = modules.iter().map(|(_, code)| format!("import redis\nr = redis.Redis()\n{code}\n")).collect();
    let files: Vec<_> = modules.iter().zip(&texts).map(|((path, _), text)| (*path, text.as_str())).collect();
    let keys = crate::analysis::analyse(&files, &Default::default()).keyspace.keys;
    let patterns: Vec<_> = keys.iter().map(|key| key.pattern.to_string()).collect();
    let found = patterns.iter().position(|it| it == pattern);
    question(&keys[found.unwrap_or_else(|| panic!("no `{pattern}` among {patterns:?}"))])
}
