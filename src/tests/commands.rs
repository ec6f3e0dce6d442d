//! Holds the table of commands against whichever `redis-server` is on PATH.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use redis::{Connection, FromRedisValue, RedisResult, Value, from_redis_value_ref};

use crate::analysis::Options;
use crate::analysis::analyse;
use crate::base::testing::server::Server;
use crate::redis::commands::{Command, DataType, Effect, Flags, all, find};
use crate::trace::Access;

/// The server sends these to itself, or their "keys" are channels and cursors.
const NOT_FOR_DATA: &str = "PFDEBUG RESTORE-ASKING XIDMPRECORD SPUBLISH SSUBSCRIBE SUNSUBSCRIBE CLUSTERSCAN";

struct Sample {
    command: &'static Command,
    line: String,
    fill: &'static str,
}

#[derive(Debug, PartialEq)]
enum Fate {
    Gone,
    Cleared,
    Kept,
    TakenFromSource,
    Set,
}

#[test]
fn every_core_command_has_a_sample() {
    let sampled: BTreeSet<_> = samples().iter().map(|sample| sample.command.name).collect();
    assert_eq!(sampled, core_commands().map(|command| command.name).collect());
}

#[test]
#[ignore = "needs redis-server"]
fn the_table_has_every_keyed_core_command() {
    let server = Server::start(&[]);
    let keyed: Vec<_> = listed(&mut server.connect()).into_iter().filter(|(_, is_keyed)| *is_keyed).collect();
    assert!(keyed.len() > 150, "{keyed:?}");
    let missing: Vec<_> = keyed
        .iter()
        .filter(|(name, _)| find(name).is_none() && !NOT_FOR_DATA.split(' ').any(|it| it == name))
        .collect();
    assert!(missing.is_empty(), "{missing:?}");
}

#[test]
#[ignore = "needs redis-server"]
fn keys_are_bound_where_the_server_finds_them() {
    let server = Server::start(&[]);
    let connection = &mut server.connect();
    for sample in supported_samples(connection).iter().filter(|it| it.command.effect != Effect::Glob) {
        let real: BTreeSet<String> = ask(connection, &format!("COMMAND GETKEYS {}", sample.line));
        assert_eq!(sample.accesses().into_keys().collect::<BTreeSet<_>>(), real, "{}", sample.line);
    }
}

#[test]
#[ignore = "needs redis-server"]
fn effects_say_what_happens_to_a_ttl() {
    let server = Server::start(&[]);
    let connection = &mut server.connect();
    let deadline_of = |key: &str| if key == "one" { 4_000_000_001_i64 } else { 4_000_000_002 };
    for sample in runnable_samples(connection) {
        let accesses = sample.accesses();
        // RENAMENX does nothing if its target exists.
        let is_filled = |access: &Access| access.effect != Effect::Receive || !access.call.flags.contains(Flags::NX);
        let filled = || accesses.iter().filter(|(_, access)| is_filled(access)).map(|(key, _)| key);
        sample.prepare(connection, filled());
        filled().for_each(|key| ask(connection, &format!("EXPIREAT {key} {}", deadline_of(key))));
        sample.run(connection).unwrap_or_else(|error| panic!("{}: {error}", sample.line));
        for (key, access) in &accesses {
            let real = match ask(connection, &format!("EXPIRETIME {key}")) {
                -2 => Fate::Gone,
                -1 => Fate::Cleared,
                deadline if deadline == deadline_of(key) => Fate::Kept,
                deadline if deadline == deadline_of("one") => Fate::TakenFromSource,
                _ => Fate::Set,
            };
            assert_eq!(predicted_fate(access), real, "{key} in {}", sample.line);
        }
    }
}

#[test]
#[ignore = "needs redis-server"]
fn effects_say_whether_a_key_is_created_and_of_what_type() {
    let server = Server::start(&[]);
    let connection = &mut server.connect();
    for sample in runnable_samples(connection) {
        let accesses = sample.accesses();
        for (key, access) in &accesses {
            // MSETNX writes nothing if any of its keys exists.
            sample.prepare(connection, accesses.keys().filter(|it| *it != key && sample.command.name != "MSETNX"));
            let reply = sample.run(connection);
            let real: String = ask(connection, &format!("TYPE {key}"));
            assert_eq!(access.creates(), real != "none", "{key} in {}: {reply:?}", sample.line);
            if let Some(data_type) = sample.command.data_type.filter(|_| access.creates()) {
                assert_eq!(data_type.name(), real, "{key} in {}", sample.line);
            }
        }
    }
}

#[test]
#[ignore = "needs redis-server"]
fn versions_are_those_that_the_server_documents() {
    let server = Server::start(&[]);
    let connection = &mut server.connect();
    let info: redis::InfoDict = ask(connection, "INFO server");
    // Valkey reports the Redis version that it forked from, and numbers later commands in its own way.
    let running = version(&info.get::<String>("redis_version").unwrap());
    let docs: HashMap<String, HashMap<String, Value>> = ask(connection, "COMMAND DOCS");
    for command in core_commands() {
        let documented = docs.get(&command.name.to_lowercase()).map(|doc| version(&read::<String>(&doc["since"])));
        match documented.filter(|&since| since <= running) {
            Some(since) => assert_eq!(command.since, if since <= (6, 2) { (0, 0) } else { since }, "{}", command.name),
            None => assert!(command.since > running, "{} is not in {running:?}", command.name),
        }
    }
}

