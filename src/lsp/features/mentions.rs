//! Which keys the cursor is on.

use gen_lsp_types::TextDocumentPositionParams;

use crate::base::source::Span;
use crate::keyspace::Key;
use crate::lsp::snapshot::{Document, Snapshot};

/// A piece of text, and the keys that it stands for: a shared prefix or a wrapper's parameter has several.
pub(super) struct Mention<'s> {
    pub document: Document<'s>,
    pub span: Span,
    pub keys: Vec<&'s Key>,
}

pub(super) fn at<'s>(snapshot: &Snapshot<'s>, cursor: &TextDocumentPositionParams) -> Option<Mention<'s>> {
    let document = snapshot.document(&cursor.text_document.uri)?;
    let offset = snapshot.offset(document.file, cursor.position)?;
    let all = &document.analysis.keyspace.keys;
    let under_cursor = |span: &Span| span.file == document.id && (span.start..span.end).contains(&offset);
    let span = all.iter().flat_map(spans).filter(under_cursor).min_by_key(|span| span.end - span.start)?;
    let keys = all.iter().filter(|key| spans(key).any(|it| it == span)).collect();
    Some(Mention { document, span, keys })
}

/// Where a key is declared, where its text is written, and where it is handed to a client.
pub(super) fn spans(key: &Key) -> impl Iterator<Item = Span> {
    let in_code = key.uses.iter().flat_map(|it| it.sources.iter().copied().chain([it.key_span]));
    in_code.chain(key.declaration.as_ref().map(|declaration| declaration.span))
}
