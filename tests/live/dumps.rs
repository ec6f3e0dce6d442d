//! `verify --rdb`, on the dumps of real servers.

use std::path::{Path, PathBuf};

use redis::{Connection, cmd};
use serde_json::{Value, json};

use crate::common::{Server, keylint, project, report, repository};
use crate::script::assert_says;
use crate::servers::{OTHER_SERVERS, QUIET, cluster, entry, error, fill, run, saved, settled_memory, verify};

/// Each family of `every_type.lua`, with its type, its number of keys, and a command that a server needs for it.
const FAMILIES: [(&str, &str, u64, &str); 16] = [
    ("integer", "string", 20_000, "SET"),
    ("short", "string", 20_000, "SET"),
    ("long", "string", 2_000, "SET"),
    ("record", "hash", 10_000, "HSET"),
    ("table", "hash", 60, "HSET"),
    ("intset", "set", 3_000, "SADD"),
    ("tags", "set", 3_000, "SADD"),
    ("crowd", "set", 60, "SADD"),
    ("ranks", "zset", 2_000, "ZADD"),
    ("board", "zset", 60, "ZADD"),
    ("inbox", "list", 2_000, "RPUSH"),
    ("queue", "list", 40, "RPUSH"),
    ("events", "stream", 60, "XADD"),
    ("groups", "stream", 100, "XADD"),
    ("fading", "hash", 300, "HEXPIRE"),
    ("array", "array", 100, "ARINSERT"),
];

fn from_dump(folder: &Path, dump: &Path, options: &[&str]) -> Value {
    report(folder, &[&["verify", "--rdb", dump.to_str().unwrap()], options].concat())
}

fn has(server: &Server, command: &str) -> bool {
    run::<Vec<redis::Value>>(server, &format!("COMMAND INFO {command}"))[0] != redis::Value::Nil
}

fn write_family(connection: &mut Connection, database: usize, family: &str, count: u64) {
    cmd("SELECT").arg(database).exec(connection).unwrap();
    cmd("EVAL").arg(include_str!("every_type.lua")).arg(0).arg(family).arg(1).arg(count).exec(connection).unwrap();
}

/// A table that is being rehashed is held twice, and each look-up moves a slot of it.
fn finish_rehashing(connection: &mut Connection) {
    let script = "local look_up = { hash = 'HEXISTS', set = 'SISMEMBER', zset = 'ZSCORE' }
        for _, key in ipairs(redis.call('KEYS', '*')) do
            local encoding, command = redis.call('OBJECT', 'ENCODING', key), look_up[redis.call('TYPE', key).ok]
            redis.call('PTTL', key)
            if encoding == 'hashtable' or encoding == 'skiplist' then
                local count = redis.call(({ HEXISTS = 'HLEN', SISMEMBER = 'SCARD', ZSCORE = 'ZCARD' })[command], key)
                for _ = 1, count do redis.call(command, key, '') end
            end
        end";
    cmd("EVAL").arg(script).arg(0).exec(connection).unwrap();
    // Recent servers count Lua's garbage in `used_memory`.
    cmd("SCRIPT").arg("FLUSH").exec(connection).unwrap();
}

/// `--nocapture` shows the figures, which `docs/live.md` quotes.
#[test]
#[ignore = "needs several servers"]
fn every_type_is_counted_exactly_and_priced_as_it_added_to_used_memory() {
    for (program, release) in OTHER_SERVERS.into_iter().chain([("redis-server", "")]) {
        let server = Server::start_program(program, &QUIET);
        let families: Vec<_> = FAMILIES.into_iter().filter(|(.., command)| has(&server, command)).collect();
        if has(&server, "FUNCTION") {
            let library = "#!lua name=shop\nredis.register_function('one', function() return 1 end)";
            cmd("FUNCTION").arg("LOAD").arg(library).exec(&mut server.connect()).unwrap();
        }
        // A connection and its first commands take memory too.
        let mut connection = server.connect();
        write_family(&mut connection, 0, "integer", 0);
        finish_rehashing(&mut connection);
        let mut readings = vec![settled_memory(&server)];
        for (database, (family, _, count, _)) in families.iter().enumerate() {
            write_family(&mut connection, database, family, *count);
            finish_rehashing(&mut connection);
            readings.push(settled_memory(&server));
        }

        let folder = project(&[]);
        // A dump does not say which allocator its server was linked to.
        let own = verify(folder.path(), &server.url(), &["--sample", "1"])["server"].as_str().unwrap().to_owned();
        let options = ["--all-databases", "--server", &own];
        let found = from_dump(folder.path(), &saved(&server), &options[..if release.is_empty() { 3 } else { 1 }]);
        assert_eq!((&found["server"], &found["source"]), (&json!(own), &json!("dump")));
        let mut errors = String::new();
        for (database, (family, kind, count, _)) in families.iter().enumerate() {
            let row = entry(&found, &format!("{family}:{{id}}"));
            let without_ttl = if *family == "short" { 0 } else { *count };
            assert_eq!(
                [&row["types"], &row["without_ttl"], &row["databases"]],
                [&json!({ *kind: count }), &json!(without_ttl), &json!([database])]
            );
            errors += &format!(" {family} {:+.1}", error(&row["bytes"], readings[database + 1] - readings[database]));
        }
        let whole = error(&found["total_bytes"], readings[families.len()] - readings[0]);
        println!("{own}: {whole:+.2}% of {:.0} bytes;{errors}", readings[families.len()] - readings[0]);
        assert!(whole.abs() < 5.0);
    }
}

