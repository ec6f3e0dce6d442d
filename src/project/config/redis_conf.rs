//! The lines of a `redis.conf` that bear on memory, eviction and slots. Every other line is passed over unread.

use std::ops::Range;

use super::Store;
use crate::base::mistake::{Mistake, Problem};
use crate::base::source::{FileId, Span};
use crate::project::values::syntax::span;
use crate::redis::cost::Limits;

/// Only files that include each other nest deeper.
const MOST_NESTED_INCLUDES: usize = 8;

#[derive(Debug, Clone)]
pub(crate) struct RedisConf {
    /// The outermost file.
    pub(crate) file: FileId,
    /// `maxmemory 0` means no limit, and is `None`.
    pub(crate) maxmemory: Option<(u64, Span)>,
    pub(crate) policy: Option<(EvictionPolicy, Span)>,
    /// Every `include` met so far. [`Store::apply_include`] appends those of the file that it reads.
    pub(crate) includes: Vec<Include>,
    /// Whether each of them could be read.
    pub(crate) is_whole: bool,
    /// `cluster = true` in `keylint.toml`, which no line here undoes.
    declared_cluster: bool,
    lines: Vec<Line>,
}

#[derive(Debug, Clone)]
pub(crate) struct Include {
    /// As written; Redis allows a glob.
    pub(crate) path: String,
    pub(crate) span: Span,
    position: Position,
}

