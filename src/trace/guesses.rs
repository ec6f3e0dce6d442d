//! What names suggest about keys. Inference supplies the answers, and the keyspace asks them of declared keys too.

use crate::redis::commands::DataType;

type Test = fn(&str) -> bool;

pub(crate) struct Guesses {
    /// Whether a placeholder is fixed for a deployment.
    pub is_config: Test,
    /// Whether a placeholder holds a key of its own, separators included.
    pub is_whole_key: Test,
    /// Whether a placeholder says which family a key is of, as a namespace does.
    pub names_family: Test,
    /// Whether a placeholder says of what sort a thing is, as a type or a queue does.
    pub is_sort: Test,
    /// Whether a placeholder identifies one thing among many.
    pub is_id: Test,
    /// Whether a placeholder's name could stand for anything.
    pub is_generic: Test,
    /// Whether a placeholder holds text of any length, such as a query.
    pub is_free_text: Test,
    /// Whether such a placeholder is the address of a service, if an object holds it for life.
    pub is_address: Test,
    /// Whether a placeholder is the name of a long-lived object, if that object holds it.
    pub is_owner_name: Test,
    /// Whether a key of this type and pattern holds work for a consumer.
    pub is_work_queue: fn(DataType, &str) -> bool,
    /// Whether a field holds the vector of a search index.
    pub is_vector: Test,
    /// Whether a field holds a value that is carried whole.
    pub is_opaque: Test,
    /// Whether the file at a path is a migration, which runs alone.
    pub is_migration: Test,
    /// Whether source code that could not be parsed may expire, trim or delete a key.
    pub may_clean_up: Test,
}
