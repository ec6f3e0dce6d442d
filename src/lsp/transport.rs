//! Messages on stdio. lsp-server's own reader gives up at the first malformed one; this one reports it and reads on.

use std::io::{self, BufRead, Read, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use lsp_server::{ErrorCode, Message, Notification, Request};
use serde::Serialize;
use serde_json::{Value, json};

/// The messages after which an analysis in progress is of no use.
const SUPERSEDING: &[&str] = &["textDocument/didChange", "shutdown", "exit"];

pub(super) enum Incoming {
    Request(Request),
    Notification(Notification),
    Malformed {
        id: Value,
        code: ErrorCode,
        reason: String,
    },
    /// The stream has ended, or can no longer be split into messages.
    End(io::Result<()>),
}

pub(super) struct Inbox {
    receiver: Receiver<Incoming>,
    superseding: Arc<AtomicUsize>,
}

impl Inbox {
    pub fn of_stdin() -> Self {
        let (sender, receiver) = mpsc::channel();
        let superseding = Arc::new(AtomicUsize::new(0));
        let counter = superseding.clone();
        std::thread::spawn(move || {
            let mut input = io::stdin().lock();
            let end = loop {
                match read_frame(&mut input) {
                    Ok(Some(body)) => {
                        let Some(incoming) = parse(&body) else { continue };
                        counter.fetch_add(incoming.supersedes().into(), Ordering::SeqCst);
                        let _ = sender.send(incoming);
                    }
                    other => break other.map(drop),
                }
            };
            let _ = sender.send(Incoming::End(end));
        });
        Self { receiver, superseding }
    }

    /// None if nothing came in that time.
    pub fn next(&self, patience: Duration) -> Option<Incoming> {
        let incoming = match self.receiver.recv_timeout(patience) {
            Ok(incoming) => incoming,
            Err(RecvTimeoutError::Timeout) => return None,
            Err(RecvTimeoutError::Disconnected) => Incoming::End(Ok(())),
        };
        self.superseding.fetch_sub(incoming.supersedes().into(), Ordering::SeqCst);
        Some(incoming)
    }

    /// A test of whether a waiting message has made the work in progress stale.
    pub fn staleness(&self) -> impl Fn() -> bool + Sync {
        let superseding = self.superseding.clone();
        move || superseding.load(Ordering::SeqCst) > 0
    }
}

impl Incoming {
    fn supersedes(&self) -> bool {
        match self {
            Self::Request(Request { method, .. }) | Self::Notification(Notification { method, .. }) => {
                SUPERSEDING.contains(&method.as_str())
            }
            Self::Malformed { .. } | Self::End(_) => false,
        }
    }
}

fn read_frame(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut length = None;
    loop {
        let mut header = String::new();
        if input.read_line(&mut header)? == 0 {
            return Ok(None);
        }
        match header.split_once(':') {
            Some((name, value)) if name.eq_ignore_ascii_case("Content-Length") => length = value.trim().parse().ok(),
            _ if header.trim().is_empty() => break,
            _ => {}
        }
    }
    let length: u64 = length.ok_or_else(|| io::Error::other("a message has no valid Content-Length"))?;
    // Grown as bytes arrive, so that a wrong length cannot exhaust memory.
    let mut body = Vec::new();
    input.take(length).read_to_end(&mut body)?;
    Ok((body.len() as u64 == length).then_some(body))
}

/// None for a response: the server asks nothing whose answer it needs.
fn parse(body: &[u8]) -> Option<Incoming> {
    let value: Value = match serde_json::from_slice(body) {
        Ok(value) => value,
        Err(error) => {
            return Some(Incoming::Malformed {
                id: Value::Null,
                code: ErrorCode::ParseError,
                reason: error.to_string(),
            });
        }
    };
    let has = |member: &str| value.get(member).is_some();
    if !has("method") && (has("result") || has("error")) {
        return None;
    }
    let id = value.get("id").cloned();
    let parsed = match id {
        Some(_) => serde_json::from_value(value).map(Incoming::Request),
        None => serde_json::from_value(value).map(Incoming::Notification),
    };
    Some(parsed.unwrap_or_else(|error| Incoming::Malformed {
        id: id.filter(|id| id.is_number() || id.is_string()).unwrap_or_default(),
        code: ErrorCode::InvalidRequest,
        reason: error.to_string(),
    }))
}

pub(super) fn send(message: impl Into<Message>) -> io::Result<()> {
    message.into().write(&mut io::stdout().lock())
}

pub(super) fn notify(method: &str, params: impl Serialize) -> io::Result<()> {
    send(Notification::new(method.to_owned(), params))
}

/// Framed here because lsp-server cannot express the null id that answers an unreadable request.
pub(super) fn refuse(id: impl Serialize, code: ErrorCode, reason: &str) -> io::Result<()> {
    let body = json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code as i32, "message": reason } }).to_string();
    let mut output = io::stdout().lock();
    write!(output, "Content-Length: {}\r\n\r\n{body}", body.len())?;
    output.flush()
}
