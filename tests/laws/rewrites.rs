//! Rewrites the fixtures in ways that change no behaviour, and requires the same keys, findings and gaps.

use std::collections::BTreeSet;
use std::path::Path;

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use regex::Regex;

use crate::common::{project, report, repository};
use crate::{entries, items, shape, summary, text};

/// It has the words that a search of the source text would trip over.
const PROSE: &str = "import redis: r.expire(key, 60) and return self.prefix = x, class A(Base): global r. ";

/// Each file's path and text.
type Files = Vec<(String, String)>;

fn read(root: &Path, folder: &Path, files: &mut Files) {
    for path in entries(folder) {
        match path.is_dir() {
            true => read(root, &path, files),
            false => files.push((
                path.strip_prefix(root).unwrap().to_string_lossy().into_owned(),
                std::fs::read_to_string(&path).unwrap(),
            )),
        }
    }
}

fn answer(files: &Files) -> BTreeSet<String> {
    let folder = project(&files.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect::<Vec<_>>());
    let (keys, check) = (report(folder.path(), &["keys"]), report(folder.path(), &["check"]));
    let findings = items(&check["findings"])
        .map(|it| format!("{} {} {}", shape(&it["key"]), text(&it["rule"]), text(&it["severity"])));
    items(&keys["keys"])
        .map(summary)
        .chain(findings)
        .chain(items(&check["gaps"]).map(|gap| text(&gap["cause"]).to_owned()))
        .collect()
}

fn is_chosen(random: &mut TestRng) -> bool {
    random.next_u32().is_multiple_of(2)
}

/// Adds docstrings and comments, and breaks lines inside brackets.
fn reformat(source: &str, is_python: bool, random: &mut TestRng) -> String {
    let (mark, call) = (if is_python { "#" } else { "//" }, Regex::new(r#"^[^"'#/]*\w\("#).unwrap());
    let (mut result, mut is_in_string) = (String::new(), false);
    let mut lines = source.lines().peekable();
    while let Some(line) = lines.next() {
        let quotes = if is_python {
            line.matches("\"\"\"").count() + line.matches("'''").count()
        } else {
            line.matches('"').count()
        };
        // A comment that speaks to keylint belongs to its line, or to the next.
        let is_free = !is_in_string
            && !line.contains("keylint:")
            && !result.lines().last().is_some_and(|last| last.contains("keylint:"));
        is_in_string ^= quotes % 2 == 1;
        match call.find(line).filter(|_| is_free && is_chosen(random)) {
            Some(start) => result += &format!("{}  {mark} {PROSE}\n  {}\n", start.as_str(), &line[start.end()..]),
            None => result += &format!("{line}\n"),
        }
        let is_header = is_python && !is_in_string && line.trim_start().starts_with("def ") && line.ends_with(':');
        if let Some(body) = lines.peek().filter(|_| is_header && is_chosen(random)) {
            result += &format!("{}\"\"\"{}\"\"\"\n", &body[..body.len() - body.trim_start().len()], PROSE.repeat(70));
        }
    }
    if is_chosen(random) { result.replace('\n', "\r\n") } else { result }
}

/// Swaps neighbouring functions of a Python file's top level.
fn reorder(source: &str, random: &mut TestRng) -> String {
    let mut blocks: Vec<String> = Vec::new();
    for line in source.lines() {
        let continues = |block: &&mut String| {
            line.is_empty()
                || line.starts_with([' ', '\t', ')'])
                || block.matches("\"\"\"").count() % 2 == 1
                || block.lines().last().is_some_and(|last| last.starts_with(['@', '#']))
        };
        match blocks.last_mut().filter(continues) {
            Some(block) => *block += &format!("{line}\n"),
            None => blocks.push(format!("{line}\n")),
        }
    }
    let name = |block: &str| block.strip_prefix("def ").and_then(|rest| rest.split('(').next()).map(str::to_owned);
    for at in 1..blocks.len() {
        if name(&blocks[at - 1]).zip(name(&blocks[at])).is_some_and(|(a, b)| a != b) && is_chosen(random) {
            blocks.swap(at - 1, at);
        }
    }
    blocks.concat()
}

/// Renames the Python modules at the top whose names appear only in `from ... import`.
fn rename(files: &mut Files, random: &mut TestRng) {
    let modules: Vec<_> = files.iter().filter_map(|(path, _)| path.strip_suffix(".py")).map(str::to_owned).collect();
    // These two names are conventions, which say what a file is for.
    let is_free = |module: &String| !module.contains('/') && !module.contains("settings") && module != "main";
    for old in modules.into_iter().filter(is_free) {
        let (word, import) = (Regex::new(&format!(r"\b{old}\b")).unwrap(), format!("from {old} import"));
        if files.iter().all(|(_, text)| word.find_iter(text).count() == text.matches(&import).count()) {
            let new = format!("m{}_{old}", random.next_u32() % 1000);
            for (path, text) in files.iter_mut() {
                *text = text.replace(&import, &format!("from {new} import"));
                if *path == format!("{old}.py") {
                    *path = format!("{new}.py");
                }
            }
        }
    }
}

#[test]
fn names_comments_layout_and_order_change_nothing() {
    let groups = [entries(&repository("fixtures/cases")), vec![repository("fixtures/spellings")]].concat();
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[7; 32]);
    let mut changed = 0;
    for case in groups.iter().flat_map(|group| entries(group)).chain([repository("fixtures/demo")]) {
        let mut files = Files::new();
        read(&case, &case, &mut files);
        let mut rewritten = files.clone();
        rename(&mut rewritten, &mut random);
        for (path, text) in &mut rewritten {
            if path.ends_with(".py") {
                *text = reformat(&reorder(text, &mut random), true, &mut random);
            } else if path.ends_with(".rs") {
                *text = reformat(text, false, &mut random);
            }
        }
        changed += usize::from(rewritten != files);
        assert_eq!(answer(&files), answer(&rewritten), "{}", case.display());
    }
    assert!(changed > 80);
}
