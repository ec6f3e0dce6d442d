//! `keylint lsp`, driven over stdio.

mod actions;
#[path = "../common/mod.rs"]
mod common;
mod diagnostics;
mod editor;
mod keys;
mod neovim;
mod protocol;

/// Writes `session:{token}` and never expires it.
const LEAK: &str =
    "import redis\n\ndb = redis.Redis()\n\n\ndef sign_in(token, user):\n    db.set(f\"session:{token}\", user)\n";

/// Expires the key of [`LEAK`].
const EXPIRY: &str = "import redis\n\ndb = redis.Redis()\n\n\ndef touch(sid):\n    db.expire(f\"session:{sid}\", 60)\n";

const RUST_LEAK: &str = r#"use redis::{Commands, Connection, RedisResult};

pub fn sign_in(con: &mut Connection, id: &str, user: u64) -> RedisResult<()> {
    con.set(format!("session:{id}"), user)
}
"#;

const MISSING_TTL: [&str; 1] = ["missing-ttl"];
const NOTHING: [&str; 0] = [];
