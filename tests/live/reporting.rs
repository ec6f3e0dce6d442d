//! What the report of `verify` says.

use serde_json::{Value, json};

use crate::common::{Server, keylint, project, repository};
use crate::servers::{entry, error, fill, run, verify};

const BINARY_KEY: &str = r#"call('SET', 'session:\27[2J\255\n"', string.rep('s', 5000))"#;

fn small_shop(options: &[&str]) -> Server {
    let server = Server::start(options);
    let body = r"call('SET', 'session:t' .. n, string.rep('s', n * 10)) if n > 10 then call('EXPIRE', 'session:t' .. n, 999) end
                 call('HSET', 'user:' .. n, 'name', string.rep('n', n + 32), 'city', 'Oslo')
                 call('SET', 'tmp:' .. n, 'x')";
    fill(&server, 40, body);
    fill(&server, 1, BINARY_KEY);
    server
}

#[test]
#[ignore = "needs redis-7.4.7"]
fn the_terminal_report_reads_as_recorded() {
    let server = Server::start_program("redis-7.4.7", &["--maxmemory", "1gb", "--maxmemory-policy", "volatile-lru"]);
    fill(
        &server,
        40,
        "call('SET', 'session:t' .. n, string.rep('s', n * 10), 'EX', 999) call('SET', 'tmp:' .. n, 'x')",
    );
    fill(&server, 9, "call('HSET', 'user:' .. n, 'name', string.rep('n', n * 8), 'city', 'Oslo')");
    fill(&server, 1, BINARY_KEY);
    let ran = keylint(&repository("fixtures/live/shop"), &["verify", "--details", "--url", &server.url()]);
    assert_eq!((ran.code, ran.stderr.as_str()), (0, ""));

    let is_about_the_process = |line: &&str| line.starts_with("  memory") || line.starts_with("  fragmentation");
    let (varying, fixed): (Vec<_>, Vec<_>) = ran.stdout.lines().partition(is_about_the_process);
    assert!(varying[0].ends_with("used of 1.1 GB") && varying[1].contains("resident"), "{varying:?}");
    insta::assert_snapshot!(fixed.join("\n"));
}

#[test]
#[ignore = "needs redis-server"]
fn json_holds_each_figure_of_a_pattern() {
    let server = small_shop(&["--maxmemory-policy", "allkeys-lfu"]);
    let report = verify(&repository("fixtures/live/shop"), &server.url(), &[]);
    assert_eq!((&report["version"], &report["sampled"], &report["missing"]), (&json!(1), &json!(121), &json!([])));
    assert_eq!(report["eviction_policy"], "allkeys-lfu");
    assert!(report["memory"]["fragmentation_ratio"].as_f64().unwrap() > 0.0);

    let sessions = entry(&report, "session:{token}");
    assert_eq!((&sessions["count"], &sessions["without_ttl"]), (&json!(41), &json!(11)));
    assert_eq!(sessions["site"], json!({ "path": "shop.py", "line": 7, "role": "written" }));
    assert_eq!(sessions["biggest"][0]["key"], r#"session:\x1b[2J\xff\x0a\""#);
    assert_eq!(entry(&report, "user:{uid}")["encodings"], json!({ "listpack": 32, "hashtable": 8 }));
    assert_eq!(
        (&report["unexplained"][0]["pattern"], &report["unexplained"][0]["count"]),
        (&json!("tmp:{id}"), &json!(40))
    );
    assert_eq!(entry(&report, "hold:{sku}")["count"], 0);
}

#[test]
#[ignore = "needs redis-server"]
fn the_prediction_uses_the_declared_count_and_the_servers_own_limits() {
    let server = Server::start(&["--hash-max-listpack-value", "128"]);
    fill(&server, 900, "call('HSET', 'page:' .. 1000 + n, 'body', string.rep('b', 100))");
    let schema = "placeholders.id.bytes = 4\nkeys.'page:{id}' = { count = 1800, fields.body = 100 }";
    let report = verify(project(&[("keylint.toml", schema)]).path(), &server.url(), &[]);
    let page = entry(&report, "page:{id}");
    assert_eq!((&page["predicted_encoding"], &page["predicted_count"]), (&json!("listpack"), &json!(1800)));
    assert!(error(&page["predicted_bytes"], 2.0 * page["bytes"].as_f64().unwrap()).abs() < 1.0);
}

#[test]
#[ignore = "needs redis-server"]
fn a_denied_command_is_named_and_the_rest_is_reported() {
    let (server, shop) = (small_shop(&[]), repository("fixtures/live/shop"));
    run::<()>(&server, "ACL SETUSER guest on nopass ~* +@all -config -memory");
    let url = format!("{}?user=guest", server.url());
    let report = verify(&shop, &url, &[]);
    let sessions = entry(&report, "session:{token}");
    assert_eq!(
        (&sessions["count"], &sessions["without_ttl"], &sessions["bytes"]),
        (&json!(41), &json!(11), &Value::Null)
    );
    assert_eq!(report["eviction_policy"], "noeviction");
    let text = keylint(&shop, &["verify", "--url", &url]).stdout;
    assert!(text.contains("CONFIG GET was refused. Missing: the encoding limits"), "{text}");
    assert!(text.contains("MEMORY USAGE was refused. Missing: measured bytes"), "{text}");

    run::<()>(&server, "ACL SETUSER tenant on nopass ~user:* +@all");
    let report = verify(&shop, &format!("{}?user=tenant", server.url()), &[]);
    assert!(entry(&report, "user:{uid}")["bytes"].is_u64() && entry(&report, "tmp:{id}")["bytes"].is_null());
    assert_eq!((&entry(&report, "tmp:{id}")["count"], &report["missing"][0]["partial"]), (&json!(40), &json!(true)));
}

#[test]
#[ignore = "needs redis-server"]
fn an_empty_server_and_an_empty_project_are_no_error() {
    let report = verify(project(&[]).path(), &Server::start(&[]).url(), &[]);
    assert_eq!((&report["sampled"], &report["keys"], &report["unexplained"]), (&json!(0), &json!([]), &json!([])));
}
