//! Holds `keylint cost` against a real server: its shapes are loaded as they are, and after the advised changes.

mod common;

use std::collections::HashMap;
use std::path::Path;
use std::time::Duration;

use common::{Server, report, repository};
use redis::{Connection, Pipeline, cmd};
use serde_json::Value;

const TOLERANCE: f64 = 0.02;
const DAY_SECONDS: u64 = 86_400;
const UNIX_TIME: u64 = 1_700_000_000;
/// The model takes collections to be written in bulk.
const ELEMENTS_PER_COMMAND: usize = 100;
const COMMANDS_PER_ROUND_TRIP: usize = 200;
const ALPHABET: &[u8] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ!#$%&()*/:;<";

#[test]
#[ignore = "needs redis-server"]
fn the_demo_costs_what_a_server_uses_before_and_after_the_changes() {
    assert_agrees_with_a_server(&repository("fixtures/demo"));
}

#[test]
#[ignore = "needs redis-server"]
fn every_kind_of_change_saves_what_a_server_saves() {
    assert_agrees_with_a_server(&repository("fixtures/cost"));
}

#[expect(clippy::print_stdout, reason = "docs/cost.md quotes these figures")]
fn assert_agrees_with_a_server(project: &Path) {
    let cost = report(project, &["cost", "--server", &installed_server()]);
    let stores = cost["stores"].as_array().unwrap();
    assert!(
        stores.iter().any(|store| number(&store["after"]["bytes"]) < number(&store["bytes"])),
        "no change is advised"
    );
    for store in stores {
        let now: Vec<_> = cost["keys"].as_array().unwrap().iter().filter(|key| key["store"] == store["name"]).collect();
        let after: Vec<_> = store["after"]["keys"].as_array().unwrap().iter().collect();
        for (when, state, keys) in [("before", store, now), ("after", &store["after"], after)] {
            let (predicted, used) = (number(&state["bytes"]), memory_for(&keys, &state["settings"]));
            let error = predicted as f64 / used as f64 - 1.0;
            println!("{} {when}: predicted {predicted}, used {used}, {:+.2}%", store["name"], error * 100.0);
            assert!(error.abs() <= TOLERANCE);
        }
    }
}

fn installed_server() -> String {
    let server = Server::start(&[]);
    let mut connection = server.connect();
    let info = info(&mut connection);
    let product = if info.contains_key("valkey_version") { "valkey" } else { "redis" };
    let (series, _) = info[&format!("{product}_version")].rsplit_once('.').unwrap();
    let allocator: String = cmd("MEMORY").arg("MALLOC-STATS").query(&mut connection).unwrap();
    format!("{product}-{series}{}", if allocator.contains("Quantum size: 16") { "-debian" } else { "" })
}

fn memory_for(keys: &[&Value], settings: &Value) -> u64 {
    let server = Server::start(&["--hz", "100", "--slowlog-log-slower-than", "-1"]);
    let mut connection = server.connect();
    for (name, value) in settings.as_object().unwrap() {
        cmd("CONFIG").arg("SET").arg(name).arg(number(value)).exec(&mut connection).unwrap();
    }
    // Its histograms take memory for each command used. Redis 6.2 has no such setting.
    let _ = cmd("CONFIG").arg(&["SET", "latency-tracking", "no"]).exec(&mut connection);
    let empty = settled_memory(&mut connection);
    let mut loader = Loader { connection: server.connect(), pipeline: redis::pipe(), keys: 0 };
    keys.iter().for_each(|key| loader.load(&key["shape"]));
    loader.flush();
    assert_eq!(cmd("DBSIZE").query::<u64>(&mut connection).unwrap(), loader.keys, "generated names collide");
    loader.finish_rehashing();
    settled_memory(&mut connection) - empty
}

struct Loader {
    connection: Connection,
    pipeline: Pipeline,
    keys: u64,
}

