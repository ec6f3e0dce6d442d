//! Code actions: safe fixes, suppressions and declarations.

use std::path::Path;

use gen_lsp_types::{CodeAction, CodeActionKind, CodeActionParams, Range, TextDocumentPositionParams, TextEdit};
use serde_json::{Value, json};

use super::{declare, diagnostics, mentions, suppress};
use crate::base::wording::printable;
use crate::keyspace::Key;
use crate::lsp::snapshot::{Document, Snapshot, share_a_line};
use crate::project::{CONFIG_NAME, Project};
use crate::rules::finding::{Edit, Finding};

pub(super) fn actions(snapshot: &Snapshot, params: CodeActionParams) -> Option<Vec<CodeAction>> {
    let is_asked_for = params.context.only.is_none_or(|kinds| kinds.contains(&CodeActionKind::QuickFix));
    let document = snapshot.document(&params.text_document.uri).filter(|_| is_asked_for)?;
    let (analysis, project) = (document.analysis, document.analysis.project());
    let is_here = |it: &&Finding| {
        it.span.file == document.id && share_a_line(snapshot.range(document.file, it.span), params.range)
    };
    let findings: Vec<_> = analysis.findings.iter().filter(is_here).collect();
    let resolving = |finding: &Finding, title: &str, edits: &[Edit]| {
        let diagnostics = Some(vec![diagnostics::of_finding(snapshot, project, finding)]);
        Some(CodeAction { diagnostics, ..action(title, editing(snapshot, project, edits)?)? })
    };

    let fixes = findings.iter().filter_map(|finding| {
        let fix = finding.fix.as_ref()?;
        Some(CodeAction {
            is_preferred: Some(true),
            ..resolving(finding, &format!("Fix: {}", fix.title), std::slice::from_ref(&fix.edit))?
        })
    });
    let cursor = TextDocumentPositionParams { text_document: params.text_document, position: params.range.start };
    let under_cursor = mentions::at(snapshot, &cursor).map(|mention| mention.keys).unwrap_or_default();
    let undeclared = analysis.keyspace.keys.iter().filter(|key| key.declaration.is_none()).filter(|key| {
        under_cursor.iter().any(|it| std::ptr::eq(*it, *key))
            || findings.iter().any(|finding| finding.key.as_ref().is_some_and(|it| *it == key.pattern.to_string()))
    });
    let declarations = undeclared.filter_map(|key| declaring(snapshot, document, key));
    let suppressions = findings.iter().filter_map(|finding| {
        resolving(
            finding,
            &format!("Suppress {} here, with a reason", finding.rule),
            &[suppress::edit(document, finding)?],
        )
    });

    let mut actions: Vec<CodeAction> = Vec::new();
    for action in fixes.chain(declarations).chain(suppressions) {
        if actions.iter().all(|earlier| earlier.edit != action.edit) {
            actions.push(action);
        }
    }
    Some(actions)
}

fn declaring<'s>(snapshot: &Snapshot<'s>, document: Document<'s>, key: &Key) -> Option<CodeAction> {
    let (analysis, project) = (document.analysis, document.analysis.project());
    let (path, edit) = match declare::file_for(analysis, key) {
        Some(file) => (project.path(file), editing(snapshot, project, &[declare::edit(analysis, key, file)?])?),
        None => (CONFIG_NAME, creating(snapshot, &project.root.join(CONFIG_NAME), declare::table(analysis, key))?),
    };
    action(&format!("Declare `{}` in {path}", key.pattern), edit)
}

fn action(title: &str, edit: Value) -> Option<CodeAction> {
    let (title, edit) = (printable(title), Some(serde_json::from_value(edit).ok()?));
    Some(CodeAction { title, kind: Some(CodeActionKind::QuickFix), edit, ..CodeAction::default() })
}

/// None while the file is half typed: the edits were made for other text.
fn editing<'s>(snapshot: &Snapshot<'s>, project: &'s Project, edits: &[Edit]) -> Option<Value> {
    let file = Some(project.file(edits.first()?.span.file)).filter(|file| snapshot.is_current(file))?;
    let uri = snapshot.uri(file.location())?;
    let edits: Vec<_> =
        edits.iter().map(|it| TextEdit { range: snapshot.range(file, it.span), new_text: it.text.clone() }).collect();
    let version = snapshot.buffers.get(file.location()).map(|buffer| buffer.version);
    Some(match snapshot.client.takes_versioned_edits {
        true => json!({ "documentChanges": [{ "textDocument": { "uri": uri, "version": version }, "edits": edits }] }),
        false => json!({ "changes": { uri.as_str(): edits } }),
    })
}

fn creating(snapshot: &Snapshot, location: &Path, new_text: String) -> Option<Value> {
    // A settings file that has never parsed is missing from the analysis, but must not be created again.
    let is_free = snapshot.projects.owner(location)?.mistake.is_none();
    let uri = snapshot.uri(location).filter(|_| snapshot.client.creates_files && is_free)?;
    let edits = [TextEdit { range: Range::default(), new_text }];
    Some(json!({ "documentChanges": [
        { "kind": "create", "uri": uri },
        { "textDocument": { "uri": uri, "version": null }, "edits": edits },
    ] }))
}
