//! `check`, `keys` and `explain` as a user meets them.

mod common;

use common::{keylint, project, report, repository};

const LEAK: &str = "import redis\ndb = redis.Redis()\ndef save(uid, v):\n    db.set(f'leak:{uid}', v)\n";
const CLEAN_UP: &str = "import redis\ndef forget(db: redis.Redis, uid):\n    db.delete(f'leak:{uid}')\n";

fn found(files: &[(&str, &str)], arguments: &[&str]) -> Vec<String> {
    let found = report(project(files).path(), &[&["check"], arguments].concat());
    let describe =
        |it: &serde_json::Value| format!("{} {} {}", it["path"], it["severity"], it["rule"]).replace('"', "");
    found["findings"].as_array().unwrap().iter().map(describe).collect()
}

#[test]
fn the_demo_reads_as_recorded() {
    let demo = repository("fixtures/demo");
    for (name, arguments) in
        [("human", &[][..]), ("concise", &["check", "--format", "concise"]), ("json", &["check", "--format", "json"])]
    {
        let ran = keylint(&demo, arguments);
        assert_eq!((ran.code, ran.stderr.as_str()), (1, ""));
        insta::assert_snapshot!(name, ran.stdout);
    }
    insta::assert_snapshot!("keys_overview", keylint(&demo, &["keys"]).stdout);
    insta::assert_snapshot!("keys", keylint(&demo, &["keys", "--details"]).stdout);
    insta::assert_snapshot!("keys_page", keylint(&demo, &["keys", "--format", "markdown"]).stdout);
    insta::assert_snapshot!("derivation", keylint(&demo, &["keys", "--derive", "cart:42"]).stdout);
}

#[test]
fn the_readme_shows_a_real_finding() {
    let readme = std::fs::read_to_string(repository("README.md")).unwrap();
    let shown = readme.split("```text\n").nth(1).unwrap().split("```").next().unwrap();
    assert!(keylint(&repository(""), &["check", "fixtures/demo"]).stdout.contains(shown));
}

#[test]
fn the_exit_code_follows_the_threshold() {
    let folder = project(&[("a.py", LEAK)]);
    let code = |arguments: &[&str]| keylint(folder.path(), arguments).code;
    assert_eq!([code(&[]), code(&["check", "--fail-on", "error"]), code(&["check", "--exit-zero"])], [1, 0, 0]);
    assert_eq!(
        [code(&["check", "absent"]), code(&["check", "--select", "nothing"]), code(&["explain", "nothing"])],
        [2, 2, 2]
    );
}

#[test]
fn a_mistake_in_the_settings_is_pointed_at() {
    let ran =
        keylint(project(&[("keylint.toml", "[rules]\nmissing-tll = \"off\"\n")]).path(), &["check", "--exit-zero"]);
    assert_eq!((ran.code, ran.stdout.as_str()), (2, ""));
    assert!(
        ran.stderr.contains("keylint.toml:2:1") && ran.stderr.contains("did you mean `missing-ttl`?"),
        "{}",
        ran.stderr
    );
}

#[test]
fn levels_come_from_rules_paths_and_flags() {
    let settings = "[rules]\nmissing-ttl = \"error\"\n[per-path]\n\"old/**\" = { missing-ttl = \"info\" }\n";
    let old = LEAK.replace("leak", "old");
    let files = [("keylint.toml", settings), ("a.py", LEAK), ("old/b.py", &old)];
    assert_eq!(found(&files, &[]), ["a.py error missing-ttl", "old/b.py info missing-ttl"]);
    assert!(found(&files, &["--ignore", "missing-ttl"]).is_empty());
    assert_eq!(found(&files[1..2], &["--select", "undeclared-key"]), ["a.py warning undeclared-key"]);
}

#[test]
fn paths_choose_what_is_shown_and_not_what_is_analysed() {
    let other = LEAK.replace("leak", "other");
    let files = [("keylint.toml", ""), ("a.py", LEAK), ("b.py", &other), ("c.py", CLEAN_UP)];
    assert!(found(&files, &["a.py"]).is_empty());
    assert_eq!(found(&files, &["b.py"]), ["b.py warning missing-ttl"]);
}

#[test]
fn test_code_excuses_nothing_and_is_read_only_when_named() {
    assert_eq!(
        found(&[("a.py", LEAK), ("tests/b.py", CLEAN_UP), ("test_c.py", CLEAN_UP)], &[]),
        ["a.py warning missing-ttl"]
    );
    let files = [("keylint.toml", ""), ("tests/b.py", LEAK)];
    assert_eq!(found(&files, &["tests/b.py"]), ["tests/b.py warning missing-ttl"]);
    assert!(found(&files, &["tests/b.py", "--force-exclude"]).is_empty());
}

