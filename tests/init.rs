//! `keylint init` and `keylint json-schema`, from the command line.

mod common;

use std::fs::read_to_string;
use std::path::Path;

use common::{keylint, project, report, repository};

const FAULTY: &str = r#"
import json, redis
r = redis.Redis()

def save(uid, name, item, prefs):
    r.hset(f"user:{uid}", mapping={"name": name, "level": 1, "prefs": json.dumps(prefs)})
    r.hset("everyone", uid, name)
    r.rpush(f"log:{uid}", item)
    r.set(f"session:{uid}", "active", ex=3600)
    r.set("user:count", 1)
    r.set(f"odd\n\"key':{uid}", 1)

def confuse(uid):
    r.set(f"mixed:{uid}", 1)
    r.lpush(f"mixed:{uid}", uid)
"#;

fn findings(folder: &Path) -> Vec<String> {
    let check = report(folder, &["check"]);
    let findings = check["findings"].as_array().unwrap().iter();
    findings.map(|it| format!("{} {} {}:{}", it["rule"], it["severity"], it["path"], it["line"])).collect()
}

#[test]
fn the_draft_changes_no_finding_and_no_price() {
    let folder = project(&[("app.py", FAULTY)]);
    let state = || (findings(folder.path()), report(folder.path(), &["cost"])["total_bytes"].clone());
    let before = state();
    assert!(before.0.len() >= 5, "{before:?}");
    assert_eq!(keylint(folder.path(), &["init"]).code, 0);
    assert_eq!(state(), before);
    insta::assert_snapshot!(read_to_string(folder.path().join("keylint.toml")).unwrap());
}

#[test]
fn filling_in_the_marked_lines_leaves_no_count_assumed() {
    let folder = project(&[("app.py", FAULTY)]);
    let draft = keylint(folder.path(), &["init", "--stdout"]).stdout;
    let filled = draft.replace("# uid = ", "uid = ");
    common::write(&folder.path().join("keylint.toml"), filled.as_bytes());
    assert_eq!(report(folder.path(), &["cost"])["assumed_bytes"], 0);
}

#[test]
fn an_existing_file_is_never_overwritten() {
    let folder = project(&[("app.py", FAULTY), ("keylint.toml", "not even TOML")]);
    let ran = keylint(folder.path(), &["init"]);
    assert!(ran.code == 2 && ran.stderr.contains("already exists"), "{}", ran.stderr);
    assert!(keylint(folder.path(), &["init", "--stdout"]).stdout.contains("[keys."));
    assert_eq!(read_to_string(folder.path().join("keylint.toml")).unwrap(), "not even TOML");
}

#[test]
fn a_key_in_a_schema_file_is_not_declared_again() {
    let folder = project(&[("app.py", FAULTY), ("app.keys.toml", "[keys.'session:{id}']\nttl = '1h'")]);
    assert_eq!(keylint(folder.path(), &["init"]).code, 0);
    assert!(!read_to_string(folder.path().join("keylint.toml")).unwrap().contains("session:"));
}

#[test]
fn a_project_with_no_keys_gets_a_valid_file() {
    let folder = project(&[]);
    assert_eq!([keylint(folder.path(), &["init"]).code, keylint(folder.path(), &["check"]).code], [0, 0]);
}

#[test]
fn the_committed_json_schema_is_current() {
    let committed = read_to_string(repository("keylint.schema.json")).unwrap();
    let is_current = keylint(&repository(""), &["json-schema"]).stdout == committed;
    assert!(is_current, "run `cargo run -- json-schema > keylint.schema.json`");
}

#[test]
fn only_the_size_of_a_literal_is_stated_without_a_mark() {
    let code = "import redis, time, uuid\nr = redis.Redis()\ndef save(uid):\n    \
                r.hset(f'user:{uid}', mapping={'state': 'active', 'token': str(uuid.uuid4()), 'seen': int(time.time())})\n    \
                r.set(f'token:{uid}', uuid.uuid4().hex)\n";
    let draft = keylint(project(&[("app.py", code)]).path(), &["init", "--stdout"]).stdout;
    for line in [
        "fields.state = 6",
        "fields.token = 36  # TODO: check this estimate",
        "fields.seen = { bytes = 10, format = \"int\" }  # TODO: check this estimate",
        "value = 32  # TODO: check this estimate",
    ] {
        assert!(draft.lines().any(|it| it == line), "{line}\n{draft}");
    }
}
