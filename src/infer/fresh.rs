//! Library functions that give a new value each time: clocks, ids and digests.

use std::sync::LazyLock;

use regex::Regex;

use super::machine::Machine;
use super::symbol::{Origin, Symbol};
use super::value::{Argument, Value};
use super::{Kind, Unit};
use crate::redis::pattern::Nature;

const UUID_BYTES: u64 = 36;
pub(super) const UUID_HEX_BYTES: u64 = 32;
const ULID_BYTES: u64 = 26;
const NANOID_BYTES: u64 = 21;
const DEFAULT_TOKEN_BYTES: u64 = 32;
/// Hexadecimal digits of each digest.
const DIGESTS: &[(&str, u64)] = &[
    ("md5", 32),
    ("sha1", 40),
    ("sha224", 56),
    ("sha256", 64),
    ("sha384", 96),
    ("sha512", 128),
    ("blake3", 64),
    ("blake2s", 64),
    ("blake2b", 128),
];
const MILLIS_IN: &[(&str, i64)] = &[
    ("days", 86_400_000),
    ("seconds", 1000),
    ("microseconds", 0),
    ("milliseconds", 1),
    ("minutes", 60_000),
    ("hours", 3_600_000),
    ("weeks", 604_800_000),
];

impl Machine<'_> {
    pub fn clock(&mut self, owner: &str, name: &str, arguments: &[Argument]) -> Option<Value> {
        let module = owner.rsplit('.').next().unwrap_or(owner);
        let (unit, kind, digits) = match (module, name) {
            ("time", "time") => (Unit::AtSeconds, Kind::Float, 17),
            ("time", "time_ns") => (Unit::Unknown, Kind::Int, 19),
            ("time", "monotonic" | "perf_counter" | "strftime") => (Unit::Unknown, Kind::Unknown, 0),
            ("Instant", "now") => (Unit::Unknown, Kind::Unknown, 0),
            (_, "now" | "utcnow" | "today" | "now_utc") => (Unit::Moment, Kind::Unknown, 0),
            (_, "timedelta") => {
                return Some(duration(arguments.iter().enumerate().map(|(position, argument)| {
                    let unit = MILLIS_IN
                        .iter()
                        .enumerate()
                        .find(|(at, (name, _))| argument.keyword.as_ref().map_or(*at == position, |it| it == name));
                    (unit.map_or(0, |(_, unit)| unit.1), &argument.value)
                })));
            }
            ("Duration" | "TimeDelta", _) => {
                let stem = name.trim_start_matches("from_").trim_start_matches("try_").trim_end_matches("_f64");
                let stem = stem.strip_suffix('s')?;
                let (_, millis) = MILLIS_IN.iter().find(|(unit, _)| unit.starts_with(stem))?;
                return Some(duration([(*millis, &arguments.first()?.value)]));
            }
            _ => return None,
        };
        Some(
            Symbol { unit, kind, nature: Nature::Clock, bytes: (digits > 0).then_some(digits), ..self.fresh("time") }
                .into(),
        )
    }

    pub fn identifier(&mut self, owner: &str, name: &str, first: Option<&Value>) -> Option<Value> {
        let size = first.and_then(Value::as_int).map_or(DEFAULT_TOKEN_BYTES, i64::unsigned_abs);
        let (label, bytes) = match name {
            "uuid4" | "uuid1" | "uuid7" | "new_v4" | "now_v7" => ("uuid", Some(UUID_BYTES)),
            "ULID" | "ulid" => ("ulid", Some(ULID_BYTES)),
            "new" if owner.ends_with("Ulid") => ("ulid", Some(ULID_BYTES)),
            "nanoid" => ("id", Some(NANOID_BYTES)),
            "token_hex" => ("token", size.checked_mul(2)),
            "token_urlsafe" => ("token", size.checked_mul(4).map(|bits| bits.div_ceil(3))),
            "token_bytes" | "urandom" | "get_random_string" => ("token", Some(size)),
            _ if owner == "random" || owner.starts_with("rand") || owner == "fastrand" || name == "random" => {
                ("random", None)
            }
            _ => return digest(owner, name, first),
        };
        Some(Symbol { nature: Nature::Random, bytes, ..self.fresh(label) }.into())
    }
}

fn duration<'v>(terms: impl IntoIterator<Item = (i64, &'v Value)>) -> Value {
    let terms: Vec<_> = terms.into_iter().collect();
    let scaled = |(millis, amount): &(i64, &Value)| match amount {
        Value::Float(amount) => Some((amount * *millis as f64) as i64),
        other => other.as_int()?.checked_mul(*millis),
    };
    match terms.iter().try_fold(0i64, |sum, term| sum.checked_add(scaled(term)?)) {
        Some(millis) => Value::Int(millis, Unit::Duration),
        None => Symbol { unit: Unit::Duration, ..Symbol::derived("duration", terms.iter().map(|term| term.1)) }.into(),
    }
}

fn digest(owner: &str, name: &str, subject: Option<&Value>) -> Option<Value> {
    static DIGEST_WORD: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u)md5|sha\d|blake|hash|hmac|xxh|crc32|mmh3|hex").expect("the expression is valid")
    });
    if owner.is_empty() && name != "hash" || !DIGEST_WORD.is_match(owner) && !DIGEST_WORD.is_match(name) {
        return None;
    }
    let path = format!("{owner}.{name}").to_lowercase();
    let known = DIGESTS.iter().find(|(algorithm, _)| path.contains(algorithm));
    let is_digest = known.is_some()
        || ["hashlib", "hmac", "xxh", "crc32", "mmh3", "hasher"].iter().any(|word| path.contains(word))
        || name == "hash";
    if path.starts_with("hex.encode") {
        return subject.cloned();
    }
    let origin = subject.map_or(Origin::Unknown, |subject| Origin::DigestOf(subject.clone()));
    let symbol = || Symbol {
        name: "digest".into(),
        nature: Nature::Digest,
        origin,
        bytes: known.map(|(_, bytes)| *bytes),
        ..Symbol::derived(&path, subject)
    };
    is_digest.then(|| symbol().into())
}
