//! Splices the fixtures into nonsense, and checks that nothing in keylint panics on it.
//!
//! `KEYLINT_FUZZ_CASES` and `KEYLINT_FUZZ_SEED` turn the quick default run into a long one.

use std::path::Path;
use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};

use crate::analysis::{self, Analysis, Options};
use crate::base::Severity;
use crate::project::Project;
use crate::project::workspace::Workspace;
use crate::redis::pattern::Pattern;
use crate::report::{self, View};

const NOISE: &[&str] = &[
    "",
    "é",
    "{",
    "}",
    "(",
    ")",
    "[",
    "\"",
    "'",
    "\\",
    "%",
    "\n",
    "\r",
    "\t",
    ":",
    ",",
    ".",
    "*",
    "#",
    "-1",
    "0",
    "9223372036854775807",
    "None",
    "self",
];

static SAMPLES: LazyLock<Vec<(String, String)>> = LazyLock::new(|| {
    let walk = ignore::WalkBuilder::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures"))
        .sort_by_file_name(Ord::cmp)
        .build();
    let named = walk.flatten().map(|entry| (entry.file_name().to_string_lossy().into_owned(), entry.into_path()));
    let read = named.filter_map(|(name, path)| Some((name, std::fs::read_to_string(path).ok()?)));
    read.filter(|(name, text)| !text.is_empty() && name != "Cargo.toml").collect()
});

fn settings() -> Config {
    let number = |name: &str| std::env::var(name).ok().and_then(|value| value.parse::<u32>().ok());
    let usual = crate::base::testing::seeded(number("KEYLINT_FUZZ_CASES").unwrap_or(48));
    Config {
        rng_seed: number("KEYLINT_FUZZ_SEED").map_or(usual.rng_seed, |seed| RngSeed::Fixed(seed.into())),
        max_shrink_iters: 200,
        ..usual
    }
}

/// A sample with this ending, in which some words are replaced by noise or by other words of it.
fn mutants(ending: &'static str) -> impl Strategy<Value = String> {
    (any::<Index>(), prop::collection::vec((any::<Index>(), any::<Index>(), 0..4usize), 1..6)).prop_map(
        move |(sample, edits)| {
            let samples: Vec<_> = SAMPLES.iter().filter(|(name, _)| name.ends_with(ending)).collect();
            let text = &sample.get(&samples).1;
            let mut words: Vec<_> =
                text.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_').map(str::to_owned).collect();
            for (at, with, kind) in edits {
                let (at, other) = (at.index(words.len()), with.get(&words).clone());
                let stem = |word: &str| word.trim_end_matches(|c: char| !c.is_alphanumeric() && c != '_').len();
                let own = stem(&words[at]);
                match kind {
                    0 => words[at] = other,
                    1 => words[at].insert_str(0, NOISE[with.index(NOISE.len())]),
                    2 => words[at].replace_range(..own, NOISE[with.index(NOISE.len())]),
                    _ => words[at].replace_range(..own, &other[..stem(&other)]),
                }
            }
            words.concat()
        },
    )
}

fn survives(name: &str, text: &str) -> Result<(), TestCaseError> {
    let (mut project, options) = (Project::new("/project".into()), Options::default());
    project.set_text(Path::new(name), text);
    let view = View { folder: "/project".into(), has_color: false, min_severity: Severity::Info };
    let workspace = match Workspace::of_project(project, &options.reading()) {
        Ok(workspace) => workspace,
        Err(error) => {
            prop_assert!(report::human::error(&error, &view).starts_with("error: "));
            return Ok(());
        }
    };
    let analyses = [analysis::on_large_stack(|| Analysis::run(workspace, &options))];
    prop_assert!(analyses[0].skipped.iter().all(|skipped| !skipped.reason.contains("bug")));
    prop_assert!(report::human::render(&analyses, &view).contains("Saw "));
    prop_assert!(report::keys::human::render(&analyses, &view, &|_| true, true).contains("Saw "));
    for edit in analyses[0].findings.iter().filter_map(|finding| Some(&finding.fix.as_ref()?.edit)) {
        let text = analyses[0].project().file(edit.span.file).text_or_empty();
        prop_assert_ne!(edit.applied_to(text), text);
    }
    Ok(())
}

proptest! {
    #![proptest_config(settings())]

    #[test]
    fn python_and_its_lua(text in mutants(".py")) {
        survives("a.py", &text)?;
    }

    #[test]
    fn rust(text in mutants(".rs")) {
        survives("src/lib.rs", &text)?;
    }

    #[test]
    fn transcripts(text in mutants(".redis")) {
        survives("a.redis", &text)?;
    }

    #[test]
    fn schemas(text in mutants(".toml")) {
        survives("keylint.toml", &text)?;
    }

    #[test]
    fn a_pattern_prints_as_it_was_written_and_overlaps_its_own_keys(text in "[ab:é{}]{0,14}") {
        if let Ok(pattern) = Pattern::parse(&text) {
            prop_assert_eq!(pattern.to_string(), text);
            prop_assert!(pattern.may_overlap(&Pattern::literal(&pattern.identity().replace('\0', "7"))));
        }
    }
}
