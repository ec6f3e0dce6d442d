use serde_json::{Value, json};

use crate::diagnostics::EMBEDDED_SCRIPT;
use crate::editor::Editor;
use crate::{LEAK, MISSING_TTL, NOTHING, RUST_LEAK, common};

fn action(editor: &mut Editor, path: &str, needle: &str, title: &str) -> Value {
    let actions = editor.ask_at("codeAction", path, needle);
    let found = actions.as_array().unwrap().iter().find(|it| it["title"].as_str().unwrap().starts_with(title));
    found.unwrap_or_else(|| panic!("no {title} in {actions}")).clone()
}

#[test]
fn a_safe_fix_is_the_one_that_check_makes() {
    let text = format!("{LEAK}    db.expire(f\"session:{{token}}\", 60)\n");
    let mut editor = Editor::on(&[("app.py", &text)]);
    let fix = action(&mut editor, "app.py", &text, "Fix: ");
    assert_eq!(fix["isPreferred"], true);
    editor.apply(&fix);
    assert_eq!(editor.rules("app.py"), NOTHING);

    common::keylint(editor.folder.path(), &["check", "--fix"]);
    assert_ne!(editor.text("app.py"), text);
    assert_eq!(editor.text("app.py"), std::fs::read_to_string(editor.folder.path().join("app.py")).unwrap());
}

#[test]
fn a_suppression_is_a_comment_in_the_language_of_its_line() {
    let comment = "keylint: ignore[missing-ttl] TODO: say why";
    let one_line_script = EMBEDDED_SCRIPT.replace("\"\"\"\n        ", "\"").replace("\n    \"\"\"", "\"");
    let cases = [
        ("app.py", LEAK.replace('\n', "\r\n"), format!("    # {comment}\r\n    db.set")),
        ("app.py", LEAK.replace("db.set", "db \\\n        .set"), format!("user)  # {comment}\n")),
        ("src/lib.rs", RUST_LEAK.to_owned(), format!("    // {comment}\n    con.set")),
        ("app.py", EMBEDDED_SCRIPT.to_owned(), format!("        -- {comment}\n        redis.call")),
        ("app.py", one_line_script, format!("    # {comment}\n    db.eval")),
    ];
    for (path, text, expected) in cases {
        let mut editor = Editor::on(&[(path, &text)]);
        assert_eq!(editor.rules(path), MISSING_TTL, "{text}");
        let suppression = action(&mut editor, path, &text, "Suppress missing-ttl");
        editor.apply(&suppression);
        assert!(editor.text(path).contains(&expected), "{}", editor.text(path));
        assert_eq!(editor.rules(path), NOTHING, "{}", editor.text(path));
    }
}

#[test]
fn declaring_a_key_creates_the_settings_if_there_are_none() {
    let mut editor = Editor::on(&[("app.py", &LEAK.replace(", user)\n", ", user, ex=1800)\n"))]);
    let declaration = action(&mut editor, "app.py", "session:", "Declare `session:{token}` in keylint.toml");
    editor.apply(&declaration);
    assert_eq!(editor.text("keylint.toml"), "[keys.\"session:{token}\"]\ntype = \"string\"\nttl = \"30m\"\n");
    assert_eq!(editor.ask_at("definition", "app.py", "session:")[0]["uri"], editor.uri("keylint.toml"));
    assert_eq!(editor.ask_at("codeAction", "app.py", "session:"), json!([]));
}

#[test]
fn a_key_is_declared_beside_its_relatives() {
    let relative = "[keys.\"session:count\"]\nexternal = true";
    let files = [("app.py", LEAK), ("keylint.toml", "[keys.motd]\nexternal = true\n"), ("auth.keys.toml", relative)];
    let mut editor = Editor::on(&files);
    let declaration = action(&mut editor, "app.py", "session:", "Declare");
    editor.apply(&declaration);
    assert_eq!(
        editor.text("auth.keys.toml"),
        format!("{relative}\n\n[keys.\"session:{{token}}\"]\ntype = \"string\"\n")
    );
}

#[test]
fn no_edit_is_offered_for_text_that_was_not_analysed() {
    let mut editor = Editor::on(&[("app.py", LEAK)]);
    editor.replace("app.py", "def sign_in", "def (\ndef sign_in");
    let actions = editor.ask_at("codeAction", "app.py", "session:").to_string();
    assert!(actions.contains("Declare") && !actions.contains("Suppress"), "{actions}");
}

#[test]
fn a_simple_client_gets_plain_edits_and_no_file_creation() {
    let capabilities = json!({ "textDocument": { "codeAction": { "codeActionLiteralSupport": {} } } });
    let mut editor = Editor::with(&[("app.py", LEAK)], capabilities, &[""]);
    let actions = editor.ask_at("codeAction", "app.py", "session:");
    assert_eq!(actions.as_array().unwrap().len(), 1);
    assert!(actions[0]["edit"]["changes"][editor.uri("app.py")].is_array());
}
