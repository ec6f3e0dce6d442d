//! `keylint lsp`.

use clap::Args;

use super::shared::Outcome;
use crate::base::error::{Error, Result};
use crate::lsp::{self, Ending};

#[derive(Args)]
pub(super) struct Arguments {
    /// Accepted because some clients always pass it; stdio is the only transport
    #[arg(long = "stdio", hide = true)]
    _stdio: bool,
    /// Accepted for the same reason; the server ends when its input does
    #[arg(long = "clientProcessId", hide = true)]
    _client_process: Option<u32>,
}

pub(super) fn run() -> Result<Outcome> {
    match lsp::serve().map_err(|error| Error::new(format!("cannot talk to the editor: {error}")))? {
        Ending::AfterShutdown => Ok(Outcome::Clean),
        // The protocol asks for exit code 1 here.
        Ending::Abrupt => Ok(Outcome::Findings),
    }
}
