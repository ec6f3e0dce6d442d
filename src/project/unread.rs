//! Finds code in languages that keylint cannot read and that uses a Redis client, since a key's EXPIRE may be there.

use std::path::PathBuf;
use std::sync::LazyLock;

use rayon::prelude::*;
use regex::Regex;

use crate::base::file::File;

struct Unread {
    title: &'static str,
    extensions: &'static [&'static str],
    /// Matches where a file imports or names a client.
    client: &'static str,
}

const NODE_IMPORT: &str = r#"(?:\bfrom|\brequire\s*\(|\bimport\s*\(?)\s*["'](?:npm:|jsr:)?(?:@[\w-]+/)?(?:io)?(?:redis|valkey)\b|["']@(?:redis|valkey)/"#;
const JVM_IMPORT: &str = r"(?m)^\s*import\b.*\b(?:redis|redisson|jedis|lettuce|valkey)\.";

const LANGUAGES: &[Unread] = &[
    Unread {
        title: "C or C++",
        extensions: &["c", "cc", "cpp", "cxx", "h", "hpp"],
        client: r#"#\s*include\s*[<"].*(?:hiredis|redis\+\+|valkey)"#,
    },
    Unread { title: "C#", extensions: &["cs"], client: r"\busing\s+[\w.]*\.\w*Redis\b" },
    Unread { title: "Elixir", extensions: &["ex"], client: r"\bRedix\." },
    Unread {
        title: "Go",
        extensions: &["go"],
        client: r#""[\w-]+\.[\w.-]+/[\w./-]*(?:redis|redigo|rueidis|valkey)[\w./-]*""#,
    },
    Unread { title: "Java", extensions: &["java"], client: JVM_IMPORT },
    Unread { title: "JavaScript", extensions: &["js", "jsx", "cjs", "mjs"], client: NODE_IMPORT },
    Unread { title: "Kotlin", extensions: &["kt"], client: JVM_IMPORT },
    Unread { title: "PHP", extensions: &["php"], client: r"\bnew\s+\\?Redis\b|\bPredis\\|\bRedis::" },
    Unread {
        title: "Ruby",
        extensions: &["rb"],
        client: r#"\brequire[\s(]+["']redis|\bRedis(?:Client)?\.(?:new|current|config)\b"#,
    },
    Unread { title: "Scala", extensions: &["scala"], client: JVM_IMPORT },
    Unread { title: "TypeScript", extensions: &["ts", "tsx", "cts", "mts"], client: NODE_IMPORT },
];

fn position_of(name: &str) -> Option<usize> {
    let (stem, extension) = name.rsplit_once('.')?;
    let is_test = ["_test", ".test", ".spec", "_spec"].iter().any(|ending| stem.ends_with(ending));
    LANGUAGES.iter().position(|language| language.extensions.contains(&extension)).filter(|_| !is_test)
}

pub(super) fn is_unread_source(name: &str) -> bool {
    position_of(name).is_some()
}

/// The titles of the languages in which some of these files use a client, in alphabetical order.
pub(super) fn languages_with_client(files: &[PathBuf]) -> Vec<&'static str> {
    let is_used = |&position: &usize| {
        let client = LazyLock::new(|| Regex::new(LANGUAGES[position].client).expect("the expression is valid"));
        let own = files.par_iter().filter(|file| file.to_str().and_then(position_of) == Some(position));
        own.any(|file| File::on_disk(String::new(), file.clone()).peek(|text| client.is_match(text)) == Ok(true))
    };
    (0..LANGUAGES.len()).filter(is_used).map(|position| LANGUAGES[position].title).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_language_is_named_only_where_its_code_uses_a_client() {
        let folder = tempfile::tempdir().unwrap();
        let found = |name: &str, text: &str| {
            std::fs::write(folder.path().join(name), text).unwrap();
            languages_with_client(&[folder.path().join(name)]).join(", ")
        };
        for (name, text, title) in [
            ("a.c", "#include <hiredis/hiredis.h>", "C or C++"),
            ("a.cs", "using StackExchange.Redis;", "C#"),
            ("a.ex", "Redix.command(conn, args)", "Elixir"),
            ("a.go", "import \"github.com/redis/go-redis/v9\"", "Go"),
            ("A.java", "import io.lettuce.core.RedisClient;", "Java"),
            ("a.js", "const Redis = require('ioredis')", "JavaScript"),
            ("a.kt", "import redis.clients.jedis.Jedis", "Kotlin"),
            ("a.php", "$client = new Predis\\Client();", "PHP"),
            ("a.rb", "store = Redis.new", "Ruby"),
            ("a.ts", "import { Redis } from \"@upstash/redis\"", "TypeScript"),
            ("a.js", "// The list comes from Redis.\nimport icon from './redis.svg'", ""),
            ("a.test.js", "import { createClient } from 'redis'", ""),
        ] {
            assert_eq!(found(name, text), title, "{name}: {text}");
        }
    }
}