fn shop_dump() -> (Server, PathBuf) {
    let server = Server::start(&[]);
    let body = "call('SET', 'session:tok' .. 1000 + n, string.rep('SECRET', n)) if n > 10 then call('EXPIRE', 'session:tok' .. 1000 + n, 999) end
                call('HSET', 'user:' .. 7000 + n, 'name', 'SECRETSECRET', 'city', 'SECRET')
                call('RPUSH', 'inbox:' .. 7000 + n, string.rep('SECRET', 20), string.rep('SECRET', 20))
                call('SET', '=<b>|old:' .. 7000 + n, 'SECRET')";
    fill(&server, 300, body);
    fill(
        &server,
        1,
        "call('SADD', 'user:1', 'SECRET') call('SET', 'reset:alice', 'SECRET') call('SELECT', 3) call('SET', 'other', 'SECRET')",
    );
    let dump = saved(&server);
    (server, dump)
}

#[test]
#[ignore = "needs redis-server"]
fn a_dump_gives_what_a_full_scan_of_its_server_gives() {
    let ((server, dump), shop) = (shop_dump(), repository("fixtures/live/shop"));
    let live = verify(&shop, &server.url(), &[]);
    let dumped = from_dump(&shop, &dump, &["--server", live["server"].as_str().unwrap()]);
    for pattern in ["session:{token}", "user:{uid}", "inbox:{uid}", "=<b>|old:{id}"] {
        let (live, dumped) = (entry(&live, pattern), entry(&dumped, pattern));
        for field in ["count", "without_ttl", "types", "encodings", "site", "count_margin"] {
            assert_eq!(live[field], dumped[field], "{pattern} {field}");
        }
        assert!(error(&dumped["bytes"], live["bytes"].as_f64().unwrap()).abs() < 2.0, "{live} {dumped}");
    }
    assert_eq!([&live["other_databases"], &dumped["other_databases"]], [&json!({ "3": 1 }); 2]);
    for all in [verify(&shop, &server.url(), &["--all-databases"]), from_dump(&shop, &dump, &["--all-databases"])] {
        assert_eq!((&entry(&all, "other")["databases"], &all["total_keys"]), (&json!([3]), &json!(1203)));
    }
    let surprises =
        dumped["surprises"].as_array().unwrap().iter().map(|it| json!([it["kind"], it["pattern"], it["count"]]));
    let surprises: Vec<_> = surprises.collect();
    for expected in [
        json!(["no-ttl", "session:{token}", 10]),
        json!(["wrong-type", "user:{uid}", 1]),
        json!(["no-writer", "=<b>|old:{id}", 300]),
    ] {
        assert!(surprises.contains(&expected), "{surprises:?}");
    }
}

#[test]
#[ignore = "needs redis-server"]
fn no_format_shows_a_value_and_a_shared_one_shows_no_id() {
    let ((_server, dump), shop) = (shop_dump(), repository("fixtures/live/shop"));
    let text =
        |options: &[&str]| keylint(&shop, &[&["verify", "--rdb", dump.to_str().unwrap()], options].concat()).stdout;
    for plain in [text(&["--details"]), text(&["--format", "json"])] {
        assert!(
            plain.contains("session:tok1") && plain.contains("reset:alice") && !plain.contains("SECRET"),
            "{plain}"
        );
    }
    let has_id = regex::Regex::new(r"SECRET|tok1|alice|(user|inbox|old):\d").unwrap();
    let [html, markdown, csv] = ["html", "markdown", "csv"].map(|format| text(&["--format", format]));
    for masked in [&text(&["--details", "--redact"]), &text(&["--format", "json", "--redact"]), &html, &markdown, &csv]
    {
        let is_shown = has_id.find(masked);
        assert!(masked.contains("session:{token}") && is_shown.is_none(), "{is_shown:?} in {masked}");
    }
    assert!(
        html.contains("class=\"tile string\"") && html.contains("=&#60;b&#62;|old:{id}") && !html.contains("<script")
    );
    assert!(
        markdown.contains("| `=<b>\\|old:{id}` |") && csv.contains("\r\n'=<b>|old:{id},false,string,300,0,"),
        "{markdown}{csv}"
    );
}

