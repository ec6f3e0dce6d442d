//! The event loop: take in every waiting message, analyse once, publish, then answer.

use std::collections::BTreeSet;
use std::io;
use std::mem::take;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use gen_lsp_types::{
    DidChangeTextDocumentParams, DidChangeWatchedFilesParams, DidChangeWorkspaceFoldersParams,
    DidCloseTextDocumentParams, DidOpenTextDocumentParams, Uri,
};
use lsp_server::{ErrorCode, Notification, Request, RequestId, Response};
use serde_json::{Value, from_value, json};

use super::buffers::{Buffer, Buffers};
use super::client::{self, Client, location_of};
use super::projects::Projects;
use super::publish::Published;
use super::snapshot::Snapshot;
use super::transport::{self, Inbox, Incoming};
use super::{Ending, features};
use crate::base::Language;

/// For editors that cannot watch files, the disk is scanned when idle: this often at most, and for 1% of the time.
const SHORTEST_POLL: Duration = Duration::from_secs(2);
const POLL_PER_SCAN: u32 = 100;

/// How long the editor must be idle before a provisional analysis is replaced by a full one.
const SETTLING_TIME: Duration = Duration::from_millis(300);

/// The protocol's `MessageType.Error`.
const ERROR_MESSAGE: u8 = 1;

struct Server {
    client: Client,
    buffers: Buffers,
    projects: Projects,
    published: Published,
    /// Requests that wait for the analysis to catch up.
    waiting: Vec<Request>,
    edited: BTreeSet<PathBuf>,
    needs_scan: bool,
    needs_publishing: bool,
    needs_new_hints: bool,
    scan_time: Duration,
    requests_sent: i32,
    is_shut_down: bool,
}

pub(super) fn run(inbox: Inbox) -> io::Result<Ending> {
    let mut server: Option<Server> = None;
    loop {
        let incoming = inbox.next(server.as_ref().map_or(Duration::MAX, Server::patience));
        let ending = match &server {
            Some(server) if server.is_shut_down => Ending::AfterShutdown,
            _ => Ending::Abrupt,
        };
        match (incoming, &mut server) {
            (Some(Incoming::End(result)), _) => return result.map(|()| ending),
            (Some(Incoming::Notification(it)), _) if it.method == "exit" => return Ok(ending),
            (Some(Incoming::Malformed { id, code, reason }), _) => transport::refuse(id, code, &reason)?,
            (Some(Incoming::Request(request)), None) => server = Server::initialize(request)?,
            (Some(Incoming::Request(request)), Some(server)) => server.accept(request)?,
            (Some(Incoming::Notification(notification)), Some(server)) => server.note(notification)?,
            (None, Some(server)) if server.has_work() => server.work(&inbox.staleness())?,
            (None, Some(server)) if server.projects.is_provisional() && !server.is_shut_down => {
                server.projects.by_root.values_mut().for_each(|project| project.is_stale |= project.is_provisional);
                server.needs_publishing = true;
            }
            (None, Some(server)) => server.needs_scan = true,
            (Some(Incoming::Notification(_)) | None, None) => {}
        }
    }
}

impl Server {
    fn initialize(request: Request) -> io::Result<Option<Self>> {
        if request.method != "initialize" {
            return transport::refuse(request.id, ErrorCode::ServerNotInitialized, "send `initialize` first")
                .map(|()| None);
        }
        if !request.params["capabilities"].is_object() {
            return transport::refuse(request.id, ErrorCode::InvalidParams, "`capabilities` is missing").map(|()| None);
        }
        let client = Client::of(&request.params);
        let mut projects = Projects::default();
        client::initial_folders(&request.params).iter().for_each(|uri| projects.add_folder(uri));
        transport::send(Response::new_ok(request.id, client.initialize_result()))?;
        Ok(Some(Self {
            client,
            buffers: Buffers::new(),
            projects,
            published: Published::default(),
            waiting: Vec::new(),
            edited: BTreeSet::new(),
            needs_scan: false,
            needs_publishing: false,
            needs_new_hints: false,
            scan_time: Duration::ZERO,
            requests_sent: 0,
            is_shut_down: false,
        }))
    }

    fn has_work(&self) -> bool {
        let is_behind = self.needs_scan || !self.edited.is_empty() || self.projects.is_stale();
        !self.is_shut_down && (is_behind || self.needs_publishing || !self.waiting.is_empty())
    }

    /// How long to wait for a message.
    fn patience(&self) -> Duration {
        match () {
            () if self.has_work() => Duration::ZERO,
            () if self.projects.is_provisional() && !self.is_shut_down => SETTLING_TIME,
            () if self.client.watches_files || self.is_shut_down => Duration::MAX,
            () => SHORTEST_POLL.max(self.scan_time * POLL_PER_SCAN),
        }
    }

    fn accept(&mut self, request: Request) -> io::Result<()> {
        match request.method.as_str() {
            _ if self.is_shut_down => {
                transport::refuse(request.id, ErrorCode::InvalidRequest, "the server is shut down")
            }
            "initialize" => {
                transport::refuse(request.id, ErrorCode::InvalidRequest, "the server is already initialized")
            }
            "shutdown" => {
                self.is_shut_down = true;
                self.drop_waiting(ErrorCode::RequestCanceled, "the server is shutting down", |_| true)?;
                transport::send(Response::new_ok(request.id, ()))
            }
            _ => {
                self.waiting.push(request);
                Ok(())
            }
        }
    }

