//! A stand-in on loopback for the issue-comment endpoints of GitHub's REST API, and for the files of a release.

use std::collections::{BTreeMap, VecDeque};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::{Value, json};

pub const TOKEN: &str = "test-token";
pub const BOT: &str = "github-actions[bot]";
const ISSUES: &str = "/repos/team/shop/issues";
const MAX_BODY_CHARACTERS: usize = 65_536;

#[derive(Default)]
pub struct State {
    pub comments: Vec<Value>,
    /// The method of each request.
    pub requests: Vec<String>,
    pub is_read_only: bool,
    /// Statuses for the next requests, which then do nothing.
    pub outages: VecDeque<u16>,
    /// The next POST takes effect but is answered with 502.
    pub loses_reply: bool,
    /// Public files, by path. As on GitHub, a request for one is sent on to another address.
    pub downloads: BTreeMap<String, Vec<u8>>,
}

pub struct Api {
    pub url: String,
    state: Arc<Mutex<State>>,
}

impl Api {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let api = Self { url: format!("http://{}", listener.local_addr().unwrap()), state: Arc::default() };
        let (url, state) = (api.url.clone(), api.state.clone());
        std::thread::spawn(move || listener.incoming().for_each(|stream| serve(&stream.unwrap(), &url, &state)));
        api
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub fn bodies(&self) -> Vec<String> {
        self.state().comments.iter().map(|comment| comment["body"].as_str().unwrap().to_owned()).collect()
    }
}

fn serve(mut stream: &TcpStream, url: &str, state: &Mutex<State>) {
    let mut reader = BufReader::new(stream);
    let head: Vec<_> = reader.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
    let header = |name: &str| {
        head.iter().filter_map(|line| line.split_once(": ")).find(|it| it.0.eq_ignore_ascii_case(name)).map(|it| it.1)
    };
    let mut body = vec![0; header("content-length").map_or(0, |length| length.parse().unwrap())];
    reader.read_exact(&mut body).unwrap();
    let request: Vec<_> = head[0].split(' ').collect();
    if request[1].contains("/releases/download/") {
        return stream.write_all(&state.lock().unwrap().download(request[1])).unwrap();
    }
    let (status, headers, reply) = match header("authorization") == Some(&format!("Bearer {TOKEN}")) {
        true => state.lock().unwrap().answer(request[0], request[1], &body, url),
        false => refusal(401, "Bad credentials"),
    };
    let reply = reply.to_string();
    let head = format!("HTTP/1.1 {status} Status\r\n{headers}Connection: close\r\nContent-Length: {}\r\n", reply.len());
    stream.write_all(format!("{head}\r\n{reply}").as_bytes()).unwrap();
}

/// A status, header lines and a body.
type Reply = (u16, String, Value);

fn refusal(status: u16, message: &str) -> Reply {
    (status, String::new(), json!({ "message": message }))
}

impl State {
    pub fn add(&mut self, login: Option<&str>, body: &str) -> Value {
        let user = login.map(|login| json!({ "login": login }));
        let comment = json!({ "id": self.comments.len() + 1, "user": user, "body": body });
        self.comments.push(comment.clone());
        comment
    }

    fn download(&mut self, path: &str) -> Vec<u8> {
        let stored = path.strip_prefix("/storage").and_then(|path| self.downloads.get(path));
        let (status, header, body) = match (self.outages.pop_front(), stored) {
            (Some(status), _) => (status, String::new(), &[][..]),
            (None, Some(file)) => (200, String::new(), &file[..]),
            (None, None) if self.downloads.contains_key(path) => {
                (302, format!("Location: /storage{path}\r\n"), &[][..])
            }
            (None, None) => (404, String::new(), &[][..]),
        };
        let head =
            format!("HTTP/1.1 {status} Status\r\n{header}Connection: close\r\nContent-Length: {}\r\n\r\n", body.len());
        [head.as_bytes(), body].concat()
    }

    fn answer(&mut self, method: &str, target: &str, body: &[u8], url: &str) -> Reply {
        self.requests.push(method.to_owned());
        if let Some(status) = self.outages.pop_front() {
            return refusal(status, "Server Error");
        }
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let is_list = path == format!("{ISSUES}/7/comments");
        if method == "GET" && is_list {
            return self.page(&format!("{url}{path}"), query);
        }
        if self.is_read_only {
            return refusal(403, "Resource not accessible by integration");
        }
        let body: Value = serde_json::from_slice(body).unwrap();
        let Some(text) = body["body"].as_str().filter(|text| text.chars().count() <= MAX_BODY_CHARACTERS) else {
            return refusal(422, "Validation Failed");
        };
        if method == "POST" && is_list {
            let comment = self.add(Some(BOT), text);
            let is_lost = std::mem::take(&mut self.loses_reply);
            return if is_lost { refusal(502, "Server Error") } else { (201, String::new(), comment) };
        }
        match self.comments.iter_mut().find(|it| method == "PATCH" && path == format!("{ISSUES}/comments/{}", it["id"]))
        {
            Some(comment) => {
                comment["body"] = text.into();
                (200, String::new(), comment.clone())
            }
            None => refusal(404, "Not Found"),
        }
    }

    fn page(&self, url: &str, query: &str) -> Reply {
        let number = |name: &str| query.split('&').find_map(|pair| pair.strip_prefix(name)?.parse::<usize>().ok());
        let (size, page) = (number("per_page=").unwrap_or(30).min(100), number("page=").unwrap_or(1));
        let last = self.comments.len().div_ceil(size);
        let links = [("prev", page - 1, page > 1), ("next", page + 1, page < last), ("last", last, page < last)];
        let links = links.iter().filter(|link| link.2);
        let links: Vec<_> =
            links.map(|(name, to, _)| format!("<{url}?per_page={size}&page={to}>; rel=\"{name}\"")).collect();
        let header = if links.is_empty() { String::new() } else { format!("Link: {}\r\n", links.join(", ")) };
        (200, header, self.comments.iter().skip((page - 1) * size).take(size).cloned().collect())
    }
}
