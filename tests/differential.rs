//! Runs programs with the real clients, and holds the keys that they leave against those that keylint infers.

mod common;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use common::{Server, report, repository};
use redis::{Commands, Connection};
use regex::Regex;
use serde_json::Value;

/// How much of a TTL may run out before it is read. Every TTL in the programs is longer.
const SLACK_MS: i64 = 90_000;

#[test]
#[ignore = "needs redis-server and the Python clients"]
fn redis_py() {
    check_python("redis-py");
}

#[test]
#[ignore = "needs redis-server and the Python clients"]
fn redis_py_asyncio() {
    check_python("redis-py-asyncio");
}

#[test]
#[ignore = "needs redis-server and the Python clients"]
fn valkey_py() {
    check_python("valkey-py");
}

#[test]
#[ignore = "needs redis-server and the Python clients"]
fn coredis() {
    check_python("coredis");
}

#[test]
#[ignore = "needs redis-server and the Python clients"]
fn django_cache() {
    check_python("django");
}

#[test]
#[ignore = "needs redis-server and the Python clients"]
fn flask_caching() {
    check_python("flask");
}

#[test]
#[ignore = "needs redis-server and the Python clients"]
fn glide() {
    // GLIDE cannot connect to a Unix socket.
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port().to_string();
    let server = Server::start(&["--bind", "127.0.0.1", "--port", &port]);
    run(python().env("PORT", port), "glide", &server);
    compare("glide", &server);
}

#[test]
#[ignore = "needs redis-server, and builds the Rust clients"]
fn redis_rs_and_fred() {
    let server = Server::start(&[]);
    for program in ["with_redis", "with_fred"] {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["run", "--quiet", "--locked", "--bin", program, "--target-dir"]);
        run(cargo.arg(Path::new(env!("CARGO_TARGET_TMPDIR")).join("differential")), "rust", &server);
    }
    compare("rust", &server);
}

fn check_python(fixture: &str) {
    let server = Server::start(&[]);
    run(&mut python(), fixture, &server);
    compare(fixture, &server);
}

fn python() -> Command {
    let mut python = Command::new("python3");
    python.args(["-B", "main.py"]);
    python
}

/// The ids come from the environment, so that inference cannot know them.
fn run(program: &mut Command, fixture: &str, server: &Server) {
    program.current_dir(repository("fixtures/differential").join(fixture));
    let output = program.env("SOCKET", server.socket()).env("IDS", "u17 x4").output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

fn compare(fixture: &str, server: &Server) {
    let inferred = report(&repository("fixtures/differential").join(fixture), &["keys"]);
    let patterns = inferred["keys"].as_array().unwrap();
    let connection = &mut server.connect();
    let names: BTreeSet<String> = connection.keys("*").unwrap();
    assert!(!names.is_empty());

    let mut faults = Vec::new();
    let mut unused: BTreeSet<_> = patterns.iter().map(|key| text(&key["pattern"])).collect();
    for name in &names {
        let matching: Vec<_> = patterns.iter().filter(|key| matches(&key["pattern"], name)).collect();
        let [key] = matching[..] else {
            faults.push(format!("{name} matches {} patterns", matching.len()));
            continue;
        };
        unused.remove(text(&key["pattern"]));
        faults.extend(differences(connection, name, key).iter().map(|fault| format!("{name}: {fault}")));
    }
    faults.extend(unused.iter().map(|pattern| format!("no key matches {pattern}")));
    faults.extend(inferred["unresolved"].as_array().unwrap().iter().map(|site| format!("unresolved: {site}")));
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

fn differences(connection: &mut Connection, name: &str, key: &Value) -> Vec<String> {
    let mut faults = Vec::new();
    let data_type: String = connection.key_type(name).unwrap();
    if key["type"] != data_type {
        faults.push(format!("is a {data_type}, not {}", key["type"]));
    }

    let left: i64 = connection.pttl(name).unwrap();
    let is_lifetime_right = match key["ttl_ms"].as_i64() {
        Some(millis) => key["ttl"] == "always" && (millis - SLACK_MS..=millis).contains(&left),
        None => key["ttl"] == "never" && left == -1,
    };
    if !is_lifetime_right {
        faults.push(format!("has PTTL {left}, not {} {}", key["ttl"], key["ttl_ms"]));
    }

    let real = fields(connection, name, &data_type);
    let inferred: Vec<_> = key["fields"].as_array().unwrap().iter().map(|field| &field["name"]).collect();
    let is_covered = real.iter().all(|field| inferred.iter().any(|pattern| matches(pattern, field)));
    if !is_covered || !inferred.iter().all(|pattern| real.iter().any(|field| matches(pattern, field))) {
        faults.push(format!("has the fields {real:?}, not {inferred:?}"));
    }
    faults
}

fn fields(connection: &mut Connection, name: &str, data_type: &str) -> Vec<String> {
    match data_type {
        "hash" => connection.hkeys(name).unwrap(),
        "stream" => {
            let entries: Vec<((String, BTreeMap<String, String>),)> =
                redis::cmd("XRANGE").arg(name).arg("-").arg("+").query(connection).unwrap();
            entries.into_iter().flat_map(|((_, fields),)| fields.into_keys()).collect()
        }
        _ => Vec::new(),
    }
}

/// No id has a colon, so a placeholder that would have to cover one has swallowed fixed text.
fn matches(pattern: &Value, name: &str) -> bool {
    static BRACES: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\{\{|\}\}|\{[^{}]*\}|[^{}]+").unwrap());
    let pieces = BRACES.find_iter(text(pattern)).map(|piece| match piece.as_str() {
        doubled @ ("{{" | "}}") => regex::escape(&doubled[1..]),
        placeholder if placeholder.starts_with('{') => "[^:]+".to_owned(),
        fixed => regex::escape(fixed),
    });
    Regex::new(&format!("^{}$", pieces.collect::<String>())).unwrap().is_match(name)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}