    fn note(&mut self, Notification { method, params }: Notification) -> io::Result<()> {
        match self.apply(&method, params) {
            Ok(sent) => sent,
            Err(error) => {
                let message = format!("ignored a malformed `{method}`: {error}");
                transport::notify("window/logMessage", json!({ "type": ERROR_MESSAGE, "message": message }))
            }
        }
    }

    /// The outer error is the notification's own; the inner is from writing to the client.
    fn apply(&mut self, method: &str, mut params: Value) -> serde_json::Result<io::Result<()>> {
        match method {
            "textDocument/didChange" => return Ok(self.change(from_value(params)?)),
            "$/cancelRequest" => {
                let id: RequestId = from_value(params.get_mut("id").map(Value::take).unwrap_or_default())?;
                return Ok(self.drop_waiting(ErrorCode::RequestCanceled, "cancelled", |request| request.id == id));
            }
            "initialized" if self.client.watches_files => {
                self.needs_scan = true;
                return Ok(self.ask("client/registerCapability", client::watcher_registration()));
            }
            "initialized" | "textDocument/didSave" => {}
            "textDocument/didOpen" => {
                let DidOpenTextDocumentParams { text_document } = from_value(params)?;
                if let Some(location) = location_of(&text_document.uri) {
                    self.buffers.insert(location.clone(), Buffer::open(&location, text_document));
                }
            }
            "textDocument/didClose" => {
                let DidCloseTextDocumentParams { text_document } = from_value(params)?;
                location_of(&text_document.uri).and_then(|location| self.buffers.remove(&location));
            }
            "workspace/didChangeWatchedFiles" => {
                let DidChangeWatchedFilesParams { changes } = from_value(params)?;
                for location in changes.iter().filter_map(|change| location_of(&change.uri)) {
                    for project in self.projects.by_root.values_mut() {
                        self.needs_scan |= project.note_change_on_disk(&location);
                    }
                }
                return Ok(Ok(()));
            }
            "workspace/didChangeWorkspaceFolders" => {
                let DidChangeWorkspaceFoldersParams { event } = from_value(params)?;
                event.removed.iter().for_each(|folder| self.projects.remove_folder(&folder.uri));
                event.added.iter().for_each(|folder| self.projects.add_folder(&folder.uri));
            }
            _ => return Ok(Ok(())),
        }
        self.needs_scan = true;
        Ok(Ok(()))
    }

    fn change(&mut self, params: DidChangeTextDocumentParams) -> io::Result<()> {
        let document = params.text_document;
        let Some(location) = location_of(&document.text_document_identifier.uri) else { return Ok(()) };
        let Some(buffer) = self.buffers.get_mut(&location) else { return Ok(()) };
        buffer.change(params.content_changes, document.version, self.client.encoding);
        // Settings decide which files there are.
        self.needs_scan |= Language::of_path(&location.to_string_lossy()).is_none();
        self.edited.insert(location.clone());
        self.drop_waiting(ErrorCode::ContentModified, "the document has changed", |request| {
            let uri = request.params["textDocument"]["uri"].as_str().and_then(|uri| uri.parse::<Uri>().ok());
            uri.as_ref().and_then(location_of).is_some_and(|about| about == location)
        })
    }

    fn drop_waiting(&mut self, code: ErrorCode, reason: &str, is_dropped: impl Fn(&Request) -> bool) -> io::Result<()> {
        self.waiting.extract_if(.., |it| is_dropped(it)).try_for_each(|it| transport::refuse(it.id, code, reason))
    }

    fn ask(&mut self, method: &str, params: Value) -> io::Result<()> {
        self.requests_sent = self.requests_sent.wrapping_add(1);
        transport::send(Request::new(self.requests_sent.into(), method.to_owned(), params))
    }

    /// Does one step, so that messages that come meanwhile are seen before anything is answered.
    fn work(&mut self, is_cancelled: &(dyn Fn() -> bool + Sync)) -> io::Result<()> {
        if self.needs_scan || !self.edited.is_empty() {
            self.take_in_changes();
            return Ok(());
        }
        if let Some(project) = self.projects.by_root.values_mut().find(|project| project.is_stale) {
            self.needs_new_hints = true;
            return project.analyse(is_cancelled).or_else(|message| {
                transport::notify("window/showMessage", json!({ "type": ERROR_MESSAGE, "message": message }))
            });
        }
        let snapshot = Snapshot::new(&self.client, &self.buffers, &self.projects);
        if take(&mut self.needs_publishing) {
            self.published.update(&snapshot)?;
        }
        take(&mut self.waiting).into_iter().try_for_each(|it| transport::send(features::answer(&snapshot, it)))?;
        if take(&mut self.needs_new_hints) && self.client.refreshes_hints {
            self.ask("workspace/inlayHint/refresh", Value::Null)?;
        }
        Ok(())
    }

    fn take_in_changes(&mut self) {
        for location in take(&mut self.edited) {
            let Some(buffer) = self.buffers.get_mut(&location) else { continue };
            buffer.settle(&location);
            if Language::of_path(&location.to_string_lossy()).is_some() {
                self.projects.by_root.values_mut().for_each(|project| project.edit(&location, &buffer.settled));
            }
        }
        if take(&mut self.needs_scan) {
            let started = Instant::now();
            self.projects.scan(&self.buffers);
            self.scan_time = started.elapsed();
        }
        self.needs_publishing = true;
    }
}
