//! Holds the models against the keys that one run of each case left on a real server.

use serde_json::Value;

use crate::common::{report, repository};
use crate::fit::{allows_ttl, fitting_key};

#[test]
fn every_recorded_key_fits_a_pattern_with_its_type_and_lifetime() {
    let (mut faults, mut count) = (Vec::new(), 0);
    for case in repository("fixtures/cases/libraries").read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let Ok(recorded) = std::fs::read_to_string(case.join("observed.jsonl")) else { continue };
        let inferred = report(&case, &["keys"]);
        for row in recorded.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
            let key = fitting_key(&inferred, row["key"].as_str().unwrap(), row["type"].as_str().unwrap());
            if !key.is_some_and(|key| row["ttl"].as_bool().is_none_or(|has_ttl| allows_ttl(key, has_ttl))) {
                faults.push(format!("{}: {row} against {key:?}", case.display()));
            }
            count += 1;
        }
    }
    assert!(count > 50 && faults.is_empty(), "{count} keys\n{}", faults.join("\n"));
}
