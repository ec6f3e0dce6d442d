use serde_json::json;

use crate::editor::{Editor, full_capabilities};
use crate::{EXPIRY, LEAK, MISSING_TTL, NOTHING, RUST_LEAK, common};

const SCRIPT: &str = "local name = 'visit:' .. ARGV[1]\nredis.call('SET', name, ARGV[2])\n";
const SCRIPT_LOADER: &str = r#"use redis::{Connection, RedisResult, Script};

pub fn visit(con: &mut Connection, id: u64) -> RedisResult<()> {
    Script::new(include_str!("visit.lua")).arg(id).arg(1).invoke(con)
}
"#;
pub const EMBEDDED_SCRIPT: &str = r#"import redis

db = redis.Redis()


def visit(uid):
    db.eval("""
        redis.call('SET', 'visit:' .. ARGV[1], 1)
    """, 0, uid)
"#;

#[test]
fn diagnostics_are_the_findings_of_check_in_every_kind_of_file() {
    let schema = "[keys.\"old:{id}\"]\ntype = \"string\" # keylint: ignore[no-such-rule] x\n";
    let rust = RUST_LEAK.replace("session", "ticket");
    let files = [
        ("app.py", LEAK),
        ("src/lib.rs", &rust),
        ("src/main.rs", SCRIPT_LOADER),
        ("src/visit.lua", SCRIPT),
        ("app.keys.toml", schema),
    ];
    let mut editor = Editor::on(&files);
    let report = common::report(editor.folder.path(), &["check", "--min-severity", "info"]);
    for path in ["app.py", "src/lib.rs", "src/visit.lua", "app.keys.toml"] {
        let findings = report["findings"].as_array().unwrap().iter().filter(|it| it["path"] == path);
        let expected: Vec<_> = findings.map(|it| json!([it["rule"], it["line"], it["message"]])).collect();
        let shown = editor.diagnostics(path).into_iter().map(|it| {
            let line = it["range"]["start"]["line"].as_u64().unwrap() + 1;
            json!([it["code"], line, it["message"].as_str().unwrap().lines().next()])
        });
        assert!(!expected.is_empty(), "{path}");
        assert_eq!(shown.collect::<Vec<_>>(), expected);
    }
}

#[test]
fn a_diagnostic_has_related_places_and_the_rules_explanation() {
    let reader = EXPIRY.replace("expire(f\"session:{sid}\", 60)", "lpush(f\"session:{sid}\", 1)");
    let mut editor = Editor::on(&[("a.py", LEAK), ("b.py", &reader)]);
    let all = [editor.diagnostics("a.py"), editor.diagnostics("b.py")].concat();
    let conflict = all.iter().find(|it| it["code"] == "type-conflict").unwrap();
    let related = &conflict["relatedInformation"][0]["location"];
    assert!(editor.text_in(&editor.path(&related["uri"]), &related["range"]).contains("session:"));
    assert_eq!(conflict["source"], "keylint");
    assert!(conflict["message"].as_str().unwrap().contains("`keylint explain type-conflict`"));
}

#[test]
fn an_unsaved_expire_clears_the_warning_in_another_file_until_it_is_discarded() {
    let mut editor = Editor::on(&[("src/lib.rs", RUST_LEAK), ("touch.py", &EXPIRY.replace("db.expire", "print"))]);
    assert_eq!(editor.rules("src/lib.rs"), MISSING_TTL);
    editor.replace("touch.py", "print(f\"session:{sid}\", 60)", "pass");
    assert_eq!(editor.rules("src/lib.rs"), MISSING_TTL);
    editor.replace("touch.py", "pass", "db.expire(f\"session:{sid}\", 60)");
    assert!(!editor.rules("src/lib.rs").contains(&"missing-ttl".to_owned()));
    editor.close("touch.py");
    assert_eq!(editor.rules("src/lib.rs"), MISSING_TTL);
}

#[test]
fn a_buffer_that_was_never_saved_counts_unless_it_is_a_test() {
    let mut editor = Editor::on(&[]);
    editor.replace("new file é.py", "", LEAK);
    editor.replace("test_touch.py", "", EXPIRY);
    assert_eq!(editor.rules("new file é.py"), MISSING_TTL);
    editor.close("new file é.py");
    assert_eq!(editor.rules("new file é.py"), NOTHING);
}

