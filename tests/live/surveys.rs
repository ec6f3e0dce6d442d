//! Keyspaces on which a sample or its statistics could mislead.

use std::path::Path;

use serde_json::Value;
use tempfile::TempDir;

use crate::common::{Server, project, report, repository};
use crate::servers::{entry, error, fill, run, verify};

/// A server with the keys of a case, the report on it, and the folder in which `stats.json` was saved.
fn surveyed(case: &Path) -> (Value, TempDir) {
    let (server, folder) = (Server::start(&[]), project(&[]));
    std::fs::read_to_string(case.join("fill.txt")).unwrap().lines().for_each(|command| run::<()>(&server, command));
    (verify(case, &server.url(), &["--save", folder.path().join("stats.json").to_str().unwrap()]), folder)
}

fn priced(case: &Path, found: &Value, folder: &TempDir) -> Value {
    let statistics = folder.path().join("stats.json");
    report(case, &["cost", "--stats", statistics.to_str().unwrap(), "--server", found["server"].as_str().unwrap()])
}

#[test]
#[ignore = "needs redis-server"]
fn a_pattern_that_a_full_scan_does_not_find_is_priced_at_no_keys() {
    let case = repository("fixtures/faults/live/absent-million");
    let (found, folder) = surveyed(&case);
    let priced = priced(&case, &found, &folder);
    assert_eq!([&entry(&priced, "lock:{uid}")["count"], &entry(&priced, "name:{uid}")["count"]], [0, 100]);
}

#[test]
#[ignore = "needs redis-server"]
fn a_hash_whose_fields_are_not_named_is_priced_at_its_measured_bytes() {
    let case = repository("fixtures/faults/live/stats-undershoot");
    let (found, folder) = surveyed(&case);
    let measured = entry(&found, "job:{id}")["bytes"].as_f64().unwrap();
    assert!(error(&priced(&case, &found, &folder)["total_bytes"], measured).abs() < 3.0);
}

#[test]
#[ignore = "needs redis-server"]
fn ids_that_are_glued_to_words_make_one_group_each() {
    let (found, _) = surveyed(&repository("fixtures/faults/live/unexplained-grouping"));
    let mut patterns: Vec<_> =
        found["unexplained"].as_array().unwrap().iter().map(|it| it["pattern"].as_str().unwrap()).collect();
    patterns.sort_unstable();
    let expected = [
        ":1:django.contrib.sessions.cache{id}",
        ":1:views.decorators.cache.cache_page..GET.{id}.en-us.America/Chicago",
    ];
    assert_eq!(patterns, expected);
}

#[test]
#[ignore = "needs several servers"]
fn keys_that_have_expired_and_are_not_yet_removed_are_not_counted_as_others() {
    for program in ["redis-server", "redis-8.8.0", "valkey-server"] {
        let server = Server::start_program(program, &["--enable-debug-command", "yes"]);
        run::<()>(&server, "DEBUG SET-ACTIVE-EXPIRE 0");
        fill(&server, 3_000, "call('SET', 'stays:' .. n, n)");
        fill(&server, 100_000, "call('SET', 'goes:' .. n, n, 'PX', 1)");
        std::thread::sleep(std::time::Duration::from_millis(5));
        let found = verify(project(&[]).path(), &server.url(), &["--sample", "500"]);
        let stays = entry(&found, "stays:{id}");
        assert!(
            error(&stays["count"], 3_000.0).abs() < 25.0 && stays["count_margin"].as_u64() > Some(100),
            "{program}: {stays}"
        );
        assert!(error(&found["expired_keys"], 100_000.0).abs() < 2.0);
    }
}
