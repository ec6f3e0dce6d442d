//! How close a sample comes to the truth. `--nocapture` shows the figures, which `docs/live.md` quotes.

use redis::InfoDict;
use serde_json::Value;

use crate::common::{Server, repository};
use crate::servers::{OTHER_SERVERS, QUIET, cluster, entry, error, fill, run, settled_memory, verify};

const READER: &str = "ACL SETUSER reader on >sesame ~* +@all -@write -@admin -@scripting";
const KEYS: f64 = 200_000.0;
const SESSIONS: u64 = 50_000;
const EXPIRE_HALF_THE_SESSIONS: &str = "if n % 2 > 0 then call('EXPIRE', 'session:' .. redis.sha1hex(n), 86400) end";
/// Each pattern, its count, and the Lua that writes key `n`. No code names the last.
///
/// The server's hash seed picks the sample, so the sizes keep chance out. A quarter of 10,000 draws has a standard
/// error of 1.7%, which puts the 10% bar nearly six away; so is the 15% bar for the eighth that has no TTL.
const SHOP: [(&str, u64, &str); 4] = [
    ("session:{token}", SESSIONS, "call('SET', 'session:' .. redis.sha1hex(n), string.rep('s', 100 + n % 200))"),
    ("user:{uid}", 50_000, "call('HSET', 'user:' .. n, 'name', string.rep('n', 10 + n % 30), 'city', 'Valparaiso')"),
    ("inbox:{uid}", 50_000, "for _ = 0, n % 5 do call('RPUSH', 'inbox:' .. n, string.rep('m', 40)) end"),
    ("tmp:{id}", 50_000, "call('SET', 'tmp:' .. n, n % 100)"),
];

#[test]
#[ignore = "needs redis-server"]
fn a_read_only_user_gets_each_pattern_within_a_tenth_on_a_server_and_on_a_cluster() {
    let server = Server::start(&QUIET);
    let alone = SHOP.map(|(_, count, body)| true_bytes(&server, count, body));
    // The sessions are the first pattern, and the only one with TTLs.
    let truths = |extra_per_key: f64, ttl_bytes: f64| {
        let mut truths: [f64; 4] = std::array::from_fn(|at| alone[at] + extra_per_key * SHOP[at].1 as f64);
        truths[0] += ttl_bytes;
        truths
    };
    let used = fill_shop(std::slice::from_ref(&server), 1);
    let report = verify_shop(&format!("{}?user=reader&pass=sesame", server.url()), &[]);
    assert_within_a_tenth("server", &report, truths(0.0, used.ttls), used.total());
    assert!(error(&entry(&report, "session:{token}")["without_ttl"], 25_000.0).abs() < 15.0);
    assert_eq!(report["unexplained"].as_array().unwrap().len(), 1);
    assert_eq!(report["missing"][0]["command"], "CONFIG GET");

    let (nodes, port) = cluster("redis-server");
    let used_by_cluster = fill_shop(&nodes, 1);
    let clustered = verify_shop(&format!("redis://reader:sesame@127.0.0.1:{port}"), &[]);
    assert_eq!(clustered["primaries"], 3);
    // A cluster really spends more on each key, to list it under its slot.
    let extra = (used_by_cluster.keys - used.keys) / KEYS;
    println!("a cluster uses {extra:.1} bytes more a key");
    assert_within_a_tenth("cluster", &clustered, truths(extra, used_by_cluster.ttls), used_by_cluster.total());
    let expected = total(&report, "bytes") + used_by_cluster.total() - used.total();
    assert!(error(&total(&clustered, "bytes").into(), expected).abs() <= 10.0);
}

#[test]
#[ignore = "needs several servers"]
fn the_tables_that_a_cluster_keeps_for_each_slot_are_counted() {
    for program in ["redis-7.4.7", "redis-8.8.0", "valkey-server"] {
        let (nodes, port) = cluster(program);
        let used = fill_shop(&nodes, 10).total();
        let report = verify_shop(&format!("redis://127.0.0.1:{port}"), &["--sample", "20000"]);
        let off = error(&total(&report, "bytes").into(), used);
        println!("a cluster of {program}: bytes {off:+.1}% of {used:.0}");
        assert!(off.abs() <= 5.0);
    }
}

