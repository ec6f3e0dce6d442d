//! From a key to its uses and its declaration, and from a query to keys.

use gen_lsp_types::{
    BaseSymbolInformation, DefinitionParams, Location, ReferenceParams, SymbolKind, WorkspaceSymbolParams,
};
use serde::Serialize;

use super::mentions;
use crate::base::wording::printable;
use crate::lsp::snapshot::Snapshot;

/// Each client call that uses the key, and each call of a wrapper that supplies it.
pub(super) fn references(snapshot: &Snapshot, params: ReferenceParams) -> Option<Vec<Location>> {
    let mention = mentions::at(snapshot, &params.text_document_position_params)?;
    let project = mention.document.analysis.project();
    let uses = mention.keys.iter().flat_map(|key| &key.uses);
    let mut spans: Vec<_> = uses.flat_map(|it| [it.anchor, it.call.site]).collect();
    if params.context.include_declaration {
        spans.extend(mention.keys.iter().filter_map(|key| Some(key.declaration.as_ref()?.span)));
    }
    spans.sort_by_key(|span| (project.order(*span), span.end));
    spans.dedup();
    Some(spans.into_iter().filter_map(|span| snapshot.location(project, span)).collect())
}

pub(super) fn definition(snapshot: &Snapshot, params: DefinitionParams) -> Option<Vec<Location>> {
    let mention = mentions::at(snapshot, &params.text_document_position_params)?;
    let project = mention.document.analysis.project();
    let declared = mention.keys.iter().filter_map(|key| snapshot.location(project, key.declaration.as_ref()?.span));
    Some(declared.collect::<Vec<_>>()).filter(|locations| !locations.is_empty())
}

/// The protocol's `SymbolInformation`, without the deprecated member that the library's type requires.
#[derive(Serialize)]
pub(super) struct Symbol {
    #[serde(flatten)]
    base: BaseSymbolInformation,
    location: Location,
}

pub(super) fn symbols(snapshot: &Snapshot, params: WorkspaceSymbolParams) -> Vec<Symbol> {
    let analyses = snapshot.projects.by_root.values().filter_map(|project| project.analysis.as_ref());
    let keys = analyses.flat_map(|analysis| analysis.keyspace.keys.iter().map(move |key| (analysis, key)));
    let symbols = keys.filter_map(|(analysis, key)| {
        let name = Some(printable(&key.pattern.to_string())).filter(|name| matches(name, &params.query))?;
        let span = key.declaration.as_ref().map_or_else(|| key.home(), |declaration| declaration.span);
        let container_name = Some(format!("{}, {}", key.data_type.map_or("key", |it| it.name()), key.lifetime_text()));
        let base = BaseSymbolInformation { name, kind: SymbolKind::Key, tags: None, container_name };
        Some(Symbol { base, location: snapshot.location(analysis.project(), span)? })
    });
    symbols.collect()
}

/// Loosely, as the protocol asks: the query's characters in order, in any case. The editor ranks the results.
fn matches(name: &str, query: &str) -> bool {
    let mut rest = name.chars().flat_map(char::to_lowercase);
    query
        .chars()
        .filter(|it| !it.is_whitespace())
        .flat_map(char::to_lowercase)
        .all(|wanted| rest.any(|it| it == wanted))
}
