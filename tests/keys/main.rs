//! The exact keys that small sources give.

mod clients;
#[path = "../common/mod.rs"]
mod common;
mod families;
mod idioms;
mod roundabout;
mod wiring;

use common::{project, report};
use serde_json::Value;

/// Each key as `pattern type lifetime [fields] COMMANDS`, then each call whose key is unknown.
fn keys(files: &[(&str, &str)]) -> Vec<String> {
    let inferred = report(project(files).path(), &["keys"]);
    let known = items(&inferred["keys"]).map(|key| {
        let mut words = vec![text(&key["pattern"]), text(&key["type"]), text(&key["ttl"])];
        words.extend(key["ttl_ms"].as_u64().map(|millis| format!("{}s", millis / 1000)));
        words.extend(items(&key["fields"]).map(|field| format!(".{}", text(&field["name"]))));
        words.extend(items(&key["sites"]).map(|site| text(&site["command"])));
        words.extend((key["store"] != "default").then(|| format!("store={}", text(&key["store"]))));
        words.extend(key["database"].as_str().map(|number| format!("db={number}")));
        words.join(" ")
    });
    known.chain(items(&inferred["unresolved"]).map(|site| format!("? {}", text(&site["command"])))).collect()
}

fn items(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().unwrap().iter()
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or("-").to_owned()
}

#[track_caller]
fn check(files: &[(&str, &str)], expected: &[&str]) {
    let (mut found, mut expected) = (keys(files), expected.to_vec());
    found.sort();
    expected.sort();
    assert_eq!(found, expected);
}
