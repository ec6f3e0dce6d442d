//! How a remedy is written in the client library that the code already uses.

use crate::clients::Library;
use crate::keyspace::{Key, Use};
use crate::redis::commands::DataType;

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

/// A way to send commands as one.
pub(super) fn transaction(library: Library) -> &'static str {
    library.spec().remedies.transaction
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
        () => format!("follow the write with {} in {}", method(library, "EXPIRE"), transaction(library)),
    }
}