fn predicted_fate(access: &Access) -> Fate {
    let flags = access.call.flags;
    match access.effect {
        _ if access.key_ttl().is_some() => Fate::Set,
        _ if flags.contains(Flags::PERSIST) => Fate::Cleared,
        Effect::Replace if !flags.contains(Flags::KEEPTTL) => Fate::Cleared,
        Effect::Persist => Fate::Cleared,
        Effect::Delete => Fate::Gone,
        Effect::Receive => Fate::TakenFromSource,
        _ => Fate::Kept,
    }
}

impl Sample {
    /// What keylint makes of the line in a transcript.
    fn accesses(&self) -> BTreeMap<String, Access> {
        let keyspace = analyse(&[("sample.redis", &self.line)], &Options::default()).keyspace;
        let accesses = keyspace.keys.iter().flat_map(|key| &key.uses).chain(&keyspace.unresolved);
        let by_key: BTreeMap<_, _> = accesses.map(|access| (access.key.to_string(), Access::clone(access))).collect();
        assert!(!by_key.is_empty(), "{}", self.line);
        by_key
    }

    fn prepare<'k>(&self, connection: &mut Connection, keys: impl Iterator<Item = &'k String>) {
        ask::<()>(connection, "FLUSHALL");
        keys.for_each(|key| self.fill.replace("KEY", key).split(';').for_each(|line| ask(connection, line)));
    }

    fn run(&self, connection: &mut Connection) -> RedisResult<Value> {
        ask::<()>(connection, "SET dumped 1");
        let payload: Vec<u8> = ask(connection, "DUMP dumped");
        let words = self.line.split(' ').map(|word| if word == "payload" { &payload } else { word.as_bytes() });
        redis::Cmd::new().arg(words.collect::<Vec<_>>()).query(connection)
    }
}

fn samples() -> Vec<Sample> {
    let mut samples = Vec::new();
    let mut fill = "";
    for line in include_str!("../../fixtures/commands/samples.txt").lines().filter(|line| !line.starts_with('#')) {
        if let Some(heading) = line.strip_prefix('[') {
            fill = heading.trim_end_matches(']');
        } else if let Some((names, arguments)) = line.split_once(": ") {
            let sample = |name| Sample { command: find(name).unwrap(), line: format!("{name} {arguments}"), fill };
            samples.extend(names.split(' ').map(sample));
        }
    }
    samples
}

fn supported_samples(connection: &mut Connection) -> Vec<Sample> {
    let listed = listed(connection);
    let supported: Vec<_> = samples().into_iter().filter(|it| listed.contains_key(it.command.name)).collect();
    assert!(supported.len() > 150);
    supported
}

/// MIGRATE needs a second server, and globs and scripts have no effect of their own.
fn runnable_samples(connection: &mut Connection) -> Vec<Sample> {
    let mut samples = supported_samples(connection);
    samples.retain(|it| it.command.name != "MIGRATE" && !matches!(it.command.effect, Effect::Glob | Effect::Script));
    samples
}

fn core_commands() -> impl Iterator<Item = &'static Command> {
    all().iter().filter(|command| {
        command.data_type != Some(DataType::Json)
            && command.module_type != Some("vectorset")
            && !command.name.contains('.')
    })
}

/// The server's commands but for those of modules, each with whether it or a subcommand takes keys.
fn listed(connection: &mut Connection) -> BTreeMap<String, bool> {
    const NAME: usize = 0;
    const FLAGS: usize = 2;
    const KEY_SPECS: usize = 8;
    const SUBCOMMANDS: usize = 9;
    fn is_keyed(entry: &Value) -> bool {
        let part = |position: usize| entry.as_sequence().unwrap()[position].as_sequence().unwrap();
        !part(KEY_SPECS).is_empty() || part(SUBCOMMANDS).iter().any(is_keyed)
    }
    let entries: Value = ask(connection, "COMMAND");
    let described = entries.as_sequence().unwrap().iter().filter_map(|entry| {
        let parts = entry.as_sequence().unwrap();
        let is_core = !read::<Vec<String>>(&parts[FLAGS]).iter().any(|flag| flag == "module");
        is_core.then(|| (read::<String>(&parts[NAME]).to_uppercase(), is_keyed(entry)))
    });
    described.collect()
}

fn ask<T: FromRedisValue>(connection: &mut Connection, line: &str) -> T {
    let words: Vec<_> = line.split_whitespace().collect();
    redis::Cmd::new().arg(words).query(connection).unwrap_or_else(|error| panic!("{line}: {error}"))
}

fn read<T: FromRedisValue>(value: &Value) -> T {
    from_redis_value_ref(value).unwrap()
}

fn version(text: &str) -> (u8, u8) {
    let mut numbers = text.split('.').map(|number| number.parse().unwrap());
    (numbers.next().unwrap(), numbers.next().unwrap())
}
