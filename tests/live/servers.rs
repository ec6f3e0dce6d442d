//! Starts, fills and measures servers.

use std::net::TcpListener;
use std::path::Path;
use std::time::Duration;

use redis::{Connection, FromRedisValue, InfoDict, cmd};
use serde_json::Value;

use crate::common::{Server, report};

/// The program of each server that is modelled apart from Debian's, with its name in keylint.
pub const OTHER_SERVERS: [(&str, &str); 4] = [
    ("redis-6.2.6", "redis-6.2"),
    ("redis-7.4.7", "redis-7.4"),
    ("redis-8.8.0", "redis-8.8"),
    ("valkey-server", "valkey-9.1"),
];
/// Rehashes quickly, and keeps no log in memory.
pub const QUIET: [&str; 4] = ["--hz", "100", "--slowlog-log-slower-than", "-1"];
const SLOTS: u32 = 16_384;

/// Runs a command whose words are separated by spaces.
pub fn run<T: FromRedisValue>(server: &Server, command: &str) -> T {
    let words: Vec<_> = command.split(' ').collect();
    cmd(words[0]).arg(&words[1..]).query(&mut server.connect()).unwrap()
}

/// Runs `body` for `n` from 1 to `count`. There `call` passes over the keys of other nodes.
pub fn fill(server: &Server, count: u64, body: &str) {
    let script = format!("local call = redis.pcall for n = tonumber(ARGV[1]), tonumber(ARGV[2]) do {body} end");
    let mut connection = server.connect();
    for first in (1..=count).step_by(5000) {
        cmd("EVAL").arg(&script).arg(0).arg(first).arg(count.min(first + 4999)).exec(&mut connection).unwrap();
    }
}

pub fn verify(folder: &Path, url: &str, options: &[&str]) -> Value {
    report(folder, &[&["verify", "--url", url, "--rate", "1000000"], options].concat())
}

/// The entry for a pattern in a report's `keys` or `unexplained`.
pub fn entry<'r>(report: &'r Value, pattern: &str) -> &'r Value {
    let mut all = ["keys", "unexplained"].into_iter().filter_map(|list| report[list].as_array()).flatten();
    all.find(|it| it["pattern"] == pattern).unwrap_or_else(|| panic!("no {pattern} in {report:#}"))
}

/// The relative error, in percent.
pub fn error(found: &Value, truth: f64) -> f64 {
    (found.as_f64().unwrap() / truth - 1.0) * 100.0
}

pub fn wait_until(what: &str, mut is_so: impl FnMut() -> bool) {
    let came = (0..6000).any(|_| is_so() || (std::thread::sleep(Duration::from_millis(10)), false).1);
    assert!(came, "gave up waiting until {what}");
}

pub fn free_ports<const N: usize>() -> [String; N] {
    let listeners = [(); N].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    listeners.each_ref().map(|listener| listener.local_addr().unwrap().port().to_string())
}

/// `used_memory` once rehashing has finished.
pub fn settled_memory(server: &Server) -> f64 {
    let mut connection = server.connect();
    // Its histograms take memory for each command used. Redis 6.2 has no such setting.
    let _ = cmd("CONFIG").arg(&["SET", "latency-tracking", "no"]).exec(&mut connection);
    // A table that is being rehashed is held twice, and each look-up moves a slot of it.
    for _ in 0..cmd("DBSIZE").query::<u64>(&mut connection).unwrap().div_ceil(1000) {
        let local: Vec<u8> = cmd("RANDOMKEY").query(&mut connection).unwrap();
        cmd("EXISTS").arg(vec![local; 1000]).exec(&mut connection).unwrap();
    }
    let mut readings = Vec::new();
    wait_until("used_memory settles", || {
        std::thread::sleep(Duration::from_millis(50));
        readings.push(used_memory(&mut connection));
        matches!(readings[..], [.., a, b, c, d] if [a, b, c].iter().all(|it| (it - d).abs() < 50_000.0))
    });
    readings[readings.len() - 1]
}

fn used_memory(connection: &mut Connection) -> f64 {
    cmd("INFO").arg("memory").query::<InfoDict>(connection).unwrap().get("used_memory").unwrap()
}

/// Three primaries on loopback ports, and the port of the first.
pub fn cluster(program: &str) -> (Vec<Server>, String) {
    let ports = free_ports::<6>();
    let start = |pair: &[String]| {
        let network =
            ["--bind", "127.0.0.1", "--port", &pair[0], "--cluster-port", &pair[1], "--cluster-enabled", "yes"];
        Server::start_program(program, &[&QUIET[..], &network].concat())
    };
    let nodes: Vec<_> = ports.chunks(2).map(start).collect();
    for (node, position) in nodes.iter().zip(0..) {
        let (first, last) = (SLOTS * position / 3, SLOTS * (position + 1) / 3 - 1);
        run::<()>(node, &format!("CLUSTER ADDSLOTSRANGE {first} {last}"));
        run::<()>(node, &format!("CLUSTER SET-CONFIG-EPOCH {}", position + 1));
    }
    for pair in ports.chunks(2).skip(1) {
        run::<()>(&nodes[0], &format!("CLUSTER MEET 127.0.0.1 {} {}", pair[0], pair[1]));
    }
    wait_until("the cluster forms", || {
        nodes.iter().all(|node| run::<String>(node, "CLUSTER INFO").contains("cluster_state:ok"))
    });
    (nodes, ports[0].clone())
}

/// Saves a server, and gives the path of its dump.
pub fn saved(server: &Server) -> std::path::PathBuf {
    run::<()>(server, "SAVE");
    server.socket().with_file_name("dump.rdb")
}
