//! Migrations beside other writers, beside durable keys, and on a server that is full or wrong.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use redis::Commands;

use crate::common::{Server, keylint, project, repository};
use crate::script::{Script, assert_says};
use crate::servers::{OTHER_SERVERS, fill, run};

#[test]
#[ignore = "needs redis-server and redis-py"]
fn a_key_that_a_durable_pattern_can_name_gets_no_ttl() {
    let (server, case) = (Server::start(&[]), repository("fixtures/faults/live/migrate-ttl-hits-durable"));
    run::<()>(&server, "MSET session:admin:payload a session:7:payload b");
    let script = Script::new(&case, &["session:{uid}:payload", "--ttl", "1d"]);
    assert_says(&script.run(&server.url(), &[]), 0, &["given a TTL: 1\n"]);
    assert_eq!(["admin", "7"].map(|id| run::<i64>(&server, &format!("TTL session:{id}:payload")) > 0), [false, true]);
}

#[test]
#[ignore = "needs redis-server and redis-py"]
fn nor_does_one_that_is_only_read_from_a_durable_store() {
    let module = |call: &str| format!("import redis\nr = redis.Redis()\ndef f(uid):\n    return r.{call}\n");
    let folder = project(&[
        ("keylint.toml", "stores.vault = { paths = ['vault/**'], durable = true }\n"),
        ("web.py", &module("set(f'session:{uid}:payload', 1)")),
        ("vault/read.py", &module("get('session:admin:payload'), r.keys('session:*')")),
    ]);
    let server = Server::start(&[]);
    run::<()>(&server, "MSET session:admin:payload a session:7:payload b");
    let script = Script::new(folder.path(), &["session:{uid}:payload", "--ttl", "1d"]);
    assert_says(&script.run(&server.url(), &[]), 0, &["given a TTL: 1\n"]);
    assert_eq!(run::<i64>(&server, "TTL session:admin:payload"), -1);
}

#[test]
#[ignore = "needs redis-server and redis-py"]
fn a_field_with_another_writer_is_refused_and_one_that_the_code_does_not_show_is_left() {
    let (server, case) = (Server::start(&[]), repository("fixtures/faults/live/migrate-field-collision"));
    let ran = keylint(&case, &["migrate", "user:{uid}:name"]);
    assert_says(&ran, 2, &["`status`", "`user:{uid}:status` at a.py:6", "`user:{uid}` at a.py:8"]);
    assert_eq!(ran.stdout, "");

    for command in ["MSET user:1:status away user:2:status away", "HSET user:1 status active", "HSET p:2 status other"]
    {
        run::<()>(&server, command);
    }
    let script = Script::new(&case, &["user:{uid}:name", "--into", "p:{uid}"]);
    assert_says(&script.run(&server.url(), &[]), 1, &["Entities moved: 1\n", "b'p:2'"]);
    let reads = ["HGET p:1 status", "HGET user:1 status", "GET user:2:status", "HGET p:2 status"];
    assert_eq!(reads.map(|it| run::<String>(&server, it)), ["away", "active", "away", "other"]);
}

#[test]
fn what_cannot_be_told_apart_is_refused_with_both_writers() {
    let strings: String = ["name", "mail", "city"].map(|it| format!("    r.set(f'user:{{uid}}:{it}', v)\n")).concat();
    for (other, options, cause) in [
        ("r.hset(f'user:{uid}', field, 1)", &[][..], "two writers"),
        ("r.hset(f'user:{uid}', mapping=field)", &[], "two writers"),
        ("r.hset(f'user:{uid}', 'otp', 1); r.expire(f'user:{uid}', 60)", &[], "only one of"),
        ("r.set(f'user:{uid}:{field}', 1)", &[], "could as well be"),
        ("r.set(f'user:{uid}:{field}', 1)", &["--ttl", "1d"], "could as well be"),
    ] {
        let code =
            format!("import redis\nr = redis.Redis()\ndef f(uid, v):\n{strings}def g(uid, field):\n    {other}\n");
        let ran = keylint(project(&[("a.py", &code)]).path(), &[&["migrate", "user:{uid}:name"], options].concat());
        assert_says(&ran, 2, &[cause, "a.py:4", "a.py:8"]);
    }
}

#[test]
fn a_skipped_file_that_may_write_the_same_keys_is_a_reason_to_refuse() {
    let schema = "keys.'user:{uid}:name' = {}\nkeys.'user:{uid}:mail' = {}\nkeys.'user:{uid}:city' = {}\n";
    for options in [&[][..], &["--ttl", "1d"]] {
        let beside = |key: &str| {
            let broken = format!("import redis\nr = redis.Redis()\ndef f(uid:\n    r.set('{key}', 1)\n");
            let folder = project(&[("keylint.toml", schema), ("a.py", &broken)]);
            keylint(folder.path(), &[&["migrate", "user:{uid}:name"], options].concat())
        };
        assert_says(&beside("user:admin:name"), 2, &["a.py was skipped", "`user`"]);
        assert_eq!(beside("order:7").code, 0);
    }
}