#[test]
#[ignore = "needs valkey-server"]
fn keys_that_share_a_hash_tag_share_their_slots_table() {
    let (nodes, port) = cluster("valkey-server");
    let used = growth(&nodes, |node| {
        fill(node, 20_000, "call('SET', 'session:{' .. n % 30 .. '}' .. n, string.rep('s', 60))")
    });
    let report = verify_shop(&format!("redis://127.0.0.1:{port}"), &["--sample", "20000"]);
    let off = error(&entry(&report, "session:{token}")["bytes"], used);
    assert!(off.abs() <= 5.0, "{off}%");
}

/// What the keys add to an empty server, with their share of the full server's table in place of their own table.
fn true_bytes(server: &Server, count: u64, body: &str) -> f64 {
    let table = |keys: u64| (keys.next_power_of_two() * 8) as f64;
    let used = growth(std::slice::from_ref(server), |server| fill(server, count, body));
    run::<()>(server, "FLUSHALL");
    used - table(count) + table(KEYS as u64) * count as f64 / KEYS
}

/// What a change to each node adds to their `used_memory`.
fn growth(nodes: &[Server], change: impl Fn(&Server)) -> f64 {
    let grow = |node| {
        let before = settled_memory(node);
        change(node);
        settled_memory(node) - before
    };
    nodes.iter().map(grow).sum()
}

/// Bytes of `used_memory`. TTLs are measured apart, since a cluster can keep a table of them for each slot.
struct Used {
    keys: f64,
    ttls: f64,
}

impl Used {
    fn total(&self) -> f64 {
        self.keys + self.ttls
    }
}

/// Writes one in `divisor` of the shop's keys, and adds the read-only user.
fn fill_shop(nodes: &[Server], divisor: u64) -> Used {
    nodes.iter().for_each(|node| run::<()>(node, READER));
    Used {
        keys: growth(nodes, |node| SHOP.iter().for_each(|(_, count, body)| fill(node, count / divisor, body))),
        ttls: growth(nodes, |node| fill(node, SESSIONS / divisor, EXPIRE_HALF_THE_SESSIONS)),
    }
}

fn verify_shop(url: &str, options: &[&str]) -> Value {
    verify(&repository("fixtures/live/shop"), url, options)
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
        let used = fill_shop(std::slice::from_ref(&server), 10).total();
        run::<()>(&server, "ACL SETUSER reader -@dangerous");

        let report = verify_shop(&format!("{}?user=reader&pass=sesame", server.url()), &["--sample", "20000"]);
        let off = error(&total(&report, "bytes").into(), used);
        println!("{name}: bytes {off:+.1}% of {used:.0}");
        assert!(off.abs() <= 5.0);
        assert_eq!((report["server"].as_str(), total(&report, "count")), (Some(name), 20_000.0));
        assert_eq!(report["missing"][0]["command"], "INFO");
        assert_eq!(verify_shop(&server.url(), &["--sample", "1"])["server"], name);
    }
}

#[test]
#[ignore = "needs redis-server"]
fn even_an_administrator_is_sent_only_commands_that_return_no_value() {
    let server = Server::start(&[]);
    SHOP.iter().for_each(|(_, _, body)| fill(&server, 20, body));
    fill(&server, 1, "call('SADD', 's', 1) call('ZADD', 'z', 1, 1) call('XADD', 'x', '*', 'a', 1)");
    run::<()>(&server, "CONFIG RESETSTAT");
    verify_shop(&server.url(), &[]);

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
    let report = verify_shop(&server.url(), &["--sample", "50"]);
    let board = entry(&report, "leaderboard");
    assert_eq!((&board["count"], &board["encodings"]["skiplist"]), (&1.into(), &1.into()));
    assert_eq!(board["bytes"], board["biggest"][0]["bytes"]);
    assert_eq!(entry(&report, "tmp:{id}")["count"], 5000);
}
