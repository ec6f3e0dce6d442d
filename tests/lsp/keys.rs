//! Hover, hints and navigation.

use serde_json::{Value, json};

use crate::LEAK;
use crate::editor::Editor;

const SCHEMA: &str = r#"[placeholders]
uid = { count = 1_000, bytes = 7 }

[keys."user:{uid}"]
type = "hash"
ttl = "30d"
owner = "accounts"
doc = "Profile"
fields = { name = 12, plan = 4 }
"#;

const PYTHON: &str = r#"import redis

db = redis.Redis()


def user_key(uid):
    return f"user:{uid}"


def rename(uid, name):
    db.hset(user_key(uid), "name", name)
"#;

const RUST: &str = r#"use redis::{Commands, Connection, RedisResult};

pub fn name(con: &mut Connection, id: u64) -> RedisResult<String> {
    con.hget(format!("user:{id}"), "name")
}
"#;

fn shop() -> Editor {
    Editor::on(&[("keylint.toml", SCHEMA), ("app.py", PYTHON), ("src/lib.rs", RUST), ("auth.py", LEAK)])
}

fn hover(editor: &mut Editor, path: &str, needle: &str) -> String {
    editor.ask_at("hover", path, needle)["contents"]["value"].as_str().unwrap().to_owned()
}

/// Each hint in a file, with the text before it on its line.
fn hints(editor: &mut Editor, path: &str) -> Vec<(String, String)> {
    let hints = editor.ask_at("inlayHint", path, &editor.text(path));
    let placed = hints.as_array().unwrap().iter().map(|hint| {
        let before = json!({ "start": { "line": hint["position"]["line"], "character": 0 }, "end": hint["position"] });
        (editor.text_in(path, &before).trim().to_owned(), hint["label"].as_str().unwrap().to_owned())
    });
    placed.collect()
}

fn places(editor: &Editor, locations: &Value) -> Vec<String> {
    let described = locations.as_array().unwrap().iter().map(|location| {
        let path = editor.path(&location["uri"]);
        format!("{path} {}", editor.text_in(&path, &location["range"]))
    });
    described.collect()
}

#[test]
fn hover_describes_a_key_wherever_it_is_named() {
    let mut editor = shop();
    let text = hover(&mut editor, "app.py", "user_key(uid), ");
    let facts = ["`user:{uid}` (hash)", "`name` and `plan`", "TTL 30d", "listpack", "for 1,000 keys", "`accounts`"];
    for fact in facts {
        assert!(text.contains(fact), "{fact} is not in {text}");
    }
    for (path, needle) in [("app.py", "user:"), ("src/lib.rs", "user:"), ("keylint.toml", "user:")] {
        assert!(text.starts_with(hover(&mut editor, path, needle).split("\n\n`").next().unwrap()), "{path}");
    }
    assert_eq!(editor.ask_at("hover", "app.py", "rename"), Value::Null);
}

#[test]
fn hover_says_what_is_assumed_and_why_a_finding_matters() {
    let text = hover(&mut shop(), "auth.py", "session:");
    assert!(text.contains("value size assumed") && text.contains("how many there are is not known"), "{text}");
    assert!(text.contains("`missing-ttl`: "), "{text}");
}

#[test]
fn the_projects_text_stays_text_in_a_hover() {
    let schema = SCHEMA.replace("Profile", "`<b>[x](command:y)\\n# z");
    let files = [("keylint.toml", schema.as_str())];
    assert!(hover(&mut Editor::on(&files), "keylint.toml", "user:").contains("`` `<b>[x](command:y)\\n# z ``"));

    let plain = Editor::with(&files, json!({}), &[""]).ask_at("hover", "keylint.toml", "user:");
    assert_eq!(plain["contents"]["kind"], "plaintext");
    assert!(plain["contents"]["value"].as_str().unwrap().starts_with("user:{uid} (hash)"));
}

#[test]
fn hover_finds_its_key_in_half_typed_code() {
    let mut editor = shop();
    editor.replace("src/lib.rs", "use redis", "fn unfinished(\nuse redis");
    let text = hover(&mut editor, "src/lib.rs", "user:");
    assert!(text.starts_with("`user:{uid}`") && text.ends_with("that parsed."), "{text}");
}

#[test]
fn hints_give_the_pattern_where_the_code_does_not_and_the_bytes_per_key() {
    let mut editor = shop();
    let [(header, size)] = &hints(&mut editor, "keylint.toml")[..] else { panic!("one key is declared") };
    assert_eq!(header, "[keys.\"user:{uid}\"]");
    assert!(size.strip_suffix(" B/key").unwrap().parse::<u32>().is_ok(), "{size}");
    assert_eq!(hints(&mut editor, "app.py"), [("db.hset(user_key(uid)".to_owned(), format!("user:{{uid}} · {size}"))]);
    assert!(hints(&mut editor, "auth.py")[0].1.starts_with('~'));
    assert_eq!(editor.ask_at("inlayHint", "app.py", "import redis"), json!([]));

    editor.heard.clear();
    editor.replace("keylint.toml", "name = 12", "name = 60");
    assert!(!hints(&mut editor, "app.py")[0].1.ends_with(size));
    while editor.heard.iter().all(|it| it["method"] != "workspace/inlayHint/refresh") {
        editor.receive();
    }
}

#[test]
fn references_are_the_readers_and_writers_in_both_languages() {
    let mut editor = shop();
    let found = editor.ask_at("references", "src/lib.rs", "user:");
    let expected = [
        "app.py hset(user_key(uid), \"name\", name)",
        "keylint.toml [keys.\"user:{uid}\"]",
        "src/lib.rs hget(format!(\"user:{id}\"), \"name\")",
    ];
    assert_eq!(places(&editor, &found), expected);
}

#[test]
fn definition_is_the_declaration() {
    let mut editor = shop();
    let found = editor.ask_at("definition", "app.py", "user:");
    assert_eq!(places(&editor, &found), ["keylint.toml [keys.\"user:{uid}\"]"]);
    assert_eq!(editor.ask_at("definition", "auth.py", "session:"), Value::Null);
}

#[test]
fn workspace_symbols_search_the_keyspace() {
    let mut editor = shop();
    let mut search = |query: &str| {
        let found = editor.ask("workspace/symbol", json!({ "query": query }));
        let described = found.as_array().unwrap().iter().map(|it| (&it["name"], editor.path(&it["location"]["uri"])));
        described.map(|(name, path)| format!("{} {path}", name.as_str().unwrap())).collect::<Vec<_>>()
    };
    assert_eq!(search(""), ["session:{token} auth.py", "user:{uid} keylint.toml"]);
    assert_eq!(search("SesTok"), ["session:{token} auth.py"]);
    assert!(search("cart").is_empty());
}
