//! Positions, cancellation, errors and the life of the process.

use serde_json::{Value, json};

use crate::editor::Editor;
use crate::{LEAK, MISSING_TTL, NOTHING};

#[test]
fn positions_are_right_in_both_encodings_with_crlf_and_emoji() {
    let text = LEAK.replace("db.set", "print(\"😀é\"); db.set").replace('\n', "\r\n");
    for (offered, column) in [(json!(["utf-32", "utf-16"]), 21), (json!(["utf-16", "utf-8"]), 24)] {
        let mut editor =
            Editor::with(&[("app.py", &text)], json!({ "general": { "positionEncodings": offered } }), &[""]);
        assert_eq!(editor.diagnostics("app.py")[0]["range"]["start"], json!({ "line": 6, "character": column }));

        editor.replace("app.py", "session", "key🔑");
        let hover = editor.ask_at("hover", "app.py", "🔑");
        assert!(hover["contents"]["value"].as_str().unwrap().starts_with("key🔑:{token} (string)"), "{hover}");
        let marked = editor.diagnostics("app.py").remove(0);
        assert_eq!(editor.text_in("app.py", &marked["range"]), "set(f\"key🔑:{token}\", user)");
    }
}

#[test]
fn malformed_messages_get_errors_and_the_server_carries_on() {
    let mut editor = Editor::on(&[("app.py", LEAK)]);
    let cases = [
        ("{ not json", Value::Null, -32700),
        ("[]", Value::Null, -32600),
        (r#"{"id": "a", "method": 7}"#, json!("a"), -32600),
        (r#"{"id": 1, "method": "no/such"}"#, json!(1), -32601),
        (r#"{"id": 2, "method": "textDocument/hover", "params": {"position": -1}}"#, json!(2), -32602),
        (r#"{"id": 3, "method": "initialize"}"#, json!(3), -32600),
    ];
    for (body, id, code) in cases {
        editor.send_bodies(&[body.to_owned()]);
        let response = editor.response();
        assert_eq!((&response["id"], &response["error"]["code"]), (&id, &json!(code)), "{body}");
    }
    editor.notify("textDocument/didChange", json!(5));
    editor.notify("$/cancelRequest", json!("x"));
    let elsewhere = json!({ "textDocument": { "uri": "untitled:1" }, "position": { "line": 9, "character": 9 } });
    assert_eq!(editor.ask("textDocument/hover", elsewhere), Value::Null);
    assert_eq!(editor.rules("app.py"), MISSING_TTL);
}

#[test]
fn requests_that_are_cancelled_or_overtaken_by_an_edit_are_not_worked_on() {
    // Enough files that the first analysis cannot end while the four messages are being read.
    let files: Vec<_> = (0..200).map(|number| (format!("app{number}.py"), LEAK)).collect();
    let mut editor = Editor::on(&files.iter().map(|(path, text)| (path.as_str(), *text)).collect::<Vec<_>>());
    let document = json!({ "uri": editor.uri("app0.py"), "languageId": "python", "version": 1, "text": LEAK });
    let hover = json!({ "textDocument": document, "position": { "line": 6, "character": 15 } });
    let change =
        json!({ "textDocument": { "uri": document["uri"], "version": 2 }, "contentChanges": [{ "text": "" }] });
    let messages = [
        json!({ "method": "textDocument/didOpen", "params": { "textDocument": document } }),
        json!({ "id": "cancelled", "method": "textDocument/hover", "params": hover }),
        json!({ "id": "overtaken", "method": "textDocument/hover", "params": hover }),
        json!({ "method": "$/cancelRequest", "params": { "id": "cancelled" } }),
        json!({ "method": "textDocument/didChange", "params": change }),
    ];
    editor.send_bodies(&messages.map(|it| it.to_string()));
    let refusals = [editor.response(), editor.response()].map(|it| json!([it["id"], it["error"]["code"]]));
    assert_eq!(refusals, [json!(["cancelled", -32800]), json!(["overtaken", -32801])]);
    assert_eq!(editor.rules("app0.py"), NOTHING);
    assert!(editor.heard.iter().all(|it| it["params"]["version"] != 1));
    assert_eq!(editor.rules("app1.py"), MISSING_TTL);
}

#[test]
fn the_server_exits_with_0_only_after_a_shutdown() {
    let mut editor = Editor::on(&[]);
    assert_eq!(editor.ask("shutdown", Value::Null), Value::Null);
    assert_eq!(editor.request("workspace/symbol", json!({ "query": "" }))["error"]["code"], -32600);
    assert_eq!(editor.exit_code(), Some(0));

    let mut editor = Editor::uninitialized(&[]);
    assert_eq!(editor.request("workspace/symbol", json!({ "query": "" }))["error"]["code"], -32002);
    assert_eq!(editor.request("initialize", json!(1))["error"]["code"], -32602);
    assert_eq!(editor.exit_code(), Some(1));
}

#[test]
#[cfg(unix)]
fn a_folder_and_a_file_that_are_named_through_different_links_are_one_project() {
    for (folder, file) in [("link", "real/app.py"), ("real", "link/app.py")] {
        let mut editor = Editor::uninitialized(&[("real/app.py", LEAK)]);
        std::os::unix::fs::symlink("real", editor.folder.path().join("link")).unwrap();
        let folders = [editor.workspace_folder(folder)];
        editor.ask("initialize", json!({ "capabilities": {}, "workspaceFolders": folders }));
        editor.notify("initialized", json!({}));
        assert_eq!(editor.diagnostics(&format!("{folder}/app.py")).len(), 1);

        editor.open(file);
        assert!(editor.ask_at("hover", file, "session").is_object());
        assert_eq!((editor.diagnostics(file).len(), editor.diagnostics(&format!("{folder}/app.py")).len()), (1, 0));
    }
}
