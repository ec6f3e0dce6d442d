//! What names suggest about keys. Inference supplies the answers, and the keyspace asks them of declared keys too.

use crate::redis::commands::DataType;
use crate::redis::pattern::Population;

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
    /// How many values a placeholder of this name takes.
    pub population_named: fn(&str) -> Population,
    /// Whether placeholders of two names can hold the same value.
    pub may_be_alike: fn(&str, &str) -> bool,
    /// Whether the code at a path runs once, as a migration does.
    pub is_one_off: Test,
    /// Whether it runs only when an operator asks for it.
    pub is_for_operators: Test,
    /// Whether a pattern is named as work that is being done.
    pub is_work: Test,
    /// Whether a function moves data from an older layout.
    pub migrates: Test,
    /// Whether a function says by its name that what it writes is to stay.
    pub keeps_for_good: Test,
    /// Whether a pattern is named as a number that must never be given twice.
    pub is_sequence: Test,
    /// Whether a file of this name shows that the project is an application.
    pub starts_application: Test,
    /// Whether the code at a path only shows how to use the rest.
    pub is_example: Test,
    /// Whether a value is the id of one piece of work, and not of a part of the deployment.
    pub is_job_id: Test,
    /// Whether a function clears the way for a new start.
    pub resets: Test,
    /// Whether a framework may call a function that the project never names.
    pub may_be_hook: Test,
    /// Whether a pattern or a function is named as a lock.
    pub is_lock: Test,
    /// Whether a parameter says how long a key lives.
    pub is_lifetime: Test,
    /// Whether a client is named as a cache, beside others that may be the database.
    pub is_cache: Test,
    /// Whether a value is by its nature made up by the sender of each request.
    pub is_senders_token: Test,
    /// Whether a name says that its value is a length of time.
    pub is_time_unit: Test,
    /// Whether source code that could not be parsed may expire, trim or delete a key.
    pub may_clean_up: Test,
}
