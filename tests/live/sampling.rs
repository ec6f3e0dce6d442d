//! How close a sample comes to the truth. `--nocapture` shows the figures, which `docs/live.md` quotes.

use redis::InfoDict;
use serde_json::Value;

use crate::common::{Server, repository};
use crate::servers::{OTHER_SERVERS, QUIET, cluster, entry, error, fill, run, settled_memory, verify};

const READER: &str = "ACL SETUSER reader on >sesame ~* +@all -@write -@admin -@scripting";
const KEYS: f64 = 200_000.0;
/// Each pattern, its count, and the Lua that writes key `n`. No code names the last.
///
/// The server's hash seed picks the sample, so the sizes keep chance out. A quarter of 10,000 draws has a standard
/// error of 1.7%, which puts the 10% bar nearly six away; so is the 15% bar for the eighth that has no TTL.
const SHOP: [(&str, u64, &str); 4] = [
    (
        "session:{token}",
        50_000,
        "local key = 'session:' .. redis.sha1hex(n) call('SET', key, string.rep('s', 100 + n % 200))
         if n % 2 > 0 then call('EXPIRE', key, 86400) end",
    ),
    ("user:{uid}", 50_000, "call('HSET', 'user:' .. n, 'name', string.rep('n', 10 + n % 30), 'city', 'Valparaiso')"),
    ("inbox:{uid}", 50_000, "for _ = 0, n % 5 do call('RPUSH', 'inbox:' .. n, string.rep('m', 40)) end"),
    ("tmp:{id}", 50_000, "call('SET', 'tmp:' .. n, n % 100)"),
];

#[test]
#[ignore = "needs redis-server"]
fn a_read_only_user_gets_each_pattern_within_a_tenth_on_a_server_and_on_a_cluster() {
    let server = Server::start(&QUIET);
    let truths = SHOP.map(|(_, count, body)| true_bytes(&server, count, body));
    let (report, bytes) =
        fill_and_verify(std::slice::from_ref(&server), &format!("{}?user=reader&pass=sesame", server.url()));
    assert_within_a_tenth("server", &report, truths, bytes);
    assert!(error(&entry(&report, "session:{token}")["without_ttl"], 25_000.0).abs() < 15.0);
    assert_eq!(report["unexplained"].as_array().unwrap().len(), 1);
    assert_eq!(report["missing"][0]["command"], "CONFIG GET");

    let (nodes, port) = cluster();
    let (clustered, clustered_bytes) = fill_and_verify(&nodes, &format!("redis://reader:sesame@127.0.0.1:{port}"));
    assert_eq!(clustered["primaries"], 3);
    // A cluster really spends more on each key, to list it under its slot.
    let extra = (clustered_bytes - bytes) / KEYS;
    println!("a cluster uses {extra:.1} bytes more a key");
    let truths = std::array::from_fn(|at| truths[at] + extra * SHOP[at].1 as f64);
    assert_within_a_tenth("cluster", &clustered, truths, clustered_bytes);
    assert!(error(&total(&clustered, "bytes").into(), total(&report, "bytes") + extra * KEYS).abs() <= 10.0);
}

/// What the keys add to an empty server, with their share of the full server's table in place of their own table.
fn true_bytes(server: &Server, count: u64, body: &str) -> f64 {
    let table = |keys: u64| (keys.next_power_of_two() * 8) as f64;
    let empty = settled_memory(server);
    fill(server, count, body);
    let used = settled_memory(server) - empty;
    run::<()>(server, "FLUSHALL");
    used - table(count) + table(KEYS as u64) * count as f64 / KEYS
}

/// The report, and the bytes that all the keys take.
fn fill_and_verify(nodes: &[Server], url: &str) -> (Value, f64) {
    let mut bytes = 0.0;
    for node in nodes {
        let empty = settled_memory(node);
        SHOP.iter().for_each(|(_, count, body)| fill(node, *count, body));
        bytes += settled_memory(node) - empty;
        run::<()>(node, READER);
    }
    (verify(&repository("fixtures/live/shop"), url, &[]), bytes)
}

