//! `verify --save`, and `--stats` for `check` and `cost`.

use std::fs;

use serde_json::json;

use crate::common::{Server, keylint, project, report, repository};
use crate::servers::{entry, error, fill, verify};

#[test]
#[ignore = "needs redis-server"]
fn cost_and_check_reach_the_measured_figures_without_the_server() {
    let source = fs::read_to_string(repository("fixtures/live/shop/shop.py")).unwrap()
        + "\n\ndef rank(league, player, points):\n    db.zadd(f'ranking:{league}', {player: points})\n";
    let (folder, server) = (project(&[("shop.py", &source)]), Server::start(&[]));
    let body = "call('SET', 'session:secret' .. 1000 + n, string.rep('private', 40), 'EX', 999)
                call('HSET', 'user:' .. n, 'name', string.rep('private', 10), 'city', 'private')
                for _ = 1, 20 do call('RPUSH', 'inbox:' .. n, string.rep('private', 7)) end
                call('ZADD', 'leaderboard', 1700000000 + n, 'private player ' .. 100 + n % 100)
                call('SET', 'secret:' .. n, 'private')";
    fill(&server, 1000, body);
    // MEMORY USAGE of one skiplist is off by up to 9%, as its nodes have random heights. Over 200 that evens out.
    fill(&server, 200, "for at = 100, 299 do call('ZADD', 'ranking:' .. 100 + n, at, 'private player ' .. at) end");
    let measured = verify(folder.path(), &server.url(), &["--save", "stats.json"]);
    drop(server);
    let saved = fs::read_to_string(folder.path().join("stats.json")).unwrap();
    assert!(!saved.contains("secret") && !saved.contains("private"), "{saved}");

    let options = ["--stats", "stats.json", "--server", measured["server"].as_str().unwrap()];
    let cost = report(folder.path(), &[&["cost"], &options[..]].concat());
    for pattern in ["session:{token}", "user:{uid}", "inbox:{uid}", "leaderboard", "ranking:{league}"] {
        let (priced, found) = (entry(&cost, pattern), entry(&measured, pattern));
        assert_eq!((&priced["count"], &priced["assumed"]), (&found["count"], &json!([])), "{pattern}");
        assert!(error(&priced["bytes"], found["bytes"].as_f64().unwrap()).abs() < 5.0, "{priced:#} {found:#}");
    }
    assert_eq!(entry(&cost, "hold:{sku}")["count"], 0);

    let check = report(folder.path(), &[&["check"], &options[..]].concat());
    let finding = |rule: &str| check["findings"].as_array().unwrap().iter().find(|it| it["rule"] == rule).unwrap();
    assert_eq!(finding("missing-ttl")["cost"]["count"], 1000);
    // Only the measure shows that `name` is too long, and a measured length is no bound.
    assert_eq!(finding("listpack-overflow")["key"], "user:{uid}");
    assert!(finding("unbounded-collection").is_object());
}

#[test]
fn a_declared_count_gives_way_only_to_a_sample_that_is_large_and_disagrees() {
    let key = |pattern: &str, sampled: u64| {
        json!({
            "pattern": pattern, "sampled": sampled, "count": sampled * 20, "count_margin": sampled * 4, "exact": false,
            "placeholder_bytes": [4], "integer": false, "field_bytes": {},
        })
    };
    let statistics = json!({
        "version": 1, "taken": "2026-01-01T00:00:00Z", "server": "redis-7.4", "store": "default",
        "total_keys": 200_000, "sampled": 10_000,
        "keys": [key("a:{other_name}", 2), key("b:{id}", 2), key("c:{id}", 100), key("d:{id}", 100), key("gone:{", 1)],
    });
    let schema = "[keys]\n'a:{id}' = {}\n'b:{id}'.count = 55\n'c:{id}'.count = 55\n'd:{id}'.count = 2100";
    let folder = project(&[("keylint.toml", schema), ("stats.json", &statistics.to_string())]);
    let cost = report(folder.path(), &["cost", "--stats", "stats.json"]);
    let counts = ["a:{id}", "b:{id}", "c:{id}", "d:{id}"].map(|it| entry(&cost, it)["count"].as_u64().unwrap());
    assert_eq!(counts, [40, 55, 2000, 2100]);
    let note = keylint(folder.path(), &["cost", "--stats", "stats.json"]).stderr;
    assert!(note.contains("3 key patterns are as measured at 2026-01-01T00:00:00Z"), "{note}");
}

#[test]
fn a_file_that_is_not_statistics_is_neither_read_nor_replaced() {
    let folder = project(&[("newer.json", r#"{"version": 2}"#), ("notes.txt", "keep me")]);
    let causes = [("newer.json", "format version 2"), ("notes.txt", "not a file that"), ("absent.json", "cannot read")];
    for (file, cause) in causes {
        let ran = keylint(folder.path(), &["check", "--stats", file]);
        assert!(ran.code == 2 && ran.stderr.contains(file) && ran.stderr.contains(cause), "{}", ran.stderr);
    }
    let url = format!("unix://{}/no-socket", folder.path().display());
    let ran = keylint(folder.path(), &["verify", "--url", &url, "--save", "notes.txt"]);
    assert!(ran.code == 2 && ran.stderr.contains("will not replace notes.txt"), "{}", ran.stderr);
    assert_eq!(fs::read_to_string(folder.path().join("notes.txt")).unwrap(), "keep me");
}
