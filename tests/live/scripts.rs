//! What `migrate` refuses, and the scripts as text.

use std::path::Path;
use std::process::Command;

use redis::Commands;
use tempfile::TempDir;

use crate::common::{Server, keylint, project, repository};
use crate::script::{Script, assert_says};
use crate::servers::{free_ports, run};

/// Ends a string, a comment, a long bracket or a glob in some language, or is a marker of the templates.
const AWKWARD: &str = "a\"\"\"'$(touch x)`b`]]--]=]\n\r# noqa *?[c]\\%b@LUA@\u{2028}é{{d";

fn schema_with_prefix(prefix: &str) -> TempDir {
    let declarations = ["name", "it's \"$(x)\"", "]]\\"]
        .map(|field| format!("keys.{} = {{}}\n", serde_json::json!(format!("{prefix}:{{class}}:{field}"))));
    project(&[("keylint.toml", &declarations.concat())])
}

#[test]
#[ignore = "needs redis-server and redis-py"]
fn awkward_text_stays_text_in_the_script_and_in_its_read_through_code() {
    let (folder, pattern) = (schema_with_prefix(AWKWARD), format!("{AWKWARD}:{{id}}"));
    let (server, script) = (Server::start(&[]), Script::new(folder.path(), &[&pattern]));
    assert!(script.text.bytes().all(|byte| byte == b'\n' || (b' '..=b'~').contains(&byte)));
    let entity = |id: &[u8]| [AWKWARD.replace("{{", "{").as_bytes(), b":", id].concat();
    let (mut connection, fields) = (server.connect(), ["name", "it's \"$(x)\"", "]]\\"]);
    for (id, field) in [&b"7"[..], b"\xff\n\0%b"].into_iter().flat_map(|id| fields.map(|field| (id, field))) {
        connection.set::<_, _, ()>([&entity(id), &b":"[..], field.as_bytes()].concat(), b"\xfe\0").unwrap();
    }

    let uses = "import redis, sys\ndb = redis.Redis.from_url(sys.argv[1])\n\
                write(db, 7, 'name', 'new')\nassert (read(db, 7, 'name'), read(db, 7, ']]\\\\')) == (b'new', b'\\xfe\\0')";
    assert_passes(Command::new("python3").args(["-c", &(script.example() + uses), &server.url()]));
    let backfill = Script::new(folder.path(), &[&format!("{pattern}:name"), "--ttl", "1d"]);
    assert_says(&backfill.run(&server.url(), &["--dry-run"]), 0, &["given a TTL: 1\n"]);

    assert_says(&script.run(&server.url(), &[]), 0, &["Entities moved: 2\n"]);
    assert_eq!(run::<u64>(&server, "DBSIZE"), 2);
    for field in fields {
        assert_eq!(connection.hget::<_, _, Vec<u8>>(entity(b"\xff\n\0%b"), field).unwrap(), b"\xfe\0");
    }
}

#[test]
#[ignore = "needs ruff, mypy, luacheck and redis-py"]
fn the_scripts_pass_the_linters_of_both_their_languages() {
    let (awkward, club) = (schema_with_prefix(AWKWARD), repository("fixtures/live/club"));
    let pattern = format!("{AWKWARD}:{{id}}");
    let scripts =
        [(awkward.path(), pattern.as_str()), (&club, "club:{id}")].into_iter().flat_map(|(folder, pattern)| {
            [Script::new(folder, &[pattern]), Script::new(folder, &[pattern, "--ttl", "1d"])]
        });
    let folder = project(&[]);
    for (number, script) in scripts.enumerate() {
        let (_, rest) = script.text.split_once("\nLUA = \"\"\"\n").unwrap();
        std::fs::write(folder.path().join(format!("script{number}.lua")), rest.split_once("\"\"\"").unwrap().0)
            .unwrap();
        std::fs::copy(script.path(), folder.path().join(format!("script{number}.py"))).unwrap();
    }
    for line in ["ruff check --isolated .", "mypy --strict .", "luacheck . --std lua51 --read-globals redis KEYS ARGV"]
    {
        let words: Vec<_> = line.split(' ').collect();
        assert_passes(Command::new(words[0]).args(&words[1..]).current_dir(&folder));
    }
}

