//! Lints the examples on every rule's page.

use crate::analysis::Options;
use crate::analysis::analyse;
use crate::base::Severity;
use crate::rules::{RULES, Selection};

/// The projects in one section of a page: each block of code with the section's settings, or the settings alone.
fn examples<'p>(page: &'p str, heading: &str) -> Vec<Vec<(&'static str, &'p str)>> {
    let section = page.split("\n## ").find_map(|section| section.strip_prefix(heading)).unwrap_or_default();
    let blocks = section.split("```").skip(1).step_by(2).filter_map(|block| {
        let (language, text) = block.split_once('\n')?;
        let names = [("python", "app.py"), ("rust", "src/lib.rs"), ("toml", "keylint.toml"), ("conf", "redis.conf")];
        Some((names.iter().find(|(known, _)| *known == language)?.1, text))
    });
    let (code, settings): (Vec<_>, Vec<_>) =
        blocks.partition(|(path, _)| path.ends_with(".py") || path.ends_with(".rs"));
    if code.is_empty() {
        return Vec::from_iter((!settings.is_empty()).then_some(settings));
    }
    code.into_iter().map(|file| [&[file][..], &settings].concat()).collect()
}

#[test]
fn bad_examples_fire_their_rule_and_good_ones_fire_none() {
    let mut faults = Vec::new();
    // The examples of the rules about a change need git, so `tests/adoption/gate.rs` runs them.
    for rule in RULES.iter().filter(|rule| !rule.page.contains("```diff")) {
        let selected: Vec<_> =
            RULES.iter().filter(|it| it.level.is_some() || it.name == rule.name).map(|it| it.name.to_owned()).collect();
        let options = Options { selection: Selection::new(&selected, &[]).ok().unwrap(), ..Options::default() };
        for (heading, is_bad) in [("Bad\n", true), ("Good\n", false)] {
            let examples = examples(rule.page, heading);
            assert!(!examples.is_empty(), "{} has no {heading} example", rule.name);
            for files in examples {
                let analysis = analyse(&files, &options);
                let fired: Vec<_> = analysis
                    .findings
                    .iter()
                    .filter(|it| it.rule == rule.name || (!is_bad && it.severity > Severity::Info))
                    .map(|it| it.rule)
                    .collect();
                if fired.is_empty() == is_bad || !analysis.skipped.is_empty() {
                    faults.push(format!(
                        "{} {} {}: {fired:?} {:?}",
                        rule.name,
                        heading.trim(),
                        files[0].0,
                        analysis.skipped
                    ));
                }
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