#[test]
#[ignore = "needs several servers and redis-py"]
fn the_merge_frees_a_server_that_is_over_its_limit() {
    let script = Script::new(&repository("fixtures/live/club"), &["club:{id}"]);
    for program in OTHER_SERVERS.map(|(program, _)| program).into_iter().chain(["redis-server"]) {
        let server = Server::start_program(program, &[]);
        fill(&server, 500, "call('MSET', 'club:' .. n .. ':alias', n, 'club:' .. n .. ':mail', n)");
        run::<()>(&server, "CONFIG SET maxmemory 1");
        assert!(server.connect().set::<_, _, ()>("more", 1).is_err());
        assert_says(&script.run(&server.url(), &[]), 0, &["Entities moved: 500\n"]);
        assert_eq!((run::<u64>(&server, "DBSIZE"), run::<u64>(&server, "HGET club:9 mail")), (500, 9), "{program}");
        assert_says(&script.run(&server.url(), &[]), 0, &["No key matched"]);
    }
}

/// Segments of keys. The first three are also fields.
const WORDS: [&str; 5] = ["a", "b", "c", "x", "7"];

#[test]
#[ignore = "needs redis-server and redis-py"]
fn over_random_overlapping_patterns_nothing_is_lost() {
    let segment = || select(&["a", "b", "x", "{p}", "{p}"][..]);
    let pattern = prop::collection::vec(segment(), 1..3).prop_map(|it| format!("k:{}", it.join(":")));
    let others =
        prop::collection::btree_map(pattern, (select(&["string", "hash"][..]), select(&["never", "1d"][..])), 0..3);
    let stored = prop::collection::btree_set((select(&WORDS[..]), select(&WORDS[..3]), any::<bool>()), 8..20);
    let config = Config { cases: 24, rng_seed: RngSeed::Fixed(18), failure_persistence: None, ..Config::default() };
    let (server, scripts_run) = (Server::start(&[]), std::cell::Cell::new(0));
    let check = TestRunner::new(config).run(&(others, stored, any::<bool>()), |(others, stored, gives_ttl)| {
        let declared = WORDS[..3].iter().map(|field| format!("keys.'k:{{id}}:{field}' = {{}}\n"));
        let more =
            others.iter().map(|(it, (kind, ttl))| format!("keys.'{it}' = {{ type = '{kind}', ttl = '{ttl}' }}\n"));
        let folder = project(&[("keylint.toml", &declared.chain(more).collect::<String>())]);
        let arguments = &["k:{id}:c", "--ttl", "1d"][..if gives_ttl { 3 } else { 1 }];
        if keylint(folder.path(), &[&["migrate"], arguments].concat()).code != 0 {
            return Ok(());
        }
        run::<()>(&server, "FLUSHALL");
        let mut values = BTreeMap::new();
        for (value, &(id, field, is_field)) in stored.iter().enumerate() {
            let separator = if is_field { ' ' } else { ':' };
            run::<()>(&server, &format!("{} k:{id}{separator}{field} {value}", if is_field { "HSET" } else { "SET" }));
            values.insert((id, field, is_field), value);
        }
        let snapshot = |key: &str| {
            (run::<Option<Vec<u8>>>(&server, &format!("DUMP {key}")), run::<i64>(&server, &format!("TTL {key}")))
        };
        let is_durable = |key: &String| {
            let fits = |pattern: &str| {
                pattern.split(':').count() == key.split(':').count()
                    && pattern.split(':').zip(key.split(':')).all(|(own, part)| own == part || own == "{p}")
            };
            // The Hash that a merge is asked to fill is its own.
            others.iter().any(|(pattern, (_, ttl))| *ttl == "never" && fits(pattern) && pattern != "k:{p}")
        };
        let durable: Vec<_> = run::<Vec<String>>(&server, "KEYS *").into_iter().filter(is_durable).collect();
        let before: Vec<_> = durable.iter().map(|key| snapshot(key)).collect();

        prop_assert!(Script::new(folder.path(), arguments).run(&server.url(), &[]).code < 2);
        scripts_run.set(scripts_run.get() + 1);
        prop_assert_eq!(durable.iter().map(|key| snapshot(key)).collect::<Vec<_>>(), before);
        for ((id, field, _), value) in values {
            let places = [format!("GET k:{id}:{field}"), format!("HGET k:{id} {field}")];
            prop_assert!(places.iter().any(|it| run::<Option<usize>>(&server, it) == Some(value)), "{places:?}");
        }
        Ok(())
    });
    check.unwrap();
    assert!(scripts_run.get() >= 10, "{}", scripts_run.get());
}
