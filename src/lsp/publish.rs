//! Sends the diagnostics that the editor does not have yet.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;

use gen_lsp_types::{Diagnostic, PublishDiagnosticsParams};

use super::features::diagnostics;
use super::snapshot::Snapshot;
use super::transport;

/// For each file, the buffer's version and the diagnostics that were last sent.
#[derive(Default)]
pub(super) struct Published(BTreeMap<PathBuf, (Option<i32>, Vec<Diagnostic>)>);

impl Published {
    /// An edited buffer always gets its list again, because editors move the old marks as the user types.
    pub fn update(&mut self, snapshot: &Snapshot) -> io::Result<()> {
        let mut current = diagnostics::by_file(snapshot);
        for location in self.0.keys().chain(snapshot.buffers.keys()) {
            current.entry(location.clone()).or_default();
        }
        for (location, diagnostics) in current {
            let version = snapshot.buffers.get(&location).map(|buffer| buffer.version);
            let entry = (version, diagnostics);
            if let Some(uri) = snapshot.uri(&location).filter(|_| self.0.get(&location) != Some(&entry)) {
                let params = PublishDiagnosticsParams { uri, version, diagnostics: entry.1.clone() };
                transport::notify("textDocument/publishDiagnostics", params)?;
            }
            if version.is_none() && entry.1.is_empty() {
                self.0.remove(&location);
            } else {
                self.0.insert(location, entry);
            }
        }
        Ok(())
    }
}