#[test]
fn a_nested_project_is_checked_on_its_own() {
    assert_eq!(
        found(&[("a.py", CLEAN_UP), ("inner/keylint.toml", ""), ("inner/b.py", LEAK)], &[]),
        ["inner/b.py warning missing-ttl"]
    );
}

#[test]
fn only_a_well_formed_suppression_silences() {
    let with =
        |comment: &str| found(&[("a.py", &LEAK.replace("    db.set", &format!("    {comment}\n    db.set")))], &[]);
    assert!(with("# keylint: ignore[missing-ttl] kept on purpose").is_empty());
    assert!(with("# keylint: file-ignore[missing-ttl] kept on purpose").is_empty());
    for comment in ["# keylint: ignore", "# keylint: ignore[]", "# keylint: ignore[missing-tll]"] {
        assert_eq!(with(comment), ["a.py warning unused-suppression", "a.py warning missing-ttl"], "{comment}");
    }
    assert_eq!(with("print('# keylint: file-ignore[missing-ttl]')"), ["a.py warning missing-ttl"]);
}

#[test]
fn the_summary_names_unknown_keys_and_libraries_that_are_not_modelled() {
    let source = "import redis\nfrom celery import Celery\ndef read(db: redis.Redis, key):\n    return db.get(key)\n";
    let ran = keylint(project(&[("a.py", source)]).path(), &[]);
    assert!(
        ran.stdout.contains("1 Redis call on 0 key patterns; 1 with an unknown key") && ran.stdout.contains("Celery"),
        "{}",
        ran.stdout
    );
}

#[test]
fn key_text_cannot_steer_the_terminal() {
    let ran = keylint(project(&[("a.py", &LEAK.replace("leak:", "\x1b[2J\\x07:"))]).path(), &[]);
    assert!(ran.stdout.contains("\\x1b[2J\\x07") && !ran.stdout.contains(['\x1b', '\x07']), "{}", ran.stdout);
}

#[test]
fn explain_lists_the_rules_and_prints_a_page() {
    let folder = project(&[]);
    let list = keylint(folder.path(), &["explain"]).stdout;
    assert!(list.contains("cross-slot") && list.contains("fragmentation"));
    assert_eq!(
        keylint(folder.path(), &["explain", "ttl-unit"]).stdout,
        std::fs::read_to_string(repository("rules/ttl-unit.md")).unwrap()
    );
}

#[test]
fn a_migration_script_in_the_project_excuses_nothing() {
    let folder = common::project(&[("a.py", "import redis\ndef add(uid):\n    redis.Redis().set(f'cart:{uid}', 1)\n")]);
    let script = common::keylint(folder.path(), &["migrate", "cart:{uid}", "--ttl", "30d"]).stdout;
    assert!(script.contains("PEXPIRE"));
    common::write(&folder.path().join("expire.py"), script.as_bytes());
    assert_eq!(common::report(folder.path(), &["check"])["findings"][0]["rule"], "missing-ttl");
}

#[test]
fn any_version_can_be_named_and_has_its_own_commands() {
    let calls = ["db.hexpire(k, 9, 'a')", "db.hsetex(k, 'a', 1, ex=9)", "db.hgetdel(k, 'a')", "db.set('b', 1, ifeq=0)"];
    let source =
        format!("import redis\ndb = redis.Redis()\ndef f(uid):\n    k = f'u:{{uid}}'\n    {}\n", calls.join("\n    "));
    let folder = project(&[("a.py", &source)]);
    for (server, lines) in [
        ("redis-7.4", &[6, 7, 8][..]),
        ("redis-8.0", &[8]),
        ("redis-8.4", &[]),
        ("valkey-8.0", &[5, 6, 7, 8]),
        ("valkey-8.1", &[5, 6, 7]),
        ("valkey-9.0", &[7]),
        ("valkey-9.1", &[]),
    ] {
        let found = report(folder.path(), &["check", "--select", "unsupported-command", "--server", server]);
        let found: Vec<_> =
            found["findings"].as_array().unwrap().iter().map(|it| it["line"].as_u64().unwrap()).collect();
        assert_eq!(found, lines, "{server}");
    }
    assert!(
        keylint(folder.path(), &["cost", "--server", "redis-8.2"]).stdout.contains("on redis-8.2, priced as redis-8.8")
    );
}
