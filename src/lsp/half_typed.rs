//! Tells an edit that is under way from one that is ready to be analysed.

use std::ops::Range;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::buffers::without_mark;
use crate::base::Language;
use crate::base::source::{Span, shared_ends};

use crate::lang::Script;
use crate::project::Project;

/// How Python and Rust open and close the strings that hold scripts.
const SCRIPT_QUOTES: &[(&str, &str)] = &[("\"\"\"", "\"\"\""), ("'''", "'''"), ("r#\"", "\"#"), ("r\"", "\"")];

/// Whether the edit from `before` to `after` leaves a syntax error in the code that it touches.
pub(super) fn is_broken(location: &Path, before: &str, after: &str) -> bool {
    let (before, after) = (without_mark(before), without_mark(after));
    let (head, tail) = shared_ends(before, after);
    let changed = head..after.len() - tail;
    match Language::of_path(&location.to_string_lossy()) {
        Some(Language::Python) if has_open_docstring(after) && !has_open_docstring(before) => true,
        Some(Language::Python | Language::Rust) => {
            let breaks_script = script_around(after, changed.clone()).is_some_and(|script| !is_lua(script))
                && script_around(before, head..before.len() - tail).is_some_and(is_lua);
            breaks_script || has_syntax_error(location, after, changed)
        }
        Some(Language::Lua) => !is_lua(after),
        Some(Language::Transcript) | None => false,
    }
}

fn has_syntax_error(location: &Path, text: &str, changed: Range<usize>) -> bool {
    let mut project = Project::default();
    let file = project.set_text(location, text);
    let program = crate::analysis::load(project, None);
    // Python is parsed an item at a time, and only when asked for.
    if let Some(module) = program.module(file) {
        for (index, item) in (0..).zip(&module.items) {
            if item.span.start as usize <= changed.end + 1 && changed.start <= item.span.end as usize + 1 {
                module.code(index);
            }
        }
    }
    program.problem(file).is_some()
}

/// The Python front end passes over docstrings, so it sees no error in one that swallows the code below it.
fn has_open_docstring(text: &str) -> bool {
    static STRING_OR_COMMENT: LazyLock<Regex> = LazyLock::new(|| {
        let closed_long = r#""""(?:\\.|[^\\])*?"""|'''(?:\\.|[^\\])*?'''"#;
        let others = r#""""|'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|#[^\n]*"#;
        Regex::new(&format!("(?s){closed_long}|{others}")).expect("the expression is valid")
    });
    STRING_OR_COMMENT.find_iter(text).any(|found| matches!(found.as_str(), "\"\"\"" | "'''"))
}

fn script_around(text: &str, inside: Range<usize>) -> Option<&str> {
    SCRIPT_QUOTES.iter().find_map(|(open, close)| {
        let start = text[..inside.start].rfind(open)? + open.len();
        let end = start + text[start..].find(close)?;
        let calls_redis = |script: &&str| script.contains("redis.call") || script.contains("redis.pcall");
        Some(&text[start..end]).filter(calls_redis).filter(|_| inside.end <= end)
    })
}

fn is_lua(text: &str) -> bool {
    let mut script = Script::default();
    script.push_text(text, Span::new(Default::default(), 0..text.len()));
    script.lower().is_some()
}