#[track_caller]
fn assert_passes(command: &mut Command) {
    let output = command.output().unwrap();
    assert!(
        output.status.success(),
        "{}{}",
        String::from_utf8_lossy(&output.stdout),
        String::from_utf8_lossy(&output.stderr)
    );
}

/// `read_through.rs` is compiled, linted and run as a part of these tests.
#[test]
fn a_rust_project_gets_its_read_through_code_in_rust() {
    let source = r#"use redis::{Commands, Connection, RedisResult};
        pub fn enrol(con: &mut Connection, member: &str, alias: &str, mail: &str, city: &str) -> RedisResult<()> {
            let _: () = con.set_ex(format!("club:{member}:alias"), alias, 86400)?;
            let _: () = con.set_ex(format!("club:{member}:mail"), mail, 86400)?;
            con.set_ex(format!("club:{member}:city"), city, 86400)
        }"#;
    let script = Script::new(project(&[("src/lib.rs", source)]).path(), &["club:{member}:mail"]);
    assert_eq!(script.example(), include_str!("read_through.rs"));
}

#[test]
#[ignore = "needs redis-server and redis-py"]
fn a_script_has_no_default_address_and_prints_no_password() {
    let script = Script::new(&repository("fixtures/live/club"), &["club:{id}"]);
    let without_url = script.command(&[]).output().unwrap();
    assert!(
        without_url.status.code() == Some(2) && String::from_utf8_lossy(&without_url.stderr).contains("give --url")
    );

    let (server, [port]) = (Server::start(&["--requirepass", "right"]), free_ports());
    let urls = [
        (format!("unix://:hunter2@{}", server.socket().display()), "invalid username-password"),
        (format!("redis://127.0.0.1:{port}/hunter2@127.0.0.1"), "the URL is not valid"),
        (format!("{}?foo=hunter2", server.url()), "the URL is not valid"),
        (format!("{}?encoding=hunter2", server.url()), "the URL is not valid"),
        (format!("redis://127.0.0.1:{port}?ssl_ca_certs=hunter2"), "the URL is not valid"),
        ("redis://127.0.0.1:hunter2".to_owned(), "the URL is not valid"),
    ];
    assert_says(&script.run(&format!("{}?user=default&pass=right", server.url()), &[]), 0, &["Entities moved: 0"]);
    for (url, cause) in urls {
        let ran = script.run(&url, &[]);
        assert_says(&ran, 2, &[cause]);
        assert!(!ran.stderr.contains("hunter2"));
    }
}

#[test]
fn what_cannot_be_done_safely_is_refused() {
    let refuses = |folder: &Path, arguments: &[&str], cause: &str| {
        let ran = keylint(folder, &[&["migrate"], arguments].concat());
        assert_says(&ran, 2, &[cause]);
        assert_eq!(ran.stdout, "");
    };
    let club = repository("fixtures/live/club");
    refuses(&club, &["clubs:{id}"], "these are: `club:{member}`");
    refuses(&club, &["club:{id"], "unmatched brace");
    refuses(&club, &["{id}", "--ttl", "1d"], "no fixed text");
    refuses(&club, &["club:{id}", "--ttl", "0s"], "write a duration");
    refuses(&club, &["club:{id}", "--set", "prefix=a"], "has no placeholder `prefix`");

    let with = |line: &str| {
        project(&[("keylint.toml", &format!("{line}\n[keys.'u:{{id}}:a']\n[keys.'u:{{id}}:b']\n[keys.'u:{{id}}:c']"))])
    };
    refuses(with("deployment.cluster = true").path(), &["u:{id}"], "in different slots");
    refuses(with("deployment.durable = true").path(), &["u:{id}", "--ttl", "1d"], "declared to be durable");
    refuses(with("[keys.'u:{id}']\ntype = 'list'").path(), &["u:{id}"], "that is a List already");

    let prefixed = schema_with_prefix("{prefix}:u");
    refuses(prefixed.path(), &["{prefix}:u:{id}"], "--set prefix=TEXT");
    let script = Script::new(prefixed.path(), &["{prefix}:u:{id}", "--set", "prefix=eu:shop"]);
    assert!(script.text.contains("HASH = b\"eu:shop:u:%b\""));
}
