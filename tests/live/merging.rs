//! The script that moves Strings into their Hash.

use std::collections::BTreeMap;
use std::process::Stdio;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use redis::{Connection, InfoDict};

use crate::common::{Server, project, report, repository};
use crate::read_through;
use crate::script::{Script, assert_says};
use crate::servers::{OTHER_SERVERS, QUIET, cluster, fill, run, settled_memory, verify, wait_until};

const MEMBERS: u64 = 100_000;
/// Sets `member`, its `values` and its `deadline`, for `n`.
const MEMBER: &str = "local member, deadline = 'club:' .. 100000 + n, 4000000000000 + n * 7000
    local values = { alias = 'guest' .. 100000 + n, mobile = '07700' .. 100000 + n, mail = 100000 + n .. '@example.org',
                     joined = tostring(1700000000 + n), tier = '2', address = '10.1.2.' .. 100 + n % 100 }";
const WRITE_STRINGS: &str = "for field, value in pairs(values) do
    call('SET', member .. ':' .. field, value, 'PXAT', string.format('%.0f', deadline)) end";

fn club() -> Script {
    Script::new(&repository("fixtures/live/club"), &["club:{id}"])
}

/// `--nocapture` shows the figures, which `docs/live.md` quotes.
#[test]
#[ignore = "needs redis-server and redis-py"]
fn a_run_that_is_killed_and_repeated_beside_a_writer_loses_nothing_and_saves_what_was_promised() {
    let (server, script, folder) = (Server::start(&QUIET), club(), repository("fixtures/live/club"));
    let model = verify(&folder, &server.url(), &[])["server"].as_str().unwrap().to_owned();
    let check = report(&folder, &["check", "--select", "string-fan-out", "--server", &model]);
    let promise = |figure: &str| check["findings"][0]["cost"][figure].as_f64().unwrap();
    fill(&server, MEMBERS, &format!("{MEMBER} {WRITE_STRINGS}"));
    let before = settled_memory(&server);

    let (keep_writing, stop) = mpsc::channel();
    let connection = server.connect();
    let writer = std::thread::spawn(move || write_until(stop, connection));
    let mut first = script.command(&["--url", &server.url(), "--pause", "0"]).stdout(Stdio::null()).spawn().unwrap();
    wait_until("half have moved", || run::<u64>(&server, "DBSIZE") < MEMBERS * 7 / 2);
    first.kill().unwrap();
    first.wait().unwrap();
    let keys_when_killed: u64 = run(&server, "DBSIZE");
    assert!(keys_when_killed > MEMBERS * 2);
    assert_says(&script.run(&server.url(), &[]), 0, &["have a TTL: 0\n"]);
    drop(keep_writing);
    let written = writer.join().unwrap();

    let mut connection = server.connect();
    for (member, mail) in &written {
        assert_eq!(read_through::read(&mut connection, member, "mail").unwrap().unwrap(), mail.as_bytes());
    }
    let check_member = "local ttl = call('PEXPIRETIME', member)
        if string.sub(call('HGET', member, 'mail'), -3) == 'net' then values.mail = nil assert(ttl > 0, member)
        else assert(math.abs(ttl - deadline) < 1000, member) end
        for field, value in pairs(values) do assert(call('HGET', member, field) == value, member) end";
    fill(&server, MEMBERS, &format!("{MEMBER} {check_member}"));
    assert_eq!(run::<u64>(&server, "DBSIZE"), MEMBERS);
    assert!(written.len() > 100);

    let (saved, promised) = (before - settled_memory(&server), promise("bytes") - promise("after_bytes"));
    println!(
        "killed at {keys_when_killed} keys; {} members rewritten; saved {saved:.0} of {promised:.0}",
        written.len()
    );
    assert!((saved / promised - 1.0).abs() <= 0.05);
}

/// An application in mid-rollout. Gives the last mail of each member that it wrote.
fn write_until(stop: Receiver<()>, mut connection: Connection) -> BTreeMap<String, String> {
    let mut written = BTreeMap::new();
    for turn in (0..).take_while(|_| stop.recv_timeout(Duration::from_micros(500)) == Err(RecvTimeoutError::Timeout)) {
        let (member, mail) = ((100_001 + turn * 7919 % (MEMBERS / 2)).to_string(), format!("{turn:06}@example.net"));
        read_through::write(&mut connection, &member, "mail", mail.as_bytes(), 86_400).unwrap();
        let alias = read_through::read(&mut connection, &member, "alias").unwrap();
        assert_eq!(alias.unwrap(), format!("guest{member}").as_bytes());
        written.insert(member, mail);
    }
    written
}

