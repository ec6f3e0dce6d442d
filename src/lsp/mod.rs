//! The language server: the findings and the keyspace of `check`, kept current as buffers change.

mod buffers;
mod client;
mod drift;
mod features;
mod half_typed;
mod open_project;
mod positions;
mod projects;
mod publish;
mod server;
mod snapshot;
mod transport;

use crate::analysis::on_large_stack;

pub(crate) enum Ending {
    AfterShutdown,
    Abrupt,
}

/// Serves one client on stdin and stdout until it leaves.
pub(crate) fn serve() -> std::io::Result<Ending> {
    on_large_stack(|| server::run(transport::Inbox::of_stdin()))
}
