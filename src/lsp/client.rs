//! What the editor can do, and what the server offers it.

use std::path::PathBuf;

use gen_lsp_types::Uri;
use serde_json::{Value, json};

use super::positions::Encoding;
use crate::project::normalise;

pub(super) struct Client {
    pub encoding: Encoding,
    pub shows_markdown: bool,
    pub watches_files: bool,
    pub refreshes_hints: bool,
    pub takes_action_literals: bool,
    pub takes_versioned_edits: bool,
    pub creates_files: bool,
}

impl Client {
    /// Reads only the capabilities that matter here, so that an oddity among the others does no harm.
    pub fn of(initialize: &Value) -> Self {
        let at = |pointer: &str| initialize["capabilities"].pointer(pointer).unwrap_or(&Value::Null);
        let lists = |pointer: &str, item: &str| at(pointer).as_array().is_some_and(|all| all.contains(&json!(item)));
        let takes_versioned_edits = at("/workspace/workspaceEdit/documentChanges") == true;
        Self {
            encoding: if lists("/general/positionEncodings", "utf-8") { Encoding::Utf8 } else { Encoding::Utf16 },
            shows_markdown: at("/textDocument/hover/contentFormat/0") == "markdown",
            watches_files: at("/workspace/didChangeWatchedFiles/dynamicRegistration") == true,
            refreshes_hints: at("/workspace/inlayHint/refreshSupport") == true,
            takes_action_literals: at("/textDocument/codeAction/codeActionLiteralSupport").is_object(),
            takes_versioned_edits,
            creates_files: takes_versioned_edits && lists("/workspace/workspaceEdit/resourceOperations", "create"),
        }
    }

    pub fn initialize_result(&self) -> Value {
        const INCREMENTAL: u8 = 2;
        json!({
            "serverInfo": { "name": "keylint", "version": env!("CARGO_PKG_VERSION") },
            "capabilities": {
                "positionEncoding": self.encoding.name(),
                "textDocumentSync": { "openClose": true, "change": INCREMENTAL, "save": true },
                "hoverProvider": true,
                "inlayHintProvider": true,
                "referencesProvider": true,
                "definitionProvider": true,
                "workspaceSymbolProvider": true,
                "codeActionProvider": self.takes_action_literals,
                "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
            },
        })
    }
}

pub(super) fn watcher_registration() -> Value {
    // The second glob is for folders: moving or deleting one gives no event for the files in it.
    const CREATED_OR_DELETED: u8 = 5;
    let watchers = json!([
        { "globPattern": "**/*.{py,rs,lua,redis,toml,conf,gitignore}" },
        { "globPattern": "**/*", "kind": CREATED_OR_DELETED },
    ]);
    let method = "workspace/didChangeWatchedFiles";
    json!({ "registrations": [{ "id": method, "method": method, "registerOptions": { "watchers": watchers } }] })
}

pub(super) fn initial_folders(initialize: &Value) -> Vec<Uri> {
    let uris: Vec<_> = match initialize["workspaceFolders"].as_array().filter(|folders| !folders.is_empty()) {
        Some(folders) => folders.iter().map(|folder| &folder["uri"]).collect(),
        None => vec![&initialize["rootUri"]],
    };
    uris.into_iter().filter_map(|uri| uri.as_str()?.parse().ok()).collect()
}

/// Clients spell one file's URI in several ways and through links, so the server compares real locations. A link to a
/// file is not followed, since a project knows that file by the link. None if the URI is not a file's.
pub(super) fn location_of(uri: &Uri) -> Option<PathBuf> {
    let path = spelt_location(uri)?;
    let folder = path.ancestors().find(|it| it.is_dir())?;
    Some(normalise(&folder.canonicalize().ok()?.join(path.strip_prefix(folder).ok()?)))
}

pub(super) fn spelt_location(uri: &Uri) -> Option<PathBuf> {
    uri.to_file_path().ok().filter(|_| uri.scheme() == "file").map(|path| normalise(&path))
}
