//! Every project under `fixtures/cases` must give exactly the findings that its `expect:` comments mark.
//! A mark stands for one finding, and ends in `(info)` if that is its severity.

mod common;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use common::{keylint, report, repository, write};

type Place = (String, u64, String);

fn projects() -> Vec<PathBuf> {
    let entries = |folder: &Path| folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect::<Vec<_>>();
    let mut projects: Vec<_> = entries(&repository("fixtures/cases")).iter().flat_map(|group| entries(group)).collect();
    projects.sort();
    assert!(projects.len() > 50);
    projects
}

/// Copies a project without its markers, and returns what they said.
fn take_markers(project: &Path, copy: &Path, relative: &Path, expected: &mut BTreeSet<Place>) {
    for entry in project.join(relative).read_dir().unwrap() {
        let path = relative.join(entry.unwrap().file_name());
        if project.join(&path).is_dir() {
            take_markers(project, copy, &path, expected);
            continue;
        }
        let mut text = String::new();
        for (line, number) in std::fs::read_to_string(project.join(&path)).unwrap().lines().zip(1..) {
            let (code, rules) = ["# expect: ", "// expect: ", "-- expect: "]
                .iter()
                .find_map(|marker| line.split_once(marker))
                .unwrap_or((line, ""));
            let rules = rules.split(", ").filter(|rule| !rule.is_empty());
            expected.extend(rules.map(|rule| (path.to_string_lossy().replace('\\', "/"), number, rule.to_owned())));
            text += &format!("{}\n", code.trim_end());
        }
        write(&copy.join(&path), text.as_bytes());
    }
}

#[test]
fn each_case_gives_exactly_its_marked_findings() {
    let mut faults = Vec::new();
    for project in projects() {
        let (copy, mut expected) = (tempfile::Builder::new().prefix("case").tempdir().unwrap(), BTreeSet::new());
        take_markers(&project, copy.path(), Path::new(""), &mut expected);
        for finding in report(copy.path(), &["check"])["findings"].as_array().unwrap() {
            let text = |name: &str| finding[name].as_str().unwrap().to_owned();
            let mark = text("rule") + if finding["severity"] == "info" { " (info)" } else { "" };
            let place = (text("path"), finding["line"].as_u64().unwrap(), mark);
            if !expected.remove(&place) {
                faults.push(format!("{}: unexpected {place:?}", project.display()));
            }
        }
        faults.extend(expected.iter().map(|place| format!("{}: missed {place:?}", project.display())));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn following_names_finds_what_running_everything_finds() {
    let others = ["demo", "six-strings", "differential"].map(|name| repository(&format!("fixtures/{name}")));
    for project in projects().into_iter().chain(others) {
        let run = |arguments: &[&str]| keylint(&project, arguments).stdout;
        assert_eq!(
            run(&["check", "--format", "json"]),
            run(&["check", "--format", "json", "--eager"]),
            "{}",
            project.display()
        );
        assert_eq!(
            run(&["keys", "--format", "markdown"]),
            run(&["keys", "--format", "markdown", "--eager"]),
            "{}",
            project.display()
        );
    }
}

#[test]
fn a_fan_out_is_priced_as_a_real_server_measured_it() {
    // `used_memory` of Redis 7.4.7 after running the loader, and after loading one Hash for each member.
    let (measured_now, measured_after) = (52_321_896.0, 19_441_672.0);
    let found = report(&repository("fixtures/six-strings"), &["check", "--select", "string-fan-out"]);
    let cost = &found["findings"][0]["cost"];
    assert_eq!((&cost["count"], cost["assumed"].as_array().unwrap().len()), (&100_000.into(), 0));
    assert!((cost["bytes"].as_f64().unwrap() / measured_now - 1.0).abs() < 0.01);
    assert!((cost["after_bytes"].as_f64().unwrap() / measured_after - 1.0).abs() < 0.01);
}