impl Loader {
    fn load(&mut self, shape: &Value) {
        let (writes, look_up) = commands_for(shape);
        let (key_bytes, expires) = (number(&shape["key_bytes"]), shape["expires"] == true);
        for _ in 0..number(&shape["count"]) {
            let key = text(self.keys, key_bytes);
            self.keys += 1;
            for (command, arguments) in writes.iter().chain(&look_up) {
                self.pipeline.cmd(command).arg(&key).arg(arguments).ignore();
            }
            if expires {
                self.pipeline.cmd("EXPIRE").arg(&key).arg(DAY_SECONDS).ignore();
            }
            if self.pipeline.len() >= COMMANDS_PER_ROUND_TRIP {
                self.flush();
            }
        }
    }

    fn flush(&mut self) {
        if !self.pipeline.is_empty() {
            self.pipeline.exec(&mut self.connection).unwrap();
            self.pipeline.clear();
        }
    }

    /// Each look-up moves a slot of the keyspace and expiry tables, and a table in mid-move is held twice.
    fn finish_rehashing(mut self) {
        for _ in 0..self.keys.div_ceil(1000) {
            cmd("EXISTS").arg(&["?"; 1000][..]).exec(&mut self.connection).unwrap();
        }
    }
}

type Command = (&'static str, Vec<String>);

/// The writes that fill one key, and the reads that finish the rehashing inside it.
fn commands_for(shape: &Value) -> (Vec<Command>, Vec<Command>) {
    let members = || (0..number(&shape["elements"])).map(|index| (index, item(&shape["value"], index)));
    let mut fields = Vec::new();
    for field in shape["fields"].as_array().unwrap() {
        for index in 0..number(&field["count"]) {
            let serial = if field["name"]["format"] == "int" { index } else { fields.len() as u64 };
            fields.push(vec![item(&field["name"], serial), item(&field["value"], index)]);
        }
    }
    let (write, look_up, elements): (_, _, Vec<Vec<String>>) = match shape["type"].as_str().unwrap() {
        "string" => ("SET", None, vec![vec![item(&shape["value"], 0)]]),
        "hash" => ("HSET", Some("HMGET"), fields),
        "list" => ("RPUSH", None, members().map(|(_, member)| vec![member]).collect()),
        "set" => ("SADD", Some("SMISMEMBER"), members().map(|(_, member)| vec![member]).collect()),
        "zset" => ("ZADD", Some("ZMSCORE"), members().map(|(at, it)| vec![(UNIX_TIME + at).to_string(), it]).collect()),
        "stream" => {
            let entry = |index| [vec![format!("{}-0", (UNIX_TIME + index) * 1000)], fields.concat()].concat();
            return ((0..number(&shape["elements"])).map(|index| ("XADD", entry(index))).collect(), Vec::new());
        }
        other => panic!("a plain server has no {other} type"),
    };
    let batches = || elements.chunks(ELEMENTS_PER_COMMAND);
    let reads = look_up.into_iter().flat_map(|read| batches().map(move |it| (read, vec!["?".to_owned(); it.len()])));
    (batches().map(|batch| (write, batch.concat())).collect(), reads.collect())
}

/// Integers count up from the smallest of their length.
fn item(size: &Value, serial: u64) -> String {
    let bytes = number(&size["bytes"]);
    if size["format"] != "int" {
        return text(serial, bytes);
    }
    let smallest = 10_u64.pow(bytes as u32 - 1);
    ((smallest + serial) % (smallest * 10)).to_string()
}

fn text(mut serial: u64, bytes: u64) -> String {
    let next_letter = |_| {
        let letter = ALPHABET[serial as usize % ALPHABET.len()];
        serial /= ALPHABET.len() as u64;
        char::from(letter)
    };
    (0..bytes).map(next_letter).collect()
}

fn settled_memory(connection: &mut Connection) -> u64 {
    let mut readings = Vec::new();
    while !matches!(readings[..], [.., a, b, c, d] if [a, b, c] == [d; 3]) {
        assert!(readings.len() < 600, "used_memory does not settle");
        std::thread::sleep(Duration::from_millis(100));
        readings.push(info(connection)["used_memory"].parse::<u64>().unwrap());
    }
    readings[readings.len() - 1]
}

fn info(connection: &mut Connection) -> HashMap<String, String> {
    let text: String = cmd("INFO").query(connection).unwrap();
    text.lines().filter_map(|line| line.split_once(':')).map(|(name, value)| (name.into(), value.into())).collect()
}

fn number(value: &Value) -> u64 {
    value.as_u64().unwrap()
}
