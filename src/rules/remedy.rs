//! How a remedy is written in the client library that the code already uses.

use crate::clients::Library;
use crate::keyspace::{Key, Use};
use crate::redis::commands::DataType;
use crate::trace::{Call, Topology};

pub(super) fn library_of(key: &Key) -> Option<Library> {
    key.writers().chain(&key.uses).next().map(|it| it.call.library)
}

/// SET with a TTL.
pub(super) fn set_with_ttl(library: Library) -> &'static str {
    library.spec().remedies.set_with_ttl
}

pub(super) fn keep_ttl(library: Library) -> &'static str {
    library.spec().remedies.keep_ttl
}

/// A way to send a write and its EXPIRE as one.
pub(super) fn transaction(call: &Call) -> &'static str {
    // A cluster client's pipeline is no transaction.
    match call.topology {
        Topology::Cluster | Topology::Either => "one script",
        Topology::Single | Topology::Unknown => call.library.spec().remedies.transaction,
    }
}

/// How to give a TTL to a key that a write has just made.
pub(super) fn expire_after(write: &Use) -> String {
    let library = write.call.library;
    match library.is_cache() {
        true => "create the key first, with `add(key, value, timeout=seconds)`".to_owned(),
        false => format!("follow the write with {} in {}", method(library, "EXPIRE"), transaction(&write.call)),
    }
}

/// A command as the library's method.
pub(super) fn method(library: Library, command: &str) -> String {
    library.spelling(command)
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
        () => expire_after(write),
    }
}
