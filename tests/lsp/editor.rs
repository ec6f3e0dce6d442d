//! A client that keeps buffers and diagnostics as an editor does.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use gen_lsp_types::Uri;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::common;

/// Only so that a server that hangs fails its test.
const GIVE_UP_AFTER: Duration = Duration::from_secs(120);

pub struct Editor {
    pub folder: TempDir,
    /// Every notification and request from the server.
    pub heard: Vec<Value>,
    process: Child,
    input: ChildStdin,
    messages: Receiver<Value>,
    buffers: HashMap<String, String>,
    counter: i64,
    counts_bytes: bool,
}

pub fn full_capabilities() -> Value {
    json!({
        "textDocument": {
            "hover": { "contentFormat": ["markdown"] },
            "codeAction": { "codeActionLiteralSupport": { "codeActionKind": { "valueSet": [] } } },
        },
        "workspace": {
            "didChangeWatchedFiles": { "dynamicRegistration": true },
            "inlayHint": { "refreshSupport": true },
            "workspaceEdit": { "documentChanges": true, "resourceOperations": ["create"] },
        },
    })
}

impl Editor {
    pub fn on(files: &[(&str, &str)]) -> Self {
        Self::with(files, full_capabilities(), &[""])
    }

    pub fn with(files: &[(&str, &str)], capabilities: Value, folders: &[&str]) -> Self {
        let mut editor = Self::uninitialized(files);
        let folders: Vec<_> = folders.iter().map(|path| editor.workspace_folder(path)).collect();
        let result = editor.ask("initialize", json!({ "capabilities": capabilities, "workspaceFolders": folders }));
        editor.counts_bytes = result["capabilities"]["positionEncoding"] == "utf-8";
        editor.notify("initialized", json!({}));
        editor
    }

