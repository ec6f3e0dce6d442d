//! The resolved pattern and the bytes per key, beside each use of a key.

use std::collections::{BTreeMap, BTreeSet};

use gen_lsp_types::{InlayHint, InlayHintParams, Label};

use super::key_cost::KeyCost;
use crate::analysis::Analysis;
use crate::base::source::Span;
use crate::base::wording::{counted, printable};
use crate::keyspace::Key;
use crate::lsp::snapshot::{Snapshot, share_a_line};

pub(super) fn hints(snapshot: &Snapshot, params: InlayHintParams) -> Option<Vec<InlayHint>> {
    let document = snapshot.document(&params.text_document.uri)?;
    let all = &document.analysis.keyspace.keys;
    let mut keys_at = BTreeMap::<Span, BTreeSet<usize>>::new();
    for (index, key) in all.iter().enumerate() {
        for span in places(key).filter(|span| span.file == document.id && span.start < span.end) {
            keys_at.entry(span).or_default().insert(index);
        }
    }
    let hints = keys_at.into_iter().filter_map(|(span, keys)| {
        let position = Some(snapshot.range(document.file, span)).filter(|it| share_a_line(*it, params.range))?.end;
        let label = match keys.len() {
            1 => label(document.analysis, &all[*keys.first()?], span)?,
            count => counted(count as u64, "key pattern"),
        };
        Some(InlayHint {
            position,
            label: Label::String(label),
            kind: None,
            text_edits: None,
            tooltip: None,
            padding_left: Some(true),
            padding_right: None,
            data: None,
        })
    });
    Some(hints.collect())
}

/// A key's argument at each client call, each call of a wrapper that supplies it, and its declaration.
fn places(key: &Key) -> impl Iterator<Item = Span> {
    let wrapped = key.uses.iter().filter(|it| it.anchor != it.call.site).map(|it| it.anchor);
    key.uses.iter().map(|it| it.key_span).chain(wrapped).chain(key.declaration.as_ref().map(|it| it.span))
}

/// The pattern is left out where the code already spells it.
fn label(analysis: &Analysis, key: &Key, span: Span) -> Option<String> {
    let pattern = key.pattern.to_string();
    let is_spelled = analysis.project().snippet(span).split(['"', '\'']).skip(1).any(|quoted| quoted == pattern);
    let pattern = (!is_spelled).then(|| printable(&pattern));
    let parts: Vec<_> = pattern.into_iter().chain(KeyCost::of(analysis, key).map(|cost| cost.per_key())).collect();
    (!parts.is_empty()).then(|| parts.join(" · "))
}
