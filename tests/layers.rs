//! Holds the modules of `src` to the one-way flow that `docs/architecture.md` describes.

use std::path::Path;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// A module may import only those before it.
const LAYERS: &str = "base redis rdb project ir lang index clients libraries trace infer keyspace rules plan analysis \
                      fix change live migrate init report lsp cli tests";
const INFER_LAYERS: &str = "limits guess domain state eval redis models interp resolve setups driver";
/// The modules that may import `infer`. The others get its results as a `trace`.
const INFER_USERS: &[&str] = &["infer", "analysis"];
const LANGUAGES: &[&str] = &["python", "rust", "lua"];
const MOST_LOOSE_FILES: usize = 6;

struct Source {
    /// From `src`, with `/`.
    path: String,
    text: String,
}

fn sources() -> Vec<Source> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let files = ignore::Walk::new(&root).map(|entry| entry.unwrap().into_path());
    let read = |file: std::path::PathBuf| Source {
        path: file.strip_prefix(&root).unwrap().to_string_lossy().replace('\\', "/"),
        text: std::fs::read_to_string(file).unwrap(),
    };
    let sources: Vec<_> = files.filter(|file| file.extension().is_some_and(|it| it == "rs")).map(read).collect();
    assert!(sources.len() > 100);
    sources
}

impl Source {
    fn module(&self) -> Vec<String> {
        let steps = self.path.trim_end_matches(".rs").split('/');
        steps.filter(|step| !matches!(*step, "mod" | "lib" | "main")).map(str::to_owned).collect()
    }

    /// Each path into the crate that it names, in imports, expressions and macros alike.
    fn paths(&self) -> Vec<Vec<String>> {
        let mut paths = Vec::new();
        collect_paths(self.text.parse().unwrap(), &self.module(), &mut paths);
        paths
    }

    fn faults(&self) -> Vec<String> {
        let own = self.module();
        let wrong = self.paths().into_iter().filter(|path| !may_import(&own, path));
        wrong.map(|path| format!("{} imports {}", self.path, path.join("::"))).collect()
    }
}

fn collect_paths(tokens: TokenStream, module: &[String], paths: &mut Vec<Vec<String>>) {
    let tokens: Vec<_> = tokens.into_iter().collect();
    for (at, token) in tokens.iter().enumerate() {
        match (token, &tokens[..at]) {
            (TokenTree::Group(body), [.., TokenTree::Ident(keyword), TokenTree::Ident(name)]) if keyword == "mod" => {
                collect_paths(body.stream(), &[module, &[name.to_string()]].concat(), paths);
            }
            (TokenTree::Group(group), _) => collect_paths(group.stream(), module, paths),
            (TokenTree::Ident(start), _) if start == "crate" => extend(Vec::new(), &tokens[at + 1..], paths),
            (TokenTree::Ident(start), before) if start == "super" && !is_after_super(before) => {
                extend(module[..module.len() - 1].to_vec(), &tokens[at + 1..], paths);
            }
            _ => {}
        }
    }
}

fn is_after_super(before: &[TokenTree]) -> bool {
    matches!(before, [.., TokenTree::Ident(name), TokenTree::Punct(_), TokenTree::Punct(_)] if name == "super")
}

/// Follows `::name` and `::{...}` to their ends.
fn extend(path: Vec<String>, rest: &[TokenTree], paths: &mut Vec<Vec<String>>) {
    match rest {
        [TokenTree::Punct(a), TokenTree::Punct(b), rest @ ..] if [a.as_char(), b.as_char()] == [':', ':'] => {
            step(path, rest, paths);
        }
        _ => paths.push(path),
    }
}

fn step(mut path: Vec<String>, rest: &[TokenTree], paths: &mut Vec<Vec<String>>) {
    match rest {
        [TokenTree::Ident(name), rest @ ..] => {
            match name.to_string().as_str() {
                "super" => drop(path.pop()),
                "self" => {}
                name => path.push(name.to_owned()),
            }
            extend(path, rest, paths);
        }
        [TokenTree::Group(list), ..] if list.delimiter() == Delimiter::Brace => {
            let tokens: Vec<_> = list.stream().into_iter().collect();
            for branch in tokens.split(|token| matches!(token, TokenTree::Punct(comma) if comma.as_char() == ',')) {
                step(path.clone(), branch, paths);
            }
        }
        _ => paths.push(path),
    }
}

fn may_import(own: &[String], target: &[String]) -> bool {
    let is_in_order = |layers: &str, own: &str, target: &str| {
        let rank = |name: &str| layers.split_whitespace().position(|layer| layer == name);
        rank(target).zip(rank(own)).is_some_and(|(target, own)| target <= own)
    };
    match (own, target) {
        ([a, own, ..], [b, target, ..]) if a == "infer" && b == "infer" => is_in_order(INFER_LAYERS, own, target),
        ([own, ..], [target, ..]) => {
            is_in_order(LAYERS, own, target) && (target != "infer" || INFER_USERS.contains(&own.as_str()))
        }
        _ => true,
    }
}

#[test]
fn a_module_imports_only_from_the_layers_before_it() {
    let faults: Vec<_> = sources().iter().flat_map(Source::faults).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_wrong_import_is_caught_however_it_is_written() {
    let count = |path: &str, text: &str| Source { path: path.to_owned(), text: text.to_owned() }.faults().len();
    for (path, text) in [
        ("base/error.rs", "use crate::project::Project;"),
        ("keyspace/mod.rs", "use crate::{base::Name, infer::Settings};"),
        ("rules/shape/wide_hash.rs", "fn f() { assert!(super::super::super::report::is_wide()) }"),
        ("ir/mod.rs", "mod tests { use super::super::lang::*; }"),
        ("infer/models/lua.rs", "use crate::infer::interp::Interpreter;"),
        ("unlisted/mod.rs", "use crate::base::Name;"),
    ] {
        assert_eq!(count(path, text), 1, "{path}");
    }
    assert_eq!(count("rules/mod.rs", "pub(crate) use crate::{keyspace, trace::Access}; // crate::cli"), 0);
}

#[test]
fn only_the_interpreters_own_folders_see_it() {
    let is_own = |source: &Source| ["infer/interp/", "infer/resolve/"].iter().any(|own| source.path.starts_with(own));
    let seers = sources().into_iter().filter(|source| source.text.contains("Interpreter") && !is_own(source));
    assert_eq!(seers.map(|source| source.path).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn inference_names_no_language_outside_its_models_and_word_lists() {
    let is_neutral = |path: &str| {
        path.starts_with("infer/") && !path.starts_with("infer/models/") && !path.starts_with("infer/guess/")
    };
    for source in sources().into_iter().filter(|source| is_neutral(&source.path)) {
        let text = source.text.to_lowercase();
        let named = text.split(|c: char| !c.is_alphabetic()).find(|word| LANGUAGES.contains(word));
        assert_eq!(named, None, "{}", source.path);
    }
}

#[test]
fn few_files_lie_loose() {
    assert!(sources().iter().filter(|source| !source.path.contains('/')).count() <= MOST_LOOSE_FILES);
}