#[test]
fn half_typed_code_keeps_its_warnings_in_place() {
    let cases = [
        ("app.py", LEAK, "    db.set", "    log(user, [\n"),
        ("app.py", LEAK, "    db.set", "    \"\"\"Signs in\n"),
        ("app.py", EMBEDDED_SCRIPT, "    db.eval", "    \"\"\"Counts\n"),
        ("src/lib.rs", RUST_LEAK, "    con.set", "    let x = log(user, [\n"),
        ("src/visit.lua", SCRIPT, "redis.call", "if log(name, {\n"),
        ("app.py", EMBEDDED_SCRIPT, "        redis.call", "        if log(name, {\n"),
    ];
    for (path, text, before, typed) in cases {
        let mut editor = Editor::on(&[(path, text), ("src/main.rs", SCRIPT_LOADER)]);
        let marked = |editor: &mut Editor| {
            let found = editor.diagnostics(path);
            found.iter().map(|it| (it["code"].clone(), editor.text_in(path, &it["range"]))).collect::<Vec<_>>()
        };
        let at_first = marked(&mut editor);
        assert!(!at_first.is_empty(), "{text}");
        editor.replace(path, before, &format!("{typed}{before}"));
        assert_eq!(marked(&mut editor), at_first, "{text}");
        editor.replace(path, typed, "");
        assert_eq!(marked(&mut editor), at_first, "{text}");
    }
}

#[test]
fn half_typed_code_does_not_bring_warnings_to_other_files() {
    let mut editor = Editor::on(&[("app.py", LEAK), ("touch.py", EXPIRY)]);
    let at_first = editor.diagnostics("app.py");
    editor.replace("touch.py", "def touch(sid):", "def touch(sid, \"\"\"");
    assert_eq!(editor.diagnostics("app.py"), at_first);
    editor.replace("touch.py", "\"\"\"", "a):\n    pass\n\n\ndef other(sid):");
    editor.replace("touch.py", "db.expire(f\"session:{sid}\", 60)", "pass");
    assert_eq!(editor.rules("app.py"), MISSING_TTL);
}

#[test]
fn a_file_that_is_opened_broken_says_so() {
    let mut editor = Editor::on(&[("src/lib.rs", &format!("{RUST_LEAK}fn ("))]);
    editor.open("src/lib.rs");
    assert!(editor.diagnostics("src/lib.rs")[0]["message"].as_str().unwrap().starts_with("not checked in full"));
    editor.replace("src/lib.rs", "fn (", "");
    assert_eq!(editor.rules("src/lib.rs"), MISSING_TTL);
}

#[test]
fn broken_settings_are_a_diagnostic_and_the_last_sound_ones_stay_in_force() {
    let mut editor = Editor::on(&[("app.py", LEAK), ("keylint.toml", "[rules]\nmissing-tl = \"error\"\n")]);
    let mistake = &editor.diagnostics("keylint.toml")[0];
    assert_eq!(editor.text_in("keylint.toml", &mistake["range"]), "missing-tl");
    assert!(mistake["message"].as_str().unwrap().contains("did you mean `missing-ttl`?"));

    editor.replace("keylint.toml", "missing-tl", "missing-ttl");
    assert_eq!(editor.rules("keylint.toml"), NOTHING);
    editor.replace("keylint.toml", "error\"", "of");
    assert_eq!(editor.diagnostics("keylint.toml").len(), 1);
    assert_eq!(editor.diagnostics("app.py")[0]["severity"], 1);
    editor.replace("keylint.toml", "of", "off\"");
    assert_eq!([editor.rules("keylint.toml"), editor.rules("app.py")], [NOTHING; 2]);
}

#[test]
fn unsaved_schemas_and_exclusions_apply() {
    let mut editor = Editor::on(&[("app.py", LEAK), ("app.keys.toml", ""), ("keylint.toml", "")]);
    editor.replace("app.keys.toml", "", "[keys.\"session:{id}\"]\nttl = \"never\"\n");
    assert_eq!(editor.rules("app.py"), NOTHING);
    editor.close("app.keys.toml");
    assert_eq!(editor.rules("app.py"), MISSING_TTL);
    editor.replace("keylint.toml", "", "exclude = [\"app.py\"]\n");
    assert_eq!(editor.rules("app.py"), NOTHING);
}