/// The serial numbers of the `include` lines that lead to a line, then its own. Sorts in the order Redis reads.
type Position = Vec<usize>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct EvictionPolicy {
    pub(crate) name: &'static str,
    pub(crate) evicts: Evictable,
    /// The policy keeps a clock or counter in each value, so keys cannot share one.
    tracks_use: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Evictable {
    Nothing,
    KeysWithTtl,
    AllKeys,
}

const POLICIES: [EvictionPolicy; 10] = {
    const fn policy(name: &'static str, evicts: Evictable, tracks_use: bool) -> EvictionPolicy {
        EvictionPolicy { name, evicts, tracks_use }
    }
    [
        policy("noeviction", Evictable::Nothing, false),
        policy("allkeys-lru", Evictable::AllKeys, true),
        policy("allkeys-lfu", Evictable::AllKeys, true),
        policy("allkeys-lrm", Evictable::AllKeys, true),
        policy("allkeys-random", Evictable::AllKeys, false),
        policy("volatile-lru", Evictable::KeysWithTtl, true),
        policy("volatile-lfu", Evictable::KeysWithTtl, true),
        policy("volatile-lrm", Evictable::KeysWithTtl, true),
        policy("volatile-random", Evictable::KeysWithTtl, false),
        policy("volatile-ttl", Evictable::KeysWithTtl, false),
    ]
};

#[derive(Debug, Clone)]
struct Line {
    position: Position,
    span: Span,
    directive: Directive,
}

#[derive(Debug, Clone)]
enum Directive {
    Limit(LimitField, u64),
    ListSize(i64),
    MaxMemory(u64),
    Policy(EvictionPolicy),
    Cluster(bool),
    Include(String),
}

type LimitField = fn(&mut Limits) -> &mut u64;

impl Store {
    pub(crate) fn apply_conf(&mut self, file: FileId, text: &str) -> Result<(), Mistake> {
        self.apply_at(&[], file, text)
    }

    /// Reads a file as if it stood in place of its `include` line, so that later lines still override it.
    pub(crate) fn apply_include(&mut self, include: &Include, file: FileId, text: &str) -> Result<(), Mistake> {
        if include.position.len() > MOST_NESTED_INCLUDES {
            return Err(Mistake::new(include.span, "includes nest too deeply").help("does a file include itself?"));
        }
        self.apply_at(&include.position, file, text)
    }

    fn apply_at(&mut self, position: &[usize], file: FileId, text: &str) -> Result<(), Mistake> {
        let first_number = self.conf.as_ref().map_or(0, |conf| conf.lines.len());
        let lines = parse(position, first_number, file, text)?;
        let conf = self.conf.get_or_insert_with(|| RedisConf {
            file,
            maxmemory: None,
            policy: None,
            includes: Vec::new(),
            is_whole: true,
            declared_cluster: self.cluster,
            lines: Vec::new(),
        });
        for Line { position, span, directive } in &lines {
            if let Directive::Include(path) = directive {
                conf.includes.push(Include { path: path.clone(), span: *span, position: position.clone() });
            }
        }
        conf.lines.extend(lines);
        conf.lines.sort_by(|a, b| a.position.cmp(&b.position));

        let limits = &mut self.model.limits;
        for line in &conf.lines {
            match line.directive {
                Directive::Limit(field, value) => *field(limits) = value,
                Directive::ListSize(size) => limits.list_size = size,
                Directive::MaxMemory(bytes) => conf.maxmemory = (bytes > 0).then_some((bytes, line.span)),
                Directive::Policy(policy) => conf.policy = Some((policy, line.span)),
                Directive::Cluster(enabled) => self.cluster = enabled || conf.declared_cluster,
                Directive::Include(_) => {}
            }
        }
        limits.shared_integers = conf.maxmemory.is_none() || !conf.policy.is_some_and(|(policy, _)| policy.tracks_use);
        Ok(())
    }
}

fn parse(position: &[usize], first_number: usize, file: FileId, text: &str) -> Result<Vec<Line>, Mistake> {
    let mut lines = Vec::new();
    let mut next_start = 0;
    for line in text.split_inclusive('\n') {
        let start = next_start + line.len() - line.trim_start().len();
        next_start += line.len();
        let line = line.trim().split('\r').next().unwrap_or_default();
        let Some((name, name_length)) = first_word(line) else { continue };
        let Some(read_value) = value_reader(&name.to_ascii_lowercase()) else { continue };

        let at = |range: Range<usize>| span(file, &(start + range.start..start + range.end));
        let rest = line[name_length..].trim_start();
        let value_start = line.len() - rest.len();
        if is_blank(rest) {
            return Err(Mistake::new(at(0..name_length), format!("`{name}` has no value")));
        }
        let whole_rest = at(value_start..line.len());
        let (value, length) = first_word(rest).ok_or_else(|| Mistake::new(whole_rest, "this quote is never closed"))?;
        if !is_blank(&rest[length..]) {
            return Err(Mistake::new(whole_rest, format!("`{name}` takes one value, with no space in it")));
        }
        let value_end = value_start + length;
        let directive = read_value(&value).map_err(|problem| problem.at(at(value_start..value_end)))?;
        let position = [position, &[first_number + lines.len()]].concat();
        lines.push(Line { position, span: at(0..value_end), directive });
    }
    Ok(lines)
}

fn is_blank(text: &str) -> bool {
    text.trim_start().chars().next().is_none_or(|first| first == '#')
}

/// The first word without its quotes, and its length with them. `None` if a quote is left open.
fn first_word(text: &str) -> Option<(String, usize)> {
    let Some(quote) = text.chars().next().filter(|first| matches!(first, '"' | '\'')) else {
        let length = text.find(char::is_whitespace).unwrap_or(text.len());
        return Some((text[..length].to_owned(), length));
    };
    let mut word = String::new();
    let mut rest = text.char_indices().skip(1).peekable();
    while let Some((offset, character)) = rest.next() {
        if character == quote {
            return Some((word, offset + 1));
        }
        let escaped = rest.next_if(|(_, next)| character == '\\' && (quote == '"' || *next == quote));
        word.push(escaped.map_or(character, |(_, next)| next));
    }
    None
}

type ValueReader = Box<dyn Fn(&str) -> Result<Directive, Problem>>;

fn value_reader(name: &str) -> Option<ValueReader> {
    let limit =
        |field: LimitField| -> ValueReader { Box::new(move |value| Ok(Directive::Limit(field, memory(value)?))) };
    Some(match name.replace("-ziplist-", "-listpack-").as_str() {
        "hash-max-listpack-entries" => limit(|limits| &mut limits.hash_entries),
        "hash-max-listpack-value" => limit(|limits| &mut limits.hash_value),
        "set-max-intset-entries" => limit(|limits| &mut limits.set_intset_entries),
        "set-max-listpack-entries" => limit(|limits| &mut limits.set_entries),
        "set-max-listpack-value" => limit(|limits| &mut limits.set_value),
        "zset-max-listpack-entries" => limit(|limits| &mut limits.zset_entries),
        "zset-max-listpack-value" => limit(|limits| &mut limits.zset_value),
        "stream-node-max-entries" => limit(|limits| &mut limits.stream_node_entries),
        "stream-node-max-bytes" => limit(|limits| &mut limits.stream_node_bytes),
        "list-max-listpack-size" => Box::new(|value| list_size(value).map(Directive::ListSize)),
        "maxmemory" => Box::new(|value| memory(value).map(Directive::MaxMemory)),
        "maxmemory-policy" => Box::new(|value| policy(value).map(Directive::Policy)),
        "cluster-enabled" => Box::new(|value| yes_or_no(value).map(Directive::Cluster)),
        "include" => Box::new(|value| Ok(Directive::Include(value.to_owned()))),
        _ => return None,
    })
}

/// Redis's units, which differ from those of `keylint.toml`: `1k` is 1,000 and `1kb` is 1,024.
fn memory(value: &str) -> Result<u64, Problem> {
    let invalid = || {
        Problem::new(format!("expected a number, found `{value}`"))
            .help("Redis takes a whole number, with an optional unit: b, k, kb, m, mb, g or gb")
    };
    let (digits, unit) = value.split_at(value.find(|c: char| !c.is_ascii_digit()).unwrap_or(value.len()));
    let factor: u64 = match unit.to_ascii_lowercase().as_str() {
        _ if digits.is_empty() => return Err(invalid()),
        "" | "b" => 1,
        "k" => 1_000,
        "kb" => 1 << 10,
        "m" => 1_000_000,
        "mb" => 1 << 20,
        "g" => 1_000_000_000,
        "gb" => 1 << 30,
        _ => return Err(invalid()),
    };
    let bytes = digits.parse().ok().and_then(|number| factor.checked_mul(number));
    bytes.ok_or_else(|| Problem::new(format!("`{value}` is too large")))
}

fn list_size(value: &str) -> Result<i64, Problem> {
    value
        .parse::<i32>()
        .map(i64::from)
        .map_err(|_| Problem::new(format!("expected a number of entries, or -1 to -5 for a size, found `{value}`")))
}

fn policy(value: &str) -> Result<EvictionPolicy, Problem> {
    let found = POLICIES.into_iter().find(|policy| policy.name.eq_ignore_ascii_case(value));
    found.ok_or_else(|| Problem::unknown("eviction policy", value, POLICIES.map(|policy| policy.name)))
}

fn yes_or_no(value: &str) -> Result<bool, Problem> {
    match value.to_ascii_lowercase().as_str() {
        "yes" => Ok(true),
        "no" => Ok(false),
        _ => Err(Problem::new(format!("expected `yes` or `no`, found `{value}`"))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::testing::{FILE, excerpt};

    fn applied(text: &str) -> Store {
        let mut store = Store::default();
        store.apply_conf(FILE, text).unwrap();
        store
    }

    fn maxmemory(store: &Store) -> Option<u64> {
        store.conf.as_ref().unwrap().maxmemory.map(|(bytes, _)| bytes)
    }

    #[test]
    fn reads_limits_policy_and_cluster_mode() {
        let text = "# maxmemory 1\r\nsave 900 1\r\nlogfile \"open\r\n\r\nhash-max-ziplist-entries 10\r\n\
                    HASH-MAX-LISTPACK-ENTRIES '1000'\r\nzset-max-ziplist-value 1kb\r\nlist-max-ziplist-size -3\r\n\
                    maxmemory 200MB\r\n  maxmemory-policy \"allkeys-lru\" # a cache\r\ncluster-enabled YES";
        let store = applied(text);
        let limits = &store.model.limits;
        assert_eq!((limits.hash_entries, limits.zset_value, limits.list_size), (1000, 1024, -3));
        assert!(store.cluster && !limits.shared_integers);
        assert_eq!(maxmemory(&store), Some(200 << 20));
        let (policy, span) = store.conf.unwrap().policy.unwrap();
        assert_eq!((policy.evicts, excerpt(text, span)), (Evictable::AllKeys, "maxmemory-policy \"allkeys-lru\""));
    }

    #[test]
    fn units_are_those_of_redis() {
        for (value, bytes) in [("1g", Some(1_000_000_000)), ("1Gb", Some(1 << 30)), ("7", Some(7)), ("0", None)] {
            assert_eq!(maxmemory(&applied(&format!("maxmemory 5\nmaxmemory {value}"))), bytes);
        }
    }

    #[test]
    fn integers_stay_shared_without_both_a_limit_and_a_tracking_policy() {
        for text in ["maxmemory-policy allkeys-lfu", "maxmemory 1gb", "maxmemory 1gb\nmaxmemory-policy volatile-ttl"] {
            assert!(applied(text).model.limits.shared_integers, "{text}");
        }
    }

    #[test]
    fn an_include_is_read_in_place() {
        let mut store = applied("hash-max-listpack-value 1\ninclude \"base file.conf\"\nmaxmemory 2");
        let include = store.conf.as_ref().unwrap().includes[0].clone();
        assert_eq!(include.path, "base file.conf");
        store.apply_include(&include, FileId(9), "hash-max-listpack-value 3\nmaxmemory 4").unwrap();
        assert_eq!((store.model.limits.hash_value, maxmemory(&store)), (3, Some(2)));
    }

    #[test]
    fn a_file_that_includes_itself_is_refused() {
        let text = "include redis.conf";
        let mut store = applied(text);
        let refused = (0..20).find_map(|index| {
            let include = store.conf.as_ref().unwrap().includes[index].clone();
            store.apply_include(&include, FILE, text).err()
        });
        assert_eq!(refused.unwrap().message, "includes nest too deeply");
    }

    #[test]
    fn mistakes_point_at_the_value() {
        for (text, place, message) in [
            ("port 1\nmaxmemory 1.5gb", "1.5gb", "expected a number"),
            ("maxmemory 1 gb", "1 gb", "takes one value"),
            ("maxmemory # later", "maxmemory", "has no value"),
            ("maxmemory \"1gb", "\"1gb", "never closed"),
            ("maxmemory 99999999999999gb", "99999999999999gb", "too large"),
            ("maxmemory-policy allkey-lru", "allkey-lru", "unknown eviction policy"),
            ("cluster-enabled true", "true", "`yes` or `no`"),
            ("list-max-listpack-size 8kb", "8kb", "-1 to -5"),
        ] {
            let mistake = Store::default().apply_conf(FILE, text).unwrap_err();
            assert_eq!(excerpt(text, mistake.span), place);
            assert!(mistake.message.contains(message), "{mistake:?}");
        }
    }
}