#[test]
#[ignore = "needs redis-server"]
fn the_figures_of_a_dump_can_be_saved_and_written_to_the_schema() {
    let (_server, dump) = shop_dump();
    let folder = project(&[("shop.py", &std::fs::read_to_string(repository("fixtures/live/shop/shop.py")).unwrap())]);
    let found = from_dump(folder.path(), &dump, &["--save", "stats.json", "--write-counts"]);
    let [statistics, schema] =
        ["stats.json", "keylint.toml"].map(|it| std::fs::read_to_string(folder.path().join(it)).unwrap());
    assert!(
        !(statistics + &schema).contains("SECRET")
            && schema.contains("count = 300")
            && schema.contains("fields.name = 12"),
        "{schema}"
    );
    let priced = report(folder.path(), &["cost", "--stats", "stats.json", "--server", "redis-7.0"]);
    for pattern in ["session:{token}", "user:{uid}", "inbox:{uid}"] {
        assert!(
            error(&entry(&priced, pattern)["bytes"], entry(&found, pattern)["bytes"].as_f64().unwrap()).abs() < 15.0,
            "{pattern}"
        );
    }
}

#[test]
#[ignore = "needs several servers"]
fn the_dumps_of_a_clusters_primaries_are_added_up() {
    for program in ["redis-8.8.0", "valkey-server"] {
        let (nodes, _) = cluster(program);
        let memory = || nodes.iter().map(settled_memory).sum::<f64>();
        let before = memory();
        nodes
            .iter()
            .for_each(|node| fill(node, 30_000, "call('SET', 'visit:' .. n, string.rep('v', 100), 'EX', 9999)"));
        let (added, dumps) = (memory() - before, nodes.iter().map(|node| format!("--rdb={}", saved(node).display())));
        let arguments: Vec<_> = ["verify".to_owned()].into_iter().chain(dumps).collect();
        let found = report(project(&[]).path(), &arguments.iter().map(String::as_str).collect::<Vec<_>>());
        assert_eq!((&entry(&found, "visit:{id}")["count"], &found["primaries"]), (&json!(30_000), &json!(3)));
        assert!(error(&found["total_bytes"], added).abs() < 5.0, "{program}: {} of {added}", found["total_bytes"]);
    }
}

#[test]
#[ignore = "needs redis-8.8.0"]
fn a_modules_value_is_counted_by_its_stored_size_and_marked() {
    let (server, folder) = (Server::start_program("redis-8.8.0", &[]), project(&[]));
    fill(&server, 9, "call('VADD', 'near:' .. n, 'VALUES', 3, n, 2, 3, 'item')");
    let found = from_dump(folder.path(), &saved(&server), &[]);
    let row = entry(&found, "near:{id}");
    assert_eq!((&row["types"], &row["stored_size"]), (&json!({ "vectorset": 9 }), &json!(true)));
    assert_says(
        &keylint(folder.path(), &["verify", "--rdb", saved(&server).to_str().unwrap()]),
        0,
        &["what a module stored"],
    );
}

#[test]
fn a_file_that_cannot_be_trusted_is_refused_with_its_name_and_the_cause() {
    let sound = std::fs::read(repository("fixtures/dumps/redis-7.4.rdb")).unwrap();
    let changed = |at: usize, bytes: &[u8]| [&sound[..at], bytes, &sound[at + bytes.len()..]].concat();
    let absurd =
        [&b"REDIS0012\xfe\x00\x00\x01k\x81"[..], &(1_u64 << 60).to_be_bytes(), b"x\xff\0\0\0\0\0\0\0\0"].concat();
    for (bytes, cause) in [
        (sound[..sound.len() - 3].to_vec(), "cut short"),
        (sound[..sound.len() / 2].to_vec(), "cut short"),
        (Vec::new(), "cut short"),
        (changed(sound.len() - 8, b"checksum"), "checksum"),
        (absurd, "claims a length of 1152921504606846976"),
        (changed(0, b"REDIS0015"), "version 15, is newer"),
        (changed(0, b"VALKEY081"), "version 81, is newer"),
        (changed(0, b"\x1f\x8b"), "not an RDB file"),
    ] {
        let folder = project(&[]);
        std::fs::write(folder.path().join("last.rdb"), bytes).unwrap();
        let ran = keylint(folder.path(), &["verify", "--rdb", "last.rdb", "--save", "stats.json"]);
        assert_says(&ran, 2, &["cannot read last.rdb", cause]);
        assert!(ran.stdout.is_empty() && !folder.path().join("stats.json").exists());
    }
}

#[test]
fn the_dump_names_its_server_unless_another_is_given() {
    let folder = project(&[]);
    let dump = repository("fixtures/dumps/valkey-9.1.rdb");
    assert_eq!(from_dump(folder.path(), &dump, &["--all-databases"])["server_version"], "Valkey 9.1.0");
    let other = from_dump(folder.path(), &dump, &["--server", "valkey-8.0"]);
    assert_eq!((&other["server"], &other["layout"]), (&json!("valkey-8.0"), &json!("redis-7.2")));

    std::fs::write(
        folder.path().join("a.rdb"),
        b"REDIS0009\xfa\x09redis-ver\x057.4.0\xfa\x06df-ver\x041.30\xff\0\0\0\0\0\0\0\0",
    )
    .unwrap();
    assert_says(&keylint(folder.path(), &["verify", "--rdb", "a.rdb"]), 0, &["only imitates Redis, and is unmodelled"]);
}