#[expect(clippy::print_stdout, reason = "docs/live.md quotes these figures")]
fn assert_within_a_tenth(name: &str, report: &Value, truths: [f64; 4], total_bytes: f64) {
    assert_eq!((&report["sampled"], &report["total_keys"]), (&10_000.into(), &200_000.into()));
    for ((pattern, count, _), bytes) in SHOP.into_iter().zip(truths) {
        let found = entry(report, pattern);
        let errors = [error(&found["count"], count as f64), error(&found["bytes"], bytes)];
        println!("{name}, {pattern}: count {:+.1}%, bytes {:+.1}% of {bytes:.0}", errors[0], errors[1]);
        assert!(errors.iter().all(|error| error.abs() <= 10.0));
    }
    let whole = error(&total(report, "bytes").into(), total_bytes);
    println!("{name}, all: {} keys, bytes {whole:+.1}% of {total_bytes:.0}", total(report, "count"));
    assert!(whole.abs() <= 5.0 && (total(report, "count") - KEYS).abs() <= 4.0);
}

fn total(report: &Value, figure: &str) -> f64 {
    SHOP.iter().map(|(pattern, ..)| entry(report, pattern)[figure].as_f64().unwrap()).sum()
}

#[test]
#[ignore = "needs several servers"]
fn every_modelled_server_is_recognised_and_measured_without_info_too() {
    for (program, name) in OTHER_SERVERS {
        let server = Server::start_program(program, &QUIET);
        let empty = settled_memory(&server);
        SHOP.iter().for_each(|(_, count, body)| fill(&server, count / 10, body));
        let used = settled_memory(&server) - empty;
        run::<()>(&server, &format!("{READER} -@dangerous"));

        let shop = repository("fixtures/live/shop");
        let report = verify(&shop, &format!("{}?user=reader&pass=sesame", server.url()), &["--sample", "20000"]);
        let off = error(&total(&report, "bytes").into(), used);
        println!("{name}: bytes {off:+.1}% of {used:.0}");
        assert!(off.abs() <= 5.0);
        assert_eq!((report["server"].as_str(), total(&report, "count")), (Some(name), 20_000.0));
        assert_eq!(report["missing"][0]["command"], "INFO");
        assert_eq!(verify(&shop, &server.url(), &["--sample", "1"])["server"], name);
    }
}

#[test]
#[ignore = "needs redis-server"]
fn even_an_administrator_is_sent_only_commands_that_return_no_value() {
    let server = Server::start(&[]);
    SHOP.iter().for_each(|(_, _, body)| fill(&server, 20, body));
    fill(&server, 1, "call('SADD', 's', 1) call('ZADD', 'z', 1, 1) call('XADD', 'x', '*', 'a', 1)");
    run::<()>(&server, "CONFIG RESETSTAT");
    verify(&repository("fixtures/live/shop"), &server.url(), &[]);

    let statistics: InfoDict = run(&server, "INFO commandstats");
    let sent = statistics.keys().map(|name| name.trim_start_matches("cmdstat_"));
    let mut sent: Vec<_> = sent.filter(|name| *name != "config|resetstat" && !name.starts_with("client|")).collect();
    sent.retain(|name| *name != "memory|malloc-stats");
    sent.sort_unstable();
    let expected =
        "config|get dbsize hlen hstrlen info llen memory|usage object|encoding pttl scan scard strlen type xlen zcard";
    assert_eq!(sent.join(" "), expected);
}

#[test]
#[ignore = "needs redis-server"]
fn a_key_with_a_fixed_name_is_neither_missed_nor_multiplied() {
    let server = Server::start(&[]);
    fill(&server, 5000, "call('SET', 'tmp:' .. n, n) call('ZADD', 'leaderboard', n, 'player' .. n)");
    let report = verify(&repository("fixtures/live/shop"), &server.url(), &["--sample", "50"]);
    let board = entry(&report, "leaderboard");
    assert_eq!((&board["count"], &board["encodings"]["skiplist"]), (&1.into(), &1.into()));
    assert_eq!(board["bytes"], board["biggest"][0]["bytes"]);
    assert_eq!(entry(&report, "tmp:{id}")["count"], 5000);
}
