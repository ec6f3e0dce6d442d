//! How a remedy is written in the client library that the code already uses.

use crate::clients::Library;
use crate::keyspace::{Key, Use};
use crate::redis::commands::DataType;

pub(super) fn library_of(key: &Key) -> Option<Library> {
    key.writers().chain(&key.uses).next().map(|it| it.call.library)
}

/// SET with a TTL.
pub(super) fn set_with_ttl(library: Library) -> &'static str {
    match library {
        Library::RedisPy | Library::ValkeyPy | Library::Aioredis | Library::Coredis | Library::Upstash => {
            "`set(key, value, ex=seconds)`"
        }
        Library::Glide => "`set(key, value, expiry=ExpirySet(ExpiryType.SEC, seconds))`",
        Library::DjangoCache | Library::FlaskCaching => "`set(key, value, timeout=seconds)`",
        Library::RedisRs => "`set_ex(key, value, seconds)`",
        Library::Fred => "`set(key, value, Some(Expiration::EX(seconds)), ..)`",
        Library::Rustis => "`setex(key, seconds, value)`",
        Library::Lua => "`redis.call('SET', key, value, 'EX', seconds)`",
        Library::Transcript | Library::Wrapper => "`SET key value EX seconds`",
    }
}

pub(super) fn keep_ttl(library: Library) -> &'static str {
    match library {
        Library::RedisPy | Library::ValkeyPy | Library::Aioredis | Library::Coredis | Library::Upstash => {
            "`keepttl=True`"
        }
        Library::Glide => "`ExpiryType.KEEP_TTL`",
        Library::RedisRs => "`SetExpiry::KEEPTTL`",
        Library::Fred => "`Expiration::KEEPTTL`",
        Library::Rustis => "`SetExpiration::KeepTtl`",
        _ => "`KEEPTTL`",
    }
}

/// A way to send commands as one.
pub(super) fn transaction(library: Library) -> &'static str {
    match library {
        Library::RedisPy | Library::ValkeyPy | Library::Aioredis | Library::Coredis => "one `pipeline()`",
        Library::Glide => "one `Batch(is_atomic=True)`",
        Library::Upstash | Library::Fred => "one `multi()`",
        Library::RedisRs => "one `redis::pipe().atomic()`",
        Library::Rustis => "one `create_transaction()`",
        Library::Lua => "the same script",
        _ => "one MULTI",
    }
}

/// A command as the library's method.
pub(super) fn method(library: Library, command: &str) -> String {
    let name = match (library, command) {
        (Library::Lua | Library::Transcript | Library::Wrapper, _) => return command.to_owned(),
        (Library::RedisRs, "SCAN") => "scan_match".to_owned(),
        (Library::RedisRs, "INCRBY") => "incr".to_owned(),
        (Library::RedisRs, "HINCRBY") => "hincr".to_owned(),
        (Library::RedisRs, "ZREMRANGEBYSCORE") => "zrembyscore".to_owned(),
        (Library::RedisRs | Library::Fred, "EXPIREAT" | "PEXPIREAT") => command.to_lowercase().replace("eat", "e_at"),
        (Library::Fred, "INCRBY") => "incr_by".to_owned(),
        (Library::DjangoCache, "SCAN") => "iter_keys".to_owned(),
        (Library::DjangoCache, "INCRBY") => "incr".to_owned(),
        (_, "SCAN" | "HSCAN" | "SSCAN" | "ZSCAN") if library.is_like_redis_py() => {
            format!("{}_iter", command.to_lowercase())
        }
        _ => command.to_lowercase(),
    };
    format!("`{name}()`")
}

/// How to give a TTL to what this write creates.
pub(super) fn add_ttl(write: &Use) -> String {
    let library = write.call.library;
    let is_set = write.call.command.data_type == Some(DataType::String)
        && write.call.command.name.contains("SET")
        && !write.is("SETBIT");
    match () {
        () if write.anchor != write.call.site && write.call.ttl == crate::trace::Ttl::Omitted => {
            "pass a TTL to this call".to_owned()
        }
        () if is_set => format!("write it with {}", set_with_ttl(library)),
        () => format!("follow the write with {} in {}", method(library, "EXPIRE"), transaction(library)),
    }
}
