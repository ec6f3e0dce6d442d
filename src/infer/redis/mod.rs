//! From calls on a client to the accesses of a trace.

mod builder;
mod cache;
mod constructors;
mod describe;
mod filling;
mod functions;
mod library;
mod methods;
mod operations;
mod options;
mod record;
mod render;
mod script;
mod script_files;
mod send;
mod slots;
mod wrappers;

pub(super) use self::builder::{builder_method, finish_builders, typed_command};
pub(super) use self::cache::cache_method;
pub(super) use self::constructors::{
    call_library, client_of_type, database_in_url, guessed_client, is_lock_class, names_cluster, option_at,
    wrapped_client,
};
pub(super) use self::library::{LibraryWrite, send_for_library};
pub(super) use self::methods::{client_attribute, fits_arguments, known_method, other_method, wrapped_method};
pub(super) use self::options::with_option;
pub(super) use self::render::render;
pub(super) use self::script::script_method;
pub(super) use self::script_files::{is_script_file, script_file};
pub(super) use self::wrappers::configured_wrapper;