    pub fn uninitialized(files: &[(&str, &str)]) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_keylint"));
        let mut process = command
            .args(["lsp", "--stdio", "--clientProcessId=1"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let (input, mut output) = (process.stdin.take().unwrap(), BufReader::new(process.stdout.take().unwrap()));
        let (sender, messages) = mpsc::channel();
        std::thread::spawn(move || while read(&mut output).is_some_and(|it| sender.send(it).is_ok()) {});
        let (folder, heard, buffers) = (common::project(files), Vec::new(), HashMap::new());
        Self { folder, heard, process, input, messages, buffers, counter: 0, counts_bytes: false }
    }

    pub fn uri(&self, path: &str) -> String {
        Uri::from_file_path(self.folder.path().join(path)).unwrap().into()
    }

    pub fn path(&self, uri: &Value) -> String {
        let location = uri.as_str().unwrap().parse::<Uri>().unwrap().to_file_path().unwrap();
        location.strip_prefix(self.folder.path()).unwrap().to_str().unwrap().to_owned()
    }

    pub fn workspace_folder(&self, path: &str) -> Value {
        json!({ "uri": self.uri(path), "name": path })
    }

    /// In one write, so that the server finds them waiting together.
    pub fn send_bodies(&mut self, bodies: &[String]) {
        let frames: String =
            bodies.iter().map(|body| format!("Content-Length: {}\r\n\r\n{body}", body.len())).collect();
        self.input.write_all(frames.as_bytes()).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send_bodies(&[json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string()]);
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.counter += 1;
        let id = self.counter;
        self.send_bodies(&[json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }).to_string()]);
        let response = self.response();
        assert_eq!(response["id"], id);
        response
    }

    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        let response = self.request(method, params);
        response.get("result").unwrap_or_else(|| panic!("{response}")).clone()
    }

    pub fn response(&mut self) -> Value {
        std::iter::repeat_with(|| self.receive()).find(|message| message.get("method").is_none()).unwrap()
    }

    pub fn receive(&mut self) -> Value {
        let message = self.messages.recv_timeout(GIVE_UP_AFTER).expect("the server sends a message");
        self.heard.extend(message.get("method").map(|_| message.clone()));
        message
    }

    pub fn exit_code(&mut self) -> Option<i32> {
        self.notify("exit", Value::Null);
        self.process.wait().unwrap().code()
    }

    pub fn text(&self, path: &str) -> String {
        let on_disk = || std::fs::read_to_string(self.folder.path().join(path)).unwrap_or_default();
        self.buffers.get(path).cloned().unwrap_or_else(on_disk)
    }

    pub fn write(&self, path: &str, text: &str) {
        common::write(&self.folder.path().join(path), text.as_bytes());
    }

    pub fn open(&mut self, path: &str) {
        let text = self.text(path);
        let document = json!({ "uri": self.uri(path), "languageId": "", "version": self.counter, "text": text });
        self.buffers.insert(path.to_owned(), text);
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
    }

    pub fn close(&mut self, path: &str) {
        self.buffers.remove(path);
        self.notify("textDocument/didClose", json!({ "textDocument": { "uri": self.uri(path) } }));
    }

    /// Replaces the first `old` in the buffer, opening it if need be.
    pub fn replace(&mut self, path: &str, old: &str, new: &str) {
        self.edit(path, &self.range_of(path, old), new);
    }

    fn edit(&mut self, path: &str, range: &Value, new: &str) {
        if !self.buffers.contains_key(path) {
            self.open(path);
        }
        let (mut text, bytes) = (self.text(path), self.bytes(path, range));
        text.replace_range(bytes, new);
        self.buffers.insert(path.to_owned(), text);
        self.counter += 1;
        let document = json!({ "uri": self.uri(path), "version": self.counter });
        let changes = json!([{ "range": range, "text": new }]);
        self.notify("textDocument/didChange", json!({ "textDocument": document, "contentChanges": changes }));
    }

    pub fn apply(&mut self, action: &Value) {
        for change in action["edit"]["documentChanges"].as_array().unwrap() {
            if change["kind"] == "create" {
                self.write(&self.path(&change["uri"]), "");
                continue;
            }
            for edit in change["edits"].as_array().unwrap().iter().rev() {
                self.edit(
                    &self.path(&change["textDocument"]["uri"]),
                    &edit["range"],
                    edit["newText"].as_str().unwrap(),
                );
            }
        }
    }

    fn position(&self, before: &str) -> Value {
        let line = before.rsplit('\n').next().unwrap();
        let character = if self.counts_bytes { line.len() } else { line.encode_utf16().count() };
        json!({ "line": before.matches('\n').count(), "character": character })
    }

    pub fn range_of(&self, path: &str, needle: &str) -> Value {
        let text = self.text(path);
        let start = text.find(needle).unwrap_or_else(|| panic!("no {needle:?} in {text:?}"));
        json!({ "start": self.position(&text[..start]), "end": self.position(&text[..start + needle.len()]) })
    }

    fn bytes(&self, path: &str, range: &Value) -> std::ops::Range<usize> {
        let text = self.text(path);
        let offset = |position: &Value| {
            let found = (0..=text.len()).find(|&at| text.get(..at).is_some_and(|it| self.position(it) == *position));
            found.unwrap_or_else(|| panic!("{position} is not in {text:?}"))
        };
        offset(&range["start"])..offset(&range["end"])
    }

    pub fn text_in(&self, path: &str, range: &Value) -> String {
        self.text(path)[self.bytes(path, range)].to_owned()
    }

    /// Asks with the cursor at the start of `needle`. The parameters suit every request about a place.
    pub fn ask_at(&mut self, method: &str, path: &str, needle: &str) -> Value {
        let range = self.range_of(path, needle);
        let params = json!({
            "textDocument": { "uri": self.uri(path) },
            "position": range["start"],
            "range": range,
            "context": { "includeDeclaration": true, "diagnostics": [] },
        });
        self.ask(&format!("textDocument/{method}"), params)
    }

    /// The server answers only once it has published, so a request waits for it to catch up.
    pub fn diagnostics(&mut self, path: &str) -> Vec<Value> {
        self.ask("workspace/symbol", json!({ "query": "" }));
        self.published(path).pop().unwrap_or_default()
    }

    /// Every list that was published for a file, oldest first.
    pub fn published(&self, path: &str) -> Vec<Vec<Value>> {
        let about = self.heard.iter().map(|it| &it["params"]).filter(|it| it["uri"] == self.uri(path));
        about.map(|it| it["diagnostics"].as_array().unwrap().clone()).collect()
    }

    /// The rules behind a file's errors and warnings.
    pub fn rules(&mut self, path: &str) -> Vec<String> {
        let serious = self.diagnostics(path).into_iter().filter(|it| it["severity"].as_u64() <= Some(2));
        serious.map(|it| it["code"].as_str().unwrap_or("no rule").to_owned()).collect()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

fn read(output: &mut impl BufRead) -> Option<Value> {
    let mut header = String::new();
    output.read_line(&mut header).ok()?;
    output.read_line(&mut header).ok()?;
    let length = header.strip_prefix("Content-Length:")?.trim().parse().ok()?;
    serde_json::from_reader(output.take(length)).ok()
}