#[test]
#[ignore = "needs several servers and redis-py"]
fn values_and_lifetimes_follow_the_rules_on_every_server() {
    let script = club();
    for program in OTHER_SERVERS.map(|(program, _)| program).into_iter().chain(["redis-server"]) {
        let server = Server::start_program(program, &[]);
        let commands = [
            "SET club:longest:alias a EX 1000",
            "SET club:longest:mail m EX 100000",
            "SET club:lasting:alias a",
            "HSET club:newer alias new",
            "SET club:newer:alias old EX 1000",
            "SET club:newer:mail m EX 1000",
            "HSET club:outlives tier 1",
            "EXPIRE club:outlives 9000",
            "SET club:outlives:alias a EX 1000",
            "SET club:mixed:alias a EX 1000",
            "SET club:mixed:mail m",
            "HSET club:durable balance 5",
            "SET club:durable:alias a EX 1000",
            "SET club:a:b:alias a",
        ];
        commands.iter().for_each(|command| run::<()>(&server, command));
        let counts = ["Entities moved: 3\n", "field kept: 1\n", "have a TTL: 2\n", "fit the pattern: 1\n"];

        let changes =
            || run::<InfoDict>(&server, "INFO persistence").get::<u64>("rdb_changes_since_last_save").unwrap();
        let changes_before = changes();
        assert_says(&script.run(&server.url(), &["--dry-run"]), 1, &["--hash-wins): 1\n  b'club:newer'"]);
        assert_says(&script.run(&server.url(), &["--dry-run", "--hash-wins"]), 1, &counts);
        assert_eq!(changes(), changes_before);

        assert_says(
            &script.run(&server.url(), &["--hash-wins"]),
            1,
            &[&counts[..], &["b'club:durable'", "b'club:mixed'"]].concat(),
        );
        let kiloseconds = |member: &str| (run::<f64>(&server, &format!("TTL club:{member}")) / 1000.0).round();
        assert_eq!(["longest", "newer", "outlives"].map(kiloseconds), [100.0, 1.0, 9.0], "{program}");
        assert_eq!(["lasting", "durable"].map(|it| run::<i64>(&server, &format!("TTL club:{it}"))), [-1, -1]);
        assert_eq!(run::<Vec<String>>(&server, "HMGET club:newer alias mail"), ["new", "m"]);
        let mut strings: Vec<String> = run(&server, "KEYS club:*:*");
        strings.sort();
        assert_eq!(strings, ["club:a:b:alias", "club:durable:alias", "club:mixed:alias", "club:mixed:mail"]);
    }
}

#[test]
#[ignore = "needs redis-server and redis-py"]
fn a_key_of_another_type_stops_the_run_and_its_entity_stays_whole() {
    for (command, message) in
        [("RPUSH club:1 x", "b'club:1', which is a list"), ("SADD club:1:tier x", "b'club:1:tier', which is a set")]
    {
        let server = Server::start(&[]);
        run::<()>(&server, "SET club:1:alias a");
        run::<()>(&server, command);
        assert_says(&club().run(&server.url(), &[]), 1, &["stopped at", message]);
        assert_eq!((run::<String>(&server, "GET club:1:alias"), run::<u64>(&server, "DBSIZE")), ("a".to_owned(), 2));
    }
}

#[test]
#[ignore = "needs redis-server and redis-py"]
fn a_cluster_is_migrated_only_where_a_hash_tag_keeps_an_entity_in_one_slot() {
    let (nodes, port) = cluster("redis-server");
    let url = format!("redis://127.0.0.1:{port}");
    let keys = || nodes.iter().map(|node| run::<u64>(node, "DBSIZE")).sum::<u64>();
    let body =
        "for _, field in ipairs({'alias', 'mail', 'tier'}) do call('SET', 'club:{' .. n .. '}:' .. field, n) end";
    nodes.iter().for_each(|node| fill(node, 300, body));
    assert_says(&club().run(&url, &[]), 2, &["different slots"]);
    assert_eq!(keys(), 900);

    let declarations = ["alias", "mail", "tier"].map(|field| format!("keys.'club:{{{{{{id}}}}}}:{field}' = {{}}\n"));
    let folder = project(&[("keylint.toml", &format!("deployment.cluster = true\n{}", declarations.concat()))]);
    assert_says(&Script::new(folder.path(), &["club:{{{id}}}"]).run(&url, &[]), 0, &["Entities moved: 300\n"]);
    assert_eq!(keys(), 300);
}
