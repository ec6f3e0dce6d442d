//! Sends the diagnostics that the editor does not have yet.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;

use gen_lsp_types::PublishDiagnosticsParams;

use super::client::spelt_location;
use super::features::diagnostics;
use super::snapshot::Snapshot;
use super::transport;

/// What was last sent for each file.
#[derive(Default)]
pub(super) struct Published(BTreeMap<PathBuf, PublishDiagnosticsParams>);

impl Published {
    /// An edited buffer always gets its list again, because editors move the old marks as the user types.
    pub fn update(&mut self, snapshot: &Snapshot) -> io::Result<()> {
        let send = |params: &PublishDiagnosticsParams| transport::notify("textDocument/publishDiagnostics", params);
        let mut current = diagnostics::by_file(snapshot);
        for location in self.0.keys().chain(snapshot.buffers.keys()) {
            current.entry(location.clone()).or_default();
        }
        for (location, diagnostics) in current {
            let Some(uri) = snapshot.uri(&location) else { continue };
            let version = snapshot.buffers.get(&location).map(|buffer| buffer.version);
            let (new, old) = (PublishDiagnosticsParams { uri, version, diagnostics }, self.0.remove(&location));
            // To the editor, a file that it reaches by another path is another document.
            if let Some(old) = old.as_ref().filter(|old| spelt_location(&old.uri) != spelt_location(&new.uri)) {
                send(&PublishDiagnosticsParams { uri: old.uri.clone(), version: None, diagnostics: Vec::new() })?;
            }
            if old.as_ref() != Some(&new) {
                send(&new)?;
            }
            if version.is_some() || !new.diagnostics.is_empty() {
                self.0.insert(location, new);
            }
        }
        Ok(())
    }
}
