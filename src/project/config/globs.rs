//! Path globs, with the rules of `.gitignore`: `*` stops at a `/`, and a glob with no inner `/` matches at any depth.

use globset::{GlobBuilder, GlobSet};

use crate::base::mistake::Mistake;
use crate::base::source::{FileId, Span};
use crate::project::values::syntax::Located;

/// Matches the paths that the globs name.
pub(super) fn files(file: FileId, globs: &[Located<String>]) -> Result<GlobSet, Mistake> {
    compile(file, globs, &[""])
}

/// Matches the paths that the globs name, and everything under them.
pub(super) fn trees(file: FileId, globs: &[Located<String>]) -> Result<GlobSet, Mistake> {
    compile(file, globs, &["", "/**"])
}

fn compile(file: FileId, globs: &[Located<String>], suffixes: &[&str]) -> Result<GlobSet, Mistake> {
    let invalid = |span, error: globset::Error| Mistake::new(span, format!("invalid glob: {}", error.kind()));
    let mut set = GlobSet::builder();
    let mut span = Span { file, ..Span::default() };
    for glob in globs {
        span = glob.span(file);
        let rooted = from_root(glob, span)?;
        for suffix in suffixes {
            let built =
                GlobBuilder::new(&format!("{rooted}{suffix}")).literal_separator(true).backslash_escape(true).build();
            set.add(built.map_err(|error| invalid(span, error))?);
        }
    }
    set.build().map_err(|error| invalid(span, error))
}

fn from_root(glob: &str, span: Span) -> Result<String, Mistake> {
    if glob.is_empty() {
        return Err(Mistake::new(span, "this glob is empty"));
    }
    if glob.starts_with('!') {
        return Err(Mistake::new(span, "a glob cannot be negated").help(r"write '\!' for a name that starts with `!`"));
    }
    if glob.split('/').any(|part| part == "..") {
        return Err(Mistake::new(span, "a glob cannot use `..`").help("globs match paths under the project's root"));
    }
    let glob = glob.trim_end_matches('/');
    Ok(match glob.strip_prefix("./").or_else(|| glob.strip_prefix('/')) {
        Some(anchored) => anchored.to_owned(),
        None if matches!(glob, "" | ".") => "**".to_owned(),
        None if glob.contains('/') => glob.to_owned(),
        None => format!("**/{glob}"),
    })
}