#[test]
fn watched_files_are_read_again() {
    let mut editor = Editor::on(&[("app.py", "")]);
    let rules_after = |editor: &mut Editor, changed: &str| {
        let changes = json!([{ "uri": editor.uri(changed), "type": 2 }]);
        editor.notify("workspace/didChangeWatchedFiles", json!({ "changes": changes }));
        editor.rules("app.py")
    };
    assert_eq!(editor.rules("app.py"), NOTHING);
    assert_eq!(editor.heard[0]["method"], "client/registerCapability");
    editor.write("app.py", LEAK);
    assert_eq!(rules_after(&mut editor, "app.py"), MISSING_TTL);
    editor.write("jobs/touch.py", EXPIRY);
    assert!(!rules_after(&mut editor, "jobs/touch.py").contains(&"missing-ttl".to_owned()));
    std::fs::remove_dir_all(editor.folder.path().join("jobs")).unwrap();
    assert_eq!(rules_after(&mut editor, "jobs"), MISSING_TTL);
    editor.write("keylint.toml", "[rules]\nmissing-ttl = \"off\"\n");
    assert_eq!(rules_after(&mut editor, "keylint.toml"), NOTHING);
}

#[test]
fn the_disk_is_polled_for_an_editor_that_cannot_watch_it() {
    let mut editor = Editor::with(&[("app.py", "")], json!({}), &[""]);
    assert_eq!(editor.rules("app.py"), NOTHING);
    editor.write("app.py", LEAK);
    assert_eq!(editor.receive()["params"]["diagnostics"][0]["code"], "missing-ttl");
}

#[test]
fn each_folder_and_each_nested_project_has_its_own_keyspace() {
    let files = [
        ("a/app.py", LEAK),
        ("a/nested/keylint.toml", ""),
        ("a/nested/touch.py", EXPIRY),
        ("a/nested/src/lib.rs", &RUST_LEAK.replace("session", "ticket")),
        ("b/touch.py", EXPIRY),
        ("c/app.py", LEAK),
    ];
    let mut editor = Editor::with(&files, full_capabilities(), &["a", "b"]);
    assert_eq!([editor.rules("a/app.py"), editor.rules("a/nested/src/lib.rs")], [MISSING_TTL; 2]);
    assert_eq!(editor.rules("c/app.py"), NOTHING);

    let event = json!({ "added": [editor.workspace_folder("c")], "removed": [editor.workspace_folder("a")] });
    editor.notify("workspace/didChangeWorkspaceFolders", json!({ "event": event }));
    assert_eq!(editor.rules("a/app.py"), NOTHING);
    assert_eq!(editor.rules("c/app.py"), MISSING_TTL);
}

#[test]
fn a_file_opened_without_a_folder_is_checked() {
    let mut editor = Editor::with(&[("app.py", LEAK), (".git/HEAD", "")], full_capabilities(), &[]);
    editor.open("app.py");
    assert_eq!(editor.rules("app.py"), MISSING_TTL);
}

#[test]
fn a_large_project_gets_a_quick_answer_and_then_the_full_one() {
    let function =
        |n| format!("def read{n}(uid):\n    return [db.get(f'k{n}:{{uid}}:{{part}}') for part in range(uid)]\n");
    let bulk = format!("import redis\ndb = redis.Redis()\n{}", (0..1500).map(function).collect::<String>());
    let store = "import redis
class Store:
    def __init__(self):
        self.db, self.key = redis.Redis(), 'plain'
    def put(self):
        self.db.set(self.key, 1)
    def scan(self):
        return None
";
    let mut editor = Editor::on(&[("bulk.py", &bulk), ("store.py", store)]);
    editor.open("store.py");
    assert_eq!(editor.rules("store.py"), NOTHING);
    editor.replace("store.py", "return None", "return self.db.keys()");
    assert_eq!(editor.rules("store.py"), ["keys-command"]);
    // Only the full analysis follows a field to the methods that read it.
    editor.replace("store.py", "'plain'", "'with space'");
    while editor.receive()["params"]["diagnostics"][0]["code"] != "key-naming" {}
}

#[test]
fn what_the_baseline_accepts_is_not_shown() {
    let baseline =
        "# keylint baseline, version 1\n{\"path\":\"app.py\",\"rule\":\"missing-ttl\",\"key\":\"session:{}\"}\n";
    let mut editor = Editor::on(&[("app.py", LEAK), ("keylint.toml", "baseline = 'old'"), ("old", baseline)]);
    assert_eq!(editor.rules("app.py"), NOTHING);
    editor.open("app.py");
    editor.replace("app.py", "session:", "ticket:");
    assert_eq!(editor.rules("app.py"), MISSING_TTL);
}
