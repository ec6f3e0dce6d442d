//! What is known about the key under the cursor.

use gen_lsp_types::{Contents, Hover, HoverParams, MarkupContent, MarkupKind};

use super::key_cost::KeyCost;
use super::mentions::{self, Mention};
use crate::analysis::Analysis;
use crate::base::wording::{counted, listed, printable};
use crate::keyspace::Key;
use crate::lsp::snapshot::Snapshot;
use crate::report::keys::field;
use crate::rules::RULES;

const MOST_KEYS: usize = 5;

pub(super) fn hover(snapshot: &Snapshot, params: HoverParams) -> Option<Hover> {
    let mention = mentions::at(snapshot, &params.text_document_position_params)?;
    let Mention { document, span, keys } = &mention;
    let (kind, quote): (_, fn(&str) -> String) = match snapshot.client.shows_markdown {
        true => (MarkupKind::Markdown, code_span),
        false => (MarkupKind::PlainText, printable),
    };
    let mut parts: Vec<_> = keys.iter().take(MOST_KEYS).map(|key| describe(document.analysis, key, quote)).collect();
    if keys.len() > MOST_KEYS {
        parts.push(format!("And {}.", counted((keys.len() - MOST_KEYS) as u64, "more key")));
    }
    parts.extend(explanations(&mention, quote));
    if !snapshot.is_current(document.file) {
        parts.push("As of the last version of this file that parsed.".to_owned());
    }
    Some(Hover {
        contents: Contents::MarkupContent(MarkupContent { kind, value: parts.join("\n\n") }),
        range: Some(snapshot.range(document.file, *span)),
    })
}

/// Every piece of the project's own text goes through `quote`.
fn describe(analysis: &Analysis, key: &Key, quote: fn(&str) -> String) -> String {
    let (cost, declaration) = (KeyCost::of(analysis, key), key.declaration.as_ref());
    let fields: Vec<_> = key.fields.iter().map(|it| quote(&field(it))).collect();
    let facts = [
        ("About", declaration.and_then(|it| it.doc.as_deref()).map(quote)),
        ("Written by", key.library().map(str::to_owned)),
        ("Fields", (!fields.is_empty()).then(|| listed(&fields))),
        ("Holds", key.value.as_ref().and_then(|value| value.format).map(str::to_owned)),
        ("Lifetime", Some(key.lifetime_text())),
        ("Encoding", cost.as_ref().map(KeyCost::encoding)),
        // A bare `~` can start struck-out text in Markdown, and the sentence says what is assumed.
        ("Cost", cost.as_ref().map(|cost| cost.in_full().replace('~', "about "))),
        ("Owner", declaration.and_then(|it| it.owner.as_deref()).map(quote)),
        ("Store", (key.store > 0).then(|| quote(&analysis.config.stores[key.store].name))),
        ("Database", key.database.as_deref().map(quote)),
    ];
    let facts: String = facts.into_iter().filter_map(|(name, body)| Some(format!("\n- {name}: {}", body?))).collect();
    let data_type = key.data_type.map_or("type unknown", |it| it.name());
    format!("{} ({data_type})\n{facts}", quote(&key.pattern.to_string()))
}

/// Why each finding that is reported here matters, from its rule's page.
fn explanations(mention: &Mention, quote: fn(&str) -> String) -> Vec<String> {
    let here = || mention.document.analysis.findings.iter().filter(|it| it.span.contains(mention.span));
    let reported = RULES.iter().filter(|rule| here().any(|finding| finding.rule == rule.name));
    let explained = reported.filter_map(|rule| {
        let paragraph = rule.page.split_once("## Why it matters")?.1.trim_start().split("\n\n").next()?;
        let paragraph = paragraph.replace('\n', " ");
        // Cut at the last full stop, since any text after it only introduces a table.
        Some(format!("{}: {}", quote(rule.name), &paragraph[..=paragraph.rfind('.')?]))
    });
    explained.collect()
}

/// Nothing inside a code span is markup, and it reads well in editors that show Markdown raw.
fn code_span(text: &str) -> String {
    let text = printable(text);
    let fence = "`".repeat(text.split(|it| it != '`').map(str::len).max().unwrap_or(0) + 1);
    let padding = if text.is_empty() || text.starts_with(['`', ' ']) || text.ends_with(['`', ' ']) { " " } else { "" };
    format!("{fence}{padding}{text}{padding}{fence}")
}
